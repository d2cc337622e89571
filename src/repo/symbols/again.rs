//! Tells whether a search of all the code would find the same today.

use serde::Serialize;

use super::census::{is_searched, marks_of, tally};
use super::spelt::{finder_of, spelt_in};
use super::usage::Sieve;
use crate::repo::question::{CodeSearch, Sought};
use crate::repo::{Answer, Repo};
use crate::store::CacheKey;
use crate::tree::{Entry, Mark};

/// With more, it is time for a new search, which the next edits can start from.
const MAX_CHANGED: usize = 32;

/// The tree lists the same files as it did for the search, and gives them the same roles.
pub(in crate::repo) fn finds_the_same(repo: &Repo<'_>, search: &CodeSearch) -> bool {
    let Some(then) = repo.cache.get::<Vec<Mark>>(search.marks) else { return false };
    let (tree, now) = (repo.tree, marks_of(repo.tree));
    let is_changed = |&at: &usize| {
        then.get(at) != now.get(at)
            && is_searched(&tree.entries()[at])
            && repo.is_fixture_or_vendored(&tree.entries()[at].path) != Ok(true)
    };
    let changed: Vec<_> = (0..now.len()).filter(is_changed).take(MAX_CHANGED + 1).collect();
    if changed.is_empty() || changed.len() > MAX_CHANGED {
        return changed.is_empty();
    }
    let (Sought::Names(words) | Sought::Paths(words)) = &search.sought;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let again = Again { repo, search, changed };
    match search.sought {
        Sought::Names(_) => {
            let sieve = Sieve::new(&words);
            again.finds_the_same(|entry| tally(tree, &words, &sieve, entry))
        }
        Sought::Paths(_) => finder_of(&words).is_some_and(|finder| {
            again.finds_the_same(|entry| spelt_in(tree, &words, &finder, entry))
        }),
    }
}

struct Again<'a> {
    repo: &'a Repo<'a>,
    search: &'a CodeSearch,
    changed: Vec<usize>,
}

impl Again<'_> {
    fn finds_the_same<T: Serialize + Default + PartialEq>(
        &self,
        search: impl Fn(&Entry) -> Answer<T>,
    ) -> bool {
        self.changed.iter().all(|&at| {
            let then = self.search.found.iter().find(|found| found.0 == at).map(|found| found.1);
            let now = search(&self.repo.tree.entries()[at]);
            now.is_ok_and(|now| (now != T::default()).then(|| CacheKey::of_value(&now)) == then)
        })
    }
}
