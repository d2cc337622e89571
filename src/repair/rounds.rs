//! Repairs all files at once, round after round, until each repair is made or refused.
//!
//! A round drafts each file alone, which settles most faults, and scans the drafts together. What
//! passes is kept, so later rounds cost only the files that are still open.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use super::draft::{Draft, Drafter, Fault};
use super::imports::{Editor, Load};
use super::proof::{Prover, Verdict};
use super::rewrite::Rewrite;
use super::unit::Unit;
use crate::finding::Finding;
use crate::gate::Gate;
use crate::rule::RuleSet;
use crate::source::{RelPath, Span};
use crate::tree::Tree;

#[derive(Clone, Copy)]
pub(crate) struct Repairer<'a> {
    pub(crate) gate: Gate<'a>,
    pub(crate) tree: &'a Tree,
    /// Loads the rules of a tree in which a rule file or the config was edited.
    pub(crate) reload: &'a (dyn Fn(&Tree) -> Option<RuleSet> + Sync),
}

#[derive(Default)]
pub(crate) struct Repaired {
    pub(crate) files: BTreeMap<RelPath, Rewrite>,
    /// As first reported, before any edit moved them.
    pub(crate) repaired: Vec<Finding>,
    /// The sets of files that must change together, since a repair spans them. Others stand alone.
    pub(crate) linked: Vec<Vec<RelPath>>,
    /// By the fingerprint that a finding first had.
    refused: HashMap<String, String>,
    /// The same, by the file, the rule and the place where the repairs have left it.
    left: HashMap<(RelPath, String, Span), String>,
}

impl Repaired {
    /// Why the repair of one of the given findings was not made, if it was tried.
    pub(crate) fn refusal(&self, finding: &Finding) -> Option<&str> {
        self.refused.get(&finding.fingerprint).map(String::as_str)
    }

    /// The same for a finding in the repaired files.
    pub(crate) fn refusal_afterwards(&self, finding: &Finding) -> Option<&str> {
        self.left.get(&place(finding)).map(String::as_str)
    }
}

fn place(finding: &Finding) -> (RelPath, String, Span) {
    (finding.path.clone(), finding.rule.clone(), finding.location.span.clone())
}

impl Repairer<'_> {
    /// Repairs those of `findings` that are `wanted`. `findings` is all that the tree has, sorted.
    pub(crate) fn repair_all(
        &self,
        findings: &[Finding],
        wanted: impl Fn(&Finding) -> bool,
    ) -> Repaired {
        let wanted: Vec<_> =
            findings.iter().filter(|finding| finding.repair.is_some() && wanted(finding)).collect();
        let originals: HashMap<_, _> =
            wanted.iter().map(|&finding| (&finding.fingerprint, finding)).collect();
        let is_wanted = |finding: &Finding| originals.contains_key(&finding.fingerprint);
        let (gate, tree, limits) = (self.gate, self.tree, self.gate.set.settings.limits);
        let drafter =
            Drafter { tree, limits, editor: Editor::new(tree, gate.options.cache, limits) };
        let mut rounds = Rounds {
            units: Unit::all(findings, &wanted, &drafter),
            prover: Prover {
                gate,
                reload: self.reload,
                original: findings,
                tree: tree.clone(),
                policy: BTreeSet::new(),
            },
            drafter,
            loads: Vec::new(),
            repaired: Vec::new(),
        };
        // What was refused may pass after other repairs, and a second run must find nothing to do.
        let mut open: Vec<_> = (0..rounds.units.len()).collect();
        while !open.is_empty() {
            let known = rounds.repaired.len();
            while !open.is_empty() {
                open = rounds.next(&open, &is_wanted);
            }
            let units = rounds.units.iter_mut().enumerate();
            for (index, unit) in
                units.filter(|(_, unit)| rounds.repaired.len() > known && !unit.refused.is_empty())
            {
                unit.refused.clear();
                open.push(index);
            }
        }

        let repaired = rounds.repaired.iter().filter_map(|fingerprint| originals.get(fingerprint));
        let mut all = Repaired {
            repaired: repaired.map(|&finding| finding.clone()).collect(),
            ..Repaired::default()
        };
        for mut unit in rounds.units {
            for finding in unit.findings.iter().filter(|finding| is_wanted(finding)) {
                let reason = unit.refused.remove(&finding.fingerprint);
                all.left.extend(reason.clone().map(|reason| (place(finding), reason)));
                let reason = reason
                    .unwrap_or_else(|| "it no longer fits once the others are made".to_owned());
                all.refused.insert(finding.fingerprint.clone(), reason);
            }
            all.linked.extend((unit.files.len() > 1).then(|| unit.files.keys().cloned().collect()));
            all.files.extend(unit.files);
        }
        all
    }
}

