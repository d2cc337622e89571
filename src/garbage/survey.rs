//! One rule's view of the index, and what the rules of a scan have looked up so far.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::RwLock;

use super::detail::Detail;
use super::index::Index;
use super::outline::{self, Item, Outline};
use crate::finding::Evidence;
use crate::matcher::{CheckError, File, TreeContext};
use crate::repo::Repo;
use crate::repo::imports::{Binding, Family, FileId, Import, Target};
use crate::repo::mentions;
use crate::repo::role::RoleKind;
use crate::source::{RelPath, Source, path};
use crate::store::CacheKey;
use crate::tree::Entry;

/// Folders whose code is there to be copied, or is a record of its day.
const APART: &str = "migrations migration alembic templates template example samples sample demo \
    demos scaffold boilerplate starters generated __generated__ mocks testutil testutils testing \
    test-utils test_utils";

/// An item, by its file and its place in the outline.
pub(super) type Def = (FileId, usize);

pub(super) struct Survey<'a> {
    pub(super) context: &'a TreeContext<'a>,
    pub(super) index: Arc<Index>,
    /// The files in the rule's scope that have an outline, sorted.
    pub(super) files: Vec<FileId>,
}

struct Memo<K, V>(RwLock<HashMap<K, V>>);

impl<'a> Survey<'a> {
    /// `None` if the rule has nothing to look at.
    pub(super) fn of(context: &'a TreeContext<'a>) -> Option<Self> {
        let is_concerned = context
            .since()
            .is_none_or(|since| since.paths.iter().any(|it| Family::of(it).is_some()));
        if context.files.is_empty() || !is_concerned {
            return None;
        }
        let index = context.repo.memo(|| Index::of(context.shared));
        let (mut files, apart) = (Vec::new(), HashSet::<&str>::from_iter(APART.split(' ')));
        for entry in &context.files {
            let file = context.repo.file_id(entry);
            let facts = &index.facts[file];
            if facts.is_addressed {
                context.address(&entry.path);
            }
            facts.flaw.iter().for_each(|flaw| context.problem(flaw.clone().at(&entry.path)));
            let is_apart = || {
                path::parent(&entry.path)
                    .to_ascii_lowercase()
                    .split('/')
                    .any(|it| apart.contains(it))
            };
            files.extend((!facts.outline.items.is_empty() && !is_apart()).then_some(file));
        }
        Some(Self { context, index, files })
    }

    pub(super) fn repo(&self) -> &'a Repo<'a> {
        &self.context.shared.repo
    }

    /// The tree's one `V` for `key`. The types tell the questions apart.
    pub(super) fn memo<K, V>(&self, key: K, build: impl FnOnce() -> V) -> V
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Clone + Send + Sync + 'static,
    {
        let memo = self.repo().memo(|| Memo::<K, V>(RwLock::default()));
        let known = memo.0.read().get(&key).cloned();
        known.unwrap_or_else(|| {
            let built = build();
            memo.0.write().entry(key).or_insert(built).clone()
        })
    }

