//! How the top-level statements of JavaScript follow each other: when they run, and where they end.

use std::collections::BTreeSet;

use lazy_regex::regex_find;
use tree_sitter::Node;

use super::code::{Code, is_comment};
use super::plan::{applied, moved};
use crate::repo::names::Space;
use crate::source::{Source, Span};

/// The first place at which loading the file may run the code at `site`, also through the
/// functions that name the one it is in.
pub(super) fn first_run(code: &Code<'_>, site: usize) -> Option<usize> {
    let (mut open, mut seen, mut runs) = (vec![site], BTreeSet::new(), Vec::new());
    while let Some(at) = open.pop() {
        match definition(&code.around(at..at + 1)).map(|name| code.slice(name)) {
            Some(name) if seen.insert(name) => {
                open.extend(code.scope.mentions(name, Space::Any).map(|(at, _)| at));
            }
            Some(_) => {}
            None => runs.push(at),
        }
    }
    runs.into_iter().min()
}

/// The name of the top-level function or class without which the innermost of `around` cannot run.
fn definition<'a>(around: &[Node<'a>]) -> Option<Node<'a>> {
    let kinds: Vec<_> = around.iter().rev().skip(1).take(3).map(Node::kind).collect();
    let depth = match kinds[..] {
        ["function_declaration" | "generator_function_declaration", ..]
        | ["class_declaration", "class_body", "method_definition"] => 1,
        [_, "variable_declarator", "arrow_function" | "function_expression"] => 2,
        _ => return None,
    };
    around.iter().rev().nth(depth)?.child_by_field_name("name")
}

/// A semicolon before each statement that the sorted `edits` would make part of the one above.
pub(super) fn semicolons(code: &Code<'_>, edits: &[(Span, String)]) -> Vec<(Span, String)> {
    let next_code = |(span, _): &(Span, String)| {
        let blank = regex_find!(r"\A(?:\s|//.*|(?s:/\*.*?\*/))*", &code.text[span.end..]);
        span.end + blank.map_or(0, str::len)
    };
    let starts_statement = |code: &Code<'_>, at: usize| {
        let around = code.around(at..at + 1);
        matches!(around[..], [.., top, _] if top.start_byte() == at && top.kind() == "expression_statement"
            // The parser may have made up the semicolon above.
            && !std::iter::successors(top.prev_sibling(), Node::prev_sibling)
                .find(|it| !is_comment(*it))
                .is_some_and(|it| it.has_error()))
    };
    let exposed: BTreeSet<_> = edits
        .iter()
        .map(next_code)
        .filter(|&at| code.text[at..].starts_with(['(', '[', '`', '+', '-', '/', '<']))
        .filter(|&at| starts_statement(code, at))
        .collect();
    if exposed.is_empty() {
        return Vec::new();
    }
    let new = applied(code.text, edits.iter().map(|(span, text)| (span, text.as_str())));
    let guards = code.context.with_code(code.id, &Source::new(new), |new| {
        let joined = exposed.into_iter().filter(|&at| !starts_statement(new, moved(edits, at)));
        joined.map(|at| (at..at, ";".to_owned())).collect()
    });
    guards.unwrap_or_default()
}
