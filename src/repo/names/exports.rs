//! What JavaScript exports apart from declarations and `export … from`.

use tree_sitter::Node;

use super::interface::WHOLE;
use super::route::DEFAULT;
use crate::repo::imports::unquote;
use crate::repo::symbols::text_of;
use crate::source::Span;

pub(super) enum Export<'a> {
    /// `export { local as name }`, with the offset of `local`.
    Local { name: &'a str, local: &'a str, at: usize },
    /// The expression at `value`.
    Value { name: &'a str, value: Span },
    /// `module.exports = { ...value }`.
    Spread(Span),
}

pub(super) fn read<'a>(node: Node<'_>, depth: usize, text: &'a str) -> Vec<Export<'a>> {
    let field = |name| node.child_by_field_name(name);
    match node.kind() {
        "export_statement" if depth == 1 && field("source").is_none() => statement(node, text),
        "assignment_expression" if let Some((left, right)) = field("left").zip(field("right")) => {
            let target = text_of(left, text);
            let member = target.strip_prefix("module.").unwrap_or(target).strip_prefix("exports.");
            match member.filter(|name| !name.contains('.')) {
                Some(name) => vec![Export::Value { name, value: right.byte_range() }],
                None if target == "module.exports" => whole(right, text),
                None => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

fn statement<'a>(node: Node<'_>, text: &'a str) -> Vec<Export<'a>> {
    if let Some(value) = node.child_by_field_name("value") {
        return vec![Export::Value { name: DEFAULT, value: value.byte_range() }];
    }
    let children: Vec<_> = node.children(&mut node.walk()).collect();
    if let [_, sign, value, ..] = children[..]
        && sign.kind() == "="
    {
        return whole(value, text);
    }
    let Some(clause) = children.iter().find(|child| child.kind() == "export_clause") else {
        return Vec::new();
    };
    let specifier = |specifier: Node<'_>| {
        let local = specifier.child_by_field_name("name")?;
        let name = key(specifier.child_by_field_name("alias").unwrap_or(local), text);
        Some(Export::Local { name, local: text_of(local, text), at: local.start_byte() })
    };
    clause.named_children(&mut clause.walk()).filter_map(specifier).collect()
}

fn whole<'a>(value: Node<'_>, text: &'a str) -> Vec<Export<'a>> {
    if value.kind() != "object" {
        return vec![Export::Value { name: WHOLE, value: value.byte_range() }];
    }
    let entry = |entry: Node<'_>| {
        let field = |name| entry.child_by_field_name(name);
        let (name, value) = match entry.kind() {
            "spread_element" => return Some(Export::Spread(entry.named_child(0)?.byte_range())),
            "pair" => (field("key")?, field("value")?),
            "method_definition" => (field("name")?, entry),
            "shorthand_property_identifier" => (entry, entry),
            _ => return None,
        };
        Some(Export::Value { name: key(name, text), value: value.byte_range() })
    };
    value.named_children(&mut value.walk()).filter_map(entry).collect()
}

/// A name that may stand in quotes.
pub(super) fn key<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    let written = text_of(node, text);
    unquote(written).unwrap_or(written)
}

/// The name under which a statement around the declaration of `name` exports it.
pub(super) fn of_declaration<'a>(name: &'a str, above: &[Node<'_>]) -> Option<&'a str> {
    let [_, statement, between @ ..] = above else { return None };
    let is_direct = between.iter().all(|node| {
        matches!(
            node.kind(),
            "lexical_declaration" | "variable_declaration" | "ambient_declaration"
        )
    });
    if statement.kind() != "export_statement" || !is_direct {
        return None;
    }
    let is_default = statement.children(&mut statement.walk()).any(|word| word.kind() == DEFAULT);
    Some(if is_default { DEFAULT } else { name })
}
