//! The front matter that a tool reads in one kind of file, and what it does when that is wrong.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

use crate::parse::data::{Node, Value};

/// What becomes of a file with some fault.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Effect {
    /// It loads, as far as is known. Only a strict validator minds.
    #[default]
    Refused,
    /// The field counts for nothing.
    Ignored,
    Misread,
    /// The end of the value is lost.
    Cut,
    /// It loads without any of its front matter.
    Dropped,
    /// It is there for whoever names it, and is never chosen unasked.
    Unlisted,
    Skipped,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Format {
    pub(crate) fields: BTreeMap<String, Field>,
    /// Another format of this tool, whose fields it has too.
    pub(super) fields_of: Option<String>,
    pub(crate) variant: Option<Variant>,
    /// The front matter may be a list, with these fields in each item.
    pub(crate) may_be_listed: bool,
    /// A file without this field is taken for documentation.
    pub(crate) documentation_without: Option<String>,
    pub(crate) demands: Vec<Demand>,
    /// Another tool's name for a field, and the name here.
    pub(crate) mistaken: BTreeMap<String, String>,
    /// Fields that it takes as written, even when they are no YAML.
    pub(crate) verbatim: Vec<String>,

    /// Of a file without front matter. `None` if that is no fault.
    pub(crate) absent: Option<Effect>,
    pub(crate) invalid: Effect,
    /// Of a line that only lacks its quotes, if that differs from `invalid`.
    pub(crate) unquoted: Option<Effect>,
    pub(crate) repeated: Effect,
    /// Of a value of the wrong type.
    pub(crate) wrong: Effect,
    /// Of a field that it does not have. `None` if that is no fault.
    pub(crate) unknown: Option<Effect>,

    /// The field that confines the file to some paths.
    pub(crate) globs: Option<String>,
    /// What overrules that field.
    pub(crate) always: Option<Condition>,
    pub(crate) on_demand_if: Vec<Condition>,
    pub(crate) on_demand_unless: Vec<Condition>,
    /// What keeps it from ever being loaded.
    pub(crate) off: Option<Condition>,
}

impl Format {
    /// Takes the fields of `other` that it lacks.
    pub(super) fn add(&mut self, other: &Self) {
        for (key, field) in &other.fields {
            self.fields.entry(key.clone()).or_insert_with(|| field.clone());
        }
    }

    /// Whether a file with this front matter waits to be asked for.
    pub(crate) fn is_on_demand(&self, fields: Option<&Node>) -> bool {
        let any = |all: &[Condition]| fields.is_some_and(|it| all.iter().any(|one| one.holds(it)));
        any(&self.on_demand_if)
            || (!self.on_demand_unless.is_empty() && !any(&self.on_demand_unless))
    }
}

/// The format that a file has instead, if any of the conditions holds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Variant {
    pub(crate) format: String,
    pub(crate) if_any: Vec<Condition>,
}

/// `key` for a field that says something, or `key: value`.
#[derive(Deserialize)]
pub(crate) struct Condition(pub(crate) String);

impl Condition {
    pub(crate) fn holds(&self, fields: &Node) -> bool {
        let Some((key, wanted)) = self.0.split_once(": ") else {
            return fields.get(&self.0).is_some_and(|node| !is_blank(node));
        };
        fields.get(key).is_some_and(|node| match &node.value {
            Value::String(text) => text == wanted,
            Value::Bool(flag) => wanted.parse() == Ok(*flag),
            Value::List(items) => items.is_empty() && wanted == "[]",
            _ => false,
        })
    }
}

pub(crate) fn is_blank(node: &Node) -> bool {
    match &node.value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::List(items) => items.is_empty(),
        _ => false,
    }
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub(crate) enum Field {
    Is(Shape),
    OneOf(Vec<String>),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shape {
    Any,
    Flag,
    Number,
    Text,
    /// Text in sentences, where a `#` is seldom meant as a comment.
    Prose,
    List,
    Map,
    TextOrList,
    /// A list with one glob in each item.
    GlobList,
    /// That, or text with commas between the globs.
    Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Demand {
    pub(crate) field: String,
    pub(crate) must: Must,
    pub(crate) when: Option<Condition>,
    pub(crate) unless: Option<Condition>,
    #[serde(rename = "else")]
    pub(crate) effect: Effect,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Must {
    Exist,
    /// In so many characters.
    Fit(usize),
    Avoid(Avoid),
    NameItsFolder,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Avoid {
    regex: String,
    /// To follow the field's name.
    pub(crate) says: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Avoid {
    pub(crate) fn is_in(&self, text: &str) -> bool {
        let regex = self.compiled.get_or_init(|| Regex::new(&self.regex).ok());
        debug_assert!(regex.is_some(), "{}", self.regex);
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
