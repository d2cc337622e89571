//! The files that a rule guards.

use std::sync::OnceLock;

use jiff::civil::Date;

use crate::gate;
use crate::guidance::AiLayer;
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
        .filter(|entry| entry.is_file() && gate::is_in_force(set, rule, entry, today, layer));
    files.map(|entry| entry.path.as_str()).collect()
}
