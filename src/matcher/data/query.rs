//! JSONPath over spanned data, for every matcher that looks into data files.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value as Json;
use serde_json_path::JsonPath;

use crate::finding::ProblemKind;
use crate::matcher::{CheckError, File};
use crate::parse::data::{DataError, DataFormat, Member, Node, Value};
use crate::parse::fields::{Field, Table};
use crate::source::{Source, Span};

/// The path parser recurses, and its time doubles with each nested filter.
const MAX_NESTING: usize = 8;

/// The keys `path`, `keys`, `when` and `format` of a table.
pub(in crate::matcher) struct Query {
    path: JsonPath,
    /// Select the keys of the tables that `path` selects.
    keys: bool,
    when: Option<Condition>,
    pub(super) format: Option<DataFormat>,
}

/// A JSONPath filter expression, in which `@` is the document.
pub(in crate::matcher) struct Condition(JsonPath);

/// One selected value or key.
pub(in crate::matcher) struct Selected<'a> {
    /// For a key, the key as a string.
    pub(in crate::matcher) node: Cow<'a, Node>,
    /// The member that it is the key or the value of.
    pub(super) member: Option<&'a Member>,
    /// The keys that lead to it. List positions are left out, since they shift.
    pub(super) trail: Vec<&'a str>,
}

impl Query {
    pub(in crate::matcher) const KEYS: &[&str] = &["path", "keys", "when", "format"];

    pub(in crate::matcher) fn read(table: Table<'_>) -> Option<Self> {
        let path = table.require("path").and_then(|field| {
            let help = "Write it like '$.jobs.*.steps[*].uses', and a key with `-` or `.` like \"$['a-b']\".";
            read_path(field, field.text()?, help)
        });
        Some(Self {
            keys: table.read("keys", Field::boolean).unwrap_or(false),
            when: table.read("when", Condition::read),
            format: table.read("format", Field::variant),
            path: path?,
        })
    }

    /// Whether it selects one value at most. `written` is its `path`.
    pub(super) fn selects_one(&self, written: &str) -> bool {
        let bare: String = outside_strings(written).collect();
        !self.keys && !bare.contains(['*', '?', ',', ':']) && !bare.contains("..")
    }

    pub(in crate::matcher) fn reads(&self, path: &str) -> bool {
        self.format.is_some() || DataFormat::of(path).is_some()
    }

    pub(in crate::matcher) fn documents(&self, file: &File<'_>) -> Result<Vec<Node>, CheckError> {
        let format =
            self.format.or_else(|| file.entry.names().find_map(|name| DataFormat::of(name)));
        let Some(format) = format else { return Ok(Vec::new()) };
        format.parse(file.text()).map_err(|error| unparsed(format.title(), &error, file.source))
    }

    /// `None` when the document does not meet `when`.
    pub(in crate::matcher) fn select<'a>(&self, document: &'a Node) -> Option<Vec<Selected<'a>>> {
        if self.when.as_ref().is_some_and(|when| !when.holds(document)) {
            return None;
        }
        let json = document.to_json();
        let found = self.path.query(&json).all();
        let mut wanted: HashMap<_, _> =
            found.into_iter().map(|value| (std::ptr::from_ref(value), None)).collect();
        if !wanted.is_empty() {
            locate(&json, document, None, &mut Vec::new(), &mut wanted);
        }
        let values = wanted.into_values().flatten();
        let mut selected: Vec<_> = if self.keys {
            values.flat_map(Selected::into_keys).collect()
        } else {
            values.collect()
        };
        selected.sort_by(|a, b| (a.span().start, &a.trail).cmp(&(b.span().start, &b.trail)));
        Some(selected)
    }
}

/// Finds the nodes behind the `wanted` values of `json`, which was made from `node`.
fn locate<'a>(
    json: &Json,
    node: &'a Node,
    member: Option<&'a Member>,
    trail: &mut Vec<&'a str>,
    wanted: &mut HashMap<*const Json, Option<Selected<'a>>>,
) {
    if let Some(slot) = wanted.get_mut(&std::ptr::from_ref(json)) {
        *slot = Some(Selected { node: Cow::Borrowed(node), member, trail: trail.clone() });
    }
    for (json, item) in json.as_array().into_iter().flatten().zip(node.items()) {
        locate(json, item, None, trail, wanted);
    }
    // Of a repeated key the last wins, here as in `json`.
    for member in node.members() {
        if let Some(json) = json.get(&member.key) {
            trail.push(&member.key);
            locate(json, &member.node, Some(member), trail, wanted);
            trail.pop();
        }
    }
}

