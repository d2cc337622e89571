//! Reads the imports of Python.

use tree_sitter::Node;

use super::tokens::{enclosing, slice, unquote};
use super::{Usage, Written};
use crate::parse::grammar;

pub(super) fn read(root: Node<'_>, text: &str) -> Vec<Written> {
    let mut imports = Vec::new();
    grammar::walk(root, |node, _| {
        let named: Vec<(String, Option<String>)> = match node.kind() {
            "import_statement" => names(node, text).into_iter().map(|name| (name, None)).collect(),
            "import_from_statement" => members(node, text),
            "call" => by_call(node, text).map(|name| (name, None)).into_iter().collect(),
            _ => return true,
        };
        imports.extend(named.into_iter().map(|(name, member)| {
            let mut written = Written { member, ..Written::new(name, node.byte_range()) };
            written.site.usage = usage(node, text);
            written
        }));
        true
    });
    imports
}

/// A dotted name may hold spaces and continued lines.
fn dotted(node: Node<'_>, text: &str) -> String {
    slice(text, node).replace(|c: char| c.is_whitespace() || c == '\\', "")
}

fn names(statement: Node<'_>, text: &str) -> Vec<String> {
    let mut cursor = statement.walk();
    let names = statement.children_by_field_name("name", &mut cursor);
    names.map(|name| dotted(name.child_by_field_name("name").unwrap_or(name), text)).collect()
}

fn members(statement: Node<'_>, text: &str) -> Vec<(String, Option<String>)> {
    let Some(module) = statement.child_by_field_name("module_name") else { return Vec::new() };
    let (module, members) = (dotted(module, text), names(statement, text));
    if members.is_empty() {
        return vec![(module, None)];
    }
    members.into_iter().map(|member| (module.clone(), Some(member))).collect()
}

/// The name given to `import_module` or `__import__`; empty unless it is a plain, absolute one.
fn by_call(call: Node<'_>, text: &str) -> Option<String> {
    let function = slice(text, call.child_by_field_name("function")?);
    if !matches!(function, "importlib.import_module" | "import_module" | "__import__") {
        return None;
    }
    let argument = call.child_by_field_name("arguments")?.named_child(0)?;
    let is_plain = |name: &&str| {
        !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "._".contains(c))
    };
    Some(unquote(slice(text, argument)).filter(is_plain).unwrap_or_default().to_owned())
}

fn usage(statement: Node<'_>, text: &str) -> Vec<Usage> {
    let usage = |around: Node<'_>| match around.kind() {
        "function_definition" | "lambda" => Some(Usage::Lazy),
        "if_statement" | "elif_clause" => {
            let condition = slice(text, around.child_by_field_name("condition")?);
            let name = condition.trim_matches(['(', ')']);
            let is_guard = name.rsplit('.').next() == Some("TYPE_CHECKING") && !name.contains(' ');
            let body = around.child_by_field_name("consequence")?.byte_range();
            (is_guard && body.contains(&statement.start_byte())).then_some(Usage::Types)
        }
        _ => None,
    };
    enclosing(statement).filter_map(usage).collect()
}
