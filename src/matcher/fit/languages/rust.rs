//! Rust's rules.

use super::objections::{NEEDS_BRACKETS, NOT_ASYNC, Objections, SYNTAX_ERROR, unbracketed};
use crate::matcher::fit::nodes::Node;

const KEYWORDS: &[&str] = &[
    "as", "break", "const", "continue", "else", "enum", "extern", "fn", "for", "if", "impl", "in",
    "let", "loop", "match", "mod", "move", "mut", "pub", "ref", "return", "static", "struct",
    "trait", "type", "unsafe", "use", "where", "while",
];
const FUNCTIONS: &[&str] = &["function_item", "closure_expression", "async_block"];
const LOOPS: &[&str] = &["loop_expression", "while_expression", "for_expression"];
const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];
/// At the start of a statement, these end it.
const BLOCKS: &[&str] = &[
    "block",
    "unsafe_block",
    "const_block",
    "if_expression",
    "match_expression",
    "loop_expression",
    "while_expression",
    "for_expression",
];

pub(super) fn check(node: Node<'_>, found: &mut Objections) {
    let Some(parent) = node.parent() else { return };
    match node.kind {
        "identifier" | "type_identifier" if parent.kind != "lifetime" => {
            found.no_keyword(node, KEYWORDS);
        }
        "macro_invocation" if parent.kind == "block" && !node.text().ends_with('}') => {
            let next = node.next().filter(|next| !next.is(&["}", "empty_statement"]));
            next.into_iter().for_each(|next| found.between(node, next, SYNTAX_ERROR));
        }
        "arguments" | "array_expression" => {
            found.when(node.has(",") && node.named_children().next().is_none(), node, SYNTAX_ERROR);
        }
        "await_expression" => {
            let is_async = |scope: Node<'_>| {
                let modifiers = scope.children().find(|one| one.kind == "function_modifiers");
                modifiers.unwrap_or(scope).has("async")
            };
            found.needs_scope(node, FUNCTIONS, is_async, NOT_ASYNC);
        }
        "break_expression" | "continue_expression" if !node.has("label") => {
            found.needs_loop(node, LOOPS, FUNCTIONS);
        }
        _ => {}
    }
    found.when(needs_brackets(node, parent), node, NEEDS_BRACKETS);
}

fn needs_brackets(node: Node<'_>, parent: Node<'_>) -> bool {
    let is_first = node.previous().is_none();
    let is_receiver =
        is_first && parent.is(&["field_expression", "try_expression", "await_expression"]);
    let is_head = is_receiver || is_first && parent.is(&["call_expression", "index_expression"]);
    let is_lazy = || node.kind == "binary_expression" && ["&&", "||"].contains(&node.operator());
    if node.field == "value" && parent.kind == "let_condition" && is_lazy() {
        return true;
    }
    if node.field == "value" && parent.kind == "let_declaration" && parent.has("else") {
        return is_lazy() || node.text().ends_with('}');
    }
    match node.kind {
        // There its brace would open the body.
        "struct_expression" => unbracketed(node).any(|one| {
            one.field == "condition" && !one.is_in(&["match_pattern"])
                || one.field == "value" && one.is_in(&["match_expression", "for_expression"])
        }),
        "binary_expression" => {
            COMPARISONS.contains(&node.operator()) && COMPARISONS.contains(&parent.operator())
        }
        // `<` after a type opens its arguments.
        "type_cast_expression" => {
            let mut ending = node.and_ancestors().take_while(|one| one.span.end == node.span.end);
            is_head || ending.any(|one| one.next().is_some_and(|next| next.is(&["<", "<<"])))
        }
        "range_expression" => {
            is_head
                || parent.is(&[
                    "range_expression",
                    "binary_expression",
                    "type_cast_expression",
                    "unary_expression",
                    "reference_expression",
                ])
        }
        "closure_expression" | "return_expression" | "break_expression" => {
            is_first && parent.kind.ends_with("_expression")
        }
        _ if node.is(BLOCKS) || node.kind == "macro_invocation" && node.text().ends_with('}') => {
            let starting = node.and_ancestors().take_while(|one| one.span.start == node.span.start);
            let starts_statement = |one: Node<'_>| {
                one.is_in(&["expression_statement", "block"])
                    || one.field == "value" && one.is_in(&["match_arm"])
            };
            is_first
                && parent.kind.ends_with("_expression")
                && !is_receiver
                && starting.skip(1).any(starts_statement)
        }
        _ => false,
    }
}
