//! The interfaces of a tree's files and the targets of their imports, each worked out once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use super::interface::Interface;
use super::uses::Names;
use crate::parse::embedded::{Macros, Trees};
use crate::parse::grammar::Language;
use crate::repo::imports::{Family, FileId, Import, Written};
use crate::repo::{Answer, Repo, Unknown};
use crate::source::Source;
use crate::store::CacheKey;
use crate::tree::{Entry, Kind, limits};

const PARSE_TIME: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Store {
    interfaces: RwLock<HashMap<FileId, Answer<Arc<Interface>>>>,
    modules: RwLock<HashMap<(FileId, String), Arc<Module>>>,
}

pub(crate) struct Module {
    pub(crate) import: Option<Import>,
    /// A manifest or a setting that the answer needed, and that could not be read.
    pub(crate) unknown: Option<Unknown>,
}

impl Repo<'_> {
    pub(crate) fn file_id(&self, entry: &Entry) -> FileId {
        self.tree.entries().partition_point(|other| other.path < entry.path)
    }

    /// Spares reading a file whose interface the caller has.
    pub(crate) fn keep_interface(&self, file: FileId, interface: Interface) {
        let store = self.memo(Store::default);
        store.interfaces.write().insert(file, Ok(Arc::new(interface)));
    }

    /// The interface of `entry`, whose text is `source`.
    pub(super) fn interface_in(&self, entry: &Entry, source: &Source) -> Answer<Interface> {
        let key = CacheKey::of(&[b"interface", entry.path.as_bytes(), source.text().as_bytes()]);
        if let Some(interface) = self.cache.get(key) {
            return Ok(interface);
        }
        let deadline = Instant::now() + PARSE_TIME;
        let cause = "names were not followed through it: it is too large or too slow to parse";
        let names = Trees::of(&entry.path, source.text(), deadline).and_then(|trees| {
            let arguments = match trees.asts() {
                [ast] if *ast.lang() == Language::Rust => {
                    Macros::default().arguments(ast, &|_| true, deadline).ok()?
                }
                _ => Vec::new(),
            };
            Names::of(&trees, &arguments, source, deadline)
        });
        let interface = names.ok_or_else(|| Unknown::at(&entry.path, cause))?.interface;
        self.cache.put(key, &interface);
        Ok(interface)
    }

    pub(super) fn code(&self, entry: &Entry) -> Answer<Source> {
        if entry.kind == Kind::Sparse {
            return Err(Unknown::sparse(&entry.path));
        }
        let source = self.tree.source(entry, limits::SEARCHED_CODE);
        source.map_err(|error| Unknown::unread(&entry.path, &error))
    }
}

impl Store {
    pub(super) fn interface(&self, repo: &Repo<'_>, file: FileId) -> Answer<Arc<Interface>> {
        let remembered = self.interfaces.read().get(&file).cloned();
        remembered.unwrap_or_else(|| {
            let entry = &repo.tree.entries()[file];
            let read = match Family::of(&entry.path) {
                Some(_) => repo.code(entry).and_then(|source| repo.interface_in(entry, &source)),
                None => Ok(Interface::default()),
            };
            self.interfaces.write().entry(file).or_insert(read.map(Arc::new)).clone()
        })
    }

    /// Where an import of `module` in the file `from` would lead.
    pub(super) fn module(
        &self,
        repo: &Repo<'_>,
        family: Family,
        from: FileId,
        module: &str,
    ) -> Arc<Module> {
        let key = (from, module.to_owned());
        let remembered = self.modules.read().get(&key).cloned();
        remembered.unwrap_or_else(|| {
            // What else a Python file imports tells which folders are on its path.
            let own = (family == Family::Python).then(|| self.interface(repo, from).ok()).flatten();
            let mut context: Vec<_> = own.iter().flat_map(|own| &own.modules).collect();
            context.dedup_by(|a, b| a.split('.').next() == b.split('.').next());
            let names = std::iter::once(module).chain(context.into_iter().map(String::as_str));
            let written: Vec<_> = names.map(|name| Written::new(name, 0..0)).collect();
            let resolved = repo.resolve_imports(family, &repo.tree.entries()[from].path, &written);
            let unknown = resolved.unknowns().next().cloned();
            let found = Arc::new(Module { import: resolved.imports.into_iter().next(), unknown });
            self.modules.write().entry(key).or_insert(found).clone()
        })
    }
}
