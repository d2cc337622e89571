//! The retirements that a sweep proposes.

use super::collector::{Claims, Collector, Purpose};
use super::{redundant, reviews};
use crate::finding::{Finding, Problem};
use crate::gate::Gate;
use crate::rule::{Retirement, Rule};
use crate::scan::Outcome;
use crate::tree::Tree;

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
        if !has_answers && outcome.findings.iter().all(|finding| finding.rule != check.id) {
            return Self::default();
        }
        let (collector, claims) = (Collector { runs_commands }, claims.unwrap_or_default());
        let (outcome, details) =
            reviews::check(&collector, gate, tree, Purpose::Proposals(&claims));
        let proposal = |finding: Finding| {
            let subject = details.subject_of(&finding)?;
            Some((gate.all_rules().get(&subject.rule)?, subject.retirement.clone()?, finding))
        };
        let all = outcome.findings.into_iter().filter_map(proposal).collect();
        Self {
            all,
            has_answers: has_answers && details.problems.is_empty(),
            problems: details.problems,
        }
    }
}
