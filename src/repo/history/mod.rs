//! What the repository had when a line of guidance was written, and when it lost it.
//!
//! Nothing here walks the log. Each question probes a few commits of the first-parent chain, whose
//! *age* is their distance from the head.

mod losses;
mod occasion;
mod paths;
mod texts;
mod versions;
mod witness;

use std::collections::HashMap;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::losses::Loss;
pub(crate) use self::occasion::Occasion;
pub(crate) use self::paths::Sought;
pub(crate) use self::versions::Versions;
use super::symbols::WordFilter;
use super::{Answer, Repo, Unknown};
use crate::git::{Absent, Commit, Git, GitError, Item, Objects, Timeline};
use crate::source::Source;
use crate::store::{Cache, CacheKey};
use crate::tree::{Tree, limits};

/// How many renames of a document, or of what it names, are followed.
const MAX_RENAMES: usize = 4;

/// A place in guidance that names something.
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
    /// Its path, or its name, in the head commit.
    pub(crate) moved_to: Option<String>,
    /// It got there in one step, all but unchanged, and nothing else could be its successor.
    pub(crate) is_plain_rename: bool,
    /// It was there while the document named it.
    pub(crate) was_true: bool,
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
    /// The gravest reason for which some question found no full answer.
    gap: Mutex<Option<Gap>>,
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
    words: Memo<Arc<str>, Result<Arc<WordFilter>, Absent>>,
}

impl Repo<'_> {
    pub(crate) fn history(&self) -> Arc<History> {
        self.memo(|| History::of(self.tree))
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
        let head = tree.history().map_or(Ok(None), |(git, revision)| {
            Ok(git.commit_id(revision)?.map(|id| (git.clone(), id)))
        });
        Self { head, past: OnceLock::new(), gap: Mutex::default() }
    }

    /// Why some question found no full answer in a sound clone, if one did not.
    pub(crate) fn limit(&self) -> Option<&'static str> {
        match self.gap.lock().as_ref()? {
            Gap::NoCommits => Some("there are no commits here"),
            Gap::Shallow => Some("this clone is shallow (`git fetch --unshallow` fixes that)"),
            Gap::Partial => {
                Some("this clone lacks old objects (clone without `--filter` to have them)")
            }
            Gap::Failed(_) => None,
        }
    }

    /// The first of `items` that passes `test`, which is about the tree and so cannot be cached.
    fn first<T>(&self, items: Vec<T>, test: impl Fn(&T) -> Answer<bool>) -> Option<T> {
        for item in items {
            match test(&item) {
                Ok(true) => return Some(item),
                Ok(false) => {}
                Err(unknown) => return widen(&self.gap, Gap::Failed(unknown)),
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
        let (git, head) = match &self.head {
            Ok(Some(head)) => head,
            Ok(None) => return widen(&self.gap, Gap::NoCommits),
            Err(unknown) => return widen(&self.gap, Gap::Failed(unknown.clone())),
        };
        let key = CacheKey::of(&[head.as_bytes(), &postcard::to_stdvec(question).ok()?]);
        if let Some(answer) = cache.get(key) {
            return answer;
        }
        let past = match self.past.get_or_init(|| Past::open(git, head)) {
            Ok(past) => past,
            Err(unknown) => return widen(&self.gap, Gap::Failed(unknown.clone())),
        };
        let inquiry = Inquiry { git, head, past, gap: Mutex::default() };
        let answer = work(&inquiry);
        match inquiry.gap.into_inner() {
            None => cache.put(key, &answer),
            Some(gap @ Gap::Failed(_)) => return widen(&self.gap, gap),
            Some(gap) => _ = widen::<()>(&self.gap, gap),
        }
        answer
    }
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
            words: Memo::default(),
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
        self.present(remember(&self.past.texts, Arc::clone(id), || {
            let bytes = self.past.objects.content(id, limits::CONTEXT)?;
            Ok(Arc::new(bytes.and_then(Source::decode).unwrap_or_default()))
        }))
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

    /// The age since which the document has held the name, and the document's path by age.
    /// `None` when the mention is not committed yet.
    fn birth(&self, mention: Mention<'_>) -> Option<Birth> {
        let holds = |age, path: &str| {
            self.text(age, path).is_some_and(|source| source.text().contains(mention.name))
        };
        let mut spells = Vec::new();
        let mut next = holds(0, mention.document).then(|| (0, mention.document.to_owned()));
        while let Some((start, path)) = next.take() {
            // Probes fall on powers of two, so that questions share them.
            let mut far = (start + 1_usize).next_power_of_two();
            while holds(far, &path) {
                far *= 2;
            }
            let age = first_true(start.max(far / 2), far, |age| !holds(age, &path)) - 1;
            if spells.len() < MAX_RENAMES && self.text(age + 1, &path).is_none_or(is_link_text) {
                next = self.earlier_home(age, mention).map(|path| (age + 1, path));
            }
            spells.push((age, path));
        }
        Some(Birth { age: spells.last()?.0, spells })
    }

    /// The document that the commit at `age` took the line from.
    fn earlier_home(&self, age: usize, mention: Mention<'_>) -> Option<String> {
        let changed = self.differences(age + 1, age, "");
        let mut documents = changed.iter().filter(|(path, ..)| {
            crate::parse::markdown::is_markdown(path) || path.ends_with("rules")
        });
        let has_line =
            |id| self.text_of(id).is_some_and(|source| source.text().contains(mention.line));
        documents.find(|(_, id, _)| has_line(id)).map(|(path, ..)| path.clone())
    }

    /// Completes the story of something that `is_there` at `age`.
    fn removal(
        &self,
        mention: Mention<'_>,
        birth: Option<&Birth>,
        (age, path): (usize, &str),
        is_there: impl Fn(usize) -> bool,
    ) -> (usize, Removal) {
        let last_seen = if is_there(0) { 0 } else { first_true(0, age, is_there) };
        let spell = birth.and_then(|birth| birth.spells.iter().find(|spell| spell.0 >= last_seen));
        let document = spell.and_then(|(_, document)| self.text(last_seen, document));
        let removal = Removal {
            path: path.to_owned(),
            commit: last_seen.checked_sub(1).and_then(|age| self.commit(age)),
            moved_to: None,
            is_plain_rename: false,
            was_true: spell.is_some(),
            line_is_older: document.is_some_and(|source| source.text().contains(mention.line)),
        };
        (last_seen, removal)
    }
}

struct Birth {
    age: usize,
    /// The document's paths, newest first, each with the greatest age at which it held the name.
    spells: Vec<(usize, String)>,
}

/// A symlink's target, which git stores as the content of a file.
fn is_link_text(source: Arc<Source>) -> bool {
    !source.text().contains(['\n', ' '])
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
