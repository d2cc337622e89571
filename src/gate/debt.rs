//! Matches findings against known ones, as a multiset that follows renamed files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::finding::{Finding, TextHash};
use crate::source::path;

/// A finding's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    pub(super) path: &'a str,
    pub(super) rule: &'a str,
    pub(super) hash: TextHash,
}

impl<'a> Key<'a> {
    pub(super) fn of(finding: &'a Finding) -> Self {
        Self { path: &finding.path, rule: &finding.rule, hash: finding.text_hash }
    }

    fn in_file(&self) -> (&'a str, TextHash) {
        (self.rule, self.hash)
    }
}

/// More files than this with one finding in common say nothing about which was renamed to which.
const MAX_SUCCESSORS_TRIED: usize = 64;

/// For each of `found`, the index of the one of `known` that it is. Of equal findings, the first
/// are matched. The entries of a path that `is_gone` pass to one file that `is_new`.
pub(super) fn pair(
    known: &[Key<'_>],
    found: &[Key<'_>],
    is_gone: impl Fn(&str) -> bool,
    is_new: impl Fn(&str) -> bool,
) -> Vec<Option<usize>> {
    let successors = successors(known, found, is_gone, is_new);
    let mut open: HashMap<Key<'_>, Vec<usize>> = HashMap::new();
    for (index, key) in known.iter().enumerate().rev() {
        let path = successors.get(key.path).copied().unwrap_or(key.path);
        open.entry(Key { path, ..*key }).or_default().push(index);
    }
    found.iter().map(|key| open.get_mut(key)?.pop()).collect()
}

type Counts<'a> = HashMap<(&'a str, TextHash), usize>;

fn by_file<'a>(keys: &[Key<'a>], wanted: impl Fn(&str) -> bool) -> BTreeMap<&'a str, Counts<'a>> {
    let mut files: BTreeMap<_, Counts<'a>> = BTreeMap::new();
    for same_file in keys.chunk_by(|a, b| a.path == b.path).filter(|keys| wanted(keys[0].path)) {
        let counts = files.entry(same_file[0].path).or_default();
        same_file.iter().for_each(|key| *counts.entry(key.in_file()).or_default() += 1);
    }
    files
}

/// The new path of each vanished one.
fn successors<'a>(
    known: &[Key<'a>],
    found: &[Key<'a>],
    is_gone: impl Fn(&str) -> bool,
    is_new: impl Fn(&str) -> bool,
) -> HashMap<&'a str, &'a str> {
    let gone = by_file(known, is_gone);
    if gone.is_empty() {
        return HashMap::new();
    }
    let known_paths: HashSet<_> = known.iter().map(|key| key.path).collect();
    let new = by_file(found, |path| !known_paths.contains(path) && is_new(path));
    let mut holders: HashMap<_, Vec<&str>> = HashMap::new();
    let mut by_name: HashMap<_, Vec<&str>> = HashMap::new();
    for (&path, counts) in &new {
        counts.keys().for_each(|key| holders.entry(key).or_default().push(path));
        by_name.entry(path::file_name(path)).or_default().push(path);
    }
    let mut pairs = Vec::new();
    for (&old, counts) in &gone {
        let sharing = counts.keys().filter_map(|key| holders.get(key));
        let sharing = sharing.flat_map(|paths| paths.iter().take(MAX_SUCCESSORS_TRIED));
        let namesakes = by_name.get(path::file_name(old)).into_iter().flatten();
        for &successor in sharing.chain(namesakes).collect::<HashSet<_>>() {
            let held = &new[successor];
            let shared: usize =
                counts.iter().map(|(key, &count)| count.min(*held.get(key).unwrap_or(&0))).sum();
            let [had, has] = [counts, held].map(|counts| counts.values().sum::<usize>());
            let likeness = path::shared_tail(old, successor);
            // A file that shares one line with a large deleted one is not that file renamed.
            if shared > 0 && (shared * 2 >= had || likeness > 0) {
                pairs.push((Reverse(shared), Reverse(likeness), has - shared, old, successor));
            }
        }
    }
    pairs.sort_unstable();
    let (mut successors, mut taken) = (HashMap::new(), HashSet::new());
    for (.., old, successor) in pairs {
        if !successors.contains_key(old) && taken.insert(successor) {
            successors.insert(old, successor);
        }
    }
    successors
}
