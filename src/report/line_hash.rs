//! `primaryLocationLineHash`, by which GitHub code scanning follows an alert from run to run.

use std::collections::HashMap;

use crate::source::{Source, secrets};

/// How many UTF-16 units, from a line's start, make its hash.
const WINDOW: usize = 100;
const FACTOR: u64 = 37;
const END_OF_FILE: u16 = 65535;

/// A file's bytes without the credentials that a hash of their lines could confirm a guess at.
pub(super) fn without_passwords(bytes: Vec<u8>) -> Vec<u8> {
    let source = Source::new(String::from_utf8_lossy(&bytes));
    let guessable: Vec<_> = source.guessable(&(0..source.text().len())).collect();
    match guessable.is_empty() {
        true => bytes,
        false => secrets::starred(source.text(), guessable).into_owned().into_bytes(),
    }
}

/// The hash of each line, in the spelling that GitHub's upload action computes.
pub(super) struct LineHashes(Vec<(u64, u32)>);

impl LineHashes {
    /// Hashes the first `line_count` lines. The action reads any file as UTF-8, and keeps a BOM.
    pub(super) fn new(bytes: &[u8], line_count: usize) -> Self {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let mut occurrences: HashMap<u64, u32> = HashMap::new();
        let visible =
            text.encode_utf16().filter(|&unit| unit != u16::from(b' ') && unit != u16::from(b'\t'));
        let units: Vec<u16> = visible
            .map(|unit| if unit == u16::from(b'\r') { u16::from(b'\n') } else { unit })
            .chain([END_OF_FILE])
            .collect();
        let line_ends = units.iter().enumerate().filter(|(_, unit)| **unit == u16::from(b'\n'));
        let hash_at = |start: usize| {
            let window = units[start..].iter().copied().chain(std::iter::repeat(0)).take(WINDOW);
            let hash = window
                .fold(0_u64, |hash, unit| hash.wrapping_mul(FACTOR).wrapping_add(unit.into()));
            let occurrence = occurrences.entry(hash).or_default();
            *occurrence += 1;
            (hash, *occurrence)
        };
        Self(
            std::iter::once(0)
                .chain(line_ends.map(|(end, _)| end + 1))
                .take(line_count)
                .map(hash_at)
                .collect(),
        )
    }

    pub(super) fn of_line(&self, line: usize) -> String {
        let (hash, occurrence) =
            self.0.get(line - 1).or(self.0.last()).copied().unwrap_or_default();
        format!("{hash:x}:{occurrence}")
    }
}

#[cfg(test)]
mod tests {
    use super::LineHashes;

    fn hashes(text: &str, lines: usize) -> Vec<String> {
        let hashes = LineHashes::new(text.as_bytes(), lines);
        (1..=lines).map(|line| hashes.of_line(line)).collect()
    }

    #[test]
    fn hashes_equal_those_of_the_upload_action() {
        assert_eq!(hashes("", 1), ["c129715d7a2bc9a3:1"]);
        assert_eq!(
            hashes(" a\nb\n  \t\tc\n d", 4),
            ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]
        );
        assert_eq!(hashes("é😀\r\nx\n", 1), ["d710e435736300a1:1"]);
        let (plain, marked) = (hashes("a\nb\n", 2), hashes("\u{feff}a\nb\n", 2));
        assert!(plain[0] != marked[0] && plain[1] == marked[1]);
    }
}
