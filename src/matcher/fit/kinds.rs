//! What the node kinds of all grammars have in common, and the nodes that a span consists of.

use super::nodes::{Node, Nodes};
use crate::parse::grammar::Language;
use crate::source::{Span, holds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// Also a type or a pattern: what has operators, and can be put in brackets.
    Expression,
    Statement,
    /// What stands only in a list, such as a keyword argument or a spread.
    Element,
    /// The characters of a string or of markup.
    Text,
    Other,
}

const EXPRESSION_ENDS: &[&str] = &[
    "_expression",
    "_expr",
    "_operator",
    "_literal",
    "identifier",
    "_type",
    "_type_query",
    "_comprehension",
    "_invocation",
    "_pattern",
    "call",
    "string",
];
const STATEMENT_ENDS: &[&str] = &["_statement", "_declaration", "_definition", "_item"];

impl Node<'_> {
    pub(super) fn sort(self) -> Sort {
        let ends = |ends: &[&str]| ends.iter().any(|end| self.kind.ends_with(end));
        match self.kind {
            _ if !self.is_named => Sort::Other,
            "jsx_text"
            | "text"
            | "raw_text"
            | "escape_sequence"
            | "escape_interpolation"
            | "html_character_reference"
            | "entity" => Sort::Text,
            "keyword_argument" | "named_argument" | "variadic_argument" | "pair" | "slice"
            | "keyed_element" | "spread_element" | "list_splat" | "dictionary_splat" => {
                Sort::Element
            }
            "assignment" | "augmented_assignment" if self.language == Language::Python => {
                Sort::Statement
            }
            "statement_block" => Sort::Statement,
            "block" | "unsafe_block" | "async_block" | "const_block"
                if self.language == Language::Rust =>
            {
                Sort::Expression
            }
            "attribute" | "expression_list" if self.language == Language::Python => {
                Sort::Expression
            }
            "subscript"
            | "await"
            | "yield"
            | "lambda"
            | "list"
            | "tuple"
            | "set"
            | "dictionary"
            | "integer"
            | "float"
            | "number"
            | "true"
            | "false"
            | "none"
            | "null"
            | "nil"
            | "undefined"
            | "this"
            | "self"
            | "regex"
            | "array"
            | "object"
            | "class"
            | "arrow_function"
            | "generator_function"
            | "generic_function"
            | "jsx_element"
            | "jsx_self_closing_element"
            | "binary"
            | "unary"
            | "conditional" => Sort::Expression,
            "with_item" => Sort::Other,
            _ if ends(&["_content", "_fragment"]) => Sort::Text,
            _ if ends(STATEMENT_ENDS) => Sort::Statement,
            _ if ends(EXPRESSION_ENDS) => Sort::Expression,
            _ => Sort::Other,
        }
    }

    /// Whether it is the user's code, and not the markup around that.
    pub(super) fn is_code(self) -> bool {
        self.is_written && self.language != Language::Html
    }

    /// Whether it only gathers its children, so that it comes, goes and grows with them.
    pub(super) fn is_wrapper(self) -> bool {
        match self.kind {
            _ if !self.is_named => false,
            "statement_list"
            | "statements"
            | "body_statement"
            | "decorated_definition"
            | "block_node"
            | "block_mapping"
            | "block_sequence"
            | "document" => true,
            "block" => matches!(self.language, Language::Python | Language::Lua),
            "type" | "type_parameter" => self.language == Language::Python,
            "expression_list" => self.language == Language::Go,
            _ => self.parent().is_none(),
        }
    }

    /// Whether its children follow each other as statements do, in any number.
    pub(super) fn lists_statements(self) -> bool {
        const ENDS: &[&str] =
            &["block", "body", "statements", "statement_list", "declaration_list", "_case"];
        self.parent().is_none()
            || ENDS.iter().any(|end| self.kind.ends_with(end))
            || self.is(&["compound_statement", "body_statement", "switch_default", "then", "do"])
            || self.kind == "jsx_element"
    }

    /// The kind, where a grammar has two for the same thing.
    pub(super) fn common_kind(&self) -> &str {
        match (self.language, self.kind) {
            (Language::Python, "generic_type") => "subscript",
            (Language::Python, "union_type") => "binary_operator",
            (Language::Python, "member_type") => "attribute",
            (_, kind) => kind,
        }
    }

    /// The outermost node with this one's span, short of a wrapper.
    pub(super) fn outermost(self) -> Self {
        let same = self.and_ancestors().take_while(|up| up.span == self.span && !up.is_wrapper());
        same.last().unwrap_or(self)
    }

    /// The statement that is this node and a semicolon.
    pub(super) fn with_semicolon(self) -> Option<Self> {
        let ends = self.next().is_some_and(|next| next.kind == ";" && next.next().is_none());
        let parent = self.parent().filter(|_| ends && self.previous().is_none())?;
        (parent.sort() == Sort::Statement).then_some(parent)
    }

    /// Whether it is brackets that only group, and are not those of a call.
    pub(super) fn is_group(self) -> bool {
        ["parenthesized_", "tuple", "generator_expression"]
            .iter()
            .any(|kind| self.kind.starts_with(kind))
    }
}

impl Nodes<'_> {
    /// The node or the run of siblings that starts and ends with `span`.
    pub(super) fn run(&self, span: &Span) -> Option<Vec<Node<'_>>> {
        let around = self.around(span)?;
        if around.span == *span && !around.is_wrapper() {
            return Some(vec![around.outermost()]);
        }
        let mut run = around.children_near(span);
        run.retain(|child| holds(span, &child.span) && !child.span.is_empty());
        (run.first()?.span.start == span.start && run.last()?.span.end == span.end).then_some(run)
    }
}
