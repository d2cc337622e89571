//! A set of files to scan: the work tree, the index, a commit, or an overlay in memory.

mod disk;
pub(crate) mod limits;
mod links;
mod read;
mod root;
mod stamp;
mod tracked;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use disk::files_on_disk;
pub(crate) use links::Found;
pub(crate) use read::{ReadError, ensure_text, read_file};
pub(crate) use root::{CONFIG_FILE, Root};
pub(crate) use stamp::{Mark, State};
pub(crate) use watch::Reads;

use crate::finding::Problem;
use crate::git::{Blobs, Git, GitError, Listed, Mode};
use crate::source::{RelPath, path};
use crate::store::{Cache, CacheKey};

const MAX_LINK_TARGET_LEN: u64 = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    /// Sorted by path.
    entries: Arc<Vec<Entry>>,
    /// The folder that holds the files, when they are on disk.
    folder: Option<PathBuf>,
    git: Option<Git>,
    blobs: Option<Arc<Blobs>>,
    /// The commit whose files these are.
    commit: Option<String>,
    problems: Vec<Problem>,
    /// [`Tree::listing`], once it is known.
    listing: Arc<OnceLock<Mark>>,
    /// [`Tree::head_commit`], once it is known.
    head: Arc<OnceLock<Option<String>>>,
    watch: Option<Arc<watch::Watch>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) path: RelPath,
    pub(crate) kind: Kind,
    /// The other names under which symlinks reach this file.
    pub(crate) aliases: Vec<RelPath>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File(Content),
    /// A symlink, with its target as written.
    Link(String),
    /// A submodule or nested repository, which is not entered.
    Nested,
    /// A FIFO, socket or device, which is never opened.
    Special,
    /// Tracked, but left out by a sparse checkout.
    Sparse,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// With its state when it was listed, unless that cannot stand for its content.
    Disk(Option<State>),
    Blob(Arc<str>),
    Memory(Arc<[u8]>),
}

impl Entry {
    pub(crate) fn new(path: RelPath, kind: Kind) -> Self {
        Self { path, kind, aliases: Vec::new() }
    }

    pub(crate) fn in_memory(path: &str, bytes: &[u8]) -> Self {
        Self::new(path.into(), Kind::File(Content::Memory(bytes.into())))
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self.kind, Kind::File(_))
    }

    /// The file's own path, then its aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &RelPath> {
        std::iter::once(&self.path).chain(&self.aliases)
    }
}

impl Tree {
    /// What git tracks plus what it does not ignore; outside git, a walk that obeys ignore files.
    pub(crate) fn work_tree(root: &Root) -> Self {
        let (entries, problems) = disk::list(root);
        Self {
            entries: entries.into(),
            folder: Some(root.folder.clone()),
            git: root.git.clone(),
            problems,
            ..Self::default()
        }
        .finish()
    }

    /// One file of the work tree, which spares listing the others. `None` unless git lists it.
    pub(crate) fn of_file(root: &Root, path: &RelPath) -> Option<Self> {
        let metadata =
            path.under(&root.folder).symlink_metadata().ok().filter(|it| it.is_file())?;
        let entry = Entry::new(path.clone(), Kind::File(Content::Disk(State::of(&metadata))));
        root.git.as_ref()?.lists(path).ok()?.then(|| Self {
            entries: vec![entry].into(),
            folder: Some(root.folder.clone()),
            ..Self::default()
        })
    }

    pub(crate) fn commit(git: &Git, commit: &str) -> Result<Self, GitError> {
        Ok(Self { commit: Some(commit.to_owned()), ..Self::stored(git, git.commit_files(commit)?) })
    }

    /// The same, for a commit that is given by its id, and is likely to be asked for again.
    pub(crate) fn cached_commit(git: &Git, id: &str, cache: &Cache) -> Result<Self, GitError> {
        let key = CacheKey::of_value(&("commit", id, git.prefix()));
        let list = || git.commit_files(id).inspect(|files| cache.put(key, files));
        let files = cache.get(key).map_or_else(list, Ok)?;
        Ok(Self { commit: Some(id.to_owned()), ..Self::stored(git, files) })
    }

    /// The content that is staged for the next commit.
    pub(crate) fn index(git: &Git) -> Result<Self, GitError> {
        Ok(Self::stored(git, git.index_files()?))
    }

    fn stored(git: &Git, files: Vec<Listed>) -> Self {
        let blobs = Blobs::new(git);
        let entry = |file: Listed| {
            let kind = match file.mode {
                Mode::File => Kind::File(Content::Blob(file.object.into())),
                Mode::Submodule => Kind::Nested,
                Mode::Symlink => match blobs.read(&file.object, MAX_LINK_TARGET_LEN) {
                    Ok(target) => Kind::Link(String::from_utf8_lossy(&target).into_owned()),
                    Err(_) => Kind::Sparse,
                },
            };
            Entry::new(file.path, kind)
        };
        Self {
            entries: Arc::new(files.into_iter().map(entry).collect()),
            git: Some(git.clone()),
            blobs: Some(Arc::new(blobs)),
            ..Self::default()
        }
        .finish()
    }

