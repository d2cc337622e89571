//! Reads Go imports, and resolves them by the tree's go.mod and go.work files.

use std::sync::Arc;

use tree_sitter::Node;

use super::binding::{Binding, BindingKind, Name};
use super::files::Files;
use super::model::{Cause, FileId, Import, Lead, Places, Reading, Target, Written};
use super::tokens::{name_of, slice, unquote};
use crate::parse::grammar;
use crate::repo::packages::ManifestFile;
use crate::source::path;

pub(super) fn read(root: Node<'_>, text: &str, reading: &mut Reading) {
    grammar::walk(root, |node, _| {
        if node.kind() == "import_spec"
            && let Some(literal) = node.child_by_field_name("path")
            && let Some(module) = unquote(slice(text, literal))
        {
            reading.add(Written::new(module, node.byte_range()), || {
                let written = node.child_by_field_name("name").map(|name| name_of(text, name));
                let local = written
                    .unwrap_or_else(|| Name::new(package_name(module), literal.byte_range()));
                [match local.text.as_str() {
                    "_" => Binding::new(module, BindingKind::SideEffect, None),
                    "." => Binding::new(module, BindingKind::Glob, None),
                    _ => Binding::new(module, BindingKind::Namespace, Some(local)),
                }]
            });
        }
        matches!(node.kind(), "source_file" | "import_declaration" | "import_spec_list" | "ERROR")
    });
}

/// The name that goimports assumes. It writes any other one out in the import.
pub(crate) fn package_name(module: &str) -> &str {
    let is_version =
        |part: &str| part.strip_prefix('v').is_some_and(|major| major.parse::<u32>().is_ok());
    let last = match module.rsplit_once('/') {
        Some((rest, last)) if is_version(last) => path::file_name(rest),
        _ => path::file_name(module),
    };
    let last = last.strip_prefix("go-").unwrap_or(last);
    last.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(last)
}

pub(super) struct Modules(Vec<Module>);

struct Module {
    name: String,
    folder: String,
}

impl Modules {
    pub(super) fn of(files: &Files<'_>) -> Self {
        let module = |file| {
            let name = files.manifest(file)?.name.clone()?;
            Some(Module { name, folder: path::parent(files.path(file)).to_owned() })
        };
        Self(files.named(&["go.mod"]).into_iter().filter_map(module).collect())
    }

    pub(super) fn resolve(
        &self,
        files: &Files<'_>,
        from: &str,
        written: &[Written],
    ) -> Vec<Import> {
        let around = self.0.iter().filter(|module| path::is_within(from, &module.folder));
        let own = around.max_by_key(|module| module.folder.len());
        let manifest = |folder, name| files.manifest(files.find(folder, name)?);
        let importer = Importer {
            files,
            modules: &self.0,
            own,
            work: path::ancestors(from).find_map(|folder| manifest(folder, "go.work")),
            manifest: own.and_then(|own| manifest(&own.folder, "go.mod")),
        };
        let resolve = |written: &Written| Import {
            packages: vec![written.name.clone()],
            ..written.with(importer.lead(&written.name))
        };
        written.iter().map(resolve).collect()
    }
}

struct Importer<'a> {
    files: &'a Files<'a>,
    modules: &'a [Module],
    own: Option<&'a Module>,
    work: Option<Arc<ManifestFile>>,
    manifest: Option<Arc<ManifestFile>>,
}

/// Of two modules with one path, the later kind is the one that is built.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Elsewhere,
    ReplacedInModule,
    ReplacedInWorkspace,
    InWorkspace,
    Own,
}

impl Importer<'_> {
    fn lead(&self, name: &str) -> Lead {
        let mut providers = self.providers(name);
        providers.sort_by_key(|(length, standing, _)| std::cmp::Reverse((*length, *standing)));
        providers.dedup_by_key(|provider| provider.0);
        let folders: Vec<_> = providers
            .iter()
            .filter_map(|(length, _, folder)| path::join(folder, &name[*length..]))
            .collect();
        let mut packages = folders.iter().map(|folder| self.package(folder));
        if let Some(package) = packages.find(|package| !package.is_empty()) {
            return Target::Files(package).into();
        }
        // A module that is required under a longer path is another one, such as `m/v2`.
        let longest = providers.first().map_or(0, |provider| provider.0);
        let mut required = self.manifest.iter().flat_map(|manifest| &manifest.dependencies);
        let is_required = required
            .any(|listed| listed.name.len() > longest && path::is_within(name, &listed.name));
        let is_standard = !name.split('/').next().unwrap_or_default().contains('.');
        match folders.first() {
            Some(folder) if !is_required => {
                Lead::missing(path::join(folder, &format!("{}.go", package_name(name))))
            }
            None if self.own.is_none() && !is_standard => {
                // Without the module's path, any end of the name may be a folder of the tree.
                let ends = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
                let firsts = ends.filter_map(|folder| self.package(folder).first().copied());
                let files = firsts.map(|file| self.files.path(file).to_owned());
                Lead::doubted(Target::Unresolved, Cause::Unknown, Places::At(files.collect()))
            }
            _ => Target::Outside.into(),
        }
    }

    /// The modules of the tree whose paths start `name`: each path's length, and its folder.
    fn providers(&self, name: &str) -> Vec<(usize, Standing, String)> {
        let is_used = |folder: &str| {
            self.work.as_ref().is_some_and(|work| {
                work.members
                    .iter()
                    .any(|used| path::join(work.folder(), used).as_deref() == Some(folder))
            })
        };
        let modules = self.modules.iter().filter(|module| path::is_within(name, &module.name));
        let modules = modules.filter_map(|Module { name, folder }| {
            let standing = match self.own {
                Some(own) if own.folder == *folder => Standing::Own,
                _ if is_used(folder) => Standing::InWorkspace,
                // The go command never looks into `testdata`, which has stand-ins for real modules.
                _ if folder.split('/').any(|part| part == "testdata") => return None,
                _ => Standing::Elsewhere,
            };
            Some((name.len(), standing, folder.clone()))
        });
        let mut providers: Vec<_> = modules.collect();
        let replacing = [
            (&self.work, Standing::ReplacedInWorkspace),
            (&self.manifest, Standing::ReplacedInModule),
        ];
        for (manifest, standing) in replacing {
            let Some(manifest) = manifest else { continue };
            let redirects = manifest.redirects.iter();
            providers.extend(redirects.filter_map(|(module, folder)| {
                let is_meant = path::is_within(name, module) && folder.starts_with('.');
                Some((
                    module.len(),
                    standing,
                    path::join(manifest.folder(), folder).filter(|_| is_meant)?,
                ))
            }));
        }
        providers
    }

    /// The files of `folder` that the go command builds into the package.
    fn package(&self, folder: &str) -> Vec<FileId> {
        let mut package = self.files.children(folder);
        package.retain(|&file| {
            let name = path::file_name(self.files.path(file));
            name.ends_with(".go") && !name.ends_with("_test.go") && !name.starts_with(['_', '.'])
        });
        package
    }
}
