//! A program that is looked for, and one run of it.

use std::collections::BTreeSet;

use regex::Regex;

use crate::repo::answer::Unknown;

/// The ways in which CI may run some program.
#[derive(Default)]
pub(crate) struct Sought<'a> {
    /// Matches a command line from the program's name on.
    pub(crate) command: Option<&'a Regex>,
    /// Actions, without their version.
    pub(crate) actions: &'a [String],
    /// The ids of pre-commit hooks.
    pub(crate) hooks: &'a [String],
    /// Matches the arguments with which it always succeeds.
    pub(crate) never_fails: Option<&'a Regex>,
    /// Matches the arguments, or the environment, with which it fails on warnings.
    pub(crate) strict: Option<&'a Regex>,
}

impl Sought<'_> {
    pub(super) fn is_run_by(&self, line: &str) -> bool {
        self.command.is_some_and(|regex| regex.is_match(line))
    }

    pub(super) fn is_strict_with(&self, text: &str) -> bool {
        self.strict.is_some_and(|regex| regex.is_match(text))
    }
}

/// What CI is known to do with a program.
#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) found: BTreeSet<Mention>,
    /// Each CI file that may run it in more ways, with what could not be followed.
    pub(crate) unknown: BTreeSet<(String, Unknown)>,
}

/// One run of the program. Tombstones hold hashes of these fields, in the order that they sort.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mention {
    /// The CI file that leads to it.
    pub(crate) file: String,
    pub(crate) may_fail: bool,
    pub(crate) folder: String,
    /// The program's own command line, or the arguments of its action or hook.
    pub(crate) words: Vec<String>,
    /// Globs for the files whose change starts it; none for all.
    pub(crate) filter: Vec<String>,
    /// Warnings make it fail.
    pub(crate) is_strict: bool,
    /// What decides whether it runs, and at which version.
    pub(crate) conditions: Vec<String>,
}
