//! Whether a path once existed, and where it went.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use super::{Birth, Differences, History, Inquiry, MAX_RENAMES, Mention, Removal};
use crate::repo::Repo;
use crate::source::path;
use crate::store::Cache;

/// How many commits before a mention are probed for what was already gone when it was written.
const EARLIER_PROBES: [usize; 7] = [1, 8, 32, 128, 512, 1024, 2048];
/// How many files of a folder vote on where it went.
const MAX_VOTERS: usize = 20;
/// How many added files are compared with a deleted one.
const MAX_SUCCESSORS: usize = 8;

#[derive(Serialize)]
pub(crate) enum Sought<'a> {
    /// One of these paths, while the document named it or, with `or_earlier`, before that.
    Exactly { paths: &'a [String], or_earlier: bool },
    /// A path below `folder` that ends in one of `tails`, when the document first named it.
    Ending { tails: &'a [String], folder: &'a str },
}

impl Repo<'_> {
    /// How the repository lost the sought path, if it had it.
    pub(crate) fn path_removal(
        &self,
        mention: Mention<'_>,
        sought: &Sought<'_>,
    ) -> Option<Removal> {
        self.history().path_removal(self, mention, sought)
    }
}

impl History {
    pub(crate) fn of_path(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        sought: &Sought<'_>,
    ) -> Option<Removal> {
        self.path_removal(&Repo::new(&crate::tree::Tree::default(), cache), mention, sought)
    }

    fn path_removal(
        &self,
        repo: &Repo<'_>,
        mention: Mention<'_>,
        sought: &Sought<'_>,
    ) -> Option<Removal> {
        match *sought {
            Sought::Exactly { paths, or_earlier } => {
                self.ask(repo.cache, &("path", mention, sought), |inquiry| {
                    let birth = inquiry.birth(mention);
                    let born = birth.as_ref().map_or(0, |birth| birth.age);
                    let powers =
                        std::iter::successors(born.checked_ilog2(), |power| power.checked_sub(2));
                    let earlier =
                        EARLIER_PROBES.iter().filter(|_| or_earlier).map(|step| born + step);
                    let mut ages =
                        [0, born].into_iter().chain(powers.map(|power| 1 << power)).chain(earlier);
                    let (age, path) = ages.find_map(|age| {
                        Some((age, paths.iter().find(|path| inquiry.find(age, path).is_some())?))
                    })?;
                    Some(inquiry.path_removal(mention, birth.as_ref(), age, path))
                })
            }
            Sought::Ending { tails, folder } => {
                let lost = self.ask(repo.cache, &("endings", mention, sought), |inquiry| {
                    let born = inquiry.birth(mention).map_or(0, |birth| birth.age);
                    Some(inquiry.lost_endings(born, tails, folder))
                })?;
                let (path, _) = self.first(lost, |(path, is_folder)| {
                    Ok(!match is_folder {
                        true => repo.folder_role(path)?.is_fixture_or_vendored(),
                        false => repo.is_fixture_or_vendored(path)?,
                    })
                })?;
                self.ask(repo.cache, &("ending", mention, &path), |inquiry| {
                    let birth = inquiry.birth(mention);
                    let born = birth.as_ref().map_or(0, |birth| birth.age);
                    Some(inquiry.path_removal(mention, birth.as_ref(), born, &path))
                })
            }
        }
    }
}

impl Inquiry<'_> {
    fn path_removal(
        &self,
        mention: Mention<'_>,
        birth: Option<&Birth>,
        age: usize,
        path: &str,
    ) -> Removal {
        let is_there = |age| self.find(age, path).is_some();
        let (last_seen, removal) = self.removal(mention, birth, (age, path), is_there);
        Removal { moved_to: self.follow(last_seen, path), ..removal }
    }

    /// The paths at `age` that end in one of `tails` and are gone, each with whether it is a folder.
    fn lost_endings(&self, age: usize, tails: &[String], folder: &str) -> Vec<(String, bool)> {
        let (differences, mut seen) = (self.differences(age, 0, folder), HashSet::new());
        let gone = differences.iter().filter(|(_, _, is_gone)| *is_gone);
        let names = gone.flat_map(|(file, ..)| {
            std::iter::once((&**file, false)).chain(path::ancestors(file).map(|name| (name, true)))
        });
        names
            .filter(|(name, _)| tails.iter().any(|tail| path::ends_with(name, tail)))
            .filter(|&(name, _)| seen.insert(name) && self.find(0, name).is_none())
            .map(|(name, is_folder)| (name.to_owned(), is_folder))
            .collect()
    }

    /// The head's path for what was last seen at `old`.
    fn follow(&self, mut last_seen: usize, old: &str) -> Option<String> {
        let mut current = old.to_owned();
        for _ in 0..MAX_RENAMES {
            current = self.next_path(last_seen, &current)?;
            let is_there = |age| self.find(age, &current).is_some();
            if is_there(0) {
                return Some(current);
            }
            last_seen = super::first_true(0, last_seen - 1, is_there);
        }
        None
    }

    /// Where the commit after `age` put `old`: at its content, else at its name with like content.
    fn next_path(&self, age: usize, old: &str) -> Option<String> {
        let removed = self.differences(age, age.checked_sub(1)?, old);
        let added = self.differences(age - 1, age, "");
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        let voters = removed.iter().step_by(removed.len().div_ceil(MAX_VOTERS).max(1));
        for (file, id, _) in voters.clone() {
            if let Some(target) = self
                .successor(file, id, &added)
                .and_then(|new| new.strip_suffix(&file[old.len()..]))
            {
                *votes.entry(target).or_default() += 1;
            }
        }
        let (target, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
        (count * 2 > voters.count()).then(|| target.to_owned())
    }

    fn successor<'a>(&self, file: &str, id: &Arc<str>, added: &'a Differences) -> Option<&'a str> {
        let new_files = added.iter().filter(|(.., is_new)| *is_new);
        let mut scored: Vec<_> = new_files
            .map(|(new, new_id, _)| {
                let is_neighbour = path::parent(new) == path::parent(file);
                ((new_id == id, path::shared_tail(file, new), is_neighbour), new, new_id)
            })
            .filter(|(score, ..)| *score != (false, 0, false))
            .collect();
        scored.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
        let mut best = scored.into_iter().take(MAX_SUCCESSORS);
        best.find(|(score, _, new_id)| score.0 || self.is_alike(id, new_id))
            .map(|(_, new, _)| new.as_str())
    }

    fn is_alike(&self, a: &Arc<str>, b: &Arc<str>) -> bool {
        let (Some(a), Some(b)) = (self.text_of(a), self.text_of(b)) else { return false };
        let lines: HashSet<_> = a.text().lines().map(str::trim).collect();
        let kept = b.text().lines().filter(|line| lines.contains(line.trim())).count();
        kept * 2 >= b.text().lines().count().max(lines.len()).max(1)
    }
}
