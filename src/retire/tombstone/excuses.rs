//! While a rule stands in for its linter, the lines that the linter was told to allow stay allowed.

use std::collections::HashMap;
use std::sync::Arc;

use crate::finding::Finding;
use crate::retire::owner::Tool;
use crate::rule::{Excuses, Rule, RuleSet, Status, Successor};
use crate::tree::Tree;

/// The first of `sets` has all the rules, and the others are selections of it.
pub(super) fn grant(sets: &mut [&mut RuleSet]) {
    let Some(all) = sets.first() else { return };
    let of_rule = |rule: &Rule| {
        let record =
            rule.tombstone().filter(|_| rule.status != Status::Retired && rule.takes_allows)?;
        let Successor::Tool { name, checks } = &record.successor else { return None };
        let (tool, checks) = (Tool::named(all, name)?, checks.clone());
        let sieve = move |findings: &mut Vec<Finding>, tree: &Tree| {
            tool.drop_suppressed(findings, &checks, tree);
        };
        Some((rule.id.clone(), Excuses(Arc::new(sieve))))
    };
    let granted: HashMap<_, _> = all.rules.iter().filter_map(of_rule).collect();
    for rule in sets.iter_mut().flat_map(|set| &mut set.rules) {
        if let Some(record) = &mut rule.retirement {
            record.excuses = granted.get(&rule.id).cloned();
        }
    }
}
