//! Messages and replacements that use captures.

use std::collections::BTreeSet;

use crate::parse::fields::Field;
use crate::source::{Span, words};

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
        let mut text = String::new();
        self.write(indent, &mut text, |name, text| text.push_str(&capture(name)));
        text
    }

    /// Like [`Template::render`], where `capture` appends to `out` itself.
    pub(super) fn write(
        &self,
        indent: &str,
        out: &mut String,
        mut capture: impl FnMut(&str, &mut String),
    ) {
        for part in &self.parts {
            match part {
                Part::Text(text) => out.push_str(&text.replace('\n', &format!("\n{indent}"))),
                Part::Capture { name, .. } => capture(name, out),
            }
        }
    }

    /// The text with `…` for each capture, to describe the rule rather than one finding.
    pub(crate) fn summary(&self) -> String {
        self.render("", |_| "…".to_owned()).trim().to_owned()
    }
}

/// Each `$NAME` and `${NAME}` in a regex, with its name. Left as it is, it could never match: no
/// letter follows the end of a line.
pub(super) fn captures_in_regex(regex: &str) -> Vec<(Span, &str)> {
    // Most have none, and to compile the two regexes below takes longer than to load a rule.
    let starts_name =
        |rest: &str| rest.starts_with(|c: char| c == '{' || c == '_' || c.is_alphanumeric());
    if !regex.split('$').skip(1).any(starts_name) {
        return Vec::new();
    }
    let has_comments = lazy_regex::regex_is_match!(r"\(\?[a-zA-Z]*x", regex);
    let tokens = lazy_regex::regex!(r"(?s)\\.|\[\^?\]?|[\]#\n]|\$(?:\{(\w+)\}|\${0,2}(\w+))");
    let (mut found, mut classes, mut in_comment) = (Vec::new(), 0_usize, false);
    for groups in tokens.captures_iter(regex) {
        let token = groups.get_match();
        match (token.as_str(), groups.get(1).or(groups.get(2))) {
            ("\n", _) => in_comment = false,
            _ if in_comment => {}
            ("#", _) => in_comment = has_comments,
            ("]", _) => classes = classes.saturating_sub(1),
            (text, None) => classes += usize::from(text.starts_with('[')),
            (_, Some(name)) => found.extend((classes == 0).then(|| (token.range(), name.as_str()))),
        }
    }
    found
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

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_bare_dollar_before_a_name_is_a_capture_in_a_regex() {
        for (regex, expected) in [
            (r"a $T\b ${u}x $1 $$$ALL", vec!["T", "u", "1", "ALL"]),
            (r"\$T \\$U", vec!["U"]),
            (r"[$a] []$b] [[:alpha:]$c] \[$D", vec!["D"]),
            ("a$|b$", vec![]),
            ("(?x) a # for $5\n $T", vec!["T"]),
            ("# $T", vec!["T"]),
        ] {
            let names: Vec<_> = super::captures_in_regex(regex).iter().map(|one| one.1).collect();
            assert_eq!(names, expected, "{regex}");
        }
    }
}
