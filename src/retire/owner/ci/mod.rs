//! Finds the CI steps that run a tool, through scripts, make targets and pre-commit hooks.

mod shell;
mod workflow;

use std::collections::BTreeSet;

use super::Tool;
use crate::parse::data::DataFormat;
use crate::source::{Globs, path, words};
use crate::tree::{Tree, limits};

const CI_FILES: &[&str] = &[
    "/.{github,gitea,forgejo}/workflows/*.{yml,yaml}",
    "/.{gitlab-ci,travis,drone,woodpecker,cirrus}.{yml,yaml}",
    "/.{gitlab,circleci,buildkite,woodpecker,azure-pipelines}/**/*.{yml,yaml}",
    "/{azure-pipelines,bitbucket-pipelines}*.{yml,yaml}",
    "/Jenkinsfile",
    "/.ci/*",
];
/// Flags whose value may look like a folder to check.
const TAKE_PATHS: &str = "-p --package --exclude --extend-exclude --ignore-pattern -c --config";

/// One run of the tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    /// The CI file that leads to it.
    pub(super) file: String,
    pub(super) may_fail: bool,
    pub(super) folder: String,
    /// The tool's own command line, or the arguments of its action or hook.
    pub(super) words: Vec<String>,
    /// Globs for the files whose change starts it; none for all.
    pub(super) filter: Vec<String>,
    /// Its environment makes warnings fail.
    pub(super) is_strict: bool,
    /// What decides whether it runs, and at which version.
    pub(super) conditions: Vec<String>,
}

struct Search<'a> {
    tool: &'a Tool,
    tree: &'a Tree,
    found: BTreeSet<Step>,
    /// The scripts that led here.
    trail: Vec<String>,
    /// Bounds the work where scripts call each other many times.
    followed: usize,
}

impl Search<'_> {
    fn text(&self, file: &str) -> String {
        self.tree.text_of(file, limits::SETTINGS).text().to_owned()
    }

    fn record(&mut self, at: &Step, words: Vec<String>) {
        let (ci, line) = (&self.tool.ci, words.join(" "));
        self.found.insert(Step {
            may_fail: at.may_fail || ci.never_fails.is_match(&line),
            is_strict: at.is_strict || ci.strict.is_match(&line),
            words,
            ..at.clone()
        });
    }

    fn follow(&mut self, name: String, visit: impl FnOnce(&mut Self)) {
        self.followed += 1;
        if self.trail.len() < 8 && self.followed < 20_000 && !self.trail.contains(&name) {
            self.trail.push(name);
            visit(self);
            self.trail.pop();
        }
    }
}

/// Blocking steps come first, and of those the strict ones.
pub(super) fn steps(tool: &Tool, tree: &Tree) -> Vec<Step> {
    let globs = Globs::new(CI_FILES).unwrap_or_default();
    let mut search = Search { tool, tree, found: BTreeSet::new(), trail: Vec::new(), followed: 0 };
    for entry in tree.entries().iter().filter(|it| it.is_file() && globs.is_match(&it.path)) {
        let at = Step { file: entry.path.to_string(), ..Step::default() };
        let text = search.text(&entry.path);
        match DataFormat::of(&entry.path) {
            Some(DataFormat::Yaml) => search.workflow(&text, &at),
            Some(_) => {}
            // Jenkins quotes its commands.
            None if at.file == "Jenkinsfile" => {
                search.script(&text.replace(['\'', '"'], "\n"), &at)
            }
            None => search.script(&text, &at),
        }
    }
    let mut steps: Vec<_> = search.found.into_iter().collect();
    steps.sort_by_key(|step| (step.may_fail, !step.is_strict));
    steps
}

impl Step {
    /// Those of its flags that change what the tool reports. Paths are from the root.
    pub(super) fn flags(&self, tool: &Tool, tree: &Tree) -> Vec<Flag> {
        // A word's own spaces must not split it.
        let words: Vec<_> = self.words.iter().map(|it| it.replace(' ', "\0")).collect();
        let line = words.join(" ");
        let found = tool.ci.flags.0.iter().flat_map(|regex| regex.find_iter(&line));
        let found = found.filter(|it| !it.as_str().contains('$'));
        let flag = |word: &str| {
            let word = word.replace('\0', " ");
            let (lead, value) = word.split_at(word.find('=').map_or(0, |at| at + 1));
            match path::join(&self.folder, value).filter(|file| tree.get(file).is_some()) {
                Some(file) => Flag { text: lead.to_owned(), file: Some(file) },
                None => Flag { text: word, file: None },
            }
        };
        found.flat_map(|it| it.as_str().split_whitespace()).map(flag).collect()
    }

    /// The files that the step checks: those of its folder, its operands and its workflow's filter.
    pub(super) fn reach(&self, tool: &Tool, tree: &Tree) -> Reach {
        let line = self.words.join(" ");
        let program = tool.ci.command.0.as_ref().and_then(|regex| regex.find(&line));
        let words = &self.words[program
            .map_or(0, |it| it.as_str().split_whitespace().count())
            .min(self.words.len())..];
        let is_value = |at: usize| at > 0 && words::is_among(TAKE_PATHS, &words[at - 1]);
        let operands = words.iter().enumerate().filter(|(at, _)| !is_value(*at));
        let named =
            operands.filter_map(|(_, word)| path::join(&self.folder, word.trim_end_matches("...")));
        let is_source = |it: &String| {
            !tree.below(it).is_empty() || tree.get(it).is_some() && tool.files.is_match(it)
        };
        let mut places: Vec<_> = named.filter(is_source).collect();
        places.extend(places.is_empty().then(|| self.folder.clone()));
        Reach { places, filter: Globs::new(&self.filter).unwrap_or_default() }
    }
}

pub(super) struct Reach {
    places: Vec<String>,
    filter: Globs,
}

impl Reach {
    pub(super) fn holds(&self, file: &str) -> bool {
        self.places.iter().any(|location| path::is_within(file, location))
            && (self.filter.is_empty() || self.filter.is_match(file))
    }
}

/// A word of a command line: `text`, then the path of `file`.
pub(super) struct Flag {
    pub(super) text: String,
    pub(super) file: Option<String>,
}
