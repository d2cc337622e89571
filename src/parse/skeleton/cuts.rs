//! The parts that a lexer offers to cut, and what is the same in all the lexers.

use crate::source::Span;

pub(super) struct Cuts<'a> {
    text: &'a [u8],
    kept: &'a [usize],
    /// In order, each with the text that takes its place.
    pub(super) list: Vec<(Span, &'static str)>,
    /// The insides of comments and strings.
    pub(super) literals: Vec<Span>,
}

impl<'a> Cuts<'a> {
    pub(super) fn new(text: &'a [u8], kept: &'a [usize]) -> Self {
        Self { text, kept, list: Vec::new(), literals: Vec::new() }
    }

    /// Cuts `span`, in place of the cuts inside it, unless a kept offset is in `whole`.
    pub(super) fn offer(&mut self, whole: Span, span: Span, stand_in: &'static str) -> bool {
        let next = self.kept.get(self.kept.partition_point(|&at| at < whole.start));
        let is_cut = next.is_none_or(|&at| at >= whole.end);
        if is_cut {
            while self.list.pop_if(|inner| inner.0.start >= span.start).is_some() {}
            self.list.push((span, stand_in));
        }
        is_cut
    }

    /// Notes a comment or a string, without the marks at its ends, which a grammar may make tokens.
    pub(super) fn literal(&mut self, span: &Span, [opener, closer]: [usize; 2]) {
        let inside = span.start + opener..span.end - closer;
        self.literals.extend((!inside.is_empty()).then_some(inside));
    }

    /// Offers what stands between two braces.
    pub(super) fn block(&mut self, open: usize, close: usize) {
        self.offer(open..close + 1, open + 1..close, "");
    }

    /// Offers the `//` comment at `start`, and gives its end.
    pub(super) fn line_comment(&mut self, start: usize) -> usize {
        let end = line_end(self.text, start);
        self.literal(&(start..end), ["///".len(), 0]);
        self.offer(self.token_end_before(start)..end + 1, start..end, "");
        end
    }

    /// Offers the inside of a `/* */` comment. A line end in it may end a statement, so one stays.
    pub(super) fn block_comment(&mut self, span: Span) {
        let stand_in = if self.text[span.clone()].contains(&b'\n') { "\n" } else { "" };
        self.literal(&span, ["/**".len(), "*/".len()]);
        let inside = span.start + 2..span.end - 2;
        self.offer(self.token_end_before(span.start)..span.end, inside, stand_in);
    }

    /// The white space before a comment is in a node only if the comment is.
    fn token_end_before(&self, comment: usize) -> usize {
        self.text[..comment].trim_ascii_end().len()
    }
}

pub(super) fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |len| from + len)
}

/// The end of the first `closer` at or after `from`.
pub(super) fn end_of(closer: &[u8], text: &[u8], from: usize) -> Option<usize> {
    Some(from + memchr::memmem::find(text.get(from..)?, closer)? + closer.len())
}

/// The end of a string whose text starts at `from`, and in which a backslash escapes.
pub(super) fn string_end(text: &[u8], from: usize, quote: &[u8], is_long: bool) -> Option<usize> {
    let mut at = from;
    loop {
        at += memchr::memchr3(quote[0], b'\\', b'\n', text.get(at..)?)?;
        at += match &text[at..] {
            [b'\\', b'\r', ..] => 3,
            [b'\\', ..] => 2,
            [b'\n', ..] if !is_long => return None,
            rest if rest.starts_with(quote) => return Some(at + quote.len()),
            _ => 1,
        };
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The word with which `text` ends, such as a string's prefix.
pub(super) fn last_word(text: &[u8]) -> &[u8] {
    text.rsplit(|&byte| !is_word(byte)).next().unwrap_or_default()
}
