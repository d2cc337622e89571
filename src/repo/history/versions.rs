//! The commits that led to a tree, and its files as they were in those.

use std::sync::{Arc, OnceLock};

use crate::git::{Commit, Git, Objects, Timeline};
use crate::repo::{Answer, Repo};
use crate::source::words::has_word;
use crate::source::{RelPath, Source};
use crate::store::{Cache, CacheKey};
use crate::tree::{Content, Kind, Tree, limits};

pub(crate) struct Versions {
    pub(super) git: Git,
    pub(crate) head: String,
    objects: Objects,
    chain: OnceLock<Answer<Chain>>,
}

pub(super) struct Chain {
    /// The first parents, oldest first.
    pub(super) commits: Vec<Commit>,
    pub(super) is_shallow: bool,
}

impl Repo<'_> {
    /// `None` outside git, and before the first commit.
    pub(crate) fn versions(&self) -> Answer<Option<Arc<Versions>>> {
        let open = || {
            Ok(self.tree.head_commit()?.map(|(git, head)| {
                let (objects, chain) = (Objects::new(git), OnceLock::new());
                Arc::new(Versions { git: git.clone(), head: head.to_owned(), objects, chain })
            }))
        };
        Answer::clone(&self.memo(open))
    }
}

impl Versions {
    /// Empty if `commit` has no such file. `None` if the clone lacks it, or it is no text.
    pub(crate) fn text(&self, commit: &str, path: &str) -> Option<Source> {
        let commit = if commit == "HEAD" { self.head.as_str() } else { commit };
        let Some(item) = self.objects.find(commit, path).ok()?.filter(|item| !item.is_folder)
        else {
            return Some(Source::default());
        };
        Source::decode(self.objects.content(&item.id, limits::HANDWRITTEN_CODE).ok()??)
    }

    /// Whether the file held `name` in `commit`, which is given by its id.
    pub(crate) fn held(&self, cache: &Cache, commit: &str, path: &str, name: &str) -> Option<bool> {
        let key = CacheKey::of(&[b"held", commit.as_bytes(), path.as_bytes(), name.as_bytes()]);
        cache.get(key).or_else(|| {
            let held = has_word(self.text(commit, path)?.text(), name);
            cache.put(key, &held);
            Some(held)
        })
    }

    /// For how many commits the file has held `name`.
    pub(crate) fn age(&self, cache: &Cache, path: &str, name: &str) -> usize {
        let holds = |commit: &Commit| self.held(cache, &commit.id, path, name) == Some(true);
        let Ok(Chain { commits, .. }) = self.chain(cache) else { return 0 };
        // The probes are the same after a new commit, so their answers are in the cache.
        let (mut lacking, mut step) = (0, commits.len().next_power_of_two());
        while step > 0 {
            if commits.get(lacking + step - 1).is_some_and(|commit| !holds(commit)) {
                lacking += step;
            }
            step /= 2;
        }
        commits.len() - lacking
    }

    /// The tracked files that may differ in `tree` from the head commit.
    pub(crate) fn edited(&self, tree: &Tree) -> Answer<Vec<RelPath>> {
        let is_on_disk = tree.folder().is_some() && tree.commit_id().is_none();
        let mut paths =
            if is_on_disk { self.git.possibly_changed(&self.head)? } else { Vec::new() };
        let overlaid =
            tree.entries().iter().filter(|it| matches!(it.kind, Kind::File(Content::Memory(_))));
        paths.extend(overlaid.map(|entry| entry.path.clone()));
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    pub(super) fn chain(&self, cache: &Cache) -> Answer<&Chain> {
        let read = || -> Answer<Chain> {
            let is_shallow = self.git.is_shallow()?;
            // A shallow clone may be deepened.
            let key = (!is_shallow).then(|| CacheKey::of(&[b"chain", self.head.as_bytes()]));
            if let Some(commits) = key.and_then(|key| cache.get(key)) {
                return Ok(Chain { commits, is_shallow });
            }
            let (timeline, mut commits) = (Timeline::new(&self.git, &self.head)?, Vec::new());
            while let Some(commit) = timeline.get(commits.len())? {
                commits.push(commit);
            }
            commits.reverse();
            key.inspect(|&key| cache.put(key, &commits));
            Ok(Chain { commits, is_shallow })
        };
        self.chain.get_or_init(read).as_ref().map_err(Clone::clone)
    }
}
