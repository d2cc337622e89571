//! The AI layer: the files that instruct a coding agent.

pub(crate) mod claims;
mod classify;
mod discover;
mod document;
pub(crate) mod front_matter;
mod invocation;
mod loading;
mod outline;
mod plugins;
mod pointers;
mod renamed;
mod role;
mod skipped;
mod texts;
pub(crate) mod tools;
pub(crate) mod wiring;

use std::cell::OnceCell;
use std::collections::HashMap;

pub(crate) use document::{Document, DocumentKind, Flaw};
pub(crate) use invocation::{Invocation, Runs};
pub(crate) use loading::Loader;
pub(crate) use outline::{Layers, Outline};
pub(crate) use pointers::Slip;
pub(crate) use role::{Kind, Role, Tool};

use self::loading::Uses;
use self::skipped::Skipped;
use crate::parse::markdown;
use crate::repo::Repo;
use crate::source::{Globs, RelPath};
use crate::store::Cache;
use crate::tree::{Reads, Tree};

/// All the guidance of one tree.
#[derive(Default)]
pub(crate) struct AiLayer {
    /// Sorted by path. A file that symlinks give several names is here once.
    documents: Vec<Document>,
    by_path: HashMap<String, usize>,
    uses: Uses,
    skipped: Skipped,
    /// What it was made from.
    pub(crate) reads: Reads,
}

impl AiLayer {
    /// `configured` names more guidance. Files over `max_file_size` are listed without their text.
    pub(crate) fn of(tree: &Tree, configured: &Globs, max_file_size: u64) -> Self {
        let tree = &tree.watched();
        let (documents, skipped) =
            discover::documents(&Repo::new(tree, &Cache::off()), configured, max_file_size);
        let paths = documents.iter().map(|document| document.path.to_string());
        let (by_path, uses) = (paths.zip(0..).collect(), Uses::of(tree, &documents));
        Self { documents, by_path, uses, skipped, reads: tree.end_watch().unwrap_or_default() }
    }

    /// Which files are guidance, without reading them again while none has changed.
    pub(crate) fn outline(
        tree: &Tree,
        cache: &Cache,
        configured: &Globs,
        max_file_size: u64,
    ) -> Outline {
        let layer = OnceCell::new();
        let make = || layer.get_or_init(|| Self::of(&tree.unwatched(), configured, max_file_size));
        Self::outline_of(tree, cache, (configured, max_file_size), make)
    }

    /// The outline of the layer that `make` gives, which is called only if the cache has none.
    pub(crate) fn outline_of<'l>(
        tree: &Tree,
        cache: &Cache,
        (configured, max_file_size): (&Globs, u64),
        make: impl FnOnce() -> &'l Self,
    ) -> Outline {
        Outline::recall_or(tree, cache, (configured, max_file_size), || {
            let layer = make();
            let paths = layer.documents.iter().map(|document| document.path.as_str());
            let documents = paths.map(|path| (path.to_owned(), layer.is_code(path))).collect();
            (Outline { documents, skipped: layer.skipped.clone() }, &layer.reads)
        })
    }

    pub(crate) fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// The document of this real path.
    pub(crate) fn get(&self, path: &str) -> Option<&Document> {
        self.documents.get(*self.by_path.get(path)?)
    }

    /// Whether the file is in the code layer. An import shows a source or data file to the agent,
    /// and so puts it in both layers.
    pub(crate) fn is_code(&self, path: &str) -> bool {
        self.get(path).is_none_or(|document| {
            document.kind() == Kind::Imported && !markdown::is_markdown(path)
        })
    }

    /// Each document of this kind, once for every role in which it is one.
    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (&Document, &Role)> {
        self.documents.iter().flat_map(move |document| {
            let roles = document.roles.iter().filter(move |role| role.kind == kind);
            roles.map(move |role| (document, role))
        })
    }

    /// The files that the skill at `skill` bundles, without its SKILL.md.
    pub(crate) fn bundle<'a>(&'a self, skill: &'a RelPath) -> impl Iterator<Item = &'a Document> {
        let prefix = skill.strip_suffix("SKILL.md").unwrap_or(skill);
        let start = self.documents.partition_point(|document| *document.path < *prefix);
        let below = self.documents[start..].iter();
        below.take_while(move |document| document.path.starts_with(prefix)).filter(
            move |document| document.is(Kind::SkillFile) && document.owner.as_ref() == Some(skill),
        )
    }
}

impl Layers for AiLayer {
    fn is_guidance(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    fn is_code(&self, path: &str) -> bool {
        self.is_code(path)
    }
}
