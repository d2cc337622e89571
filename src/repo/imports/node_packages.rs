//! The npm packages whose source is in the tree, and the entry points that they declare.

use std::collections::HashMap;

use super::files::Files;
use super::model::FileId;
use crate::parse::manifest::{Ecosystem, Manifest, ManifestFormat, Supply, npm_exports};
use crate::repo::packages::Members;
use crate::source::path;

/// For each workspace's folder, its members' manifests by package name.
pub(super) struct Workspaces(HashMap<String, HashMap<String, FileId>>);

pub(super) struct Package {
    pub(super) manifest: FileId,
    pub(super) folder: String,
}

impl Workspaces {
    pub(super) fn of(files: &Files<'_>) -> Self {
        let manifests = files.named(&["package.json"]);
        let mut workspaces: HashMap<_, HashMap<_, _>> = HashMap::new();
        let declares =
            |format: &ManifestFormat| format.workspace_ecosystem() == Some(Ecosystem::Npm);
        for file in files.named(&Vec::from_iter(ManifestFormat::file_names(declares))) {
            let root = path::parent(files.path(file));
            // The manifests are sorted by path, so those below a folder stand together.
            let start = if root.is_empty() { String::new() } else { format!("{root}/") };
            let first = manifests.partition_point(|&manifest| *files.path(manifest) < *start);
            let below = manifests[first..].iter().copied();
            let below = below.take_while(|&manifest| files.path(manifest).starts_with(&start));
            let mut below = below.filter(|&manifest| manifest != file).peekable();
            let workspace = below.peek().and_then(|_| files.manifest(file));
            let workspace = workspace.filter(|workspace| !workspace.members.is_empty());
            let Some(members) =
                workspace.and_then(|workspace| files.known(Members::of(&workspace)))
            else {
                continue;
            };
            let members = below
                .filter(|&manifest| members.contains(path::parent(files.path(manifest))))
                .filter_map(|manifest| Some((files.manifest(manifest)?.name.clone()?, manifest)));
            workspaces.entry(root.to_owned()).or_default().extend(members);
        }
        Self(workspaces)
    }

    /// The package of the tree that `specifier` names in the file `from`, and the path within it.
    pub(super) fn find<'s>(
        &self,
        files: &Files<'_>,
        from: &str,
        specifier: &'s str,
    ) -> Option<(Package, &'s str)> {
        let (name, subpath) = split_name(specifier);
        let mut name = name.to_owned();
        let found =
            |manifest| Some((Package::new(files, manifest), subpath.trim_start_matches('/')));
        for folder in path::ancestors(from) {
            let own = files.find(folder, "package.json");
            if let Some((own, manifest)) = own.and_then(|own| Some((own, files.manifest(own)?))) {
                let dependency =
                    manifest.dependencies.iter().find(|dependency| dependency.key == name);
                match dependency.map(|dependency| &dependency.supply) {
                    Some(supply) if supply.is_alias => return None,
                    Some(supply) if let Some(local) = local_folder(supply) => {
                        return found(files.find(folder, &format!("{local}/package.json"))?);
                    }
                    Some(supply) if let Some(real) = workspace_alias(supply) => {
                        name = real.to_owned()
                    }
                    None if manifest.name.as_deref() == Some(&name) => return found(own),
                    _ => {}
                }
            }
            if let Some(&member) = self.0.get(folder).and_then(|members| members.get(&name)) {
                return found(member);
            }
        }
        None
    }
}

/// The name of the package, and the rest with its `/`.
pub(super) fn split_name(specifier: &str) -> (&str, &str) {
    let slashes = usize::from(specifier.starts_with('@'));
    let end = specifier.match_indices('/').nth(slashes).map_or(specifier.len(), |found| found.0);
    specifier.split_at(end)
}

/// `file:../a`, `workspace:../a` or just `../a`.
fn local_folder(supply: &Supply) -> Option<&str> {
    let written = supply.version.trim_start_matches("workspace:");
    supply.folder.as_deref().or(written.starts_with('.').then_some(written))
}

/// The `a` of `workspace:a@*`.
fn workspace_alias(supply: &Supply) -> Option<&str> {
    let (name, _) = supply.version.strip_prefix("workspace:")?.rsplit_once('@')?;
    Some(name).filter(|name| !name.is_empty())
}

impl Package {
    pub(super) fn new(files: &Files<'_>, manifest: FileId) -> Self {
        Self { manifest, folder: path::parent(files.path(manifest)).to_owned() }
    }

    /// The paths that `exports` gives for `subpath`, under any condition, in the order written.
    pub(super) fn exports(&self, files: &Files<'_>, subpath: &str) -> Vec<String> {
        self.paths(files, |manifest| npm_exports::exported(manifest, subpath))
    }

    /// The paths that older keys such as `main` give for `subpath`, the best first.
    pub(super) fn entries(&self, files: &Files<'_>, subpath: &str) -> Vec<String> {
        self.paths(files, |manifest| npm_exports::entries(manifest, subpath))
    }

    fn paths(&self, files: &Files<'_>, read: impl Fn(&Manifest) -> Vec<String>) -> Vec<String> {
        let targets = files.manifest(self.manifest).map(|manifest| read(&manifest));
        targets.iter().flatten().filter_map(|target| path::join(&self.folder, target)).collect()
    }
}
