//! The body of a small helper, as a pattern whose captures are its parameters.

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::tokens::{self, children, text_of};
use crate::parse::grammar::{self, Language};
use crate::repo::mentions::{self, Word};
use crate::repo::symbols;
use crate::source::Span;
use crate::source::words::is_among;

/// In tokens. A shorter body is no longer than a call, and a longer one is not written twice alike.
const SIZES: std::ops::RangeInclusive<u32> = 11..=100;
/// A test of a value's type is an idiom of the language unless it is this long.
const MIN_TYPE_TEST: u32 = 15;
const KEYWORDS: &str = "null undefined None nil true false";

#[derive(Clone, Hash, Serialize, Deserialize)]
enum Piece {
    /// With its kind, and the number of its children, which follow.
    Node(Word, usize),
    Leaf(Box<str>),
    Parameter(usize),
    /// A name that the body declares.
    Local(usize),
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub(super) struct Pattern {
    pieces: Vec<Piece>,
    /// The type of each parameter as it is written, if it has one.
    pub(super) types: Vec<String>,
    /// The names that it takes from around it.
    pub(super) free: Vec<String>,
    /// It is a condition from which a type checker learns the type of a value.
    pub(super) narrows: bool,
    /// Some of it is evaluated later, or not always.
    is_lazy: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Match {
    pub(super) span: Span,
    /// For each parameter: its argument, and the type that this is declared with, if that is known.
    pub(super) arguments: Vec<(Span, String)>,
}

/// The children that count, and the node itself without any brackets.
fn parts<'a>(mut node: Node<'a>, text: &str) -> (Node<'a>, Vec<Node<'a>>) {
    while node.kind() == "parenthesized_expression"
        && let [inner] = children(node)[..]
    {
        node = inner;
    }
    let counts =
        |child: &Node<'_>| !child.is_extra() && !tokens::is_layout(*child, text_of(*child, text));
    (node, node.children(&mut node.walk()).filter(counts).collect())
}

/// Each parameter's name and type. `None` stands for one with a default, a pattern or a rest.
pub(super) fn parameters<'a>(list: Node<'_>, text: &'a str) -> Vec<Option<(&'a str, &'a str)>> {
    let mut all = Vec::new();
    for parameter in if list.kind() == "identifier" { vec![list] } else { children(list) } {
        let field = |name| parameter.child_by_field_name(name);
        let written =
            field("type").map_or("", |it| text_of(it, text).trim_start_matches(':').trim());
        let names = match parameter.kind() {
            "identifier" => vec![parameter],
            "typed_parameter" => Vec::from_iter(parameter.named_child(0)),
            "parameter_declaration" => parameter
                .children_by_field_name("name", &mut parameter.walk())
                .filter(Node::is_named)
                .collect(),
            "required_parameter" | "parameter" if field("value").is_none() => {
                Vec::from_iter(field("pattern"))
            }
            _ => Vec::new(),
        };
        all.extend(names.is_empty().then_some(None));
        all.extend(
            names
                .iter()
                .map(|name| (name.kind() == "identifier").then(|| (text_of(*name, text), written))),
        );
    }
    all
}