    pub(super) fn entry(&self, file: FileId) -> &'a Entry {
        &self.repo().tree.entries()[file]
    }

    pub(super) fn path(&self, file: FileId) -> &'a RelPath {
        &self.entry(file).path
    }

    pub(super) fn folder(&self, file: FileId) -> &'a str {
        path::parent(self.path(file))
    }

    pub(super) fn family(&self, file: FileId) -> Option<Family> {
        Family::of(self.path(file))
    }

    /// The last name by which others import the file. In Go, its package's.
    pub(super) fn stem(&self, file: FileId) -> &'a str {
        match path::stem(self.path(file)) {
            own if !matches!(own, "index" | "__init__" | "mod")
                && self.family(file) != Some(Family::Go) =>
            {
                own
            }
            _ => path::file_name(self.folder(file)),
        }
    }

    pub(super) fn outline(&self, file: FileId) -> &Outline {
        &self.index.facts[file].outline
    }

    pub(super) fn item(&self, (file, index): Def) -> &Item {
        &self.outline(file).items[index]
    }

    pub(super) fn defs(&self, file: FileId) -> impl Iterator<Item = (Def, &Item)> {
        self.outline(file).items.iter().enumerate().map(move |(index, item)| ((file, index), item))
    }

    pub(super) fn def_named(&self, file: FileId, name: &str) -> Option<Def> {
        self.defs(file).find(|(_, item)| *item.name == *name).map(|(def, _)| def)
    }

    pub(super) fn is_test(&self, file: FileId) -> bool {
        self.index.roles[file] == Some(RoleKind::Test)
    }

    /// Whether the rule may report on the file, and edit it.
    pub(super) fn is_subject(&self, file: FileId) -> bool {
        #[derive(Clone)]
        struct IsOwn(bool);
        let is_own = || {
            let is_product = self.context.known(self.repo().is_product_code(self.path(file)));
            IsOwn(is_product == Some(true) && !self.is_from_registry(file))
        };
        self.files.binary_search(&file).is_ok() && self.memo(file, is_own).0
    }

    /// Whether the file is among those of the change that is being checked, if there is one.
    pub(super) fn is_concerned(&self, file: FileId) -> bool {
        self.context.since().is_none_or(|since| since.paths.binary_search(self.path(file)).is_ok())
    }

    /// Whether the file may hold `name`. A short one is not in the index.
    pub(super) fn may_hold(&self, file: FileId, name: &str) -> bool {
        !mentions::is_word(name) || self.index.holds(file, mentions::word(name))
    }

    /// The files that hold `name`. `None` if the index cannot tell, or they are more than `limit`.
    pub(super) fn holders(&self, name: &str, limit: usize) -> Option<Vec<FileId>> {
        let all = mentions::is_word(name)
            .then(|| self.index.holders(mentions::word(name), limit.saturating_add(1)));
        all.filter(|all| all.len() <= limit)
    }

    /// The files of the same Go package, its tests included.
    pub(super) fn siblings(&self, file: FileId) -> Arc<[FileId]> {
        let folder = self.folder(file);
        self.memo(folder.to_owned(), || {
            let below = self.repo().tree.below(folder).iter();
            let own =
                below.filter(|it| path::parent(&it.path) == folder && it.path.ends_with(".go"));
            own.map(|entry| self.repo().file_id(entry)).collect()
        })
    }

    pub(super) fn source(&self, file: FileId) -> Arc<Source> {
        let limit = self.context.limits.max_file_size;
        self.memo(file, || {
            Arc::new(self.repo().tree.source(self.entry(file), limit).unwrap_or_default())
        })
    }

    /// What `derive` makes of the parsed file, or has made. `recipe` covers all else that it reads.
    pub(super) fn derive<T: serde::Serialize + serde::de::DeserializeOwned>(
        &self,
        file: FileId,
        recipe: &[u8],
        derive: impl FnOnce(&File<'_>) -> Result<T, CheckError>,
    ) -> Option<T> {
        let (cache, entry) = (self.repo().cache, self.entry(file));
        let key = CacheKey::of(&[recipe, &self.index.facts[file].content]);
        cache.get(key).or_else(|| {
            let source = self.repo().tree.source(entry, self.context.limits.max_file_size).ok()?;
            let derived =
                CheckError::on_panic(|| derive(&File::new(entry, &source, &self.context.limits)));
            let derived =
                derived.map_err(|error| self.context.problem(error.at(&entry.path))).ok()?;
            cache.put(key, &derived);
            Some(derived)
        })
    }

    /// `None` for what is not plain code, or could not be read.
    pub(super) fn detail(&self, file: FileId) -> Option<Arc<Detail>> {
        let family = outline::family_of(self.path(file))?;
        self.memo(file, || {
            self.derive(file, b"detail", |code| Detail::of(code, family)).map(Arc::new)
        })
    }

    /// Where each import of a file leads. Rust's are looked up one by one.
    pub(super) fn imports(&self, file: FileId) -> Arc<[Import]> {
        self.memo(file, || match (self.family(file), self.detail(file)) {
            (Some(family), Some(detail)) if family != Family::Rust => {
                self.repo().resolve_imports(family, self.path(file), &detail.written).imports.into()
            }
            _ => Arc::default(),
        })
    }

    /// The files that a binding leads to, which are none for a package. `None` if that is in doubt.
    pub(super) fn target(&self, file: FileId, binding: &Binding) -> Option<Vec<FileId>> {
        let files = |import: &Import| match &import.target {
            Target::Files(files) if import.doubt.is_none() => Some(files.clone()),
            Target::Outside => Some(Vec::new()),
            _ => None,
        };
        match self.family(file)? {
            Family::Rust => {
                files(self.repo().module(Family::Rust, file, &binding.module).import.as_ref()?)
            }
            _ => files(self.imports(file).get(binding.import)?),
        }
    }

    /// `path:line`.
    pub(super) fn place(&self, def: Def) -> (String, usize) {
        (self.path(def.0).to_string(), self.source(def.0).position(self.item(def).name_start).line)
    }

    pub(super) fn evidence(&self, def: Def, message: String) -> Evidence {
        let (path, line) = self.place(def);
        Evidence { message, path: Some(path), line: Some(line) }
    }

    /// The comments above an item, its first line, and a docstring.
    pub(super) fn remarks(&self, def: Def) -> String {
        let (item, source) = (self.item(def), self.source(def.0));
        let head = source.slice(item.span.start..source.lines_around(item.name_span()).end);
        let docstring = source.slice(item.start..item.span.end).split("\"\"\"").nth(1);
        let docstring = docstring.filter(|_| self.family(def.0) == Some(Family::Python));
        let words =
            [head, docstring.unwrap_or_default()].into_iter().flat_map(str::split_whitespace);
        words
            .filter(|word| !matches!(*word, "*" | "//" | "///" | "#"))
            .collect::<Vec<_>>()
            .join(" ")
    }
}
