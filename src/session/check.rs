//! The gate's verdict on the files, or on a change of them.

use super::change::ChangeRequest;
use super::{Failure, Session};
use crate::finding::{Problem, ProblemKind};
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
        if let Some(since) = request.change.and_then(|change| change.since) {
            self.look_at_base(since);
        }
        let baseline = if request.no_baseline { Baseline::default() } else { self.baseline()? };
        let mut gate = self.gate();
        gate.options.exhaustive = request.exhaustive;
        gate.options.progress = progress;
        let is_first_push = request.change.is_some_and(|change| change.is_first_push());
        let fork_point = if is_first_push { self.fork_point()? } else { None };
        let change = request.change.and_then(|change| match is_first_push {
            true => Some(ChangeRequest { since: Some(fork_point.as_deref()?), ..change }),
            false => Some(change),
        });
        let Some(change) = change else {
            let mut outcome = gate.check(&self.tree);
            baseline.apply(&self.set, &self.tree, &mut outcome);
            let message = "this first push has no base, so all files were checked, and not for weakened policy";
            outcome.add_problems(
                is_first_push
                    .then(|| Problem::general(ProblemKind::NoBasePolicy, message.to_owned())),
            );
            return Ok(outcome);
        };
        let (outcome, reviewer) = self.check_change(gate, &baseline, change)?;
        reviewer.into_iter().for_each(|rule| self.set.put(rule));
        Ok(outcome)
    }
}
