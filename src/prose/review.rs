//! How much a reviewer means by a comment.

use crate::source::words;

const PRAISE: &str = "praise lgtm nice thanks";
const MINOR: &str = "nit nitpick minor optional typo question thought";
const GRAVE: &str = "blocker blocking critical";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    Praise,
    Minor,
    Normal,
    Grave,
}

/// By the comment's first word. `None` if it has no word.
pub(crate) fn weight(comment: &str) -> Option<Weight> {
    let first = comment.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    // "Nice, but this leaks" is a finding.
    let says_no_more = first == "praise" || comment.split_whitespace().count() <= 3;
    Some(match first {
        word if words::is_among(PRAISE, word) && says_no_more => Weight::Praise,
        word if words::is_among(MINOR, word) => Weight::Minor,
        word if words::is_among(GRAVE, word) => Weight::Grave,
        _ => Weight::Normal,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_word_weighs_a_comment() {
        for (comment, expected) in [
            ("LGTM!", Some(Weight::Praise)),
            ("praise: this reads much better now", Some(Weight::Praise)),
            ("Nice, but this leaks", Some(Weight::Normal)),
            ("**nit:** spacing", Some(Weight::Minor)),
            ("Blocking: no auth", Some(Weight::Grave)),
            ("This is critical", Some(Weight::Normal)),
            ("👍", None),
        ] {
            assert_eq!(weight(comment), expected, "{comment}");
        }
    }
}
