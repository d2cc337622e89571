//! Collects the rules themselves: checks of their health, and retirement on evidence.
//!
//! A check is one function from a [`Context`] to [`RuleHit`]s, one line of [`REVIEWS`], and a rule
//! file under `rules/gc/` that names it.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::proposal::Proposing;
use super::{redundant, tombstone};
use crate::finding::{Evidence, Finding, Problem, ProblemKind, Severity, Strength, TextHash};
use crate::gate::{Gate, Reviewer};
use crate::health::{Context, RuleHit, Subject, globs, overfit, restated, signs};
use crate::matcher::{CheckError, Compile, Matcher};
use crate::rule::{self, Rule, RuleSet};
use crate::scan::Outcome;
use crate::source::RelPath;
use crate::tree::Tree;

pub(super) type Review = fn(&Context<'_>) -> Vec<RuleHit>;

/// Each check, by the name that `[builtin]` gives it. An audit's verdict is the first that applies.
pub(super) const REVIEWS: &[(&str, Review)] = &[
    (tombstone::CHECK, tombstone::review),
    (redundant::CHECK, redundant::review),
    (globs::DEAD_SCOPE, globs::dead_scopes),
    (overfit::CHECK, overfit::review),
    (signs::NOISY, signs::noisy),
    (crate::gate::STALE_EXEMPTION, globs::stale_exclusions),
    (signs::UNTESTED, signs::untested),
    (restated::CHECK, restated::review),
];

pub(crate) fn checks() -> impl Iterator<Item = (&'static str, Compile)> {
    let compile =
        |name| if name == overfit::CHECK { overfit::compile as Compile } else { Matcher::review };
    REVIEWS
        .iter()
        .filter(|review| review.0 != crate::gate::STALE_EXEMPTION)
        .map(move |review| (review.0, compile(review.0)))
}

/// Whether a run of `set` looks at rules that it may not have selected.
pub(crate) fn needs_all_rules(set: &RuleSet) -> bool {
    REVIEWS.iter().any(|review| set.review(review.0).is_some())
        || set.rules.iter().any(|rule| rule.tombstone().is_some())
}

#[derive(Default)]
pub(crate) struct Collector {
    /// Also do what is slow, or too uncertain for a gate.
    pub(crate) is_audit: bool,
    /// Tools may be asked, in a scratch copy.
    pub(crate) runs_commands: bool,
    /// The ids and globs that an audit is confined to; none for all.
    pub(crate) asked: Vec<String>,
    pub(super) proposing: Option<Proposing>,
    /// What an audit learnt about each rule, short of a finding.
    pub(super) remarks: Mutex<HashMap<String, Vec<Evidence>>>,
    /// What each finding is about, by its rule, path and text.
    pub(super) subjects: Mutex<HashMap<(String, RelPath, TextHash), Subject>>,
}

impl Collector {
    pub(super) fn is_asked_for(&self, rule: &Rule) -> bool {
        self.asked.is_empty() || rule::is_selected_by(&self.asked, rule)
    }

    /// Whether what `check` finds about `rule` would be shown.
    pub(super) fn shows(&self, set: &RuleSet, check: &str, rule: &Rule) -> bool {
        self.is_asked_for(rule) || set.review(check).is_some_and(|it| self.is_asked_for(it))
    }

    pub(super) fn remark(&self, rule: &Rule, message: String) {
        let mut remarks = self.remarks.lock().unwrap_or_else(PoisonError::into_inner);
        remarks.entry(rule.id.clone()).or_default().push(Evidence::new(message));
    }

    pub(super) fn subject_of(&self, finding: &Finding) -> Option<Subject> {
        let subjects = self.subjects.lock().unwrap_or_else(PoisonError::into_inner);
        subjects.get(&(finding.rule.clone(), finding.path.clone(), finding.text_hash)).cloned()
    }
}

impl Reviewer for Collector {
    fn review(
        &self,
        gate: &Gate<'_>,
        tree: &Tree,
        outcome: &Outcome,
    ) -> (Vec<Finding>, Vec<Problem>) {
        let context = Context::new(self, gate, tree, outcome);
        let mut findings = Vec::new();
        for (name, review) in REVIEWS {
            let Some(check) = gate.set.review(name) else { continue };
            let flags = CheckError::on_panic(|| Ok(review(&context))).unwrap_or_else(|refusal| {
                let message = format!("{}: {}", check.id, refusal.message);
                context.problem(Problem::general(ProblemKind::InternalError, message));
                Vec::new()
            });
            let mut subjects = self.subjects.lock().unwrap_or_else(PoisonError::into_inner);
            for (mut finding, subject) in
                flags.into_iter().filter_map(|it| it.raise(check, &context))
            {
                // That an owner has changed is a warning; that it is lost must fail the run.
                let is_proved =
                    subject.as_ref().is_some_and(|it| it.strength == Some(Strength::Proved));
                if *name == tombstone::CHECK && is_proved && finding.severity == Severity::Warning {
                    finding.severity = Severity::Error;
                }
                let key = (finding.rule.clone(), finding.path.clone(), finding.text_hash);
                subjects.extend(subject.map(|subject| (key, subject)));
                findings.push(finding);
            }
        }
        (findings, context.into_problems())
    }
}
