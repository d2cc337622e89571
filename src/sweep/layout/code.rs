//! Spells a syntax tree as tokens, in the same way however a formatter has laid it out.
//!
//! Text that nothing here accounts for becomes a token as it stands, so that no code can hide
//! between the nodes.

use std::time::Instant;

use tree_sitter::Node;

use super::literals;
use crate::parse::grammar::{self, Language};
use crate::source::{Span, words};

const MAX_DEPTH: usize = 500;
/// Parts of the names of the kinds in which white space is content.
const VERBATIM: &[&str] =
    &["string", "char", "rune", "regex", "template_literal", "format_specifier", "text_block"];
/// JavaScript ends a statement at a line end after these, and its grammar does not always.
const ENDED_BY_A_LINE: &str =
    "return throw yield break continue async using type declare abstract namespace module";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    JavaScript,
    Python,
    Go,
    Rust,
    /// Only white space and trailing commas may differ.
    Other,
}

/// A node with its role in its parent, and that parent's kind.
#[derive(Clone, Copy)]
pub(super) struct Child<'t> {
    pub(super) node: Node<'t>,
    pub(super) field: &'t str,
    pub(super) parent: &'t str,
}

impl Child<'_> {
    pub(super) fn is_comment(&self) -> bool {
        self.node.is_named() && self.node.kind().ends_with("comment")
    }
}

pub(super) fn children(parent: Node<'_>) -> Vec<Child<'_>> {
    let (mut children, mut cursor) = (Vec::new(), parent.walk());
    let mut has_next = cursor.goto_first_child();
    while has_next {
        let field = cursor.field_name().unwrap_or_default();
        children.push(Child { node: cursor.node(), field, parent: parent.kind() });
        has_next = cursor.goto_next_sibling();
    }
    children
}

pub(super) struct Speller<'a> {
    pub(super) family: Family,
    text: &'a str,
    /// The text before this offset is accounted for.
    at: usize,
    /// Each with its offset.
    tokens: Vec<(String, usize)>,
    /// Apart, since they move across punctuation. Each names how many words come before it.
    comments: Vec<(String, usize)>,
    words: usize,
}

/// Where in `other` it first differs from `own`, if it does. `None` if that cannot be judged.
pub(super) fn difference(
    language: Language,
    [own, other]: [&str; 2],
    deadline: Instant,
) -> Option<Option<usize>> {
    let (own, other) = (spell(language, own, deadline)?, spell(language, other, deadline)?);
    let first = |own: &[(String, usize)], theirs: &[(String, usize)]| {
        let same = own.iter().zip(theirs).take_while(|(a, b)| a.0 == b.0).count();
        (same < own.len().max(theirs.len()))
            .then(|| theirs.get(same).map_or(other.text.len(), |token| token.1))
    };
    Some(first(&own.tokens, &other.tokens).or_else(|| first(&own.comments, &other.comments)))
}

fn spell(language: Language, text: &str, deadline: Instant) -> Option<Speller<'_>> {
    let family = match language {
        Language::JavaScript | Language::TypeScript | Language::Tsx => Family::JavaScript,
        Language::Python => Family::Python,
        Language::Go => Family::Go,
        Language::Rust => Family::Rust,
        Language::C
        | Language::Cpp
        | Language::CSharp
        | Language::Dart
        | Language::Java
        | Language::Json
        | Language::Kotlin => Family::Other,
        _ => return None,
    };
    let ast = grammar::parse(language, text, deadline)?;
    let root = Some(grammar::root_node(&ast)).filter(|root| !root.has_error())?;
    let (tokens, comments) = (Vec::new(), Vec::new());
    let mut speller = Speller { family, text, at: 0, tokens, comments, words: 0 };
    speller.branch(Child { node: root, field: "", parent: "" }, 0)?;
    speller.pass(text.len()..text.len());
    Some(speller)
}

