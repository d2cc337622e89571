//! Reads the imports of Python.

use tree_sitter::Node;

use super::binding::{Binding, BindingKind};
use super::model::{Reading, Usage, Written};
use super::tokens::{enclosing, name_of, slice, unquote};
use crate::parse::grammar;

pub(super) fn read(root: Node<'_>, text: &str, reading: &mut Reading) {
    grammar::walk(root, |node, _| {
        let written = |name: &str, member| {
            let mut written = Written { member, ..Written::new(name, node.byte_range()) };
            written.site.usage = usage(node, text);
            written
        };
        match node.kind() {
            "import_statement" => {
                for (name, alias) in names(node) {
                    let module = dotted(name, text);
                    reading.add(written(&module, None), || {
                        let local = alias.or(name.named_child(0)).map(|local| name_of(text, local));
                        [Binding::new(&module, BindingKind::Namespace, local)]
                    });
                }
            }
            "import_from_statement"
                if let Some(module) = node.child_by_field_name("module_name") =>
            {
                let (module, members) = (dotted(module, text), names(node));
                if members.is_empty() {
                    reading.add(written(&module, None), || {
                        [Binding::new(&module, BindingKind::Glob, None)]
                    });
                }
                for (name, alias) in members {
                    reading.add(written(&module, Some(dotted(name, text))), || {
                        let local = name_of(text, alias.unwrap_or(name));
                        [Binding::named(&module, name_of(text, name), Some(local))]
                    });
                }
            }
            "call" if let Some(module) = by_call(node, text) => {
                reading.add(written(&module, None), || None)
            }
            _ => {}
        }
        true
    });
}

/// A dotted name may hold spaces and continued lines.
fn dotted(node: Node<'_>, text: &str) -> String {
    slice(text, node).replace(|c: char| c.is_whitespace() || c == '\\', "")
}

/// Each name after `import`, with its alias.
fn names(statement: Node<'_>) -> Vec<(Node<'_>, Option<Node<'_>>)> {
    let mut cursor = statement.walk();
    let names = statement.children_by_field_name("name", &mut cursor);
    names
        .map(|name| {
            (name.child_by_field_name("name").unwrap_or(name), name.child_by_field_name("alias"))
        })
        .collect()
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
