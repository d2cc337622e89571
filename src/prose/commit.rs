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

/// The parts of a subject that speak of the old way and of the new, if it sets them apart.
pub(crate) fn sides(subject: &str) -> Option<[&str; 2]> {
    let parts = |regex: &regex::Regex| Some(regex.captures(subject)?.extract::<2>().1);
    let new_first = regex!(r"(?i)^(.+) (?:instead of|rather than) (.+)$");
    let old_first = regex!(r"(?i)\breplac\w+ (.+?) (?:with|by) (.+)$");
    parts(new_first)
        .or_else(|| parts(regex!(r"(?i)\bprefer (.+) over (.+)$")))
        .map(|[new, old]| [old, new])
        .or_else(|| parts(old_first))
        .or_else(|| parts(regex!(r"(?i)^(.+) in favou?r of (.+)$")))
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
            ("Tidy up", None),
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
