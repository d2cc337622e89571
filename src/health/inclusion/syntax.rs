//! Whether one `[syntax]` rule matches at, or inside, every node that another does.

use std::cell::Cell;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;

use super::automaton::Texts;
use super::expression;
use super::pattern;
use super::proof::Proof;
use super::shape::{Formula, Relation, Shape, Stop, captures_in};

const MAX_STEPS: usize = 20_000;

pub(super) fn is_within(narrow: &Formula, wide: &Formula) -> Proof {
    let steps = Cell::new(0);
    let prover = Prover { narrow, wide, is_at_match: true, knows_constraints: true, steps: &steps };
    if only_adds_conditions(narrow, wide) || prover.at_or_below(&narrow.shape) {
        Proof::Holds
    } else if steps.get() > MAX_STEPS {
        Proof::TooLarge
    } else {
        Proof::Fails(None)
    }
}

/// Whether `narrow` is `wide` and more, where the more does not touch what `wide` captures.
fn only_adds_conditions(narrow: &Formula, wide: &Formula) -> bool {
    let (own, wanted) = (narrow.shape.conjuncts(), wide.shape.conjuncts());
    let (kept, added): (Vec<&Shape>, Vec<_>) =
        own.into_iter().partition(|part| wanted.iter().any(|other| is_same(part, other)));
    let has_constraint = |(name, shape)| {
        narrow.constraints.get(name).is_some_and(|constraint| is_same(constraint, shape))
    };
    kept.len() == wanted.len()
        && kept.iter().zip(&wanted).all(|(a, b)| is_same(a, b))
        && wide.constraints.iter().all(has_constraint)
        && added.iter().all(|part| part.captures().is_disjoint(&wide.shape.captures()))
}

#[derive(Clone, Copy)]
struct Prover<'a> {
    narrow: &'a Formula,
    wide: &'a Formula,
    /// The wide shape is about the matched node itself. Under a relation, ast-grep tests
    /// constraints on the first node that fits, and tries no other.
    is_at_match: bool,
    /// The narrow rule's constraints hold of its captures here, which under `not` they do not.
    knows_constraints: bool,
    steps: &'a Cell<usize>,
}

