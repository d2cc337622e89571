//! `[text]`: a regex that is forbidden, or required.

use regex::Regex;

use super::prefilter::{self, Filter, Sightings};
use super::template::captures_in_regex;
use super::{
    Capture, Captures, Check, CheckError, File, FileMatcher, Form, Hit, Identity, Matcher,
};
use crate::parse::fields::Field;
use crate::parse::grammar::Language;
use crate::parse::regions::{Dialect, Region};
use crate::source::Span;

const REGIONS: &[(&str, Region)] = &[
    ("comments", Region::Comment),
    ("strings", Region::String),
    ("code", Region::Code),
    ("prose", Region::Prose),
];

pub(crate) struct Text {
    pub(crate) regex: Regex,
    pub(crate) required: bool,
    pub(crate) unless: Vec<Regex>,
    /// Empty means anywhere.
    pub(crate) within: Vec<Region>,
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&["regex", "required", "unless", "unless_file", "within"])?;
    let regex = table.require("regex").and_then(read_regex);
    let required = table.read("required", Field::boolean).unwrap_or(false);
    let read_unless = |item: Field<'_>| read_unless(item, regex.as_ref().filter(|_| !required));
    let unless = table.read("unless", |field| field.each(read_unless)).unwrap_or_default();
    let within = table
        .read("within", |field| field.one_or_more(|item| item.choice(REGIONS)))
        .unwrap_or_default();
    Some(Matcher::PerFile(Box::new(Text { regex: regex?, required, unless, within })))
}

fn read_unless(field: Field<'_>, main: Option<&Regex>) -> Option<Regex> {
    let text = field.string()?;
    let is_bound = |name: &str| {
        let is_named = |main: &Regex| main.capture_names().flatten().any(|group| group == name);
        name.parse::<usize>().is_ok() || main.is_some_and(is_named)
    };
    if let Some((span, _)) = captures_in_regex(text).into_iter().find(|one| is_bound(one.1)) {
        return field.error(
            format!("`unless` takes no captures, so `{}` would never match", &text[span]),
            "Use `unless_file`, which fills them in and searches the whole file.",
        );
    }
    let regex = read_exception(field)?;
    if main.is_some_and(|main| main.as_str() == text) {
        return field
            .error("this is `regex` again, so it excuses every match", "Name the exception.");
    }
    Some(regex)
}

/// The regex of an exception, whose own groups nothing can use.
pub(super) fn read_exception(field: Field<'_>) -> Option<Regex> {
    let regex = read_regex(field)?;
    if let Some(name) = regex.capture_names().flatten().next() {
        return field.error(
            format!("the group `{name}` has no effect in an exception"),
            format!("Write `(?:…)`. To require the text that the match captured, write `${{{name}}}` in `unless_file`."),
        );
    }
    Some(regex)
}

fn read_regex(field: Field<'_>) -> Option<Regex> {
    let text = field.string()?;
    if let Some((span, _)) = captures_in_regex(text).into_iter().next() {
        return field.error(
            format!("`{}` can never match, since `$` is the end of a line", &text[span]),
            "For a dollar sign write '\\$', in single quotes. To capture, write `(?<NAME>…)`.",
        );
    }
    let regex = field.regex()?;
    // Between two control characters no anchor holds, so an empty match there is one everywhere.
    if regex.find_at("\u{1}\u{2}", 1).is_some_and(|found| found.range() == (1..1)) {
        return field.error(
            "this regex matches the empty text, and so matches everywhere",
            "Use `+` for `*`, or remove an empty alternative.",
        );
    }
    Some(regex)
}

impl Check for Text {
    fn reads(&self, path: &str) -> bool {
        self.within.is_empty() || Dialect::of(path).is_some()
    }

    fn reads_code(&self) -> bool {
        !self.within.is_empty()
    }

    fn captures(&self) -> Captures {
        // The finding is that there is no match.
        if self.required {
            return Captures { any_case: true, ..Captures::default() };
        }
        let numbers = (0..self.regex.captures_len()).map(|number| number.to_string());
        Captures {
            names: numbers.chain(self.regex.capture_names().flatten().map(str::to_owned)).collect(),
            any_case: true,
        }
    }

    fn form(&self) -> Option<Form<'_>> {
        Some(Form::Text(self))
    }

    fn example_path(&self) -> Option<String> {
        match self.within[..] {
            [] => Some("example.txt".to_owned()),
            [Region::Prose] => Some("example.md".to_owned()),
            _ => None,
        }
    }
}

impl FileMatcher for Text {
    fn filter(&self, _language: Option<Language>) -> Filter {
        if self.required {
            return Filter::default();
        }
        Filter::in_file(prefilter::literals_of(self.regex.as_str()))
    }

    fn run(&self, file: &File, _: &Sightings) -> Result<Vec<Hit>, CheckError> {
        let text = file.text();
        if self.required {
            for found in self.regex.find_iter(text) {
                file.may_go_on(0)?;
                if self.is_within(file, &found.range())? {
                    return Ok(Vec::new());
                }
            }
            let is_excepted = self.unless.iter().any(|unless| unless.is_match(text));
            return Ok(if is_excepted { Vec::new() } else { vec![Hit::at(0..0)] });
        }
        let mut hits = Vec::new();
        // Remembered, because a minified line may hold thousands of matches.
        let mut last_lines = (None, false);
        for groups in self.regex.captures_iter(text) {
            file.may_go_on(hits.len())?;
            let span = groups.get_match().range();
            // `^$` also matches after the final line end, where there is no line.
            if span.start == text.len() && text.ends_with('\n') {
                continue;
            }
            if !self.unless.is_empty() {
                let lines = file.source.lines_around(span.clone());
                if last_lines.0.as_ref() != Some(&lines) {
                    let is_excepted =
                        self.unless.iter().any(|unless| unless.is_match(&text[lines.clone()]));
                    last_lines = (Some(lines), is_excepted);
                }
            }
            if !last_lines.1 && self.is_within(file, &span)? {
                hits.push(Hit {
                    captures: self.captured(&groups),
                    identity: Identity::MatchedLines,
                    ..Hit::at(span)
                });
            }
        }
        Ok(hits)
    }
}

impl Text {
    /// A match lies where its first visible character does.
    fn is_within(&self, file: &File, span: &Span) -> Result<bool, CheckError> {
        if self.within.is_empty() {
            return Ok(true);
        }
        let visible = file.text()[span.clone()].find(|c: char| !c.is_whitespace()).unwrap_or(0);
        Ok(self.within.contains(&file.regions()?.at(span.start + visible)))
    }

    fn captured(&self, groups: &regex::Captures<'_>) -> Vec<(String, Capture)> {
        let mut captured = Vec::new();
        for (number, (name, group)) in self.regex.capture_names().zip(groups.iter()).enumerate() {
            let Some(group) = group else { continue };
            let names = name.map(str::to_owned).into_iter().chain([number.to_string()]);
            captured.extend(names.map(|name| (name, Capture::Span(group.range()))));
        }
        captured
    }
}
