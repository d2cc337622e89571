//! What each source file imports, which names that binds, and where the imports lead.
//!
//! [`read`] and [`bindings`] depend on a file's content alone, so their results can be cached by
//! it. `Repo::resolve_imports` then looks the imports up in one tree.

mod binding;
mod cargo;
mod doubt;
mod files;
mod go;
mod javascript;
mod javascript_comments;
mod model;
mod node;
mod node_bundlers;
mod node_files;
mod node_frameworks;
mod node_import_map;
mod node_packages;
mod python;
mod python_roots;
mod resolve;
mod rust;
mod rust_mounts;
mod standard;
#[cfg(test)]
mod tests;
mod tokens;
mod tsconfig;

pub(crate) use self::binding::{Binding, BindingKind, Reexport};
pub(crate) use self::go::package_name;
use self::model::Reading;
pub(crate) use self::model::{
    Cause, Doubt, Family, FileId, Import, PLATFORMS, Places, Target, Usage, Written,
};
pub(crate) use self::python_roots::is_named_after;
pub(crate) use self::resolve::Resolved;
pub(super) use self::tokens::unquote;
use crate::parse::grammar::{self, Ast, Language};
use crate::source::Source;

/// The imports of one parsed file, in source order.
pub(crate) fn read(family: Family, ast: &Ast, source: &Source) -> Vec<Written> {
    let mut imports = read_with(family, ast, source, None).imports;
    for import in &mut imports {
        import.site.line = source.position(import.site.span.start).line;
    }
    imports
}

/// The names that the imports of one parsed file bind, in source order and in any scope. None in a
/// language whose imports are not read.
pub(crate) fn bindings(language: Language, ast: &Ast, source: &Source) -> Vec<Binding> {
    let read = |family| read_with(family, ast, source, Some(Vec::new())).bindings;
    Family::of_language(language).and_then(read).unwrap_or_default()
}

/// Both of the above, in one reading. The imports lack their lines.
pub(crate) fn read_with_bindings(
    family: Family,
    ast: &Ast,
    source: &Source,
) -> (Vec<Written>, Vec<Binding>) {
    let Reading { imports, bindings, .. } = read_with(family, ast, source, Some(Vec::new()));
    (imports, bindings.unwrap_or_default())
}

fn read_with(
    family: Family,
    ast: &Ast,
    source: &Source,
    bindings: Option<Vec<Binding>>,
) -> Reading {
    let read = match family {
        Family::JavaScript => javascript::read,
        Family::Python => python::read,
        Family::Rust => rust::read,
        Family::Go => go::read,
    };
    let reads_jsdoc = *ast.lang() == Language::JavaScript;
    let mut reading = Reading { imports: Vec::new(), bindings, reads_jsdoc };
    read(grammar::root_node(ast), source.text(), &mut reading);
    reading
}

/// Whether some import of `text` could bind `name`. In no import is a name called, and only Python's
/// go on from it with a dot. Go's need not spell it at all.
pub(crate) fn may_bind(family: Family, text: &str, name: &str) -> bool {
    let may_end_binding = |at: usize| match text.as_bytes().get(at + name.len()) {
        Some(b'(' | b'!') => false,
        Some(b'.') => family == Family::Python,
        _ => true,
    };
    family == Family::Go || super::mentions::places(text, name).any(may_end_binding)
}
