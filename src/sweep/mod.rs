//! Ranked repair candidates, their verification, and their pull requests.

mod batch;
mod candidate;
mod claim;
mod files;

mod plan;
mod publish;
mod quality;
mod retirement;
mod run;
mod standing;
mod trace;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

pub(crate) use self::candidate::{Candidate, Verification};

use self::plan::Planner;
pub(crate) use self::publish::{Publication, publishable_head, sweep_event};
pub(crate) use self::run::{Request, Step, run};
use self::standing::Feedback;
use self::trace::Skipped;
pub(crate) use self::trace::Trace;
use crate::finding::Finding;
use crate::repair::sandbox::Sandbox;
use crate::rule::{Rule, SweepSettings};
use crate::store::WriteError;
use crate::tree::Tree;

/// Opens the problem of a run whose commands fail without any patch.
pub(crate) const NOT_VERIFIED: &str = "problem[not-verified]";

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
    pub(crate) problems: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
enum VerifyError {
    #[error(transparent)]
    Export(#[from] WriteError),
    #[error("without any patch, {0}")]
    Control(String),
}

impl Sweep {
    fn plan(
        planner: &Planner<'_>,
        traces: Vec<Trace>,
        is_held: &dyn Fn(&Rule, &Finding) -> bool,
    ) -> Self {
        let feedback = Feedback::new(planner.ledger, planner.gate.set, planner.gate.today);
        let mut sweep = Self {
            version: 1,
            commit: planner.head.map(str::to_owned),
            candidates: planner
                .candidates(&|rule, finding| feedback.disputes(finding) || is_held(rule, finding)),
            skipped: Vec::new(),
            traces,
            failures: Vec::new(),
            problems: planner
                .outcome
                .problems
                .iter()
                .chain(&planner.proposals.problems)
                .map(crate::report::problem_line)
                .collect(),
        };
        sweep
            .candidates
            .iter_mut()
            .for_each(|candidate| candidate.standing = feedback.standing(candidate));
        sweep.skipped = trace::rank(&mut sweep.candidates, &mut sweep.traces);
        sweep.skipped.extend(feedback.skipped(&planner.outcome.findings));
        sweep
    }

    /// Runs the config's commands on each patch. `progress` is told each candidate's id.
    fn verify(
        &mut self,
        tree: &Tree,
        settings: &SweepSettings,
        progress: impl Fn(&str),
    ) -> Result<(), VerifyError> {
        if self.candidates.iter().all(|candidate| candidate.patch.is_none()) {
            return Ok(());
        }
        let sandbox = Sandbox::new(tree, settings.timeout)?;
        sandbox.hold(&BTreeMap::new())?;
        let run_all = |commands: &[String]| commands.iter().try_for_each(|line| sandbox.run(line));
        let control = run_all(&settings.setup).and_then(|()| run_all(&settings.verify));
        control.map_err(|failed| {
            VerifyError::Control(format!("{}\n{}", failed.reason, failed.output).trim().to_owned())
        })?;
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.patch.is_some()) {
            progress(&candidate.id);
            sandbox.hold(&candidate.files)?;
            match run_all(&settings.verify) {
                Ok(()) => candidate.verified(Ok(&settings.verify)),
                Err(failed) => {
                    candidate.verified(Err(&failed.reason));
                    self.failures.push(Trace::of(candidate, failed.reason, failed.output));
                }
            }
        }
        self.rank_again();
        Ok(())
    }

    /// Takes the verdicts of an earlier run for the patches that are still the same. Nothing else is
    /// taken: that run executed the repository's code, which could have edited its files.
    fn adopt_verdicts(&mut self, earlier: &Value, settings: &SweepSettings) {
        let failures: Vec<Trace> =
            serde_json::from_value(earlier["failures"].clone()).unwrap_or_default();
        let problems =
            earlier["problems"].as_array().into_iter().flatten().filter_map(Value::as_str);
        self.problems.splice(
            0..0,
            problems
                .filter(|line| line.starts_with(NOT_VERIFIED))
                .take(1)
                .map(|text| text.lines().next().unwrap_or(text).to_owned()),
        );
        let verdicts = earlier["candidates"].as_array().map_or(&[][..], Vec::as_slice);
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.patch.is_some()) {
            let is_same = |verdict: &&Value| {
                verdict["patch_hash"].as_str() == candidate.patch_hash.as_deref()
            };
            if let Some(failure) = failures.iter().find(|trace| trace.concerns(candidate)) {
                candidate.verified(Err(&failure.reason));
                self.failures.push(failure.clone());
            } else if verdicts
                .iter()
                .find(is_same)
                .is_some_and(|verdict| verdict["verification"] == "passed")
                && !settings.verify.is_empty()
            {
                candidate.verified(Ok(&settings.verify));
            }
        }
        self.rank_again();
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
}