impl<'a> Selected<'a> {
    fn into_keys(self) -> Vec<Self> {
        let Cow::Borrowed(node) = self.node else { return Vec::new() };
        let key = |member: &'a Member| Self {
            node: Cow::Owned(Node {
                span: member.key_span.clone(),
                value: Value::String(member.key.clone()),
            }),
            member: Some(member),
            trail: [&self.trail[..], &[member.key.as_str()]].concat(),
        };
        node.members().iter().map(key).collect()
    }

    /// A plain value's own span. A table or list may fill pages, so its key stands for it.
    pub(in crate::matcher) fn span(&self) -> Span {
        match self.member {
            Some(member) if self.is_collection() || self.node.span.is_empty() => {
                member.key_span.clone()
            }
            None if self.trail.is_empty() && matches!(self.node.value, Value::Map(_)) => 0..0,
            _ => self.node.span.clone(),
        }
    }

    pub(super) fn is_collection(&self) -> bool {
        matches!(self.node.value, Value::List(_) | Value::Map(_))
    }
}

/// A string without its quotes, a number as written (`3.10` is not `3.1`), and the rest as JSON.
pub(in crate::matcher) fn text_of<'a>(node: &'a Node, source: &'a Source) -> Cow<'a, str> {
    let written = source.slice(node.span.clone());
    match &node.value {
        Value::String(text) => text.into(),
        Value::Number(_) if written.parse::<f64>().is_ok() => written.into(),
        _ => node.to_json().to_string().into(),
    }
}

impl Condition {
    pub(in crate::matcher) fn read(field: Field<'_>) -> Option<Self> {
        let help =
            "Write a JSONPath filter in which `@` is the document, like '@.private == true'.";
        let written = field.text()?;
        if outside_strings(written).any(|c| c == '$') {
            return field.error("`when` knows the document as `@`, not as `$`", help);
        }
        read_path(field, &format!("$[?{written}]"), help).map(Self)
    }

    pub(in crate::matcher) fn holds(&self, document: &Node) -> bool {
        !self.0.query(&Json::Array(vec![document.to_json()])).is_empty()
    }
}

fn read_path(field: Field<'_>, path: &str, help: &str) -> Option<JsonPath> {
    let mut depths = outside_strings(path).scan(0_usize, |depth, c| {
        *depth = match c {
            '(' | '[' => *depth + 1,
            ')' | ']' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    if depths.any(|depth| depth > MAX_NESTING) {
        let message = format!("`{}` nests more than {MAX_NESTING} levels deep", field.key);
        return field.error(message, "Split the rule.");
    }
    JsonPath::parse(path).map_or_else(
        |error| field.error(format!("invalid JSONPath: {}", error.message()), help),
        Some,
    )
}

fn outside_strings(path: &str) -> impl Iterator<Item = char> {
    let (mut quote, mut is_escaped) = (None, false);
    path.chars().filter(move |&c| {
        let is_outside = quote.is_none();
        match quote {
            _ if is_escaped => is_escaped = false,
            Some(_) if c == '\\' => is_escaped = true,
            Some(open) if c == open => quote = None,
            None if matches!(c, '\'' | '"') => quote = Some(c),
            _ => {}
        }
        is_outside
    })
}

/// Unlike code with a syntax error, such a file is not checked at all, so the run fails.
pub(in crate::matcher) fn unparsed(format: &str, error: &DataError, source: &Source) -> CheckError {
    let (line, cause) = (source.position(error.span.start).line, &error.message);
    let (kind, verdict) = if error.over_limit {
        (ProblemKind::OverLimit, "is over a limit")
    } else {
        (ProblemKind::Unreadable, "is invalid")
    };
    let help = "Fix it, or add it to the rule's `exclude`.";
    CheckError::new(
        kind,
        format!("not checked: its {format} {verdict} at line {line}: {cause}. {help}"),
    )
}
