//! An editor's text, and the way from offsets in its [`Source`] to the editor's positions.

use std::time::{Duration, Instant};

use gen_lsp_types::{Position, Range, TextEdit};
use similar::{Algorithm, DiffTag};

use super::client::Units;
use super::wire::STAND_IN;
use crate::source::{Source, Span};

/// After this, a comparison settles for larger edits.
const DIFF_TIME: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) struct Text {
    raw: String,
    units: Units,
    lines: Vec<Line>,
}

#[derive(Clone)]
struct Line {
    /// In the editor's text, without the line end.
    raw: Span,
    /// Where it starts in the source, which has no byte order mark and no CRLF.
    start: usize,
}

impl Text {
    pub(super) fn new(raw: String, units: Units) -> Self {
        let (mut lines, mut start) = (Vec::new(), 0);
        let mut from = raw.len() - without_bom(&raw).len();
        for end in lazy_regex::regex!(r"\r\n?|\n").find_iter(&raw) {
            lines.push(Line { raw: from..end.start(), start });
            (start, from) = (start + end.start() - from + 1, end.end());
        }
        lines.push(Line { raw: from..raw.len(), start });
        Self { raw, units, lines }
    }

    pub(super) fn raw(&self) -> &str {
        &self.raw
    }

    pub(super) fn source(&self) -> Source {
        Source::new(without_bom(&self.raw)).with_cr_line_ends()
    }

    pub(super) fn range(&self, span: &Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    fn position(&self, offset: usize) -> Position {
        let number = self.lines.partition_point(|line| line.start <= offset).saturating_sub(1);
        let line = &self.lines[number];
        let end = (line.raw.start + offset - line.start).min(line.raw.end);
        let before = &self.raw[self.line_start(number)..self.raw.floor_char_boundary(end)];
        let width = match self.units == Units::Utf8 || before.is_ascii() {
            true => before.len(),
            false => before.encode_utf16().count(),
        };
        let [line, character] = [number, width].map(|it| u32::try_from(it).unwrap_or(u32::MAX));
        Position { line, character }
    }

    /// An editor that sends a byte order mark counts it.
    fn line_start(&self, number: usize) -> usize {
        if number == 0 { 0 } else { self.lines[number].raw.start }
    }

    /// The nearest offset in the editor's text.
    fn raw_offset(&self, position: Position) -> usize {
        let number = position.line as usize;
        let Some(line) = self.lines.get(number) else { return self.raw.len() };
        let (start, mut width) = (self.line_start(number), 0);
        let is_past = |(_, c): &(usize, char)| {
            width += if self.units == Units::Utf8 { c.len_utf8() } else { c.len_utf16() };
            width > position.character as usize
        };
        let found = self.raw[start..line.raw.end].char_indices().find(is_past);
        found.map_or(line.raw.end, |(at, _)| start + at)
    }

    pub(super) fn replaced(&self, range: Range, new: &str) -> Self {
        let (start, mut raw) = (self.raw_offset(range.start), self.raw.clone());
        raw.replace_range(start..self.raw_offset(range.end).max(start), new);
        Self::new(raw, self.units)
    }

    /// What new lines end with.
    fn line_end(&self) -> Result<&str, &'static str> {
        let mut ends = self.lines.windows(2).map(|it| &self.raw[it[0].raw.end..it[1].raw.start]);
        if self.raw.contains('\n') && ends.clone().any(|end| end == "\r") {
            return Err("editors disagree on the lines of a file with a stray carriage return");
        }
        Ok(ends.next().unwrap_or("\n"))
    }

    pub(super) fn insertion(&self, at: usize, new: &str) -> Result<TextEdit, &'static str> {
        Ok(TextEdit { range: self.range(&(at..at)), new_text: new.replace('\n', self.line_end()?) })
    }

    /// The edits that make `new` of this text, each as small as a word, with its own line ends.
    pub(super) fn edits_to(&self, new: &Source) -> Result<Vec<TextEdit>, &'static str> {
        let line_end = self.line_end()?;
        let old = self.source();
        let [(old_words, old_starts), (new_words, new_starts)] = [&old, new].map(words_of);
        let deadline = Some(Instant::now() + DIFF_TIME);
        let ops = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &old_words,
            &new_words,
            deadline,
        );
        let mut changes: Vec<(Span, Span)> = Vec::new();
        let (mut old_at, mut new_at) = (0, 0);
        for op in ops {
            let from = (old_starts[old_at], new_starts[new_at]);
            (old_at, new_at) = (old_at + op.old_range().len(), new_at + op.new_range().len());
            let to = (old_starts[old_at], new_starts[new_at]);
            match changes.last_mut().filter(|last| last.0.end == from.0) {
                _ if op.tag() == DiffTag::Equal => {}
                Some(last) => (last.0.end, last.1.end) = to,
                None => changes.push((from.0..to.0, from.1..to.1)),
            }
        }
        let edit = |(old, added): (Span, Span)| match new.slice(added.clone()) {
            text if text.contains(STAND_IN) => Err("it would move text that is not Unicode"),
            // Editors log what they are sent, and a masked edit would destroy the credential.
            text if !text.is_empty() && !new.credentials(&added).is_empty() => {
                Err("its text would show a credential")
            }
            text => {
                Ok(TextEdit { range: self.range(&old), new_text: text.replace('\n', line_end) })
            }
        };
        changes.into_iter().map(edit).collect()
    }
}

pub(super) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The words and single other characters of a text; and where each starts, then where the last ends.
fn words_of(source: &Source) -> (Vec<&str>, Vec<usize>) {
    let found = lazy_regex::regex!(r"(?s)[A-Za-z0-9_]+|.").find_iter(source.text());
    let (words, mut starts): (_, Vec<_>) = found.map(|word| (word.as_str(), word.start())).unzip();
    starts.push(source.text().len());
    (words, starts)
}

#[cfg(test)]
mod tests {
    use super::{Source, Text, Units};

    #[test]
    fn edits_lead_to_the_new_text_in_every_encoding_and_line_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sample = || -> String {
            let pieces = ["a", "bc", " ", "\n", "é", "😀", "(", "\n\n"];
            (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for round in 0..3000 {
            let (old, new) = (sample(), sample());
            let (bom, end) = (["", "\u{feff}"][round % 2], ["\n", "\r\n", "\r"][round % 3]);
            let units = [Units::Utf8, Units::Utf16][round / 6 % 2];
            let text = Text::new(format!("{bom}{}", old.replace('\n', end)), units);
            let edits = text.edits_to(&Source::new(&new)).unwrap();
            let made =
                edits.iter().rev().fold(text, |text, it| text.replaced(it.range, &it.new_text));
            let end = if old.contains('\n') { end } else { "\n" };
            assert_eq!(made.raw(), format!("{bom}{}", new.replace('\n', end)), "from {old:?}");
        }
    }
}
