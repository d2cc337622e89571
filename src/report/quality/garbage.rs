//! What the pack `garbage` finds, by package.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Subject;
use super::areas::ROOT;
use crate::repo::Repo;

#[derive(Serialize)]
pub(super) struct Heap<'a> {
    /// Its folder.
    pub(super) package: String,
    /// By rule. Every package has the same keys.
    pub(super) findings: BTreeMap<&'a str, usize>,
}

impl Heap<'_> {
    pub(super) fn total(&self) -> usize {
        self.findings.values().sum()
    }
}

/// Most findings first.
pub(super) fn by_package<'a>(subject: &Subject<'a>) -> Vec<Heap<'a>> {
    let rules = subject.gate.set.rules.iter().filter(|rule| rule.file.is_of_garbage());
    let none: BTreeMap<_, _> = rules.map(|rule| (rule.id.as_str(), 0)).collect();
    let repo = Repo::new(subject.tree, subject.gate.options.cache);
    let mut packages = BTreeMap::new();
    for finding in subject.outcome.findings.iter().filter(|it| none.contains_key(it.rule.as_str()))
    {
        let folder = repo.package_of(&finding.path);
        let package = if folder.is_empty() { ROOT.to_owned() } else { format!("{folder}/") };
        let counts = packages.entry(package).or_insert_with(|| none.clone());
        *counts.entry(finding.rule.as_str()).or_default() += 1;
    }
    let mut heaps: Vec<_> =
        packages.into_iter().map(|(package, findings)| Heap { package, findings }).collect();
    heaps.sort_by_key(|heap| std::cmp::Reverse(heap.total()));
    heaps
}
