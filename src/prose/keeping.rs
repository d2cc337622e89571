//! Whether a comment says that its code is as it is on purpose.

use lazy_regex::regex_is_match;

/// That a definition stays though nothing uses it.
pub(crate) fn says_kept(comment: &str) -> bool {
    regex_is_match!(
        r"(?ix-u)
        \b(?:kept|retained|reserved|preserved|left\ (?:here|in\ place))
            \s+(?:[a-z]+\s+)?(?:for|as|because|until|so|in\ case)\b
        | \bkeep(?:ing)?\ (?:this|it|for)\b
        | \b(?:backwards?|back)[-\ ]?compat
        | \b(?:on\ purpose|do\ not\ (?:remove|delete)|future\ use|public\ api)\b
        | \b(?:intentionally|deliberately)\ (?:kept|unused|left|exported)",
        comment
    )
}

/// That a function is a copy, and is to stay one.
pub(crate) fn says_kept_apart(comment: &str) -> bool {
    regex_is_match!(
        r"(?isx-u)
        \b(?:intentional|deliberate)(?:ly)?\ (?:a\ )?(?:duplicat|cop[iy]|inlin|mirror|separate|local)
        | \b(?:duplicate[ds]?|copied|copy|inlined?|mirror(?:s|ed)?|kept\ (?:local|separate|here))\b
            [[:ascii:]]{0,120}?
            \b(?:to\ avoid|avoids|on\ purpose|intentionally|deliberately|rather\ than\ import
                |cannot\ import|can't\ import|circular|cycle|stand-?alone|self-contained|independent)",
        comment
    )
}

#[cfg(test)]
mod tests {
    use super::{says_kept, says_kept_apart};

    #[test]
    fn a_reason_is_told_from_a_description() {
        for (comment, kept, apart) in [
            ("Kept for old clients.", true, false),
            ("For backward compatibility.", true, false),
            ("Keeps the newest rows.", false, false),
            ("Duplicated here to avoid an import cycle.", false, true),
            ("An intentional copy of the parser's.", false, true),
            ("Inlined, so that the hook stays standalone.", false, true),
            ("Returns a copy of the list.", false, false),
            ("Mirrors the one in the client.", false, false),
        ] {
            assert_eq!((says_kept(comment), says_kept_apart(comment)), (kept, apart), "{comment}");
        }
    }
}
