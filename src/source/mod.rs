//! Paths, globs, decoded text and positions in it.

mod decode;
mod expiry;
mod globs;
mod hash;
mod lines;
mod lists;
pub(crate) mod path;
pub(crate) mod secrets;
mod splice;
pub(crate) mod words;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

pub(crate) use decode::{NotText, SNIFF_LEN, is_binary, sniff, utf16_encoding};
pub(crate) use expiry::Expiry;
pub(crate) use globs::Globs;
pub(crate) use hash::{quick_hash, short_hash};
use lines::LineIndex;
pub(crate) use lines::Position;
pub(crate) use path::RelPath;
pub(crate) use splice::{Copied, splice, splice_copying};

/// A byte range in the text of a [`Source`].
pub(crate) type Span = Range<usize>;

pub(crate) fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

/// Whether `inner` lies within `outer`.
pub(crate) fn holds(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// A file's text as every matcher sees it: UTF-8, no BOM, and `\n` line ends.
///
/// Lines and columns are those of the saved file, whatever its encoding.
#[derive(Debug, Default)]
pub(crate) struct Source {
    text: String,
    lines: OnceLock<LineIndex>,
    /// Where it holds credentials.
    hidden: OnceLock<Vec<Span>>,
}

impl Source {
    /// Decodes a saved file. `None` for what is binary or cannot be decoded.
    pub(crate) fn decode(bytes: Vec<u8>) -> Option<Self> {
        Self::try_decode(bytes).ok()
    }

    pub(crate) fn try_decode(bytes: Vec<u8>) -> Result<Self, NotText> {
        decode::decode(bytes).map(Self::new)
    }

    /// This text, with each lone CR as a line end. Offsets stay as they are.
    pub(crate) fn with_cr_line_ends(self) -> Self {
        match memchr::memchr(b'\r', self.text.as_bytes()) {
            Some(_) => Self { text: self.text.replace('\r', "\n"), ..Self::default() },
            None => self,
        }
    }

    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: decode::normalise_line_ends(text.into()), ..Self::default() }
    }

    /// The white space that starts the line of `offset`.
    pub(crate) fn indentation(&self, offset: usize) -> &str {
        let line = self.slice(self.lines_around(offset..offset));
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The nearest valid span, so that a stale or mid-character offset cannot panic.
    pub(crate) fn clamp(&self, span: Span) -> Span {
        let start = self.text.floor_char_boundary(span.start);
        start..self.text.ceil_char_boundary(span.end).max(start)
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text[self.clamp(span)]
    }

    /// This text, of which nothing may be shown.
    pub(crate) fn concealed(self) -> Self {
        Self { hidden: OnceLock::from(Vec::from_iter(Some(0..self.text.len()))), ..self }
    }

    /// The credentials that `span` touches.
    pub(crate) fn credentials(&self, span: &Span) -> &[Span] {
        let all = self.hidden.get_or_init(|| secrets::spans(&self.text));
        let rest = &all[all.partition_point(|hidden| hidden.end <= span.start)..];
        &rest[..rest.partition_point(|hidden| hidden.start < span.end)]
    }

    /// The text of `span` as it may be shown: with credentials masked, also where it cuts through one.
    pub(crate) fn shown(&self, span: Span) -> Cow<'_, str> {
        let span = self.clamp(span);
        let within =
            |hidden: &Span| hidden.start.saturating_sub(span.start)..hidden.end - span.start;
        secrets::starred(&self.text[span.clone()], self.credentials(&span).iter().map(within))
    }

    /// Masks `text`, which may quote what stands at or beside `span` without the name that shows it
    /// to be a credential.
    pub(crate) fn quote<'a>(&self, text: &'a str, span: &Span) -> Cow<'a, str> {
        const REACH: usize = 1024;
        let lines = self.lines_around(span.clone());
        let near = lines.start.max(span.start.saturating_sub(REACH))
            ..lines.end.min(span.end + REACH).max(span.end);
        let part =
            |hidden: &Span| self.slice(hidden.start.max(near.start)..hidden.end.min(near.end));
        secrets::mask_with(text, &self.credentials(&near).iter().map(part).collect::<Vec<_>>())
    }

    /// The text of `span` as stored hashes take it.
    pub(crate) fn hashed(&self, span: Span) -> Cow<'_, str> {
        let span = self.clamp(span);
        secrets::frozen::mask_part(&self.text, self.lines_around(span.clone()), span)
    }

    /// The credentials that `span` touches and that [`Source::hashed`] leaves in, such as chosen
    /// passwords. A hash of one could confirm a guess.
    pub(crate) fn guessable(&self, span: &Span) -> impl Iterator<Item = Span> {
        let is_left_in = |hidden: &Span| self.hashed(hidden.clone()) == self.slice(hidden.clone());
        self.credentials(span).iter().filter(move |hidden| is_left_in(hidden)).cloned()
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        self.lines().position(&self.text, offset)
    }

    /// The span of a 1-based line, without its line end.
    pub(crate) fn line(&self, number: usize) -> Option<Span> {
        self.lines().line(&self.text, number)
    }

    /// The whole lines that `span` touches, without the last line end.
    pub(crate) fn lines_around(&self, span: Span) -> Span {
        let lines = self.lines();
        let line_at = |offset| lines.line(&self.text, lines.line_number(offset));
        let last = span.end.saturating_sub(1).max(span.start);
        let start = line_at(span.start).map_or(0, |line| line.start);
        start..line_at(last).map_or(start, |line| line.end)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}
