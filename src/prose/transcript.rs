//! What an agent says that it did with a file.

use crate::source::words;

/// Whether a lower-case status says that the file was read.
pub(crate) fn says_read(status: &str) -> bool {
    let mut all = status.split(|c: char| !c.is_alphanumeric());
    all.find(|word| words::is_among("read not never unread skipped", word)) == Some("read")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_telling_word_decides() {
        for (status, expected) in [
            ("read", true),
            ("was read, not followed", true),
            ("not read", false),
            ("skipped (already read once)", false),
            ("seen", false),
        ] {
            assert_eq!(says_read(status), expected, "{status}");
        }
    }
}
