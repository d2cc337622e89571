//! The candidates of one rule: patches for what it can repair, and tasks for the rest.
//!
//! A proof scans the tree. One for each batch would take time by the square of the findings, so a
//! rule's repairs are proved together, and only the best batches again by themselves.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::batch::{self, Batch, Packing};
use super::candidate::{Candidate, Caveat, TASK_SUFFIX, rule_part};
use super::patcher::Files;
use super::plan::Planner;
use super::priority::Risk;
use super::ties::Ties;
use crate::finding::{Finding, Safety};
use crate::gate::Gate;
use crate::repair::{self, Repairer, Rewrite};
use crate::repo::codeowners::CodeOwners;
use crate::rule::{BASELINE_FILE, Rule};
use crate::source::{RelPath, short_hash, words};
use crate::tree::limits;

/// How many more patches than `max_open` are proved alone, since some may fail or be held back.
const SPARE_PROOFS: usize = 10;
/// GitHub takes a push to these only from a token with more rights, so they hold no other file up.
const WORKFLOWS: &str = ".github/workflows/";
const NO_NEW_FINDING: &str = "No rule has a new finding.";

/// Why each finding was left, by its fingerprint.
type Refusals = HashMap<String, String>;

#[derive(Default)]
struct Made {
    /// Those that are repaired, sorted.
    findings: Vec<Finding>,
    files: Files,
    /// The sets of files that repairs tie together.
    linked: Vec<Vec<RelPath>>,
}

