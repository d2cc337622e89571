//! Values of the wrong type, and values that YAML reads otherwise than they were meant.

use super::reading::{Reading, advise};
use super::syntax;
use crate::drift::tag::Tag;
use crate::guidance::front_matter::split_globs;
use crate::guidance::tools::format::{Effect, Field, Shape};
use crate::matcher::Hit;
use crate::parse::data::{Member, Node, Value};
use crate::source::words;

pub(super) fn check(reading: &Reading<'_>, member: &Member, field: &Field) -> Vec<Hit> {
    let (key, node) = (member.key.as_str(), &member.node);
    if let Some(expected) = expected_of(field, node) {
        let (fault, effect) = (format!("`{key}` must be {expected}"), reading.format.wrong);
        return vec![reading.hit((Tag::WrongValue, key), node.span.clone(), effect, &fault)];
    }
    match field {
        Field::Is(Shape::Prose) => cut_at_hash(reading, member).into_iter().collect(),
        Field::Is(Shape::Globs | Shape::GlobList) if reading.tool.is_some() => {
            node.items().iter().filter_map(|item| joined_globs(reading, key, item)).collect()
        }
        _ => Vec::new(),
    }
}

/// What `node` should have been, if it does not fit. An empty value counts as absent.
fn expected_of(field: &Field, node: &Node) -> Option<String> {
    let text = node.as_str().unwrap_or_default();
    let shape = match field {
        _ if node.value == Value::Null => return None,
        Field::OneOf(all) if all.iter().any(|word| word == text) => return None,
        Field::OneOf(all) => return Some(format!("one of: {}", all.join(", "))),
        Field::Is(shape) => *shape,
    };
    let is_number = matches!(node.value, Value::Number(_));
    let is_map = matches!(node.value, Value::Map(_));
    let is_list = matches!(node.value, Value::List(_));
    let is_flag = matches!(node.value, Value::Bool(_))
        || words::is_among("true false yes no on off 1 0", text);
    let (fits, expected) = match shape {
        Shape::Any => return None,
        Shape::Flag => (is_flag || is_number, "true or false"),
        Shape::Number => (is_number || text.parse::<f64>().is_ok(), "a number"),
        Shape::Text | Shape::Prose => (!is_list && !is_map, "text"),
        Shape::List | Shape::GlobList => (is_list, "a list"),
        Shape::Map => (is_map, "a map of keys to values"),
        Shape::TextOrList | Shape::Globs => (!is_map, "text or a list"),
    };
    (!fits).then(|| expected.to_owned())
}

/// A bare value that goes on after ` #`. A comment that is meant has a space after its mark.
fn cut_at_hash(reading: &Reading<'_>, member: &Member) -> Option<Hit> {
    let (text, key, span) = (reading.document.text(), member.key.as_str(), &member.node.span);
    let written = text.get(span.clone()).filter(|_| member.node.as_str().is_some())?;
    let lead = text.get(member.key_span.end..span.start)?;
    let rest = text[span.end..].lines().next()?.trim_end();
    let lost = rest.trim_start().strip_prefix('#')?;
    if written.starts_with(['"', '\'', '|', '>'])
        || lead.contains(['|', '>'])
        || !lost.starts_with(|c: char| !c.is_whitespace() && c != '#')
    {
        return None;
    }
    let end = span.end + rest.len();
    let fault = format!("YAML takes this `#` in `{key}` for the start of a comment");
    let hit = reading.hit((Tag::CutValue, key), end - lost.len() - 1..end, Effect::Cut, &fault);
    let repair = (!written.contains('\n')).then(|| syntax::quoted(text, span.start..end));
    Some(advise(Hit { repair, ..hit }, "Put the value in quotes."))
}

fn joined_globs(reading: &Reading<'_>, key: &str, item: &Node) -> Option<Hit> {
    split_globs(item.as_str()?).nth(1)?;
    let fault = format!("An item of `{key}` is one glob, commas and all");
    let hit = reading.hit((Tag::WrongValue, key), item.span.clone(), Effect::Misread, &fault);
    Some(advise(hit, "Give each glob an item of its own."))
}
