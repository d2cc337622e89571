//! The syntax of a file apart from its imports, which editing them must not change.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use tree_sitter::Node;

use super::code::{Code, children, is_comment};
use super::language::Language;
use super::statements;
use crate::parse::grammar;

/// A digest of each node's kind and depth, and of each token.
pub(super) fn of(code: &Code<'_>, language: &dyn Language) -> u64 {
    let imports: HashSet<_> =
        statements::read(code, language).iter().map(|it| it.node.id()).collect();
    let is_import = |node: Node<'_>| imports.contains(&node.id());
    let is_left_out = |node: Node<'_>| match node.kind() {
        ";" | "," | "\n" | "\0" | "empty_statement" | "import_declaration" => true,
        "lexical_declaration" | "variable_declaration" => {
            is_import(node) || children(node).into_iter().all(|it| is_import(it) || is_comment(it))
        }
        // It stands in for the last import.
        "export_statement" => code.slice(node).starts_with("export {}"),
        "attribute_item" => std::iter::successors(Some(node), Node::next_named_sibling)
            .find(|it| it.kind() != "attribute_item" && !is_comment(*it))
            .is_some_and(is_import),
        _ => is_import(node) || is_comment(node),
    };
    let mut digest = DefaultHasher::new();
    for ast in code.asts {
        grammar::walk(grammar::root_node(ast), |node, depth| {
            let counts = !is_left_out(node);
            if counts && depth > 0 {
                let token = (node.child_count() == 0).then(|| code.slice(node));
                (node.kind_id(), depth, token).hash(&mut digest);
            }
            counts
        });
    }
    digest.finish()
}