    /// This tree with `changes` added or put in place of the files of the same path.
    pub(crate) fn overlay(&self, changes: impl IntoIterator<Item = Entry>) -> Self {
        let mut changes: HashMap<_, _> =
            changes.into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        let mut tree = self.clone();
        for entry in tree.entries_mut() {
            entry.aliases.clear();
            if let Some(changed) = changes.remove(&entry.path) {
                *entry = changed;
            }
        }
        tree.entries_mut().extend(changes.into_values());
        tree.finish()
    }

    /// This tree without the entries at `paths`.
    pub(crate) fn without(mut self, mut paths: Vec<&RelPath>) -> Self {
        paths.sort_unstable();
        self.entries_mut().retain(|entry| paths.binary_search(&&entry.path).is_err());
        self
    }

    /// This tree with `files` in place of the nested repository at `folder`.
    pub(crate) fn with_nested(&self, folder: &str, files: Vec<Entry>) -> Self {
        let mut tree = self.clone();
        tree.entries_mut().retain(|entry| entry.path.as_str() != folder);
        tree.overlay(files)
    }

    /// This tree, reading from `other`'s folder the files that are not among the sorted `changed`.
    /// That is much faster than asking git for each.
    pub(crate) fn borrowing(mut self, other: &Self, changed: &[RelPath]) -> Self {
        let mut twins = other.entries.iter().peekable();
        for entry in self.entries_mut().iter_mut().filter(|entry| entry.is_file()) {
            while twins.next_if(|twin| twin.path < entry.path).is_some() {}
            let twin = twins.next_if(|twin| twin.path == entry.path);
            if let Some(twin) = twin.filter(|_| changed.binary_search(&entry.path).is_err()) {
                entry.kind = twin.kind.clone();
            }
        }
        self.folder.clone_from(&other.folder);
        self
    }

    fn finish(mut self) -> Self {
        self.entries_mut().sort_by(|a, b| a.path.cmp(&b.path));
        self.entries_mut().dedup_by(|a, b| a.path == b.path);
        self.attach_aliases();
        self
    }

    fn entries_mut(&mut self) -> &mut Vec<Entry> {
        if self.listing.get().is_some() || Arc::strong_count(&self.listing) > 1 {
            self.listing = Arc::default();
        }
        Arc::make_mut(&mut self.entries)
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry of exactly this path; [`Tree::resolve`] follows symlinks.
    pub(crate) fn get(&self, path: &str) -> Option<&Entry> {
        let index = self.entries.partition_point(|entry| entry.path.as_str() < path);
        self.entries.get(index).filter(|entry| entry.path.as_str() == path)
    }

    /// The entries at any depth below `folder`.
    pub(crate) fn below(&self, folder: &str) -> &[Entry] {
        &self.entries[self.range_below(folder)]
    }

    fn range_below(&self, folder: &str) -> std::ops::Range<usize> {
        if folder.is_empty() {
            return 0..self.entries.len();
        }
        let prefix = format!("{folder}/");
        let start = self.entries.partition_point(|entry| *entry.path < *prefix);
        start
            ..start
                + self.entries[start..]
                    .partition_point(|entry| path::is_within(&entry.path, folder))
    }

    /// The folder on disk, for the work tree and overlays of it.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The commit whose files these are.
    pub(crate) fn commit_id(&self) -> Option<&str> {
        self.commit.as_deref()
    }

    /// The repository and the revision whose history led to these files.
    pub(crate) fn history(&self) -> Option<(&Git, &str)> {
        self.note(|reads| reads.history = true);
        Some((self.git.as_ref()?, self.commit.as_deref().unwrap_or("HEAD")))
    }

    /// The id of that revision. `None` outside git, and before the first commit.
    pub(crate) fn head_commit(&self) -> Result<Option<(&Git, &str)>, GitError> {
        let Some((git, revision)) = self.history() else { return Ok(None) };
        let id = match self.head.get() {
            Some(id) => id,
            None => {
                let is_id =
                    revision.len() >= 40 && revision.bytes().all(|it| it.is_ascii_hexdigit());
                let id = if is_id { Some(revision.to_owned()) } else { git.commit_id(revision)? };
                self.head.get_or_init(|| id)
            }
        };
        Ok(id.as_deref().map(|id| (git, id)))
    }

    pub(crate) fn add_problem(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// What went wrong while the files were listed.
    pub(crate) fn problems(&self) -> &[Problem] {
        &self.problems
    }
}
