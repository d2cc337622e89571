//! YAML as spanned data, built from events so that depth and aliases stay bounded.
//!
//! `saphyr-parser` holds to YAML 1.2. Most tools forgive more, such as a bracket that closes under its
//! key, or a tab in a flow list. So what it refuses is given to a port of libyaml.

use std::collections::HashMap;
use std::io::Read;

use libyaml_safer::EventData;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{DataError, MAX_DEPTH, Member, Node, Value};
use crate::source::Span;

/// How much aliases may copy in one file, in values plus 16-byte pieces of text.
const MAX_ALIAS_WEIGHT: usize = 500_000;
const MAX_KEY_CHARS: usize = 1024;

/// The documents of `text`, with aliases expanded.
pub(crate) fn parse_yaml(text: &str) -> Result<Vec<Node>, DataError> {
    super::check_size(text, b",-:?[", super::MAX_SEPARATORS)?;
    parse_strictly(text).or_else(|strict| {
        if strict.over_limit {
            return Err(strict);
        }
        // The parser that came further has passed what is forgiven, and names the real fault.
        parse_as_libyaml(text).map_err(|other| {
            if other.span.start > strict.span.start || other.over_limit { other } else { strict }
        })
    })
}

fn parse_strictly(text: &str) -> Result<Vec<Node>, DataError> {
    let offsets = ByteOffsets::new(text);
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let offset = offsets.of(error.marker().index());
            DataError {
                span: offset..offset,
                message: error.info().to_owned(),
                over_limit: error.info().contains("recursion limit"),
            }
        })?;
        let span = trimmed(text, offsets.of(span.start.index())..offsets.of(span.end.index()));
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_string =
                    style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                builder.add(scalar(span, text.into_owned(), is_string), anchor)?;
            }
            Event::Alias(anchor) => builder.copy(span, anchor)?,
            Event::SequenceStart(anchor, _) => builder.open(span, anchor, false)?,
            Event::MappingStart(anchor, _) => builder.open(span, anchor, true)?,
            Event::SequenceEnd | Event::MappingEnd => builder.close(span)?,
            _ => {}
        }
    }
    Ok(builder.documents)
}

fn parse_as_libyaml(text: &str) -> Result<Vec<Node>, DataError> {
    let offset = |mark: libyaml_safer::Mark| text.floor_char_boundary(mark.index as usize);
    let invalid = |at, message: &str| DataError {
        span: at..at,
        message: message.to_owned(),
        over_limit: false,
    };
    let mut parser = libyaml_safer::Parser::new();
    // The port panics where a block scalar or an escape is cut off by the end of the input.
    let ending = if text.ends_with('\n') { "" } else { "\n" };
    parser.set_input(text.as_bytes().chain(ending.as_bytes()));
    let (mut builder, mut numbers, mut count) = (Builder::default(), HashMap::new(), 0);
    for event in parser {
        let event = event
            .map_err(|error| invalid(error.problem_mark().map_or(0, offset), error.problem()))?;
        let span = trimmed(text, offset(event.start_mark)..offset(event.end_mark));
        let mut number = |anchor: Option<String>| {
            anchor.map_or(0, |name| {
                count += 1;
                numbers.insert(name, count);
                count
            })
        };
        match event.data {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let is_string = style != libyaml_safer::ScalarStyle::Plain
                    || tag.is_some_and(|tag| tag == libyaml_safer::STR_TAG);
                builder.add(scalar(span, value, is_string), number(anchor))?;
            }
            EventData::Alias { anchor } => {
                let unknown = || invalid(span.start, "found unknown anchor");
                let anchor = *numbers.get(&anchor).ok_or_else(unknown)?;
                builder.copy(span, anchor)?;
            }
            EventData::SequenceStart { anchor, .. } => builder.open(span, number(anchor), false)?,
            EventData::MappingStart { anchor, .. } => builder.open(span, number(anchor), true)?,
            EventData::SequenceEnd | EventData::MappingEnd => builder.close(span)?,
            _ => {}
        }
    }
    Ok(builder.documents)
}

fn trimmed(text: &str, span: Span) -> Span {
    span.start..span.start + text[span.start..span.end.max(span.start)].trim_end().len()
}

fn scalar(span: Span, text: String, is_string: bool) -> Node {
    Node { span, value: if is_string { Value::String(text) } else { plain_scalar(&text) } }
}

/// `saphyr-parser` counts characters, and spans count bytes.
struct ByteOffsets {
    len: usize,
    /// Empty for ASCII text, where the two agree.
    by_char: Vec<usize>,
}

