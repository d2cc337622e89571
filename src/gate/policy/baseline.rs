//! The lines that a change adds to the baseline.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Policy;
use super::weakening::{Kind, Weakening};
use crate::finding::Evidence;
use crate::gate::Baseline;
use crate::gate::debt::{self, Key};
use crate::gate::refactor::Found;
use crate::scan::{self, Options, Paths};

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
    if !added.is_empty() && kept.len() < known.len() {
        let dropped = policy
            .base_baseline
            .lines
            .iter()
            .enumerate()
            .filter(|(index, _)| !kept.contains(index));
        let dropped =
            Baseline { lines: dropped.map(|(_, line)| line.clone()).collect(), file: None };
        let new: Vec<_> = added.iter().map(|&index| keys[index]).collect();
        let mut followed = follows(policy, &dropped, &new).into_iter();
        added.retain(|_| followed.next() != Some(true));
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

/// Whether each of the `new` lines only follows a `dropped` one to where its finding is today. The
/// code says so, since anyone can write anything in a line.
fn follows(policy: &Policy<'_>, dropped: &Baseline, new: &[Key<'_>]) -> Vec<bool> {
    let (set, tree) = (policy.head.set, policy.change.head);
    let ids: BTreeSet<_> = new.iter().map(|key| key.rule).collect();
    let rules: Vec<_> = ids.into_iter().filter_map(|id| set.get(id)).collect();
    let paths = Paths(new.iter().map(|key| key.path.to_owned()).collect());
    let options = Options { paths: Some(&paths), ..Options::new(policy.head.options.cache) };
    let mut findings = scan::scan_with(tree, set, &rules, options).findings;
    let introduced: HashSet<_> = Key::all(policy.baselined).into_iter().collect();
    let wanted: HashSet<_> = new.iter().filter(|key| !introduced.contains(key)).collect();
    findings.retain(|finding| wanted.contains(&Key::of(finding)));

    // The baseline is as the base committed it.
    let accepted = dropped.pair(Found { set, tree, findings: &findings }, &policy.change.base);
    let accepted = findings.iter().zip(accepted).filter(|(_, line)| line.is_some());
    let accepted: Vec<_> = accepted.map(|(finding, _)| Key::of(finding)).collect();
    debt::pair(&accepted, new).iter().map(Option::is_some).collect()
}
