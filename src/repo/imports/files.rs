//! The tree as one look-up sees it: files by path, and the manifests and settings among them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};

use super::model::FileId;
use crate::parse::data::Node;
use crate::parse::manifest::ManifestFormat;
use crate::repo::packages::{self, ManifestFile};
use crate::repo::{Answer, Repo, Unknown};
use crate::source::path;
use crate::tree::{Entry, Found, Kind, Tree};

/// A look-up goes on past what it cannot read, and returns those unknowns with its result.
pub(super) struct Files<'a> {
    pub(super) repo: &'a Repo<'a>,
    tree: &'a Tree,
    memo: Arc<Memo>,
    unknowns: RefCell<BTreeSet<Unknown>>,
}

/// What all look-ups in one tree share.
struct Memo {
    links: HashSet<String>,
    /// The repository remembers these too, but by path, which is slow to ask for each import.
    manifests: ByFile<ManifestFile>,
    settings: ByFile<Node>,
}

type ByFile<T> = RwLock<HashMap<FileId, Answer<Option<Arc<T>>>>>;

/// Something that is worked out once for many look-ups.
pub(super) struct Index<T> {
    pub(super) value: T,
    pub(super) unknowns: Arc<[Unknown]>,
}

impl<T> Index<T> {
    pub(super) fn of(repo: &Repo<'_>, build: impl FnOnce(&Files<'_>) -> T) -> Self {
        let files = Files::new(repo);
        Self { value: build(&files), unknowns: files.into_unknowns().into() }
    }
}

impl<T> std::ops::Deref for Index<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// The indexes of one type, by the file or the folder that each is about.
struct ByPath<T>(Mutex<HashMap<String, Arc<Slot<T>>>>);

type Slot<T> = OnceLock<Arc<Index<T>>>;

impl<'a> Files<'a> {
    pub(super) fn new(repo: &'a Repo<'a>) -> Self {
        let tree = repo.tree;
        let memo = repo.memo(|| Memo {
            links: (tree.entries().iter())
                .filter(|entry| matches!(entry.kind, Kind::Link(_)))
                .map(|entry| entry.path.to_string())
                .collect(),
            manifests: RwLock::default(),
            settings: RwLock::default(),
        });
        Self { repo, tree, memo, unknowns: RefCell::default() }
    }

    pub(super) fn path(&self, file: FileId) -> &'a str {
        &self.tree.entries()[file].path
    }

    /// The file that `relative` names from `folder`, through any symlinks.
    pub(super) fn find(&self, folder: &str, relative: &str) -> Option<FileId> {
        let path = path::join(folder, relative)?;
        let entry = match self.tree.get(&path) {
            Some(entry) if !matches!(entry.kind, Kind::Link(_)) => entry,
            None if !path::ancestors(&path).any(|it| self.memo.links.contains(it)) => return None,
            _ => match self.tree.resolve(&path) {
                Found::Entry(entry) => entry,
                _ => return None,
            },
        };
        matches!(entry.kind, Kind::File(_) | Kind::Sparse).then(|| self.id(entry))
    }

    pub(super) fn has(&self, folder: &str, relative: &str) -> bool {
        self.find(folder, relative).is_some()
    }

    pub(super) fn is_folder(&self, folder: &str) -> bool {
        !self.tree.below(folder).is_empty()
    }

    /// The files directly in `folder`.
    pub(super) fn children(&self, folder: &str) -> Vec<FileId> {
        let Found::Folder(folder) = self.tree.resolve(folder) else { return Vec::new() };
        let below = self.tree.below(&folder).iter();
        below
            .filter(|entry| path::parent(&entry.path) == folder)
            .map(|entry| self.id(entry))
            .collect()
    }

    /// The files directly in `folder` whose names begin with `start`.
    pub(super) fn starting(&self, folder: &str, start: &str) -> Vec<FileId> {
        let (entries, start) = (self.tree.entries(), path::join(folder, start).unwrap_or_default());
        (entries.partition_point(|entry| *entry.path < *start)..entries.len())
            .take_while(|&file| self.path(file).starts_with(&start))
            .filter(|&file| path::parent(self.path(file)) == folder)
            .collect()
    }

    /// The tree's one `T` for `path`. Its unknowns count for each look-up that asks.
    pub(super) fn shared<T: Send + Sync + 'static>(
        &self,
        path: &str,
        build: impl FnOnce(&Files<'_>) -> T,
    ) -> Arc<Index<T>> {
        let all = self.repo.memo(|| ByPath::<T>(Mutex::default()));
        let slot = all.0.lock().entry(path.to_owned()).or_default().clone();
        let index = slot.get_or_init(|| Arc::new(Index::of(self.repo, build))).clone();
        index.unknowns.iter().for_each(|unknown| self.note(unknown.clone()));
        index
    }

    /// Every file with one of these names.
    pub(super) fn named(&self, names: &[&str]) -> Vec<FileId> {
        let is_wanted = |entry: &Entry| {
            matches!(entry.kind, Kind::File(_) | Kind::Sparse)
                && names.contains(&path::file_name(&entry.path))
        };
        let entries = self.tree.entries().iter().enumerate();
        entries.filter(|(_, entry)| is_wanted(entry)).map(|(file, _)| file).collect()
    }

    fn id(&self, entry: &Entry) -> FileId {
        self.tree.entries().partition_point(|other| other.path < entry.path)
    }

    /// `None` also when it cannot be read, which is now among the unknowns.
    pub(super) fn manifest(&self, file: FileId) -> Option<Arc<ManifestFile>> {
        self.remember(&self.memo.manifests, file, || {
            let mut names = self.tree.entries()[file].names();
            let name = names.find(|name| ManifestFormat::of(name).is_some());
            name.map_or(Ok(None), |name| self.repo.manifest(name))
        })
    }

    /// The same for a file such as tsconfig.json.
    pub(super) fn settings(&self, file: FileId) -> Option<Arc<Node>> {
        self.remember(&self.memo.settings, file, || {
            Ok(packages::read_json(self.repo, self.path(file))?.map(Arc::new))
        })
    }

    fn remember<T>(
        &self,
        memo: &ByFile<T>,
        file: FileId,
        read: impl FnOnce() -> Answer<Option<Arc<T>>>,
    ) -> Option<Arc<T>> {
        let remembered = memo.read().get(&file).cloned();
        self.known(remembered.unwrap_or_else(|| {
            let answer = read();
            memo.write().entry(file).or_insert(answer).clone()
        }))?
    }

    pub(super) fn known<T>(&self, answer: Answer<T>) -> Option<T> {
        answer.map_err(|unknown| self.note(unknown)).ok()
    }

    pub(super) fn note(&self, unknown: Unknown) {
        self.unknowns.borrow_mut().insert(unknown);
    }

    pub(super) fn into_unknowns(self) -> Vec<Unknown> {
        self.unknowns.into_inner().into_iter().collect()
    }
}
