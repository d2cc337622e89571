//! Pairs the files that vanished with those that they became.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use rayon::prelude::*;

use crate::finding::TextHash;
use crate::source::{RelPath, path, quick_hash};
use crate::tree::{Tree, limits};

/// The share of lines that two files must have in common, in percent. It is git's default too.
pub(crate) const MIN_SIMILARITY: usize = 50;
/// A file is compared with this many of those that share one trait with it, which keeps a move of
/// thousands of namesakes linear.
const NEIGHBOURS: usize = 8;
/// How many of a file's rarest features lead to candidates.
const RARE_FEATURES: usize = 12;
/// What lost all its candidates to better pairs gets new ones in the next round.
const ROUNDS: usize = 8;

/// A file's path, and the hashes of its parts.
pub(crate) struct Sketch<'a> {
    pub(crate) path: &'a str,
    /// Sorted.
    features: Vec<u64>,
}

impl<'a> Sketch<'a> {
    /// By its distinct lines, whatever their layout.
    pub(crate) fn new(path: &'a str, text: &str) -> Self {
        let mut sketch = Self::of_features(path, text.trim().split('\n').map(TextHash::of));
        sketch.features.dedup();
        sketch
    }

    /// By any other parts, such as its findings. Repeats count.
    pub(crate) fn of_features(path: &'a str, parts: impl IntoIterator<Item = impl Hash>) -> Self {
        let mut features: Vec<_> = parts.into_iter().map(quick_hash).collect();
        features.sort_unstable();
        Self { path, features }
    }

    pub(crate) fn size(&self) -> usize {
        self.features.len()
    }

    /// How many parts the two have in common.
    pub(crate) fn shared(&self, other: &Self) -> usize {
        let mut theirs = other.features.iter().peekable();
        let is_shared = |own: &&u64| {
            while theirs.next_if(|next| next < own).is_some() {}
            theirs.next_if_eq(own).is_some()
        };
        self.features.iter().filter(is_shared).count()
    }

    /// In percent of the larger one.
    pub(crate) fn similarity(&self, other: &Self) -> usize {
        self.shared(other) * 100 / self.size().max(other.size()).max(1)
    }

    /// Its whole content, and each ending of its path.
    fn traits(&self) -> impl Iterator<Item = u64> {
        let tails = self.path.match_indices('/').map(|(slash, _)| &self.path[slash + 1..]);
        tails.chain([self.path]).map(quick_hash).chain([quick_hash(&self.features)])
    }
}

/// The old path of each renamed file among `changed`, by its new path.
pub(crate) fn between(base: &Tree, head: &Tree, changed: &[RelPath]) -> BTreeMap<RelPath, RelPath> {
    let only_in = |tree: &Tree, other: &Tree| -> Vec<_> {
        let is_own = |path: &&RelPath| tree.get(path).is_some() && other.get(path).is_none();
        changed.iter().filter(is_own).collect()
    };
    let (deleted, added) = (only_in(base, head), only_in(head, base));
    if deleted.is_empty() || added.is_empty() {
        return BTreeMap::new();
    }
    let ((deleted, old), (added, new)) = (sketches(base, deleted), sketches(head, added));
    let pairs = pair_files(&old, &new).into_iter();
    pairs.map(|(from, to)| (added[to].clone(), deleted[from].clone())).collect()
}

/// A file that cannot be read counts as not renamed, so that its findings count as new.
fn sketches<'a>(tree: &Tree, paths: Vec<&'a RelPath>) -> (Vec<&'a RelPath>, Vec<Sketch<'a>>) {
    let sketch = |path: &'a RelPath| {
        let bytes = tree.read(tree.get(path)?, limits::RENAMED_FILE).ok()?;
        Some((path, Sketch::new(path, &String::from_utf8_lossy(&bytes))))
    };
    paths.into_par_iter().filter_map(sketch).unzip()
}

/// Indexes into `old` and `new` of the files that are alike enough to be one file.
pub(crate) fn pair_files(old: &[Sketch<'_>], new: &[Sketch<'_>]) -> Vec<(usize, usize)> {
    pair(old, new, |old, new| {
        let percent = old.similarity(new);
        (percent >= MIN_SIMILARITY).then(|| (percent, path::shared_tail(old.path, new.path)))
    })
}

