//! Matches findings against known ones, as a multiset that follows renamed files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::finding::{CredentialHash, Finding, TextHash};
use crate::repo::renames::{self, Sketch};
use crate::source::path;

/// A finding's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    pub(super) path: &'a str,
    pub(super) rule: &'a str,
    pub(super) hash: TextHash,
    /// A baseline line without one accepts any credential.
    pub(super) credential: Option<CredentialHash>,
}

impl<'a> Key<'a> {
    pub(super) fn of(finding: &'a Finding) -> Self {
        Self {
            path: &finding.path,
            rule: &finding.rule,
            hash: finding.text_hash,
            credential: finding.credential,
        }
    }

    pub(super) fn without_credential(self) -> Self {
        Self { credential: None, ..self }
    }

    pub(super) fn all(findings: &'a [Finding]) -> Vec<Self> {
        findings.iter().map(Self::of).collect()
    }
}

/// For each of `found`, the index of the one of `known` that it is. Of equal findings, the first
/// are matched.
pub(super) fn pair<'a>(known: &[Key<'a>], found: &[Key<'a>]) -> Vec<Option<usize>> {
    let mut open: HashMap<Key<'_>, Vec<usize>> = HashMap::new();
    for (index, key) in known.iter().enumerate().rev() {
        open.entry(*key).or_default().push(index);
    }
    let mut take = |key: Key<'a>| open.get_mut(&key)?.pop();
    let exact: Vec<_> = found.iter().copied().map(&mut take).collect();
    let open_to_any =
        |(exact, key): (Option<usize>, &Key<'a>)| exact.or_else(|| take(key.without_credential()));
    exact.into_iter().zip(found).map(open_to_any).collect()
}

/// Gives the entries that hold the former identity of one of `findings` its present one.
pub(super) fn follow_former_identities(known: &mut [Key<'_>], findings: &[Finding]) {
    let present = findings.iter().filter_map(|finding| {
        let former = finding.former.as_ref()?;
        Some(((finding.rule.as_str(), former.text_hash), (former.credential, finding)))
    });
    let present: HashMap<_, _> = present.collect();
    for key in known {
        if let Some(&(credential, finding)) = present.get(&(key.rule, key.hash))
            && key.credential.is_none_or(|own| Some(own) == credential)
        {
            (key.hash, key.credential) = (finding.text_hash, finding.credential);
        }
    }
}

/// Passes the entries of each path that `is_gone` to one file with those findings that it
/// `may_become`.
pub(super) fn follow_renames<'a>(
    known: &mut [Key<'a>],
    found: &[Key<'a>],
    is_gone: impl Fn(&str) -> bool,
    may_become: impl Fn(&str, &str) -> bool,
) {
    let gone = by_file(known, is_gone);
    if gone.is_empty() {
        return;
    }
    let known_paths: HashSet<_> = known.iter().map(|key| key.path).collect();
    let new = by_file(found, |path| !known_paths.contains(path));
    let pairs = renames::pair(&gone, &new, |old, new| {
        let (shared, likeness) = (old.shared(new), path::shared_tail(old.path, new.path));
        // A file that shares one line with a large deleted one is not that file renamed.
        let is_alike = shared > 0 && (shared * 2 >= old.size() || likeness > 0);
        (is_alike && may_become(old.path, new.path))
            .then(|| (shared, likeness, Reverse(new.size() - shared)))
    });
    let successors: HashMap<_, _> =
        pairs.into_iter().map(|(from, to)| (gone[from].path, new[to].path)).collect();
    for key in known {
        key.path = successors.get(key.path).unwrap_or(&key.path);
    }
}

fn by_file<'a>(keys: &[Key<'a>], wanted: impl Fn(&str) -> bool) -> Vec<Sketch<'a>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for same_file in keys.chunk_by(|a, b| a.path == b.path).filter(|keys| wanted(keys[0].path)) {
        let parts = same_file.iter().map(|key| (key.rule, key.hash));
        files.entry(same_file[0].path).or_default().extend(parts);
    }
    files.into_iter().map(|(path, parts)| Sketch::of_features(path, parts)).collect()
}

#[cfg(test)]
mod tests {
    use super::{Key, TextHash, follow_renames, pair};

    /// `a1 b2` is the finding 1 in file a and the finding 2 in file b.
    fn keys(list: &str) -> Vec<Key<'_>> {
        let words = list.split_whitespace().map(|word| word.split_at(word.len() - 1));
        words
            .map(|(path, text)| Key { path, rule: "r", hash: TextHash::of(text), credential: None })
            .collect()
    }

    #[test]
    fn each_known_finding_accepts_one() {
        let cases: &[(&str, &str, &[Option<usize>])] = &[
            ("a1", "a1 a1", &[Some(0), None]),
            ("a1 a2", "a2", &[Some(1)]),
            ("a1", "b1", &[None]),
            ("gone1 gone2", "b1 b2 c1", &[Some(0), Some(1), None]),
            ("gone1 gone2 gone3", "b1", &[None]),
            ("gone1 gone2 gone3", "x/gone1", &[Some(0)]),
            ("gone1 b2", "b1 b2", &[None, Some(1)]),
            ("gone1", "old1", &[None]),
        ];
        for &(known, found, expected) in cases {
            let (mut known, found) = (keys(known), keys(found));
            follow_renames(&mut known, &found, |path| path == "gone", |_, new| new != "old");
            assert_eq!(pair(&known, &found), expected, "{found:?}");
        }
    }
}
