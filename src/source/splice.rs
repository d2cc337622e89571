//! Makes edits of a file's text in its saved bytes, and changes no other byte.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};

use super::{Source, Span, decode};

/// A part of an edit's text that repeats the file, though its lines may be indented anew.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Copied {
    /// In the file's text.
    pub(crate) from: Span,
    /// In the edit's text.
    pub(crate) to: Span,
    /// It is a capture, and not what a pattern skips.
    pub(crate) is_capture: bool,
}

enum Piece<'a> {
    /// A span of the file's text, which keeps its bytes.
    Old(Span),
    /// Text that takes the place of this span.
    New(&'a str, Span),
}

/// `edits` are sorted and disjoint spans of `source`, which is `bytes` decoded. `None` when the
/// file's encoding cannot hold the result.
pub(crate) fn splice(bytes: &[u8], source: &Source, edits: &[(Span, &str)]) -> Option<Vec<u8>> {
    let edits: Vec<_> = edits.iter().map(|(span, new)| (span.clone(), *new, &[][..])).collect();
    splice_copying(bytes, source, &edits)
}

/// Like [`splice`]. What an edit copies keeps its bytes and its line ends, wherever it goes.
pub(crate) fn splice_copying(
    bytes: &[u8],
    source: &Source,
    edits: &[(Span, &str, &[Copied])],
) -> Option<Vec<u8>> {
    let (encoding, bom_len) = decode::encoding_of(bytes);
    // As `text`, but with the line ends that were saved.
    let (raw, is_lossy) = encoding.decode_without_bom_handling(&bytes[bom_len..]);
    let (text, mut pieces, mut done) = (source.text(), Vec::new(), 0);
    for (span, new, copied) in edits {
        pieces.push(Piece::Old(done..span.start));
        cut(text, span, new, copied, &mut pieces)?;
        done = span.end;
    }
    pieces.push(Piece::Old(done..text.len()));

    let mut cursor = Cursor {
        bytes,
        raw: &raw,
        decoder: encoding.new_decoder_without_bom_handling(),
        text_at: 0,
        raw_at: 0,
        decoded: 0,
        byte_at: bom_len,
    };
    let ends =
        pieces.iter().flat_map(|(Piece::Old(span) | Piece::New(_, span))| [span.start, span.end]);
    let place = |offset: usize| match offset == text.len() {
        true => Some((offset, (raw.len(), bytes.len()))),
        false => Some((offset, cursor.advance(offset)?)),
    };
    let places: BTreeMap<_, _> =
        ends.collect::<BTreeSet<_>>().into_iter().map(place).collect::<Option<_>>()?;

    // Such a file may be UTF-8 with a stray byte, and a new character would be one more.
    let is_mixed =
        encoding.is_single_byte() && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let declared = declared_encoding(text).filter(|_| bom_len == 0);
    let (mut saved, mut expected) = (bytes[..bom_len].to_vec(), String::new());
    for piece in &pieces {
        let (Piece::Old(span) | Piece::New(_, span)) = piece;
        let ((raw_start, start), (raw_end, end)) =
            (*places.get(&span.start)?, *places.get(&span.end)?);
        let Piece::New(new, _) = piece else {
            saved.extend(bytes.get(start..end)?);
            expected += text.get(span.clone())?;
            continue;
        };
        if !new.is_ascii() {
            // It may have been made of what it replaces, in an encoding that was only guessed.
            let old = raw.get(raw_start..raw_end)?;
            let is_foreign = new.chars().any(|c| !c.is_ascii() && !old.contains(c));
            let is_misread = declared
                .is_some_and(|own| own.and_then(|own| encode(own, new)) != encode(encoding, new));
            if encode(encoding, old)? != bytes[start..end]
                || is_lossy && new.contains(char::REPLACEMENT_CHARACTER)
                || is_foreign && (is_mixed || is_misread)
            {
                return None;
            }
        }
        expected += new;
        saved.extend(match new.contains('\n') {
            true => {
                let rest =
                    source.lines_around(span.start..span.start).end.saturating_sub(span.start);
                encode(encoding, &new.replace('\n', line_end(&raw, raw_start + rest)))?
            }
            false => encode(encoding, new)?,
        });
    }
    let after = Source::decode(saved.clone())?.with_cr_line_ends();
    (after.text() == expected.replace('\r', "\n")).then_some(saved)
}