/// Pairs each file with at most one, the highest `score` first, and equal scores by path.
pub(crate) fn pair<S: Ord>(
    old: &[Sketch<'_>],
    new: &[Sketch<'_>],
    score: impl Fn(&Sketch<'_>, &Sketch<'_>) -> Option<S>,
) -> Vec<(usize, usize)> {
    let (mut pairs, mut old_done, mut new_done) = (Vec::new(), HashSet::new(), HashSet::new());
    for _ in 0..ROUNDS {
        let (old_index, new_index) = (Index::of(old, &old_done), Index::of(new, &new_done));
        let mut scored = Vec::new();
        for from in (0..old.len()).filter(|from| !old_done.contains(from)) {
            for to in new_index.candidates(&old_index, from, &old[from]) {
                let rank = score(&old[from], &new[to]).map(Reverse);
                scored.extend(rank.map(|rank| (rank, old[from].path, new[to].path, from, to)));
            }
        }
        if scored.is_empty() {
            break;
        }
        scored.sort_unstable();
        for (.., from, to) in scored {
            if !old_done.contains(&from) && new_done.insert(to) {
                old_done.insert(from);
                pairs.push((from, to));
            }
        }
    }
    pairs
}

/// The unpaired files that have each trait or feature, in order.
struct Index(HashMap<u64, Vec<usize>>);

impl Index {
    fn of(files: &[Sketch<'_>], done: &HashSet<usize>) -> Self {
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
        for (index, file) in files.iter().enumerate().filter(|(index, _)| !done.contains(index)) {
            for key in file.traits().chain(file.features.iter().copied()) {
                let holders = holders.entry(key).or_default();
                holders.extend((holders.last() != Some(&index)).then_some(index));
            }
        }
        Self(holders)
    }

    /// Of many that share a trait, those at the file's own rank: a move tends to keep the order.
    fn candidates(&self, old: &Self, index: usize, file: &Sketch<'_>) -> HashSet<usize> {
        let held = |key: u64| Some((old.0.get(&key)?, self.0.get(&key)?));
        let mut rarest: Vec<_> = file.features.iter().copied().filter_map(held).collect();
        rarest.sort_by_key(|(peers, holders)| peers.len() * holders.len());
        rarest.truncate(RARE_FEATURES);
        let mut found = HashSet::new();
        for (peers, holders) in file.traits().filter_map(held).chain(rarest) {
            let rank = peers.partition_point(|&peer| peer < index) * holders.len() / peers.len();
            let last_start = holders.len().saturating_sub(NEIGHBOURS);
            let start = rank.saturating_sub(NEIGHBOURS / 2).min(last_start);
            found.extend(holders[start..].iter().take(NEIGHBOURS));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::{Sketch, pair, pair_files};

    type Files<'a> = &'a [(&'a str, &'a str)];

    type Pair = (usize, usize);

    fn sketches<'a>(files: Files<'a>) -> Vec<Sketch<'a>> {
        files.iter().map(|(path, text)| Sketch::new(path, text)).collect()
    }

    #[test]
    fn files_pair_by_content_and_then_by_path() {
        let cases: &[(Files<'_>, Files<'_>, &[Pair])] = &[
            (&[("a", "1\n2")], &[("b", "1\n 2\n")], &[(0, 0)]),
            (&[("a", "1\n2\n3\n4")], &[("b", "1\n2\nx\ny")], &[(0, 0)]),
            (&[("a", "1\n2\n3")], &[("x/a", "1\nx\ny")], &[]),
            (&[("a", "1\n2")], &[("b", "1\nx"), ("c", "1\n2")], &[(0, 1)]),
            (
                &[("s/x/i", "1"), ("s/y/i", "1")],
                &[("t/y/i", "1"), ("u/x/i", "1")],
                &[(0, 1), (1, 0)],
            ),
        ];
        for (old, new, expected) in cases {
            assert_eq!(pair_files(&sketches(old), &sketches(new)), *expected, "{old:?}");
        }
    }

    #[test]
    fn equal_namesakes_all_pair_in_linear_work() {
        let comparisons = |count: usize| {
            let paths = |top: &str| -> Vec<_> {
                (0..count).map(|number| format!("{top}{number}/index.js")).collect()
            };
            let (old, new, calls) = (paths("old"), paths("new"), Cell::new(0));
            let [old, new] = [&old, &new].map(|paths| {
                paths.iter().map(|path| Sketch::new(path, "same")).collect::<Vec<_>>()
            });
            let pairs = pair(&old, &new, |_, _| Some(calls.replace(calls.get() + 1).min(0)));
            assert_eq!(pairs.len(), count);
            calls.get()
        };
        assert!(comparisons(3000) <= 11 * comparisons(300));
    }
}
