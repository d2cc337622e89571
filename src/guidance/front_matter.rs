//! Front matter, read so that one invalid field hides no other.

use crate::parse::data::{DataError, Member, Node, Value, parse_yaml};
use crate::parse::markdown;
use crate::source::Span;

/// More would say nothing new.
const MAX_ERRORS: usize = 100;

pub(crate) struct FrontMatter {
    /// A map, with spans in the whole file. A field that is no YAML holds its text as written.
    pub(crate) fields: Node,
    pub(crate) errors: Vec<InvalidYaml>,
    /// The limit that it passes. Its fields with aliases or collections are then left as written.
    pub(crate) limit: Option<String>,
    /// Where the Markdown starts.
    pub(crate) body_start: usize,
}

pub(crate) struct InvalidYaml {
    /// The field that it lies in, if any.
    pub(crate) key: Option<String>,
    pub(crate) cause: DataError,
}

impl FrontMatter {
    pub(super) fn read(text: &str) -> Option<Self> {
        let markdown::FrontMatter { content, body_start } = markdown::front_matter(text)?;
        let (mut errors, mut limit) = (Vec::new(), None);
        let members = members_in(text, content.clone()).unwrap_or_else(|error| {
            // Passing a limit, unlike a typo, may take several fields together.
            limit = error.over_limit.then(|| format!("in its front matter, {}", error.message));
            let read_field = |field: Span| {
                let is_suspect =
                    error.over_limit && text[field.clone()].contains(['&', '*', '[', '{']);
                let read =
                    if is_suspect { Err(error.clone()) } else { members_in(text, field.clone()) };
                read.unwrap_or_else(|error| as_written(text, field, error, &mut errors))
            };
            let members = fields_in(text, &content).into_iter().flat_map(read_field).collect();
            if errors.is_empty() {
                errors.push(InvalidYaml { key: None, cause: error });
            }
            members
        });
        let passed = errors.iter().find(|invalid| invalid.cause.over_limit);
        let limit = limit.or_else(|| Some(passed?.cause.message.clone()));
        errors.truncate(MAX_ERRORS);
        Some(Self {
            limit,
            fields: Node { span: content, value: Value::Map(members) },
            errors,
            body_start,
        })
    }

    pub(crate) fn member(&self, key: &str) -> Option<&Member> {
        self.fields.members().iter().rfind(|member| member.key == key)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// Its items, if it is a list in place of a map. `text` is the whole file.
    pub(crate) fn items(&self, text: &str) -> Option<Vec<Node>> {
        let span = self.fields.span.clone();
        let content = text.get(span.clone()).filter(|_| !self.errors.is_empty())?;
        let mut node = parse_yaml(content).ok()?.into_iter().next()?;
        shift(&mut node, span.start);
        let Value::List(items) = node.value else { return None };
        Some(items)
    }
}

/// The globs of a value that has commas or line ends between them.
pub(crate) fn split_globs(value: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let parts = value.split(move |c: char| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        (c == ',' && depth == 0) || c == '\n'
    });
    parts.map(|part| part.trim_matches([' ', '"', '\''])).filter(|part| !part.is_empty())
}

fn members_in(text: &str, span: Span) -> Result<Vec<Member>, DataError> {
    let moved = |inner: Span| inner.start + span.start..inner.end + span.start;
    let documents = parse_yaml(&text[span.clone()])
        .map_err(|error| DataError { span: moved(error.span.clone()), ..error })?;
    let Some(mut node) = documents.into_iter().next() else { return Ok(Vec::new()) };
    shift(&mut node, span.start);
    match node.value {
        Value::Map(members) => Ok(members),
        Value::Null => Ok(Vec::new()),
        _ => Err(DataError {
            span: node.span,
            message: "this is no `key: value` pair".to_owned(),
            over_limit: false,
        }),
    }
}

fn shift(node: &mut Node, by: usize) {
    node.span = node.span.start + by..node.span.end + by;
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| shift(item, by)),
        Value::Map(members) => {
            for member in members {
                member.key_span = member.key_span.start + by..member.key_span.end + by;
                shift(&mut member.node, by);
            }
        }
        _ => {}
    }
}

/// Cuts `content` before each line that starts with a key.
fn fields_in(text: &str, content: &Span) -> Vec<Span> {
    let mut fields: Vec<Span> = Vec::new();
    let mut start = content.start;
    for line in text[content.clone()].split_inclusive('\n') {
        let end = start + line.len();
        match fields.last_mut() {
            Some(field) if key_of(line).is_none() => field.end = end,
            _ => fields.push(start..end),
        }
        start = end;
    }
    fields
}

fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line.split_once(':')?;
    let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    is_key.then_some(key)
}

fn as_written(
    text: &str,
    field: Span,
    mut error: DataError,
    errors: &mut Vec<InvalidYaml>,
) -> Vec<Member> {
    let written = text[field.clone()].trim_end();
    let end = field.start + written.len();
    error.span = error.span.start.min(end)..error.span.end.min(end);
    let key = key_of(written);
    errors.push(InvalidYaml { key: key.map(str::to_owned), cause: error });
    let member = |key: &str| {
        let value = written[key.len() + 1..].trim_start();
        let node = Node { span: end - value.len()..end, value: Value::String(value.into()) };
        Member { key: key.into(), key_span: field.start..field.start + key.len(), node }
    };
    key.map(member).into_iter().collect()
}
