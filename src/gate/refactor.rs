//! Knows accepted findings again after an edit inside their match, or a move of their function.

use std::collections::{HashMap, HashSet};

use super::debt::Key;
use super::site::{self, Site};
use crate::finding::Finding;
use crate::rule::RuleSet;
use crate::scan::{self, Options, Paths};
use crate::store::Cache;
use crate::tree::Tree;

/// Beyond this many functions of one name with one violation, only an unchanged body is followed.
const MAX_NAMESAKES: usize = 64;

/// Today's findings, and where they were found.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub(super) set: &'a RuleSet,
    pub(super) tree: &'a Tree,
    pub(super) findings: &'a [Finding],
}

/// Extends `pairs`, which `debt::pair` made. Files are parsed only where a known finding is missing
/// and a new one could be it. `sites_of` gives the sites of those of `known` with these indexes.
pub(super) fn follow(
    known: &[Key<'_>],
    sites_of: impl FnOnce(&[usize]) -> Vec<Option<Site>>,
    found: Found<'_>,
    pairs: &mut [Option<usize>],
) {
    let keys = Key::all(found.findings);
    let in_question = in_question(known, &keys, pairs, found);
    if in_question.is_empty() {
        return;
    }
    let [old, new] = [known, &keys].map(|keys| -> Vec<_> {
        (0..keys.len()).filter(|&index| in_question.contains(&keys[index])).collect()
    });
    let findings: Vec<_> = new.iter().map(|&index| &found.findings[index]).collect();
    let new_sites = Site::of_all(found.set, found.tree, &findings);
    let (mut old, mut new) =
        (entries(known, &old, sites_of(&old)), entries(&keys, &new, new_sites));
    new.iter().for_each(|entry| pairs[entry.index] = None);

    // Of equal findings, the one that has left must be the one that stays open.
    let in_place = |entry: &Entry<'_>| Some((entry.id(), entry.site.definition.clone()));
    take(&mut old, &mut new, pairs, in_place, |_, _| true);
    take(&mut old, &mut new, pairs, |entry| Some(entry.id()), |_, _| true);

    let edited = |entry: &Entry<'_>| {
        let (Key { path, rule, .. }, Site { definition, first_line, .. }) =
            (entry.key, &entry.site);
        let may_change = !first_line.is_empty() && found.set.get(rule)?.takes_allows;
        may_change.then(|| [path, rule, definition, first_line].map(str::to_owned))
    };
    take(&mut old, &mut new, pairs, edited, |_, _| true);

    let moved = |entry: &Entry<'_>| {
        let name = entry.site.name();
        (!name.is_empty()).then(|| (entry.key.rule.to_owned(), entry.key.hash, name.to_owned()))
    };
    let arrived: HashSet<_> = new.iter().filter_map(moved).collect();
    old.retain(|entry| moved(entry).is_some_and(|key| arrived.contains(&key)));
    keep_departed(&mut old, found);
    let unchanged = |entry: &Entry<'_>| Some((moved(entry)?, entry.site.body.clone()));
    take(&mut old, &mut new, pairs, unchanged, |_, _| true);
    take(&mut old, &mut new, pairs, moved, Site::has_body_like);
}

struct Entry<'a> {
    index: usize,
    key: Key<'a>,
    site: Site,
}

impl Entry<'_> {
    fn id(&self) -> (String, String, crate::finding::TextHash) {
        (self.key.path.to_owned(), self.key.rule.to_owned(), self.key.hash)
    }
}

fn entries<'a>(keys: &[Key<'a>], indexes: &[usize], sites: Vec<Option<Site>>) -> Vec<Entry<'a>> {
    let entry = |(&index, site): (&usize, Option<Site>)| Entry {
        index,
        key: keys[index],
        site: site.unwrap_or_default(),
    };
    indexes.iter().zip(sites).map(entry).collect()
}

/// The unpaired identities of each side that share a file or a text with one of the other side.
fn in_question<'a>(
    known: &[Key<'a>],
    keys: &[Key<'a>],
    pairs: &[Option<usize>],
    found: Found<'_>,
) -> HashSet<Key<'a>> {
    let paired: HashSet<_> = pairs.iter().flatten().collect();
    let missing = (0..known.len()).filter(|index| !paired.contains(index));
    let new = (0..keys.len()).filter(|&index| {
        pairs[index].is_none() && site::has_site(found.set, &found.findings[index])
    });
    let missing: Vec<_> = missing.map(|index| known[index]).collect();
    let new: Vec<_> = new.map(|index| keys[index]).collect();
    let mut related = HashSet::new();
    for (own, others) in [(&missing, &new), (&new, &missing)] {
        let files: HashSet<_> = others.iter().map(|key| (key.rule, key.path)).collect();
        let texts: HashSet<_> = others.iter().map(|key| (key.rule, key.hash)).collect();
        related.extend(own.iter().filter(|key| {
            files.contains(&(key.rule, key.path)) || texts.contains(&(key.rule, key.hash))
        }));
    }
    related
}

/// Pairs the entries that have the same `class` and that `fit`, in order, and removes them.
fn take<C: Eq + std::hash::Hash>(
    old: &mut Vec<Entry<'_>>,
    new: &mut Vec<Entry<'_>>,
    pairs: &mut [Option<usize>],
    class: impl Fn(&Entry<'_>) -> Option<C>,
    fit: impl Fn(&Site, &Site) -> bool,
) {
    let mut open: HashMap<C, Vec<&Entry<'_>>> = HashMap::new();
    for entry in old.iter().rev() {
        class(entry).into_iter().for_each(|class| open.entry(class).or_default().push(entry));
    }
    let mut taken = HashSet::new();
    new.retain(|entry| {
        let partner = class(entry).and_then(|class| {
            let stack = open.get_mut(&class)?;
            let mut nearest = (0..stack.len()).rev().take(MAX_NAMESAKES);
            let at = nearest.find(|&at| fit(&stack[at].site, &entry.site))?;
            Some(stack.remove(at).index)
        });
        pairs[entry.index] = partner;
        taken.extend(partner);
        partner.is_none()
    });
    old.retain(|entry| !taken.contains(&entry.index));
}

/// Keeps the entries whose finding is surely gone from its function. The run may not have read that
/// file, or an allow may hide the finding there; the new one would then be a copy.
fn keep_departed(old: &mut Vec<Entry<'_>>, Found { set, tree, .. }: Found<'_>) {
    let ids: HashSet<_> = old.iter().map(|entry| entry.key.rule).collect();
    let rules: Vec<_> = ids.into_iter().filter_map(|id| set.get(id)).collect();
    if rules.is_empty() {
        return;
    }
    let (paths, cache) =
        (Paths(old.iter().map(|entry| entry.key.path.to_owned()).collect()), Cache::off());
    let options = Options { paths: Some(&paths), ignore_scope: true, ..Options::new(&cache) };
    let outcome = scan::scan_with(tree, set, &rules, options);
    let findings: Vec<_> = outcome.findings.iter().collect();
    let sites = Site::of_all(set, tree, &findings);
    let standing = findings.iter().zip(&sites);
    let standing: HashSet<_> = standing
        .filter_map(|(finding, site)| Some((Key::of(finding), &site.as_ref()?.definition)))
        .collect();
    let unread = outcome
        .problems
        .iter()
        .filter(|problem| problem.kind != crate::finding::ProblemKind::SyntaxError);
    let unread: HashSet<_> = unread.filter_map(|problem| problem.path.as_deref()).collect();
    old.retain(|entry| {
        !unread.contains(entry.key.path) && !standing.contains(&(entry.key, &entry.site.definition))
    });
}
