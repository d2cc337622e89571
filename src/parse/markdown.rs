//! Markdown, as GitHub renders it.

use pulldown_cmark::{Event, Options, Parser};

use crate::source::{Span, path};

pub(crate) fn is_markdown(file: &str) -> bool {
    let extension = path::extension(file).unwrap_or_default();
    ["md", "markdown", "mdx", "mdc"].iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// The parser builds a node or two for each.
pub(crate) const MAX_MARKS: usize = 1_000_000;
pub(crate) const MARKS: &str = "line ends and punctuation marks of Markdown";

/// Whether parsing `text` would take too much memory.
pub(crate) fn is_too_dense(text: &str) -> bool {
    let is_mark = |byte: &u8| byte.is_ascii_punctuation() || *byte == b'\n';
    text.len() > MAX_MARKS && text.bytes().filter(is_mark).nth(MAX_MARKS).is_some()
}

/// The block between two `---` lines at the top of a file.
#[derive(Clone, Debug)]
pub(crate) struct FrontMatter {
    pub(crate) content: Span,
    /// Where the Markdown starts.
    pub(crate) body_start: usize,
}

pub(crate) fn front_matter(text: &str) -> Option<FrontMatter> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some(FrontMatter { content: start..end, body_start: end + line.len() });
        }
        end += line.len();
    }
    None
}

/// The events of the text after any front matter, with their spans in the whole text. One that
/// [`is_too_dense`] has none.
pub(crate) fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Span)> {
    super::panic_on_request(text);
    let start = front_matter(text).map_or(0, |block| block.body_start);
    let start = if is_too_dense(text) { text.len() } else { start };
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let events = Parser::new_ext(&text[start..], options).into_offset_iter();
    events.map(move |(event, span)| (event, span.start + start..span.end + start))
}

/// The target and the span of each `[label]: target`.
pub(crate) fn definitions(text: &str) -> Vec<(String, Span)> {
    let start = front_matter(text).map_or(0, |block| block.body_start);
    let parser = Parser::new_ext(&text[start..], Options::ENABLE_FOOTNOTES);
    let all = parser.reference_definitions().iter();
    all.map(|(_, link)| (link.dest.to_string(), link.span.start + start..link.span.end + start))
        .collect()
}

/// A fence that nothing in `code` can close.
pub(crate) fn fence_for(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(longest.max(2) + 1)
}
