//! `[ci]` of an owner file: how CI runs the tool, and which of its flags are known.

use regex::Regex;

use super::pattern::Pattern;
use crate::parse::fields::Field;
use crate::repo::ci::{Action, Hook};

const KEYS: &[&str] = &[
    "command",
    "plain",
    "run",
    "harmless",
    "passed",
    "fixes",
    "fails_on_fix",
    "no_fix",
    "strict",
    "variables",
    "action",
    "hook",
    "flags",
    "actions",
    "hooks",
    "never_fails",
    "gap",
];

/// docs/owner-files.md explains each key. In a list of flags, `=` ends one that takes a value.
#[derive(Default)]
pub(super) struct Ci {
    pub(super) command: Pattern,
    pub(super) plain: Pattern,
    pub(super) run: Option<String>,
    pub(super) harmless: Vec<String>,
    pub(super) passed: Vec<String>,
    pub(super) fixes: Vec<String>,
    pub(super) fails_on_fix: Vec<String>,
    pub(super) no_fix: Vec<String>,
    pub(super) strict: Pattern,
    pub(super) variables: Pattern,
    pub(super) known_actions: Vec<Action>,
    pub(super) known_hooks: Vec<Hook>,
    pub(super) gaps: Vec<Gap>,
    // Tombstones hash what these match, as they do for `command` and `strict`.
    pub(super) flags: Pattern,
    pub(super) actions: Vec<String>,
    pub(super) hooks: Vec<String>,
    pub(super) never_fails: Pattern,
}

/// A way for a step to check less than it seems to.
pub(super) struct Gap {
    when: Pattern,
    unless: Pattern,
    pub(super) warning: String,
}

impl Gap {
    pub(super) fn is_in(&self, line: &str) -> bool {
        (self.when.0.is_none() || self.when.is_match(line)) && !self.unless.is_match(line)
    }
}

impl Ci {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let table = field.table(KEYS)?;
        let list = |key| table.read(key, Field::strings).unwrap_or_default();
        Some(Self {
            command: Pattern::read(table, "command"),
            plain: Pattern::read(table, "plain"),
            run: table.read("run", Field::text).map(str::to_owned),
            harmless: list("harmless"),
            passed: list("passed"),
            fixes: list("fixes"),
            fails_on_fix: list("fails_on_fix"),
            no_fix: list("no_fix"),
            strict: Pattern::read(table, "strict"),
            variables: Pattern::read(table, "variables"),
            known_actions: table
                .read("action", |field| field.each(read_action))
                .unwrap_or_default(),
            known_hooks: table.read("hook", |field| field.each(read_hook)).unwrap_or_default(),
            gaps: table.read("gap", |field| field.each(read_gap)).unwrap_or_default(),
            flags: Pattern::read(table, "flags"),
            actions: list("actions"),
            hooks: list("hooks"),
            never_fails: Pattern::read(table, "never_fails"),
        })
    }

    /// Matches the words that start the tool itself.
    pub(super) fn program(&self) -> Option<&Regex> {
        self.plain.0.as_ref().or(self.command.0.as_ref())
    }
}

pub(super) fn read_pairs(field: Field<'_>) -> Option<Vec<(String, String)>> {
    let entries = field.entries()?.into_iter();
    entries.map(|entry| Some((entry.key.to_owned(), entry.string()?.to_owned()))).collect()
}

fn read_action(field: Field<'_>) -> Option<Action> {
    let table = field.table(&["uses", "run", "inputs", "harmless", "needs"])?;
    let list = |key| table.read(key, Field::strings).unwrap_or_default();
    Some(Action {
        inputs: table.read("inputs", read_pairs).unwrap_or_default(),
        harmless: list("harmless"),
        needs: list("needs"),
        uses: table.require("uses")?.strings()?,
        run: table.require("run")?.text()?.to_owned(),
    })
}

fn read_hook(field: Field<'_>) -> Option<Hook> {
    let table = field.table(&["id", "entry", "args", "files", "pass_filenames"])?;
    Some(Hook {
        args: table.read("args", Field::strings).unwrap_or_default(),
        files: table.read("files", Field::regex).map(|regex| regex.as_str().to_owned()),
        takes_files: table.read("pass_filenames", Field::boolean).unwrap_or(true),
        ids: table.require("id")?.strings()?,
        entry: table.require("entry")?.text()?.to_owned(),
    })
}

fn read_gap(field: Field<'_>) -> Option<Gap> {
    let table = field.table(&["when", "unless", "warning"])?;
    let [when, unless] = ["when", "unless"].map(|key| Pattern::read(table, key));
    Some(Gap { when, unless, warning: table.require("warning")?.text()?.to_owned() })
}
