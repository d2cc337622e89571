//! A syntax tree as a row of tokens, which stays right in macros and around syntax errors.

use tree_sitter::Node;

use super::binding::Name;
use crate::parse::grammar;
use crate::source::Span;

/// The literals that count as one token, though they have nodes within.
const WHOLE: &[&str] = &["string", "regex", "string_literal", "raw_string_literal"];

pub(super) struct Tokens<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    /// Each comment, with the index of the token after it.
    pub(super) comments: Vec<(usize, Node<'a>)>,
    text: &'a str,
}

impl<'a> Tokens<'a> {
    pub(super) fn of(root: Node<'a>, text: &'a str) -> Self {
        let (mut nodes, mut comments) = (Vec::new(), Vec::new());
        grammar::walk(root, |node, _| {
            let kind = node.kind();
            if kind.ends_with("comment") || node.byte_range().is_empty() {
                comments.extend((kind == "comment").then_some((nodes.len(), node)));
                return false;
            }
            // Without a substitution, a template is a plain string.
            let is_plain_template = kind == "template_string" && !slice(text, node).contains("${");
            let is_token = node.child_count() == 0 || WHOLE.contains(&kind) || is_plain_template;
            nodes.extend(is_token.then_some(node));
            !is_token
        });
        Self { nodes, comments, text }
    }

    /// Empty past the end.
    pub(super) fn text(&self, index: usize) -> &'a str {
        self.nodes.get(index).map_or("", |&node| slice(self.text, node))
    }

    /// Empty before the start.
    pub(super) fn before(&self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |index| self.text(index))
    }

    /// A token as a name, without the quotes that JavaScript allows around one.
    pub(super) fn name(&self, index: usize) -> Name {
        let text = self.text(index);
        Name::new(unquote(text).unwrap_or(text), self.span(index, index))
    }

    /// From the start of one token to the end of another.
    pub(super) fn span(&self, first: usize, last: usize) -> Span {
        let end = self.nodes.get(last).map_or(self.text.len(), Node::end_byte);
        self.nodes.get(first).map_or(end, Node::start_byte)..end
    }
}

pub(super) fn slice<'a>(text: &'a str, node: Node<'_>) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

pub(super) fn name_of(text: &str, node: Node<'_>) -> Name {
    Name::new(slice(text, node), node.byte_range())
}

/// What stands between the quotes of a string literal.
pub(in crate::repo) fn unquote(token: &str) -> Option<&str> {
    ['"', '\'', '`'].into_iter().find_map(|quote| token.strip_prefix(quote)?.strip_suffix(quote))
}

/// The nodes around `node`, innermost first.
pub(super) fn enclosing(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    // Each step searches from the root, so very deep code is not followed to the top.
    std::iter::successors(node.parent(), Node::parent).take(256)
}
