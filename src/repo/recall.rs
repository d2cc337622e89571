//! Keeps a result in the cache together with all that it was derived from, and gives it back while
//! none of that has changed.
//!
//! The work is done on a watched tree. Its watch has seen everything since it began, so a result
//! also rests on what earlier work read and left in a memo.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::model::Repo;
use super::question::Question;
use super::symbols;
use crate::store::CacheKey;
use crate::tree::{Content, Kind, Mark, Tree};

/// The work tree, the index and a base or two may each need their own.
const MAX_VERSIONS: usize = 8;

/// Names some premises in the cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Witness(CacheKey);

#[derive(Serialize, Deserialize)]
struct Premises {
    listing: Mark,
    /// By their places in the listing, and sorted.
    files: Vec<usize>,
    /// Of the marks of those files.
    content: CacheKey,
    /// The head commit, where history was asked.
    head: Option<Option<String>>,
    questions: Vec<Vec<u8>>,
}

#[derive(Default)]
struct Judged(Mutex<HashMap<Witness, bool>>);

/// Many premises share a question.
#[derive(Default)]
struct Answered(Mutex<HashMap<Vec<u8>, bool>>);

impl Repo<'_> {
    /// The value of `work`, which rests on the watched tree and on what `key` covers.
    pub(crate) fn recall_or<T: Serialize + DeserializeOwned>(
        &self,
        key: CacheKey,
        work: impl FnOnce() -> T,
    ) -> T {
        self.recall(key, |_| key).unwrap_or_else(|| {
            let value = work();
            self.keep(key, (0, key), &value);
            value
        })
    }

    /// What was kept under `key`, if it still holds. `inputs` gives the values of those further
    /// inputs that [`Repo::keep`] was told had been used.
    pub(crate) fn recall<T: DeserializeOwned>(
        &self,
        key: CacheKey,
        inputs: impl Fn(u8) -> CacheKey,
    ) -> Option<T> {
        let key_of_all = self.cache.is_on().then(|| self.versions_key(key))?;
        let mut versions: Vec<(Witness, u8)> = self.cache.get(key_of_all)?;
        let value = |&(witness, used): &(Witness, u8)| {
            self.holds(witness).then(|| self.cache.get(value_key(key, witness, inputs(used))))?
        };
        let (at, value) =
            versions.iter().enumerate().find_map(|(at, it)| Some((at, value(it)?)))?;
        // The base's version must outlast those of the edits.
        if at >= MAX_VERSIONS / 2 {
            versions[..=at].rotate_right(1);
            self.cache.put(key_of_all, &versions);
        }
        Some(value)
    }

    /// Keeps `value`, which also rests on the inputs that `used` stands for.
    pub(crate) fn keep(
        &self,
        key: CacheKey,
        (used, inputs): (u8, CacheKey),
        value: &impl Serialize,
    ) {
        let Some(witness) = self.witness() else { return };
        let mut versions: Vec<(Witness, u8)> =
            self.cache.get(self.versions_key(key)).unwrap_or_default();
        versions.retain(|version| *version != (witness, used));
        versions.insert(0, (witness, used));
        versions.truncate(MAX_VERSIONS);
        self.cache.put(self.versions_key(key), &versions);
        self.cache.put(value_key(key, witness, inputs), value);
    }

    fn versions_key(&self, key: CacheKey) -> CacheKey {
        CacheKey::of(&[b"versions", &key.bytes(), &self.tree.listing()])
    }

    /// Stores all that the tree's watch has seen. `None` if another run could find otherwise with the
    /// same files: a read failed, a file changed meanwhile, or history was incomplete.
    pub(crate) fn witness(&self) -> Option<Witness> {
        let reads =
            self.cache.is_on().then(|| self.tree.reads())?.filter(|reads| !reads.has_failed)?;
        let (tree, mut files) = (self.tree, Vec::new());
        for (path, mark) in &reads.files {
            let at = tree.entries().binary_search_by(|entry| entry.path.cmp(path)).ok()?;
            // An unsaved text or a proposed repair is seldom seen twice.
            if matches!(tree.entries()[at].kind, Kind::File(Content::Memory(_))) {
                return None;
            }
            files.push((at, *mark));
        }
        files.sort_unstable();
        let (files, marks): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let premises = Premises {
            listing: tree.listing(),
            content: content_of(tree, &files)
                .filter(|now| *now == CacheKey::of(&[marks.as_flattened()]))?,
            files,
            head: if reads.history { Some(head_of(tree)?) } else { None },
            questions: reads.questions.iter().map(|question| question.to_vec()).collect(),
        };
        let key = CacheKey::of_value(&premises);
        if self.cache.get::<()>(key).is_none() {
            self.cache.put(key, &premises);
        }
        Some(Witness(key))
    }

    /// Whether the premises are as they were. Whoever watches from further out then rests on them too.
    pub(crate) fn holds(&self, witness: Witness) -> bool {
        let judged = self.memo(Judged::default);
        let mut judged = judged.0.lock();
        *judged.entry(witness).or_insert_with(|| {
            let premises = self.cache.get(witness.0).filter(|premises| self.are_true(premises));
            premises.inspect(|premises| pass_on(&self.tree.outer(), premises)).is_some()
        })
    }

    fn are_true(&self, premises: &Premises) -> bool {
        let tree = self.tree.unwatched();
        let (answered, repo) = (self.memo(Answered::default), Repo::new(&tree, self.cache));
        let is_answered_alike = |written: &Vec<u8>| {
            let ask = || postcard::from_bytes(written).is_ok_and(|it| repo.answers_alike(&it));
            *answered.0.lock().entry(written.clone()).or_insert_with(ask)
        };
        premises.listing == tree.listing()
            && content_of(&tree, &premises.files) == Some(premises.content)
            && (premises.head.is_none() || head_of(&tree) == premises.head)
            && premises.questions.iter().all(is_answered_alike)
    }

    fn answers_alike(&self, question: &Question) -> bool {
        match question {
            Question::Branches(names) => self.history().branches() == *names,
            Question::Search(search) => symbols::finds_the_same(self, search),
        }
    }
}

fn pass_on(tree: &Tree, premises: &Premises) {
    if tree.is_watched() {
        let entries = premises.files.iter().filter_map(|&at| tree.entries().get(at));
        entries.for_each(|entry| tree.note_file(entry, || tree.mark_or_hash(entry)));
        tree.note(|reads| {
            reads.history |= premises.head.is_some();
            reads.questions.extend(premises.questions.iter().map(|it| Arc::from(&it[..])));
        });
    }
}

fn content_of(tree: &Tree, files: &[usize]) -> Option<CacheKey> {
    let mark = |&at: &usize| Some(tree.mark_or_hash(tree.entries().get(at)?));
    let marks: Vec<Mark> = files.iter().map(mark).collect::<Option<_>>()?;
    Some(CacheKey::of(&[marks.as_flattened()]))
}

/// `None` if git fails.
fn head_of(tree: &Tree) -> Option<Option<String>> {
    Some(tree.head_commit().ok()?.map(|(_, id)| id.to_owned()))
}

fn value_key(key: CacheKey, witness: Witness, inputs: CacheKey) -> CacheKey {
    CacheKey::of(&[&key.bytes(), &witness.0.bytes(), &inputs.bytes()])
}
