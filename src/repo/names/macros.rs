//! The names in those tokens of Rust macros that are not parsed as code.

use tree_sitter::Node;

use super::declarations::Reach;
use super::mention::{Mention, Part, is_identifier, plain};
use super::route::Space;
use super::scopes::Declaration;
use crate::parse::embedded;
use crate::repo::symbols::text_of;
use crate::source::words::is_among;

/// The macros of the standard library, and of the usual logging and error crates, in whose strings
/// `{name}` is a use.
const FORMATTING: &str = "anyhow assert assert_eq assert_ne bail debug debug_assert ensure eprint \
    eprintln error eyre format format_args info panic print println todo trace unimplemented \
    unreachable warn write writeln";

#[derive(Default)]
pub(super) struct Guesses<'a> {
    pub(super) mentions: Vec<Mention<'a>>,
    pub(super) declarations: Vec<Declaration<'a>>,
}

impl<'a> Guesses<'a> {
    /// Reads the tokens directly in `tree`. `above` are the nodes around it.
    pub(super) fn read(&mut self, tree: Node<'_>, above: &[Node<'_>], text: &'a str) {
        let holder = above.iter().rfind(|node| !node.kind().starts_with("token_"));
        let lead = text.get(..tree.start_byte()).unwrap_or_default().trim_end();
        let is_derive = lead.ends_with("derive");
        let called = holder.and_then(|holder| holder.child_by_field_name("macro"));
        if holder.is_some_and(|holder| holder.kind() == "attribute") && !is_derive
            || called.is_some_and(|called| embedded::is_quoting(text_of(called, text)))
        {
            return;
        }
        let mut tokens: Vec<_> = tree.children(&mut tree.walk()).collect();
        tokens.retain(|token| !token.kind().ends_with("comment"));
        let word = |index: usize| tokens.get(index).map_or("", |&token| text_of(token, text));
        let is_name = |index: usize| {
            tokens.get(index).is_some_and(|token| token.kind() == "identifier")
                || matches!(word(index), "crate" | "$crate" | "self" | "super" | "default")
        };
        let callee = lead.strip_suffix('!').unwrap_or_default();
        let callee = callee.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
        if callee.is_some_and(|callee| is_among(FORMATTING, callee))
            && let Some(&format) =
                tokens.iter().find(|token| token.kind().ends_with("string_literal"))
        {
            self.read_format(format, text);
        }
        let mut index = 1;
        while let Some(token) = tokens.get(index) {
            let (first, before) = (index, word(index - 1));
            index += 1;
            let continues = before == "::"
                && (is_name(first.wrapping_sub(2)) || word(first.wrapping_sub(2)).ends_with('>'));
            if !is_name(first) || continues || matches!(before, "." | "'" | "#" | "$") {
                continue;
            }
            let mut mention = Mention::new(Part::new(word(first), token.byte_range()), Space::Any);
            while word(index) == "::" && is_name(index + 1) {
                let member = tokens[index + 1];
                let span = token.start_byte()..member.end_byte();
                mention.push(word(index + 1), member.start_byte(), span);
                index += 2;
            }
            let (name, is_bare) = (plain(word(first)), mention.parts.len() == 1);
            let is_lower = name.starts_with(char::is_lowercase);
            let local = (Reach::Within(token.start_byte()..tree.end_byte()), Space::Value);
            let declared = match (before, word(index)) {
                _ if !is_bare => None,
                ("fn" | "const" | "static", _) => Some((Reach::Block, Space::Value)),
                ("ref", ":") | ("struct", _) => Some((Reach::Block, Space::Any)),
                ("enum" | "trait" | "type", _) => Some((Reach::Block, Space::Type)),
                ("let" | "for" | "ref", _) | ("|", "|" | ",") | (",", "|") if is_lower => {
                    Some(local)
                }
                // A key, or a named argument.
                (_, ":" | "=") => continue,
                _ => None,
            };
            if let Some((reach, space)) = declared {
                let declaration = Declaration::new(name, token.start_byte(), reach, space);
                self.declarations.push(Declaration { is_public: true, ..declaration });
            } else if !is_bare || token.kind() == "identifier" {
                let last = mention.parts.last().map_or(name, |part| part.name);
                mention.space = match word(index) {
                    "!" => Space::Macro,
                    _ if is_derive => Space::Macro,
                    _ if last.starts_with(char::is_lowercase) => Space::Value,
                    _ => Space::Any,
                };
                self.mentions.push(mention);
            }
        }
    }

    fn read_format(&mut self, literal: Node<'_>, text: &'a str) {
        let (mut rest, end) = (text_of(literal, text), literal.end_byte());
        while let Some((_, after)) = rest.split_once('{') {
            rest = after.strip_prefix('{').unwrap_or(after);
            let name = after.split(['}', ':', '{']).next().unwrap_or_default();
            if is_identifier(name) && !after[name.len()..].starts_with('{') {
                let start = end - after.len();
                let first = Part::new(name, start..start + name.len());
                self.mentions
                    .push(Mention { is_pinned: true, ..Mention::new(first, Space::Value) });
            }
        }
    }
}
