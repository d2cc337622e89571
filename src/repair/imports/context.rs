//! What the editor knows of the other files. Each is read once, and only if it is asked about.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::matcher::{CheckError, File, Limits};
use crate::repo::imports::{self, Binding, Family, FileId, Target, Written};
use crate::repo::packages::ManifestFile;
use crate::repo::{Repo, Unknown};
use crate::source::{RelPath, Source, path, words};
use crate::store::CacheKey;
use crate::tree::limits;

/// How far to each side of a file, in the order of paths, its neighbours are looked for.
const NEIGHBOURHOOD: usize = 256;
const MAX_NEIGHBOURS: usize = 24;

/// The error is why there is no repair, as part of a sentence.
pub(super) type Refusable<T> = Result<T, String>;

pub(super) fn doubted(Unknown(problem): Unknown) -> String {
    let file = problem.path.map_or("a file".to_owned(), |path| path.to_string());
    format!("its import depends on {file}, which could not be read in full")
}

pub(super) struct Context<'a> {
    pub(super) repo: Repo<'a>,
    pub(super) limits: Limits,
    /// A rule's example need not hold the manifests, or the content of the files that it imports.
    pub(super) is_example: bool,
}

/// The imports of one file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Imports {
    pub(super) written: Vec<Written>,
    pub(super) statements: Vec<Seen>,
}

/// One statement, as an example of style.
#[derive(Serialize, Deserialize)]
pub(super) struct Seen {
    /// Never empty.
    pub(super) bindings: Vec<Binding>,
    /// With its semicolon, if it has one.
    pub(super) text: String,
    pub(super) follows_blank_line: bool,
}

impl Seen {
    pub(super) fn module(&self) -> &str {
        &self.bindings[0].module
    }
}

struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<'a> Context<'a> {
    /// The tree's one `V` for `key`. The types tell the questions apart.
    pub(super) fn memo<K, V>(&self, key: K, build: impl FnOnce() -> V) -> V
    where
        K: Hash + Eq + Send + 'static,
        V: Clone + Send + 'static,
    {
        let memo = self.repo.memo(|| Memo::<K, V>(Mutex::default()));
        let known = memo.0.lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let built = build();
            memo.0.lock().entry(key).or_insert(built).clone()
        })
    }

    pub(super) fn path(&self, file: FileId) -> &'a RelPath {
        &self.repo.tree.entries()[file].path
    }

    pub(super) fn source(&self, file: FileId) -> Refusable<Source> {
        let entry = &self.repo.tree.entries()[file];
        let source = self.repo.tree.source(entry, self.limits.max_file_size);
        source.map_err(|error| doubted(Unknown::unread(&entry.path, &error)))
    }

    /// Parses a file of the tree for `read`.
    pub(super) fn parse<T>(
        &self,
        file: FileId,
        source: &Source,
        read: impl FnOnce(&File<'_>) -> Result<T, CheckError>,
    ) -> Refusable<T> {
        let entry = &self.repo.tree.entries()[file];
        let parsed =
            CheckError::on_panic(|| File::new(entry, source, &self.limits).with_code(read));
        parsed.map_err(|error| doubted(Unknown(error.at(&entry.path))))
    }

    pub(super) fn imports(&self, file: FileId) -> Refusable<Arc<Imports>> {
        self.memo(file, || {
            let source = self.source(file)?;
            let key = [b"statements", self.path(file).as_bytes(), source.text().as_bytes()];
            let key = CacheKey::of(&key);
            if let Some(imports) = self.repo.cache.get(key) {
                return Ok(Arc::new(imports));
            }
            let imports = self.parse(file, &source, read_imports)?;
            self.repo.cache.put(key, &imports);
            Ok(Arc::new(imports))
        })
    }

    /// The files that `module` surely leads to from `file`. None for what is outside the tree.
    pub(super) fn locate(&self, family: Family, file: FileId, module: &str) -> Vec<FileId> {
        match &self.repo.module(family, file, module).import {
            Some(import) if import.doubt.is_none() => match &import.target {
                Target::Files(files) => files.clone(),
                Target::Outside | Target::Unresolved => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// The files of `family` in which `word` stands.
    pub(super) fn holders(&self, family: Family, word: &str) -> Arc<Vec<FileId>> {
        self.memo((family, word.to_owned()), || {
            let files = (0..self.repo.tree.entries().len()).filter(|&file| {
                Family::of(self.path(file)) == Some(family)
                    && self.source(file).is_ok_and(|source| words::has_word(source.text(), word))
            });
            Arc::new(files.collect())
        })
    }

    /// For each file, those of `family` that import it in any way.
    pub(super) fn importers(&self, family: Family) -> Refusable<Arc<HashMap<FileId, Vec<FileId>>>> {
        self.memo(family, || {
            let mut importers: HashMap<_, Vec<_>> = HashMap::new();
            let entries = self.repo.tree.entries().iter().enumerate();
            for (file, entry) in
                entries.filter(|(_, it)| it.is_file() && Family::of(&it.path) == Some(family))
            {
                let resolved =
                    self.repo.resolve_imports(family, &entry.path, &self.imports(file)?.written);
                for import in resolved.imports {
                    let Target::Files(targets) = import.target else { continue };
                    targets
                        .into_iter()
                        .for_each(|target| importers.entry(target).or_default().push(file));
                }
            }
            Ok(Arc::new(importers))
        })
    }

    /// `file`, then the files of its package that are nearest to it, in rings of equal distance.
    pub(super) fn neighbours(&self, file: FileId, family: Family) -> Vec<Vec<FileId>> {
        let (own, count) = (self.path(file), self.repo.tree.entries().len());
        let around = file.saturating_sub(NEIGHBOURHOOD)..count.min(file + NEIGHBOURHOOD);
        let nearness = |other: FileId| {
            let folder = path::parent(self.path(other));
            let shared = path::ancestors(own).find(|above| path::is_within(folder, above));
            (Reverse(shared.unwrap_or_default().len()), folder != path::parent(own))
        };
        let mut others: Vec<_> = around
            .filter(|&other| other != file && Family::of(self.path(other)) == Some(family))
            .map(|other| (nearness(other), other.abs_diff(file), other))
            .collect();
        others.sort_unstable();
        others.truncate(MAX_NEIGHBOURS);
        let package = |file: FileId| self.repo.package_of(self.path(file));
        let own_package = package(file);
        others.retain(|other| package(other.2) == own_package);
        let rings = others.chunk_by(|a, b| a.0 == b.0);
        let rings = rings.map(|ring| ring.iter().map(|other| other.2).collect());
        std::iter::once(vec![file]).chain(rings).collect()
    }

    /// The nearest manifest called `name` that says what a package is or needs.
    pub(super) fn manifest(&self, file: &str, name: &str) -> Refusable<Option<Arc<ManifestFile>>> {
        for candidate in path::ancestors(file).filter_map(|folder| path::join(folder, name)) {
            let manifest = self.repo.manifest(&candidate).map_err(doubted)?;
            let manifest = manifest.filter(|it| it.name.is_some() || !it.dependencies.is_empty());
            if manifest.is_some() {
                return Ok(manifest);
            }
        }
        Ok(None)
    }

    /// A formatter's setting: the first group of `pattern`, in the nearest of `files` that has it.
    pub(super) fn setting(&self, file: &str, files: &[&str], pattern: &Regex) -> Option<usize> {
        let places = path::ancestors(file)
            .flat_map(|folder| files.iter().filter_map(move |name| path::join(folder, name)));
        places.filter(|place| self.repo.tree.get(place).is_some()).find_map(|place| {
            self.memo((place.clone(), pattern.as_str().to_owned()), || {
                let source = self.repo.text(&place, limits::SETTINGS).ok()??;
                pattern.captures(source.text())?.get(1)?.as_str().parse::<usize>().ok()
            })
        })
    }
}

pub(super) fn read_imports(file: &File<'_>) -> Result<Imports, CheckError> {
    let (mut found, text) = (Imports::default(), file.text());
    for ast in file.asts()? {
        let Some(family) = Family::of_language(*ast.lang()) else { continue };
        found.written.extend(imports::read(family, ast, file.source));
        let (bindings, mut end) = (imports::bindings(*ast.lang(), ast, file.source), 0);
        for same in bindings.chunk_by(|a, b| a.statement == b.statement) {
            let span = same[0].statement.clone();
            let between = text.get(end..span.start).unwrap_or_default();
            end = span.end + usize::from(text.as_bytes().get(span.end) == Some(&b';'));
            found.statements.push(Seen {
                bindings: same.to_vec(),
                text: file.source.shown(span.start..end).into_owned(),
                follows_blank_line: between.contains("\n\n"),
            });
        }
    }
    Ok(found)
}
