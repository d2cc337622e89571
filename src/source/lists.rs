//! Short lists of words, each written as one string.

/// Whether `list`, whose words are separated by spaces, holds `word` in any case.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// The same where case matters, as it does for names in code.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
