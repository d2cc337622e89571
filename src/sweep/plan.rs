//! Turns all findings, accepted debt included, into candidates.

use std::collections::{BTreeMap, HashSet};

use super::batch::Packing;
use super::candidate::{Candidate, Plan};
use super::patcher::Patcher;
use super::priority::Risk;
use super::ties::Taken;
use super::untrusted::Judge;
use crate::finding::{Finding, Problem};
use crate::gate::{Baseline, Coverage, Gate};
use crate::ledger::Ledger;
use crate::repair::{Repairer, Rewrite};
use crate::repo::codeowners::CodeOwners;
use crate::repo::{Answer, Unknown};
use crate::retire::Proposals;
use crate::rule::{BASELINE_FILE, Rule};
use crate::scan::Outcome;
use crate::source::{RelPath, short_hash, words};
use crate::tree::{Entry, Root, limits};

pub(super) struct Planner<'a> {
    /// The checked-out commit.
    pub(super) head: Option<&'a str>,
    /// Has the selected rules, and the repairer has them all.
    pub(super) gate: Gate<'a>,
    pub(super) repairer: Repairer<'a>,
    pub(super) all_findings: &'a [Finding],
    pub(super) root: &'a Root,
    pub(super) patcher: Patcher<'a>,
    pub(super) outcome: &'a Outcome,
    pub(super) baseline: &'a Baseline,
    pub(super) ledger: &'a Ledger,
    pub(super) proposals: &'a Proposals<'a>,
    /// `--select` left rules out.
    pub(super) is_partial: bool,
}

impl Planner<'_> {
    pub(super) fn candidates(
        &self,
        packing: &Packing,
        is_held: &dyn Fn(&Rule, &Finding) -> bool,
    ) -> (Vec<Candidate>, Vec<Problem>) {
        let (set, mut problems) = (self.gate.set, Vec::new());
        let owners = CodeOwners::read(self.repairer.tree).unwrap_or_else(|unknown| {
            problems.push(unknown.into());
            CodeOwners::default()
        });
        let mut candidates = Vec::new();
        for retirement in self.retirements(is_held) {
            add(retirement, &mut candidates, &mut problems);
        }
        let retiring = candidates.iter().flat_map(|candidate| &candidate.findings);
        let retiring: HashSet<_> = retiring.map(|finding| finding.fingerprint.clone()).collect();
        let mut by_rule: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for finding in
            self.outcome.findings.iter().filter(|found| !retiring.contains(&found.fingerprint))
        {
            by_rule.entry(finding.rule.as_str()).or_default().push(finding);
        }
        let mut taken = Taken::default();
        let source =
            |path: &RelPath| self.repairer.tree.text_of(path, set.settings.limits.max_file_size);
        for (id, findings) in by_rule {
            let Some(rule) = set.get(id) else { continue };
            let is_held = |finding: &Finding| is_held(rule, finding);
            // These move and remove definitions, which two patches cannot do in one file.
            let is_structural = rule.file.is_of_garbage();
            let hindrance =
                |finding: &Finding| is_structural.then(|| taken.hinders(finding, source)).flatten();
            let own = self.of_rule(rule, &findings, &owners, packing, &is_held, &hindrance);
            let patches = own.iter().filter(|it| is_structural && it.patch.is_some());
            patches.flat_map(|it| &it.findings).for_each(|finding| taken.add(finding, source));
            candidates.extend(own);
        }
        add(self.pruning(), &mut candidates, &mut problems);
        add(self.regrading(), &mut candidates, &mut problems);
        (candidates, problems)
    }

    pub(super) fn judge(&self) -> Judge<'_> {
        Judge { repairer: self.repairer, findings: self.all_findings, prefix: self.root.prefix() }
    }

    /// The one candidate that drops lines from the baseline.
    fn pruning(&self) -> Answer<Option<Candidate>> {
        let (gate, tree) = (self.gate, self.repairer.tree);
        let pruned = self.baseline.pruned(
            gate.set,
            tree,
            &self.outcome.findings,
            &Coverage::new(&gate, &self.outcome.problems),
        );
        let Some(entry) = tree.get(BASELINE_FILE).filter(|_| self.baseline.differs_from(&pruned))
        else {
            return Ok(None);
        };
        let old = self.read(entry, limits::BASELINE)?;
        let title = match self.baseline.len().saturating_sub(pruned.len()) {
            0 => "Point the baseline at code that has moved".to_owned(),
            dropped => {
                format!("Prune {} from the baseline", words::count(dropped, "repaired finding"))
            }
        };
        let plan = Plan {
            principle:
                "The baseline accepts only findings that still exist, under their present paths."
                    .to_owned(),
            rationale: Some("A stale line would let its finding come back unnoticed.".to_owned()),

            places: vec![BASELINE_FILE.to_owned()],

            done_when: "goldsweep baseline --prune".to_owned(),
            ..Plan::default()
        };
        let id = format!("baseline-{}", short_hash(self.root.prefix(), 10));
        let mut candidate = Candidate::blank(id, title, "baseline", plan);
        candidate.proof.push("Each dropped line's rule checked its file in full, and found nothing there to match it.".to_owned());
        let files = BTreeMap::from([(
            BASELINE_FILE.into(),
            Rewrite::new(old, pruned.render().into_bytes()),
        )]);
        Ok(Some(candidate.with_patch(files, &self.patcher, Risk::Low)))
    }

    /// A file that a candidate is to edit.
    pub(super) fn read(&self, entry: &Entry, max_size: u64) -> Answer<Vec<u8>> {
        self.repairer
            .tree
            .read(entry, max_size)
            .map_err(|error| Unknown::unread(&entry.path, &error))
    }
}

fn add(
    planned: Answer<Option<Candidate>>,
    candidates: &mut Vec<Candidate>,
    problems: &mut Vec<Problem>,
) {
    match planned {
        Ok(candidate) => candidates.extend(candidate),
        Err(Unknown(problem)) if problems.contains(&problem) => {}
        Err(Unknown(problem)) => problems.push(problem),
    }
}
