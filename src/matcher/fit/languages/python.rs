//! Python's rules.

use std::collections::HashMap;

use super::objections::{
    NEEDS_BRACKETS, NO_FUNCTION, NO_TARGET, NOT_ASYNC, NOT_TOP_LEVEL, Objections, SYNTAX_ERROR,
    tokens,
};
use crate::matcher::fit::nodes::Node;

const KEYWORDS: &[&str] = &[
    "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif",
    "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda",
    "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];
const FUNCTIONS: &[&str] = &["function_definition", "lambda", "class_definition"];
const COMPREHENSIONS: &[&str] = &[
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
];
const COLLECTIONS: &[&str] = &["list", "set", "tuple"];
const BAD_INDENTATION: &str = "it would add a syntax error: a block that is empty or ragged";

pub(super) fn check(node: Node<'_>, found: &mut Objections) {
    match node.kind {
        "module" => {
            indentation(node, found);
            line_breaks(node, found);
        }
        "block" => indentation(node, found),
        "argument_list" => arguments(node, found),
        "parameters" | "lambda_parameters" => parameters(node, found),
        "interpolation" | "format_expression" => interpolation(node, found),
        "identifier" => found.no_keyword(node, KEYWORDS),
        "integer" => found.no_dot_after_digits(node),
        "print_statement" if node.has("chevron") => {}
        "print_statement" | "exec_statement" => found.add(node, SYNTAX_ERROR),
        "try_statement" => {
            found.when(
                !node.has("except_clause") && !node.has("finally_clause"),
                node,
                SYNTAX_ERROR,
            );
        }
        "delete_statement" | "as_pattern_target" => {
            found.when(!node.named_children().all(is_target), node, NO_TARGET);
        }
        "augmented_assignment" => {
            let left = node.child("left");
            let is_list = |left: Node<'_>| left.kind == "list_pattern" || left.has(",");
            found.when(
                left.is_some_and(|left| left.kind != "subscript" && is_list(left)),
                node,
                NO_TARGET,
            );
        }
        "dotted_name" if node.is_in(&["case_pattern", "union_pattern", "keyword_pattern"]) => {
            found.when(!node.has("."), node, "a bare name in a `case` matches any value");
        }
        "await" => {
            let is_lazy = node.and_ancestors().any(|scope| scope.kind == "generator_expression");
            if !is_lazy {
                found.needs_scope(node, FUNCTIONS, |scope| scope.has("async"), NOT_ASYNC);
            }
        }
        "for_statement" | "with_statement" if node.has("async") => {
            found.needs_scope(node, FUNCTIONS, |scope| scope.has("async"), NOT_ASYNC);
        }
        // The grammar has `^` bind tighter than `&`, so each `&` above one is misread.
        "binary_operator" if node.operator() == "^" => {
            let above = node.and_ancestors().take_while(|one| ["^", "&"].contains(&one.operator()));
            above.filter(|one| one.operator() == "&").for_each(|_| found.add(node, NEEDS_BRACKETS));
        }
        "wildcard_import" => {
            found.when(node.and_ancestors().any(|scope| scope.is(FUNCTIONS)), node, NOT_TOP_LEVEL);
        }
        "named_expression" => {
            let is_iterated = node.and_ancestors().any(|clause| clause.kind == "for_in_clause");
            found.when(
                is_iterated,
                node,
                "`:=` cannot stand in what a comprehension iterates over",
            );
        }
        "return_statement" | "yield" => {
            let scopes = [FUNCTIONS, COMPREHENSIONS].concat();
            found.needs_scope(node, &scopes, |scope| scope.is(&FUNCTIONS[..2]), NO_FUNCTION);
        }
        "break_statement" | "continue_statement" => {
            found.needs_loop(node, &["for_statement", "while_statement"], FUNCTIONS);
        }
        _ => {}
    }
    if let Some(parent) = node.parent() {
        found.when(needs_brackets(node, parent), node, NEEDS_BRACKETS);
    }
}

fn is_target(node: Node<'_>) -> bool {
    let lists = &["expression_list", "tuple", "list", "parenthesized_expression", "list_splat"];
    node.is(&["identifier", "attribute", "subscript"])
        || node.is(lists) && node.named_children().all(|inner| inner.is(lists) || is_target(inner))
}

/// The grammar lets most expressions stand anywhere.
fn needs_brackets(node: Node<'_>, parent: Node<'_>) -> bool {
    let is_starred_item =
        || parent.is(&["list_splat", "dictionary_splat"]) && !parent.is_in(&["argument_list"]);
    match node.kind {
        "named_expression" => {
            !(parent.is(&[
                "parenthesized_expression",
                "argument_list",
                "list",
                "tuple",
                "decorator",
            ]) || parent.is(COMPREHENSIONS)
                || ["condition", "subject"].contains(&node.field))
                || parent.is(COMPREHENSIONS) && node.field != "body"
        }
        "lambda" | "conditional_expression" => {
            parent.is(&["boolean_operator", "not_operator", "for_in_clause"])
                || parent.kind == "if_clause" && !parent.is_in(&["case_clause"])
                || parent.kind == "conditional_expression" && node.next().is_some()
                || is_starred_item()
        }
        "boolean_operator" | "not_operator" | "comparison_operator" => is_starred_item(),
        "yield" => parent.is(COLLECTIONS),
        "for_in_clause" => node.has(","),
        "list_splat" => {
            !(parent.is(COLLECTIONS)
                || parent.has(",")
                || parent.is(&["argument_list", "subscript"]))
        }
        "binary_operator" | "unary_operator" | "await" => parent.kind == "await",
        _ => false,
    }
}

/// The white space before `node`, if it starts its line.
fn indent(node: Node<'_>) -> Option<&str> {
    let before = node.file().slice(&(0..node.span.start));
    let rest = before.trim_end_matches([' ', '\t']);
    let starts_line = rest.is_empty() || rest.ends_with(['\n', '\r']) && !rest.ends_with("\\\n");
    starts_line.then(|| &before[rest.len()..])
}

fn indentation(block: Node<'_>, found: &mut Objections) {
    let Some(first) = block.named_children().next() else {
        return block.parent().into_iter().for_each(|parent| found.add(parent, BAD_INDENTATION));
    };
    let wanted = indent(first);
    found.when(
        block.kind == "module" && wanted.is_some_and(|own| !own.is_empty()),
        first,
        BAD_INDENTATION,
    );
    for statement in
        block.named_children().filter(|one| indent(*one).is_some_and(|own| Some(own) != wanted))
    {
        found.between(statement.previous().unwrap_or(statement), statement, BAD_INDENTATION);
    }
}

/// The grammar takes a line break for a space wherever a statement cannot end.
fn line_breaks(module: Node<'_>, found: &mut Objections) {
    const CLAUSES: &[&str] = &["elif_clause", "else_clause", "except_clause", "finally_clause"];
    let (mut depth, mut previous) = (0_usize, None::<Node<'_>>);
    for token in tokens(module, &["string"]) {
        if let Some(previous) = previous.filter(|_| depth == 0) {
            let between = module.file().slice(&(previous.span.end..token.span.start));
            let mut starting =
                token.and_ancestors().take_while(|one| one.span.start == token.span.start);
            if between.matches('\n').count() > between.matches("\\\n").count()
                && !starting.any(|one| {
                    one.is(CLAUSES) || one.is_in(&["module", "block", "decorated_definition"])
                })
            {
                found.between(previous, token, "a line would break outside brackets");
            }
        }
        match token.kind {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = Some(token);
    }
}

fn arguments(list: Node<'_>, found: &mut Objections) {
    let (mut keyword, mut unpacked, mut names) = (None, None, HashMap::new());
    found.when(list.has(",") && list.named_children().next().is_none(), list, SYNTAX_ERROR);
    for argument in list.named_children() {
        let earlier = match argument.kind {
            "keyword_argument" => {
                let name = argument.child("name").map(Node::text);
                if let Some(first) = names.insert(name, argument) {
                    found.between(first, argument, "it would repeat a keyword argument");
                }
                keyword = Some(argument);
                continue;
            }
            "dictionary_splat" => {
                unpacked = Some(argument);
                continue;
            }
            _ if argument.text().starts_with('*') => unpacked,
            _ => keyword.or(unpacked),
        };
        if let Some(earlier) = earlier {
            found.between(
                earlier,
                argument,
                "a positional argument would follow a keyword argument",
            );
        }
    }
}

fn parameters(list: Node<'_>, found: &mut Objections) {
    let (mut has_default, mut is_keyword_only, mut is_closed) = (false, false, false);
    let mut names = std::collections::HashSet::new();
    for parameter in list.named_children().filter(|one| one.kind != "positional_separator") {
        let mut parts = std::iter::once(parameter).chain(parameter.descendants());
        let name = parts.find(|part| part.kind == "identifier").map(Node::text);
        found.when(
            name.is_some_and(|name| !names.insert(name)),
            list,
            "it would repeat a parameter",
        );
        let (text, is_optional) = (parameter.text(), parameter.kind.ends_with("default_parameter"));
        let is_misplaced = match text.starts_with('*') {
            true => is_keyword_only && !text.starts_with("**"),
            false => has_default && !is_optional && !is_keyword_only,
        };
        found.when(is_closed || is_misplaced, list, "the parameters would be out of order");
        has_default |= is_optional;
        is_keyword_only |= text.starts_with('*');
        is_closed |= text.starts_with("**");
    }
}

/// Before 3.12, Python finds the end of an f-string first, and parses what is in its braces later.
fn interpolation(node: Node<'_>, found: &mut Objections) {
    let Some(code) = node.child("expression") else { return };
    let string = node.and_ancestors().find(|one| one.kind == "string");
    let start = string.and_then(|string| string.children().next()).map_or("", Node::text);
    let quote = start.trim_start_matches(char::is_alphabetic);
    let text = code.text();
    let reason = "before Python 3.12, an f-string cannot hold its own quote, a backslash or a line break in braces";
    found.when(
        text.contains(quote) || text.contains('\\') || quote.len() == 1 && text.contains('\n'),
        code,
        reason,
    );
    let has_comment = text
        .match_indices('#')
        .any(|(at, _)| node.file().comment_at(code.span.start + at).is_some());
    found.when(has_comment, code, reason);
    // A colon outside brackets starts the format, and two braces are a brace.
    let has_lambda = std::iter::successors(Some(code), |one| one.children().last())
        .any(|one| one.kind == "lambda");
    found.when(has_lambda || node.text().starts_with("{{"), code, NEEDS_BRACKETS);
}
