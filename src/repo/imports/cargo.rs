//! Resolves Rust paths to the files of modules, by Cargo's manifests and the standard layout.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;

use super::files::{Files, Index};
use super::model::{FileId, Import, Target, Written};
use crate::parse::manifest::{Dependency, Ecosystem, Purpose};
use crate::repo::packages::ManifestFile;
use crate::source::path;

/// Each file directly in one of these is the root of a crate.
const TARGET_FOLDERS: &[&str] = &["src/bin", "tests", "examples", "benches"];

pub(super) fn resolve(files: &Files<'_>, from: &str, written: &[Written]) -> Vec<Import> {
    let package = path::ancestors(from).find_map(|folder| Package::in_folder(files, folder));
    let package = package.unwrap_or_default();
    let crates = package.remembered_crates(files);
    crates.unknowns.iter().for_each(|unknown| files.note(unknown.clone()));
    let mut modules = package.lineage(files, from);
    modules.reverse();
    let importer = Importer { files, modules, crates: &crates.value };
    written.iter().filter_map(|written| importer.resolve(written)).collect()
}

/// A module that has a file, or would have one.
#[derive(Clone)]
struct Module {
    file: Option<FileId>,
    /// Where the files of its submodules are.
    folder: String,
}

impl Module {
    fn root(files: &Files<'_>, file: FileId) -> Self {
        Self { file: Some(file), folder: path::parent(files.path(file)).to_owned() }
    }

    fn of_folder(files: &Files<'_>, folder: String) -> Self {
        let file =
            files.find("", &format!("{folder}.rs")).or_else(|| files.find(&folder, "mod.rs"));
        Self { file, folder }
    }
}

struct Crate {
    package: String,
    /// Its library's root, when that is in the tree.
    root: Option<FileId>,
}

/// The crates that a package's code can name, by that name.
type Crates = HashMap<String, Crate>;

/// By the package's folder.
#[derive(Default)]
struct CratesOfPackages(RwLock<HashMap<String, Arc<Index<Crates>>>>);

/// The default stands for code outside any package.
#[derive(Default)]
struct Package<'a> {
    folder: &'a str,
    manifest: Option<Arc<ManifestFile>>,
}

impl<'a> Package<'a> {
    fn in_folder(files: &Files<'a>, folder: &str) -> Option<Self> {
        let file = files.find(folder, "Cargo.toml")?;
        Some(Self { folder: path::parent(files.path(file)), manifest: Some(files.manifest(file)?) })
    }

    fn library(&self, files: &Files<'_>) -> Option<FileId> {
        let declared = self.manifest.as_ref().and_then(|manifest| manifest.library_path.as_deref());
        files.find(self.folder, declared.unwrap_or("src/lib.rs"))
    }

    fn library_name(&self) -> Option<&str> {
        self.manifest.as_ref()?.library_name.as_deref()
    }

    fn remembered_crates(&self, files: &Files<'_>) -> Arc<Index<Crates>> {
        let memo = files.repo.memo(CratesOfPackages::default);
        let remembered = memo.0.read().get(self.folder).cloned();
        remembered.unwrap_or_else(|| {
            let crates = Arc::new(Index::of(files.repo, |files| self.crates(files)));
            memo.0.write().insert(self.folder.to_owned(), crates.clone());
            crates
        })
    }

    fn crates(&self, files: &Files<'_>) -> Crates {
        let Some(manifest) = &self.manifest else { return HashMap::new() };
        let own =
            manifest.dependencies.iter().filter(|listed| listed.purpose != Purpose::Workspace);
        let mut crates: HashMap<_, _> =
            own.map(|listed| Package::dependency(files, manifest, listed)).collect();
        if let Some((package, root)) = manifest.name.as_deref().zip(self.library(files)) {
            let name = identifier(self.library_name().unwrap_or(package));
            crates.entry(name).or_insert(Crate { package: identifier(package), root: Some(root) });
        }
        crates
    }

    fn dependency(
        files: &Files<'a>,
        manifest: &ManifestFile,
        listed: &Dependency,
    ) -> (String, Crate) {
        let inherited = files.repo.inherited(&manifest.path, manifest, Ecosystem::Cargo, listed);
        let inherited = files.known(inherited).flatten();
        let (dependency, folder) = match &inherited {
            Some((dependency, workspace)) => (dependency, workspace.folder()),
            None => (listed, manifest.folder()),
        };
        let local = dependency.supply.folder.as_ref();
        let local = local.and_then(|local| Self::in_folder(files, &path::join(folder, local)?));
        let library =
            local.as_ref().filter(|_| !dependency.supply.is_alias).and_then(Self::library_name);
        let root = local.as_ref().and_then(|local| local.library(files));
        (
            identifier(library.unwrap_or(&dependency.key)),
            Crate { package: identifier(&dependency.name), root },
        )
    }