struct Rounds<'a> {
    units: Vec<Unit>,
    drafter: Drafter<'a>,
    prover: Prover<'a>,
    /// What the imports that were added load.
    loads: Vec<Load>,
    /// Their fingerprints.
    repaired: Vec<String>,
}

impl Rounds<'_> {
    /// One round for the units at the ascending indexes `open`. Gives those that may have more to do.
    fn next(
        &mut self,
        open: &[usize],
        is_wanted: &(dyn Fn(&Finding) -> bool + Sync),
    ) -> Vec<usize> {
        let drafter = &self.drafter;
        let units = self
            .units
            .par_iter_mut()
            .enumerate()
            .filter(|(index, _)| open.binary_search(index).is_ok());
        let drafts: Vec<_> = units
            .filter_map(|(index, unit)| Some((index, unit.draft(drafter, is_wanted)?)))
            .collect();
        let open = drafts.iter().map(|(index, _)| *index).collect();
        let mut pending = vec![self.without_cycles(drafts)];
        while let Some(mut drafts) = pending.pop() {
            if drafts.is_empty() {
                continue;
            }
            let judged: Vec<_> =
                drafts.iter().map(|(index, draft)| (&self.units[*index], draft)).collect();
            match self.prover.judge(&judged) {
                Verdict::Passed(remaining) => {
                    for ((index, mut draft), remaining) in drafts.into_iter().zip(remaining) {
                        self.loads.extend(draft.loads.drain(..).map(|(_, load)| load));
                        self.repaired.extend(self.units[index].keep(draft, remaining));
                    }
                }
                Verdict::Faulty(faults) => pending.push(self.without_faulty(drafts, faults)),
                Verdict::Unplaced(reason) if drafts.len() == 1 => {
                    let (index, draft) = &drafts[0];
                    self.units[*index]
                        .reject(draft, vec![Fault::new(draft.chosen.iter().copied(), reason)]);
                }
                Verdict::Unplaced(_) => {
                    pending.extend([drafts.split_off(drafts.len() / 2), drafts])
                }
            }
        }
        open
    }

    /// Imports that close no cycle alone may close one together.
    fn without_cycles(&mut self, drafts: Vec<(usize, Draft)>) -> Vec<(usize, Draft)> {
        let loads: Vec<_> =
            drafts.iter().flat_map(|(_, draft)| &draft.loads).map(|(_, load)| load).collect();
        let mut answers = self.drafter.editor.ensure_no_cycles(&self.loads, &loads).into_iter();
        let faults = |(_, draft): &(usize, Draft)| {
            let each = draft.loads.iter().zip(answers.by_ref());
            each.filter_map(|((owner, _), answer)| Some(Fault::new([*owner], answer.err()?)))
                .collect()
        };
        let faults = drafts.iter().map(faults).collect();
        self.without_faulty(drafts, faults)
    }

    fn without_faulty(
        &mut self,
        drafts: Vec<(usize, Draft)>,
        faults: Vec<Vec<Fault>>,
    ) -> Vec<(usize, Draft)> {
        let mut sound = Vec::new();
        for ((index, draft), faults) in drafts.into_iter().zip(faults) {
            match faults.is_empty() {
                true => sound.push((index, draft)),
                false => self.units[index].reject(&draft, faults),
            }
        }
        sound
    }
}
