//! Turns all findings, accepted debt included, into candidates.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::batch::{self, Batch};
use super::candidate::{Candidate, Caveat, Plan, id_part};
use super::priority::Risk;
use crate::finding::{Finding, Problem, Safety};
use crate::gate::{Baseline, Coverage, Gate};
use crate::ledger::Ledger;
use crate::repair::{self, Repairer, Rewrite};
use crate::repo::codeowners::CodeOwners;
use crate::repo::{Answer, Unknown};
use crate::retire::Proposals;
use crate::rule::{BASELINE_FILE, Rule};
use crate::scan::Outcome;
use crate::source::{Source, secrets, short_hash, words};
use crate::tree::{Entry, Root, limits};

pub(super) struct Planner<'a> {
    /// The checked-out commit.
    pub(super) head: Option<&'a str>,
    /// Has the selected rules, and the repairer has them all.
    pub(super) gate: Gate<'a>,
    pub(super) repairer: Repairer<'a>,
    pub(super) all_findings: &'a [Finding],
    pub(super) root: &'a Root,
    pub(super) outcome: &'a Outcome,
    pub(super) baseline: &'a Baseline,
    pub(super) ledger: &'a Ledger,
    pub(super) proposals: &'a Proposals<'a>,
    /// `--select` left rules out.
    pub(super) is_partial: bool,
}

impl Planner<'_> {
    /// Findings that `is_held` keep their place in a batch and get no repair, so that holding one
    /// back changes no other candidate.
    pub(super) fn candidates(
        &self,
        is_held: &dyn Fn(&Rule, &Finding) -> bool,
    ) -> (Vec<Candidate>, Vec<Problem>) {
        let (set, mut problems) = (self.gate.set, Vec::new());
        let owners = CodeOwners::read(self.repairer.tree).unwrap_or_else(|unknown| {
            problems.push(unknown.into());
            CodeOwners::default()
        });
        let mut groups: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for same_file in self.outcome.findings.chunk_by(|a, b| a.path == b.path) {
            let owner = owners.of(&same_file[0].path);
            same_file.iter().for_each(|finding| {
                groups.entry((finding.rule.as_str(), owner)).or_default().push(finding)
            });
        }
        let mut candidates = Vec::new();
        for retirement in self.retirements(is_held) {
            add(retirement, &mut candidates, &mut problems);
        }
        let retiring = candidates.iter().flat_map(|candidate| &candidate.findings);
        let retiring: HashSet<_> = retiring.map(|finding| finding.fingerprint.clone()).collect();
        for ((id, owner), mut findings) in groups {
            findings.retain(|finding| !retiring.contains(&finding.fingerprint));
            let Some(rule) = set.get(id) else { continue };
            let owner = owner.or(rule.team.as_deref());
            let assign = |batch: &Batch<'_>, candidate| Candidate {
                owner: owner.map(str::to_owned),
                folder: batch.folder.clone(),
                ..candidate
            };
            let (repairable, mut tasks): (Vec<_>, Vec<_>) =
                findings.into_iter().partition(|finding| finding.repair.is_some());
            tasks.retain(|finding| !is_held(rule, finding));
            let mut refusals = HashMap::new();
            for batch in batch::cut(repairable, &set.settings.sweep) {
                let due: Vec<_> = batch
                    .findings
                    .iter()
                    .copied()
                    .filter(|finding| !is_held(rule, finding))
                    .collect();
                let candidate =
                    self.repair(self.id(rule, owner, &batch), rule, &due, &mut refusals);
                tasks.extend(
                    due.iter().filter(|finding| refusals.contains_key(&finding.fingerprint)),
                );
                candidates.extend(candidate.map(|made| assign(&batch, made)));
            }
            tasks.sort_by_key(|finding| (&finding.path, finding.location.start));
            for batch in batch::cut(tasks, &set.settings.sweep) {
                let findings = batch.findings.iter().copied().cloned().collect();
                let mut task =
                    Candidate::new(self.id(rule, owner, &batch) + "-task", rule, findings);
                let reasons =
                    batch.findings.iter().filter_map(|finding| refusals.get(&finding.fingerprint));
                task.unproved.extend(reasons.cloned().map(Caveat::RepairRefused));
                let declined = batch.findings.iter().map(|finding| &finding.declined_repair);
                task.unproved.extend(declined.flatten().cloned().map(Caveat::Stated));
                task.unproved.dedup();
                candidates.push(assign(&batch, task));
            }
        }
        add(self.pruning(), &mut candidates, &mut problems);
        add(self.regrading(), &mut candidates, &mut problems);
        (candidates, problems)
    }

    fn id(&self, rule: &Rule, owner: Option<&str>, batch: &Batch<'_>) -> String {
        let parts =
            [self.root.prefix(), &rule.id, owner.unwrap_or_default(), &batch.folder, batch.part];
        let name = id_part(&rule.id);
        format!("{}-{}", name.trim_start_matches('-'), short_hash(parts.join("\0"), 10))
    }

    /// `refusals` learns, by fingerprint, why a finding is left.
    fn repair(
        &self,
        id: String,
        rule: &Rule,
        due: &[&Finding],
        refusals: &mut HashMap<String, String>,
    ) -> Option<Candidate> {
        let wanted: HashSet<_> = due.iter().map(|finding| &finding.fingerprint).collect();
        let mut repaired = self
            .repairer
            .repair_all(self.all_findings, |finding| wanted.contains(&finding.fingerprint));
        let exposed = repaired.files.extract_if(.., |path, rewrite| {
            let patch = repair::patch(&BTreeMap::from([(path.clone(), rewrite.clone())]), "");
            !secrets::find(Source::decode(patch).unwrap_or_default().text()).is_empty()
        });
        let exposed: HashSet<_> = exposed.map(|(path, _)| path).collect();
        for finding in due {
            let why = if exposed.contains(&finding.path) {
                Some("its patch would show a credential")
            } else {
                repaired.refusal(finding)
            };
            refusals.extend(why.map(|why| (finding.fingerprint.clone(), why.to_owned())));
        }
        let mut findings = repaired.repaired;
        findings.retain(|finding| !exposed.contains(&finding.path));
        Finding::sort(&mut findings);
        let is_safe = findings.iter().all(|finding| {
            !finding.trial
                && finding.repair.as_ref().is_some_and(|repair| repair.safety == Safety::Safe)
        });
        let mut candidate = (!findings.is_empty()).then(|| Candidate::new(id, rule, findings))?;
        let unparsed: Vec<_> =
            repaired.files.keys().filter(|path| !repair::has_parser(path)).collect();
        candidate.proof.extend(
            (unparsed.len() < repaired.files.len())
                .then(|| "No file has a new syntax error.".to_owned()),
        );
        candidate.proof.extend(
            [
                "The findings are gone.",
                "No rule has a new finding.",
                "A second pass changes nothing.",
            ]
            .map(str::to_owned),
        );
        candidate.unproved.extend(unparsed.into_iter().cloned().map(Caveat::NoGrammar));
        candidate.unproved.extend((!is_safe).then_some(Caveat::NotSafe));
        Some(candidate.with_patch(
            repaired.files,
            self.root.prefix(),
            if is_safe { Risk::Low } else { Risk::Medium },
        ))
    }

    /// The one candidate that edits the baseline.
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
        Ok(Some(candidate.with_patch(files, self.root.prefix(), Risk::Low)))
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
