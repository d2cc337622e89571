//! An ast-grep rule object as a formula, with its utils written out.

use std::collections::{BTreeMap, BTreeSet};

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use serde_json::Value;

use super::expression::Expression;
use crate::matcher::prefilter::{self, Need, Token};
use crate::matcher::{PatternSpec, leaves};
use crate::parse::grammar::Language;

/// Utils may call each other for ever, or double at each step.
const MAX_PARTS: usize = 2000;
const MAX_DEPTH: usize = 40;
const RELATIONS: [&str; 4] = ["inside", "has", "precedes", "follows"];

pub(super) enum Shape {
    /// `strictness` is `None` for ast-grep's default.
    Pattern {
        node: PatternNode,
        strictness: Option<String>,
    },
    Kind(String),
    Regex(Box<Expression>),
    Relation(Box<Relation>),
    All(Vec<Shape>),
    Any(Vec<Shape>),
    Not(Box<Shape>),
    /// Known only to be the same as its like.
    Other(String),
}

pub(super) struct Relation {
    pub(super) name: &'static str,
    pub(super) field: Option<String>,
    pub(super) stop: Stop,
    pub(super) other: Shape,
}

pub(super) enum Stop {
    Neighbour,
    End,
    At(Shape),
}

/// A whole rule, for one language.
pub(super) struct Formula {
    pub(super) language: Language,
    pub(super) shape: Shape,
    pub(super) constraints: BTreeMap<String, Shape>,
    /// The captures that tie one pattern to another.
    pub(super) shared: BTreeSet<String>,
}

impl Formula {
    pub(super) fn read(json: &Value, language: Language) -> Option<Self> {
        let mut reader = Reader { utils: &json["utils"], language, parts: 0 };
        let shape = reader.rule(&json["rule"], 0)?;
        let constraints = json["constraints"].as_object().into_iter().flatten();
        let constraints =
            constraints.map(|(name, json)| Some((name.clone(), reader.rule(json, 0)?)));
        let constraints: BTreeMap<_, _> = constraints.collect::<Option<_>>()?;
        let mut shared = BTreeSet::new();
        captures_of_all(constraints.values().chain([&shape]), &mut shared);
        Some(Self { language, shape, constraints, shared })
    }

    /// The text that a narrower formula must offer.
    pub(super) fn need(&self) -> Need {
        let bound = self.shape.sure_captures();
        let constraints =
            self.constraints.iter().filter(|constraint| bound.contains(&constraint.0.as_str()));
        Need::all(constraints.map(|constraint| constraint.1).chain([&self.shape]).map(Shape::need))
    }

    pub(super) fn offer(&self, text: &mut String) {
        self.constraints.values().chain([&self.shape]).for_each(|shape| shape.offer(text));
    }
}

struct Reader<'a> {
    utils: &'a Value,
    language: Language,
    parts: usize,
}

impl Reader<'_> {
    fn rule(&mut self, json: &Value, depth: usize) -> Option<Shape> {
        let mut parts = Vec::new();
        for (key, value) in json.as_object().filter(|_| depth < MAX_DEPTH)? {
            self.parts += 1;
            if self.parts > MAX_PARTS {
                return None;
            }
            match self.part(key, value, depth + 1)? {
                Shape::All(inner) => parts.extend(inner),
                part => parts.push(part),
            }
        }
        if parts.len() == 1 { parts.pop() } else { Some(Shape::All(parts)) }
    }

    fn part(&mut self, key: &str, value: &Value, depth: usize) -> Option<Shape> {
        if let Some(name) = RELATIONS.into_iter().find(|name| *name == key) {
            let stop = match &value["stopBy"] {
                Value::Object(_) => Stop::At(self.rule(&value["stopBy"], depth)?),
                stop if stop == "end" => Stop::End,
                _ => Stop::Neighbour,
            };
            let field = value["field"].as_str().map(str::to_owned);
            let other = self.rule(value, depth)?;
            return Some(Shape::Relation(Box::new(Relation { name, field, stop, other })));
        }
        Some(match key {
            "stopBy" | "field" => Shape::All(Vec::new()),
            "pattern" => {
                let spec = PatternSpec::from_json(value);
                let node = spec.compile(self.language).ok()?.node;
                let is_capture = matches!(node, PatternNode::MetaVar { .. });
                let strictness = spec.strictness.filter(|name| name != "smart");
                let kind = spec.selector.filter(|_| is_capture || strictness.is_some());
                let pattern = Shape::Pattern { node, strictness };
                Shape::All(kind.map(Shape::Kind).into_iter().chain([pattern]).collect())
            }
            "kind" => Shape::Kind(value.as_str()?.trim().to_owned()),
            "regex" => Shape::Regex(Box::new(Expression::new(value.as_str()?, false)?)),
            "all" | "any" => {
                let items = value.as_array()?.iter().map(|item| self.rule(item, depth));
                let items = items.collect::<Option<_>>()?;
                if key == "all" { Shape::All(items) } else { Shape::Any(items) }
            }
            "not" => Shape::Not(Box::new(self.rule(value, depth)?)),
            "matches" => self.rule(&self.utils[value.as_str()?], depth)?,
            _ if value.get("ofRule").is_some() => return None,
            _ => Shape::Other(format!("{key} {value}")),
        })
    }
}

