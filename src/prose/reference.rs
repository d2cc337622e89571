//! Commits, tickets, pull requests and lines that a sentence names, and whether it depends on them.

use lazy_regex::{Lazy, Regex, lazy_regex, regex};

use super::incident::{is_made_up, tickets};
use super::principle::tells_of_the_past;
use crate::source::Span;

static NUMBERED: Lazy<Regex> = lazy_regex!(
    r"(?-u)(?:^|[\s(\[*`]|[\w-]+/[\w.-]+|PR)(#(\d{2,6}))\b|\b(?:PR|pull request|issue) (\d{2,6})\b"
);
static COMMIT: Lazy<Regex> = lazy_regex!(r"(?-u)(?:^|[\s(`])([0-9a-f]{7,40})(?:$|[\s),.;:`])");
/// Before the reference: it ends the instruction.
static AWAITS: Lazy<Regex> = lazy_regex!(
    "(?i-u)\\b(?:(?:until|till|pending|awaiting|blocked (?:on|by)|wait(?:ing)? (?:on|for))\
     (?: (?:the|PR|pull request|issue|ticket|upstream|fix|fixes|in|from|we|merge|land))*[\\s\\[`*]*|\
     (?:open|unmerged|draft|upcoming) (?:PR|pull request)[\\s(\\[`*]*)$"
);
/// After it: it is not settled yet.
static IS_OPEN: Lazy<Regex> = lazy_regex!(
    "(?i-u)^[\\s)\\]`*]*(?:is (?:still )?(?:open|in review|pending|unmerged|in progress)|\
     (?:is not|isn't|has not|hasn't) (?:yet )?(?:been )?(?:landed|shipped|merged))\\b"
);
/// After it, in a clause that `CONDITION` opens: it will be.
static SETTLES: Lazy<Regex> = lazy_regex!(
    r"(?i-u)^[\s)\]`*]*(?:lands|ships|merges|(?:is|gets|has) (?:merged|landed|fixed|resolved))\b"
);
static CONDITION: Lazy<Regex> = lazy_regex!(r"(?i-u)\b(?:until|till|once|when|after|before)\b");
/// Before it: the reader is to do something with it, which can be done once.
static OBJECT: Lazy<Regex> =
    lazy_regex!(r"(?i-u)\b(?:revert|reverting|cherry-?pick(?:ing)?)(?: commit| PR)?[\s`*\[]*$");

/// How an instruction hangs on a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dependence {
    /// It holds until that is settled. The number is that of a pull request of this repository.
    Awaits(Option<u64>),
    /// It acts on that.
    IsAbout,
}

/// The references without which the sentence would not stand. Most only tell where a lesson came from.
pub(crate) fn depended_on(text: &str) -> Vec<(Span, Dependence)> {
    if !text.contains(|c: char| c.is_ascii_digit()) {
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
        .filter(|_| !tells_of_the_past(text))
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
    let will_settle = CONDITION.is_match(clause) && SETTLES.is_match(after);
    if AWAITS.is_match(clause) || IS_OPEN.is_match(after) || will_settle {
        // An issue is no pull request, and "React PR #12" is another project's.
        let is_elsewhere = regex!("[Uu]pstream").is_match(text)
            || target.contains("/issues/")
            || regex!(r"(?:[Ii]ssue|\w's(?: PR)?| [A-Z][a-z]\w*(?: PR)?) [\[`*]*$")
                .is_match(clause);
        return Some(Dependence::Awaits(number.filter(|_| !is_elsewhere)));
    }
    OBJECT.is_match(clause).then_some(Dependence::IsAbout)
}

/// Each "line 12" or "lines 12 to 20", with its first number.
pub(crate) fn line_numbers(text: &str) -> impl Iterator<Item = (Span, usize)> {
    let all = regex!(r"(?i-u)\blines? ~?(\d{1,5})(?:(?:-|–| to )\d+)?\b").captures_iter(text);
    all.filter_map(|found| Some((found.get_match().range(), found[1].parse().ok()?)))
}

/// Whether the text gives the line that follows only roughly.
pub(crate) fn is_rough(before: &str) -> bool {
    regex!(r"(?i-u)(?:~|\b(?:around|about|near|roughly|approx\w*))[\s`.]*$").is_match(before)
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
            ("Wait for the lock (#4417).", None),
            ("PR #4417 merges the two queues, so do likewise.", None),
            ("Pinned until Vite PR #4417 ships.", Some(("#4417", Awaits(None)))),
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
