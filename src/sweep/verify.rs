//! Runs the config's commands on each patch, or takes an earlier run's word for it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Sweep;
use super::files::EarlierRun;
use super::gap::Gap;
use super::trace::{self, Trace};
use crate::repair::sandbox::Sandbox;
use crate::rule::SweepSettings;
use crate::store::WriteError;
use crate::tree::Tree;

#[derive(Debug, thiserror::Error)]
pub(super) enum VerifyError {
    #[error(transparent)]
    Export(#[from] WriteError),
    #[error("without any patch, {0}")]
    Control(String),
}

impl Sweep {
    /// Runs the config's commands on each patch. `progress` is told each candidate's id.
    pub(super) fn verify(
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
    pub(super) fn adopt_verdicts(&mut self, earlier: &EarlierRun, settings: &SweepSettings) {
        let EarlierRun { document, failures } = earlier;
        let problems =
            document["problems"].as_array().into_iter().flatten().filter_map(Value::as_str);
        self.problems.splice(0..0, problems.filter_map(Gap::not_verified_in).take(1));
        let verdicts = document["candidates"].as_array().map_or(&[][..], Vec::as_slice);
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
