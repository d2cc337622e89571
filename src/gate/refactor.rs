//! Knows accepted findings again after an edit inside their match, or a move of their function.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::debt::Key;
use super::site::{self, Site};
use crate::finding::{Finding, ProblemKind, TextHash};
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

/// What the known findings were taken from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    /// The base of a change, which is one step away. The caller reviews each edit.
    Base,
    /// The baseline, which may be a move and an edit away.
    Baseline,
}

/// Extends `pairs`, which `debt::pair` made. Files are parsed only where a known finding is missing
/// and a new one could be it. `sites_of` gives the sites of those of `known` with these indexes.
pub(super) fn follow(
    kind: Known,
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
        (0..keys.len())
            .filter(|&index| in_question.contains(&keys[index].without_credential()))
            .collect()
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

    let first_line = |entry: &Entry<'_>| {
        let takes_edits = kind == Known::Base || found.set.get(entry.key.rule)?.takes_allows;
        let line = &entry.site.first_line;
        (takes_edits && !line.is_empty()).then(|| (entry.key.rule.to_owned(), line.clone()))
    };
    let edited = |entry: &Entry<'_>| {
        Some((first_line(entry)?, entry.key.path.to_owned(), entry.site.definition.clone()))
    };
    take(&mut old, &mut new, pairs, edited, |_, _| true);

    let name =
        |entry: &Entry<'_>| Some(entry.site.name().to_owned()).filter(|name| !name.is_empty());
    let arrived: HashSet<_> = new.iter().filter_map(name).collect();
    old.retain(|entry| name(entry).is_some_and(|name| arrived.contains(&name)));
    keep_departed(&mut old, found);
    let moved = |entry: &Entry<'_>| Some((name(entry)?, entry.key.rule.to_owned(), entry.key.hash));
    let unchanged = |entry: &Entry<'_>| Some((moved(entry)?, entry.site.body.clone()));
    take(&mut old, &mut new, pairs, unchanged, |_, _| true);
    take(&mut old, &mut new, pairs, moved, Site::has_body_like);
    if kind == Known::Baseline {
        let both = |entry: &Entry<'_>| Some((name(entry)?, first_line(entry)?));
        take(&mut old, &mut new, pairs, both, Site::has_body_like);
    }
}

struct Entry<'a> {
    index: usize,
    key: Key<'a>,
    site: Site,
}

impl Entry<'_> {
    fn id(&self) -> (String, String, TextHash) {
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

/// The unpaired identities of each side that one of the other side could be: by its text, or
/// since a new match has several lines.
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
    let is_long = |index: &usize| {
        found.findings[*index].location.end.line > found.findings[*index].location.start.line
    };
    let with_long: HashSet<_> = new.clone().filter(is_long).map(|index| keys[index].rule).collect();
    let missing: Vec<_> = missing.map(|index| known[index].without_credential()).collect();
    let new: Vec<_> = new.map(|index| keys[index].without_credential()).collect();
    let mut related = HashSet::new();
    for (own, others) in [(&missing, &new), (&new, &missing)] {
        let texts: HashSet<_> = others.iter().map(|key| (key.rule, key.hash)).collect();
        let rules: HashSet<_> =
            others.iter().map(|key| key.rule).filter(|rule| with_long.contains(rule)).collect();
        related.extend(
            own.iter()
                .filter(|key| rules.contains(key.rule) || texts.contains(&(key.rule, key.hash))),
        );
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
            let nearest_with = |credential| {
                let mut nearest = (0..stack.len()).rev().take(MAX_NAMESAKES);
                nearest.find(|&at| {
                    stack[at].key.credential == credential && fit(&stack[at].site, &entry.site)
                })
            };
            let at = nearest_with(entry.key.credential).or_else(|| nearest_with(None))?;
            Some(stack.remove(at).index)
        });
        pairs[entry.index] = partner;
        taken.extend(partner);
        partner.is_none()
    });
    old.retain(|entry| !taken.contains(&entry.index));
}

/// Keeps the entries whose function has left its file. One that is still there has been copied,
/// whether or not the run read that file, and whether or not its finding has been repaired.
fn keep_departed(old: &mut Vec<Entry<'_>>, Found { set, tree, .. }: Found<'_>) {
    let ids: HashSet<_> = old.iter().map(|entry| entry.key.rule).collect();
    let rules: Vec<_> = ids.into_iter().filter_map(|id| set.get(id)).collect();
    if rules.is_empty() {
        return;
    }
    let paths = Paths(old.iter().map(|entry| entry.key.path.to_owned()).collect());
    let defined: HashMap<_, _> = paths
        .0
        .par_iter()
        .map(|path| (path.as_str(), site::definitions_in(set, tree, path)))
        .collect();
    // A callback is no definition, so the findings are asked too.
    let cache = Cache::off();
    let options = Options { paths: Some(&paths), ignore_scope: true, ..Options::new(&cache) };
    let outcome = scan::scan_with(tree, set, &rules, options);
    let findings: Vec<_> = outcome.findings.iter().collect();
    let sites = Site::of_all(set, tree, &findings);
    let standing: HashSet<_> = findings
        .iter()
        .zip(&sites)
        .filter_map(|(finding, site)| Some((finding.path.as_str(), &site.as_ref()?.definition)))
        .collect();
    let unread = outcome.problems.iter().filter(|problem| problem.kind != ProblemKind::SyntaxError);
    let unread: HashSet<_> = unread.filter_map(|problem| problem.path.as_deref()).collect();
    old.retain(|Entry { key, site, .. }| {
        !unread.contains(key.path)
            && !standing.contains(&(key.path, &site.definition))
            && !defined.get(key.path).is_some_and(|names| names.contains(&site.definition))
    });
}
