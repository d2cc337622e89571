//! Whether one ast-grep pattern matches every node that another does.
//!
//! This mirrors the pinned ast-grep, which skips unnamed nodes before a token, ignores what follows
//! a pattern's last child, and never takes back what `$$$` has read.

use ast_grep_core::matcher::PatternNode::{self, Internal, MetaVar, Terminal};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_language::LanguageExt;

use super::shape::captures_in;
use crate::parse::grammar::Language;

/// In nodes whose kind holds one of these, a keyword such as `async`, `static` or `type` may stand
/// before a name. A name in a pattern skips it, and a capture does not.
const TAKE_MODIFIERS: &[&str] = &[
    "arrow_function",
    "method_definition",
    "field_definition",
    "_signature",
    "_parameter",
    "_specifier",
    "yield",
];

/// What stands in the narrow pattern where the wide one has each of its captures.
pub(super) type Bindings<'a> = Vec<(&'a str, &'a PatternNode)>;

pub(super) fn includes<'a>(
    wide: &'a PatternNode,
    narrow: &'a PatternNode,
    language: Language,
) -> Option<Bindings<'a>> {
    let mut walk = Walk { language, bindings: Vec::new() };
    walk.node(wide, narrow).then_some(())?;
    let Walk { bindings, .. } = walk;
    // A capture that is written twice asks for equal nodes.
    let is_kept = |name| {
        let mut bound =
            bindings.iter().filter(|binding| binding.0 == name).map(|binding| binding.1);
        let written = captures_in(wide).filter(|capture| *capture == name).count();
        written == 1
            || bound.clone().count() == written
                && bound.next().is_some_and(|first| bound.all(|other| is_one_text(first, other)))
    };
    captures_in(wide).all(is_kept).then_some(bindings)
}

struct Walk<'a> {
    language: Language,
    bindings: Bindings<'a>,
}

impl<'a> Walk<'a> {
    fn node(&mut self, wide: &'a PatternNode, narrow: &'a PatternNode) -> bool {
        match (wide, narrow) {
            _ if is_list(wide) || is_list(narrow) => false,
            (MetaVar { meta_var }, _) => {
                if let MetaVariable::Capture(name, _) = meta_var {
                    self.bindings.push((name, narrow));
                }
                let is_comment =
                    kind_of(narrow, self.language).is_some_and(|kind| kind.contains("comment"));
                let is_named = is_named(narrow, self.language);
                // `$$A` would take an unnamed node that a token skips.
                !is_comment
                    && match takes_named_only(meta_var) {
                        true => is_named,
                        false => !matches!(narrow, Terminal { .. }),
                    }
            }
            (Terminal { .. }, Terminal { .. }) => is_same(wide, narrow),
            (Internal { kind_id, children }, Internal { kind_id: other, children: others }) => {
                let kind = kind_of(wide, self.language).unwrap_or_default();
                let takes_modifiers = TAKE_MODIFIERS.iter().any(|part| kind.contains(part));
                kind_id == other && self.children(children, others, takes_modifiers)
            }
            _ => false,
        }
    }

    fn children(
        &mut self,
        wide: &'a [PatternNode],
        narrow: &'a [PatternNode],
        takes_modifiers: bool,
    ) -> bool {
        for (index, goal) in wide.iter().enumerate() {
            let Some(other) = narrow.get(index) else { return false };
            let holds = if is_list(goal) {
                let Some(end) = wide[index + 1..].iter().position(|child| !child.is_trivial())
                else {
                    return true;
                };
                // Both lists end at the first node that fits what follows, so that must be one.
                let upto = index + 1..=index + 1 + end;
                let is_alike = |(a, b)| is_same_but_for_names(a, b);
                is_list(other)
                    && narrow
                        .get(upto.clone())
                        .is_some_and(|nodes| wide[upto].iter().zip(nodes).all(is_alike))
            } else {
                !(takes_modifiers && matches!((goal, other), (MetaVar { .. }, Terminal { .. })))
                    && self.node(goal, other)
            };
            if !holds {
                return false;
            }
        }
        true
    }
}

/// Whether no node can match both, as far as their first names show.
pub(super) fn are_disjoint(a: &PatternNode, b: &PatternNode) -> bool {
    match (a, b) {
        (Terminal { is_named: true, .. }, Terminal { is_named: true, .. }) => !is_same(a, b),
        (Terminal { is_named: true, kind_id, .. }, Internal { kind_id: other, .. })
        | (Internal { kind_id, .. }, Terminal { is_named: true, kind_id: other, .. }) => {
            kind_id != other
        }
        (Internal { kind_id, children }, Internal { kind_id: other, children: others }) => {
            let is_aligned = |(a, b): &(&PatternNode, &PatternNode)| {
                !is_list(a) && !is_list(b) && a.is_trivial() == b.is_trivial()
            };
            let mut aligned = children.iter().zip(others).take_while(is_aligned);
            kind_id != other || aligned.any(|(a, b)| are_disjoint(a, b))
        }
        _ => false,
    }
}

pub(super) fn is_same(a: &PatternNode, b: &PatternNode) -> bool {
    compare(a, b, &|a, b| a == b)
}

fn is_same_but_for_names(a: &PatternNode, b: &PatternNode) -> bool {
    let is_many =
        |capture: &_| matches!(capture, MetaVariable::Multiple | MetaVariable::MultiCapture(_));
    compare(a, b, &|a, b| is_many(a) == is_many(b) && takes_named_only(a) == takes_named_only(b))
}

/// Whether two places in one pattern always hold equal nodes.
fn is_one_text(a: &PatternNode, b: &PatternNode) -> bool {
    is_same(a, b) && matches!(a, Terminal { .. } | MetaVar { meta_var: MetaVariable::Capture(..) })
}

fn compare(
    a: &PatternNode,
    b: &PatternNode,
    captures: &impl Fn(&MetaVariable, &MetaVariable) -> bool,
) -> bool {
    match (a, b) {
        (MetaVar { meta_var: a }, MetaVar { meta_var: b }) => captures(a, b),
        (Terminal { text, is_named, kind_id }, Terminal { text: other, kind_id: kind, .. }) => {
            kind_id == kind && (!is_named || text == other)
        }
        (Internal { kind_id, children }, Internal { kind_id: kind, children: others }) => {
            kind_id == kind
                && children.len() == others.len()
                && children.iter().zip(others).all(|(a, b)| compare(a, b, captures))
        }
        _ => false,
    }
}

pub(super) fn is_list(node: &PatternNode) -> bool {
    matches!(node, MetaVar { meta_var: MetaVariable::Multiple | MetaVariable::MultiCapture(_) })
}

fn takes_named_only(capture: &MetaVariable) -> bool {
    matches!(capture, MetaVariable::Capture(_, true) | MetaVariable::Dropped(true))
}

fn is_named(node: &PatternNode, language: Language) -> bool {
    match node {
        MetaVar { meta_var } => takes_named_only(meta_var),
        Terminal { is_named, .. } => *is_named,
        Internal { kind_id, .. } => language.get_ts_language().node_kind_is_named(*kind_id),
    }
}

/// The kind of the named nodes that it matches, if it says.
pub(super) fn kind_of(node: &PatternNode, language: Language) -> Option<String> {
    match node {
        Terminal { kind_id, .. } | Internal { kind_id, .. } if is_named(node, language) => {
            let grammar = language.get_ts_language();
            grammar.node_kind_for_id(*kind_id).filter(|_| *kind_id != u16::MAX).map(str::to_owned)
        }
        _ => None,
    }
}