impl Pattern {
    /// For a function whose `body` is one expression. `None` if that says too little.
    pub(super) fn of(
        [name, list, body]: [Node<'_>; 3],
        size: u32,
        language: Language,
        text: &str,
    ) -> Option<Self> {
        SIZES.contains(&size).then_some(())?;
        let own: Vec<_> = parameters(list, text).into_iter().collect::<Option<_>>()?;
        let mut locals = symbols::of_syntax(body, language, text);
        locals.retain(|it| it.scope != symbols::Scope::Member);
        let mut names = Vec::new();
        tokens::each(body, text, |token| {
            names.extend(token.is_name.then(|| token.node.start_byte()))
        });
        let types = own.iter().map(|(_, written)| (*written).to_owned()).collect();
        let mut pattern =
            Self { pieces: Vec::new(), types, free: Vec::new(), narrows: false, is_lazy: false };
        let (mut operations, mut literals, mut words) = (0, 0, Vec::new());
        let mut pending = vec![body];
        while let Some(next) = pending.pop() {
            let (node, inner) = parts(next, text);
            let (kind, written) = (node.kind(), text_of(node, text));
            // Markup is a component, and the others hide a name or a jump.
            if kind.starts_with("jsx_")
                || kind.starts_with("shorthand_")
                || matches!(kind, "token_tree" | "try_expression" | "this" | "return_expression")
            {
                return None;
            }
            let is_lazy = matches!(
                written,
                "&&" | "||"
                    | "??"
                    | "?."
                    | "and"
                    | "or"
                    | "if"
                    | "for"
                    | "=>"
                    | "lambda"
                    | "?"
                    | "func"
                    | "function"
                    | "|"
                    | "match"
            );
            pattern.is_lazy |= is_lazy;
            literals += usize::from(lazy_regex::regex_is_match!(
                r"\A(?:(?:\w+_)?string(?:_literal)?|regex|number|integer|float|(?:int|integer|float|char|rune)_literal)\z",
                kind
            ));
            if !tokens::is_leaf(node) {
                operations += usize::from(lazy_regex::regex_is_match!(
                    r"\A(?:call|lambda|arrow_function|subscript|\w+_(?:operator|comprehension)|(?:call|new|binary|unary|ternary|conditional|subscript|index|slice|closure|generator)_expression)\z",
                    kind
                ));
                pattern.pieces.push(Piece::Node(mentions::word(kind), inner.len()));
                pending.extend(inner.into_iter().rev());
                continue;
            }
            let is_name =
                names.binary_search(&node.start_byte()).is_ok() && !is_keyword_argument(node);
            let parameter = own.iter().position(|(name, _)| is_name && *name == written);
            let local = locals.iter().position(|it| is_name && it.name == written);
            pattern.pieces.push(match (parameter, local) {
                (Some(_), Some(_)) => return None,
                (Some(index), None) => Piece::Parameter(index),
                (None, Some(index)) => Piece::Local(index),
                (None, None) => {
                    pattern.free.extend(is_name.then(|| written.to_owned()));
                    words.extend(
                        (kind.ends_with("identifier") && !is_among(KEYWORDS, written))
                            .then_some(written),
                    );
                    Piece::Leaf(written.into())
                }
            });
        }
        words.sort_unstable();
        words.dedup();
        pattern.narrows = is_condition(body, text)
            && lazy_regex::regex_is_match!(
                r"\b(?:typeof|instanceof|isinstance|in|null|undefined|None|isArray)\b|[=!]==",
                text_of(body, text)
            );
        let says_enough = (operations >= 3 || operations == 2 && literals >= 2)
            && (literals > 0 || words.len() >= 2)
            && (!pattern.narrows || size >= MIN_TYPE_TEST)
            && pattern.words().next().is_some();
        let takes_all = !own.is_empty() && (0..own.len()).all(|index| pattern.uses(index) > 0);
        let is_recursive = pattern.free.iter().any(|free| free == text_of(name, text));
        (says_enough && takes_all && !is_recursive).then_some(pattern)
    }

    fn uses(&self, parameter: usize) -> usize {
        self.pieces
            .iter()
            .filter(|piece| matches!(piece, Piece::Parameter(it) if *it == parameter))
            .count()
    }

    /// What a file with a match holds.
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        let mut words = Vec::new();
        for piece in &self.pieces {
            if let Piece::Leaf(text) = piece
                && mentions::is_word(text)
                && !text.contains('-')
            {
                words.push(mentions::word(text));
            }
        }
        words.into_iter()
    }

    /// Whether a [`dense`] text has each run of tokens between the captures.
    pub(super) fn may_match(&self, text: &[u8]) -> bool {
        let mut runs =
            self.pieces.split(|piece| matches!(piece, Piece::Parameter(_) | Piece::Local(_)));
        runs.all(|run| {
            let leaves = run.iter().filter_map(|piece| {
                if let Piece::Leaf(text) = piece { Some(&**text) } else { None }
            });
            memchr::memmem::find(text, &dense(&leaves.collect::<String>())).is_some()
        })
    }

    /// The kind of the nodes that it can match.
    pub(super) fn kind(&self) -> Option<Word> {
        if let Some(Piece::Node(kind, _)) = self.pieces.first() { Some(*kind) } else { None }
    }

