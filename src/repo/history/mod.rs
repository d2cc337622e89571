//! What the repository had when a text was written, and when it lost it.
//!
//! Nothing here compares every commit with the next. Questions look at chosen commits of the
//! first-parent chain, whose *age* is their distance from the head.

mod birth;
mod facts;
mod losses;
mod lost;
mod occasion;
mod paths;
mod symbols;
mod versions;
mod witness;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::facts::Fact;
pub(crate) use self::losses::Loss;
pub(crate) use self::lost::LostPaths;
pub(crate) use self::occasion::{FileEdit, Occasion};
pub(crate) use self::symbols::{Held, Search};
pub(crate) use self::versions::Versions;
use super::question::Question;
use super::{Answer, Repo, Unknown};
use crate::git::{Absent, Commit, Git, GitError, Item, Objects, Timeline};
use crate::source::Source;
use crate::store::{Cache, CacheKey};
use crate::tree::{Tree, limits};

/// How many renames of a document, or of what it names, are followed.
const MAX_RENAMES: usize = 4;

/// A place in a text that names something.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Mention<'a> {
    pub(crate) document: &'a str,
    /// The name as written.
    pub(crate) name: &'a str,
    pub(crate) line: &'a str,
}

/// How a named thing left the repository.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Removal {
    /// The path itself, or the file that held the thing.
    pub(crate) path: String,
    /// `None` when the head commit still has it.
    pub(crate) commit: Option<Commit>,
    /// Its path, or its name, today.
    pub(crate) moved_to: Option<String>,
    /// It got there in one step, all but unchanged, and nothing else could be its successor.
    pub(crate) is_plain_rename: bool,
    /// It was there while the document named it.
    pub(crate) was_true: bool,
    /// It was there when the document first named it.
    pub(crate) was_there_first: bool,
    /// The very line stood before it left, so the line cannot be about its leaving.
    pub(crate) line_is_older: bool,
}

type Memo<K, V> = Mutex<HashMap<K, Arc<OnceLock<V>>>>;
/// A file's path, its object, and whether the other commit lacks the path.
type Difference = (String, Arc<str>, bool);
type Differences = Arc<[Difference]>;

pub(crate) struct History {
    /// `None` outside git, and before the first commit.
    head: Answer<Option<(Git, String)>>,
    past: OnceLock<Answer<Past>>,
    lost: OnceLock<Arc<LostPaths>>,
    /// The gravest reason for which some question found no full answer.
    gap: Mutex<Option<Gap>>,
    /// Its watches must learn of a gap, since a fetch may close that.
    tree: Tree,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    NoCommits,
    Partial,
    Shallow,
    Failed(Unknown),
}

struct Past {
    timeline: Timeline,
    objects: Objects,
    is_shallow: bool,
    /// What it means that an object is absent.
    absence: OnceLock<Gap>,
    texts: Memo<Arc<str>, Result<Arc<Source>, Absent>>,
    differences: Memo<(usize, usize, String), Result<Differences, Absent>>,
}

impl Repo<'_> {
    pub(crate) fn history(&self) -> Arc<History> {
        self.memo(|| History::of(self.tree))
    }

    /// The names of all branches, if this clone has fetched them all.
    pub(crate) fn branches(&self) -> Option<Vec<String>> {
        let names = self.history().branches();
        Question::Branches(names.clone()).note(self.tree);
        names
    }

    /// Why some question found no full answer in a sound clone, if one did not.
    pub(crate) fn history_limit(&self) -> Option<&'static str> {
        match self.remembered::<History>()?.gap.lock().as_ref()? {
            Gap::NoCommits => Some("there are no commits here"),
            Gap::Shallow => Some("this clone is shallow (`git fetch --unshallow` fixes that)"),
            Gap::Partial => {
                Some("this clone lacks old objects (clone without `--filter` to have them)")
            }
            Gap::Failed(_) => None,
        }
    }

    /// Why some question of history failed, if one did: git, or a file that it needed.
    pub(crate) fn history_failure(&self) -> Option<Unknown> {
        match self.remembered::<History>()?.gap.lock().clone()? {
            Gap::Failed(unknown) => Some(unknown),
            _ => None,
        }
    }
}

impl History {
    fn of(tree: &Tree) -> Self {
        let head = tree.head_commit().map_err(Unknown::from);
        let head = head.map(|head| head.map(|(git, id)| (git.clone(), id.to_owned())));
        Self {
            head,
            past: OnceLock::new(),
            lost: OnceLock::new(),
            gap: Mutex::default(),
            tree: tree.clone(),
        }
    }

