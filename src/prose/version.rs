//! The versions that a text gives for a tool, as in "Node.js 20+" or "requires Go 1.24".

use super::text::Wording;
use crate::source::Span;
use crate::source::words::is_among;

/// Before a tool's name, these make its version a date or a case, and no claim on the project.
const RELATIVE: &str = "in since from before after until than on for to of under below when if not";
const REQUIRING: &str = "require|requires|required|requirement|requirements|prerequisite|prerequisites|\
    need|needs|minimum|msrv|must|use|uses|using|built|install|installed|target|targets|support|supports|\
    stack|technology|technologies|version|versions|runtime|framework|language|dependencies|app|pinned|setup";
/// A list item or a row of no more words than this is about its version.
const MAX_TERSE_WORDS: usize = 8;
/// How far before a version its tool is looked for.
const REACH: usize = 200;

#[derive(Debug)]
pub(crate) struct Version<'a> {
    /// "version" where the text names none.
    pub(crate) tool: &'a str,
    /// The digits and dots.
    pub(crate) span: Span,
    /// This one or a later one.
    pub(crate) is_minimum: bool,
}

pub(crate) fn versions(text: &str) -> Vec<Version<'_>> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(offset) = bytes[at..].iter().position(u8::is_ascii_digit) {
        let start = at + offset;
        let run = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.');
        at = start + run.count();
        let end = start + text[start..at].trim_end_matches('.').len();
        found.extend(version_at(text, start..end));
    }
    found
}

fn version_at(text: &str, span: Span) -> Option<Version<'_>> {
    let after = &text[span.end..];
    let after = after.strip_prefix(".x").unwrap_or(after);
    let is_range =
        after.strip_prefix(['-', '–']).is_some_and(|to| to.starts_with(char::is_numeric));
    if !is_range && after.starts_with(|c: char| c.is_alphanumeric() || "%/-_".contains(c)) {
        return None;
    }
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(REACH))..span.start];
    let before = before.strip_suffix(['v', 'V']).unwrap_or(before);
    let (tool, rest) = last_word(before).filter(|(tool, _)| !before.ends_with(tool))?;
    let gap = &before[rest.len() + tool.len()..];
    let (tool, rest) = match last_word(rest) {
        Some((named, earlier))
            if is_among("version css", tool) && !is_among("current package", named) =>
        {
            (named, earlier)
        }
        _ => (tool, rest),
    };
    let previous = rest.split_whitespace().next_back().unwrap_or_default();
    // "The version of Node.js (20)" is a claim.
    if (is_among(RELATIVE, previous) && !rest.contains("version of")) || gap.contains('<') {
        return None;
    }
    let after = after.trim_start_matches(['`', '*', ' ', '(']);
    let is_open = ["+", "or later", "or higher", "or newer", "or above", "or greater", "and above"];
    let is_minimum = is_range
        || gap.contains(['>', '≥'])
        || is_open.iter().any(|open| after.starts_with(open) && !after.starts_with("+ "))
        || text[span.end..].starts_with('+');
    Some(Version { tool, span, is_minimum })
}

/// The last word of the line, past markup and a link's target, and what stands before it.
fn last_word(text: &str) -> Option<(&str, &str)> {
    let is_gap = |c: char| " *`:|@(<>=≥^~".contains(c);
    let text = text.trim_end_matches(is_gap);
    let label = text.rsplit_once("](").filter(|_| text.ends_with(')')).map(|link| link.0);
    let text = label.unwrap_or(text).trim_end_matches(is_gap);
    let rest = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._-/@".contains(c));
    let word = &text[rest.len()..];
    (word.contains(char::is_alphabetic) && !word.ends_with('.')).then_some((word, rest))
}

/// Whether a sentence, with what stands above it, says what the project needs or runs on.
pub(crate) fn states_a_need(sentence: &str, above: &[&str]) -> bool {
    sentence.split_whitespace().count() <= MAX_TERSE_WORDS
        || Wording::of(above).followed_by(&[sentence]).has(REQUIRING)
}

#[cfg(test)]
mod tests {
    use super::versions;

    #[test]
    fn versions_and_their_tools() {
        for (text, expected) in [
            ("Node.js 20+ and pnpm v9.1.", "Node.js 20+, pnpm 9.1"),
            ("**Go**: 1.24 or later", "Go 1.24+"),
            ("[Python](https://python.org) >= 3.8.", "Python 3.8+"),
            ("Tailwind CSS 4, React 18.x + Vite", "Tailwind 4, React 18"),
            ("Python 3.10-3.13", "Python 3.10+"),
            ("Current version: 2.3.1", "version 2.3.1"),
            ("Added in React 18, on Python 3.9, utf8, Node < 18, takes 5s", ""),
        ] {
            let show = |it: &super::Version<'_>| {
                let plus = if it.is_minimum { "+" } else { "" };
                format!("{} {}{plus}", it.tool, &text[it.span.clone()])
            };
            assert_eq!(versions(text).iter().map(show).collect::<Vec<_>>().join(", "), expected);
        }
    }
}
