//! Records what is read of a tree, so that a result can be kept until one of those things changes.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Entry, Mark, ReadError, Tree};
use crate::source::RelPath;

/// All that was learnt of a tree, besides its listing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    /// Each with its mark from before it was first read.
    pub(crate) files: HashMap<RelPath, Mark>,
    pub(crate) history: bool,
    /// Questions with their answers, as `repo` writes them down.
    pub(crate) questions: BTreeSet<Arc<[u8]>>,
    /// Something failed that may work the next time.
    pub(crate) has_failed: bool,
}

#[derive(Debug)]
pub(super) struct Watch {
    /// `None` once it has ended.
    reads: Mutex<Option<Reads>>,
    /// It sees all that this one does.
    outer: Option<Arc<Watch>>,
}

impl Tree {
    /// The same files, under a new watch.
    pub(crate) fn watched(&self) -> Self {
        let watch = Watch { reads: Some(Reads::default()).into(), outer: self.watch.clone() };
        Self { watch: Some(Arc::new(watch)), ..self.clone() }
    }

    /// The same files, without the latest watch.
    pub(crate) fn outer(&self) -> Self {
        Self { watch: self.watch.as_ref().and_then(|watch| watch.outer.clone()), ..self.clone() }
    }

    /// The same files, for reads that are accounted for in another way.
    pub(crate) fn unwatched(&self) -> Self {
        Self { watch: None, ..self.clone() }
    }

    /// What the latest watch has seen so far.
    pub(crate) fn reads(&self) -> Option<Reads> {
        self.watch.as_ref()?.reads.lock().clone()
    }

    pub(crate) fn end_watch(&self) -> Option<Reads> {
        self.watch.as_ref()?.reads.lock().take()
    }

    /// Whether some watch would see a read.
    pub(crate) fn is_watched(&self) -> bool {
        self.watches().any(|watch| watch.reads.lock().is_some())
    }

    pub(crate) fn note(&self, add: impl Fn(&mut Reads)) {
        self.watches().for_each(|watch| watch.reads.lock().iter_mut().for_each(&add));
    }

    /// For a value that was made from `earlier`, and is now used again.
    pub(crate) fn note_all(&self, earlier: &Reads) {
        self.note(|reads| {
            for (path, mark) in &earlier.files {
                reads.files.entry(path.clone()).or_insert(*mark);
            }
            reads.questions.extend(earlier.questions.iter().cloned());
            reads.history |= earlier.history;
            reads.has_failed |= earlier.has_failed;
        });
    }

    pub(crate) fn note_file(&self, entry: &Entry, mark: impl FnOnce() -> Mark) {
        let lacks = |reads: &Reads| !reads.files.contains_key(&entry.path);
        if self.watches().any(|watch| watch.reads.lock().as_ref().is_some_and(lacks)) {
            let mark = mark();
            self.note(|reads| _ = reads.files.entry(entry.path.clone()).or_insert(mark));
        }
    }

    pub(super) fn reading<T>(
        &self,
        entry: &Entry,
        read: impl FnOnce() -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        self.note_file(entry, || self.mark_or_hash(entry));
        read().inspect_err(|error| {
            self.note(|reads| reads.has_failed |= matches!(error, ReadError::Io(_)));
        })
    }

    fn watches(&self) -> impl Iterator<Item = &Watch> {
        std::iter::successors(self.watch.as_deref(), |watch| watch.outer.as_deref())
    }
}