impl Prover<'_> {
    fn at_or_below(self, narrow: &Shape) -> bool {
        self.implies(narrow, &self.wide.shape)
            || match narrow {
                Shape::All(parts) => parts.iter().any(|part| self.at_or_below(part)),
                Shape::Any(options) => options.iter().all(|option| self.at_or_below(option)),
                Shape::Relation(relation) => {
                    relation.name == "has" && self.at_or_below(&relation.other)
                }
                Shape::Pattern { node, strictness: None } => self.has(node, &self.wide.shape, true),
                _ => false,
            }
    }

    fn implies(self, narrow: &Shape, wide: &Shape) -> bool {
        self.steps.set(self.steps.get() + 1);
        match (narrow, wide) {
            _ if self.steps.get() > MAX_STEPS => false,
            (_, Shape::All(parts)) => parts.iter().all(|part| self.implies(narrow, part)),
            (Shape::Any(options), _) => options.iter().all(|option| self.implies(option, wide)),
            (_, Shape::Any(options)) if self.implies_one(narrow, options) => true,
            (Shape::All(parts), _) => parts.iter().any(|part| self.implies(part, wide)),
            (Shape::Pattern { node, strictness: None }, _) => self.node_implies(node, wide),
            (
                Shape::Pattern { node, strictness },
                Shape::Pattern { node: goal, strictness: own },
            ) => strictness == own && pattern::is_same(node, goal) && self.fits(node, goal),
            (Shape::Kind(a), Shape::Kind(b)) | (Shape::Other(a), Shape::Other(b)) => a == b,
            (Shape::Regex(a), Shape::Regex(b)) => {
                matches!(expression::implies(&[a], &[b], Texts::Any), Proof::Holds)
            }
            (Shape::Not(a), Shape::Not(b)) => self.negated().implies(b, a),
            (Shape::Relation(a), Shape::Relation(b)) => self.relation_implies(a, b),
            _ => false,
        }
    }

    /// The first option that matches is the one whose captures the constraints test.
    fn implies_one(self, narrow: &Shape, options: &[Shape]) -> bool {
        let may_interfere = |earlier: &Shape| {
            let is_apart = |own: &&Shape| {
                earlier.conjuncts().iter().any(|other| match (own, other) {
                    (
                        Shape::Pattern { node: a, strictness: None },
                        Shape::Pattern { node: b, strictness: None },
                    ) => pattern::are_disjoint(a, b),
                    _ => false,
                })
            };
            earlier.captures().iter().any(|name| self.wide.constraints.contains_key(name))
                && !narrow.conjuncts().iter().any(is_apart)
        };
        let first = options.iter().position(|option| self.implies(narrow, option));
        first.is_some_and(|first| !options[..first].iter().any(may_interfere))
    }

    fn negated(self) -> Self {
        Self {
            narrow: self.wide,
            wide: self.narrow,
            is_at_match: false,
            knows_constraints: false,
            ..self
        }
    }

    fn elsewhere(self) -> Self {
        Self { is_at_match: false, ..self }
    }

    fn relation_implies(self, narrow: &Relation, wide: &Relation) -> bool {
        let reaches = match (&narrow.stop, &wide.stop) {
            (Stop::Neighbour, Stop::Neighbour) | (_, Stop::End) => true,
            (Stop::At(a), Stop::At(b)) => is_same(a, b) && a.captures().is_empty(),
            _ => false,
        };
        narrow.name == wide.name
            && reaches
            && (wide.field.is_none() || wide.field == narrow.field)
            && self.elsewhere().implies(&narrow.other, &wide.other)
    }

    /// Whether every node that this part of a narrow pattern matches has the shape `wide`.
    fn node_implies(self, node: &PatternNode, wide: &Shape) -> bool {
        let by_itself = match wide {
            Shape::All(parts) => parts.iter().all(|part| self.node_implies(node, part)),
            Shape::Any(options) => {
                self.implies_one(&Shape::Pattern { node: node.clone(), strictness: None }, options)
            }
            Shape::Pattern { node: goal, strictness: None } => self.fits(node, goal),
            Shape::Kind(kind) => {
                pattern::kind_of(node, self.narrow.language).as_ref() == Some(kind)
            }
            Shape::Regex(regex) => {
                named_text(node).and_then(|text| regex.is_match(text)) == Some(true)
            }
            Shape::Not(inner) => match &**inner {
                Shape::Regex(regex) => {
                    named_text(node).and_then(|text| regex.is_match(text)) == Some(false)
                }
                _ => false,
            },
            Shape::Relation(relation) if relation.name == "has" && relation.field.is_none() => {
                self.elsewhere().has(node, &relation.other, matches!(relation.stop, Stop::End))
            }
            _ => false,
        };
        by_itself
            || self
                .constraint_on(node)
                .is_some_and(|known| Self { knows_constraints: false, ..self }.implies(known, wide))
    }

    fn has(self, node: &PatternNode, wide: &Shape, at_any_depth: bool) -> bool {
        let PatternNode::Internal { children, .. } = node else { return false };
        children.iter().filter(|child| !child.is_trivial() && !pattern::is_list(child)).any(
            |child| self.node_implies(child, wide) || at_any_depth && self.has(child, wide, true),
        )
    }

    fn fits(self, node: &PatternNode, goal: &PatternNode) -> bool {
        let Some(bindings) = pattern::includes(goal, node, self.narrow.language) else {
            return false;
        };
        captures_in(goal).all(|name| {
            !self.wide.shared.contains(name)
                && self.wide.constraints.get(name).is_none_or(|constraint| {
                    let bound = bindings.iter().find(|binding| binding.0 == name);
                    self.is_at_match
                        && bound.is_some_and(|binding| {
                            self.elsewhere().node_implies(binding.1, constraint)
                        })
                })
        })
    }

    fn constraint_on(&self, node: &PatternNode) -> Option<&Shape> {
        let PatternNode::MetaVar { meta_var: MetaVariable::Capture(name, _) } = node else {
            return None;
        };
        self.narrow.constraints.get(name).filter(|_| self.knows_constraints)
    }
}

fn named_text(node: &PatternNode) -> Option<&str> {
    match node {
        PatternNode::Terminal { text, is_named: true, .. } => Some(text),
        _ => None,
    }
}

fn is_same(a: &Shape, b: &Shape) -> bool {
    match (a, b) {
        (Shape::Pattern { node, strictness }, Shape::Pattern { node: other, strictness: own }) => {
            strictness == own && pattern::is_same(node, other)
        }
        (Shape::Kind(a), Shape::Kind(b)) | (Shape::Other(a), Shape::Other(b)) => a == b,
        (Shape::Regex(a), Shape::Regex(b)) => a.source == b.source,
        (Shape::All(a), Shape::All(b)) | (Shape::Any(a), Shape::Any(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Shape::Not(a), Shape::Not(b)) => is_same(a, b),
        (Shape::Relation(a), Shape::Relation(b)) => {
            let stops_alike = match (&a.stop, &b.stop) {
                (Stop::At(a), Stop::At(b)) => is_same(a, b),
                (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
            };
            a.name == b.name && a.field == b.field && stops_alike && is_same(&a.other, &b.other)
        }
        _ => false,
    }
}
