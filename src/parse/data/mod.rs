//! Structured data in which every key and value knows where it was written.

mod format;
mod json;
mod toml;
mod yaml;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

pub(crate) use self::format::DataFormat;
pub(crate) use self::json::{JsonDialect, parse_json, parse_json_as};
pub(crate) use self::toml::parse_toml;
pub(crate) use self::yaml::parse_yaml;
use crate::source::Span;

/// Deeper YAML is refused, so that code may walk a [`Node`] by recursion. The JSON and TOML parsers
/// have limits of their own.
pub(crate) const MAX_DEPTH: usize = 128;
const MAX_SEPARATORS: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub(crate) span: Span,
    pub(crate) value: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Number(#[serde(with = "number_as_text")] serde_json::Number),
    /// TOML dates are strings too.
    String(String),
    List(Vec<Node>),
    /// In the order written.
    Map(Vec<Member>),
}

/// Named as rules spell it.
#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ValueType {
    String,
    Number,
    Boolean,
    List,
    Table,
    Null,
}

impl ValueType {
    /// Follows "it is".
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::List => "a list",
            Self::Table => "a table",
            Self::Null => "empty",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) key_span: Span,
    pub(crate) node: Node,
}

#[derive(Clone, Debug)]
pub(crate) struct DataError {
    pub(crate) span: Span,
    pub(crate) message: String,
    /// The text may be valid, but it passes one of our limits.
    pub(crate) over_limit: bool,
}

impl Node {
    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The members of a map; none for any other value.
    pub(crate) fn members(&self) -> &[Member] {
        match &self.value {
            Value::Map(members) => members,
            _ => &[],
        }
    }

    /// The items of a list; none for any other value.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The one string, or the strings of a list, each with its span.
    pub(crate) fn strings(&self) -> impl Iterator<Item = (&str, Span)> {
        self.items()
            .iter()
            .chain([self])
            .filter_map(|node| Some((node.as_str()?, node.span.clone())))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let member = self.members().iter().rfind(|member| member.key == key)?;
        Some(&member.node)
    }

    /// The value at a path of keys.
    pub(crate) fn at(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    pub(crate) fn text_at(&self, keys: &[&str]) -> Option<&str> {
        self.at(keys)?.as_str()
    }

    /// The string, or the strings of the list, at a path of keys.
    pub(crate) fn texts_at<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = &'a str> + use<'a> {
        self.at(keys).into_iter().flat_map(Self::strings).map(|(text, _)| text)
    }

    pub(crate) fn members_at(&self, keys: &[&str]) -> &[Member] {
        self.at(keys).map_or(&[], Self::members)
    }

    pub(crate) fn items_at(&self, keys: &[&str]) -> &[Self] {
        self.at(keys).map_or(&[], Self::items)
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|flag| flag.value == Value::Bool(true))
    }

    pub(crate) fn value_type(&self) -> ValueType {
        match self.value {
            Value::Null => ValueType::Null,
            Value::Bool(_) => ValueType::Boolean,
            Value::Number(_) => ValueType::Number,
            Value::String(_) => ValueType::String,
            Value::List(_) => ValueType::List,
            Value::Map(_) => ValueType::Table,
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        self.value_type().describe()
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(number) => number.clone().into(),
            Value::String(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(members) => {
                members.iter().map(|member| (member.key.clone(), member.node.to_json())).collect()
            }
        }
    }
}

/// Refuses text whose tree would take too much memory. Each of `marks` may start a value.
pub(super) fn check_size(text: &str, marks: &[u8], limit: usize) -> Result<(), DataError> {
    let found = || text.bytes().enumerate().filter(|(_, byte)| marks.contains(byte)).nth(limit);
    let Some((at, _)) = (text.len() > limit).then(found).flatten() else { return Ok(()) };
    let message = format!("it has more than {limit} separators");
    Err(DataError { span: at..at, message, over_limit: true })
}

/// A number reads itself only from a self-describing format, which the cache's is not.
mod number_as_text {
    use serde::{Deserialize, Deserializer, Serializer};
    use serde_json::Number;

    pub(super) fn serialize<S: Serializer>(number: &Number, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(number)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Number, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
}
