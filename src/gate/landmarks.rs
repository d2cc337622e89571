//! The named things around a finding: definitions, and callbacks that a string names.

use tree_sitter::Node;

use crate::parse::grammar::{self, Ast};
use crate::repo::symbols::{self, Enclosing};
use crate::source::{Span, words};

const MAX_NAME_CHARS: usize = 80;
const FUNCTION_KINDS: &[&str] =
    &["arrow_function", "function_expression", "func_literal", "lambda", "closure_expression"];

/// Outermost first. Baselines hold these names, so their spelling must not change.
pub(super) fn around(ast: &Ast, text: &str, span: &Span) -> Vec<Enclosing> {
    let root = grammar::root_node(ast);
    let nodes = nodes_holding(root, span);
    let subject = annotated(&nodes).map_or(span.clone(), |node| node.byte_range());
    let mut found = symbols::enclosing(root, *ast.lang(), text, &subject);
    found.extend(nodes.windows(3).filter_map(|nodes| callback(nodes[0], nodes[1], nodes[2], text)));
    found.sort_by_key(|landmark| landmark.span.start);
    found
}

/// From the root down.
fn nodes_holding<'tree>(root: Node<'tree>, span: &Span) -> Vec<Node<'tree>> {
    let (mut cursor, mut nodes) = (root.walk(), vec![root]);
    while cursor.goto_first_child_for_byte(span.start).is_some()
        && cursor.node().start_byte() <= span.start
        && span.end <= cursor.node().end_byte()
    {
        nodes.push(cursor.node());
    }
    nodes
}

/// What an attribute or a doc comment stands directly above, since it moves with that.
fn annotated<'tree>(nodes: &[Node<'tree>]) -> Option<Node<'tree>> {
    const MAX_ANNOTATIONS: usize = 200;
    let is_annotation =
        |node: &Node<'_>| node.kind() == "attribute_item" || node.kind().ends_with("comment");
    let below = |node: &Node<'tree>| {
        let next = node.next_named_sibling()?;
        (next.start_position().row <= node.end_position().row + 1).then_some(next)
    };
    let first = nodes.iter().copied().find(is_annotation);
    std::iter::successors(first, below).take(MAX_ANNOTATIONS).find(|node| !is_annotation(node))
}

/// A test or a route, as in `it("adds", () => …)`.
fn callback(
    call: Node<'_>,
    arguments: Node<'_>,
    function: Node<'_>,
    text: &str,
) -> Option<Enclosing> {
    let title = arguments.named_child(0).filter(|_| FUNCTION_KINDS.contains(&function.kind()))?;
    let callee =
        call.child_by_field_name("function").filter(|_| title.kind().contains("string"))?;
    let method = text.get(callee.byte_range())?.rsplit(['.', ':']).next()?;
    let title = text.get(title.byte_range())?.trim_matches(['"', '\'', '`']);
    let name = format!(
        "{}({})",
        words::one_line(method, MAX_NAME_CHARS),
        words::one_line(title, MAX_NAME_CHARS)
    );
    Some(Enclosing { name: name.replace('.', " "), span: call.byte_range() })
}
