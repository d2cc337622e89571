//! What a selected value must be like.

use std::collections::HashSet;

use regex::Regex;

use super::query::text_of;
use crate::parse::data::{Node, Value, ValueType};
use crate::parse::fields::{Field, Table};
use crate::source::Source;

type Reader = fn(Field<'_>) -> Option<Assertion>;

pub(super) const READERS: &[(&str, Reader)] = &[
    ("type", |field| field.one_or_more(Field::variant).map(Assertion::Type)),
    ("equals", |field| Some(Assertion::OneOf(vec![field.node.clone()]))),
    ("one_of", |field| read_values(field).map(Assertion::OneOf)),
    ("none_of", |field| read_values(field).map(Assertion::NoneOf)),
    ("matches", |field| field.regex().map(Assertion::Matches)),
    ("not_matches", |field| field.regex().map(Assertion::NotMatches)),
    ("min", |field| read_number(field).map(Assertion::Min)),
    ("max", |field| read_number(field).map(Assertion::Max)),
    ("min_length", |field| field.number().map(Assertion::MinLength)),
    ("max_length", |field| field.number().map(Assertion::MaxLength)),
    ("has", |field| field.one_or_more(|item| item.text().map(str::to_owned)).map(Assertion::Has)),
    ("contains", |field| read_values(field).map(Assertion::Contains)),
];

pub(super) enum Assertion {
    Type(Vec<ValueType>),
    OneOf(Vec<Node>),
    NoneOf(Vec<Node>),
    Matches(Regex),
    NotMatches(Regex),
    Min(f64),
    Max(f64),
    MinLength(u64),
    MaxLength(u64),
    Has(Vec<String>),
    Contains(Vec<Node>),
}

fn read_values(field: Field<'_>) -> Option<Vec<Node>> {
    field.one_or_more(|item| Some(item.node.clone()))
}

fn read_number(field: Field<'_>) -> Option<f64> {
    number_of(field.node).or_else(|| {
        field.error(format!("`{}` must be a number", field.key), "Write it without quotes.")
    })
}

fn number_of(node: &Node) -> Option<f64> {
    match &node.value {
        Value::Number(number) => number.as_f64(),
        _ => None,
    }
}

pub(super) fn read_all(table: Table<'_>) -> Vec<Assertion> {
    for (low, high) in [("min", "max"), ("min_length", "max_length")] {
        let bound = |key| number_of(table.get(key)?.node);
        if let (Some(least), Some(most), Some(field)) = (bound(low), bound(high), table.get(high))
            && least > most
        {
            field.error::<()>(
                format!("`{high}` is below `{low}`, so nothing can pass"),
                "Swap them.",
            );
        }
    }
    if let Some(field) = table.get("min_length").filter(|field| number_of(field.node) == Some(0.0))
    {
        field.error::<()>(
            "`min_length = 0` has no effect",
            "Remove it, or write 1 to refuse an empty value.",
        );
    }
    READERS.iter().filter_map(|(key, read)| table.read(key, read)).collect()
}

/// Why a value fails.
pub(super) struct Failure {
    /// Follows the value's name in a sentence.
    pub(super) reason: String,
    /// The key or item that it lacks.
    pub(super) missing: Option<String>,
}

impl Assertion {
    pub(super) fn failures(&self, node: &Node, source: &Source) -> Vec<Failure> {
        let lacks = |missing: String| Failure {
            reason: format!("lacks `{missing}`"),
            missing: Some(missing),
        };
        match self {
            Self::Has(keys) => {
                keys.iter().filter(|key| node.get(key).is_none()).cloned().map(lacks).collect()
            }
            Self::Contains(values) => {
                // Many formats let one value stand for a list of one.
                let held = || node.items().iter().chain([node]);
                let missing = values.iter().filter(|value| !held().any(|item| same(item, value)));
                missing.map(|value| lacks(spelling(value))).collect()
            }
            _ => Vec::from_iter(
                self.reason(node, source).map(|reason| Failure { reason, missing: None }),
            ),
        }
    }

    fn reason(&self, node: &Node, source: &Source) -> Option<String> {
        let is_among = |values: &[Node]| values.iter().any(|value| same(node, value));
        let (number, length) = (number_of(node), length_of(node, source));
        match self {
            Self::Type(types) if !types.contains(&node.value_type()) => {
                let names: Vec<_> = types.iter().map(|wanted| wanted.describe()).collect();
                Some(format!("is {}, not {}", node.type_name(), names.join(" or ")))
            }
            Self::OneOf(values) if !is_among(values) => Some(format!("is not {}", show(values))),
            Self::NoneOf(values) if is_among(values) => Some("is forbidden".to_owned()),
            Self::Matches(regex) if !regex.is_match(&text_of(node, source)) => {
                Some(format!("does not match `{regex}`"))
            }
            Self::NotMatches(regex) if regex.is_match(&text_of(node, source)) => {
                Some(format!("matches `{regex}`"))
            }
            Self::Min(_) | Self::Max(_) if number.is_none() => Some("is not a number".to_owned()),
            Self::Min(min) if number? < *min => Some(format!("is below {min}")),
            Self::Max(max) if number? > *max => Some(format!("is above {max}")),
            Self::MinLength(min) if length < *min => {
                Some(format!("has length {length}, below {min}"))
            }
            Self::MaxLength(max) if length > *max => {
                Some(format!("has length {length}, above {max}"))
            }
            _ => None,
        }
    }
}

fn length_of(node: &Node, source: &Source) -> u64 {
    let length = match &node.value {
        Value::Null => 0,
        Value::List(items) => items.len(),
        Value::Map(members) => {
            members.iter().map(|member| &member.key).collect::<HashSet<_>>().len()
        }
        _ => text_of(node, source).chars().count(),
    };
    length as u64
}

/// Equality of values, whatever their spans, the order of keys, or `1` against `1.0`.
fn same(a: &Node, b: &Node) -> bool {
    let is_within = |part: &Node, whole: &Node| {
        part.members()
            .iter()
            .all(|member| whole.get(&member.key).is_some_and(|node| same(&member.node, node)))
    };
    match (&a.value, &b.value) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            x.as_f64() == y.as_f64()
        }
        (Value::List(x), Value::List(y)) => {
            x.len() == y.len() && x.iter().zip(y).all(|(x, y)| same(x, y))
        }
        (Value::Map(x), Value::Map(y)) => x.len() == y.len() && is_within(a, b),
        (x, y) => x == y,
    }
}

/// Baselines hash this for a missing item, so it is frozen.
fn spelling(value: &Node) -> String {
    value.as_str().map_or_else(|| value.to_json().to_string(), str::to_owned)
}

fn show(values: &[Node]) -> String {
    values.iter().map(spelling).collect::<Vec<_>>().join(" or ")
}
