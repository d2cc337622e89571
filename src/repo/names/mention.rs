//! A name as the code writes it, with the members that are taken from it: `a.b.c`, `a::b`.

use tree_sitter::Node;

use super::route::Space;
use crate::repo::imports::{Family, unquote};
use crate::repo::symbols::text_of;
use crate::source::Span;
use crate::source::words::is_among;

/// No name that is asked for has more parts, and a longer chain would cost its square.
pub(super) const MAX_PARTS: usize = 16;
/// Attributes of the language and of `thiserror`, whose names other macros often have.
const INERT_ATTRIBUTES: &str = "allow cfg cfg_attr deny derive doc error expect forbid path warn";

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub(super) name: &'a str,
    pub(super) name_start: usize,
    /// The whole path up to here.
    pub(super) span: Span,
}

#[derive(Clone)]
pub(super) struct Mention<'a> {
    pub(super) parts: Vec<Part<'a>>,
    /// With the parentheses and casts around it.
    pub(super) span: Span,
    /// That of its last part.
    pub(super) space: Space,
    /// The first part is the module of a `require()` or an `import()`.
    pub(super) is_loaded: bool,
    /// It is also a key, as in `{ name }`, or stands in a string, in markup or after a `$`.
    pub(super) is_pinned: bool,
}

impl<'a> Part<'a> {
    pub(super) fn new(name: &'a str, span: Span) -> Self {
        Self { name: plain(name), name_start: span.start, span }
    }
}

/// Without Rust's `r#`.
pub(super) fn plain(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}

impl<'a> Mention<'a> {
    pub(super) fn new(first: Part<'a>, space: Space) -> Self {
        let span = first.span.clone();
        Self { parts: vec![first], span, space, is_loaded: false, is_pinned: false }
    }

    pub(super) fn push(&mut self, name: &'a str, name_start: usize, span: Span) {
        self.span = span.clone();
        if self.parts.len() < MAX_PARTS {
            self.parts.push(Part { name: plain(name), name_start, span });
        }
    }

