//! The files that a change touches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use crate::git::{Git, GitError};
use crate::repo::renames;
use crate::source::{RelPath, Source};
use crate::store::{Cache, CacheKey};
use crate::tree::{Entry, Kind, Mark, ReadError, Root, Tree, limits};

/// For fewer files, asking git again costs less than writing down its answer.
const MAX_ASKED_AGAIN: usize = 32;

pub(crate) struct Change<'a> {
    pub(crate) base: Tree,
    pub(super) head: &'a Tree,
    /// Sorted: what was added, edited or deleted.
    pub(super) changed: Vec<RelPath>,
    /// Those of them that the base lacks.
    pub(super) added: Vec<RelPath>,
    /// The old path of each renamed file, by its new path.
    pub(super) renames: BTreeMap<RelPath, RelPath>,
}

impl<'a> Change<'a> {
    /// From `base` to `head`. Before the first commit there is no base.
    pub(crate) fn new(git: &Git, base: Option<&str>, head: &'a Tree) -> Result<Self, GitError> {
        Self::of(git, base, head, &Cache::off())
    }

    /// The same, for a base that is given by its id.
    pub(crate) fn of(
        git: &Git,
        base: Option<&str>,
        head: &'a Tree,
        cache: &Cache,
    ) -> Result<Self, GitError> {
        let (old, touched) = rayon::join(
            || base.map(|id| Tree::cached_commit(git, id, cache)).transpose(),
            || {
                base.filter(|_| head.folder().is_some())
                    .map(|id| touched(git, id, head, cache))
                    .transpose()
            },
        );
        let (old, touched) = (old?.unwrap_or_default(), touched?);
        let is_exact = touched.is_none();
        let (mut changed, mut suspects) = (BTreeSet::new(), touched.unwrap_or_default());
        let mut olds = old.entries().iter().peekable();
        for new in head.entries() {
            while let Some(gone) = olds.next_if(|old| old.path < new.path) {
                changed.insert(gone.path.clone());
            }
            match olds.next_if(|old| old.path == new.path) {
                None => _ = changed.insert(new.path.clone()),
                Some(old) if is_exact && old.kind != new.kind => suspects.push(new.path.clone()),
                Some(_) => {}
            }
        }
        changed.extend(olds.map(|gone| gone.path.clone()));
        changed.par_extend(suspects.into_par_iter().filter(|path| differs(&old, head, path)));
        let changed: Vec<_> = changed.into_iter().collect();
        let renames = renames::between(&old, head, &changed);
        let added = changed.iter().filter(|path| old.get(path).is_none()).cloned().collect();
        Ok(Self { base: old.borrowing(head, &changed), head, changed, added, renames })
    }

    /// An edit of some files of `head`, each with what it held before, if it was there.
    pub(crate) fn of_edit(head: &'a Tree, before: &BTreeMap<RelPath, Option<Vec<u8>>>) -> Self {
        let added: Vec<_> =
            before.iter().filter(|it| it.1.is_none()).map(|it| it.0.clone()).collect();
        let old =
            before.iter().filter_map(|(path, old)| Some(Entry::in_memory(path, old.as_ref()?)));
        let base = head.overlay(old).without(added.iter().collect());
        let changed = before.keys().cloned().collect();
        Self { base, head, changed, added, renames: BTreeMap::new() }
    }

    /// The files that left a root which is a subfolder: each one's old path, and the file by its way
    /// from the root.
    pub(crate) fn moved_out(&self, git: &Git) -> Result<Vec<(RelPath, Entry)>, GitError> {
        let renamed = self.new_paths();
        let is_deleted =
            |path: &RelPath| self.head.get(path).is_none() && !renamed.contains_key(path.as_str());
        if git.prefix().is_empty() || !self.changed.iter().any(is_deleted) {
            return Ok(Vec::new());
        }
        let root = Root { folder: git.top().to_owned(), git: Git::containing(git.top()) };
        let Some(top) = &root.git else { return Ok(Vec::new()) };
        let whole =
            if self.head.folder().is_some() { Tree::work_tree(&root) } else { Tree::index(top)? };
        let moves = Change::new(top, self.base.commit_id(), &whole)?.renames;
        let way_up = "../".repeat(git.prefix().matches('/').count());
        let moved_out = moves.iter().filter(|(new, _)| !new.starts_with(git.prefix())).filter_map(
            |(new, old)| {
                let old = RelPath::from(old.strip_prefix(git.prefix())?);
                let bytes = whole.read(whole.get(new)?, limits::CHECKED_FILE).ok()?;
                is_deleted(&old).then(|| (old, Entry::in_memory(&format!("{way_up}{new}"), &bytes)))
            },
        );
        Ok(moved_out.collect())
    }

    /// The changed files whose content at the base git cannot give.
    pub(crate) fn unreadable(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&RelPath> {
        let is_unreadable = |path: &&RelPath| {
            self.base
                .get(path)
                .is_some_and(|entry| matches!(self.base.size(entry), Err(ReadError::Io(_))))
        };
        self.changed.iter().filter(|path| is_wanted(path)).filter(is_unreadable).collect()
    }

    /// The new path of each renamed file, by its old path.
    pub(super) fn new_paths(&self) -> HashMap<&str, &str> {
        self.renames.iter().map(|(new, old)| (old.as_str(), new.as_str())).collect()
    }

    /// The path that a file of the head had in the base.
    pub(super) fn old_path<'p>(&'p self, path: &'p RelPath) -> &'p RelPath {
        self.renames.get(path).unwrap_or(path)
    }

    /// Sorted: what was added, edited or deleted.
    pub(crate) fn paths(&self) -> &[RelPath] {
        &self.changed
    }

    pub(super) fn touches(&self, path: &RelPath) -> bool {
        self.changed.binary_search(path).is_ok()
    }
}

/// The tracked files that may differ on disk from `commit`. Git is not asked again about those that
/// it has found unchanged in their present state.
fn touched(git: &Git, commit: &str, head: &Tree, cache: &Cache) -> Result<Vec<RelPath>, GitError> {
    let key = CacheKey::of_value(&("unchanged", commit, head.listing()));
    let (entries, known) =
        (head.entries(), cache.get::<Vec<Option<Mark>>>(key).unwrap_or_default());
    let is_open = |(at, entry): &(usize, &Entry)| {
        entry.mark().is_none_or(|mark| known.get(*at) != Some(&Some(mark)))
    };
    let open = entries.iter().enumerate().filter(is_open);
    let open: Vec<_> = open.map(|(_, entry)| entry.path.clone()).collect();
    let mut touched = git.possibly_changed_at(commit, &open)?;
    touched.sort_unstable();
    if open.len() > touched.len() + MAX_ASKED_AGAIN {
        let mark = |it: &Entry| it.mark().filter(|_| touched.binary_search(&it.path).is_err());
        let marks = Vec::from_iter(entries.iter().map(mark));
        if marks != known {
            cache.put(key, &marks);
        }
    }
    Ok(touched)
}

fn differs(base: &Tree, head: &Tree, path: &str) -> bool {
    let (Some(old), Some(new)) = (base.get(path), head.get(path)) else { return true };
    if old.kind == new.kind || new.kind == Kind::Sparse {
        return false;
    }
    let limit = limits::CHECKED_FILE;
    match (base.read(old, limit), head.read(new, limit)) {
        (Ok(old), Ok(new)) if old == new => false,
        // Git may check a file out with other line ends.
        (Ok(old), Ok(new)) => match (Source::decode(old), Source::decode(new)) {
            (Some(old), Some(new)) => old.text() != new.text(),
            _ => true,
        },
        _ => true,
    }
}
