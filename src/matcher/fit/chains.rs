//! JavaScript's optional chains. `a?.b.c` skips `.c` too when there is no `a`, so the part `a?.b`
//! means something else than it does alone, although the grammar gives both the same node.

use super::nodes::Node;
use crate::repo::imports::Family;
use crate::source::{Span, holds};

const LINKS: &[&str] =
    &["member_expression", "subscript_expression", "call_expression", "non_null_expression"];
const CUT: &str = "it would cut an optional chain in two";
const JOINED: &str = "the code after it would become part of an optional chain";

/// The node, what it applies to, and so on to the start of the chain.
fn links(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |link| link.children().next().filter(|_| link.is(LINKS)))
}

fn is_optional_link(node: Node<'_>) -> bool {
    node.is(LINKS) && (node.has("optional_chain") || node.has("?."))
}

/// Whether `node` is a chain with a `?.` in it.
pub(super) fn is_optional(node: Node<'_>) -> bool {
    Family::of_language(node.language) == Some(Family::JavaScript)
        && links(node).any(is_optional_link)
}

/// The links that follow `node` in its chain.
fn later_links(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let after = |link: &Node<'_>| link.previous().is_none() && link.is_in(LINKS);
    node.and_ancestors().take_while(after).filter_map(Node::parent)
}

/// Whether the next link counts on `node` to skip it.
fn is_continued(node: Node<'_>) -> bool {
    let next = later_links(node).find(|link| link.kind != "non_null_expression");
    next.is_some_and(|link| !is_optional_link(link))
}

pub(super) fn check_replacement(old: Node<'_>, new: Node<'_>) -> Result<(), String> {
    // Then the rule is about this very chain, and adds or removes a `?.` on purpose.
    let start = |node| links(node).skip(1).last().map(|first| first.text().to_owned());
    let is_same_chain = || start(old).is_some() && start(old) == start(new);
    match (is_optional(old), is_optional(new)) {
        (was, is) if was == is || !is_continued(old) || is_same_chain() => Ok(()),
        (true, _) => Err(CUT.to_owned()),
        (false, _) if is_continued(new) => Err(JOINED.to_owned()),
        (false, _) => Ok(()),
    }
}

pub(super) fn check_capture(
    [old, new]: [Node<'_>; 2],
    [matched, replacement]: [&Span; 2],
) -> Result<(), String> {
    if !is_optional(old) || old.span == *matched {
        return Ok(());
    }
    if !is_continued(old) {
        return if is_continued(new) { Err(JOINED.to_owned()) } else { Ok(()) };
    }
    // Where the chain is skipped, the same amount of code must give `undefined`.
    let fills = |node, span| later_links(node).any(|link| holds(&link.span, span));
    let is_kept = match fills(old, matched) {
        true => new.file().around(replacement).is_some_and(is_optional),
        false => later_links(new).next().is_some() && !fills(new, replacement),
    };
    if is_kept { Ok(()) } else { Err(CUT.to_owned()) }
}
