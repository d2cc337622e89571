//! Whether captured code keeps its extent and its role in the replacement.

use super::chains;
use super::change::Change;
use super::kinds::Sort;
use super::nodes::{Node, Nodes};
use super::site::regrouped;
use crate::parse::grammar::Language;
use crate::source::{Span, holds};

pub(super) fn check([old, new]: [&Nodes<'_>; 2], change: &Change) -> Result<(), String> {
    let (matched, replacement) = (old.core(&change.before), new.core(&change.after));
    for [from, to] in &change.captures {
        if runs_on(new, to) && !runs_on(old, from) {
            return Err("a captured comment would take in the code after it".to_owned());
        }
        let (from, to) = (old.core(from), new.core(to));
        // A regex may capture any text, and only whole nodes have a role.
        let Some(was) = old.run(&from).filter(|_| !from.is_empty() && !to.is_empty()) else {
            if takes_prefix(old, &from) && to.start != replacement.start {
                return Err(regrouped(new, &to));
            }
            continue;
        };
        let was: Vec<_> = was
            .into_iter()
            .filter(|node| node.is_named && node.is_code() && !node.is_token)
            .collect();
        if was.is_empty() || is_quoted(new, &to) {
            continue;
        }
        let is = nodes_at(new, &to, was.len() > 1).ok_or_else(|| regrouped(new, &to))?;
        // In brackets, the items of a bare tuple are those of a tuple.
        let is_tuple = was[0].kind == "expression_list"
            && is
                .first()
                .and_then(|item| item.parent())
                .is_some_and(|tuple| tuple.kind == "tuple" && tuple.span.len() == to.len() + 2);
        if is_tuple || is.iter().any(|node| node.is_token) || was[0].sort() == Sort::Text {
            continue;
        }
        let keeps_role = |(&was, &is): (&Node<'_>, &Node<'_>)| keeps_role(was, is, &matched);
        if was.len() != is.len() || !was.iter().zip(&is).all(keeps_role) {
            return Err(regrouped(new, &to));
        }
        let is_sequence =
            |run: &[Node<'_>]| run.len() > 1 && run[0].is_in(&["sequence_expression"]);
        if is_sequence(&is) && !is_sequence(&was) {
            return Err(regrouped(new, &to));
        }
        if let ([was], [is]) = (&was[..], &is[..]) {
            chains::check_capture([was.innermost(), is.innermost()], [&matched, &replacement])?;
        }
    }
    Ok(())
}

/// Whether a comment starts in `span` and goes on after it.
fn runs_on(file: &Nodes<'_>, span: &Span) -> bool {
    file.comment_at(span.end).is_some_and(|comment| {
        span.contains(&comment.start) && !file.slice(&(span.end..comment.end)).trim().is_empty()
    })
}

/// Whether a capture starts with an operator that applies to more than it, as `*a` in `[*a.b()]`.
fn takes_prefix(old: &Nodes<'_>, span: &Span) -> bool {
    old.around(span).is_some_and(|node| {
        node.is(&["list_splat", "await_expression", "unary_expression"])
            && node.span.start == span.start
            && span.end < node.span.end
            && node.children().nth(1).is_some_and(|operand| operand.span.start < span.end)
    })
}

/// Whether the replacement puts the capture into a string, or makes it part of a word.
fn is_quoted(new: &Nodes<'_>, span: &Span) -> bool {
    // In an f-string, two braces are one as text.
    let doubles_brace = new.slice(&(span.start.saturating_sub(1)..span.end)).starts_with("{{");
    new.around(span).is_none_or(|node| {
        if doubles_brace && node.language == Language::Python {
            return false;
        }
        let is_string = node.kind.contains("string") && !node.kind.starts_with("concatenated");
        node.sort() == Sort::Text || node.span != *span && (node.is_leaf() || is_string)
    })
}

/// The named nodes that `span` consists of.
fn nodes_at<'a>(new: &'a Nodes<'a>, span: &Span, is_list: bool) -> Option<Vec<Node<'a>>> {
    let with_semicolon = span.start..span.end + 1;
    let closed = || new.run(&with_semicolon).filter(|_| new.slice(&with_semicolon).ends_with(';'));
    let run = match new.run(span) {
        // Such as a statement without its semicolon.
        Some(run) if run.len() > 1 && !is_list => closed().unwrap_or(run),
        run => run.or_else(closed)?,
    };
    Some(match run[..] {
        [list] if is_list => list.innermost().named_children().collect(),
        _ => run.into_iter().filter(|node| node.is_named).collect(),
    })
}

fn keeps_role(was: Node<'_>, is: Node<'_>, matched: &Span) -> bool {
    // A regex may start or end within a node, and what is outside the match still needs its part.
    let cut = was.parent().filter(|up| !holds(matched, &up.span) && !holds(&up.span, matched));
    if cut.is_some_and(|parent| !is.is_in(&[parent.kind]) || is.field != was.field) {
        return false;
    }
    // In Rust, `a.b()` calls a method and `(a.b)()` a field.
    if is.language == Language::Rust && is.kind == "field_expression" && is.field == "function" {
        return was.field == "function";
    }
    let (was, is) = (was.innermost(), is.innermost());
    match (was.sort(), is.sort()) {
        (Sort::Statement, Sort::Statement) => true,
        (_, Sort::Statement) | (Sort::Statement, Sort::Element) => false,
        _ => !(was.kind == "statement_block" && is.kind == "object"),
    }
}
