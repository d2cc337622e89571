//! The files that a rule guards.

use std::sync::OnceLock;

use jiff::civil::Date;

use crate::gate;
use crate::guidance::AiLayer;
use crate::parse::embedded::Host;
use crate::rule::{Rule, RuleSet};
use crate::tree::Tree;

/// The files in which the rule's findings count.
pub(crate) fn files_of<'a>(
    set: &RuleSet,
    tree: &'a Tree,
    rule: &Rule,
    today: Date,
) -> Vec<&'a str> {
    let layer = OnceLock::new();
    let layer = || {
        layer.get_or_init(|| {
            AiLayer::of(tree, &set.settings.guidance, set.settings.limits.max_file_size)
        })
    };
    let files = tree
        .entries()
        .iter()
        .filter(|entry| entry.is_file() && gate::is_in_force(set, rule, tree, entry, today, layer));
    files.map(|entry| entry.path.as_str()).collect()
}

/// Those of `files` by which a tombstone picks the settings to watch. Tombstones store that choice,
/// so it stays with the kinds of file that each matcher read in format 1.
pub(crate) fn watched<'a>(rule: &Rule, files: &[&'a str]) -> Vec<&'a str> {
    let check = rule.matcher.check();
    let is_watched = |file: &&str| {
        let is_kind_read = match Host::of(file) {
            None => check.reads(file),
            Some(Host::Html) => rule.table != "imports",
            Some(Host::Vue | Host::Svelte | Host::Astro) => rule.table == "text",
            Some(Host::Notebook) => false,
        };
        !check.reads_code() || is_kind_read
    };
    files.iter().copied().filter(is_watched).collect()
}
