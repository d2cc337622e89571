//! Instructions with nothing in them that an agent could check its work against.

use lazy_regex::{Lazy, Regex, lazy_regex};

/// A longer sentence usually goes on to say how.
const MAX_WORDS: usize = 10;
const OPENERS: [&str; 3] = ["please ", "always ", "try to "];

static FORMS: [Lazy<Regex>; 10] = [
    lazy_regex!(
        r"(?-u)^be (?:very |extra )?(?:careful|mindful|cautious|thoughtful|sensible)(?: (?:with|of|about|around|when) [\w -]+)?$"
    ),
    lazy_regex!(
        r"(?-u)^(?:write|keep|produce|maintain) (?:the |your )?(?:(?:clean|good|nice|high-quality|quality|readable|maintainable|robust|efficient|elegant),? (?:and )?)+(?:code|tests)$"
    ),
    lazy_regex!(
        r"(?-u)^keep (?:the |your )?(?:code|things|it) (?:(?:clean|tidy|nice|readable|maintainable),? ?(?:and )?)+$"
    ),
    lazy_regex!(r"(?-u)^(?:follow|use|apply|adhere to) (?:\w+ )?(?:best|good|standard) practices$"),
    lazy_regex!(r"(?-u)^use (?:your |good |best )*(?:judge?ment|common sense)$"),
    lazy_regex!(
        r"(?-u)^\w+ (?:\w+ ){1,2}(?:properly|appropriately|correctly|gracefully|carefully|sensibly)$"
    ),
    lazy_regex!(
        r"(?-u)^(?:ensure|use|add|implement) (?:proper|appropriate|good|adequate) [\w -]+$"
    ),
    lazy_regex!(
        r"(?-u)^make sure (?:it|everything|the code) (?:works|is good|looks good)(?: well)?$"
    ),
    lazy_regex!(r"(?-u)^(?:pay attention to|think about|care about) \w+(?: \w+)?$"),
    lazy_regex!(r"(?-u)^do (?:the right thing|your best|a good job)$"),
];

/// For a whole sentence, as lower-case words without markup.
pub(crate) fn is_vague(words: &[String]) -> bool {
    if words.len() > MAX_WORDS {
        return false;
    }
    let text = words.join(" ");
    let mut readings = std::iter::successors(Some(text.as_str()), |rest| {
        OPENERS.iter().find_map(|opener| rest.strip_prefix(opener))
    });
    readings.any(|reading| FORMS.iter().any(|form| form.is_match(reading)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vague_and_concrete_instructions() {
        for (text, expected) in [
            ("be careful with migrations", true),
            ("please always write clean and readable code", true),
            ("keep it tidy", true),
            ("follow rust best practices", true),
            ("use your best judgement", true),
            ("try to handle errors gracefully", true),
            ("add proper logging", true),
            ("make sure everything works", true),
            ("think about performance", true),
            ("do your best", true),
            ("run the tests before each commit", false),
            ("write tests", false),
            ("be careful with any file that the build step writes to disk", false),
        ] {
            let words: Vec<_> = text.split(' ').map(str::to_owned).collect();
            assert_eq!(is_vague(&words), expected, "{text}");
        }
    }
}