    /// Notes `gap`, and gives no answer.
    fn widen<T>(&self, gap: Gap) -> Option<T> {
        self.tree.note(|reads| reads.has_failed |= gap != Gap::NoCommits);
        widen(&self.gap, gap)
    }

    /// The first of `items` that passes `test`, which is about the tree and so cannot be cached.
    fn first<T>(&self, items: Vec<T>, test: impl Fn(&T) -> Answer<bool>) -> Option<T> {
        for item in items {
            match test(&item) {
                Ok(true) => return Some(item),
                Ok(false) => {}
                Err(unknown) => return self.widen(Gap::Failed(unknown)),
            }
        }
        None
    }

    /// Answers `question` through `work`, or from the cache, which holds full answers by commit.
    fn ask<T: Serialize + DeserializeOwned>(
        &self,
        cache: &Cache,
        question: &impl Serialize,
        work: impl FnOnce(&Inquiry<'_>) -> Option<T>,
    ) -> Option<T> {
        let key = self.key(question);
        if let Some(answer) = cache.get(key) {
            return answer;
        }
        self.inquire(|inquiry| {
            let answer = work(inquiry);
            inquiry.keep(cache, key, &answer);
            answer
        })
    }

    /// Answers each of `questions` from the cache, and the rest of them together through `work`.
    fn recall_each<Q, T: Serialize + DeserializeOwned + Default>(
        &self,
        cache: &Cache,
        questions: &[Q],
        key: impl Fn(&Q) -> CacheKey,
        work: impl FnOnce(&Inquiry<'_>, &[&Q]) -> Option<Vec<T>>,
    ) -> Vec<T> {
        fill_in(cache, questions, &key, |open| {
            self.inquire(|inquiry| {
                let answers = work(inquiry, open)?;
                open.iter()
                    .zip(&answers)
                    .for_each(|(it, answer)| inquiry.keep(cache, key(it), answer));
                Some(answers)
            })
        })
    }

    /// Of a question whose answer depends on the head commit.
    fn key(&self, question: &impl Serialize) -> CacheKey {
        let head = self.head.iter().flatten().next().map_or("", |(_, head)| head);
        CacheKey::of(&[head.as_bytes(), &postcard::to_stdvec(question).unwrap_or_default()])
    }

    fn inquire<T>(&self, work: impl FnOnce(&Inquiry<'_>) -> Option<T>) -> Option<T> {
        let (git, head) = match &self.head {
            Ok(Some(head)) => head,
            Ok(None) => return self.widen(Gap::NoCommits),
            Err(unknown) => return self.widen(Gap::Failed(unknown.clone())),
        };
        let past = match self.past.get_or_init(|| Past::open(git, head)) {
            Ok(past) => past,
            Err(unknown) => return self.widen(Gap::Failed(unknown.clone())),
        };
        let inquiry = Inquiry { git, head, past, gap: Mutex::default() };
        let answer = work(&inquiry);
        match inquiry.gap.into_inner() {
            None => {}
            Some(gap @ Gap::Failed(_)) => return self.widen(gap),
            Some(gap) => _ = self.widen::<()>(gap),
        }
        answer
    }
}

/// The cached answers, with those of `work` for the other questions.
fn fill_in<Q, T: DeserializeOwned + Default>(
    cache: &Cache,
    questions: &[Q],
    key: &impl Fn(&Q) -> CacheKey,
    work: impl FnOnce(&[&Q]) -> Option<Vec<T>>,
) -> Vec<T> {
    let known: Vec<Option<T>> = questions.iter().map(|it| cache.get(key(it))).collect();
    let open = questions.iter().zip(&known).filter(|(_, known)| known.is_none());
    let open: Vec<_> = open.map(|(question, _)| question).collect();
    let mut fresh = (!open.is_empty()).then(|| work(&open)).flatten().into_iter().flatten();
    known.into_iter().map(|known| known.or_else(|| fresh.next()).unwrap_or_default()).collect()
}

/// Notes `gap`, and gives no answer.
fn widen<T>(known: &Mutex<Option<Gap>>, gap: Gap) -> Option<T> {
    let mut known = known.lock();
    *known = known.take().max(Some(gap));
    None
}

impl Past {
    fn open(git: &Git, head: &str) -> Answer<Self> {
        Ok(Self {
            timeline: Timeline::new(git, head)?,
            objects: Objects::new(git),
            is_shallow: git.is_shallow()?,
            absence: OnceLock::new(),
            texts: Memo::default(),
            differences: Memo::default(),
        })
    }
}

/// The probes of one question.
struct Inquiry<'a> {
    git: &'a Git,
    head: &'a str,
    past: &'a Past,
    gap: Mutex<Option<Gap>>,
}

impl Inquiry<'_> {
    /// Caches an answer, unless something was missing on the way to it.
    fn keep(&self, cache: &Cache, key: CacheKey, answer: &impl Serialize) {
        if self.gap.lock().is_none() {
            cache.put(key, answer);
        }
    }

    /// As [`History::recall_each`], for a part of one question.
    fn recall_each<Q, T: Serialize + DeserializeOwned + Default>(
        &self,
        cache: &Cache,
        questions: &[Q],
        key: impl Fn(&Q) -> CacheKey,
        work: impl FnOnce(&[&Q]) -> Option<Vec<T>>,
    ) -> Vec<T> {
        fill_in(cache, questions, &key, |open| {
            let answers = work(open)?;
            open.iter().zip(&answers).for_each(|(it, answer)| self.keep(cache, key(it), answer));
            Some(answers)
        })
    }

    fn commit_count(&self) -> usize {
        let count = self.found(self.past.timeline.count().map(Some)).unwrap_or(0);
        // In a shallow clone, the count is no full answer.
        self.commit(count);
        count
    }

    /// The ages from `start` on, ever further apart: at least `density` while the distance doubles.
    /// They are counted from the first commit, so a new commit only drops some.
    fn samples(&self, start: usize, density: usize) -> Vec<usize> {
        let count = self.commit_count();
        let stride = |age: usize| 1_usize << ((age - start) / density).checked_ilog2().unwrap_or(0);
        (start..count).filter(|&age| (count - 1 - age).is_multiple_of(stride(age))).collect()
    }

    fn commit(&self, age: usize) -> Option<Commit> {
        self.found(self.past.timeline.get(age))
    }

    /// What a search of the commits found. In a shallow clone, "nothing" is no full answer.
    fn found<T>(&self, result: Result<Option<T>, GitError>) -> Option<T> {
        match result {
            Ok(None) if self.past.is_shallow => widen(&self.gap, Gap::Shallow),
            Ok(found) => found,
            Err(error) => widen(&self.gap, Gap::Failed(error.into())),
        }
    }

    fn known<T>(&self, answer: Answer<T>) -> Option<T> {
        answer.map_or_else(|unknown| widen(&self.gap, Gap::Failed(unknown)), Some)
    }

    fn present<T>(&self, result: Result<T, Absent>) -> Option<T> {
        let absence = || match self.git.may_lack_objects() {
            Ok(()) => Gap::Partial,
            Err(error) => Gap::Failed(error.into()),
        };
        result.ok().or_else(|| widen(&self.gap, self.past.absence.get_or_init(absence).clone()))
    }

    fn find(&self, age: usize, path: &str) -> Option<Item> {
        self.present(self.past.objects.find(&self.commit(age)?.id, path))?
    }

    fn text(&self, age: usize, path: &str) -> Option<Arc<Source>> {
        self.text_of(&self.find(age, path).filter(|item| !item.is_folder)?.id)
    }

    fn text_of(&self, id: &Arc<str>) -> Option<Arc<Source>> {
        self.present(self.read(id))
    }

    /// For a file that is only compared with others, where one fewer leaves a verdict standing.
    fn text_if_present(&self, id: &Arc<str>) -> Option<Arc<Source>> {
        self.read(id).ok()
    }

    fn read(&self, id: &Arc<str>) -> Result<Arc<Source>, Absent> {
        remember(&self.past.texts, Arc::clone(id), || {
            let bytes = self.past.objects.content(id, limits::CONTEXT)?;
            Ok(Arc::new(bytes.and_then(Source::decode).unwrap_or_default()))
        })
    }

    /// The files below `folder` at `age` that are gone or different at `other`.
    fn differences(&self, age: usize, other: usize, folder: &str) -> Differences {
        let (Some(own), Some(theirs)) = (self.commit(age), self.commit(other)) else {
            return Arc::default();
        };
        let found = remember(&self.past.differences, (age, other, folder.to_owned()), || {
            Ok(self.past.objects.differences(&own.id, &theirs.id, folder)?.into())
        });
        self.present(found).unwrap_or_default()
    }
}

/// Where `holds` turns true, given that it is false at `low` and true at `high`.
fn first_true(mut low: usize, mut high: usize, holds: impl Fn(usize) -> bool) -> usize {
    while low + 1 < high {
        // The roundest number between them, so that questions share their probes.
        let bit = ((low + 1) ^ (high - 1)).checked_ilog2().unwrap_or(0);
        let middle = (high - 1) >> bit << bit;
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

fn remember<K: Eq + std::hash::Hash, V: Clone>(
    memo: &Memo<K, V>,
    key: K,
    make: impl FnOnce() -> V,
) -> V {
    let slot = Arc::clone(memo.lock().entry(key).or_default());
    slot.get_or_init(make).clone()
}
