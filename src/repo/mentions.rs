//! The words of a text as numbers, so that all files can be asked at once which names they hold.
//!
//! Two words may share a number. That can only make a name seem to be held by one more file.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::source::words::is_word_byte;

pub(crate) type Word = u32;
pub(crate) type WordMap<T> = HashMap<Word, T, BuildHasherDefault<Spread>>;

pub(crate) const MIN_LEN: usize = 3;
/// What is longer is encoded data.
const MAX_LEN: usize = 100;

/// A word is a hash already.
#[derive(Default)]
pub(crate) struct Spread(u64);

impl Hasher for Spread {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.write_u32(number(bytes));
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = u64::from(word) << 32 | u64::from(word);
    }
}

fn number(bytes: &[u8]) -> Word {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for &byte in bytes {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as Word
}

pub(crate) fn word(name: &str) -> Word {
    number(name.as_bytes())
}

/// Whether [`each`] would show `name` wherever it stands.
pub(crate) fn is_word(name: &str) -> bool {
    (MIN_LEN..=MAX_LEN).contains(&name.len())
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.split('-').all(|part| !part.is_empty() && part.bytes().all(is_word_byte))
}

/// Visits each word with its offset. Words that hyphens join, as in a file's name, also count as one.
pub(crate) fn each(text: &[u8], mut visit: impl FnMut(Word, usize)) {
    let mut show = |start: usize, end: usize| {
        if end - start >= MIN_LEN && end - start <= MAX_LEN && !text[start].is_ascii_digit() {
            visit(number(&text[start..end]), start);
        }
    };
    let (mut at, mut joined, len) = (0, None, text.len());
    while at < len {
        if !is_word_byte(text[at]) {
            at += 1;
            continue;
        }
        let start = at;
        while at < len && is_word_byte(text[at]) {
            at += 1;
        }
        show(start, at);
        // After an escape, as in "\nname", a word starts one letter later.
        if start > 0 && text[start - 1] == b'\\' {
            show(start + 1, at);
        }
        if at + 1 < len && text[at] == b'-' && is_word_byte(text[at + 1]) {
            joined = joined.or(Some(start));
        } else if let Some(first) = joined.take() {
            show(first, at);
        }
    }
}

/// Where `text` holds `name`, and not as part of a longer word.
pub(crate) fn places<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_edge = |at: Option<usize>| {
        !at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&byte| is_word_byte(byte))
    };
    memchr::memmem::find_iter(text.as_bytes(), name.as_bytes())
        .filter(move |&at| is_edge(at.checked_sub(1)) && is_edge(Some(at + name.len())))
}

/// Whether a line of code, going by its start, is a comment.
pub(crate) fn is_comment(line: &[u8]) -> bool {
    matches!(
        line.trim_ascii_start(),
        [b'/', b'/' | b'*', ..] | [b'*' | b'#'] | [b'*' | b'#', b' ', ..]
    )
}

#[cfg(test)]
mod tests {
    use super::{each, word};

    #[test]
    fn a_text_shows_its_words_and_what_hyphens_join() {
        for (text, expected) in [
            ("a.parse(to_do)", &["parse", "to_do"][..]),
            ("'./data-editor.ts'", &["data", "editor", "data-editor"]),
            ("one - two-", &["one", "two"]),
            (r#""\nname" 0xff"#, &["nname", "name"]),
        ] {
            let mut found = Vec::new();
            each(text.as_bytes(), |word, _| found.push(word));
            assert_eq!(found, Vec::from_iter(expected.iter().map(|name| word(name))), "{text}");
        }
    }
}
