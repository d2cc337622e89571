//! The files that a rule guards.

use std::sync::OnceLock;

use jiff::civil::Date;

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
    let is_exempt = |file: &str| {
        rule.exemptions
            .iter()
            .any(|exemption| exemption.expires.covers(today) && exemption.files.is_match(file))
    };
    let covered = tree.entries().iter().filter(|entry| {
        entry.is_file() && rule.scope.covers(entry, |name| rule.matcher.check().reads(name), layer)
    });
    let files = covered.map(|entry| entry.path.as_str());
    files
        .filter(|file| {
            !set.is_policy_file(file) && !set.settings.exclude.is_match(file) && !is_exempt(file)
        })
        .collect()
}
