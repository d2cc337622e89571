//! Reads Go imports, and resolves them by the module paths of the tree's go.mod files.

use tree_sitter::Node;

use super::binding::{Binding, BindingKind, Name};
use super::files::Files;
use super::model::{Import, Reading, Target, Written};
use super::tokens::{name_of, slice, unquote};
use crate::parse::grammar;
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
fn package_name(module: &str) -> &str {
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
        let resolve = |written: &Written| Import {
            packages: vec![written.name.clone()],
            ..written.leading_to(self.target(files, own, &written.name))
        };
        written.iter().map(resolve).collect()
    }

    fn target(&self, files: &Files<'_>, own: Option<&Module>, name: &str) -> Target {
        let is_own = |module: &Module| own.is_some_and(|own| own.folder == module.folder);
        // The go command never looks into `testdata`, where stand-ins for real modules are kept.
        let is_visible = |module: &Module| !module.folder.split('/').any(|part| part == "testdata");
        let module = self
            .0
            .iter()
            .filter(|module| {
                path::is_within(name, &module.name) && (is_own(module) || is_visible(module))
            })
            .max_by_key(|module| (module.name.len(), is_own(module)));
        let Some(module) = module else {
            let is_standard = !name.split('/').next().unwrap_or_default().contains('.');
            return if own.is_some() || is_standard { Target::Outside } else { Target::Unresolved };
        };
        let rest = &name[module.name.len()..];
        let folder = path::join(&module.folder, rest);
        let mut package = folder.map(|folder| files.children(&folder)).unwrap_or_default();
        package.retain(|&file| {
            files.path(file).ends_with(".go") && !files.path(file).ends_with("_test.go")
        });
        if package.is_empty() { Target::Unresolved } else { Target::Files(package) }
    }
}
