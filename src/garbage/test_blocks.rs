//! The tests and the suites of a file.

use lazy_regex::regex_is_match;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::outline::start_of;
use super::tokens::{children, text_of};
use crate::repo::imports::Family;
use crate::source::Span;

const MAX_DEPTH: usize = 16;

/// A test, or a suite of them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Block {
    /// Where its title or its name is written.
    pub(crate) title: Span,
    pub(crate) span: Span,
    pub(super) parent: Option<usize>,
}

/// Outer ones first.
pub(crate) fn blocks(family: Family, root: Node<'_>, text: &str) -> Vec<Block> {
    let (mut blocks, mut pending) = (Vec::new(), vec![(root, None, 0)]);
    while let Some((list, parent, depth)) = pending.pop() {
        for node in children(list) {
            let Some((title, body)) = test(family, node, text) else { continue };
            pending.extend(
                body.filter(|_| depth < MAX_DEPTH)
                    .map(|body| (body, Some(blocks.len()), depth + 1)),
            );
            blocks.push(Block {
                title: title.byte_range(),
                span: start_of(node, text)..node.end_byte(),
                parent,
            });
        }
    }
    blocks
}

/// The title of the test or the suite that `node` is, and the list that may hold more.
fn test<'a>(family: Family, node: Node<'a>, text: &str) -> Option<(Node<'a>, Option<Node<'a>>)> {
    if family == Family::JavaScript {
        let call = node.named_child(0).filter(|it| it.kind() == "call_expression")?;
        let arguments = children(call.child_by_field_name("arguments")?);
        let callee = text_of(call.child_by_field_name("function")?, text);
        return regex_is_match!(r"\A(?:describe|suite|it|test)\b", callee)
            .then_some((*arguments.first()?, arguments.last()?.child_by_field_name("body")));
    }
    let node = node.child_by_field_name("definition").unwrap_or(node);
    let name = node.child_by_field_name("name")?;
    let is_test = match family {
        Family::Rust => regex_is_match!(
            r"#\[(?:cfg\(|(?:\w+::)*r?s?)test\b",
            &text[start_of(node, text)..node.start_byte()]
        ),
        _ => regex_is_match!(r"\A(?:test|Test|Benchmark|Example|Fuzz)", text_of(name, text)),
    };
    let is_suite = matches!(node.kind(), "class_definition" | "mod_item");
    is_test.then(|| (name, node.child_by_field_name("body").filter(|_| is_suite)))
}
