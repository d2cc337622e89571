//! Where the absence of a finding means something.

use std::collections::HashSet;

use jiff::civil::Date;

use super::Gate;
use crate::finding::{Problem, ProblemKind};
use crate::guidance::Layers;
use crate::matcher::{Matcher, Needs};
use crate::rule::{Exemption, Rule, RuleSet, Status};
use crate::source::Globs;
use crate::tree::{Entry, Tree};

pub(crate) struct Coverage<'a> {
    gate: &'a Gate<'a>,
    /// The files that were not checked in full.
    troubled: HashSet<&'a str>,
    problems: &'a [Problem],
    has_failed: bool,
    lacks_history: bool,
    lacks_facts: bool,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(gate: &'a Gate<'a>, problems: &'a [Problem]) -> Self {
        let has = |kind| problems.iter().any(|problem| problem.kind == kind);
        Self {
            gate,
            troubled: problems.iter().filter_map(|problem| problem.path.as_deref()).collect(),
            problems,
            has_failed: problems.iter().any(|problem| problem.kind.fails_run()),
            lacks_history: has(ProblemKind::LimitedHistory),
            lacks_facts: has(ProblemKind::Undetermined),
        }
    }

    /// Whether the run would have shown every finding of `rule` in this file.
    pub(crate) fn of_file(&self, rule: &Rule, path: &str) -> bool {
        let options = &self.gate.options;
        // What was there before the change, or is found in another file, is not reported then.
        let is_narrowed =
            rule.matcher.check().follows_change() && (options.since.is_some() || !self.is_full());
        self.of_rule(rule)
            && !is_narrowed
            && !self.troubled.contains(path)
            && [options.paths, options.focus].iter().flatten().all(|paths| paths.covers(path))
    }

    /// Whether the run would have shown every finding of `rule` in all that `globs` match.
    pub(super) fn of_globs(&self, rule: &Rule, globs: &Globs) -> bool {
        let is_touched = |problem: &Problem| match &problem.path {
            Some(path) => globs.is_match(path),
            None => problem.kind.fails_run(),
        };
        self.is_full() && self.of_rule(rule) && !self.problems.iter().any(is_touched)
    }

    /// Whether the run read every file that `rule` applies to.
    pub(crate) fn of_all(&self, rule: &Rule) -> bool {
        self.is_full() && self.of_rule(rule) && !self.has_failed
    }

    fn is_full(&self) -> bool {
        self.gate.options.paths.is_none() && self.gate.options.focus.is_none()
    }

    fn of_rule(&self, rule: &Rule) -> bool {
        let has_input = match rule.matcher.check().needs() {
            Needs::Files => true,
            Needs::History => !self.lacks_history,
            // The next diff may need what this one does not.
            Needs::Diff => false,
        };
        // A verdict that spans files may hang on any file that was not read or understood.
        let is_whole =
            !(self.has_failed || self.lacks_facts) || matches!(rule.matcher, Matcher::PerFile(_));
        rule.status != Status::Retired && has_input && is_whole
    }
}

/// Whether a finding of `rule` in this file would count, whatever the rule's status.
pub(crate) fn is_in_force<'a, L: Layers + 'a>(
    set: &RuleSet,
    rule: &Rule,
    tree: &Tree,
    entry: &Entry,
    today: Date,
    ai_layer: impl FnOnce() -> &'a L,
) -> bool {
    let is_exempt = |exemption: &Exemption| {
        exemption.expires.covers(today) && exemption.files.is_match(&entry.path)
    };
    rule.covers(tree, entry, ai_layer)
        && !set.is_policy_file(&entry.path)
        && !set.settings.exclude.is_match(&entry.path)
        && !rule.exemptions.iter().any(is_exempt)
}
