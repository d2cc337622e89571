//! What a whole-tree matcher sees, and what the matchers of one scan share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{CheckError, File, Limits};
use crate::finding::{Problem, ProblemKind};
use crate::guidance::{AiLayer, Document, DocumentKind, Flaw, Outline};
use crate::parse::{directive, embedded};
use crate::repo::{Answer, Repo};
use crate::source::{Globs, RelPath, Source};
use crate::store::{Cache, CacheKey};
use crate::tree::{Entry, Kind, ReadError, Tree, ensure_text};

/// One rule's view of a scan.
pub(crate) struct TreeContext<'a> {
    /// The rule's whole scope, sorted. Path arguments do not narrow it, since a verdict may depend
    /// on other files; the scanner drops the hits outside them.
    pub(crate) files: Vec<&'a Entry>,
    /// A real file for a finding that has none of its own, such as a missing file.
    pub(crate) anchor: RelPath,
    pub(crate) scope: &'a (dyn Fn(&Entry) -> bool + Sync),
    /// Whether some rule of the run objects to the first of two files importing the second.
    pub(crate) forbids: &'a (dyn Fn(&str, &str) -> bool + Sync),
    /// Whether path arguments leave a file in. A check may spare itself the others.
    pub(crate) wanted: &'a (dyn Fn(&Entry) -> bool + Sync),
    pub(crate) shared: &'a Shared<'a>,
}

/// The change that is being checked: a branch, what is staged, or an agent's edit.
#[derive(Clone, Copy)]
pub(crate) struct Since<'a> {
    /// The id of its base, or `HEAD`.
    pub(crate) commit: &'a str,
    /// Sorted.
    pub(crate) paths: &'a [RelPath],
}

impl<'a> TreeContext<'a> {
    /// Whether a file is in scope by this very name. It need not exist.
    pub(crate) fn covers(&self, path: &RelPath) -> bool {
        (self.scope)(&Entry::new(path.clone(), Kind::Sparse))
    }

    /// The guidance in the rule's scope that has text. What could not be read is named as a problem.
    pub(crate) fn documents(&self) -> Vec<&'a Document> {
        let layer = self.shared.ai_layer();
        let document = |entry: &&Entry| {
            let document =
                layer.get(&entry.path).filter(|found| found.format != DocumentKind::Other)?;
            if document.source.is_none() {
                // Reading it again names the cause, unless that is a flaw.
                self.source(entry).filter(|_| document.flaw().is_none())?;
            }
            self.note_directives(&entry.path, document.text().as_bytes());
            Some(document)
        };
        self.files.iter().filter_map(document).collect()
    }

    /// Names the guidance in scope that was not read in full. Checks meet such flaws as they go.
    pub(crate) fn name_flaws(&self) {
        let layer = self.shared.ai_layer();
        for document in self.files.iter().filter_map(|entry| layer.get(&entry.path)) {
            let error = match document.flaw() {
                None => continue,
                Some(Flaw::Panicked) => CheckError::of_panic(),
                Some(Flaw::Over(limit, what)) => CheckError::over(*limit, what),
                Some(Flaw::Data(cause)) => CheckError::new(
                    ProblemKind::OverLimit,
                    format!(
                        "not checked in full: {cause}. Simplify it, or add it to `exclude` in goldsweep.toml."
                    ),
                ),
            };
            self.problem(error.at(&document.path));
        }
    }
}

impl<'a> std::ops::Deref for TreeContext<'a> {
    type Target = Shared<'a>;

    fn deref(&self) -> &Self::Target {
        self.shared
    }
}

pub(crate) struct Shared<'a> {
    pub(crate) repo: Repo<'a>,

    pub(crate) limits: Limits,
    diff: Diff<'a>,
    /// The sum of the [`Used`] that some rule has asked for.
    used: AtomicU8,
    /// What the config adds to the AI layer.
    guidance: &'a Globs,
    ai_layer: OnceLock<AiLayer>,
    outline: OnceLock<Outline>,
    /// A collector, not a return value: files are read in parallel loops, and a read that has
    /// recorded its own failure leaves the matcher no problem to forget.
    remarks: Mutex<Remarks>,
}

