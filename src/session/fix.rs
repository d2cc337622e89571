//! Finds the repairs that prove themselves, and writes them.

use std::collections::HashSet;

use super::{Failure, Session};
use crate::finding::{Evidence, Finding, Problem, ProblemKind, Safety};
use crate::gate::{Baseline, Coverage};
use crate::repair::{self, Repaired, Rewrite};
use crate::rule::BASELINE_FILE;
use crate::scan::Outcome;
use crate::source::RelPath;
use crate::store;

#[derive(Clone, Copy)]
pub(crate) struct FixRequest {
    /// Also the repairs that need review, and those of trial rules.
    pub(crate) review: bool,
    /// Also the findings that the baseline accepts.
    pub(crate) no_baseline: bool,
}

/// The repairs, before any is written.
pub(crate) struct FixPlan {
    request: FixRequest,
    baseline: Baseline,
    outcome: Outcome,
    pub(crate) repaired: Repaired,
}

/// The repository once the repairs are written.
pub(crate) struct Fixed {
    pub(crate) session: Session,
    /// What remains.
    pub(crate) outcome: Outcome,
    pub(crate) has_pruned_baseline: bool,
    /// How many of the remaining findings have a repair that needs review.
    pub(crate) awaiting_review: usize,
}

impl Session {
    /// The proof takes in every rule and file, whatever the arguments select.
    pub(crate) fn plan_fix(&self, request: FixRequest) -> Result<FixPlan, Failure> {
        self.ensure_listed()?;
        let baseline = self.baseline()?;
        let outcome = self.gate().check(&self.tree);
        let accepted = baseline.accepts(&self.set, &self.tree, &outcome.findings);
        let findings = outcome.findings.iter().zip(accepted);
        let wanted: HashSet<_> = findings
            .filter(|(_, is_old)| request.no_baseline || !is_old)
            .filter(|(finding, _)| finding.repair.is_some() && (request.review || is_safe(finding)))
            .map(|(finding, _)| finding.fingerprint.clone())
            .collect();
        let repaired = match wanted.is_empty() {
            true => Repaired::default(),
            false => self.with_repairer(&outcome, |repairer, all| {
                repairer.repair_all(&all.findings, |finding| wanted.contains(&finding.fingerprint))
            })?,
        };
        Ok(FixPlan { request, baseline, outcome, repaired })
    }

    fn pruned(&self, baseline: &Baseline, outcome: &Outcome) -> Option<Rewrite> {
        let (gate, tree) = (self.gate(), &self.tree);
        let coverage = Coverage::new(&gate, &outcome.problems);
        let pruned = baseline.pruned(gate.set, tree, &outcome.findings, &coverage);
        let entry = tree.get(BASELINE_FILE).filter(|_| baseline.differs_from(&pruned))?;
        Some(Rewrite::new(tree.read(entry, u64::MAX).ok()?, pruned.render().into_bytes()))
    }
}

impl FixPlan {
    /// Drops the repairs of each file whose patch would show a credential, and returns those files.
    pub(crate) fn withhold_credentials(&mut self) -> Vec<RelPath> {
        let Repaired { files, repaired, .. } = &mut self.repaired;
        let withheld =
            files.extract_if(.., |path, rewrite| repair::shows_credential(path, rewrite));
        let withheld: Vec<_> = withheld.map(|(path, _)| path).collect();
        repaired.retain(|finding| withheld.binary_search(&finding.path).is_err());
        withheld
    }

    /// The repairs as a patch, and today's findings.
    pub(crate) fn into_patch(self, session: &Session) -> (Vec<u8>, Outcome) {
        let Self { baseline, mut outcome, mut repaired, .. } = self;
        let pruned = session.pruned(&baseline, &outcome);
        repaired.files.extend(pruned.map(|rewrite| (BASELINE_FILE.into(), rewrite)));
        baseline.apply(&session.set, &session.tree, &mut outcome);
        (repair::patch(&repaired.files, session.project.root.prefix()), outcome)
    }

    /// Writes the repairs, and checks again in the session that `reopen` gives.
    pub(crate) fn apply(
        self,
        session: Session,
        reopen: impl FnOnce() -> Result<Session, Failure>,
    ) -> Result<Fixed, Failure> {
        let Self { request, baseline, repaired, .. } = self;
        let root = session.project.root.folder.clone();
        let unwritten = repaired.files.iter().filter_map(|(path, Rewrite { old, new })| {
            let error = store::replace(&root, &path.under(&root), old, new.as_deref()).err()?;
            Some(Problem::at(path, ProblemKind::Unwritable, format!("not repaired: {error}")))
        });
        let unwritten: Vec<_> = unwritten.collect();
        drop(session);

        let session = reopen()?;
        let mut outcome = session.gate().check(&session.tree);
        let pruned = session.pruned(&baseline, &outcome);
        if let Some(Rewrite { old, new }) = &pruned {
            store::replace(&root, &root.join(BASELINE_FILE), old, new.as_deref())?;
        }
        if !request.no_baseline {
            baseline.apply(&session.set, &session.tree, &mut outcome);
        }
        for finding in &mut outcome.findings {
            let refusal = repaired
                .refusal(finding)
                .map(|why| Evidence::new(format!("Its repair was not made: {why}.")));
            finding.repair.take_if(|_| refusal.is_some());
            finding.evidence.extend(refusal);
        }
        let awaits_review =
            |finding: &&Finding| finding.repair.is_some() && !request.review && !is_safe(finding);
        let awaiting_review = outcome.findings.iter().filter(awaits_review).count();
        let is_written = |finding: &&Finding| {
            unwritten.iter().all(|problem| problem.path.as_ref() != Some(&finding.path))
        };
        outcome.summary.insert("repaired", repaired.repaired.iter().filter(is_written).count());
        outcome.add_problems(unwritten);
        Ok(Fixed { session, outcome, has_pruned_baseline: pruned.is_some(), awaiting_review })
    }
}

fn is_safe(finding: &Finding) -> bool {
    !finding.trial && finding.repair.as_ref().is_some_and(|repair| repair.safety == Safety::Safe)
}
