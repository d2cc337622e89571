//! A pattern or a replacement as words, marks and captures, and where a match has each of them.

use crate::matcher::{Capture, Hit, Template};
use crate::source::Span;

/// Marks a capture while a template is cut up. No code holds this private character.
const MARK: char = '\u{e000}';
const OPENERS: &[&str] = &["(", "[", "{"];
const CLOSERS: &[&str] = &[")", "]", "}"];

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

/// The length of the word or the mark that `text` starts with.
fn token_len(text: &str) -> usize {
    let word = text.find(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).unwrap_or(text.len());
    word.max(text.chars().next().map_or(0, char::len_utf8))
}

impl Pieces {
    /// Without the captures that took nothing in `hit`, each of which takes its comma along.
    pub(super) fn of(template: &Template, hit: &Hit, has_tuples: bool) -> Self {
        let mut all = Self::cut(&template.render("", |name| format!("{MARK}{name}{MARK}")));
        let is_empty =
            |piece: &Piece| matches!(piece, Piece::Capture(name) if hit.capture(name).is_none());
        while let Some(index) = all.pieces.iter().position(is_empty) {
            all.remove_item(index, has_tuples);
        }
        all
    }

    fn remove_item(&mut self, index: usize, has_tuples: bool) {
        let opener = self.opener(index);
        let is_first = opener.is_some_and(|opener| opener + 1 == index);
        let is_listed = opener.is_some() && (is_first || self.is_text(index - 1, &[","]));
        let removed = match is_listed {
            true if self.is_text(index + 1, &[","]) => index..index + 2,
            true if !is_first && self.is_text(index + 1, CLOSERS) => index - 1..index + 1,
            _ => index..index + 1,
        };
        self.pieces.drain(removed.clone());
        if removed.len() == 1 {
            let after = self.gaps.remove(index + 1);
            self.gaps[index] += &after;
            return;
        }
        // The space before a closing bracket stays, and else that before the item.
        let first = removed.start + usize::from(!self.is_text(removed.start, CLOSERS));
        self.gaps.drain(first..first + 2);
        let Some(opener) =
            opener.filter(|&at| has_tuples && self.is_text(at, &["("]) && !self.opens_call(at))
        else {
            return;
        };
        let mut own = (opener + 1..self.pieces.len()).filter(|&at| self.opener(at) == Some(opener));
        let end = own.find(|&at| self.is_text(at, &[",", ")"]));
        if let Some(end) = end.filter(|&end| end > opener + 1 && self.is_text(end, &[")"])) {
            self.pieces.insert(end, Piece::Text(",".to_owned()));
            self.gaps.insert(end, String::new());
        }
    }

    pub(super) fn is_text(&self, index: usize, texts: &[&str]) -> bool {
        matches!(self.pieces.get(index), Some(Piece::Text(text)) if texts.contains(&text.as_str()))
    }

    /// The bracket that is open at a piece.
    fn opener(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (0..index).rev().find(|&at| {
            depth += i32::from(self.is_text(at, CLOSERS)) - i32::from(self.is_text(at, OPENERS));
            depth < 0
        })
    }

    /// Whether a bracket is applied to what stands right before it.
    fn opens_call(&self, index: usize) -> bool {
        let is_operand = |piece: &Piece| match piece {
            Piece::Text(text) => {
                text.ends_with(|c: char| c.is_alphanumeric() || "_$)]>!.".contains(c))
            }
            Piece::Capture(_) => true,
        };
        self.gaps[index].is_empty() && self.pieces[..index].last().is_some_and(is_operand)
    }

    pub(super) fn is_in_call(&self, index: usize) -> bool {
        self.opener(index).is_some_and(|opener| self.opens_call(opener))
    }

    fn cut(marked: &str) -> Self {
        let (mut cut, mut rest) = (Self::default(), marked);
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
                    let Capture::Span(span) = hit.capture(name)? else { return None };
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
