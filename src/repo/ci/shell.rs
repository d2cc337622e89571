//! The state of a shell, and what becomes of a failure at one place in its script.

use std::collections::BTreeMap;

use lazy_regex::regex;

use super::run::{Run, Variables};
use super::word::{self, ROOT, Word};

pub(super) const LATER: &str =
    "a later command hides its exit status. Put it last, or start with `set -e`";
pub(super) const BEFORE_AND: &str =
    "`set -e` ignores a failure to the left of `&&`. Put it on a line of its own";
pub(super) const FORGIVEN: &str =
    "what follows `||` hides its exit status. Remove that, or end it in `exit 1`";
pub(super) const PIPED: &str =
    "a pipe hides its exit status. Remove the pipe, or start with `set -o pipefail`";
pub(super) const BACKGROUND: &str = "it runs in the background. Remove the `&`";
pub(super) const NESTED: &str =
    "it stands in a condition, a loop or a substitution. Make it a plain command";
pub(super) const LEAVES: &str =
    "the script may exit with success before it, or on its failure. Give it a step of its own";
pub(super) const UNREAD: &str =
    "not all of its shell text could be read. Give it a step of its own";

/// How a shell is set when it starts on a text.
#[derive(Clone, Default)]
pub(super) struct Shell {
    pub(super) errexit: bool,
    pub(super) pipefail: bool,
    /// The script's file, and what it was called with.
    pub(super) file: Option<String>,
    pub(super) arguments: Vec<Word>,
    pub(super) locals: Variables,
    pub(super) functions: BTreeMap<String, String>,
}

impl Shell {
    pub(super) fn new(errexit: bool, pipefail: bool) -> Self {
        Self { errexit, pipefail, ..Self::default() }
    }

    /// Takes in flags, as of `set` or `bash`.
    pub(super) fn set<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let mut is_on = true;
        for word in words {
            if word.starts_with(['-', '+']) && !word.starts_with("--") {
                is_on = word.starts_with('-');
                self.errexit = if word.contains('e') { is_on } else { self.errexit };
            } else if word == "errexit" {
                self.errexit = is_on;
            } else if word == "pipefail" {
                self.pipefail = is_on;
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct State {
    pub(super) shell: Shell,
    pub(super) at: Run,
}

/// What becomes of a failure at one place in a script.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    /// Why the status here is not the script's.
    pub(super) lost: Option<&'static str>,
    /// `set -e` does nothing here.
    pub(super) ignores_errexit: bool,
    /// `exit` ends only a subshell whose status is lost.
    pub(super) ignores_exit: bool,
    /// Why this place may not be reached.
    pub(super) unsure: Option<&'static str>,
    pub(super) depth: usize,
}

impl Flow {
    pub(super) fn doubt(self, shell: &Shell) -> Option<&'static str> {
        self.unsure.or(self.lost.filter(|_| self.ignores_errexit || !shell.errexit))
    }

    pub(super) fn hidden(self, why: &'static str) -> Self {
        Self { lost: Some(why), ignores_errexit: true, ..self }
    }

    pub(super) fn unsure(self, why: &'static str) -> Self {
        Self { unsure: self.unsure.or(Some(why)), ..self }
    }

    /// Of a command whose failure leads to `exit 1`.
    pub(super) fn exiting(self) -> Self {
        Self { lost: self.ignores_exit.then_some(FORGIVEN), ignores_errexit: true, ..self }
    }

    pub(super) fn in_subshell(self, shell: &Shell) -> Self {
        match self.doubt(shell) {
            None => Self { lost: None, ignores_exit: false, ..self },
            Some(why) => Self { ignores_exit: true, ..self.hidden(why) },
        }
    }
}

impl State {
    pub(super) fn words(&self, raw: &str) -> Vec<Word> {
        if regex!(r#"^"?\$\{?[@*]\}?"?$"#).is_match(raw) {
            return self.shell.arguments.clone();
        }
        word::expand(raw, &|name| match (name, name.parse::<usize>()) {
            (_, Ok(0)) => Some(self.shell.file.as_ref().map(|file| format!("{ROOT}/{file}"))),
            (_, Ok(number)) => {
                let word = self.shell.arguments.get(number - 1)?;
                Some(word.is_known.then(|| word.text.clone()))
            }
            ("GITHUB_WORKSPACE" | "CI_PROJECT_DIR", _) => Some(Some(ROOT.to_owned())),
            ("PWD", _) => Some(Some(format!("{ROOT}/{}", self.at.folder))),
            _ => self.shell.locals.get(name).or(self.at.variables.get(name)).cloned(),
        })
    }

    /// The name and the value of `NAME=value`.
    pub(super) fn assignment(&self, raw: &str, flow: Flow) -> (String, Option<String>) {
        let (name, value) = raw.split_once('=').unwrap_or((raw, ""));
        let words = self.words(value);
        let is_plain = flow.unsure.is_none() && !name.ends_with('+') && !value.starts_with('(');
        let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        let is_known = is_plain && words.iter().all(|word| word.is_known);
        (name.trim_end_matches('+').to_owned(), is_known.then(|| texts.join(" ")))
    }
}

/// The shell that a script's first line asks for; `None` for another language.
pub(super) fn shell_of(text: &str) -> Option<Shell> {
    let mut shell = Shell::default();
    if let Some(line) = text.lines().next().filter(|line| line.starts_with("#!")) {
        let name = regex!(r"[/ ](ba|z|da)?sh\b").find(line)?;
        shell.set(line[name.end()..].split_whitespace());
    }
    Some(shell)
}
