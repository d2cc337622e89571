//! A pattern or a replacement as words, marks and captures, and where a match has each of them.

use crate::matcher::{Capture, Hit, Template};
use crate::source::Span;

/// Marks a capture while a template is cut up. No code holds this private character.
const MARK: char = '\u{e000}';

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Piece {
    Text(String),
    Capture(String),
}

#[derive(Default)]
pub(super) struct Pieces {
    pub(super) pieces: Vec<Piece>,
    /// The white space before each piece, and after the last.
    pub(super) gaps: Vec<String>,
}

pub(super) fn captured<'a>(hit: &'a Hit, name: &str) -> Option<&'a Capture> {
    hit.captures.iter().find(|capture| capture.0 == name).map(|capture| &capture.1)
}

/// The length of the word or the mark that `text` starts with.
fn token_len(text: &str) -> usize {
    let word = text.find(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).unwrap_or(text.len());
    word.max(text.chars().next().map_or(0, char::len_utf8))
}

impl Pieces {
    /// Without the captures that took nothing in `hit`.
    pub(super) fn of(template: &Template, hit: &Hit) -> Self {
        let marked = template.render("", |name| {
            captured(hit, name).map(|_| format!("{MARK}{name}{MARK}")).unwrap_or_default()
        });
        let (mut cut, mut rest) = (Self::default(), marked.as_str());
        loop {
            let next = rest.trim_start();
            cut.gaps.push(rest[..rest.len() - next.len()].to_owned());
            let (piece, after) = match next
                .strip_prefix(MARK)
                .and_then(|marked| marked.split_once(MARK))
            {
                Some((name, after)) => (Piece::Capture(name.to_owned()), after),
                None if next.is_empty() => return cut,
                None => (Piece::Text(next[..token_len(next)].to_owned()), &next[token_len(next)..]),
            };
            cut.pieces.push(piece);
            rest = after;
        }
    }

    /// Where each piece of a pattern stands in its match. `None` if this pattern did not make it.
    pub(super) fn find_in(
        &self,
        text: &str,
        hit: &Hit,
        is_comment: impl Fn(usize) -> bool,
    ) -> Option<Vec<Span>> {
        let (mut spans, mut at) = (Vec::new(), hit.span.start);
        for (index, piece) in self.pieces.iter().enumerate() {
            let span = match piece {
                Piece::Capture(name) => {
                    let Capture::Span(span) = captured(hit, name)? else { return None };
                    // Of a capture that is used twice, one place is known.
                    let start = match span.start < at || self.pieces[index + 1..].contains(piece) {
                        true => at + text.get(at..hit.span.end)?.find(text.get(span.clone())?)?,
                        false => span.start,
                    };
                    start..start + span.len()
                }
                Piece::Text(wanted) => loop {
                    let len = token_len(
                        text.get(at..hit.span.end).filter(|remaining| !remaining.is_empty())?,
                    );
                    if text[at..at + len] == **wanted && !is_comment(at) {
                        break at..at + len;
                    }
                    at += len;
                },
            };
            at = span.end;
            spans.push(span);
        }
        (at <= hit.span.end).then_some(spans)
    }
}