/// What a scan is told of the change that it checks, if any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Diff<'a> {
    pub(crate) changed: Option<&'a [RelPath]>,
    pub(crate) added: &'a [RelPath],
    pub(crate) since: Option<Since<'a>>,
}

/// The inputs of a scan besides its tree and its rules. A verdict is kept by those that it used.
#[derive(Clone, Copy)]
pub(crate) enum Used {
    Paths = 1,
    Diff = 2,
    Since = 4,
}

/// What a scan learns besides its findings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Remarks {
    pub(crate) problems: Vec<Problem>,
    /// How many imports of each file lead nowhere. `None` unless a rule has looked.
    pub(crate) unresolved_imports: Option<BTreeMap<RelPath, usize>>,
    /// The files read that may hold an inline allow.
    pub(crate) addressed: BTreeSet<RelPath>,
}

impl Remarks {
    fn add(&mut self, more: Self) {
        self.problems.extend(more.problems);
        self.addressed.extend(more.addressed);
        if let Some(counts) = more.unresolved_imports {
            self.unresolved_imports.get_or_insert_default().extend(counts);
        }
    }
}

impl<'a> Shared<'a> {
    pub(crate) fn new(
        tree: &'a Tree,
        cache: &'a Cache,
        limits: Limits,
        diff: Diff<'a>,
        guidance: &'a Globs,
    ) -> Self {
        Self {
            limits,
            diff,
            used: AtomicU8::new(0),
            guidance,
            ai_layer: OnceLock::new(),
            outline: OnceLock::new(),
            remarks: Mutex::default(),
            repo: Repo::new(tree, cache),
        }
    }

