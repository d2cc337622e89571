//! Resolves Rust paths to the files of modules, by Cargo's manifests and the modules' layout.

use std::collections::HashMap;
use std::sync::Arc;

use super::files::Files;
use super::model::{Cause, FileId, Import, Lead, Places, Target, Written};
use super::rust_mounts;
use crate::parse::manifest::{Dependency, Ecosystem, Purpose};
use crate::repo::packages::ManifestFile;
use crate::source::path;

/// Each file directly in one of these is the root of a crate.
const TARGET_FOLDERS: &[&str] = &["src/bin", "tests", "examples", "benches"];

/// Bounds the work on modules that mount each other, or have a file for many targets.
const MAX_MOUNTS: usize = 32;
pub(super) const STANDARD_CRATES: &[&str] = &["std", "core", "alloc", "proc_macro", "test"];

pub(super) fn resolve(files: &Files<'_>, from: &str, written: &[Written]) -> Vec<Import> {
    let package = path::ancestors(from).find_map(|folder| Package::in_folder(files, folder));
    let package = package.unwrap_or_default();
    let crates = files.shared(package.folder, |files| package.crates(files));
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
        let local = match local {
            Some(local) => path::join(folder, local),
            None => Self::patched(files, manifest, &dependency.name),
        };
        let local = local.and_then(|local| Self::in_folder(files, &local));
        let library =
            local.as_ref().filter(|_| !dependency.supply.is_alias).and_then(Self::library_name);
        let root = local.as_ref().and_then(|local| local.library(files));
        (
            identifier(library.unwrap_or(&dependency.key)),
            Crate { package: identifier(&dependency.name), root },
        )
    }

    /// The folder that a `[patch]` around `manifest` puts in place of the package `name`.
    fn patched(files: &Files<'_>, manifest: &ManifestFile, name: &str) -> Option<String> {
        path::ancestors(&manifest.path).find_map(|folder| {
            let root = files.manifest(files.find(folder, "Cargo.toml")?)?;
            path::join(folder, &root.redirects.iter().find(|patch| patch.0 == name)?.1)
        })
    }

    /// The module of the file `from`, then those around it, up to the root of its crate.
    fn lineage(&self, files: &Files<'_>, from: &str) -> Vec<Module> {
        let parents = rust_mounts::parents(files, self.folder);
        let (mut lineage, mut settled) = (self.usual_lineage(files, from), 0);
        for _ in 0..MAX_MOUNTS {
            let root = lineage.last().and_then(|root| root.file);
            let mounted = lineage.iter().enumerate().skip(settled).find_map(|(index, module)| {
                let (parent, inline) = *parents.get(&module.file?)?;
                let above = self.usual_lineage(files, files.path(parent));
                // A build script or a test may borrow a module that has its place in the library.
                let is_borrowed = root.is_some() && above.last()?.file != root;
                (!is_borrowed).then_some((index, Module::root(files, module.file?), inline, above))
            });
            let Some((index, module, inline, above)) = mounted else { break };
            lineage.truncate(index);
            lineage.push(module);
            lineage.extend(above.first().into_iter().cycle().take(inline).cloned());
            settled = lineage.len();
            lineage.extend(above);
        }
        lineage
    }

    /// The same by the standard layout.
    fn usual_lineage(&self, files: &Files<'_>, from: &str) -> Vec<Module> {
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
            let (files, more) =
                module.map_or((Vec::new(), 0), |module| self.descend(module, &segments[taken..]));
            let target = if files.is_empty() { Target::Unresolved } else { Target::Files(files) };
            Import { name: segments[..taken + more].join("::"), ..written.leading_to(target) }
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
            _ if known.is_none()
                && !STANDARD_CRATES.contains(&head)
                && !written.name.starts_with("::") =>
            {
                written.with(self.unknown(&segments))
            }
            _ => written.leading_to(Target::Outside),
        };
        let names = std::iter::once(head).chain(known.map(|known| known.package.as_str()));
        import.packages = names.map(|name| [&[name], &segments[1..]].concat().join("::")).collect();
        import.packages.dedup();
        Some(import)
    }

    /// A library's name may differ from its package's, so an unknown crate may be real. But a glob
    /// may also have brought in a module from around this one.
    fn unknown(&self, segments: &[&str]) -> Lead {
        let found = self.modules.iter().map(|module| self.descend(module, segments));
        let files = found.filter(|(_, taken)| *taken > 0).flat_map(|(files, _)| files);
        let files: Vec<_> = files.map(|file| self.files.path(file).to_owned()).collect();
        let is_declared = self.crates.iter().any(|(name, known)| {
            known.root.is_none() && name.split('_').any(|word| word == segments[0])
        });
        match files.is_empty() || is_declared {
            true => Target::Outside.into(),
            false => Lead::doubted(Target::Outside, Cause::Unknown, Places::At(files)),
        }
    }

    /// The files of the deepest module on the way, and the number of segments that lead to it.
    fn descend(&self, start: &Module, segments: &[&str]) -> (Vec<FileId>, usize) {
        let (mut modules, mut taken) = (vec![start.clone()], 0);
        // An inline module has no file, though its submodules may.
        for end in 1..=segments.len().min(MAX_MOUNTS) {
            let below =
                modules.iter().flat_map(|module| self.submodules(module, &segments[taken..end]));
            let below: Vec<_> = below.take(MAX_MOUNTS).collect();
            if !below.is_empty() {
                (modules, taken) = (below, end);
            }
        }
        (modules.iter().filter_map(|module| module.file).collect(), taken)
    }

    /// The module that `names` leads to from the file of `module`, once for each file that it has.
    fn submodules(&self, module: &Module, names: &[&str]) -> Vec<Module> {
        let declared = module.file.map(|file| rust_mounts::declared(self.files, file));
        let mounts = declared.iter().flat_map(|mounts| mounts.iter());
        let mounts: Vec<_> = mounts.filter(|mount| mount.module == names).collect();
        let usual = path::join(&module.folder, &names.join("/"))
            .filter(|_| mounts.iter().all(|mount| mount.is_conditional))
            .map(|folder| Module::of_folder(self.files, folder))
            .filter(|usual| usual.file.is_some());
        mounts.iter().map(|mount| Module::root(self.files, mount.file)).chain(usual).collect()
    }
}
