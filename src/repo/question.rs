//! Questions that are cheaper to ask again than to count all that they read as a premise.

use serde::{Deserialize, Serialize};

use crate::store::CacheKey;
use crate::tree::Tree;

/// With the answer that it had.
#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    Branches(Option<Vec<String>>),
    Search(CodeSearch),
}

/// A search of all the code. Only the files that have changed since need to be searched again.
#[derive(Serialize, Deserialize)]
pub(super) struct CodeSearch {
    pub(super) sought: Sought,
    /// Names the marks of all files in the cache.
    pub(super) marks: CacheKey,
    /// The files in which it found something, by their places, each with a hash of that.
    pub(super) found: Vec<(usize, CacheKey)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Sought {
    Names(Vec<String>),
    Paths(Vec<String>),
}

impl Question {
    /// Tells the tree's watches.
    pub(super) fn note(&self, tree: &Tree) {
        match postcard::to_stdvec(self) {
            Ok(written) => tree.note(|reads| _ = reads.questions.insert(written[..].into())),
            Err(_) => tree.note(|reads| reads.has_failed = true),
        }
    }
}
