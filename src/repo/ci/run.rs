//! A program that is looked for, and one run of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use super::word::{ROOT, Word};
use crate::repo::answer::Unknown;
use crate::source::path;

/// The ways in which CI may run some program.
pub(crate) struct Program<'a> {
    /// Matches a command line from the program's name on.
    pub(crate) command: Option<&'a Regex>,
    pub(crate) actions: &'a [Action],
    pub(crate) hooks: &'a [Hook],
    /// Whether the program's verdict rests on this file or folder.
    pub(crate) is_input: &'a dyn Fn(&str) -> bool,
    /// The branch that changes are merged into. Without it, filters of branches are not judged.
    pub(crate) default_branch: Option<&'a str>,
}

/// A GitHub action that runs the program.
pub(crate) struct Action {
    /// Without a version.
    pub(crate) uses: Vec<String>,
    /// The shell line that it comes to, with an `{input}` for each of `inputs`.
    pub(crate) run: String,
    /// Each with its default.
    pub(crate) inputs: Vec<(String, String)>,
    /// Other inputs that change nothing: a name, or `name=value`.
    pub(crate) harmless: Vec<String>,
    /// The inputs without which it does not block, as `name=value`.
    pub(crate) needs: Vec<String>,
}

/// A published pre-commit hook, with its defaults.
pub(crate) struct Hook {
    pub(crate) ids: Vec<String>,
    pub(crate) entry: String,
    pub(crate) args: Vec<String>,
    pub(crate) files: Option<String>,
    pub(crate) takes_files: bool,
}

#[derive(Default)]
pub(crate) struct Runs {
    /// Within a job, in the order in which they run.
    pub(crate) found: Vec<Run>,
    /// What could not be read, and may run it in more ways.
    pub(crate) unknown: BTreeSet<Unknown>,
}

/// `None` for a value that only the running job knows.
pub(super) type Variables = BTreeMap<String, Option<String>>;

/// One run of the program. On the way to one, it holds what is known so far.
#[derive(Clone, Default)]
pub(crate) struct Run {
    /// Where the step is written.
    pub(crate) file: String,
    pub(crate) line: usize,
    /// The same for runs that share a checkout.
    pub(crate) job: usize,
    pub(crate) folder: String,
    /// The program's own command line.
    pub(crate) words: Vec<Word>,
    pub(crate) variables: Variables,
    /// It checks a file, or a change to that file starts it, only if all of these hold the file.
    pub(crate) filters: Vec<Filter>,
    /// Why it may not block, and what to change. It follows "but".
    pub(crate) doubt: Option<String>,
    /// The job also fails if it changes a file, as under pre-commit.
    pub(crate) fails_on_change: bool,
    /// The names of the files are added to its words.
    pub(crate) takes_files: bool,
}

impl Run {
    /// The first doubt stands.
    pub(super) fn doubted(&self, doubt: Option<impl Into<String>>) -> Self {
        Self { doubt: self.doubt.clone().or(doubt.map(Into::into)), ..self.clone() }
    }

    /// The path from the root that `word` names here.
    pub(super) fn resolve(&self, word: &Word) -> Option<String> {
        match word.text.strip_prefix(ROOT) {
            _ if !word.is_known => None,
            Some(rest) => path::join("", rest),
            None if word.text.starts_with(['/', '~']) => None,
            None => path::join(&self.folder, &word.text),
        }
    }

    pub(super) fn moved_to(&self, folder: &Word) -> Self {
        match self.resolve(folder) {
            Some(folder) => Self { folder, ..self.clone() },
            None => self.doubted(Some(format!(
                "its folder `{}` is not known. Name the folder as a plain path",
                folder.text
            ))),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Filter {
    /// What a message calls it.
    pub(crate) name: String,
    test: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Filter {
    pub(super) fn new(name: &str, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { name: name.to_owned(), test: Arc::new(test) }
    }

    /// The last of `patterns` that matches decides, and `!` takes back. One that is no glob holds nothing.
    pub(super) fn of_globs<'p>(name: &str, patterns: impl Iterator<Item = &'p str>) -> Self {
        let read = |pattern: &str| match pattern.strip_prefix('!') {
            Some(rest) => Some((glob(rest)?, false)),
            None => Some((glob(pattern)?, true)),
        };
        let globs = patterns.map(read).collect::<Option<Vec<_>>>().unwrap_or_default();
        Self::new(name, move |file| {
            globs.iter().rfind(|glob| glob.0.is_match(file)).is_some_and(|glob| glob.1)
        })
    }

    pub(super) fn inverted(self) -> Self {
        Self::new(&self.name.clone(), move |file| !self.holds(file))
    }

    pub(crate) fn holds(&self, file: &str) -> bool {
        (self.test)(file)
    }
}

/// As CI systems read it: the name of a folder does not cover what is below.
pub(super) fn glob(pattern: &str) -> Option<GlobMatcher> {
    let pattern = pattern.replace("**.", "**/*.");
    Some(GlobBuilder::new(&pattern).literal_separator(true).build().ok()?.compile_matcher())
}