/// Cuts `new`, which replaces `span` of `text`, into what it repeats and what it adds.
fn cut<'a>(
    text: &str,
    span: &Span,
    new: &'a str,
    copied: &[Copied],
    pieces: &mut Vec<Piece<'a>>,
) -> Option<()> {
    let old = text.get(span.clone())?;
    let before = new.get(..copied.first().map_or(new.len(), |copy| copy.to.start))?;
    let head = shared(old.chars().zip(before.chars()));
    pieces.push(Piece::Old(span.start..span.start + head));
    let after = new.get(copied.last().map_or(head, |copy| copy.to.end)..)?;
    let tail = shared(old[head..].chars().rev().zip(after.chars().rev()));
    let (replaced, mut done) = (span.start + head..span.end - tail, head);
    for Copied { from, to, .. } in copied {
        let mut ends = (from.start, to.start);
        let lines = text.get(from.clone())?.split_inclusive('\n');
        for (was, is) in lines.zip(new.get(to.clone())?.split_inclusive('\n')) {
            ends = (ends.0 + was.len(), ends.1 + is.len());
            let len = shared(was.chars().rev().zip(is.chars().rev()));
            pieces.push(Piece::New(new.get(done..ends.1 - len)?, replaced.clone()));
            pieces.push(Piece::Old(ends.0 - len..ends.0));
            done = ends.1;
        }
    }
    pieces.push(Piece::New(new.get(done..new.len() - tail)?, replaced.clone()));
    pieces.push(Piece::Old(replaced.end..span.end));
    Some(())
}

/// The length of the characters that are the same, up to the first that differ.
fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

/// The encoding that a comment in the first two lines names, as Python and Ruby read it. The inner
/// `None` is for a name that is not known here.
fn declared_encoding(text: &str) -> Option<Option<&'static Encoding>> {
    let (_, label) =
        lazy_regex::regex_captures!(r"\A(?:.*\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)", text)?;
    let label = label.to_ascii_lowercase();
    let spellings = [label.clone(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes()));
    // The web takes ASCII for Windows-1252.
    Some(known.filter(|_| !label.contains("ascii")).or(label.starts_with("utf-8").then_some(UTF_8)))
}

/// The same place in a file's text, in its text with the saved line ends, and in its bytes.
struct Cursor<'a> {
    bytes: &'a [u8],
    raw: &'a str,
    decoder: Decoder,
    text_at: usize,
    raw_at: usize,
    /// How much of `raw` the decoder has given.
    decoded: usize,
    byte_at: usize,
}

impl Cursor<'_> {
    /// Moves to an offset of the text, and gives those in `raw` and `bytes`.
    fn advance(&mut self, offset: usize) -> Option<(usize, usize)> {
        for _ in self.text_at..offset {
            self.raw_at +=
                1 + usize::from(self.raw.as_bytes().get(self.raw_at..)?.starts_with(b"\r\n"));
        }
        self.text_at = offset;
        while self.decoded < self.raw_at {
            let byte = self.bytes.get(self.byte_at..=self.byte_at)?;
            self.decoded += self.decoder.decode_to_utf8(byte, &mut [0; 16], false).2;
            self.byte_at += 1;
        }
        (self.decoded == self.raw_at).then_some((self.raw_at, self.byte_at))
    }
}

fn encode(encoding: &'static Encoding, text: &str) -> Option<Vec<u8>> {
    // `encoding_rs` reads UTF-16, and does not write it.
    if encoding == UTF_16BE {
        Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
    } else if encoding == UTF_16LE {
        Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
    } else {
        let (bytes, _, has_failed) = encoding.encode(text);
        (!has_failed).then(|| bytes.into_owned())
    }
}

/// The line end at `at`, else one that the file has.
fn line_end(raw: &str, at: usize) -> &'static str {
    let ends = ["\r\n", "\n", "\r"];
    let here = ends.iter().find(|end| raw.get(at..).is_some_and(|rest| rest.starts_with(**end)));
    here.or_else(|| ends.iter().find(|end| raw.contains(**end))).map_or("\n", |end| end)
}
