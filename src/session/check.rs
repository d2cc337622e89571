//! The gate's verdict on the files, or on a change of them.

use super::change::ChangeRequest;
use super::{Failure, Session};
use crate::gate::Baseline;
use crate::scan::Outcome;

#[derive(Clone, Copy)]
pub(crate) struct CheckRequest<'a> {
    pub(crate) change: Option<ChangeRequest<'a>>,
    /// Also report what the baseline accepts.
    pub(crate) no_baseline: bool,
    /// Take the scanner's reference path.
    pub(crate) exhaustive: bool,
}

impl Session {
    /// The findings that the baseline does not accept or, for a change, those that it introduced.
    pub(crate) fn check(
        &mut self,
        request: CheckRequest<'_>,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Outcome, Failure> {
        let baseline = if request.no_baseline { Baseline::default() } else { self.baseline()? };
        let mut gate = self.gate();
        gate.options.exhaustive = request.exhaustive;
        gate.options.progress = progress;
        let Some(change) = request.change else {
            let mut outcome = gate.check(&self.tree);
            baseline.apply(&self.set, &self.tree, &mut outcome);
            return Ok(outcome);
        };
        let (outcome, reviewer) = self.check_change(gate, &baseline, change)?;
        reviewer.into_iter().for_each(|rule| self.set.put(rule));
        Ok(outcome)
    }
}
