//! What a commit message says.

use std::borrow::Cow;

use lazy_regex::regex;

use super::{ban, text};
use crate::source::words;

const PRINCIPLE_WORDS: &str = "always never must should every whenever convention policy";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Intent {
    Feature,
    Bug,
    /// One way of writing something gives way to another.
    Swap,
}

/// Whether one of the first `reach` words of `subject` announces `intent`.
pub(crate) fn says(subject: &str, intent: Intent, reach: usize) -> bool {
    let list = match intent {
        Intent::Feature => "feat feature add adds added implement implements introduce support",
        Intent::Bug => "fix fixes fixed bug bugfix hotfix",
        Intent::Swap => {
            "replace replaces replaced instead rename renames renamed migrate switch prefer \
             deprecate deprecated stop avoid drop remove use convert swap favor favour always \
             consistently standardize standardise ban disallow enforce replacing"
        }
    };
    words::of_name(subject).take(reach).any(|word| words::is_among(list, word))
}

/// The parts of a subject that speak of the old way and of the new, if it sets them apart. The new
/// one may be empty.
pub(crate) fn sides(subject: &str) -> Option<[&str; 2]> {
    let forms = [
        regex!(r"(?i)^(?<new>.+) (?:instead of|rather than|in place of) (?<old>.+)$"),
        regex!(r"(?i)\b(?:prefer|use|favou?r) (?<new>.+?)(?: over|, not) (?<old>.+)$"),
        regex!(r"(?i)\breplac\w+ (?<old>.+?) (?:with|by|w/) (?<new>.+)$"),
        regex!(r"(?i)^(?<old>.+) (?:in favou?r of|->|=>|→) (?<new>.+)$"),
        regex!(r"(?i)\b(?:switch|migrat|chang)\w* (?:.+ )?from (?<old>.+?) to (?<new>.+)$"),
        regex!(r"(?i)\b(?:replace|rename|convert|swap) (?<old>.+?) (?:to|for) (?<new>.+)$"),
        regex!(r"(?i)\b(?:(?:stop|avoid) using|(?:don'?t|do not|never) use) (?<old>.+)$"),
        regex!(r"(?i)\b(?:remove|drop|avoid) (?:\w+ )?(?:use|usage)s? of (?<old>.+)$"),
    ];
    let found = forms.into_iter().find_map(|form| form.captures(subject))?;
    Some(["old", "new"].map(|side| found.name(side).map_or("", |it| it.as_str())))
}

/// Whether the subject limits what it asks for to some places.
pub(crate) fn is_conditional(subject: &str) -> bool {
    regex!(r"(?i) (?:when|where|wherever|if|unless|some|most) ").is_match(subject)
}

/// The subject without its `type(scope):` and the numbers of pull requests.
pub(crate) fn without_tags(subject: &str) -> Cow<'_, str> {
    regex!(r"^(?i:fix|feat|chore|refactor|style|perf|test)\s?(\([^)]*\))?!?:\s*|\s*\(#\d+\)")
        .replace_all(subject, "")
}

/// Whether the line credits somebody or closes a ticket.
pub(crate) fn is_trailer(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default().trim_end_matches(':');
    ["-by", "-By", "-Id"].iter().any(|ending| first.ends_with(ending))
        || (words::is_among("fixes closes resolves refs", first) && line.contains(['#', '/']))
}

/// The sentence of `reason` that speaks of more than this one case, if one does.
pub(crate) fn principle(reason: &str) -> Option<&str> {
    let is_general = |sentence: &&str| {
        let opening: Vec<_> = text::words(sentence).take(3).collect();
        let is_advice =
            opening.first().is_some_and(|word| word == "prefer") || ban::demand(&opening).is_some();
        // A subject that starts with "Avoid" or "Do not" only says what the commit does.
        words::of_name(sentence).any(|word| words::is_among(PRINCIPLE_WORDS, word))
            || (is_advice && !reason.starts_with(sentence))
    };
    reason.split_inclusive(". ").map(str::trim).filter(is_general).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_intent_of_a_subject() {
        for (subject, intent, reach, expected) in [
            ("feat(api): paging", Intent::Feature, 1, true),
            ("api: add paging", Intent::Feature, 1, false),
            ("api: add paging", Intent::Feature, 2, true),
            ("Fixed the prefix", Intent::Bug, 1, true),
            ("Prefix the names", Intent::Bug, 9, false),
            ("Log instead of printing", Intent::Swap, 9, true),
        ] {
            assert_eq!(says(subject, intent, reach), expected, "{subject}");
        }
    }

    #[test]
    fn the_old_way_and_the_new() {
        for (subject, expected) in [
            ("Use b instead of a", Some(["a", "Use b"])),
            ("fix: replace a with b", Some(["a", "b"])),
            ("Prefer b over a", Some(["a", "b"])),
            ("Drop a in favour of b", Some(["Drop a", "b"])),
            ("Use b, not a", Some(["a", "b"])),
            ("Switch the cache from a to b", Some(["a", "b"])),
            ("Stop using a", Some(["a", ""])),
            ("Avoid a leak", None),
        ] {
            assert_eq!(sides(subject), expected, "{subject}");
        }
    }

    #[test]
    fn tags_and_trailers() {
        for (subject, expected) in
            [("fix(ui)!: close it (#12)", "close it"), ("parser: close it", "parser: close it")]
        {
            assert_eq!(without_tags(subject), expected);
        }
        for (line, expected) in [
            ("Signed-off-by: A", true),
            ("Change-Id: I1", true),
            ("Fixes #12", true),
            ("Fixes the leak", false),
        ] {
            assert_eq!(is_trailer(line), expected, "{line}");
        }
    }

    #[test]
    fn a_principle_reaches_beyond_the_commit() {
        for (reason, expected) in [
            ("Close it. Handlers must close files.", Some("Handlers must close files.")),
            ("Close it. Prefer `with`. It leaked.", Some("Prefer `with`.")),
            ("Close it. Do not rely on the collector.", Some("Do not rely on the collector.")),
            ("Avoid a leak. It was open.", None),
            ("Close it. No functional change.", None),
        ] {
            assert_eq!(principle(reason), expected, "{reason}");
        }
    }
}