    /// The module of the file `from`, then those around it, up to the root of its crate.
    fn lineage(&self, files: &Files<'_>, from: &str) -> Vec<Module> {
        let declared = self.manifest.iter().flat_map(|manifest| &manifest.entry_points);
        let declared = declared.filter_map(|root| files.find(self.folder, root));
        let roots: Vec<_> = self.library(files).into_iter().chain(declared).collect();
        let holds_targets = |folder: &str| {
            TARGET_FOLDERS
                .iter()
                .any(|name| path::join(self.folder, name).as_deref() == Some(folder))
        };
        let root_in = |folder: &str| {
            let declared =
                roots.iter().copied().find(|&root| path::parent(files.path(root)) == folder);
            // Within a module, `main.rs` is one more module.
            let is_module = || Module::of_folder(files, folder.to_owned()).file.is_some();
            let usual = || files.find(folder, "lib.rs").or_else(|| files.find(folder, "main.rs"));
            declared.or_else(|| usual().filter(|_| !is_module()))
        };
        let (file, folder, name) =
            (files.find("", from), path::parent(from), path::file_name(from));
        let is_root = file.is_some_and(|file| roots.contains(&file))
            || holds_targets(folder) && name != "mod.rs"
            || name == "build.rs" && folder == self.folder
            || matches!(name, "lib.rs" | "main.rs") && root_in(folder).is_some();
        if is_root {
            return vec![Module { file, folder: folder.to_owned() }];
        }
        let own = if name == "mod.rs" { folder } else { from.trim_end_matches(".rs") };
        let mut lineage = vec![Module { file, folder: own.to_owned() }];
        for folder in path::ancestors(own) {
            let root = root_in(folder);
            let is_top =
                folder == self.folder || path::file_name(folder) == "src" || holds_targets(folder);
            if root.is_some() || is_top {
                lineage.push(Module { file: root, folder: folder.to_owned() });
                break;
            }
            lineage.push(Module::of_folder(files, folder.to_owned()));
        }
        lineage
    }
}

fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

struct Importer<'a> {
    files: &'a Files<'a>,
    /// From the root of the crate down to the file's own module.
    modules: Vec<Module>,
    crates: &'a Crates,
}

impl Importer<'_> {
    /// `None` for a path that starts at a type.
    fn resolve(&self, written: &Written) -> Option<Import> {
        let segments: Vec<_> = written.name.trim_start_matches("::").split("::").collect();
        let descend = |module: Option<&Module>, taken: usize| {
            let (file, more) =
                module.map_or((None, 0), |module| self.descend(module, &segments[taken..]));
            let name = segments[..taken + more].join("::");
            Import { name, ..written.leading_to(Target::file_or_unresolved(file)) }
        };
        let head = *segments.first()?;
        let known = self.crates.get(head);
        let mut import = match head {
            "crate" => return Some(descend(self.modules.first(), 1)),
            "self" => return Some(descend(self.modules.last(), 1)),
            "super" => {
                let ups = segments.iter().take_while(|segment| **segment == "super").count();
                return Some(descend(self.modules.iter().rev().nth(ups), ups));
            }
            _ if let Some(root) = known.and_then(|known| known.root) => {
                descend(Some(&Module::root(self.files, root)), 1)
            }
            _ if known.is_none() && head.starts_with(char::is_uppercase) => return None,
            // A library's name may differ from its package's, so an unknown crate may be real.
            _ => written.leading_to(Target::Outside),
        };
        let names = std::iter::once(head).chain(known.map(|known| known.package.as_str()));
        import.packages = names.map(|name| [&[name], &segments[1..]].concat().join("::")).collect();
        import.packages.dedup();
        Some(import)
    }

    /// The file of the deepest module on the way, and the number of segments that lead to it.
    fn descend(&self, start: &Module, segments: &[&str]) -> (Option<FileId>, usize) {
        let mut found = (start.file, 0);
        let mut folder = start.folder.clone();
        for (index, segment) in segments.iter().enumerate() {
            let module =
                Module::of_folder(self.files, path::join(&folder, segment).unwrap_or_default());
            if module.file.is_some() {
                found = (module.file, index + 1);
            }
            // An inline module has no file, though its submodules may.
            if !self.files.is_folder(&module.folder) {
                break;
            }
            folder = module.folder;
        }
        found
    }
}
