//! Front matter that is absent, out of place, or no YAML.

use std::collections::HashSet;

use super::reading::{Reading, advise};
use crate::drift::tag::Tag;
use crate::finding::{Safety, Severity};
use crate::guidance::front_matter::{FrontMatter, InvalidYaml};
use crate::guidance::tools::format::Effect;
use crate::matcher::Hit;
use crate::source::{Span, path};

const NBSP: char = '\u{a0}';

pub(super) fn without_front_matter(reading: &Reading<'_>) -> Option<Hit> {
    let (text, format) = (reading.document.text(), reading.format);
    let hit =
        |span, effect, fault: &str| reading.hit((Tag::NoFrontMatter, ""), span, effect, fault);
    let Some(span) = opener(reading) else {
        let is_index = path::file_name(&reading.role.path).eq_ignore_ascii_case("README.md");
        let state = if text.trim().is_empty() { "is empty" } else { "has no front matter" };
        let effect = format.absent.filter(|_| !is_index)?;
        return Some(hit(reading.first_line(), effect, &format!("This file {state}")));
    };
    let is_skipped = format.documentation_without.is_some();
    let effect =
        format.absent.unwrap_or(if is_skipped { Effect::Skipped } else { Effect::Dropped });
    Some(match span.start {
        0 => advise(hit(span, effect, "This front matter is never closed"), "End it with `---`."),
        _ => hit(span, effect, "Front matter counts only on the first line of a file"),
    })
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
    reading.format.fields.contains_key(key).then_some(start..start + 3)
}

pub(super) fn errors(reading: &Reading<'_>, front: &FrontMatter) -> Vec<Hit> {
    let format = reading.format;
    let is_tolerated = |invalid: &&InvalidYaml| {
        let owner = reading.role.tool.filter(|_| reading.tool.is_none());
        let of_owner =
            owner.and_then(|tool| tool.profile().formats.get(reading.role.place()?.format()));
        let mut verbatim = [format].into_iter().chain(of_owner).flat_map(|it| &it.verbatim);
        verbatim.any(|key| invalid.key.as_ref() == Some(key))
    };
    let errors =
        front.errors.iter().filter(|invalid| !is_tolerated(invalid) && !invalid.cause.over_limit);
    let mut hits: Vec<_> = errors.map(|invalid| explain(reading, front, invalid)).collect();
    let mut seen = HashSet::new();
    for member in front.fields.members().iter().filter(|member| !seen.insert(&member.key)) {
        let (key, span) = (member.key.as_str(), member.key_span.clone());
        let effect =
            if format.fields.contains_key(key) { format.repeated } else { Effect::Refused };
        let fault = format!("`{key}` is given twice");
        hits.push(reading.hit((Tag::RepeatedField, key), span, effect, &fault));
    }
    // One value that runs over many lines breaks each of them.
    for later in hits.iter_mut().filter(|hit| hit.ceiling > Some(Severity::Note)).skip(1) {
        later.ceiling = Some(Severity::Note);
    }
    hits
}

fn explain(reading: &Reading<'_>, front: &FrontMatter, invalid: &InvalidYaml) -> Hit {
    let (text, format) = (reading.document.text(), reading.format);
    let key = invalid.key.as_deref().unwrap_or_default();
    let hit = |span, effect, fault: String| reading.hit((Tag::Syntax, key), span, effect, &fault);
    let after_colon = front.member(key).map(|member| member.key_span.end + 1);
    if let Some(at) =
        after_colon.filter(|&at| text.get(at..).is_some_and(|rest| rest.starts_with(NBSP)))
    {
        let span = at..at + NBSP.len_utf8();
        let fault = format!("A non-breaking space follows `{key}:`, where YAML needs a plain one");
        let repair = Some((Safety::Review, vec![(span.clone(), " ".to_owned())]));
        return Hit { repair, ..hit(span, format.invalid, fault) };
    }
    let line = front.member(key).map(|member| member.node.span.clone());
    let line = line.filter(|span| !text[span.clone()].contains('\n'));
    // Tools that forgive it try each line again in quotes.
    let effect = format.unquoted.filter(|_| line.is_some()).unwrap_or(format.invalid);
    let Some(span) = line.filter(|it| !text[it.clone()].starts_with(['"', '\'', '|', '>', '{']))
    else {
        let is_quoted = front.text(key).is_some_and(|value| {
            ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote))
        });
        let fault = format!("This front matter is not valid YAML ({})", invalid.cause.message);
        let effect = if is_quoted { format.invalid } else { effect };
        return hit(invalid.cause.span.clone(), effect, fault);
    };
    let value = &text[span.clone()];
    let colon = value.find(": ").or(value.strip_suffix(':').map(str::len));
    let (location, cause) = match colon {
        Some(at) => (span.start + at..span.start + at + 1, "a colon that YAML takes for a key's"),
        None => (span.clone(), "characters that YAML takes for syntax"),
    };
    let found = hit(location, effect, format!("`{key}` holds {cause}"));
    advise(Hit { repair: Some(quoted(text, span)), ..found }, "Put the value in quotes.")
}

pub(super) fn quoted(text: &str, value: Span) -> (Safety, Vec<(Span, String)>) {
    let new = format!("'{}'", text[value.clone()].replace('\'', "''"));
    (Safety::Review, vec![(value, new)])
}
