//! Go's rules.

use super::objections::{NEEDS_BRACKETS, NO_SCOPE, NO_TARGET, Objections, tokens, unbracketed};
use crate::matcher::fit::nodes::Node;

const KEYWORDS: &[&str] = &[
    "break",
    "case",
    "chan",
    "const",
    "continue",
    "default",
    "defer",
    "else",
    "fallthrough",
    "for",
    "func",
    "go",
    "goto",
    "if",
    "import",
    "interface",
    "map",
    "package",
    "range",
    "return",
    "select",
    "struct",
    "switch",
    "type",
    "var",
];
const FUNCTIONS: &[&str] = &["function_declaration", "method_declaration", "func_literal"];
const HEADED: &[&str] = &[
    "for_statement",
    "expression_switch_statement",
    "type_switch_statement",
    "select_statement",
    "if_statement",
];
/// What a line break may end the children of.
const LISTS: &[&str] = &[
    "source_file",
    "statement_list",
    "block",
    "import_spec_list",
    "var_spec_list",
    "const_declaration",
    "type_declaration",
    "field_declaration_list",
    "interface_type",
];

pub(super) fn check(node: Node<'_>, found: &mut Objections) {
    let is_call = |one: Node<'_>| one.is(&["call_expression", "type_conversion_expression"]);
    match node.kind {
        "source_file" => {
            line_breaks(node, found);
            for statement in node.children().filter(|one| one.kind.ends_with("_statement")) {
                found.when(!found.is_excerpt, statement, NO_SCOPE);
            }
        }
        "identifier" | "type_identifier" | "field_identifier" => found.no_keyword(node, KEYWORDS),
        "int_literal" => found.no_dot_after_digits(node),
        "composite_literal" => {
            // There its brace would open the body.
            let has_name = node
                .child("type")
                .is_some_and(|one| one.is(&["type_identifier", "qualified_type", "generic_type"]));
            let is_in_head = |one: Node<'_>| {
                one.is_in(HEADED)
                    && !one.is(&["block", "if_statement"])
                    && !one.kind.ends_with("_case")
            };
            found.when(has_name && unbracketed(node).any(is_in_head), node, NEEDS_BRACKETS);
        }
        "go_statement" | "defer_statement" => {
            found.when(!node.named_children().all(is_call), node, "`go` and `defer` need a call");
        }
        "expression_statement" if !node.is_in(&["source_file"]) => {
            let inner = std::iter::successors(node.named_children().next(), |one| {
                one.named_children().next().filter(|_| one.kind == "parenthesized_expression")
            });
            let has_effect = inner.last().is_some_and(|one| is_call(one) || one.operator() == "<-");
            found.when(!has_effect, node, "Go refuses a value that is not used");
        }
        "expression_list" if node.field == "left" && node.is_in(&["short_var_declaration"]) => {
            found.when(node.named_children().any(|name| !name.is_leaf()), node, NO_TARGET);
        }
        "variadic_argument" => {
            let is_followed = node.next().and_then(Node::next).is_some_and(|next| next.is_named);
            found.when(
                is_followed,
                node.parent().unwrap_or(node),
                "only the last argument may have `...`",
            );
        }
        "break_statement" => found.needs_loop(node, &HEADED[..4], FUNCTIONS),
        "continue_statement" => found.needs_loop(node, &HEADED[..1], FUNCTIONS),
        _ => {}
    }
}

/// Go puts a semicolon at the end of a line that may be complete, and the grammar only where one fits.
fn line_breaks(file: Node<'_>, found: &mut Objections) {
    let mut previous = None::<Node<'_>>;
    for token in tokens(file, &["interpreted_string_literal", "raw_string_literal"]) {
        let may_end = |one: &Node<'_>| one.is_named || one.is(&[")", "]", "}", "++", "--"]);
        if let Some(previous) = previous.replace(token).filter(may_end)
            && file.file().slice(&(previous.span.end..token.span.start)).contains('\n')
        {
            let mut ending =
                previous.and_ancestors().take_while(|one| one.span.end == previous.span.end);
            if !ending.any(|one| one.is_in(LISTS) && one.is_named) {
                found.between(previous, token, "a line would break where Go ends the statement");
            }
        }
    }
}
