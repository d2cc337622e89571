//! Reads what a tool printed.

use regex::Regex;
use serde_json::Value;
use serde_json_path::JsonPath;

use crate::parse::fields::Field;

const PARTS: [&str; 7] = ["path", "line", "column", "end_column", "check", "level", "message"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Diagnostic {
    pub(super) path: String,
    pub(super) line: usize,
    pub(super) column: Option<usize>,
    pub(super) end_column: Option<usize>,
    pub(super) check: String,
    pub(super) is_error: bool,
    /// A strict step fails on it.
    pub(super) is_warning: bool,
    pub(super) message: String,
}

impl Diagnostic {
    /// What `broken`, `unresolved` and preludes are matched against.
    pub(super) fn text(&self) -> String {
        format!("{}: {}", self.check, self.message)
    }
}

pub(super) struct Output {
    format: OutputFormat,
    /// The levels that fail a run.
    errors: Vec<String>,
    /// The levels that fail a strict run; without a list, all.
    warnings: Option<Vec<String>>,
}

enum OutputFormat {
    Text(Regex),
    /// Each query of `each` runs on the results of the one before. A part is looked for in the
    /// innermost result first.
    Json {
        each: Vec<JsonPath>,
        parts: Vec<Option<JsonPath>>,
    },
}

impl Output {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let table =
            field.table(&[&PARTS[..], &["regex", "each", "errors", "warnings"]].concat())?;
        let errors = table.read("errors", Field::strings).unwrap_or(vec!["error".to_owned()]);
        let warnings = table.read("warnings", Field::strings);
        let query = |field: Field<'_>| {
            let query = JsonPath::parse(field.text()?);
            query.map_or_else(
                |error| {
                    field.error(format!("invalid JSONPath: {error}"), "Write it like \"$.line\".")
                },
                Some,
            )
        };
        let needed = ["path", "line", "check"];
        if let Some(field) = table.get("regex") {
            let regex = field.regex()?;
            let has = |name: &str| regex.capture_names().flatten().any(|group| group == name);
            if let Some(name) = needed.iter().find(|name| !has(name)) {
                let help = format!("Add a group like `(?<{name}>…)`.");
                return field.error(format!("this regex does not capture `{name}`"), help);
            }
            return Some(Self { format: OutputFormat::Text(regex), errors, warnings });
        }
        needed.iter().for_each(|name| _ = table.require(name));
        let each = table.read("each", |field| field.each(query)).unwrap_or_default();
        let parts = PARTS.iter().map(|name| table.read(name, query)).collect();
        Some(Self { format: OutputFormat::Json { each, parts }, errors, warnings })
    }

    pub(super) fn parse(&self, printed: &str) -> Vec<Diagnostic> {
        match &self.format {
            OutputFormat::Text(regex) => {
                let parts = |groups: regex::Captures<'_>| {
                    PARTS.map(|name| Some(groups.name(name)?.as_str().to_owned()))
                };
                regex
                    .captures_iter(printed)
                    .filter_map(|groups| self.diagnostic(parts(groups)))
                    .collect()
            }
            OutputFormat::Json { each, parts } => {
                let documents = documents(printed);
                let mut trails: Vec<Vec<&Value>> =
                    documents.iter().map(|document| vec![document]).collect();
                for query in each {
                    let inner = trails.iter().flat_map(|trail| {
                        query.query(trail[0]).into_iter().map(|item| [&[item], &trail[..]].concat())
                    });
                    trails = inner.collect();
                }
                let part = |trail: &[&Value], index: usize| {
                    let query = parts[index].as_ref()?;
                    match trail.iter().find_map(|value| query.query(value).first())? {
                        Value::Null => None,
                        Value::String(text) => Some(text.clone()),
                        other => Some(other.to_string()),
                    }
                };
                let read =
                    |trail: &Vec<_>| self.diagnostic(std::array::from_fn(|at| part(trail, at)));
                trails.iter().filter_map(read).collect()
            }
        }
    }

    fn diagnostic(&self, parts: [Option<String>; 7]) -> Option<Diagnostic> {
        let [path, line, column, end_column, check, level, message] = parts;
        let number = |text: Option<String>| text?.parse().ok();
        Some(Diagnostic {
            path: path?,
            line: number(line)?,
            column: number(column),
            end_column: number(end_column),
            check: check.unwrap_or_default(),
            is_warning: self
                .warnings
                .as_ref()
                .zip(level.as_ref())
                .is_none_or(|(all, level)| all.contains(level)),
            is_error: level.is_none_or(|level| {
                self.errors.iter().any(|error| error.eq_ignore_ascii_case(&level))
            }),
            message: message.unwrap_or_default(),
        })
    }
}

/// The JSON values that start a line. Tools print their progress between them.
fn documents(printed: &str) -> Vec<Value> {
    let (mut documents, mut rest) = (Vec::new(), printed);
    while !rest.is_empty() {
        if rest.starts_with(['{', '[']) {
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
            if let Some(Ok(value)) = stream.next() {
                documents.push(value);
                rest = &rest[stream.byte_offset()..];
                continue;
            }
        }
        rest = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    documents
}