    pub(super) fn matches(&self, root: Node<'_>, text: &str) -> Option<Match> {
        let mut captures: Vec<Option<Node<'_>>> = vec![None; self.types.len()];
        let (mut locals, mut pending) = (Vec::new(), vec![root]);
        let same = |a: Node<'_>, b: Node<'_>| dense(text_of(a, text)) == dense(text_of(b, text));
        for piece in &self.pieces {
            let (node, inner) = parts(pending.pop()?, text);
            let written = text_of(node, text);
            let fits = match piece {
                Piece::Node(kind, count) => {
                    let fits = inner.len() == *count && mentions::word(node.kind()) == *kind;
                    pending.extend(inner.into_iter().rev());
                    fits
                }
                Piece::Leaf(own) => **own == *written,
                Piece::Parameter(index) => {
                    same(*captures.get_mut(*index)?.get_or_insert(node), node)
                }
                Piece::Local(index) => {
                    locals.push((*index, written));
                    node.kind() == "identifier"
                        && locals.iter().all(|other| (other.0 == *index) == (other.1 == written))
                }
            };
            fits.then_some(())?;
        }
        let captures: Vec<_> = captures.into_iter().collect::<Option<_>>()?;
        let active: Vec<_> =
            (0..captures.len()).filter(|&index| !is_plain(captures[index])).collect();
        let is_safe = match active[..] {
            [] => true,
            [only] => !self.is_lazy && self.uses(only) == 1 && is_argument(captures[only]),
            _ => false,
        };
        let takes_local = |node: &Node<'_>| {
            locals
                .iter()
                .any(|(_, name)| mentions::places(text_of(*node, text), name).next().is_some())
        };
        let argument = |node: &Node<'_>| (node.byte_range(), declared_type(*node, text).to_owned());
        (is_safe && !root.has_error() && !captures.iter().any(takes_local)).then(|| Match {
            span: root.byte_range(),
            arguments: captures.iter().map(argument).collect(),
        })
    }
}

/// `text` without what formatters change, and without brackets.
pub(super) fn dense(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.retain(|byte| {
        !matches!(byte, b' ' | b'\t' | b'\n' | b',' | b';' | b'"' | b'\'' | b'(' | b')')
    });
    bytes
}

pub(super) fn is_keyword_argument(name: Node<'_>) -> bool {
    name.parent()
        .is_some_and(|it| it.kind() == "keyword_argument" && it.named_child(0) == Some(name))
}

fn is_condition(node: Node<'_>, text: &str) -> bool {
    let operator = node.child_by_field_name("operator").map(|it| text_of(it, text));
    matches!(node.kind(), "comparison_operator" | "not_operator" | "boolean_operator")
        || matches!(operator, Some("&&" | "||" | "!" | "===" | "!==" | "instanceof" | "in"))
}

/// Whether evaluating it has no effect, and cannot fail where its object is there.
fn is_plain(root: Node<'_>) -> bool {
    let mut is_plain = root.is_named();
    grammar::walk(root, |node, _| {
        let kind = node.kind();
        is_plain &= !node.is_named()
            || kind.ends_with("identifier")
            || kind.ends_with("_literal") && !matches!(kind, "composite_literal" | "func_literal")
            || kind.contains("string") && kind != "template_string"
            || is_among(
                "member_expression attribute selector_expression field_expression reference_expression this self number integer float",
                kind,
            );
        is_plain
    });
    is_plain
}

fn is_argument(node: Node<'_>) -> bool {
    lazy_regex::regex_is_match!(
        r"\A(?:call|subscript|binary_operator|(?:call|binary|subscript|index|member|selector|field)_expression|attribute|template_string)\z",
        node.kind()
    )
}

/// The type of the parameter that `name` is, if it is one of a function around it.
fn declared_type<'a>(name: Node<'_>, text: &'a str) -> &'a str {
    let around = std::iter::successors(name.parent(), Node::parent);
    let lists = around.filter_map(|node| node.child_by_field_name("parameters"));
    let mut all = lists.flat_map(|list| parameters(list, text)).flatten();
    all.find(|(own, _)| *own == text_of(name, text)).map_or("", |(_, written)| written)
}
