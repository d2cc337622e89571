//! The lines that a change adds to the baseline.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;

use super::Policy;
use super::weakening::{Kind, Weakening};
use crate::finding::{Evidence, TextHash};
use crate::gate::Gate;
use crate::gate::debt::{self, Key};

use crate::scan::{Options, Paths};

const MAX_FILES_NAMED: usize = 5;

pub(super) fn growth(policy: &Policy<'_>) -> Vec<Weakening> {
    let (set, lines) = (policy.head.set, &policy.head_baseline.lines);
    let (mut known, keys) = (policy.base_baseline.keys(set), policy.head_baseline.keys(set));
    let new_paths = policy.change.new_paths();
    let mut renamed = keys.clone();
    for key in known.iter_mut().chain(&mut renamed) {
        key.path = new_paths.get(key.path).unwrap_or(&key.path);
    }
    let pairs = debt::pair(&known, &renamed);
    let kept: HashSet<_> = pairs.iter().flatten().copied().collect();
    let mut added: Vec<_> = (0..keys.len()).filter(|&index| pairs[index].is_none()).collect();
    let mut dropped: HashMap<_, usize> = HashMap::new();
    (0..known.len())
        .filter(|index| !kept.contains(index))
        .for_each(|index| *dropped.entry(known[index].rule).or_default() += 1);
    if added.iter().any(|&index| dropped.contains_key(keys[index].rule)) {
        // A line may take the place of a dropped one if its finding is no newer than the base.
        let new: Vec<_> = added.iter().map(|&index| keys[index]).collect();
        let mut spare = old_findings(policy, &new);
        let kept = (0..keys.len()).filter(|&index| pairs[index].is_some());
        kept.for_each(|index| _ = take_one(&mut spare, &owned(keys[index])));
        added.retain(|&index| {
            !(take_one(&mut spare, &owned(keys[index]))
                && take_one(&mut dropped, &keys[index].rule))
        });
    }

    let mut by_rule: BTreeMap<_, Vec<_>> = BTreeMap::new();
    added
        .into_iter()
        .for_each(|index| by_rule.entry(keys[index].rule).or_default().push(&lines[index]));
    by_rule.retain(|rule, _| policy.was_enforced(rule));
    let file = policy.head_baseline.file.as_ref().and_then(|file| file.path.clone());
    let weakenings = by_rule.into_iter().map(|(rule, lines)| {
        let paths: BTreeSet<_> = lines.iter().map(|line| &line.path).collect();
        let paths = paths.into_iter().take(MAX_FILES_NAMED);
        Weakening {
            location: file.clone().map(|path| (path, lines[0].span.clone())),
            kind: Kind::BaselineGrew { rule: rule.to_owned(), count: lines.len() },
            evidence: paths.map(|path| Evidence::new(format!("In {path}."))).collect(),
        }
    });
    weakenings.collect()
}

type OwnedKey = (String, String, TextHash);

fn owned(key: Key<'_>) -> OwnedKey {
    (key.path.to_owned(), key.rule.to_owned(), key.hash)
}

fn take_one<K: Eq + Hash>(counts: &mut HashMap<K, usize>, key: &K) -> bool {
    counts.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

/// How often each finding stands in the files of `lines`, and was not introduced by the change. The
/// code says so, since anyone can write anything in a line.
fn old_findings(policy: &Policy<'_>, lines: &[Key<'_>]) -> HashMap<OwnedKey, usize> {
    let ids: BTreeSet<_> = lines.iter().map(|key| key.rule).collect();
    let rules: Vec<_> = ids.into_iter().filter_map(|id| policy.head.set.get(id)).collect();
    let paths = Paths(lines.iter().map(|key| key.path.to_owned()).collect());
    let options = Options { paths: Some(&paths), ..Options::new(policy.head.options.cache) };
    let mut counts = HashMap::new();
    let gate = Gate { options, ..policy.head };
    for finding in gate.findings_with(policy.change.head, &rules).findings {
        *counts.entry(owned(Key::of(&finding))).or_default() += 1;
    }
    policy.baselined.iter().for_each(|finding| _ = take_one(&mut counts, &owned(Key::of(finding))));
    counts
}
