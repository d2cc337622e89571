//! What repairs make of a file.

use crate::source::RelPath;
use crate::tree::{Content, Entry, Kind, Tree};

/// A file's bytes before and after.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Rewrite {
    pub(crate) old: Vec<u8>,
    /// `None` deletes the file.
    pub(crate) new: Option<Vec<u8>>,
}

impl Rewrite {
    pub(crate) fn new(old: Vec<u8>, new: Vec<u8>) -> Self {
        Self { old, new: Some(new) }
    }

    pub(crate) fn changes_nothing(&self) -> bool {
        self.new.as_ref() == Some(&self.old)
    }
}

/// `tree` once `files` are rewritten.
pub(crate) fn overlay<'a>(
    tree: &Tree,
    files: impl IntoIterator<Item = (&'a RelPath, &'a Rewrite)>,
) -> Tree {
    let (mut entries, mut deleted) = (Vec::new(), Vec::new());
    for (path, rewrite) in files {
        match rewrite.new.as_deref() {
            Some(new) => {
                entries.push(Entry::new(path.clone(), Kind::File(Content::Memory(new.into()))))
            }
            None => deleted.push(path),
        }
    }
    tree.overlay(entries).without(deleted)
}
