//! What keeps the patches of one sweep from breaking each other, where a repair spans files.

use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use super::batch::Batch;
use crate::finding::Finding;
use crate::source::words::has_word;
use crate::source::{RelPath, Source};

/// The files whose findings belong together: their repairs edit one file, or they are copies of one
/// function.
pub(super) struct Ties(HashMap<RelPath, usize>);

impl Ties {
    pub(super) fn of(findings: &[&Finding]) -> Self {
        let mut numbers: HashMap<(RelPath, usize), usize> = HashMap::new();
        let mut number = |key| {
            let count = numbers.len();
            *numbers.entry(key).or_insert(count)
        };
        let mut pairs = Vec::new();
        for finding in findings {
            let own = number((finding.path.clone(), 0));
            let twin = finding.twin.iter().map(|twin| (twin.path.as_str().into(), twin.line));
            let others = finding.parts().map(|(path, _)| (path, 0)).chain(twin);
            pairs.extend(others.map(|other| (own, number(other))));
        }
        let mut sets = UnionFind::new(numbers.len());
        pairs.into_iter().for_each(|(a, b)| _ = sets.union(a, b));
        let files = numbers.into_iter().filter(|((_, line), _)| *line == 0);
        Self(files.map(|((path, _), number)| (path, sets.find(number))).collect())
    }

    pub(super) fn group(&self, path: &RelPath) -> Option<usize> {
        self.0.get(path).copied()
    }

    /// Moves the findings of each group into the first batch that has one of them.
    pub(super) fn join<'a>(&self, batches: Vec<Batch<'a>>) -> Vec<Batch<'a>> {
        let (mut homes, mut joined) = (HashMap::new(), Vec::<Batch<'a>>::new());
        for (index, Batch { id, findings }) in batches.into_iter().enumerate() {
            joined.push(Batch { id, findings: Vec::new() });
            for finding in findings {
                let home = *homes.entry(self.group(&finding.path)).or_insert(index);
                joined[home].findings.push(finding);
            }
        }
        joined.retain(|batch| !batch.findings.is_empty());
        // The findings of one file are in order already.
        joined.iter_mut().for_each(|batch| batch.findings.sort_by(|a, b| a.path.cmp(&b.path)));
        joined
    }
}

/// What the patches of the rules so far remove and count on.
#[derive(Default)]
pub(super) struct Taken {
    /// For each file that they edit, the text that they take out.
    edited: BTreeMap<RelPath, String>,
    /// The files and the names that they import.
    needed: HashSet<(String, String)>,
}

impl Taken {
    pub(super) fn add(&mut self, finding: &Finding, source: impl Fn(&RelPath) -> Source) {
        for (path, part) in finding.parts() {
            self.needed.extend(part.needs.iter().map(|it| (it.from.clone(), it.name.clone())));
            let removed = removed(&part, &source(&path));
            self.edited.entry(path).or_default().push_str(&removed);
        }
    }

    /// Why the repair of `finding` must wait until those have been merged, if it must.
    pub(super) fn hinders(
        &self,
        finding: &Finding,
        source: impl Fn(&RelPath) -> Source,
    ) -> Option<String> {
        let file = finding.parts().find_map(|(path, part)| {
            let mut needs = part.needs.iter();
            let lost = needs.find(|need| {
                self.edited
                    .get(&need.from.as_str().into())
                    .is_some_and(|it| has_word(it, &need.name))
            });
            let mut needed = self.needed.iter().filter(|(from, _)| from == path.as_str());
            let is_taken = self.edited.contains_key(&path)
                || needed.any(|(_, name)| has_word(&removed(&part, &source(&path)), name));
            lost.map(|need| need.from.clone()).or_else(|| is_taken.then(|| path.to_string()))
        })?;
        Some(format!("another patch of this sweep concerns {file}, so it waits for the next"))
    }
}

fn removed(part: &crate::finding::Part<'_>, source: &Source) -> String {
    let edits = part.edits.iter().map(|edit| source.slice(edit.location.span.clone()));
    edits.chain(part.deletes.map(|_| source.text())).flat_map(|text| [text, "\n"]).collect()
}