impl Shape {
    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().collect(),
            Self::Not(inner) => vec![inner],
            Self::Relation(relation) => match &relation.stop {
                Stop::At(stop) => vec![&relation.other, stop],
                Stop::Neighbour | Stop::End => vec![&relation.other],
            },
            Self::Pattern { .. } | Self::Kind(_) | Self::Regex(_) | Self::Other(_) => Vec::new(),
        }
    }

    /// What must all hold of the node.
    pub(super) fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    pub(super) fn captures(&self) -> BTreeSet<String> {
        self.captures_noting(&mut BTreeSet::new())
    }

    fn captures_noting(&self, shared: &mut BTreeSet<String>) -> BTreeSet<String> {
        match self {
            Self::Pattern { node, .. } => captures_in(node).map(str::to_owned).collect(),
            Self::Any(options) => {
                options.iter().flat_map(|option| option.captures_noting(shared)).collect()
            }
            other => captures_of_all(other.parts(), shared),
        }
    }

    /// The captures that every match binds.
    fn sure_captures(&self) -> Vec<&str> {
        let patterns = self.conjuncts().into_iter().filter_map(|part| match part {
            Self::Pattern { node, .. } => Some(node),
            _ => None,
        });
        patterns.flat_map(captures_in).collect()
    }

    fn need(&self) -> Need {
        match self {
            Self::Pattern { node, .. } => {
                Need::all(words_of(node).map(|word| Need::token(Token::substring(word))))
            }
            Self::Regex(regex) => prefilter::literals_of(&regex.source),
            Self::Relation(relation) => relation.other.need(),
            Self::All(parts) => Need::all(parts.iter().map(Self::need)),
            Self::Any(options) => Need::any(options.iter().map(Self::need)),
            Self::Kind(_) | Self::Not(_) | Self::Other(_) => Need::NOTHING,
        }
    }

    fn offer(&self, text: &mut String) {
        match self {
            Self::Pattern { node, .. } => words_of(node).for_each(|word| text.extend([word, "\n"])),
            Self::Regex(regex) => {
                text.extend(regex.sample(|sample| regex.is_match(sample) == Some(true)));
                text.push('\n');
            }
            other => other.parts().iter().for_each(|part| part.offer(text)),
        }
    }
}

fn captures_of_all<'a>(
    shapes: impl IntoIterator<Item = &'a Shape>,
    shared: &mut BTreeSet<String>,
) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for shape in shapes {
        let own = shape.captures_noting(shared);
        shared.extend(all.intersection(&own).cloned());
        all.extend(own);
    }
    all
}

/// Each capture's name, as often as it is written.
pub(super) fn captures_in(pattern: &PatternNode) -> impl Iterator<Item = &str> {
    leaves(pattern).into_iter().filter_map(|leaf| match leaf {
        PatternNode::MetaVar {
            meta_var: MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name),
        } => Some(name.as_str()),
        _ => None,
    })
}

fn words_of(pattern: &PatternNode) -> impl Iterator<Item = &str> {
    leaves(pattern).into_iter().filter_map(|leaf| match leaf {
        PatternNode::Terminal { text, is_named: true, .. } => Some(text.as_str()),
        _ => None,
    })
}
