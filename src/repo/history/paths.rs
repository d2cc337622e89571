//! Whether a path once existed, and where it went.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::{Birth, Difference, History, Inquiry, MAX_RENAMES, Mention, Removal};
use crate::repo::Repo;
use crate::repo::renames::{self, Sketch};
use crate::source::path;

/// How many commits before a mention are probed for what was already gone when it was written.
const EARLIER_PROBES: [usize; 7] = [1, 8, 32, 128, 512, 1024, 2048];
/// How many files of a folder vote on where it went.
const MAX_VOTERS: usize = 20;
/// How many added files are compared with a deleted one.
const MAX_SUCCESSORS: usize = 8;
/// A file that kept fewer of its lines, in percent, may have been split.
const PLAIN_SIMILARITY: usize = 90;
/// A file that is no longer than this may be blank.
const BLANK_LEN: u64 = 16;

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
        let (moved_to, is_plain) = self.follow(last_seen, path).unzip();
        Removal { moved_to, is_plain_rename: is_plain == Some(true), ..removal }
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

    /// The head's path for what was last seen at `old`, and whether that was one plain rename.
    fn follow(&self, mut last_seen: usize, old: &str) -> Option<(String, bool)> {
        let mut current = old.to_owned();
        for step in 0..MAX_RENAMES {
            let is_plain;
            (current, is_plain) = self.next_path(last_seen, &current)?;
            let is_there = |age| self.find(age, &current).is_some();
            if is_there(0) {
                return Some((current, is_plain && step == 0));
            }
            last_seen = super::first_true(0, last_seen - 1, is_there);
        }
        None
    }

    /// Where the commit after `age` put `old`, and whether plainly. A folder went where most of its
    /// files did, and a blank file where its folder did.
    fn next_path(&self, age: usize, old: &str) -> Option<(String, bool)> {
        let removed = self.differences(age, age.checked_sub(1)?, old);
        let added = self.differences(age - 1, age, "");
        let sample = removed.iter().step_by(removed.len().div_ceil(MAX_VOTERS).max(1));
        let voters: Vec<_> = sample.filter(|(_, id, _)| !self.is_blank(id)).collect();
        if voters.is_empty() {
            let folder = path::parent(old);
            if folder.is_empty() || self.find(age - 1, folder).is_some() {
                return None;
            }
            let (new, is_plain) = self.next_path(age, folder)?;
            let new = path::join(&new, path::file_name(old))?;
            return self.find(age - 1, &new).map(|_| (new, is_plain));
        }
        let candidates: BTreeSet<_> =
            voters.iter().flat_map(|file| worth_reading(file, &added)).collect();
        let candidates = Vec::from_iter(candidates);
        let (before, after) =
            (self.sketches(&voters, &candidates), self.sketches(&candidates, &voters));
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for (from, to) in renames::pair_files(&before, &after) {
            if let Some(target) = candidates[to].0.strip_suffix(&voters[from].0[old.len()..]) {
                *votes.entry(target).or_default() += 1;
            }
        }
        let (target, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
        let is_plain = match &before[..] {
            [file] => {
                let alike = after.iter().map(|new| file.similarity(new));
                let alike: Vec<_> = alike.filter(|&it| it >= renames::MIN_SIMILARITY).collect();
                matches!(alike[..], [only] if only >= PLAIN_SIMILARITY)
            }
            _ => count == voters.len(),
        };
        (count * 2 > voters.len()).then(|| (target.to_owned(), is_plain))
    }

    fn is_blank(&self, id: &str) -> bool {
        let content = self.present(self.past.objects.content(id, BLANK_LEN)).flatten();
        content.is_some_and(|bytes| bytes.trim_ascii().is_empty())
    }

    /// A file goes by its object's id if one of `others` has the same, or if it has no text.
    fn sketches<'a>(&self, files: &[&'a Difference], others: &[&Difference]) -> Vec<Sketch<'a>> {
        let sketch = |(path, id, _): &'a Difference| {
            let is_unique = !others.is_empty() && others.iter().all(|other| other.1 != *id);
            match is_unique.then(|| self.text_of(id)).flatten() {
                Some(source) if !source.text().is_empty() => Sketch::new(path, source.text()),
                _ => Sketch::of_features(path, [id]),
            }
        };
        files.iter().copied().map(sketch).collect()
    }
}

/// A commit may add thousands of files, and each read is a question to git. So only the likeliest
/// are compared with a removed one: those with its content, else with its name or in its folder.
fn worth_reading<'a>((file, id, _): &Difference, added: &'a [Difference]) -> Vec<&'a Difference> {
    let new_files = added.iter().filter(|(.., is_new)| *is_new);
    let rank = |(new, new_id, _): &Difference| {
        (new_id == id, path::shared_tail(file, new), path::parent(new) == path::parent(file))
    };
    let mut related: Vec<_> = new_files.filter(|new| rank(new) != (false, 0, false)).collect();
    if related.iter().any(|new| new.1 == *id) {
        related.retain(|new| new.1 == *id);
    }
    related.sort_by_cached_key(|new| std::cmp::Reverse(rank(new)));
    related.truncate(MAX_SUCCESSORS);
    related
}
