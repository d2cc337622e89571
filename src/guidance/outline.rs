//! Which files are guidance. Unlike their texts, this is cheap to keep between runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::skipped::Skipped;
use crate::repo::Repo;
use crate::source::Globs;
use crate::store::{Cache, CacheKey};
use crate::tree::{Reads, Tree};

/// Tells in which layer a file is, by its real path. One can be in both.
pub(crate) trait Layers {
    fn is_guidance(&self, path: &str) -> bool;
    fn is_code(&self, path: &str) -> bool;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Whether each document is code as well.
    pub(crate) documents: BTreeMap<String, bool>,
    pub(crate) skipped: Skipped,
}

impl Outline {
    /// `make` gives the outline of the tree's AI layer, and what that was made from.
    pub(super) fn recall_or<'r>(
        tree: &Tree,
        cache: &Cache,
        settings: (&Globs, u64),
        make: impl FnOnce() -> (Self, &'r Reads),
    ) -> Self {
        let key = CacheKey::of_value(&("outline", settings.0.patterns(), settings.1));
        let tree = tree.watched();
        Repo::new(&tree, cache).recall_or(key, || {
            let (outline, reads) = make();
            tree.note_all(reads);
            outline
        })
    }
}

impl Layers for Outline {
    fn is_guidance(&self, path: &str) -> bool {
        self.documents.contains_key(path)
    }

    fn is_code(&self, path: &str) -> bool {
        self.documents.get(path).is_none_or(|is_code| *is_code)
    }
}