impl ByteOffsets {
    fn new(text: &str) -> Self {
        let chars = if text.is_ascii() { "" } else { text }.char_indices();
        Self { len: text.len(), by_char: chars.map(|(offset, _)| offset).collect() }
    }

    fn of(&self, char_index: usize) -> usize {
        if self.by_char.is_empty() {
            char_index.min(self.len)
        } else {
            self.by_char.get(char_index).copied().unwrap_or(self.len)
        }
    }
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Collection>,
    anchors: HashMap<usize, Node>,
    copied_weight: usize,
}

struct Collection {
    start: usize,
    anchor: usize,
    is_map: bool,
    children: Vec<Node>,
}

impl Builder {
    fn copy(&mut self, alias: Span, anchor: usize) -> Result<(), DataError> {
        let value = self.anchors.get(&anchor).map_or(Value::Null, |node| node.value.clone());
        let node = Node { span: alias, value };
        self.charge(&node)?;
        self.add(node, 0)
    }

    fn open(&mut self, span: Span, anchor: usize, is_map: bool) -> Result<(), DataError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(span));
        }
        self.open.push(Collection { start: span.start, anchor, is_map, children: Vec::new() });
        Ok(())
    }

    fn close(&mut self, closer: Span) -> Result<(), DataError> {
        let Some(collection) = self.open.pop() else { return Ok(()) };
        // A block collection has no closing bracket; its end event sits at the next token.
        let last_end = collection.children.last().map(|child| child.span.end);
        let end = last_end.filter(|_| closer.is_empty()).unwrap_or(closer.end);
        let value = if collection.is_map {
            Value::Map(members(collection.children))
        } else {
            Value::List(collection.children)
        };
        let span = collection.start..end.max(collection.start);
        self.add(Node { span, value }, collection.anchor)
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), DataError> {
        if anchor != 0 {
            self.charge(&node)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.documents.push(node),
        }
        Ok(())
    }

    /// Accounts for a copy of `node`.
    fn charge(&mut self, node: &Node) -> Result<(), DataError> {
        let (weight, depth) = measure(node);
        self.copied_weight += weight;
        if self.open.len() + depth > MAX_DEPTH {
            Err(too_deep(node.span.clone()))
        } else if self.copied_weight > MAX_ALIAS_WEIGHT {
            Err(over_limit(
                node.span.clone(),
                format!("aliases expand to more than {MAX_ALIAS_WEIGHT} values"),
            ))
        } else {
            Ok(())
        }
    }
}

fn measure(node: &Node) -> (usize, usize) {
    let children = node.items().iter().chain(node.members().iter().map(|member| &member.node));
    let key_len: usize = node.members().iter().map(|member| member.key.len()).sum();
    let own = 1 + (node.as_str().map_or(0, str::len) + key_len) / 16;
    children
        .map(measure)
        .fold((own, 0), |(weight, depth), child| (weight + child.0, depth.max(child.1 + 1)))
}

fn too_deep(span: Span) -> DataError {
    over_limit(span, format!("it nests more than {MAX_DEPTH} levels deep"))
}

fn over_limit(span: Span, message: String) -> DataError {
    DataError { span, message, over_limit: true }
}

/// Pairs keys with values, and expands `<<` merge keys, which the map's own keys override.
fn members(children: Vec<Node>) -> Vec<Member> {
    let (mut own, mut merged) = (Vec::new(), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        if key.as_str() == Some("<<") {
            merged.extend(node.items().iter().chain([&node]).flat_map(Node::members).cloned());
        } else {
            own.push(Member {
                key: key.as_str().map_or_else(|| key_text(&key), str::to_owned),
                key_span: key.span,
                node,
            });
        }
    }
    if !merged.is_empty() {
        let mut taken: std::collections::HashSet<_> =
            own.iter().map(|member| member.key.clone()).collect();
        own.extend(merged.into_iter().filter(|member| taken.insert(member.key.clone())));
    }
    own
}

/// Cut short, since a key within a key would double its escapes at each level.
fn key_text(key: &Node) -> String {
    key.to_json().to_string().chars().take(MAX_KEY_CHARS).collect()
}

/// Resolves an unquoted scalar by the YAML 1.2 core schema.
fn plain_scalar(text: &str) -> Value {
    let number = || {
        let float = || text.parse().ok().and_then(serde_json::Number::from_f64);
        text.parse::<i64>().ok().map(Into::into).or_else(float)
    };
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => number().map_or_else(|| Value::String(text.to_owned()), Value::Number),
    }
}
