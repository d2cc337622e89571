//! The tests that are about one definition, and so go with it.

use lazy_regex::regex_is_match;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::outline::start_of;
use super::survey::Survey;
use super::tokens::squeezed;
use super::tokens::{children, text_of};
use crate::repo::imports::{Family, FileId};
use crate::repo::mentions;
use crate::source::Span;

const MAX_DEPTH: usize = 16;

/// A test, or a suite of them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Block {
    /// Where its title or its name is written.
    pub(crate) title: Span,
    pub(crate) span: Span,
    parent: Option<usize>,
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

impl Survey<'_> {
    /// The tests in `file` that are named after `name`, if no other code there uses it, `own` aside.
    /// They are all of the file if it has no others.
    pub(super) fn own_tests(&self, file: FileId, name: &str, own: &Span) -> Option<Vec<Span>> {
        let (detail, source) = (self.detail(file)?, self.source(file));
        let (blocks, wanted) = (&detail.tests, squeezed(name));
        let mut goes: Vec<_> = blocks
            .iter()
            .map(|it| squeezed(source.slice(it.title.clone())).contains(&wanted))
            .collect();
        // A suite of which nothing is left goes too.
        let mut has_only_those = vec![None; blocks.len() + 1];
        for (index, block) in blocks.iter().enumerate().rev() {
            goes[index] |= has_only_those[index] == Some(true);
            let all = has_only_those[block.parent.unwrap_or(blocks.len())].get_or_insert(true);
            *all &= goes[index];
        }
        let spans: Vec<_> =
            blocks.iter().zip(&goes).filter(|it| *it.1).map(|it| it.0.span.clone()).collect();
        let is_tested = |at: usize| spans.iter().any(|span| span.contains(&at));
        let is_explained = |at: usize| {
            own.contains(&at) || is_tested(at) || detail.is_in_import(at) || detail.is_comment(at)
        };
        let places = || mentions::places(source.text(), name);
        if !places().all(is_explained)
            || !places().any(is_tested) && !places().all(|at| own.contains(&at))
        {
            return None;
        }
        let is_all = has_only_those[blocks.len()] == Some(true) && self.is_test(file);
        Some(if is_all { Vec::from_iter(Some(0..source.text().len())) } else { spans })
    }
}
