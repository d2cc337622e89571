//! Commits, tickets, pull requests and lines that a sentence names, and whether it depends on them.

use lazy_regex::{Lazy, Regex, lazy_regex, regex};

use super::incident::{is_made_up, tickets};
use crate::source::Span;

static NUMBERED: Lazy<Regex> = lazy_regex!(
    r"(?-u)(?:^|[\s(\[*`]|[\w-]+/[\w.-]+|PR)(#(\d{2,6}))\b|\b(?:PR|pull request|issue) (\d{2,6})\b"
);
static COMMIT: Lazy<Regex> = lazy_regex!(r"(?-u)(?:^|[\s(`])([0-9a-f]{7,40})(?:$|[\s),.;:`])");
/// Before the reference: it ends the instruction.
static AWAITS: Lazy<Regex> = lazy_regex!(
    "(?i-u)\\b(?:until|till|pending|awaiting|blocked (?:on|by)|waiting (?:on|for)|wait for|\
     for the duration of|(?:still |currently )(?:an? |in )?(?:open|unmerged|draft)|\
     (?:open|unmerged|draft|upcoming) (?:PR|pull request))(?:[\\s(\\[`*]+[\\w'-]+){0,5}[\\s(\\[`*]*$"
);
/// After it: the instruction hangs on its state.
static STATE: Lazy<Regex> = lazy_regex!(
    "(?i-u)^[\\s)\\]`*]*(?:lands|ships|merges|closes|is (?:still |not yet )?\
     (?:open|merged|in review|pending|unmerged|in progress|done|resolved)|\
     (?:has not|hasn't) (?:yet )?(?:landed|shipped|merged|been))\\b"
);
/// Before it: it is what the instruction acts on, or the only case that it covers.
static OBJECT: Lazy<Regex> = lazy_regex!(
    "(?i-u)\\b(?:revert|reverting|cherry-?pick(?:ing)?|rebase (?:on|onto)|reset to|\
     roll(?:ing)? back(?: to)?|backport|reapply|(?:while|when) working on|as part of|scope of|\
     (?:right|ready|correct|needed|only|reserved|frozen|done) for)\
     (?: (?:commit|PR|pull request|ticket|issue))?[\\s`*\\[]*$"
);
/// The sentence tells what happened, and instructs nobody.
static PAST: Lazy<Regex> = lazy_regex!(
    r"(?i-u)\b(?:was|were|had|used to|did|didn't|broke|learned|went|stayed|remained)\b"
);

/// How an instruction hangs on a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dependence {
    /// It holds until that is settled. The number is that of a pull request of this repository.
    Awaits(Option<u64>),
    /// It acts on that, or covers only that.
    IsAbout,
}

/// The references without which the sentence would not stand. Most only tell where a lesson came from.
pub(crate) fn depended_on(text: &str) -> Vec<(Span, Dependence)> {
    if !text.contains(|c: char| c.is_ascii_digit()) || PAST.is_match(text) {
        return Vec::new();
    }
    let numbered = NUMBERED.captures_iter(text).filter_map(|found| {
        let digits = found.get(2).or(found.get(3)).filter(|digits| !is_made_up(digits.as_str()))?;
        // Another repository's number says nothing about this one's history.
        Some(match found[0].contains('/') {
            true => (found.get_match().start()..digits.end(), None),
            false => {
                (found.get(1).unwrap_or(digits).start()..digits.end(), digits.as_str().parse().ok())
            }
        })
    });
    let hashes = COMMIT.captures_iter(text).filter_map(|found| found.get(1));
    let commits = hashes.filter(|hash| is_real_hash(hash.as_str())).map(|hash| hash.range());
    numbered
        .chain(tickets(text).chain(commits).map(|span| (span, None)))
        .filter_map(|(span, number)| Some((span.clone(), dependence(text, &span, number)?)))
        .collect()
}

fn is_real_hash(text: &str) -> bool {
    let is_mixed = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
    is_mixed
        && !["abc", "123", "def456", "a1b2", "dead"].iter().any(|start| text.starts_with(start))
}

fn dependence(text: &str, span: &Span, number: Option<u64>) -> Option<Dependence> {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let link = after.strip_prefix("](").and_then(|rest| rest.split_once(')'));
    let (target, after) = link.unwrap_or(("", after));
    let clause = before.rsplit([';', ',', ':', '—']).next().unwrap_or_default();
    if AWAITS.is_match(clause) || STATE.is_match(after) {
        let is_elsewhere = regex!("[Uu]pstream").is_match(text) || target.contains("/issues/");
        return Some(Dependence::Awaits(number.filter(|_| !is_elsewhere)));
    }
    OBJECT.is_match(clause).then_some(Dependence::IsAbout)
}

/// Each "line 12" or "lines 12 to 20", with its first number.
pub(crate) fn line_numbers(text: &str) -> impl Iterator<Item = (Span, usize)> {
    let all = regex!(r"(?i-u)\blines? ~?(\d{1,5})(?:(?:-|–| to )\d+)?\b").captures_iter(text);
    all.filter_map(|found| Some((found.get_match().range(), found[1].parse().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::Dependence::{Awaits, IsAbout};
    use super::*;

    #[test]
    fn what_a_sentence_depends_on() {
        for (text, expected) in [
            ("Skip it until #4417 is merged.", Some(("#4417", Awaits(Some(4417))))),
            ("Once PAY-310 lands, switch.", Some(("PAY-310", Awaits(None)))),
            ("Pinned until upstream fixes #4417.", Some(("#4417", Awaits(None)))),
            ("Off until acme/lib#88 ships.", Some(("acme/lib#88", Awaits(None)))),
            ("Wait for [#88](https://a.test/issues/88).", Some(("#88", Awaits(None)))),
            ("Cherry-pick 7be41c09 first.", Some(("7be41c09", IsAbout))),
            ("Revert abc1234 first.", None),
            ("Skip it until #1234 is merged.", None),
            ("Round once (PAY-310).", None),
            ("It was slow until #4417.", None),
        ] {
            let first = depended_on(text).into_iter().next();
            assert_eq!(first.map(|(span, how)| (&text[span], how)), expected, "{text}");
        }
    }

    #[test]
    fn lines_in_words() {
        for (text, expected) in [
            ("See line 214.", Some(("line 214", 214))),
            ("Lines 40 to 55 stay.", Some(("Lines 40 to 55", 40))),
            ("The pipeline 2 runs.", None),
        ] {
            let first = line_numbers(text).next();
            assert_eq!(first.map(|(span, line)| (&text[span], line)), expected, "{text}");
        }
    }
}
