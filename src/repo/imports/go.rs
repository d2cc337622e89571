//! Reads Go imports, and resolves them by the module paths of the tree's go.mod files.

use tree_sitter::Node;

use super::files::Files;
use super::tokens::{slice, unquote};
use super::{Import, Target, Written};
use crate::parse::grammar;
use crate::source::path;

pub(super) fn read(root: Node<'_>, text: &str) -> Vec<Written> {
    let mut imports = Vec::new();
    grammar::walk(root, |node, _| {
        if node.kind() == "import_spec" {
            let name = node.child_by_field_name("path").and_then(|name| unquote(slice(text, name)));
            imports.extend(name.map(|name| Written::new(name, node.byte_range())));
        }
        matches!(node.kind(), "source_file" | "import_declaration" | "import_spec_list" | "ERROR")
    });
    imports
}

pub(super) struct Modules(Vec<Module>);

struct Module {
    name: String,
    folder: String,
}

impl Modules {
    pub(super) fn of(files: &Files<'_>) -> Self {
        let module = |file| {
            let source = files.source(file)?;
            let lines = source.text().lines().filter_map(|line| line.split("//").next());
            let mut words =
                lines.flat_map(str::split_whitespace).skip_while(|word| *word != "module");
            let name = words.find(|word| !matches!(*word, "module" | "("))?;
            let folder = path::parent(files.path(file)).to_owned();
            Some(Module { name: unquote(name).unwrap_or(name).to_owned(), folder })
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
