//! Whether a variable is a constant, and whether setting it does anything else.

use tree_sitter::Node;

use super::{Found, Kind};
use crate::garbage::tokens::text_of;
use crate::parse::grammar;

/// What evaluating the expression of a variable does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// It gives a value that equals any other of the same text.
    Value,
    /// It makes an object with an identity, and nothing else.
    Object,
    /// It may register something, or start it.
    Unknown,
}

impl Effect {
    /// `of_call` is given what each call calls.
    pub(super) fn of(value: Node<'_>, text: &str, of_call: impl Fn(&str) -> Self) -> Self {
        let mut effect = Self::Value;
        grammar::walk(value, |node, _| {
            let own = match node.kind() {
                "arrow_function"
                | "function_expression"
                | "lambda"
                | "func_literal"
                | "closure_expression"
                | "method_definition" => return false,
                "call" | "call_expression" | "new_expression" => {
                    let field = |name| node.child_by_field_name(name);
                    let callee = field("function").or_else(|| field("constructor"));
                    of_call(callee.map_or("", |callee| text_of(callee, text)))
                }
                "await_expression" | "await" | "assignment_expression" => Self::Unknown,
                // An empty one is there to be filled.
                "object" | "array" | "list" | "dictionary" if node.named_child_count() == 0 => {
                    Self::Object
                }
                _ => Self::Value,
            };
            effect = effect.max(own);
            effect != Self::Unknown
        });
        effect
    }

    /// A variable that is set once, to `value`.
    pub(super) fn variable<'a>(self, found: Found<'a>, value: Node<'a>) -> Found<'a> {
        let kind = if self == Self::Value { Kind::Constant } else { Kind::Variable };
        Found {
            kind,
            is_fixed: found.is_fixed || self == Self::Unknown,
            body: Some(value),
            ..found
        }
    }
}
