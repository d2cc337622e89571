//! The rules of JavaScript and TypeScript.

use std::collections::HashMap;

use super::objections::{
    NEEDS_BRACKETS, NO_FUNCTION, NO_TARGET, NOT_ASYNC, NOT_TOP_LEVEL, Objections, SYNTAX_ERROR,
    unbracketed,
};
use crate::matcher::fit::chains;
use crate::matcher::fit::nodes::Node;

const KEYWORDS: &[&str] = &[
    "break",
    "case",
    "catch",
    "class",
    "const",
    "continue",
    "debugger",
    "delete",
    "do",
    "else",
    "enum",
    "export",
    "extends",
    "finally",
    "for",
    "function",
    "if",
    "in",
    "instanceof",
    "new",
    "return",
    "switch",
    "throw",
    "try",
    "typeof",
    "var",
    "void",
    "while",
    "with",
];
const FUNCTIONS: &[&str] = &[
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
    "class_body",
    "formal_parameters",
];
const LOOPS: &[&str] = &["for_statement", "for_in_statement", "while_statement", "do_statement"];
/// What binds more loosely than any operator.
const LOOSE: &[&str] = &[
    "arrow_function",
    "yield_expression",
    "assignment_expression",
    "augmented_assignment_expression",
    "ternary_expression",
];

pub(super) fn check(node: Node<'_>, found: &mut Objections) {
    let Some(parent) = node.parent() else { return declarations(node, found) };
    match node.kind {
        "identifier" | "shorthand_property_identifier" => {
            let is_label = parent.kind.starts_with("jsx_") || parent.kind.ends_with("_specifier");
            if !is_label {
                found.no_keyword(node, KEYWORDS);
            }
        }
        "number" => found.no_dot_after_digits(node),
        "arguments" | "array" | "object" | "object_pattern" => {
            let is_hole =
                |one: &Node<'_>| one.kind == "," && one.previous().is_some_and(|one| !one.is_named);
            for comma in node.children().filter(is_hole) {
                found.between(
                    comma.previous().unwrap_or(comma),
                    comma,
                    "it would leave a stray comma",
                );
            }
        }
        "statement_block" | "switch_body" => declarations(node, found),
        "lexical_declaration" | "class_declaration" | "function_declaration" => {
            let is_body = ["body", "consequence"].contains(&node.field)
                && !parent.kind.starts_with("switch_");
            found.when(
                is_body || parent.kind == "else_clause",
                node,
                "a declaration cannot be a body without braces",
            );
        }
        "variable_declarator" if node.child("value").is_none() => {
            let is_declared = node.and_ancestors().any(|one| one.kind == "ambient_declaration");
            found.when(
                parent.has("const") && !is_declared,
                parent,
                "a constant would have no value",
            );
        }
        "expression_statement" if node.is_written => {
            let starts =
                lazy_regex::regex!(r"\A(?:\{|(?:async\s+)?function[\s(*]|class[\s{]|let\s*\[)");
            found.when(starts.is_match(node.text()), node, NEEDS_BRACKETS);
        }
        "arrow_function" => {
            let body = node.child("body").filter(|body| body.kind != "statement_block");
            body.into_iter()
                .for_each(|body| found.when(body.text().starts_with('{'), body, NEEDS_BRACKETS));
        }
        "jsx_element" => {
            let name = |tag| node.child(tag)?.child("name").map(Node::text);
            found.when(name("open_tag") != name("close_tag"), node, "its two tags would differ");
        }
        "import_statement" | "export_statement" => {
            let is_in_namespace =
                parent.is_in(&["module", "internal_module", "ambient_declaration"]);
            found.when(parent.parent().is_some() && !is_in_namespace, node, NOT_TOP_LEVEL);
        }
        "await_expression" | "for_in_statement" if node.has("await") => {
            let is_module = || {
                let root = node.and_ancestors().last();
                root.is_some_and(|root| {
                    root.has("import_statement") || root.has("export_statement")
                })
            };
            if node.and_ancestors().any(|scope| scope.is(FUNCTIONS)) || !is_module() {
                found.needs_scope(node, FUNCTIONS, |scope| scope.has("async"), NOT_ASYNC);
            }
        }
        "yield_expression" => {
            found.needs_scope(node, FUNCTIONS, |scope| scope.has("*"), NO_FUNCTION)
        }
        "return_statement" => {
            found.needs_scope(node, FUNCTIONS, |scope| scope.kind != "class_body", NO_FUNCTION);
        }
        "throw_statement" => {
            let gap = node.text().trim_start_matches("throw").trim_start_matches([' ', '\t']);
            found.when(gap.starts_with('\n'), node, SYNTAX_ERROR);
        }
        "break_statement" if node.child("label").is_none() => {
            found.needs_loop(node, &[LOOPS, &["switch_statement"]].concat(), FUNCTIONS);
        }
        "continue_statement" => found.needs_loop(node, LOOPS, FUNCTIONS),
        "rest_pattern" => {
            let parameter = if parent.kind == "required_parameter" { parent } else { node };
            let is_followed = parameter.next().is_some_and(|next| next.kind == ",");
            found.when(
                is_followed,
                parameter.parent().unwrap_or(node),
                "a rest parameter would not be last",
            );
        }
        _ => {}
    }
    let is_assigned = parent.kind == "update_expression"
        || node.field == "left"
            && (parent.kind.ends_with("assignment_expression")
                || parent.kind == "for_in_statement");
    found.when(is_assigned && !is_target(node), node, NO_TARGET);
    found.when(needs_brackets(node, parent), node, NEEDS_BRACKETS);
}