impl<'a> Speller<'a> {
    fn slice(&self, span: Span) -> &'a str {
        self.text.get(span).unwrap_or_default()
    }

    pub(super) fn text_of(&self, node: Node<'_>) -> &'a str {
        self.slice(node.byte_range())
    }

    pub(super) fn push(&mut self, token: String) {
        self.tokens.push((token, self.at));
    }

    /// Moves past `span`, for which the caller answers.
    pub(super) fn pass(&mut self, span: Span) {
        let between = self.slice(self.at..span.start.max(self.at)).trim_ascii();
        // A scanner may skip a backslash that joins two lines.
        if between.split('\n').any(|line| !["", "\\"].contains(&line.trim_ascii())) {
            self.push(format!("?{between}"));
        }
        self.at = self.at.max(span.end);
    }

    pub(super) fn comment(&mut self, node: Node<'_>) {
        let text = self.text_of(node);
        let text = if self.family == Family::Python { text.get(1..).unwrap_or(text) } else { text };
        let token = format!("{} {}", self.words, literals::without_indentation(text));
        self.comments.push((token, node.start_byte()));
        self.pass(node.byte_range());
    }

    fn visit(&mut self, child: Child<'_>, depth: usize) -> Option<()> {
        let node = child.node;
        if depth > MAX_DEPTH {
            return None;
        } else if child.is_comment() {
            self.comment(node);
        } else if self.is_wrapper(child) {
            for inner in children(node) {
                match inner.node.is_named() && !self.is_blank(inner.node) {
                    true => self.visit(Child { node: inner.node, ..child }, depth + 1)?,
                    false => self.pass(inner.node.byte_range()),
                }
            }
        } else if matches!(
            (self.family, node.kind()),
            (Family::Python, "string") | (Family::JavaScript, "template_string")
        ) {
            self.interpolated(child, depth)?;
        } else if node.kind() == "jsx_element" {
            self.jsx(child, depth)?;
        } else if let Some(atom) = self.atom(child) {
            self.pass(node.byte_range());
            self.words += usize::from(node.is_named());
            self.push(format!("{}:{atom}", role(child)));
        } else {
            self.branch(child, depth)?;
        }
        Some(())
    }

    /// A node whose parts are not looked at.
    pub(super) fn atom(&self, child: Child<'_>) -> Option<String> {
        let (node, text) = (child.node, self.text_of(child.node));
        let kind = if node.is_named() { node.kind() } else { "" };
        match (self.family, kind) {
            (Family::JavaScript, "string") => {
                let content = text.get(1..text.len().saturating_sub(1))?;
                let is_key = child.field == "key" || child.parent == "property_signature";
                let is_name = content.bytes().all(words::is_word_byte)
                    && content.starts_with(|c: char| !c.is_ascii_digit());
                Some(match child.parent {
                    _ if is_key && is_name => content.to_owned(),
                    "jsx_attribute" => format!("{content:?}"),
                    _ => format!("{:?}", literals::unescape_quotes(content)),
                })
            }
            (Family::JavaScript, "number") | (Family::Python, "integer" | "float") => {
                Some(text.to_ascii_lowercase())
            }
            (_, "concatenated_string") => None,
            _ => (node.child_count() == 0 || VERBATIM.iter().any(|part| kind.contains(part)))
                .then(|| text.to_owned()),
        }
    }

    fn branch(&mut self, child: Child<'_>, depth: usize) -> Option<()> {
        let kind = match (self.family, child.node.kind()) {
            (Family::Python, "expression_list") => "tuple",
            (Family::Python, "pattern_list") => "tuple_pattern",
            (_, kind) => kind,
        };
        self.tokens.push((format!("({}:{kind}", role(child)), child.node.start_byte()));
        let (parts, mut index, mut imports) = (children(child.node), 0, Vec::new());
        while let Some(&part) = parts.get(index) {
            let import = &parts[index..index + self.import_len(&parts[index..])];
            if !import.is_empty() {
                imports.extend(self.import(import, 0)?);
            } else if part.is_comment() {
                self.comment(part.node);
            } else if self.is_optional(&parts, index) {
                self.pass(part.node.byte_range());
            } else {
                self.push_imports(std::mem::take(&mut imports));
                self.visit(part, depth + 1)?;
                if self.is_ended_by_a_line(&parts, index) {
                    self.push("\n".to_owned());
                }
            }
            index += import.len().max(1);
        }
        self.push_imports(imports);
        self.push(")".to_owned());
        Some(())
    }

    /// A string that may hold code.
    fn interpolated(&mut self, child: Child<'_>, depth: usize) -> Option<()> {
        let parts = children(child.node);
        let (opener, closer) = (parts.first()?.node, parts.last()?.node);
        let prefix = literals::python_prefix(self.text_of(opener));
        let is_python = self.family == Family::Python;
        let spell = |content: &str| match child.parent {
            _ if !is_python => content.to_owned(),
            "expression_statement" => literals::without_indentation(content),
            _ if prefix.contains('r') => content.to_owned(),
            _ => literals::unescape_quotes(content),
        };
        // The quotes alone: the token that opens or ends a raw string may take in backslashes.
        let quotes = self.text_of(opener).trim_start_matches(char::is_alphabetic).len();
        self.pass(opener.byte_range());
        self.words += 1;
        self.push(format!("({}:string {prefix}", role(child)));
        for part in &parts {
            // `{x = }` prints its own spelling.
            let is_code = ["interpolation", "template_substitution"].contains(&part.node.kind())
                && children(part.node).iter().all(|inner| inner.node.kind() != "=");
            if is_code {
                self.push(format!("'{}", spell(self.slice(self.at..part.node.start_byte()))));
                self.at = part.node.start_byte();
                self.visit(*part, depth + 1)?;
            }
        }
        let end = closer.end_byte().checked_sub(quotes)?;
        self.push(format!("'{}", spell(self.text.get(self.at..end)?)));
        self.at = closer.end_byte();
        self.push(")".to_owned());
        Some(())
    }

    fn jsx(&mut self, child: Child<'_>, depth: usize) -> Option<()> {
        let start = child.node.start_byte();
        self.pass(start..start);
        self.push(format!("({}:jsx", role(child)));
        let mut shown = String::new();
        for part in children(child.node) {
            if part.node.kind() == "jsx_text" || !part.node.kind().starts_with("jsx_") {
                continue;
            }
            // A tag's first token may take in the white space before it.
            let code = self.text_of(part.node).trim_ascii_start();
            let start = part.node.end_byte() - code.len();
            shown += &literals::jsx_text(self.text.get(self.at..start)?);
            self.at = start;
            if ["{\" \"}", "{' '}"].contains(&code) {
                shown.push(' ');
                self.at = part.node.end_byte();
            } else {
                self.push(format!("'{}", literals::collapse_spaces(&std::mem::take(&mut shown))));
                self.visit(part, depth + 1)?;
            }
        }
        self.push(")".to_owned());
        Some(())
    }

    /// Whether it only holds one node, which means the same without it.
    fn is_wrapper(&self, Child { node, field, parent }: Child<'_>) -> bool {
        let kind = node.kind();
        let only = || {
            let mut parts = children(node).into_iter().filter(|part| {
                part.node.is_named() && !part.is_comment() && !self.is_blank(part.node)
            });
            parts.next().filter(|_| parts.next().is_none()).map(|part| part.node)
        };
        match (self.family, kind) {
            (Family::JavaScript, "parenthesized_expression") => only().is_some_and(|inner| {
                let is_directive = inner.kind() == "string" && parent == "expression_statement";
                let goes_on =
                    ["object", "function"].contains(&field) || parent == "non_null_expression";
                !(is_directive || goes_on && is_optional_chain(inner))
            }),
            (Family::JavaScript | Family::Go, "parenthesized_type")
            | (Family::Python | Family::Go, "parenthesized_expression")
            | (Family::JavaScript, "union_type" | "intersection_type") => only().is_some(),
            (Family::JavaScript, "formal_parameters") => {
                parent == "arrow_function" && only().is_some()
            }
            (Family::JavaScript, "required_parameter") => node.child_count() == 1,
            // `(a.f)()` calls a field, and has the tree of `a.f()`.
            (Family::Rust, "parenthesized_expression") => {
                only().is_some_and(|inner| inner.kind() == kind)
            }
            (Family::Rust, "block") => {
                ["closure_expression", "match_arm"].contains(&parent) && only().is_some()
            }
            (Family::Rust, "expression_statement") => only().is_some_and(|inner| {
                let leaves = ["return_expression", "break_expression", "continue_expression"];
                leaves.contains(&inner.kind()) || !self.text_of(node).ends_with(';')
            }),
            _ => false,
        }
    }

    pub(super) fn is_blank(&self, node: Node<'_>) -> bool {
        node.kind() == "line_continuation" || self.text_of(node).trim_ascii().is_empty()
    }

    /// Whether the code means the same without this one of a node's `parts`.
    fn is_optional(&self, parts: &[Child<'_>], index: usize) -> bool {
        let Child { node, parent, .. } = parts[index];
        match (self.family, node.kind()) {
            _ if self.is_blank(node) => true,
            (Family::JavaScript, ",") if ["object_type", "interface_body"].contains(&parent) => {
                true
            }
            (_, ",") => self.is_trailing_comma(parts, index),
            (Family::JavaScript | Family::Python | Family::Go, ";") => !parent.starts_with("for"),
            (Family::JavaScript, "empty_statement") => {
                ["program", "statement_block", "switch_case", "switch_default"].contains(&parent)
            }
            (Family::JavaScript, "arguments") => {
                parent == "new_expression" && node.child_count() == 2
            }
            (Family::Python, "(" | ")") => {
                ["tuple", "tuple_pattern", "with_clause"].contains(&parent)
            }
            _ => false,
        }
    }

    /// Not one that makes a hole in an array, or a tuple of one.
    fn is_trailing_comma(&self, parts: &[Child<'_>], index: usize) -> bool {
        let is_code = |part: &&Child<'_>| !part.is_comment() && !self.is_blank(part.node);
        let mut after = parts[index + 1..].iter().filter(is_code).map(|part| part.node.kind());
        let closer = after.next();
        let before = parts[..index].iter().rfind(is_code).map(|part| part.node.kind());
        if after.next().is_some()
            || closer.is_some_and(|kind| ![")", "]", "}", ">", "|"].contains(&kind))
            || before.is_none_or(|kind| [",", "[", "("].contains(&kind))
        {
            return false;
        }
        let is_sole = parts[..index].iter().all(|part| part.node.kind() != ",");
        match (self.family, parts[index].parent) {
            (Family::Rust, "token_tree_pattern") => false,
            _ if !is_sole => true,
            (Family::Python, "tuple" | "tuple_pattern" | "subscript" | "type_parameter")
            | (Family::Rust, "tuple_expression" | "tuple_pattern" | "tuple_type") => false,
            (Family::Python, _) => closer.is_some(),
            (Family::Rust, "token_tree") => {
                let callee = self.slice(0..parts[0].node.start_byte()).bytes().next_back();
                closer != Some(")")
                    || callee.is_some_and(|byte| words::is_word_byte(byte) || b"!>".contains(&byte))
            }
            _ => true,
        }
    }

    fn is_ended_by_a_line(&self, parts: &[Child<'_>], index: usize) -> bool {
        let word = parts[index].node;
        self.family == Family::JavaScript
            && !word.is_named()
            && words::is_among(ENDED_BY_A_LINE, word.kind())
            && parts[index + 1..].iter().find(|part| !part.is_comment()).is_some_and(|next| {
                next.node.kind() != ";" && next.node.start_position().row > word.end_position().row
            })
    }
}

/// An arrow function's one parameter has a field of its own when it has no brackets.
fn role<'t>(child: Child<'t>) -> &'t str {
    if child.field == "parameters" { "parameter" } else { child.field }
}

/// Brackets around `a?.b` end the chain, and leave no mark in the tree.
fn is_optional_chain(node: Node<'_>) -> bool {
    let mut links = std::iter::successors(Some(node), |link| match link.kind() {
        "member_expression"
        | "subscript_expression"
        | "call_expression"
        | "non_null_expression" => link.child(0),
        _ => None,
    });
    links.any(|link| {
        children(link).iter().any(|part| ["optional_chain", "?."].contains(&part.node.kind()))
    })
}
