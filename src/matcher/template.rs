//! Messages and replacements that use captures.

use std::collections::BTreeSet;

use crate::parse::fields::Field;
use crate::source::words;

/// The names that a matcher binds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Captures {
    pub(crate) names: BTreeSet<String>,
    /// Regex and query captures may be lower case or numbers; ast-grep's may not, so there `$this` is text.
    pub(crate) any_case: bool,
}

impl Captures {
    pub(crate) fn upper_case(names: &[&str]) -> Self {
        Self { names: names.iter().map(|&name| name.to_owned()).collect(), any_case: false }
    }
}

/// Text in which `$NAME`, `$$$NAME` and `${NAME}` stand for captures, and `\$` for a dollar sign.
#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Capture { name: String, written: String },
}

impl Template {
    pub(crate) fn read(field: Field<'_>, captures: &Captures) -> Option<Self> {
        let template = Self::parse(field.string()?, captures);
        for (name, written) in
            template.captures().filter(|(name, _)| !captures.names.contains(*name))
        {
            let hint = if captures.names.is_empty() {
                "The matcher captures nothing.".to_owned()
            } else {
                words::suggest(name, captures.names.iter().map(String::as_str))
            };
            let help = format!("{hint} For a plain dollar sign write '\\$', in single quotes.");
            field.error::<()>(
                format!("`{}` uses `{written}`, which the matcher does not capture", field.key),
                help,
            );
        }
        Some(template)
    }

    pub(crate) fn parse(text: &str, captures: &Captures) -> Self {
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some(at) = rest.find('$') {
            let (before, from_dollar) = rest.split_at(at);
            let capture = capture_at(from_dollar, captures).filter(|_| !before.ends_with('\\'));
            let len = capture.map_or(1, |(_, len)| len);
            parts.push(Part::Text(before.strip_suffix('\\').unwrap_or(before).to_owned()));
            parts.push(match capture {
                Some((name, _)) => {
                    Part::Capture { name: name.to_owned(), written: from_dollar[..len].to_owned() }
                }
                None => Part::Text("$".to_owned()),
            });
            rest = &from_dollar[len..];
        }
        parts.push(Part::Text(rest.to_owned()));
        Self { parts }
    }

    /// Each capture's name, and how it was written.
    pub(crate) fn captures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parts.iter().filter_map(|part| match part {
            Part::Capture { name, written } => Some((name.as_str(), written.as_str())),
            Part::Text(_) => None,
        })
    }

    /// Fills in the captures. The template's own line breaks are followed by `indent`; captured text
    /// stays as it is, since it may be a string literal.
    pub(crate) fn render(&self, indent: &str, capture: impl Fn(&str) -> String) -> String {
        let render = |part: &Part| match part {
            Part::Text(text) => text.replace('\n', &format!("\n{indent}")),
            Part::Capture { name, .. } => capture(name),
        };
        self.parts.iter().map(render).collect()
    }

    /// The text with `…` for each capture, to describe the rule rather than one finding.
    pub(crate) fn summary(&self) -> String {
        self.render("", |_| "…".to_owned()).trim().to_owned()
    }
}

/// The capture that `text` starts with: its name, and its length as written.
fn capture_at<'a>(text: &'a str, captures: &Captures) -> Option<(&'a str, usize)> {
    let dollars = text.bytes().take(3).take_while(|&byte| byte == b'$').count();
    let rest = &text[dollars..];
    let in_name = |c: char| {
        c.is_ascii_uppercase()
            || c.is_ascii_digit()
            || c == '_'
            || (captures.any_case && c.is_ascii_lowercase())
    };
    if let Some((name, _)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        // `${name}` is also ordinary code in many languages, so only a bound name counts.
        return (dollars == 1 && captures.names.contains(name)).then_some((name, name.len() + 3));
    }
    let name = &rest[..rest.find(|c| !in_name(c)).unwrap_or(rest.len())];
    let starts_name = name.starts_with(|c: char| captures.any_case || c.is_ascii_uppercase());
    starts_name.then_some((name, dollars + name.len()))
}