fn is_target(node: Node<'_>) -> bool {
    let wrappers = &["parenthesized_expression", "non_null_expression", "as_expression"];
    let inner = std::iter::successors(Some(node), |one| {
        one.named_children().next().filter(|_| one.is(wrappers))
    });
    inner.last().is_some_and(|inner| {
        inner.is(&["identifier", "member_expression", "subscript_expression"])
            && !chains::is_optional(inner)
            || node.kind.ends_with("_pattern")
    })
}

fn needs_brackets(node: Node<'_>, parent: Node<'_>) -> bool {
    let is_head = ["object", "function", "constructor"].contains(&node.field)
        && parent.kind.ends_with("_expression")
        || parent.is(&["class_heritage", "extends_clause"]);
    let is_tag = || node.field == "function" && parent.has("template_string");
    match node.kind {
        _ if node.is(LOOSE) => {
            is_head
                || parent.is(&["binary_expression", "unary_expression", "await_expression"])
                || parent.is(&["as_expression", "satisfies_expression", "non_null_expression"])
                || parent.kind == "ternary_expression" && node.field == "condition"
        }
        "binary_expression" => {
            let mixes = |[a, b]: [&str; 2]| a == "??" && ["||", "&&"].contains(&b);
            let (own, outer) = (node.operator(), parent.operator());
            let is_initializer = |one: Node<'_>| one.field == "initializer";
            is_head
                || parent.kind == "non_null_expression"
                || mixes([own, outer])
                || mixes([outer, own])
                || own == "in" && unbracketed(node).any(is_initializer)
        }
        "unary_expression" | "await_expression" | "type_assertion" => {
            node.field == "left" && parent.operator() == "**" || is_head && node.field != "function"
        }
        "update_expression" => is_head,
        // `a + b as T * 2` compiles to `a + b * 2`.
        "as_expression" | "satisfies_expression" => {
            is_head
                || node.field == "left"
                    && ["+", "-", "*", "/", "%", "**", "<<", ">>", ">>>"]
                        .contains(&parent.operator())
        }
        "member_expression" | "subscript_expression" | "call_expression" => {
            (node.field == "constructor" || is_tag()) && chains::is_optional(node)
        }
        "function_expression" | "generator_function" | "class" => {
            let starting = node.and_ancestors().take_while(|one| one.span.start == node.span.start);
            starting.skip(1).any(|one| one.field == "value" && one.is_in(&["export_statement"]))
        }
        _ => false,
    }
}

/// A name of `let` or `const` is declared once in its block, and is no parameter of it.
fn declarations(block: Node<'_>, found: &mut Objections) {
    let cases = block.named_children().filter(|one| one.kind.starts_with("switch_"));
    let statements = block.named_children().chain(cases.flat_map(Node::named_children));
    let statements = statements.map(|one| one.child("declaration").unwrap_or(one));
    let parameters =
        block.parent().filter(|_| block.field == "body").and_then(|up| up.child("parameters"));
    let mut declared = HashMap::new();
    for holder in parameters.into_iter().chain(statements) {
        let names: Vec<_> = match holder.kind {
            "function_declaration" | "class_declaration" => {
                holder.child("name").into_iter().collect()
            }
            "lexical_declaration" | "variable_declaration" | "formal_parameters" => {
                let name = |one: Node<'_>| ["name", "pattern", "left"].contains(&one.field);
                let parts = holder.named_children();
                parts.map(|part| part.children().find(|one| name(*one)).unwrap_or(part)).collect()
            }
            _ => continue,
        };
        for name in names.into_iter().filter(|name| name.kind == "identifier") {
            let earlier = declared.insert(name.text(), holder);
            let is_lexical =
                |earlier: &Node<'_>| [earlier.kind, holder.kind].contains(&"lexical_declaration");
            if let Some(earlier) = earlier.filter(is_lexical) {
                found.between(earlier, name, "it would declare a name twice");
            }
        }
    }
}
