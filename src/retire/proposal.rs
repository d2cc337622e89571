//! The retirements that a sweep proposes.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::collector::Collector;
use super::redundant;
use crate::finding::{Finding, Problem, ProblemKind};
use crate::gate::Gate;
use crate::rule::{Retirement, Rule, Successor};
use crate::scan::Outcome;
use crate::tree::Tree;

/// What an earlier run found a tool to cover, with its evidence, by rule.
pub(crate) type Claims = HashMap<String, (Successor, Vec<String>)>;

/// What the collector keeps while it works for a sweep.
#[derive(Default)]
pub(crate) struct Proposing {
    pub(crate) claims: Claims,
    records: Mutex<HashMap<String, Retirement>>,
}

impl Proposing {
    pub(crate) fn note(&self, rule: &Rule, record: Retirement) {
        self.records.lock().unwrap_or_else(PoisonError::into_inner).insert(rule.id.clone(), record);
    }
}

#[derive(Default)]
pub(crate) struct Proposals<'a> {
    /// Each rule, with the finding that calls it redundant.
    pub(crate) all: Vec<(&'a Rule, Retirement, Finding)>,
    /// The tools that could not be asked.
    pub(crate) problems: Vec<Problem>,
    /// Tools were asked, by this run or the one that it goes by.
    pub(crate) has_answers: bool,
}

impl<'a> Proposals<'a> {
    /// `outcome` is what `gate` made of `tree`. Tools run only if `runs_commands`; a run that must
    /// not run any may bring `claims`.
    pub(crate) fn find(
        gate: &Gate<'a>,
        tree: &Tree,
        outcome: &Outcome,
        runs_commands: bool,
        claims: Option<Claims>,
    ) -> Self {
        let has_answers = runs_commands || claims.is_some();
        let Some(check) = gate.set.review(redundant::CHECK) else { return Self::default() };
        if !has_answers && outcome.findings.iter().all(|it| it.rule != check.id) {
            return Self::default();
        }
        let proposing = Proposing { claims: claims.unwrap_or_default(), ..Proposing::default() };
        let collector =
            Collector { runs_commands, proposing: Some(proposing), ..Collector::default() };
        // Through the gate, so that an allow or an exemption also stops the proposal.
        let Outcome { findings, mut problems, .. } =
            Gate { reviewer: &collector, ..*gate }.check(tree);
        let proposal = |finding: Finding| {
            let rule = gate.all_rules().get(&collector.subject_of(&finding)?.rule)?;
            let records = collector.proposing.as_ref()?.records.lock().ok()?;
            Some((rule, records.get(&rule.id)?.clone(), finding))
        };
        let all =
            findings.into_iter().filter(|it| it.rule == check.id).filter_map(proposal).collect();
        problems
            .retain(|it| matches!(it.kind, ProblemKind::OwnerFailed | ProblemKind::OwnerNotAsked));
        Self { all, has_answers: has_answers && problems.is_empty(), problems }
    }
}
