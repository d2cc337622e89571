//! What a file defines at its top, as far as one quick walk can tell.

mod effect;
mod go;
mod javascript;
mod links;
mod python;
mod rust;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

pub(super) use self::links::{Link, LinkKind, import_word, is_whole_value};
use super::pattern::Pattern;
use super::tokens::{self, Print, children, text_of};
use crate::parse::grammar::{self, Ast};
use crate::repo::imports::Family;
use crate::repo::mentions::{self, Word};
use crate::source::{Source, Span};

/// A larger constant is a table, which is not compared.
const MAX_VALUE_LEN: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    Function,
    Type,
    /// A variable that cannot change, and is known by its value.
    Constant,
    Variable,
    /// Rust's tests, beside the code.
    Tests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reach {
    Private,
    /// Rust's `pub(super)` and `pub(in …)`.
    Nearby,
    Crate,
    Public,
    /// JavaScript's default export, which its users name as they like.
    Default,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Item {
    pub(super) name: Box<str>,
    pub(super) name_start: usize,
    /// With the comments and the attributes above it.
    pub(super) span: Span,
    /// Where its code starts.
    pub(super) start: usize,
    pub(super) kind: Kind,
    pub(super) reach: Reach,
    /// It may have a use that does not name it, or it cannot be taken out alone.
    pub(super) is_fixed: bool,
    /// Its own file names it elsewhere, outside tests.
    pub(super) is_named_here: bool,
    /// The same for copies, whatever their names. Zero for what is not compared.
    pub(super) shape: u64,
    /// The tokens of its body.
    pub(super) size: u32,
    pub(super) pattern: Option<Box<Pattern>>,
}

impl Item {
    pub(super) fn name_span(&self) -> Span {
        self.name_start..self.name_start + self.name.len()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outline {
    pub(super) items: Vec<Item>,
    pub(super) links: Vec<Link>,
    /// The names that `export … from` passes on as they are.
    pub(super) passed_on: Vec<Word>,
    /// Loading it does more than define things.
    pub(super) is_program: bool,
    /// It reaches its own definitions by computed names.
    pub(super) reflects: bool,
    /// It is left out of some builds.
    pub(super) is_conditional: bool,
    /// Go's `package` clause, or JavaScript's `"use client"` and the like.
    pub(super) heading: String,
}

/// A definition in a syntax tree.
pub(super) struct Found<'a> {
    pub(super) name: Node<'a>,
    /// The statement that goes with it.
    pub(super) whole: Node<'a>,
    pub(super) kind: Kind,
    pub(super) reach: Reach,
    pub(super) is_fixed: bool,
    /// What a copy must share besides `body`: decorators, types, parameters.
    pub(super) head: Vec<Node<'a>>,
    pub(super) parameters: Option<Node<'a>>,
    /// A function's block, the expression that is all it returns, or a constant's value.
    pub(super) body: Option<Node<'a>>,
    /// Calling it gives the value of `body`.
    pub(super) is_expression: bool,
}

impl<'a> Found<'a> {
    fn new(name: Node<'a>, whole: Node<'a>, kind: Kind, reach: Reach) -> Self {
        let (head, parameters, body) = (Vec::new(), None, None);
        Self {
            name,
            whole,
            kind,
            reach,
            is_fixed: false,
            head,
            parameters,
            body,
            is_expression: false,
        }
    }

    /// With the parts of `function`, which all four grammars name much alike.
    fn with_function(mut self, function: Node<'a>) -> Self {
        let field = |name| function.child_by_field_name(name);
        let is_modifier =
            |node: &Node<'_>| matches!(node.kind(), "async" | "*" | "function_modifiers");
        self.head.extend(function.children(&mut function.walk()).filter(is_modifier));
        let is_plain = self.head.is_empty();
        self.parameters = field("parameters").or_else(|| field("parameter"));
        let bounds = children(function).into_iter().find(|node| node.kind() == "where_clause");
        let parts = [
            field("type_parameters"),
            self.parameters,
            field("return_type"),
            field("result"),
            bounds,
        ];
        self.head.extend(parts.into_iter().flatten());
        let result = field("body").and_then(result_of);
        (self.body, self.is_expression) = (result.or(field("body")), result.is_some() && is_plain);
        self
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Node<'a>> {
        self.head.clone().into_iter().chain(self.body)
    }
}

/// The expression that is all that `body` gives.
fn result_of(body: Node<'_>) -> Option<Node<'_>> {
    let mut node = body;
    loop {
        let is_list = match node.kind() {
            "block" | "statement_block" | "statement_list" => true,
            "return_statement" | "parenthesized_expression" | "expression_list" => false,
            kind if kind.ends_with("_statement") || kind.ends_with("_declaration") => return None,
            _ => return Some(node),
        };
        let mut inner = children(node);
        inner.retain(|child| !is_list || !tokens::is_docstring(*child));
        let [only] = inner[..] else { return None };
        node = only;
    }
}

/// The family of a file that is all code in one language.
pub(super) fn family_of(path: &str) -> Option<Family> {
    let is_declaration =
        [".d.ts", ".d.mts", ".d.cts", ".pyi"].iter().any(|end| path.ends_with(end));
    Family::of_language(grammar::language_of(path)?).filter(|_| !is_declaration)
}

/// The definitions at the top of a file, in source order, and what else its top says.
pub(super) fn definitions<'a>(
    family: Family,
    root: Node<'a>,
    text: &str,
    outline: &mut Outline,
) -> Vec<Found<'a>> {
    let read = match family {
        Family::JavaScript => javascript::read,
        Family::Python => python::read,
        Family::Go => go::read,
        Family::Rust => rust::read,
    };
    let mut found = Vec::new();
    for statement in children(root) {
        read(statement, text, outline, &mut found);
    }
    found
}

impl Outline {
    /// `asts` are those of one file. Its definitions are read if it `is_plain`, and no component.
    /// Also gives the [`import_word`] of each module that it imports.
    pub(super) fn of(
        family: Family,
        asts: &[Ast],
        source: &Source,
        is_plain: bool,
    ) -> (Self, Vec<Word>) {
        let (mut outline, mut imported, text) = (Self::default(), Vec::new(), source.text());
        for ast in asts.iter().filter(|ast| Family::of_language(*ast.lang()) == Some(family)) {
            links::read(family, ast, source, &mut outline, &mut imported);
        }
        if let Some(ast) = asts.first().filter(|_| is_plain) {
            let found = definitions(family, grammar::root_node(ast), text, &mut outline);
            outline.items = found.iter().map(|found| item(found, ast, text)).collect();
            outline.note_mentions(text);
            outline.is_program |= text.starts_with("#!/");
            outline.reflects = match family {
                Family::Python => python::reflects(text),
                Family::Rust => text.contains("paste!") || text.contains("concat_idents!"),
                Family::JavaScript | Family::Go => false,
            };
        }
        (outline, imported)
    }

    fn note_mentions(&mut self, text: &str) {
        let tests = self.items.iter().filter(|item| item.kind == Kind::Tests);
        let tests: Vec<_> = tests.map(|item| item.span.clone()).collect();
        let names = self.items.iter().map(|item| (mentions::word(&item.name), (usize::MAX, 0)));
        // The first and the last mention of each name.
        let mut ends: mentions::WordMap<(usize, usize)> = names.collect();
        mentions::each(text.as_bytes(), |word, at| {
            if let Some((first, last)) = ends.get_mut(&word)
                && tests
                    .get(tests.partition_point(|it| it.end <= at))
                    .is_none_or(|it| it.start > at)
            {
                (*first, *last) = (at.min(*first), at);
            }
        });
        for item in &mut self.items {
            let ends = ends.get(&mentions::word(&item.name));
            item.is_named_here = !ends
                .is_some_and(|(first, last)| item.span.contains(first) && item.span.contains(last));
        }
    }
}

fn item(found: &Found<'_>, ast: &Ast, text: &str) -> Item {
    let is_broken = found.whole.has_error();
    let is_compared = match found.kind {
        Kind::Function => !found.is_fixed,
        Kind::Constant => found.whole.byte_range().len() <= MAX_VALUE_LEN,
        _ => false,
    };
    let (mut shape, mut size) = (Print::default(), 0);
    for part in found.parts().filter(|_| is_compared && !is_broken && found.body.is_some()) {
        size = 0;
        tokens::each(part, text, |token| {
            shape.add(token.depth, if token.is_name { "" } else { token.text });
            size += 1;
        });
    }
    let is_helper = found.kind == Kind::Function
        && found.is_expression
        && shape.0 != 0
        && !matches!(found.reach, Reach::Private | Reach::Default);
    Item {
        name: text_of(found.name, text).into(),
        name_start: found.name.start_byte(),
        span: start_of(found.whole, text)..found.whole.end_byte(),
        start: found.whole.start_byte(),
        kind: found.kind,
        reach: found.reach,
        is_fixed: found.is_fixed || is_broken,
        is_named_here: true,
        shape: shape.0,
        size,
        pattern: is_helper
            .then(|| {
                Pattern::of([found.name, found.parameters?, found.body?], size, *ast.lang(), text)
            })
            .flatten()
            .map(Box::new),
    }
}

/// Where the comments and the attributes start that stand directly above `node`.
pub(super) fn start_of(node: Node<'_>, text: &str) -> usize {
    let mut start = node.start_byte();
    // Asking for a sibling takes a walk along the others, so the text is asked first.
    let above = text[..start].trim_end_matches([' ', '\t']).strip_suffix('\n').unwrap_or_default();
    if above.is_empty() || above.ends_with('\n') && !above.trim_end().ends_with(']') {
        return start;
    }
    for before in std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling) {
        let own = text_of(before, text).trim_end();
        let between = text.get(before.start_byte() + own.len()..start).unwrap_or_default();
        let indentation = text[..before.start_byte()].rsplit('\n').next().unwrap_or_default();
        let is_header = || {
            lazy_regex::regex_is_match!(
                r"(?i-u)\A(?:#!|//!|/// <|# -\*-)|copyright|spdx-|@(?:file|module|ts-nocheck)|eslint-disable\s",
                own
            )
        };
        let is_attached = before.kind() == "attribute_item"
            || before.is_extra()
                && between.matches('\n').count() <= 1
                && indentation.trim().is_empty()
                && !is_header();
        if !is_attached {
            break;
        }
        start = before.start_byte();
    }
    start
}
