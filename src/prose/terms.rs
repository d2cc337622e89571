//! Single words: their stems, their opposites, and those that say what a text is about.

use std::collections::BTreeSet;

use crate::source::words;

/// What any principle says.
const PRINCIPLE_FILLERS: &str = "that this with from when must should always never";
/// What any review comment says.
const COMMENT_FILLERS: &str = "the and for not but this that these those with from into here there \
    should would could can please need needs was were are has have had its our you your why what \
    when also just instead rather than nit think maybe too again let lets use using don does doesn";
const MAX_TOPIC_WORDS: usize = 40;
const OPPOSITES: &str = "min/max minimum/maximum first/last start/end starts/ends begin/end \
    left/right top/bottom upper/lower up/down floor/ceil any/all some/every width/height \
    row/column rows/columns prefix/suffix before/after next/prev next/previous asc/desc \
    open/close show/hide add/remove add/sub push/pop enable/disable enabled/disabled \
    encode/decode read/write get/set keys/values key/value true/false ok/err some/none \
    less/greater lt/gt src/dst source/target input/output";

/// Enough of a word to know it in another form.
pub(crate) fn stem(word: &str) -> String {
    word.to_lowercase().trim_end_matches('s').chars().take(6).collect()
}

/// In any case, and in either order.
pub(crate) fn are_opposites(a: &str, b: &str) -> bool {
    [format!("{a}/{b}"), format!("{b}/{a}")].iter().any(|pair| words::is_among(OPPOSITES, pair))
}

/// The stems by which a principle is recognised in other words.
pub(crate) fn key_terms(principle: &str) -> BTreeSet<String> {
    let is_telling = |word: &&str| word.len() > 3 && !words::is_among(PRINCIPLE_FILLERS, word);
    words::of_name(principle).filter(is_telling).map(stem).collect()
}

/// The words by which two review comments are compared.
pub(crate) fn topic_words(comment: &str) -> BTreeSet<String> {
    let all = comment.split(|c: char| !c.is_alphanumeric() && c != '_');
    all.filter(|word| word.chars().count() > 2 && !words::is_among(COMMENT_FILLERS, word))
        .take(MAX_TOPIC_WORDS)
        .map(|word| word.to_lowercase().trim_end_matches('s').to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposites() {
        for (a, b, expected) in
            [("min", "Max", true), ("LAST", "first", true), ("min", "first", false)]
        {
            assert_eq!(are_opposites(a, b), expected, "{a} {b}");
        }
    }

    #[test]
    fn the_telling_words_of_a_text() {
        type Question = fn(&str) -> BTreeSet<String>;
        let table: [(Question, &str, &str); 4] = [
            (key_terms, "Handlers must always validate the input", "handle input valida"),
            (key_terms, "validating inputs in a handler", "handle input valida"),
            (
                topic_words,
                "nit: please use the shared_client for requests",
                "request shared_client",
            ),
            (topic_words, "Why not?", ""),
        ];
        for (question, text, expected) in table {
            assert_eq!(Vec::from_iter(question(text)).join(" "), expected);
        }
    }
}