    /// The mention that starts at `node`, if one does. `above` are the nodes around it, the root first.
    pub(super) fn at(
        node: Node<'_>,
        above: &[Node<'_>],
        family: Family,
        text: &'a str,
    ) -> Option<Self> {
        let mut mention = Self::start(node, above, family, text)?;
        let (mut inner, mut rest) = (node, above);
        while let Some((&outer, higher)) = rest.split_last()
            && outer.named_child(0) == Some(inner)
        {
            match outer.kind() {
                "dotted_name" => {
                    for part in outer.named_children(&mut outer.walk()).skip(1) {
                        let span = outer.start_byte()..part.end_byte();
                        mention.push(text_of(part, text), part.start_byte(), span);
                    }
                }
                kind if is_access(kind, family) => match last_named(outer) {
                    Some(member) if member != inner => {
                        if member.kind() == "type_identifier" {
                            mention.space = Space::Type;
                        } else if family == Family::Rust {
                            mention.space = Space::Value;
                        }
                        mention.push(
                            text_of(member, text),
                            member.start_byte(),
                            outer.byte_range(),
                        );
                    }
                    // Rust's leading `::`.
                    _ => mention.span = outer.byte_range(),
                },
                "subscript_expression" if family == Family::JavaScript => {
                    let index = last_named(outer).filter(|index| index.kind() == "string");
                    let key = index.and_then(|index| Some((index, unquote(text_of(index, text))?)));
                    let Some((index, key)) = key else { break };
                    mention.push(key, index.start_byte(), outer.byte_range());
                }
                "parenthesized_expression" | "non_null_expression" => {
                    mention.span = outer.byte_range();
                }
                "as_expression" | "satisfies_expression" => mention.span = outer.byte_range(),
                "await_expression" if mention.is_loaded => mention.span = outer.byte_range(),
                "generic_type" | "generic_type_with_turbofish" | "bracketed_type"
                    if family == Family::Rust => {}
                "macro_invocation" | "attribute" => {
                    mention.space = Space::Macro;
                    break;
                }
                _ => break,
            }
            (inner, rest) = (outer, higher);
        }
        let is_bare = mention.parts.len() == 1;
        let is_keyword = family == Family::Rust && node.kind() == "self";
        (!(is_bare && is_keyword)).then_some(mention)
    }

    fn start(node: Node<'_>, above: &[Node<'_>], family: Family, text: &'a str) -> Option<Self> {
        let (kind, parent) = (node.kind(), *above.last()?);
        let space = match (family, kind) {
            (Family::JavaScript, "call_expression") => return Self::loaded(node, text),
            (Family::Go, "identifier" | "type_identifier" | "package_identifier") => Space::Any,
            (Family::Rust, "self" | "super" | "crate") | (_, "type_identifier") => Space::Type,
            (_, "identifier" | "shorthand_property_identifier") => Space::Value,
            _ => return None,
        };
        let (name, is_first) = (text_of(node, text), parent.named_child(0) == Some(node));
        let is_field = |field| parent.child_by_field_name(field) == Some(node);
        let is_no_use = match parent.kind() {
            outer if is_access(outer, family) => !is_first,
            "dotted_name" => !is_first,
            "keyword_argument" | "keyword_pattern" | "type_binding" => is_first,
            "index_signature" | "required_parameter" | "optional_parameter" => is_field("name"),
            // A label in a tuple type.
            "rest_pattern" => {
                matches!(above, [.., label, _] if label.child_by_field_name("name") == Some(parent))
            }
            // In lower case, it is an element of HTML.
            "jsx_opening_element" | "jsx_self_closing_element" => {
                name.starts_with(char::is_lowercase)
            }
            "literal_element" => is_field_key(above),
            "attribute" => is_among(INERT_ATTRIBUTES, name) || is_on_member(above),
            _ => name.is_empty(),
        };
        let is_pinned = kind == "shorthand_property_identifier"
            || parent.kind() == "shorthand_field_initializer";
        let first = Part::new(name, node.byte_range());
        (!is_no_use).then(|| Self { is_pinned, ..Self::new(first, space) })
    }

    fn loaded(call: Node<'_>, text: &'a str) -> Option<Self> {
        let callee = text_of(call.child_by_field_name("function")?, text);
        if !matches!(callee, "require" | "import") {
            return None;
        }
        let argument = call.child_by_field_name("arguments")?.named_child(0)?;
        let module = unquote(text_of(argument, text)).filter(|_| argument.kind() == "string")?;
        let first = Part::new(module, call.byte_range());
        Some(Self { is_loaded: true, ..Self::new(first, Space::Any) })
    }
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
}

/// Whether a node of this kind takes its last child from its first.
fn is_access(kind: &str, family: Family) -> bool {
    match family {
        Family::JavaScript => {
            matches!(kind, "member_expression" | "nested_identifier" | "nested_type_identifier")
        }
        Family::Python => matches!(kind, "attribute" | "member_type"),
        Family::Go => matches!(kind, "selector_expression" | "qualified_type"),
        Family::Rust => matches!(kind, "scoped_identifier" | "scoped_type_identifier"),
    }
}

fn last_named(node: Node<'_>) -> Option<Node<'_>> {
    node.named_children(&mut node.walk()).last()
}

/// Go's `Name` in `T{Name: 1}`, which is a value only in a map or an array.
fn is_field_key(above: &[Node<'_>]) -> bool {
    let [.., literal, _, pair, element] = above else { return false };
    let has_values_as_keys = literal.child_by_field_name("type").is_some_and(|written| {
        matches!(written.kind(), "map_type" | "slice_type") || written.kind().contains("array")
    });
    pair.kind() == "keyed_element" && pair.named_child(0) == Some(*element) && !has_values_as_keys
}

/// An attribute on a field or a variant is an option of some derive, and no macro.
fn is_on_member(above: &[Node<'_>]) -> bool {
    let [.., list, _, _] = above else { return false };
    list.kind() == "enum_variant_list" || list.kind().ends_with("field_declaration_list")
}
