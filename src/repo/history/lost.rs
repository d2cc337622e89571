//! Every path that history had and the tree lacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{History, Inquiry};
use crate::git::Absent;
use crate::repo::Repo;
use crate::repo::paths::Names;
use crate::source::path;
use crate::store::{Cache, CacheKey};
use crate::tree::Tree;

/// A file is found if it lived for this fraction of the time that it has been gone. Comparing
/// every commit with the next takes seconds, and this a tenth of that.
const DENSITY: usize = 16;
/// A longer history is sampled half as densely.
const SHORT_HISTORY: usize = 4096;

#[derive(Default)]
pub(crate) struct LostPaths {
    paths: BTreeMap<String, Sighting>,
    names: Names,
}

#[derive(Clone, Copy)]
struct Sighting {
    /// The youngest of the sampled commits that has the path.
    age: usize,
    is_folder: bool,
}

impl LostPaths {
    /// Those whose last name is that of `written`, perhaps with another extension. The latest
    /// loss comes first.
    pub(crate) fn like(&self, written: &str) -> &[String] {
        self.names.like(written)
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.paths.contains_key(path)
    }

    pub(crate) fn has_folder(&self, path: &str) -> bool {
        self.paths.get(path).is_some_and(|seen| seen.is_folder)
    }

    pub(crate) fn files_below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{folder}/");
        let below = self.paths.range(prefix.clone()..);
        let below = below.take_while(move |(path, _)| path.starts_with(&prefix));
        below.filter(|(_, seen)| !seen.is_folder).map(|(path, _)| path.as_str())
    }

    pub(super) fn age_of(&self, path: &str) -> Option<usize> {
        self.paths.get(path).map(|seen| seen.age)
    }

    fn add(&mut self, tree: &Tree, age: usize, file: &str) {
        for name in std::iter::once(file).chain(path::ancestors(file)) {
            if self.has(name) || tree.get(name).is_some() || !tree.below(name).is_empty() {
                break;
            }
            self.names.add(name);
            self.paths.insert(name.to_owned(), Sighting { age, is_folder: name != file });
        }
    }
}

impl Repo<'_> {
    pub(crate) fn lost_paths(&self) -> Arc<LostPaths> {
        let history = self.history();
        Arc::clone(history.lost.get_or_init(|| Arc::new(history.lost_paths(self.tree, self.cache))))
    }
}

impl History {
    fn lost_paths(&self, tree: &Tree, cache: &Cache) -> LostPaths {
        let mut lost = LostPaths::default();
        let mut names = blake3::Hasher::new();
        for entry in tree.entries() {
            names.update(entry.path.as_bytes()).update(b"\0");
        }
        let uncommitted = self.ask(cache, &("deleted", names.finalize().as_bytes()), |inquiry| {
            let files = inquiry.present(inquiry.git.commit_files(inquiry.head).or(Err(Absent)))?;
            let deleted: Vec<_> =
                files.iter().filter(|file| tree.get(&file.path).is_none()).collect();
            // A file whose content the clone lacks was never checked out, and nobody deleted it.
            let (ids, mut paths): (Vec<_>, _) =
                (deleted.iter().map(|it| &*it.object).collect(), Vec::new());
            let note = |index: usize, content: Result<&[u8], Absent>| {
                paths.extend(content.is_ok().then(|| deleted[index].path.to_string()));
            };
            if !ids.is_empty() {
                inquiry.present(inquiry.git.each_blob(&ids, 0, note))?;
            }
            Some::<Vec<String>>(paths)
        });
        uncommitted.iter().flatten().for_each(|file| lost.add(tree, 0, file));

        let samples = self.ask(cache, &"samples", |inquiry| {
            let with_id = |age| Some((age, inquiry.commit(age)?.id));
            let density =
                if inquiry.commit_count() > SHORT_HISTORY { DENSITY / 2 } else { DENSITY };
            inquiry.samples(0, density).into_iter().map(with_id).collect::<Option<Vec<_>>>()
        });
        let samples = samples.unwrap_or_default();
        let pairs: Vec<_> = samples.windows(2).map(|pair| (&*pair[0].1, &*pair[1].1)).collect();
        for ((age, _), files) in samples.iter().skip(1).zip(self.deletions(cache, &pairs)) {
            files.iter().for_each(|file| lost.add(tree, *age, file));
        }
        lost
    }

    /// Each pair is cached by itself, so that a new commit costs one or two.
    fn deletions(&self, cache: &Cache, pairs: &[(&str, &str)]) -> Vec<Vec<String>> {
        let key =
            |(new, old): &(&str, &str)| CacheKey::of(&[b"deleted", new.as_bytes(), old.as_bytes()]);
        self.recall_each(cache, pairs, key, |inquiry, pairs| {
            let pairs: Vec<_> = pairs.iter().map(|pair| **pair).collect();
            inquiry.deletions(&pairs)
        })
    }
}

impl Inquiry<'_> {
    /// In two processes. Other threads wait for the result, so the pool's cannot be used.
    fn deletions(&self, pairs: &[(&str, &str)]) -> Option<Vec<Vec<String>>> {
        // Old pairs lie further apart, and take longer.
        let (young, old) = pairs.split_at(pairs.len() * 2 / 3);
        let (young, old) = std::thread::scope(|scope| {
            let old = scope.spawn(|| self.git.deleted_between(old));
            (self.git.deleted_between(young), old.join().unwrap_or(Err(Absent)))
        });
        let mut all = self.present(young)?;
        all.extend(self.present(old)?);
        Some(all)
    }
}
