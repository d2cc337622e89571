//! What can only be code among the tokens of a Rust macro that has a syntax of its own.
//!
//! `Some(a)` may as well be a pattern or a variant. A call of a name in lower case is neither.

use tree_sitter::Node;

/// A value may follow these, and none starts with them.
const KEYWORDS: &[&str] = &[
    "as", "async", "break", "const", "default", "dyn", "else", "fn", "for", "if", "impl", "in",
    "let", "match", "move", "mut", "pub", "ref", "return", "unsafe", "where", "while", "yield",
];
/// How many tokens the type arguments of a call may have.
const MAX_TYPE_TOKENS: usize = 64;

/// Tokens without comments. The first and the last are the marks around the code.
pub(super) struct Tokens<'a> {
    pub(super) nodes: &'a [Node<'a>],
    pub(super) text: &'a str,
}

pub(super) fn is_group(token: Node<'_>) -> bool {
    token.kind() == "token_tree"
}

impl Tokens<'_> {
    /// A token's text, or the bracket that opens a group.
    fn word(&self, at: usize) -> &str {
        let Some(&token) = self.nodes.get(at) else { return "" };
        let end = if is_group(token) { token.start_byte() + 1 } else { token.end_byte() };
        self.text.get(token.start_byte()..end).unwrap_or_default()
    }

    fn is_name(&self, at: usize) -> bool {
        at + 1 < self.nodes.len()
            && self.word(at).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    fn is_group(&self, at: usize) -> bool {
        self.nodes.get(at).copied().is_some_and(is_group)
    }

    /// The index after the attribute or the macro definition that starts at `at`.
    pub(super) fn inert_end(&self, at: usize) -> Option<usize> {
        match [0, 1, 2].map(|ahead| self.word(at + ahead)) {
            ["#", "[", _] => Some(at + 2),
            ["#", "!", "["] => Some(at + 3),
            ["macro_rules", "!", _] if self.is_group(at + 3) => Some(at + 4),
            _ => None,
        }
    }

    /// The index after the chain that starts at `at`, such as `a::b(c)?.d`, if it holds a call of a
    /// function, a method or a macro.
    pub(super) fn call_end(&self, at: usize) -> Option<usize> {
        let (before, first) = (self.word(at - 1), self.word(at));
        let follows_name = at > 1 && self.is_name(at - 1) && !KEYWORDS.contains(&before);
        let starts = match first {
            "(" | "[" => !follows_name && !self.is_group(at - 1) && before != "?",
            _ if self.is_name(at) => !KEYWORDS.contains(&first),
            _ => self.nodes[at].kind().ends_with("_literal"),
        };
        if !starts || matches!(before, "." | "::" | "fn" | "'" | "$" | "#" | "@") {
            return None;
        }
        let (mut end, mut name, mut has_call, mut has_macro) = (at + 1, first, false, false);
        while end + 1 < self.nodes.len() {
            match self.word(end) {
                "::" | "." if self.is_name(end + 1) => (name, end) = (self.word(end + 1), end + 2),
                "." if self.nodes[end + 1].kind() == "integer_literal" => end += 2,
                "::" if self.word(end + 1) == "<" => end = self.type_arguments_end(end + 1)?,
                "!" if self.is_name(end - 1) && self.is_group(end + 1) => {
                    (has_macro, end) = (true, end + 2);
                }
                "(" => {
                    has_call |= name.trim_start_matches('_').starts_with(char::is_lowercase);
                    end += 1;
                }
                "[" | "?" => end += 1,
                _ => break,
            }
        }
        // As in `rule a(b) = …`, `recv(a) -> b`, `out(reg) a` and `a(b) { … }`.
        let is_declared = match self.word(end) {
            "=" | "->" => self.is_group(end - 1),
            "{" => at == 1 && !KEYWORDS.contains(&before) || self.is_group(at - 1),
            word => at == 1 && before != "=" && self.is_name(end) && !KEYWORDS.contains(&word),
        };
        (has_macro || has_call && !follows_name && !is_declared).then_some(end)
    }

    /// The index after the `>` that closes the `<` at `at`.
    fn type_arguments_end(&self, at: usize) -> Option<usize> {
        let mut open = 0_usize;
        let close = (at..self.nodes.len() - 1).take(MAX_TYPE_TOKENS).find(|&index| {
            open = match self.word(index) {
                word @ ("<" | "<<") => open + word.len(),
                word @ (">" | ">>") => open.saturating_sub(word.len()),
                _ => open,
            };
            open == 0
        });
        close.map(|close| close + 1)
    }
}

/// What the tokens so far say about the next pair of braces.
#[derive(Clone, Copy, Default)]
pub(super) enum Braces {
    #[default]
    Unknown,
    Block,
    /// Fields, variants or imported names.
    List,
}

impl Braces {
    /// Takes in the token at `at`, and says whether it is a block of code.
    pub(super) fn is_block(&mut self, tokens: &Tokens<'_>, at: usize) -> bool {
        match tokens.word(at) {
            "fn" | "impl" | "trait" | "mod" | "if" | "match" | "while" | "in" => {
                *self = Self::Block
            }
            "enum" | "struct" | "union" | "use" => *self = Self::List,
            "{" => {
                let group = tokens.nodes[at];
                let is_block = match std::mem::take(self) {
                    Self::Block => true,
                    Self::List => false,
                    // After a type's name it may be a pattern.
                    Self::Unknown => !tokens.word(at - 1).starts_with(char::is_uppercase),
                };
                return is_block && tokens.word(at + 1) != "="
                    || group.children(&mut group.walk()).any(|token| token.kind() == ";");
            }
            _ => {}
        }
        false
    }
}
