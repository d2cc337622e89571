//! Text that owns up to being a copy.

use lazy_regex::regex_is_match;

/// How far into a document a notice about the whole of it may stand.
const HEAD_LEN: usize = 600;

/// Whether `text` says at its top, or where it names `other`, that it repeats something on purpose.
pub(crate) fn admits_copying(text: &str, other: &str) -> bool {
    let head = &text[..text.floor_char_boundary(HEAD_LEN)];
    let mut places = text.lines().filter(|line| line.contains(other)).chain([head]);
    places.any(|place| {
        regex_is_match!(
            "(?i-u)\\b(?:copy of|(?:copied|derived|adapted|ported|generated|synced) (?:from|by|to)|\
             auto-?generated|do not edit|in sync|mirror(?:s|ed)?|duplicate[sd]|repeated|verbatim|\
             self-contained|source of truth)\\b",
            place
        )
    })
}
