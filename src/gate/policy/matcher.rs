//! Whether an edited matcher loses a finding or a bad example that the old one had.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Policy;
use crate::finding::{Evidence, Finding};
use crate::gate::Change;
use crate::matcher::Matcher;
use crate::rule::{self, Rule};
use crate::scan::{self, Options};
use crate::source::path;
use crate::tree::Tree;

pub(super) fn loss(policy: &Policy<'_>, old: &Rule, new: &Rule) -> Option<Evidence> {
    let change = policy.change;
    if old.definition == new.definition || follows_renames(change, old, new) {
        return None;
    }
    let in_tree = |tree: &Tree, when: &str| {
        let options = Options {
            changed: Some(&change.changed),
            added: &change.added,
            ..Options::new(policy.head.options.cache)
        };
        // One config for both, so that only the matchers differ.
        let [before, after] =
            [old, new].map(|rule| scan::scan_with(tree, policy.base, &[rule], options).findings);
        let mut lost = before
            .iter()
            .filter(|finding| new.scope.names(&finding.path) && !is_among(finding, &after));
        lost.next().map(|finding| Evidence {
            message: format!("{when} is no longer reported: {}", finding.message),
            path: Some(finding.path.to_string()),
            line: Some(finding.location.start.line),
        })
    };
    let in_examples = || {
        let mut bad = old.examples.iter().filter(|example| example.is_bad);
        let lost = bad.position(|example| {
            let [before, after] = [old, new]
                .map(|rule| scan::scan_example(policy.base, rule, example, true).findings);
            before.iter().any(|finding| !is_among(finding, &after))
        })?;
        Some(Evidence::new(format!("Bad example {} of the base is no longer flagged.", lost + 1)))
    };
    in_tree(change.head, "This finding")
        .or_else(|| in_tree(&change.base, "This finding of the base"))
        .or_else(in_examples)
        .or_else(|| new_exception(old, new))
}

/// Like an exemption, it takes whole files out of the rule, even if none has a finding today.
fn new_exception(old: &Rule, new: &Rule) -> Option<Evidence> {
    let [before, after] =
        [old, new].map(|rule| match rule.definition.matcher().get("unless_file") {
            Some(Value::Array(exceptions)) => exceptions.clone(),
            exception => Vec::from_iter(exception.cloned()),
        });
    let added = after.iter().find(|exception| !before.contains(exception))?;
    Some(Evidence::new(format!("`unless_file` has a new exception: {}", rule::toml_value(added))))
}

/// A matcher may move a finding's span, or reword it, without losing it.
fn is_among(finding: &Finding, others: &[Finding]) -> bool {
    let start = others.partition_point(|other| other.path < finding.path);
    let mut same_file = others[start..].iter().take_while(|other| other.path == finding.path);
    let own = &finding.location.span;
    same_file.any(|other| match (own.is_empty(), &other.location.span) {
        (true, theirs) => theirs == own && other.text_hash == finding.text_hash,
        (false, theirs) => theirs.start < own.end && own.start < theirs.end,
    })
}

/// Whether the matcher names paths, and only those that the change moves were edited.
fn follows_renames(change: &Change<'_>, old: &Rule, new: &Rule) -> bool {
    if matches!(old.matcher, Matcher::PerFile(_)) && old.matcher.check().symbols().is_empty() {
        return false;
    }
    let mut moves = BTreeSet::new();
    for (to, from) in &change.renames {
        let (mut from, mut to) = (from.as_str(), to.as_str());
        while path::file_name(from) == path::file_name(to) && !path::parent(from).is_empty() {
            (from, to) = (path::parent(from), path::parent(to));
        }
        if change.head.below(from).is_empty() {
            moves.insert((from, to));
        }
    }
    let edited = new.definition.to_string();
    let followed = moves.iter().fold(old.definition.to_string(), |text, (from, to)| {
        if text == edited { text } else { text.replace(from, to) }
    });
    followed == edited
}
