//! The files that a change touches.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::git::{Git, GitError};
use crate::repo::renames;
use crate::source::{RelPath, Source};
use crate::tree::{Kind, Tree, limits};

pub(crate) struct Change<'a> {
    pub(crate) base: Tree,
    pub(super) head: &'a Tree,
    /// Sorted: what was added, edited or deleted.
    pub(super) changed: Vec<RelPath>,
    /// The old path of each renamed file, by its new path.
    pub(super) renames: BTreeMap<RelPath, RelPath>,
}

impl<'a> Change<'a> {
    /// From `base` to `head`. Before the first commit there is no base.
    pub(crate) fn new(git: &Git, base: Option<&str>, head: &'a Tree) -> Result<Self, GitError> {
        let old = base.map(|commit| Tree::commit(git, commit)).transpose()?.unwrap_or_default();
        let suspects = match base.filter(|_| head.folder().is_some()) {
            Some(commit) => git.possibly_changed(commit)?,
            None => head.entries().iter().map(|entry| entry.path.clone()).collect(),
        };
        let mut changed: BTreeSet<_> =
            suspects.into_par_iter().filter(|path| differs(&old, head, path)).collect();
        for (tree, other) in [(&old, head), (head, &old)] {
            let paths = tree.entries().iter().map(|entry| &entry.path);
            changed.extend(paths.filter(|path| other.get(path).is_none()).cloned());
        }
        let changed: Vec<_> = changed.into_iter().collect();
        let renames = renames::between(&old, head, &changed);
        Ok(Self { base: old.borrowing(head, &changed), head, changed, renames })
    }

    /// The path that a file of the head had in the base.
    pub(super) fn old_path<'p>(&'p self, path: &'p RelPath) -> &'p RelPath {
        self.renames.get(path).unwrap_or(path)
    }

    pub(super) fn touches(&self, path: &RelPath) -> bool {
        self.changed.binary_search(path).is_ok()
    }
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
