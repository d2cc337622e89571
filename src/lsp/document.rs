//! The files that the editor has open, and their URIs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Uri;
use url::Url;

use super::text::Text;
use crate::session::{Buffer, Editing, Opened, Options, Place};
use crate::source::RelPath;

/// One version of an open file.
#[derive(Clone)]
pub(super) struct Document {
    /// As the editor spells it.
    pub(super) uri: Uri,
    pub(super) version: i32,
    pub(super) text: Text,
    /// `None` for what is no file, or belongs to no project.
    pub(super) place: Option<Place>,
    /// Higher for a later change, across all files.
    pub(super) sequence: u64,
}

impl Document {
    pub(super) fn root(&self) -> Option<&PathBuf> {
        self.place.as_ref().map(|place| &place.root)
    }

    pub(super) fn path(&self) -> Option<&RelPath> {
        self.place.as_ref().map(|place| &place.path)
    }
}

pub(super) fn place_of(uri: &Uri) -> Option<Place> {
    Place::of(&file_of(uri)?)
}

fn file_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// The open files of one project, at one moment.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) root: PathBuf,
    /// The one that changed last comes last.
    pub(super) documents: Vec<Arc<Document>>,
}

impl Snapshot {
    pub(super) fn new<'a>(root: &Path, all: impl Iterator<Item = &'a Arc<Document>>) -> Self {
        let own = all.filter(|document| document.root().is_some_and(|own| own == root));
        let mut documents: Vec<_> = own.cloned().collect();
        documents.sort_by_key(|document| document.sequence);
        Self { root: root.to_owned(), documents }
    }

    pub(super) fn open(&self, options: &Options) -> Opened {
        let texts = self.documents.iter().filter_map(|it| Some((it.path()?, it.text.raw())));
        let texts: BTreeMap<_, _> = texts.collect();
        let buffers: Vec<_> = texts.into_iter().map(|(path, text)| Buffer { path, text }).collect();
        Editing::open(&self.root, &buffers, options)
    }

    /// The document whose text counts. A symlink lets one file be open under two names.
    pub(super) fn at(&self, path: &RelPath) -> Option<&Arc<Document>> {
        self.documents.iter().rfind(|document| document.path() == Some(path))
    }

    /// The URI of a file of the project, through the symlinks by which the editor reaches the root.
    pub(super) fn uri(&self, path: &RelPath) -> Option<Uri> {
        if let Some(document) = self.at(path) {
            return Some(document.uri.clone());
        }
        let as_opened = |document: &Arc<Document>| {
            let is_root = |it: &&Path| it.canonicalize().is_ok_and(|real| real == self.root);
            file_of(&document.uri)?.ancestors().find(is_root).map(Path::to_owned)
        };
        let root = self.documents.iter().find_map(as_opened).unwrap_or_else(|| self.root.clone());
        Url::from_file_path(path.under(&root)).ok().map(|url| Uri(url.into()))
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.documents.iter().map(Arc::as_ptr).eq(other.documents.iter().map(Arc::as_ptr))
    }
}
