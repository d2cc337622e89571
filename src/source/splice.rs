//! Makes edits of a file's text in its saved bytes, and changes no other byte.

use encoding_rs::{Encoding, UTF_16BE, WINDOWS_1252};

use super::{Source, Span, decode};

/// `edits` are sorted and disjoint spans of `source`, which is `bytes` decoded. `None` when the
/// file's encoding cannot hold the result.
pub(crate) fn splice(bytes: &[u8], source: &Source, edits: &[(Span, &str)]) -> Option<Vec<u8>> {
    let form = Form::of(bytes);
    let (text, mut saved, mut expected) = (source.text(), Vec::new(), String::new());
    let bom_len = Encoding::for_bom(bytes).map_or(0, |(_, len)| len);
    // The same place in the text and in the bytes.
    let (mut at, mut raw_at) = (0, bom_len);
    saved.extend(&bytes[..bom_len]);
    for (span, new) in edits {
        let (span, new) = without_shared_ends(text.get(span.clone())?, span.start, new);
        let kept = text.get(at..span.start)?;
        let raw_start = form.skip(bytes, raw_at, kept);
        saved.extend(bytes.get(raw_at..raw_start)?);
        let line = source.lines_around(span.start..span.start);
        let line_end = || form.skip(bytes, raw_start, &text[span.start..line.end.max(span.start)]);
        let new_lines = match new.contains('\n') {
            true => new.replace('\n', form.line_end(bytes, line_end())),
            false => new.to_owned(),
        };
        saved.extend(form.encode(&new_lines)?);
        expected.extend([kept, new]);
        (at, raw_at) = (span.end, form.skip(bytes, raw_start, &text[span]));
    }
    saved.extend(bytes.get(raw_at..)?);
    expected.push_str(&text[at..]);
    (Source::decode(saved.clone())?.text() == expected).then_some(saved)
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

#[derive(Clone, Copy)]
enum Form {
    Utf8,
    Windows1252,
    Utf16 { is_big_endian: bool },
}

impl Form {
    fn of(bytes: &[u8]) -> Self {
        match decode::utf16_encoding(bytes) {
            Some(encoding) => Self::Utf16 { is_big_endian: encoding == UTF_16BE },
            None if !bytes.is_ascii()
                && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) =>
            {
                Self::Windows1252
            }
            None => Self::Utf8,
        }
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Windows1252 => {
                let (bytes, _, has_failed) = WINDOWS_1252.encode(text);
                (!has_failed).then(|| bytes.into_owned())
            }
            Self::Utf16 { is_big_endian: true } => {
                Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
            }
            Self::Utf16 { .. } => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        }
    }

    /// The offset after the bytes from `at` that decode to `text`.
    fn skip(self, bytes: &[u8], mut at: usize, text: &str) -> usize {
        let pair = self.encode("\r\n").unwrap_or_default();
        for c in text.chars() {
            let rest = bytes.get(at..).unwrap_or_default();
            at += match self {
                _ if c == '\n' && rest.starts_with(&pair) => pair.len(),
                Self::Utf16 { .. } => c.len_utf16() * 2,
                _ if rest.starts_with(c.encode_utf8(&mut [0; 4]).as_bytes()) => c.len_utf8(),
                _ => 1,
            };
        }
        at
    }

    /// The line end at `at`, else the file's first.
    fn line_end(self, bytes: &[u8], at: usize) -> &'static str {
        let forms = ["\r\n", "\n", "\r"].map(|end| (end, self.encode(end).unwrap_or_default()));
        let here =
            forms.iter().find(|(_, raw)| bytes.get(at..).is_some_and(|rest| rest.starts_with(raw)));
        let anywhere = || forms.iter().find(|(_, raw)| memchr::memmem::find(bytes, raw).is_some());
        here.or_else(anywhere).map_or("\n", |form| form.0)
    }
}
