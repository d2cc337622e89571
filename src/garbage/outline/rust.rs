//! The top of a Rust file.

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::{Found, Kind, Outline, Reach};
use crate::garbage::tokens::text_of;

pub(super) fn read<'a>(
    node: Node<'a>,
    text: &str,
    outline: &mut Outline,
    all: &mut Vec<Found<'a>>,
) {
    let field = |name| node.child_by_field_name(name);
    if node.kind() == "inner_attribute_item" {
        let attribute = text_of(node, text);
        outline.is_conditional |= attribute.starts_with("#![cfg(");
        outline.reflects |= attribute.contains("dead_code");
    }
    let Some(name) = field("name") else { return };
    let visibility = node.child(0).filter(|first| first.kind() == "visibility_modifier");
    let reach = match visibility.map(|it| text_of(it, text)) {
        None => Reach::Private,
        Some("pub") => Reach::Public,
        Some("pub(crate)") => Reach::Crate,
        Some(_) => Reach::Nearby,
    };
    let above = &text[super::start_of(node, text)..node.start_byte()];
    let attributes = || above.lines().map(str::trim).filter(|line| line.starts_with("#["));
    let new = |kind| Found {
        is_fixed: !attributes().all(is_inert),
        ..Found::new(name, node, kind, reach)
    };
    let is_for_tests = attributes()
        .any(|it| regex_is_match!(r"(?-u)\A#\[(?:cfg\((?:all\()?|(?:\w+::)*)test\b", it));
    all.push(match node.kind() {
        _ if is_for_tests => Found { is_fixed: true, ..new(Kind::Tests) },
        "function_item" => {
            let is_main = text_of(name, text) == "main";
            outline.is_program |= is_main;
            let found = new(Kind::Function).with_function(node);
            let is_foreign = text[node.start_byte()..name.start_byte()].contains("extern");
            Found { is_fixed: found.is_fixed || is_main || is_foreign, ..found }
        }
        "const_item" | "static_item" => {
            let value = field("value");
            let is_constant = node.kind() == "const_item"
                || value.is_some_and(|value| text_of(value, text).contains("Regex::new("));
            let found = new(if is_constant { Kind::Constant } else { Kind::Variable });
            Found { head: Vec::from_iter(field("type")), body: value, ..found }
        }
        "struct_item" | "enum_item" | "union_item" | "type_item" | "trait_item" => new(Kind::Type),
        _ => Found { is_fixed: true, ..new(Kind::Type) },
    });
}

/// Whether an attribute is known to neither register its item, nor excuse it, nor leave it out.
fn is_inert(attribute: &str) -> bool {
    regex_is_match!(
        r"(?x-u)\A\#\[(?:
            (?:inline|must_use|doc|cold|track_caller|non_exhaustive|serde|deprecated)\b
            | (?:allow|expect)\(clippy::
            | derive\((?:\s*(?:\w+::)*(?:Debug|Clone|Copy|Default|PartialEq|Eq|PartialOrd|Ord|Hash
                |Serialize|Deserialize|Error),?)*\)\]
        )",
        attribute
    )
}
