//! What holds in a folder, worked out once from what holds in the one above it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::attributes::{Attribute, AttributesFile};
use super::file_role::RoleKind::{BuildOutput, Example, Fixture, Test, Vendored};
use super::file_role::{Basis, FileRole};
use super::names;
use crate::repo::{Answer, Repo, Unknown, paths};
use crate::source::{path, words};
use crate::tree::{Kind, Tree, limits};

/// Files that a package manager leaves in a folder that it has filled.
const INSTALL_RECORDS: [&str; 2] = [".cargo-checksum.json", "pyvenv.cfg"];
/// The like for a folder called `vendor`: Go's and Composer's.
const VENDOR_RECORDS: [&str; 2] = ["modules.txt", "composer/installed.json"];

#[derive(Default)]
struct Folders(RwLock<HashMap<String, Arc<Folder>>>);

pub(super) struct Folder {
    /// Outermost first.
    attributes: Vec<Answer<Arc<AttributesFile>>>,
    /// That it holds fixtures or vendored code.
    pub(super) foreign: Answer<Option<FileRole>>,
    /// Its role otherwise.
    pub(super) own: FileRole,
    is_in_go_module: bool,
    is_test_root: OnceLock<bool>,
}

impl Folder {
    /// Whether tests stand directly in it, and it is no Python package.
    pub(super) fn is_test_root(&self, tree: &Tree, folder: &str) -> bool {
        *self.is_test_root.get_or_init(|| {
            paths::children(tree, folder).any(|name| names::of_file(name) == Some(Test))
                && paths::children(tree, folder).all(|name| name != "__init__.py")
        })
    }

    /// The attribute's value for `file`, and the attributes file that gives it.
    pub(super) fn attribute(
        &self,
        attribute: Attribute,
        file: &str,
    ) -> Answer<Option<(bool, &str)>> {
        for attributes in self.attributes.iter().rev() {
            let attributes = attributes.as_ref().map_err(Unknown::clone)?;
            if let Some(value) = attributes.get(attribute, file) {
                return Ok(value.map(|value| (value, attributes.path.as_str())));
            }
        }
        Ok(None)
    }
}

