//! The tree as resolvers see it: files by path, and manifests that are parsed once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::finding::{Problem, ProblemKind};
use crate::parse::data::{self, Node};
use crate::source::{Source, path};
use crate::tree::{Entry, Found, Kind, Tree};

/// An index into [`Tree::entries`].
pub(crate) type FileId = usize;

pub(super) struct Files<'a> {
    tree: &'a Tree,
    max_file_size: u64,
    has_links: bool,
    documents: Mutex<HashMap<FileId, Option<Arc<Node>>>>,
    faults: Mutex<Vec<(FileId, String)>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(tree: &'a Tree, max_file_size: u64) -> Self {
        let has_links = tree.entries().iter().any(|entry| matches!(entry.kind, Kind::Link(_)));
        Self {
            tree,
            max_file_size,
            has_links,
            documents: Mutex::default(),
            faults: Mutex::default(),
        }
    }

    pub(super) fn path(&self, file: FileId) -> &'a str {
        &self.tree.entries()[file].path
    }

    /// The file that `relative` names from `folder`, through any symlinks.
    pub(super) fn find(&self, folder: &str, relative: &str) -> Option<FileId> {
        let path = path::join(folder, relative)?;
        let entry = match self.tree.get(&path) {
            Some(entry) if !matches!(entry.kind, Kind::Link(_)) => entry,
            _ if !self.has_links => return None,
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

    /// Every file with one of these names.
    pub(super) fn named(&self, names: &[&str]) -> Vec<FileId> {
        let is_wanted =
            |entry: &Entry| entry.is_file() && names.contains(&path::file_name(&entry.path));
        let entries = self.tree.entries().iter().enumerate();
        entries.filter(|(_, entry)| is_wanted(entry)).map(|(file, _)| file).collect()
    }

    fn id(&self, entry: &Entry) -> FileId {
        self.tree.entries().partition_point(|other| other.path < entry.path)
    }

    pub(super) fn source(&self, file: FileId) -> Option<Source> {
        let source = self.tree.source(&self.tree.entries()[file], self.max_file_size);
        source.map_err(|error| self.error(file, error.to_string())).ok()
    }

    /// A TOML, YAML or JSON file, by its extension.
    pub(super) fn document(&self, file: FileId) -> Option<Arc<Node>> {
        let mut documents = self.documents.lock().unwrap_or_else(PoisonError::into_inner);
        documents.entry(file).or_insert_with(|| self.parse(file).map(Arc::new)).clone()
    }

    fn parse(&self, file: FileId) -> Option<Node> {
        let source = self.source(file)?;
        let parsed = match path::extension(self.path(file)) {
            Some("toml") => data::parse_toml(source.text()).map(Some),
            Some("yaml") => data::parse_yaml(source.text()).map(|all| all.into_iter().next()),
            _ => data::parse_json(source.text()).map(Some),
        };
        parsed.unwrap_or_else(|error| {
            let line = source.position(error.span.start).line;
            self.error(file, format!("line {line}: {}", error.message));
            None
        })
    }

    pub(super) fn error(&self, file: FileId, cause: String) {
        self.faults.lock().unwrap_or_else(PoisonError::into_inner).push((file, cause));
    }

    pub(super) fn into_problems(self) -> Vec<Problem> {
        let problem = |(file, cause): (FileId, String)| {
            let message = format!(
                "imports that depend on this file may be missed until it is fixed: {cause}"
            );
            Problem::at(&self.tree.entries()[file].path, ProblemKind::SyntaxError, message)
        };
        let faults = self.faults.into_inner().unwrap_or_else(PoisonError::into_inner);
        faults.into_iter().map(problem).collect()
    }
}

/// The value at a path of keys.
pub(super) fn at<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    keys.iter().try_fold(node, |node, key| node.get(key))
}

/// A string, or the strings of a list.
pub(super) fn strings(node: Option<&Node>) -> Vec<&str> {
    node.into_iter().flat_map(Node::strings).map(|it| it.0).collect()
}
