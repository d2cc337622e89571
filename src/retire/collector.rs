//! What a run wants of the review of its rules.

use std::collections::HashMap;

use crate::rule::{self, Rule, RuleSet, Successor};

/// Reviews the rules after a scan.
#[derive(Default)]
pub(crate) struct Collector {
    /// Tools may be asked, in a scratch copy.
    pub(crate) runs_commands: bool,
}

/// What an earlier run found a tool to cover, with its evidence, by rule.
pub(crate) type Claims = HashMap<String, (Successor, Vec<String>)>;

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// Only what is quick and certain.
    Gate,
    /// With the ids and globs that it is confined to; none for all.
    Audit(&'a [String]),
    /// The retirements that a sweep proposes.
    Proposals(&'a Claims),
}

impl Purpose<'_> {
    pub(super) fn asks_for(self, rule: &Rule) -> bool {
        match self {
            Self::Audit(asked) => asked.is_empty() || rule::is_selected_by(asked, rule),
            Self::Gate | Self::Proposals(_) => true,
        }
    }

    /// Whether what `check` finds about `rule` would be shown.
    pub(super) fn shows(self, set: &RuleSet, check: &str, rule: &Rule) -> bool {
        self.asks_for(rule) || set.review(check).is_some_and(|check| self.asks_for(check))
    }
}
