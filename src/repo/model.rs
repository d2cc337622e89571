//! The handle through which all questions about one tree are asked.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::store::Cache;
use crate::tree::Tree;

/// Making one costs nothing. Each question reads only what it needs, and remembers it.
pub(crate) struct Repo<'a> {
    pub(crate) tree: &'a Tree,
    /// Keeps facts between runs, by the content that they were derived from.
    pub(crate) cache: &'a Cache,
    memos: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl<'a> Repo<'a> {
    pub(crate) fn new(tree: &'a Tree, cache: &'a Cache) -> Self {
        Self { tree, cache, memos: Mutex::default() }
    }

    /// This tree's one `T`, if it has been built.
    pub(super) fn remembered<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.memos.lock().get(&TypeId::of::<T>()).cloned()?.downcast().ok()
    }

    /// This tree's one `T`, built when first needed. No lock is held meanwhile, since `build` may
    /// work in parallel: two threads may both build it, and the first to finish wins.
    pub(crate) fn memo<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> Arc<T> {
        self.remembered().unwrap_or_else(|| {
            let built = Arc::new(build());
            let mut memos = self.memos.lock();
            let kept = memos.entry(TypeId::of::<T>()).or_insert_with(|| built.clone());
            Arc::clone(kept).downcast().unwrap_or(built)
        })
    }
}
