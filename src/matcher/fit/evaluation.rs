//! Whether captured code still runs as often as it did, and its names still mean what they did.

use super::change::Change;
use super::kinds::Sort;
use super::nodes::{Node, Nodes};
use crate::parse::grammar::Language;
use crate::source::{Span, holds, words};

const EFFECT_ENDS: &[&str] = &[
    "call",
    "call_expression",
    "_invocation",
    "invocation_expression",
    "new_expression",
    "creation_expression",
    "await",
    "await_expression",
    "yield",
    "yield_expression",
    "assignment_expression",
    "compound_assignment_expr",
    "update_expression",
    "named_expression",
];
const LOOP_STARTS: &[&str] = &["for_", "foreach_", "enhanced_for_", "while_", "loop_", "do_"];
/// The kinds of node that declare names for the code after them, each with the field of the names.
const DECLARATIONS: &[(&str, &str)] = &[
    ("variable_declarator", "name"),
    ("let_declaration", "pattern"),
    ("let_condition", "pattern"),
    ("short_var_declaration", "left"),
    ("var_spec", "name"),
    ("range_clause", "left"),
    ("assignment", "left"),
    ("named_expression", "name"),
    ("as_pattern", "alias"),
];

pub(super) fn check([old, new]: [&Nodes<'_>; 2], change: &Change) -> Result<(), String> {
    // A place in a string or a comment is not evaluated.
    let places = change.captures.iter().filter_map(|[from, to]| {
        let (from, to) = (old.core(from), new.core(to));
        let (was, is) = (old.run(&from)?, *new.run(&to)?.first()?);
        let is_quoted = is.sort() == Sort::Text;
        (!from.is_empty() && !is_quoted).then_some((from, was, is))
    });
    let places: Vec<_> = places.collect();
    for (from, was, is) in &places {
        let quoted = || words::one_line(&old.source.shown(from.clone()), 40);
        let code = || was.iter().flat_map(|node| std::iter::once(*node).chain(node.descendants()));
        let mut used = code().filter(|node| is_variable(*node)).map(Node::text);
        let bound = new_names(old, *is, change);
        if let Some(name) = used.find(|name| bound.contains(name)) {
            return Err(format!(
                "the replacement declares `{name}`, which would hide the one in `{}`",
                quoted()
            ));
        }
        if !code().any(|node| has_effect(node, from)) {
            continue;
        }
        let count = places.iter().filter(|other| other.0 == *from).count();
        let is_repeated = within(*is, &change.after).any(|node| repeats(node, &change.after))
            && !within(was[0], &change.before).skip(1).any(|up| is_function(up) || is_loop(up));
        if is_repeated || count > 1 && count > occurrences(old, from, &change.before) {
            return Err(format!("`{}` would be evaluated more than once", quoted()));
        }
    }
    Ok(())
}

/// `node` and those around it, as far as they lie in `span`.
fn within<'a>(node: Node<'a>, span: &'a Span) -> impl Iterator<Item = Node<'a>> {
    node.and_ancestors().take_while(|up| holds(span, &up.span))
}

fn is_variable(node: Node<'_>) -> bool {
    let is_label =
        node.field == "attribute" || node.field == "name" && node.is_in(&["keyword_argument"]);
    node.is(&["identifier", "simple_identifier", "shorthand_property_identifier"]) && !is_label
}

fn parameters(node: Node<'_>) -> Option<Node<'_>> {
    node.child("parameters").or_else(|| node.child("parameter"))
}

fn is_function(node: Node<'_>) -> bool {
    node.kind != "catch_clause" && parameters(node).is_some()
        || node.is_named && node.kind.starts_with("lambda")
}

fn is_comprehension(node: Node<'_>) -> bool {
    node.kind.ends_with("_comprehension") || node.kind == "generator_expression"
}

fn is_loop(node: Node<'_>) -> bool {
    is_comprehension(node) || LOOP_STARTS.iter().any(|start| node.kind.starts_with(start))
}

/// What is in a function that the `capture` only defines does not run with it.
fn has_effect(node: Node<'_>, capture: &Span) -> bool {
    let receives = node.language == Language::Go && node.operator() == "<-";
    node.is_named
        && (receives || EFFECT_ENDS.iter().any(|end| node.kind.ends_with(end)))
        && !within(node, capture).any(is_function)
}

/// Whether the parent of `node`, which is in `span`, may run it many times. A function without
/// parameters only puts it off, which is what such a rule is written for.
fn repeats(node: Node<'_>, span: &Span) -> bool {
    let Some(parent) = node.parent().filter(|parent| holds(span, &parent.span)) else {
        return false;
    };
    if is_comprehension(parent) {
        return !is_first_clause(node);
    }
    let takes_values = || {
        parameters(parent)
            .is_some_and(|list| names_in(list).any(|name| !name.text().starts_with('_')))
    };
    is_loop(parent) && ["body", "condition"].contains(&node.field)
        || node.field == "body" && is_function(parent) && takes_values()
}

/// It is evaluated once, and outside the comprehension's scope.
fn is_first_clause(node: Node<'_>) -> bool {
    node.kind == "for_in_clause" && node.previous().is_some_and(|before| before.field == "body")
}

/// The names that a list of parameters or a pattern declares.
fn names_in(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_declared = move |name: &Node<'_>| {
        let mut around = name.and_ancestors().take_while(|up| up.index > pattern.index);
        name.is(&["identifier", "simple_identifier", "shorthand_property_identifier_pattern"])
            && !name.is_in(&["attribute", "subscript", "selector_expression"])
            && !around.any(|up| ["type", "right"].contains(&up.field))
    };
    std::iter::once(pattern).chain(pattern.descendants()).filter(is_declared)
}

/// The names that the replacement's own text declares for the code at `place`, and that the match
/// did not spell out too.
fn new_names<'a>(old: &Nodes<'_>, place: Node<'a>, change: &Change) -> Vec<&'a str> {
    let is_new = |node: &Node<'_>| holds(&change.after, &node.span);
    let mut patterns = Vec::new();
    for node in place.and_ancestors().take_while(is_new) {
        let Some(parent) = node.parent() else { break };
        if is_comprehension(parent) && is_new(&parent) && !is_first_clause(node) {
            let clauses = parent.children().filter(|clause| clause.kind == "for_in_clause");
            patterns.extend(clauses.filter_map(|clause| clause.child("left")));
        }
        // JavaScript's name is already in scope in its own value, and others' are not.
        let sees_own = parent.is(&["match_arm", "variable_declarator"]);
        let is_source = ["value", "right"].contains(&node.field) && !sees_own;
        let earlier = std::iter::successors(node.previous(), |one| one.previous());
        for before in earlier.take_while(is_new).filter(|_| !is_source) {
            let declares = match before.field {
                "parameters" | "parameter" | "pattern" => true,
                "left" => is_loop(parent),
                "name" => parent.kind == "variable_declarator",
                _ => false,
            };
            if declares {
                patterns.push(before);
            } else {
                patterns.extend(declared_by(before));
            }
        }
    }
    let is_captured = |span: &Span, side: usize| {
        change.captures.iter().any(|capture| holds(&capture[side], span))
    };
    let was_spelt = |name: &str| {
        let mut code = old.around(&change.before).into_iter().flat_map(Node::descendants);
        code.any(|node| {
            node.text() == name && holds(&change.before, &node.span) && !is_captured(&node.span, 0)
        })
    };
    let names = patterns.into_iter().flat_map(names_in).filter(|name| !is_captured(&name.span, 1));
    names.map(Node::text).filter(|name| !was_spelt(name)).collect()
}

/// The patterns that `statement` declares for the code after it.
fn declared_by(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_closed = |up: Node<'_>| is_function(up) || up.kind.ends_with("block");
    let pattern = move |node: Node<'_>| {
        let (_, field) = DECLARATIONS.iter().find(|(kind, _)| *kind == node.kind)?;
        let mut around = node.and_ancestors().take_while(|up| up.index >= statement.index);
        (!around.any(is_closed)).then_some(*field)
    };
    let all = std::iter::once(statement).chain(statement.descendants());
    all.filter_map(move |node| node.child(pattern(node)?))
}

/// How often the match has the code of `capture`, since a pattern may repeat a capture too.
fn occurrences(old: &Nodes<'_>, capture: &Span, matched: &Span) -> usize {
    let found = old.slice(matched).match_indices(old.slice(capture));
    let spans = found.map(|(at, text)| matched.start + at..matched.start + at + text.len());
    spans.filter(|span| old.run(span).is_some()).count()
}