impl Planner<'_> {
    /// `findings` are sorted. Those that `is_held` are left out, and still count for the ids.
    pub(super) fn of_rule(
        &self,
        rule: &Rule,
        findings: &[&Finding],
        owners: &CodeOwners,
        packing: &Packing,
        is_held: &dyn Fn(&Finding) -> bool,
        hindrance: &dyn Fn(&Finding) -> Option<String>,
    ) -> Vec<Candidate> {
        let (set, prefix) = (self.gate.set, self.root.prefix());
        let mut owned = HashMap::new();
        for Finding { path, .. } in findings.iter().copied() {
            owned.entry(path).or_insert_with(|| owners.of(path).or(rule.team.clone()));
        }
        let owner = |path: &RelPath| owned.get(path).and_then(Option::as_deref);
        let is_own = |id: &str| set.get(id).is_some_and(|named| named.id == rule.id);
        let open = || packing.kept.iter().filter(|kept| is_own(&kept.rule));
        let (kept_tasks, kept): (Vec<_>, Vec<_>) =
            open().partition(|kept| kept.id.ends_with(TASK_SUFFIX));
        // Each batch with its id, its owner and its folder.
        let name = |batch: &Batch<'_>, all: &HashMap<Option<&str>, Vec<&str>>| {
            let owners: BTreeSet<_> =
                batch.findings.iter().map(|found| owner(&found.path)).collect();
            let first = owners.first().copied().flatten();
            let (folder, part) = batch.place(all.get(&first).map_or(&[], Vec::as_slice));
            let mut key = [prefix, &rule.id, first.unwrap_or_default(), folder, part].join("\0");
            let id = loop {
                let id = format!("{}-{}", rule_part(&rule.id), short_hash(&key, 10));
                if open().all(|kept| kept.id.trim_end_matches(TASK_SUFFIX) != id) {
                    break batch.id.map_or(id, |own| own.trim_end_matches(TASK_SUFFIX).to_owned());
                }
                key.push('\0');
            };
            let owners: Vec<_> = owners.into_iter().flatten().collect();
            (id, (!owners.is_empty()).then(|| owners.join(" ")), folder.to_owned())
        };

        let repairable: Vec<_> =
            findings.iter().copied().filter(|finding| finding.repair.is_some()).collect();
        let mut due: Vec<_> =
            repairable.iter().copied().filter(|finding| !is_held(finding)).collect();
        let hindered = due.iter().filter_map(|it| Some((it.fingerprint.clone(), hindrance(it)?)));
        let mut refusals: Refusals = hindered.collect();
        due.retain(|finding| !refusals.contains_key(&finding.fingerprint));
        let Made { findings: repaired, mut files, linked } = self.repair(&due, &mut refusals);
        let repaired: Vec<_> = repaired.iter().collect();
        let (ties, has_twins) = (Ties::of(&repaired), findings.iter().any(|it| it.twin.is_some()));
        let lot = |path: &RelPath| {
            let group = ties.group(path).filter(|_| has_twins);
            (owner(path), format!("{prefix}{path}").starts_with(WORKFLOWS), group)
        };
        let batches = batch::pack(&repaired, &kept, &packing.verified, lot, &set.settings.sweep);
        let batches = ties.join(batches);
        let is_shared = batches.len() > 1;
        let is_tangled = linked.iter().any(|paths| {
            let mut groups =
                paths.iter().filter(|path| files.contains_key(path)).map(|path| ties.group(path));
            groups.next().is_some_and(|first| first.is_none() || groups.any(|other| other != first))
        });
        let mut by_group: HashMap<_, Files> = HashMap::new();
        while let Some((path, rewrite)) = files.pop_first() {
            by_group.entry(ties.group(&path)).or_default().insert(path, rewrite);
        }
        let (all, mut candidates) = (paths_by_owner(&repairable, owner), Vec::new());
        for batch in &batches {
            let (id, owner, folder) = name(batch, &all);
            let (findings, files) = if is_tangled {
                // Only a batch's own proof says which other files its repairs edit.
                let Made { findings, files, .. } = self.repair(&batch.findings, &mut refusals);
                (findings, files)
            } else {
                let own = batch
                    .findings
                    .iter()
                    .filter_map(|it| by_group.remove(&ties.group(&it.path)))
                    .flatten();
                (batch.findings.iter().copied().cloned().collect(), own.collect())
            };
            let Some(mut candidate) = self.patch(id, rule, findings, files) else { continue };
            candidate.unproved.extend((is_shared && !is_tangled).then_some(Caveat::NotAlone));
            candidates.push(Candidate { owner, folder, is_kept: batch.id.is_some(), ..candidate });
        }

        let is_left = |finding: &&Finding| match finding.repair {
            Some(_) => refusals.contains_key(&finding.fingerprint),
            None => !is_held(finding),
        };
        let left: Vec<_> = findings.iter().copied().filter(is_left).collect();
        let all = paths_by_owner(&left, owner);
        let ties = Ties::of(&left);
        let lot = |path: &RelPath| (owner(path), ties.group(path).filter(|_| has_twins));
        let batches = batch::pack(&left, &kept_tasks, &packing.verified, lot, &set.settings.sweep);
        for batch in ties.join(batches) {
            let (id, owner, folder) = name(&batch, &all);
            candidates.push(Candidate {
                owner,
                folder,
                is_kept: batch.id.is_some(),
                ..self.task(id, rule, &batch.findings, &refusals)
            });
        }
        candidates
    }

    /// Proves by itself each of the ranked patches that may become a pull request.
    pub(super) fn prove_alone(&self, ranked: Vec<Candidate>) -> Vec<Candidate> {
        let mut proofs = self.gate.set.settings.sweep.max_open.saturating_add(SPARE_PROOFS);
        let mut candidates = Vec::new();
        for old in ranked {
            let is_due = old.unproved.contains(&Caveat::NotAlone) && (old.is_kept || proofs > 0);
            let Some(rule) = self.gate.set.get(&old.category).filter(|_| is_due) else {
                candidates.push(old);
                continue;
            };
            proofs -= usize::from(!old.is_kept);
            let (mut due, mut refusals) = (Vec::from_iter(&old.findings), Refusals::new());
            let Made { findings, files, .. } = self.repair(&due, &mut refusals);
            due.retain(|finding| refusals.contains_key(&finding.fingerprint));
            let patch = self.patch(old.id.clone(), rule, findings, files);
            let rest = (!due.is_empty())
                .then(|| self.task(format!("{}-rest", old.id), rule, &due, &refusals));
            candidates.extend(patch.into_iter().chain(rest).map(|new| Candidate {
                owner: old.owner.clone(),
                folder: old.folder.clone(),
                ..new
            }));
        }
        candidates
    }

    fn repair(&self, due: &[&Finding], refusals: &mut Refusals) -> Made {
        if due.is_empty() {
            return Made::default();
        }
        let wanted: HashSet<_> = due.iter().map(|finding| &finding.fingerprint).collect();
        let mut repaired = self
            .repairer
            .repair_all(self.all_findings, |finding| wanted.contains(&finding.fingerprint));
        let exposed =
            repaired.files.extract_if(.., |path, rewrite| repair::shows_credential(path, rewrite));
        let mut exposed: HashSet<_> = exposed.map(|(path, _)| path).collect();
        for paths in &repaired.linked {
            if paths.iter().any(|path| exposed.contains(path)) {
                exposed.extend(paths.iter().cloned());
            }
        }
        repaired.files.retain(|path, _| !exposed.contains(path));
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
        Made { findings, files: repaired.files, linked: repaired.linked }
    }

    fn patch(
        &self,
        id: String,
        rule: &Rule,
        findings: Vec<Finding>,
        mut files: Files,
    ) -> Option<Candidate> {
        let is_safe = findings.iter().all(|finding| {
            !finding.trial
                && finding.repair.as_ref().is_some_and(|repair| repair.safety == Safety::Safe)
        });
        let mut candidate = (!findings.is_empty()).then(|| Candidate::new(id, rule, findings))?;
        let debt = self.debt_of(&files);
        let unparsed: Vec<_> = files.keys().filter(|path| !repair::has_parser(path)).collect();
        let proof = [
            "No file has a new syntax error.",
            "The findings are gone.",
            NO_NEW_FINDING,
            "A second pass changes nothing.",
        ];
        let proof = proof.into_iter().skip(usize::from(unparsed.len() == files.len()));
        let proof = proof.map(|line| match line {
            NO_NEW_FINDING if debt.is_some() => {
                "The baseline accepts what the edited rule newly finds."
            }
            line => line,
        });
        candidate.proof.extend(proof.map(str::to_owned));
        candidate.unproved.extend(unparsed.into_iter().cloned().map(Caveat::NoGrammar));
        candidate.unproved.extend((!is_safe).then_some(Caveat::NotSafe));
        if let Some((count, baseline)) = debt {
            files.insert(BASELINE_FILE.into(), baseline);
            candidate.unproved.push(Caveat::Stated(format!(
                "The patch adds {} in old code to the baseline, which the gate counts as a weakened \
                 policy. A reviewer who agrees adds the label `policy-change`.",
                words::count(count, "finding")
            )));
        }
        let risk = if is_safe { Risk::Low } else { Risk::Medium };
        let mut candidate = candidate.with_patch(files, &self.patcher, risk);
        if let Some(line) = &self.gate.set.settings.sweep.format {
            candidate.await_format(line);
        }
        Some(candidate)
    }

    /// The baseline with what the rules that `files` edit find only then, and how much that is.
    /// Without it, merging the patch would fail the gate on code that nobody has touched.
    fn debt_of(&self, files: &Files) -> Option<(usize, Rewrite)> {
        let Repairer { gate, tree, reload } = self.repairer;
        files.keys().find(|path| gate.set.is_policy_file(path))?;
        let patched = repair::overlay(tree, files);
        let set =
            reload(&patched).filter(|_| !files.contains_key(&RelPath::from(BASELINE_FILE)))?;
        let is_edited =
            |rule: &&Rule| rule.file.path.as_ref().is_some_and(|it| files.contains_key(it));
        let rules: Vec<_> = set.rules.iter().filter(is_edited).collect();
        let mut findings = Gate { set: &set, ..gate }.findings_with(&patched, &rules).findings;
        // What fails the gate today must go on failing it.
        let known =
            self.all_findings.iter().zip(self.baseline.accepts(gate.set, tree, self.all_findings));
        let place = |it: &Finding| (it.rule.clone(), it.path.clone(), it.location.start.line);
        let open: HashSet<_> =
            known.filter(|(_, is_old)| !is_old).map(|(it, _)| place(it)).collect();
        findings.retain(|finding| !open.contains(&place(finding)));
        let mut baseline = self.baseline.clone();
        baseline.accept(&set, &patched, &findings);
        let count = Some(baseline.len() - self.baseline.len()).filter(|count| *count > 0)?;
        let old = tree.get(BASELINE_FILE).map(|entry| self.read(entry, limits::BASELINE));
        let old = old.transpose().ok()?.unwrap_or_default();
        Some((count, Rewrite::new(old, baseline.render().into_bytes())))
    }

    fn task(
        &self,
        id: String,
        rule: &Rule,
        findings: &[&Finding],
        refusals: &Refusals,
    ) -> Candidate {
        let mut task =
            Candidate::new(id + TASK_SUFFIX, rule, findings.iter().copied().cloned().collect());
        let reasons = findings.iter().filter_map(|finding| refusals.get(&finding.fingerprint));
        task.unproved.extend(reasons.cloned().map(Caveat::RepairRefused));
        let declined = findings.iter().filter_map(|finding| finding.declined_repair.clone());
        task.unproved.extend(declined.map(Caveat::Stated));
        task.unproved.dedup();
        task.task_hash = self.gate.set.settings.sweep.agent.as_ref().map(|line| {
            let parts = findings.iter().map(|finding| finding.fingerprint.as_str());
            short_hash(parts.chain([line.as_str()]).collect::<Vec<_>>().join("\0"), 16)
        });
        task
    }
}

fn paths_by_owner<'a>(
    sorted: &[&'a Finding],
    owner: impl Fn(&RelPath) -> Option<&'a str>,
) -> HashMap<Option<&'a str>, Vec<&'a str>> {
    let mut paths: HashMap<_, Vec<_>> = HashMap::new();
    for same_file in sorted.chunk_by(|a, b| a.path == b.path) {
        let path = &same_file[0].path;
        paths.entry(owner(path)).or_default().push(path.as_str());
    }
    paths
}
