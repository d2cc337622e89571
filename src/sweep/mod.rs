//! Ranked repair candidates, their verification, and their pull requests.

mod adopt;
mod agent;
mod batch;
mod branches;
mod candidate;
mod claim;
mod files;
mod format;
mod gap;
mod layout;
mod patcher;
mod plan;
mod priority;
mod publish;
mod quality;
mod repairs;
mod retirement;
mod run;
mod standing;
mod ties;
mod trace;
mod untrusted;
mod verify;

use serde::Serialize;

use self::batch::Packing;
pub(crate) use self::candidate::{Candidate, Verification};

pub(crate) use self::gap::Gap;
use self::plan::Planner;
pub(crate) use self::publish::{Publication, publishable_head, sweep_event};
pub(crate) use self::run::{Request, Step, run};
use self::standing::Feedback;
use self::trace::Skipped;
pub(crate) use self::trace::Trace;
use crate::finding::Finding;
use crate::rule::Rule;

/// `candidates.json`, version 1. Fields may be added; none changes or goes.
#[derive(Serialize)]
pub(crate) struct Sweep {
    pub(crate) version: u64,
    /// The commit that was checked out.
    pub(crate) commit: Option<String>,
    /// Best first.
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) skipped: Vec<Skipped>,
    /// The failures that still count.
    pub(crate) traces: Vec<Trace>,
    /// The failures of this run.
    pub(crate) failures: Vec<Trace>,
    /// What could not be checked.
    pub(crate) problems: Vec<Gap>,
}

impl Sweep {
    fn plan(
        planner: &Planner<'_>,
        traces: Vec<Trace>,
        packing: &Packing,
        is_held: &dyn Fn(&Rule, &Finding) -> bool,
    ) -> Self {
        let feedback = Feedback::new(planner.ledger, planner.gate.set, planner.gate.today);
        let scanned = planner.outcome.problems.iter().cloned().map(Gap::Scan);
        let (candidates, problems) = planner.candidates(packing, &|rule, finding| {
            feedback.disputes(finding) || is_held(rule, finding)
        });
        let planned = planner.proposals.problems.iter().cloned().chain(problems).map(Gap::Planning);
        let mut sweep = Self {
            version: 1,
            commit: planner.head.map(str::to_owned),
            candidates,
            skipped: Vec::new(),
            traces,
            failures: Vec::new(),
            problems: scanned.chain(planned).collect(),
        };
        let stand = |candidates: &mut [Candidate]| {
            candidates
                .iter_mut()
                .for_each(|candidate| candidate.standing = feedback.standing(candidate));
        };
        stand(&mut sweep.candidates);
        let mut traces = sweep.traces.clone();
        sweep.skipped = trace::rank(&mut sweep.candidates, &mut sweep.traces);
        sweep.candidates = planner.prove_alone(sweep.candidates);
        stand(&mut sweep.candidates);
        // A patch that has shrunk has traces of its own.
        sweep.skipped.extend(trace::rank(&mut sweep.candidates, &mut traces));
        traces.retain(|trace| !sweep.traces.contains(trace));
        sweep.traces.extend(traces);
        sweep.skipped.extend(feedback.skipped(&planner.outcome.findings));
        sweep
    }

    fn rank_again(&mut self) {
        // Those of candidates that were skipped before must outlive the ranking of the rest.
        let mut counted = [self.traces.clone(), self.failures.clone()].concat();
        let unseen: Vec<_> = self
            .failures
            .iter()
            .filter(|new| self.traces.iter().all(|old| old.at != new.at))
            .cloned()
            .collect();
        self.traces.extend(unseen);
        self.skipped.extend(trace::rank(&mut self.candidates, &mut counted));
    }

    /// Whether some file or tool could not be checked.
    fn is_incomplete(&self) -> bool {
        self.problems.iter().filter_map(Gap::problem).any(|problem| problem.kind.fails_run())
    }
}
