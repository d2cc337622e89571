//! Makes edits of a file's text in its saved bytes, and changes no other byte.

use encoding_rs::{Decoder, Encoding, UTF_16BE, UTF_16LE};

use super::{Source, Span, decode};

/// `edits` are sorted and disjoint spans of `source`, which is `bytes` decoded. `None` when the
/// file's encoding cannot hold the result, or what is replaced does not encode back to its bytes.
pub(crate) fn splice(bytes: &[u8], source: &Source, edits: &[(Span, &str)]) -> Option<Vec<u8>> {
    let (encoding, bom_len) = decode::encoding_of(bytes);
    // As `text`, but with the line ends that were saved.
    let raw = encoding.decode_without_bom_handling(&bytes[bom_len..]).0;
    let (text, mut saved, mut expected) = (source.text(), Vec::new(), String::new());
    let mut cursor = Cursor {
        bytes,
        raw: &raw,
        decoder: encoding.new_decoder_without_bom_handling(),
        text_at: 0,
        raw_at: 0,
        decoded: 0,
        byte_at: bom_len,
    };
    // Such a file may be UTF-8 with a stray byte, and a new character would be one more.
    let is_mixed =
        encoding.is_single_byte() && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let mut copied = 0;
    for (span, new) in edits {
        let (span, new) = without_shared_ends(text.get(span.clone())?, span.start, new);
        expected.extend([text.get(cursor.text_at..span.start)?, new]);
        let line = source.lines_around(span.start..span.start);
        let (raw_start, start) = cursor.advance(span.start)?;
        let (raw_end, end) = cursor.advance(span.end)?;
        let old = raw.get(raw_start..raw_end)?;
        if encode(encoding, old)? != bytes[start..end]
            || is_mixed && new.chars().any(|c| !c.is_ascii() && !old.contains(c))
        {
            return None;
        }
        let new = match new.contains('\n') {
            true => {
                &new.replace('\n', line_end(&raw, raw_start + line.end.saturating_sub(span.start)))
            }
            false => new,
        };
        saved.extend(&bytes[copied..start]);
        saved.extend(encode(encoding, new)?);
        copied = end;
    }
    saved.extend(&bytes[copied..]);
    expected.push_str(&text[cursor.text_at..]);
    let after = Source::decode(saved.clone())?.with_cr_line_ends();
    (after.text() == expected.replace('\r', "\n")).then_some(saved)
}

/// What a replacement only repeats keeps its own bytes.
fn without_shared_ends<'a>(old: &str, start: usize, new: &'a str) -> (Span, &'a str) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let head = shared(&mut old.chars().zip(new.chars()));
    let tail = shared(&mut old[head..].chars().rev().zip(new[head..].chars().rev()));
    (start + head..start + old.len() - tail, &new[head..new.len() - tail])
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