impl Repo<'_> {
    pub(super) fn folder_facts(&self, folder: &str) -> Arc<Folder> {
        let folders = self.memo(Folders::default);
        let (mut pending, mut nearest) = (Vec::new(), None);
        let upwards = path::ancestors(folder).filter(|_| !folder.is_empty());
        for name in std::iter::once(folder).chain(upwards) {
            nearest = folders.0.read().get(name).cloned();
            if nearest.is_some() {
                break;
            }
            pending.push(name);
        }
        let outside = || Folder {
            attributes: Vec::new(),
            foreign: Ok(None),
            own: FileRole::default(),
            is_in_go_module: false,
            is_test_root: OnceLock::new(),
        };
        let start = nearest.unwrap_or_else(|| Arc::new(outside()));
        pending.into_iter().rev().fold(start, |outer, name| {
            let facts = Arc::new(self.enter(&outer, name));
            folders.0.write().insert(name.to_owned(), Arc::clone(&facts));
            facts
        })
    }

    fn enter(&self, outer: &Folder, folder: &str) -> Folder {
        let mut attributes = outer.attributes.clone();
        attributes.extend(self.attributes_in(folder, outer));
        Folder {
            attributes,
            foreign: self.foreign_role(outer, folder),
            own: self.own_role(outer, folder),
            is_in_go_module: outer.is_in_go_module || self.file_in(folder, "go.mod").is_some(),
            is_test_root: OnceLock::new(),
        }
    }

    pub(super) fn file_in(&self, folder: &str, name: &str) -> Option<&str> {
        Some(self.tree.get(&path::join(folder, name)?)?.path.as_str())
    }

    fn attributes_in(&self, folder: &str, outer: &Folder) -> Option<Answer<Arc<AttributesFile>>> {
        let entry = self.tree.get(&path::join(folder, ".gitattributes")?)?;
        let source = match entry.kind {
            Kind::File(_) => self.tree.source(entry, limits::SETTINGS),
            Kind::Sparse => return Some(Err(Unknown::sparse(&entry.path))),
            // Git does not follow a symlink here either.
            _ => return None,
        };
        let top = outer.attributes.first().and_then(|top| top.as_deref().ok());
        Some(source.map_err(|error| Unknown::unread(&entry.path, &error)).and_then(|source| {
            AttributesFile::parse(&entry.path, source.text(), top).map(Arc::new).map_err(|error| {
                Unknown::at(&entry.path, format!("the roles of files are unknown: {error}"))
            })
        }))
    }

    fn foreign_role(&self, outer: &Folder, folder: &str) -> Answer<Option<FileRole>> {
        let (name, inherited) = (path::file_name(folder), outer.foreign.clone()?);
        if inherited.as_ref().is_some_and(|role| role.kind == Vendored && !role.is_guess()) {
            return Ok(inherited);
        }
        let records = VENDOR_RECORDS.iter().filter(|_| name == "vendor").chain(&INSTALL_RECORDS);
        let mut records = records.filter(|_| !folder.is_empty());
        if let Some(record) = records.find_map(|record| self.file_in(folder, record)) {
            return Ok(Some(FileRole::new(Vendored, Basis::Manifest, record)));
        }
        if words::is_among(names::INSTALLED, name) {
            return Ok(Some(FileRole::new(Vendored, Basis::Convention, folder)));
        }
        let named = names::of_folder(name).filter(|kind| matches!(kind, Fixture | Vendored));
        let named = named.map(|kind| {
            let is_conventional = outer.own.kind == Test
                || matches!(name, "__snapshots__" | "__fixtures__")
                || (name == "testdata" && outer.is_in_go_module);
            let basis = match kind {
                Fixture if is_conventional => Basis::Convention,
                _ => Basis::FolderName,
            };
            FileRole::new(kind, basis, folder)
        });
        let is_only_its_name =
            inherited.is_none() && named.as_ref().is_some_and(FileRole::is_guess);
        let role = match inherited {
            Some(sure) if !sure.is_guess() => Some(sure),
            guess => named.or(guess),
        };
        // Fixtures and vendored packages have manifests too, but below the folder that is named so.
        let is_declared = role.is_some()
            && self.is_package_root(folder)
            && (self.is_workspace_member(folder)?
                || (is_only_its_name && self.layout(folder)?.is_package));
        Ok(role.filter(|_| !is_declared))
    }

    /// A fixture's own workspace does not count, and its manifests may be broken on purpose.
    fn is_workspace_member(&self, folder: &str) -> Answer<bool> {
        for above in path::ancestors(folder) {
            if self.folder_facts(above).foreign.clone()?.is_none()
                && self.layout(above)?.has_member(folder)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn own_role(&self, outer: &Folder, folder: &str) -> FileRole {
        let name = path::file_name(folder);
        let is_beside = |file| self.file_in(path::parent(folder), file).is_some();
        let (kind, basis) = match (name, names::of_folder(name)) {
            ("tests" | "benches", _) if is_beside("Cargo.toml") => (Test, Basis::Convention),
            ("spec", _) if is_beside(".rspec") => (Test, Basis::Convention),
            ("__tests__" | "__mocks__", _) => (Test, Basis::Convention),
            ("examples", _) if is_beside("Cargo.toml") => (Example, Basis::Convention),
            ("dist", _) if is_beside("package.json") => (BuildOutput, Basis::FolderName),
            // A `build` or a `coverage` that is among the files is more often source than output.
            (_, Some(BuildOutput)) if self.tree.below(folder).is_empty() => {
                (BuildOutput, Basis::FolderName)
            }
            (_, Some(kind @ (Test | Example))) if outer.own.kind != Test => {
                (kind, Basis::FolderName)
            }
            _ => return outer.own.clone(),
        };
        FileRole::new(kind, basis, folder)
    }
}
