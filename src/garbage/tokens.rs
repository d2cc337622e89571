//! Code without its comments and its layout.

use tree_sitter::Node;

use crate::parse::grammar;
pub(super) use crate::repo::symbols::text_of;

pub(super) struct Token<'a> {
    pub(super) node: Node<'a>,
    pub(super) text: &'a str,
    /// Below the node that is being read, which tells what the marks that are left out would.
    pub(super) depth: usize,
    /// It may be a parameter, a local, or a name from outside.
    pub(super) is_name: bool,
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Whether the node's own text counts. These have children, and text between them.
pub(super) fn is_leaf(node: Node<'_>) -> bool {
    node.child_count() == 0 || matches!(node.kind(), "string_content" | "format_specifier")
}

/// Whether formatters add, drop or exchange this token.
pub(super) fn is_layout(node: Node<'_>, text: &str) -> bool {
    matches!(text, "," | ";" | "\"" | "'" | "\n")
        && (!node.is_named() || matches!(node.kind(), "string_start" | "string_end"))
}

/// Python's docstring, which is a comment in all but its kind.
pub(super) fn is_docstring(node: Node<'_>) -> bool {
    node.kind() == "expression_statement"
        && node.child_count() == 1
        && node.child(0).is_some_and(|only| only.kind() == "string")
        && node.parent().is_some_and(|parent| matches!(parent.kind(), "block" | "module"))
}

pub(super) fn each<'a>(root: Node<'a>, text: &'a str, mut visit: impl FnMut(Token<'a>)) {
    let mut previous = "";
    grammar::walk(root, |node, depth| {
        if node.is_extra() || depth == 1 && is_docstring(node) {
            return false;
        }
        if !is_leaf(node) {
            return true;
        }
        let (mut own, mut is_name) = (text_of(node, text), false);
        if node.is_named() {
            match node.kind() {
                "identifier" | "type_identifier" | "package_identifier" => {
                    is_name = !matches!(previous, "." | "::" | "?.");
                }
                "jsx_text" => own = own.trim(),
                _ => {}
            }
        }
        if !own.is_empty() && !is_layout(node, own) {
            visit(Token { node, text: own, depth, is_name });
        }
        previous = own;
        false
    });
}

/// Hashes many short texts, faster than the standard hasher does.
#[derive(Default)]
pub(super) struct Print(pub(super) u64);

impl Print {
    pub(super) fn add(&mut self, number: usize, text: &str) {
        self.mix(number as u64 ^ (text.len() as u64) << 32);
        for byte in text.bytes() {
            self.mix(u64::from(byte));
        }
    }

    fn mix(&mut self, value: u64) {
        self.0 =
            (self.0.rotate_left(23) ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

/// A name without what its casing adds.
pub(super) fn squeezed(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}
