//! Reads the imports of Python.

use lazy_regex::regex_captures;
use tree_sitter::Node;

use super::binding::{Binding, BindingKind};
use super::model::{Outline, Reading, Usage, Written};
use super::tokens::{enclosing, name_of, slice, unquote};
use crate::parse::grammar;

const LOADERS: [&str; 4] =
    ["importlib.import_module", "import_module", "importlib.__import__", "__import__"];

pub(super) fn read(root: Node<'_>, text: &str, reading: &mut Reading) {
    let mut loaders = Vec::from(LOADERS.map(str::to_owned));
    grammar::walk(root, |node, _| {
        loaders.extend(renamed_loader(node, text).filter(|name| !loaders.contains(name)));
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
            "call" if let Some((module, outline)) = by_call(node, text, &loaders) => {
                reading.add(Written { outline, ..written(&module, None) }, || None)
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

/// How `import_module` is called after `import importlib as a` or `import import_module as a`.
fn renamed_loader(node: Node<'_>, text: &str) -> Option<String> {
    let field = |name| node.child_by_field_name(name).map(|child| slice(text, child));
    match (node.kind() == "aliased_import").then(|| field("name").zip(field("alias")))?? {
        ("importlib", alias) => Some(format!("{alias}.import_module")),
        ("import_module", alias) => Some(alias.to_owned()),
        _ => None,
    }
}

/// The name that one of `loaders` is given, or else what is written out of it.
fn by_call(call: Node<'_>, text: &str, loaders: &[String]) -> Option<(String, Option<Outline>)> {
    let function = slice(text, call.child_by_field_name("function")?);
    loaders.iter().find(|loader| *loader == function)?;
    let list = call.child_by_field_name("arguments")?;
    let all: Vec<_> =
        list.named_children(&mut list.walk()).filter(|node| node.kind() != "comment").collect();
    let argument = |position: usize, keyword: &str| {
        let is_named = |node: &&Node<'_>| {
            node.child_by_field_name("name").is_some_and(|name| slice(text, name) == keyword)
        };
        let node = match all.iter().filter(|node| node.kind() == "keyword_argument").find(is_named)
        {
            Some(named) => named.child_by_field_name("value"),
            None => all.get(position).copied(),
        };
        node.map(|node| slice(text, node))
    };
    let (_, start, rest) =
        regex_captures!(r#"(?s)^(?:[fru]?["']([\w.]*))?(.*)"#, argument(0, "name")?)?;
    let own = start.trim_start_matches('.');
    let start = match argument(1, "package") {
        _ if own.len() == start.len() => Some(start.to_owned()),
        Some("__package__" | "__name__") => Some(start.to_owned()),
        package => package.and_then(unquote).and_then(|package| {
            let above = package.rsplitn(start.len() - own.len(), '.').last()?;
            Some(format!("{above}.{own}"))
        }),
    };
    Some(match start {
        Some(name) if matches!(rest, "'" | "\"") && !name.is_empty() => (name, None),
        start => {
            (String::new(), Some(Outline { start: start.unwrap_or_default(), end: String::new() }))
        }
    })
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