    /// The sorted paths that the diff touches, when there is a diff.
    pub(crate) fn changed(&self) -> Option<&'a [RelPath]> {
        self.mark_used(Used::Diff);
        self.diff.changed
    }

    /// Those of them that it adds.
    pub(crate) fn added(&self) -> &'a [RelPath] {
        self.mark_used(Used::Diff);
        self.diff.added
    }

    pub(crate) fn since(&self) -> Option<Since<'a>> {
        self.mark_used(Used::Since);
        self.diff.since
    }

    pub(crate) fn mark_used(&self, input: Used) {
        if self.used() & input as u8 == 0 {
            self.used.fetch_or(input as u8, Relaxed);
        }
    }

    pub(crate) fn used(&self) -> u8 {
        self.used.load(Relaxed)
    }

    /// The tree's guidance, whatever the scope of a rule. The first call must be made outside
    /// parallel loops.
    pub(crate) fn ai_layer(&self) -> &AiLayer {
        self.ai_layer
            .get_or_init(|| AiLayer::of(self.repo.tree, self.guidance, self.limits.max_file_size))
    }

    /// Which files are guidance. The first call must be made outside parallel loops.
    pub(crate) fn outline(&self) -> &Outline {
        let (repo, settings) = (&self.repo, (self.guidance, self.limits.max_file_size));
        self.outline.get_or_init(|| {
            AiLayer::outline_of(repo.tree, repo.cache, settings, || self.ai_layer())
        })
    }

    /// A file's text. `None` means binary, or a problem that is now recorded.
    pub(crate) fn source(&self, entry: &Entry) -> Option<Source> {
        entry.decode(self.bytes(entry).ok()?).ok()
    }

    /// A text file's bytes. An error is recorded as a problem.
    pub(crate) fn bytes(&self, entry: &Entry) -> Result<Vec<u8>, ReadError> {
        let bytes = self.repo.tree.read(entry, self.limits.max_file_size);
        let bytes =
            bytes.and_then(|bytes| ensure_text(&bytes).map(|()| bytes)).inspect_err(|error| {
                let is_code = || entry.names().any(|name| !embedded::languages_of(name).is_empty());
                if let Some(error) =
                    CheckError::of_read(error).or_else(|| is_code().then(CheckError::looks_binary))
                {
                    self.problem(error.at(&entry.path));
                }
            })?;
        self.note_directives(&entry.path, &bytes);
        Ok(bytes)
    }

    fn note_directives(&self, path: &RelPath, bytes: &[u8]) {
        if directive::is_mentioned(bytes) {
            self.address(path);
        }
    }

    /// Notes that a file may hold an inline allow.
    pub(crate) fn address(&self, path: &RelPath) {
        self.remarks.lock().addressed.insert(path.clone());
    }

    pub(crate) fn is_addressed(&self, path: &RelPath) -> bool {
        self.remarks.lock().addressed.contains(path)
    }

    /// Derives a fact from one file, or recalls it. `name` must cover all that `derive` depends on
    /// besides the file's names and content. `None` is as for [`Shared::source`].
    pub(crate) fn fact<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        entry: &Entry,
        derive: impl FnOnce(&File) -> Result<T, CheckError>,
    ) -> Option<T> {
        let bytes = self.bytes(entry).ok()?;
        let key = self.key(name.as_bytes(), entry, &bytes);
        let (fact, syntax_error) = match key.and_then(|key| self.repo.cache.get(key)) {
            Some(recalled) => recalled,
            None => {
                let source = entry.decode(bytes).ok()?;
                let file = File::new(entry, &source, &self.limits);
                let derive = |code: &File| Ok((derive(code)?, code.syntax_error()));
                let derived = CheckError::on_panic(|| file.with_code(derive));
                let derived = derived.map_err(|error| self.problem(error.at(&entry.path))).ok()?;
                key.inspect(|&key| self.repo.cache.put(key, &derived));
                derived
            }
        };
        if let Some(error) = syntax_error {
            self.problem(error.at(&entry.path));
        }
        Some(fact)
    }

    /// The cache key of what `recipe` makes of a file; `None` when the cache is off.
    pub(crate) fn key(&self, recipe: &[u8], entry: &Entry, bytes: &[u8]) -> Option<CacheKey> {
        self.repo.cache.is_on().then(|| {
            let names: Vec<_> = entry.names().map(RelPath::as_bytes).collect();
            CacheKey::of(&[recipe, &names.join(&0), bytes])
        })
    }

    pub(crate) fn problem(&self, problem: Problem) {
        self.remarks.lock().problems.push(problem);
    }

    /// What the repository answers. `None` means unknown, which is now a problem.
    pub(crate) fn known<T>(&self, answer: Answer<T>) -> Option<T> {
        answer.map_err(|unknown| self.problem(unknown.into())).ok()
    }

    pub(crate) fn remark(&self, more: Remarks) {
        self.remarks.lock().add(more);
    }

    /// Whether reading the file has left a remark.
    pub(crate) fn has_remarks_on(&self, path: &RelPath) -> bool {
        let remarks = self.remarks.lock();
        remarks.addressed.contains(path)
            || remarks.problems.iter().any(|problem| problem.path.as_ref() == Some(path))
    }

    /// Runs `work`, and returns its remarks in place of recording them.
    pub(crate) fn with_own_remarks<T>(&self, work: impl FnOnce() -> T) -> (T, Remarks) {
        let earlier = std::mem::take(&mut *self.remarks.lock());
        let value = work();
        (value, std::mem::replace(&mut *self.remarks.lock(), earlier))
    }

    /// With the tree's guidance, if a rule needed it.
    pub(crate) fn finish(self) -> (Remarks, Option<AiLayer>) {
        let mut remarks = self.remarks.into_inner();
        remarks.problems.extend(self.repo.history_failure().map(Problem::from));
        (remarks, self.ai_layer.into_inner())
    }
}
