//! What the corrected tree still spells, as evidence of how far a lesson reaches.

use lazy_regex::regex_captures;
use rayon::prelude::*;

use super::correction::Compared;
use super::shapes::Cluster;
use crate::repo::Repo;
use crate::repo::imports::Family;
use crate::repo::role::RoleKind;
use crate::tree::{Entry, limits};

/// Each takes a search of the tree.
const MAX_NAMES: usize = 6;

/// The first group of each match of `regex` in the files of the same language as `like`.
pub(super) fn search(repo: &Repo<'_>, like: &str, only_tests: bool, regex: &str) -> Vec<String> {
    let Ok(regex) = regex::Regex::new(regex) else { return Vec::new() };
    let is_read = |entry: &&Entry| {
        Family::of(&entry.path).is_some_and(|family| Family::of(like) == Some(family))
            && (!only_tests || repo.role(&entry.path).is_ok_and(|it| it.kind == RoleKind::Test))
    };
    let in_file = |entry: &Entry| {
        let source = repo.tree.text_of(&entry.path, limits::HANDWRITTEN_CODE);
        let found = regex.captures_iter(source.text()).filter_map(|it| it.get(1));
        found.map(|it| it.as_str().to_owned()).collect::<Vec<_>>()
    };
    repo.tree.entries().par_iter().filter(is_read).flat_map_iter(in_file).collect()
}

/// Marks the patterns for a whole name that the subject is about, and that hardly any code has now.
pub(super) fn mark_given_up(repo: &Repo<'_>, compared: &Compared, clusters: &mut [Cluster]) {
    let mut named: Vec<_> = clusters.iter_mut().filter(|it| it.shape.is_lead()).collect();
    named.sort_by_key(|it| std::cmp::Reverse(it.sites.len()));
    let whole = named.into_iter().filter_map(|cluster| {
        let shown = &cluster.shape.shown;
        let (_, name) = regex_captures!(r"^(?:\$A\.)?([\w.:]+)!?(?:\(\$\$\$ARGS\))?$", shown)?;
        let regex = format!(r"\b({})\b", regex::escape(name));
        (!cluster.removed_names().is_empty()).then_some((regex, cluster))
    });
    for (regex, cluster) in whole.take(MAX_NAMES) {
        let mut files = cluster.sites.iter().map(|site| &compared.pairs[site.pair].path);
        let only_tests = files.clone().all(|file| compared.tests.contains(file));
        let Some(file) = files.find(|file| Family::of(file).is_some()) else { continue };
        let left = search(repo, file, only_tests, &regex).len();
        cluster.shape.is_given_up = left * 3 <= cluster.sites.len();
    }
}
