//! How a path left the repository, and where it went.

use std::collections::{BTreeMap, BTreeSet};

use super::{Difference, Inquiry, MAX_RENAMES, Mention, Removal};
use crate::repo::Repo;
use crate::repo::renames::{self, Sketch};
use crate::source::path;
use crate::tree::limits;

/// How many lost paths are tried for one mention.
const MAX_MEANINGS: usize = 4;
/// How many files of a folder vote on where it went.
const MAX_VOTERS: usize = 20;
/// How many added files are compared with a deleted one.
const MAX_SUCCESSORS: usize = 8;
/// A file that kept fewer of its lines, in percent, may have been split.
const PLAIN_SIMILARITY: usize = 90;
/// A file that is no longer than this may be blank.
const BLANK_LEN: u64 = 16;

impl Repo<'_> {
    /// How the repository lost one of `paths`: the first that it had while the text named it, else
    /// the first that it ever had.
    pub(crate) fn path_removal(
        &self,
        mention: Mention<'_>,
        paths: &[impl AsRef<str>],
    ) -> Option<Removal> {
        let (history, lost) = (self.history(), self.lost_paths());
        let sightings =
            paths.iter().map(AsRef::as_ref).filter_map(|it| Some((lost.age_of(it)?, it)));
        let mut earlier = None;
        for (age, path) in sightings.take(MAX_MEANINGS) {
            let removal = history.ask(self.cache, &("path", mention, age, path), |inquiry| {
                let is_there = |age| inquiry.find(age, path).is_some();
                let birth = inquiry.birth(mention);
                let (last_seen, removal) =
                    inquiry.removal(mention, birth.as_ref(), (age, path), is_there);
                let (moved_to, is_plain) = inquiry.follow(last_seen, path).unzip();
                Some(Removal { moved_to, is_plain_rename: is_plain == Some(true), ..removal })
            });
            let removal = removal.map(|removal| {
                let is_uncommitted = removal.commit.is_none() && age == 0;
                let moved = is_uncommitted.then(|| history.inquire(|it| it.moved_in(self, path)));
                match moved.flatten() {
                    Some((new, is_plain_rename)) => {
                        Removal { moved_to: Some(new), is_plain_rename, ..removal }
                    }
                    None => removal,
                }
            });
            match removal {
                Some(removal) if removal.was_true => return Some(removal),
                removal => earlier = earlier.or(removal),
            }
        }
        earlier
    }
}

impl Inquiry<'_> {
    /// Where the tree has what the head commit has at `old`, and whether by one plain rename.
    fn moved_in(&self, repo: &Repo<'_>, old: &str) -> Option<(String, bool)> {
        let lost = repo.lost_paths();
        let below: Vec<_> = lost.files_below(old).filter(|it| lost.age_of(it) == Some(0)).collect();
        let files = if below.is_empty() { vec![old] } else { below };
        let mut texts =
            files.iter().take(MAX_VOTERS).filter_map(|it| Some((*it, self.text(0, it)?)));
        let (file, text) = texts.find(|(_, text)| !text.text().trim().is_empty())?;
        let before = Sketch::new(file, text.text());
        let paths = repo.tree.entries().iter().map(|entry| entry.path.as_str());
        let related = paths.filter(|it| {
            path::shared_tail(it, file) > 0
                || (file == old && path::parent(it) == path::parent(old))
        });
        let added = related.filter(|it| self.find(0, it).is_none()).take(MAX_SUCCESSORS);
        let similarity = |new| {
            before.similarity(&Sketch::new(new, repo.tree.text_of(new, limits::CONTEXT).text()))
        };
        let mut alike: Vec<_> = added.map(|new| (similarity(new), new)).collect();
        alike.retain(|(percent, _)| *percent >= renames::MIN_SIMILARITY);
        let &(percent, new) = alike.iter().max()?;
        let new = new.strip_suffix(&file[old.len()..])?;
        let has_come = |it: &&&str| repo.tree.get(&format!("{new}{}", &it[old.len()..])).is_some();
        let moved = files.iter().filter(has_come).count();
        let is_plain = alike.len() == 1 && percent >= PLAIN_SIMILARITY && moved == files.len();
        (moved * 2 > files.len()).then(|| (new.to_owned(), is_plain))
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
        let content = self.past.objects.content(id, BLANK_LEN).ok().flatten();
        content.is_some_and(|bytes| bytes.trim_ascii().is_empty())
    }

    /// A file goes by its object's id if one of `others` has the same, or if it has no text.
    fn sketches<'a>(&self, files: &[&'a Difference], others: &[&Difference]) -> Vec<Sketch<'a>> {
        let sketch = |(path, id, _): &'a Difference| {
            let is_unique = !others.is_empty() && others.iter().all(|other| other.1 != *id);
            match is_unique.then(|| self.text_if_present(id)).flatten() {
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
