//! Finds the repairs that prove themselves, and writes them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Failure, Session};
use crate::finding::{Evidence, Finding, Problem, ProblemKind};
use crate::gate::{Baseline, Coverage};
use crate::repair::{self, Repaired, Rewrite};
use crate::rule::BASELINE_FILE;
use crate::scan::Outcome;
use crate::source::RelPath;
use crate::store::{self, FileWrite, Recovery, Transactions};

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
            .filter(|(finding, _)| {
                finding.repair.is_some() && (request.review || finding.has_safe_repair())
            })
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

    /// Completes or rolls back the writes of a `fix` that was killed.
    pub(crate) fn recover_fix(&self) -> Result<Recovery, Failure> {
        Ok(self.transactions().recover()?)
    }

    fn transactions(&self) -> Transactions<'_> {
        let files = self.tree.entries().iter().map(|entry| &entry.path);
        Transactions::new(&self.project.root.folder, files.collect())
    }

    /// Gives the files that could not be written, each with the cause.
    fn write(&self, repaired: &Repaired) -> Vec<Problem> {
        let linked =
            repaired.linked.iter().flat_map(|paths| paths.iter().map(|path| (path, &paths[0])));
        let firsts: HashMap<_, _> = linked.collect();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (path, Rewrite { old, new }) in &repaired.files {
            let group = groups.entry(firsts.get(path).copied().unwrap_or(path)).or_default();
            group.push(FileWrite { path, old, new: new.as_deref() });
        }
        let left = self.transactions().write(&Vec::from_iter(groups.into_values())).into_iter();
        left.map(|(path, cause)| {
            Problem::at(&path, ProblemKind::Unwritable, format!("not repaired: {cause}"))
        })
        .collect()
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
        let Repaired { files, repaired, linked, .. } = &mut self.repaired;
        let shown = files.iter().filter(|(path, rewrite)| repair::shows_credential(path, rewrite));
        let mut withheld: BTreeSet<_> = shown.map(|(path, _)| path.clone()).collect();
        for paths in linked {
            if paths.iter().any(|path| withheld.contains(path)) {
                withheld.extend(paths.iter().cloned());
            }
        }
        files.retain(|path, _| !withheld.contains(path));
        repaired.retain(|finding| finding.parts().all(|(path, _)| !withheld.contains(&path)));
        withheld.into_iter().collect()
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
        let unwritten = session.write(&repaired);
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
                .refusal_afterwards(finding)
                .map(|why| Evidence::new(format!("Its repair was not made: {why}.")));
            finding.repair.take_if(|_| refusal.is_some());
            finding.evidence.extend(refusal);
        }
        let awaits_review = |finding: &&Finding| {
            finding.repair.is_some() && !request.review && !finding.has_safe_repair()
        };
        let awaiting_review = outcome.findings.iter().filter(awaits_review).count();
        let left: HashSet<_> =
            unwritten.iter().filter_map(|problem| problem.path.as_ref()).collect();
        let is_written =
            |finding: &&Finding| finding.parts().all(|(path, _)| !left.contains(&path));
        outcome.summary.insert("repaired", repaired.repaired.iter().filter(is_written).count());
        outcome.add_problems(unwritten);
        Ok(Fixed { session, outcome, has_pruned_baseline: pruned.is_some(), awaiting_review })
    }
}
