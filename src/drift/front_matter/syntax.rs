//! Front matter that is absent, out of place, or no YAML.

use std::collections::HashSet;

use super::{Reading, named};
use crate::drift::check::hit;
use crate::drift::tag::Tag;
use crate::finding::{Safety, Severity};
use crate::guidance::Kind;
use crate::guidance::front_matter::{FrontMatter, InvalidYaml};
use crate::matcher::Hit;
use crate::source::Span;

const NBSP: char = '\u{a0}';

pub(super) fn without_front_matter(reading: &Reading<'_>) -> Option<Hit> {
    let (text, schema) = (reading.document.text(), reading.schema);
    let (span, message) = match opener(reading) {
        Some(span) if span.start == 0 => {
            (span, "This front matter is never closed. End it with a `---` line.".to_owned())
        }
        Some(span) => (span, "Front matter counts only on the first line of a file.".to_owned()),
        // Among subagents, a file without front matter is documentation.
        None if reading.role.kind != Kind::Skill => return None,
        None => {
            let state = if text.trim().is_empty() { "is empty" } else { "has no front matter" };
            let message =
                format!("This skill {state}. {} requires `name` and `description`.", schema.owner);
            (reading.first_line(), message)
        }
    };
    Some(named(Tag::NoFrontMatter, "", hit(span, reading.severity(), message)))
}

/// A `---` line above a known field, with only blank lines and comments before it.
fn opener(reading: &Reading<'_>) -> Option<Span> {
    let text = reading.document.text();
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|rest| rest.split_once("-->")) {
        rest = after.trim_start();
    }
    let mut lines = rest.lines();
    lines.next().filter(|line| line.trim_end() == "---")?;
    let (key, _) = lines.next()?.split_once(':')?;
    let start = text.len() - rest.len();
    reading.schema.fields.iter().any(|field| field.0 == key).then_some(start..start + 3)
}

pub(super) fn errors(reading: &Reading<'_>, front: &FrontMatter) -> Vec<Hit> {
    let is_tolerated = |invalid: &&InvalidYaml| {
        invalid.key.as_deref().is_some_and(|key| reading.schema.verbatim.contains(&key))
    };
    let errors =
        front.errors.iter().filter(|invalid| !is_tolerated(invalid) && !invalid.cause.over_limit);
    let mut hits: Vec<_> = errors.map(|invalid| explain(reading, front, invalid)).collect();
    let mut seen = HashSet::new();
    for member in front.fields.members().iter().filter(|member| !seen.insert(&member.key)) {
        let message = format!("`{}` is given twice, which YAML forbids.", member.key);
        let found = hit(member.key_span.clone(), reading.severity(), message);
        hits.push(named(Tag::RepeatedField, &member.key, found));
    }
    hits
}

fn explain(reading: &Reading<'_>, front: &FrontMatter, invalid: &InvalidYaml) -> Hit {
    let key = invalid.key.as_deref().unwrap_or_default();
    // Every tool documents that a skill's front matter is YAML. For other files, some retry leniently.
    let severity = match reading.role.kind {
        Kind::Skill => Severity::Error,
        _ => Severity::Warning,
    };
    let text = reading.document.text();
    let after_colon = front.member(key).map(|member| member.key_span.end + 1);
    if let Some(at) =
        after_colon.filter(|&at| text.get(at..).is_some_and(|rest| rest.starts_with(NBSP)))
    {
        let span = at..at + NBSP.len_utf8();
        let message =
            format!("A non-breaking space follows `{key}:`, where YAML needs a plain one.");
        let repair = Some((Safety::Review, vec![(span.clone(), " ".to_owned())]));
        return named(Tag::Syntax, key, Hit { repair, ..hit(span, severity, message) });
    }
    let bare = front.member(key).and_then(|member| {
        let value = &reading.document.text()[member.node.span.clone()];
        let is_bare = !value.contains('\n') && !value.starts_with(['"', '\'', '|', '>', '{']);
        is_bare.then_some((member.node.span.clone(), value))
    });
    let Some((span, value)) = bare else {
        let message = format!("This front matter is not valid YAML: {}.", invalid.cause.message);
        return named(Tag::Syntax, key, hit(invalid.cause.span.clone(), severity, message));
    };
    let colon = value.find(": ").or(value.strip_suffix(':').map(str::len));
    let (location, cause) = match colon {
        Some(at) => (span.start + at..span.start + at + 1, "a colon that YAML takes for a key's"),
        None => (span.clone(), "characters that YAML takes for syntax"),
    };
    let message = format!("`{key}` is not valid YAML: it holds {cause}. Put the value in quotes.");
    let quoted = format!("'{}'", value.replace('\'', "''"));
    let repair = Some((Safety::Review, vec![(span, quoted)]));
    named(Tag::Syntax, key, Hit { repair, ..hit(location, severity, message) })
}
