//! Brings the baseline up to date.

use super::{Failure, Session};
use crate::gate::Coverage;
use crate::rule::BASELINE_FILE;
use crate::scan::Outcome;

pub(crate) struct BaselineUpdate {
    pub(crate) outcome: Outcome,
    pub(crate) total: usize,
    pub(crate) added: usize,
    pub(crate) dropped: usize,
}

impl Session {
    /// All of today's findings, whatever the baseline says.
    pub(crate) fn findings_to_accept(
        &self,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Outcome, Failure> {
        self.ensure_listed()?;
        let mut gate = self.gate();
        gate.options.progress = progress;
        Ok(gate.check(&self.tree))
    }

    /// Drops what was repaired and, unless `only_prune`, accepts what is new. `outcome` is that of
    /// [`Session::findings_to_accept`].
    pub(crate) fn accept(
        &self,
        outcome: Outcome,
        only_prune: bool,
    ) -> Result<BaselineUpdate, Failure> {
        let (Self { set, tree, .. }, gate) = (self, self.gate());
        let old = self.baseline()?;
        let mut new =
            old.pruned(set, tree, &outcome.findings, &Coverage::new(&gate, &outcome.problems));
        if !only_prune && !self.is_partial() {
            new.drop_unknown_rules(set);
        }
        let kept = new.len();
        if !only_prune {
            new.accept(set, tree, &outcome.findings);
        }
        if old.differs_from(&new) || (!only_prune && !old.exists()) {
            self.project.write(BASELINE_FILE, new.render().as_bytes())?;
        }
        let (total, added, dropped) = (new.len(), new.len() - kept, old.len() - kept);
        Ok(BaselineUpdate { outcome, total, added, dropped })
    }
}
