//! What the run that publishes takes from the run that verified.
//!
//! That run executed the repository's code, which could have written anything into its folder. So a
//! patch from there is taken only as another layout of this run's own repair, or as an agent's work
//! on one of this run's tasks, and proved again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Sweep;
use super::candidate::{Candidate, Caveat, Verification};
use super::files::{EarlierRun, Offer};
use super::gap::Gap;
use super::patcher::Files;
use super::plan::Planner;
use super::untrusted::{self, Judge};
use crate::finding::{Problem, ProblemKind};
use crate::source::RelPath;

/// By the candidate's index: the files that a formatter has seen, or why they are refused.
type Taken = BTreeMap<usize, Result<Files, String>>;

struct Reader<'a> {
    judge: Judge<'a>,
    earlier: &'a EarlierRun,
    /// By the offer's index.
    patches: HashMap<usize, Result<Files, String>>,
}

impl Sweep {
    pub(super) fn adopt(&mut self, planner: &Planner<'_>, earlier: &EarlierRun) {
        let problems = earlier.document["problems"].as_array().into_iter().flatten();
        let problems = problems.filter_map(|problem| Gap::not_verified_in(problem.as_str()?));
        self.problems.splice(0..0, problems.take(1));

        let mut reader = Reader { judge: planner.judge(), earlier, patches: HashMap::new() };
        let repairs = self.candidates.iter().enumerate().filter(|(_, own)| own.is_repair());
        let mut taken: Taken = repairs
            .filter_map(|(index, own)| Some((index, reader.take(own).transpose()?)))
            .collect();
        let mut by_rule: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (&index, files) in &taken {
            let own = &self.candidates[index];
            if files.as_ref().is_ok_and(|files| *files != own.files) {
                by_rule.entry(&own.category).or_default().push(index);
            }
        }
        for indexes in by_rule.values() {
            rescan(&reader.judge, &self.candidates, indexes, &mut taken);
        }

        let verify = &planner.gate.set.settings.sweep.verify;
        let passed =
            earlier.offers.iter().filter(|offer| offer.verification == Verification::Passed);
        let passed: BTreeSet<_> = passed.filter_map(|offer| offer.patch_hash.as_ref()).collect();
        let patches = self.candidates.iter_mut().enumerate().filter(|(_, own)| own.patch.is_some());
        for (index, candidate) in patches {
            let failure = earlier.failures.iter().find(|trace| trace.concerns(candidate));
            let mut has_passed = !verify.is_empty();
            match taken.remove(&index) {
                Some(Ok(files)) => candidate.formatted(files, &planner.patcher),
                Some(Err(why)) => {
                    let caveat = Caveat::PatchRefused(why);
                    let message = format!("{}: {caveat}", candidate.id);
                    let problem = Problem::general(ProblemKind::Undetermined, message);
                    self.problems.push(Gap::Planning(problem));
                    candidate.unproved.push(caveat);
                    has_passed = false;
                }
                None => {}
            }
            if let Some(failure) = failure {
                candidate.failed(&failure.reason, &failure.output);
                self.failures.push(failure.clone());
            } else if has_passed && candidate.patch_hash.iter().any(|hash| passed.contains(hash)) {
                candidate.passed(verify);
            } else if !verify.is_empty()
                && candidate.is_repair()
                && earlier.twin(candidate).is_none()
            {
                candidate.unproved.push(Caveat::PackedOtherwise);
            }
        }
        self.adopt_work(planner, earlier);
        self.rank_again();
    }
}

impl Reader<'_> {
    /// The candidate's files as the formatter left them, if it has seen them all.
    fn take(&mut self, own: &Candidate) -> Result<Option<Files>, String> {
        let (judge, earlier) = (self.judge, self.earlier);
        let Some(twin) = earlier.twin(own) else { return Ok(self.gather(own)) };
        let is_formatted = own.awaits_format() && earlier.offers[twin].formatted;
        let files = self.patch(twin).clone()?;
        if let Some(path) = files.keys().find(|path| !own.files.contains_key(path)) {
            return Err(format!("it edits {path}, which is not one of this repair's files"));
        }
        for (path, repaired) in &own.files {
            match files.get(path) {
                Some(offered) if offered == repaired => {}
                Some(offered) if is_formatted => {
                    judge.admit(path, offered)?;
                    judge.is_layout(path, repaired, offered)?;
                }
                _ => return Err(format!("it is not this run's repair of {path}")),
            }
        }
        Ok(is_formatted.then_some(files))
    }

    /// For a batch that the other run did not have: each file from the patch that held it there.
    fn gather(&mut self, own: &Candidate) -> Option<Files> {
        let (judge, earlier) = (self.judge, self.earlier);
        let has_finding = |path: &RelPath| own.findings.iter().any(|finding| finding.path == *path);
        let is_plain = own.awaits_format() && own.files.keys().all(has_finding);
        let mut files = Some(&own.files).filter(|_| is_plain)?.clone();
        for same_file in own.findings.chunk_by(|a, b| a.path == b.path) {
            let (path, &(index, _)) =
                (&same_file[0].path, earlier.batches.get(&same_file[0].fingerprint)?);
            let patch =
                self.patch(index).as_ref().ok().filter(|_| earlier.offers[index].formatted)?;
            let (offered, repaired) = (patch.get(path)?, files.get_mut(path)?);
            if offered != repaired {
                judge
                    .admit(path, offered)
                    .and_then(|()| judge.is_layout(path, repaired, offered))
                    .ok()?;
                repaired.clone_from(offered);
            }
        }
        Some(files)
    }

    fn patch(&mut self, index: usize) -> &Result<Files, String> {
        let (Judge { repairer, prefix, .. }, earlier) = (self.judge, self.earlier);
        let read = |offer: &Offer| {
            let max_size = repairer.gate.set.settings.limits.max_file_size;
            untrusted::apply(&earlier.patch_of(offer)?, repairer.tree, prefix, max_size)
        };
        self.patches.entry(index).or_insert_with(|| read(&earlier.offers[index]))
    }
}

/// Scans the patches of one rule together, and by halves only where that fails.
fn rescan(judge: &Judge<'_>, candidates: &[Candidate], indexes: &[usize], taken: &mut Taken) {
    let files = indexes.iter().filter_map(|index| taken.get(index)?.as_ref().ok()).flatten();
    let findings = indexes.iter().flat_map(|&index| &candidates[index].findings);
    match (judge.rescan(files, findings), indexes) {
        (Ok(()), _) | (_, []) => {}
        (Err(why), [only]) => _ = taken.insert(*only, Err(why)),
        (Err(_), _) => {
            for half in indexes.chunks(indexes.len().div_ceil(2)) {
                rescan(judge, candidates, half, taken);
            }
        }
    }
}
