//! Sentences that hold for one day, one run or one machine.
//!
//! Each kind rests on something with a closed form: a date, a path, a number, a pronoun. Events
//! and absent colleagues can be put in endless ways, so they are not looked for.

use lazy_regex::{Regex, regex};

use super::text::Wording;
use super::{ban, names};
use crate::source::{Span, path};

/// These tie a statement to the day on which it was written.
const JUST_NOW: &str = "currently|now|today|at the moment|at present|as of|lately|these days|\
    existing|preexisting|unrelated";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Episode {
    /// It holds up to a date, or for the current period.
    Deadline,
    /// It gives the number of tests or of failures.
    Tally,
    /// It says that a named test fails just now.
    FailingTest,
    /// It protects one numbered file.
    FileOfSeries,
    /// It names the branch of one piece of work.
    Branch,
    /// It names the temporary folder of one run.
    TemporaryFolder,
    /// It describes the writer's computer.
    OwnMachine,
}

type Finder = fn(&str) -> Option<Span>;

const FINDERS: [(Episode, Finder); 7] = [
    (Episode::Deadline, deadline),
    (Episode::Tally, tally),
    (Episode::FailingTest, failing_test),
    (Episode::FileOfSeries, file_of_series),
    (Episode::Branch, branch),
    (Episode::TemporaryFolder, temporary_folder),
    (Episode::OwnMachine, own_machine),
];

/// Each kind of episode that the sentence tells of, with the words that show it.
pub(crate) fn episodes(text: &str) -> impl Iterator<Item = (Span, Episode)> {
    FINDERS.into_iter().filter_map(|(episode, find)| Some((find(text)?, episode)))
}

fn first(form: &Regex, text: &str) -> Option<Span> {
    Some(form.find(text)?.range())
}

fn deadline(text: &str) -> Option<Span> {
    let up_to_a_date = regex!(
        "(?i-u)\\b(?:until|till|through) (?:after )?(?:the )?(?:(?:end|start) of (?:the )?)?(?:\
         20\\d\\d-\\d\\d(?:-\\d\\d)?|Q[1-4]|tomorrow|tonight|further notice|\
         (?:next|this) (?:\\w+day|week|month|quarter|sprint)|(?:\\d\\d?(?:st|nd|rd|th)? (?:of )?)?\
         (?:january|february|march|april|may \\d+|june|july|august|september|october|november|december))\\b|\
         \\b(?:until|till|through) (?:the )?end of (?:the )?(?:week|month|quarter|sprint)\\b"
    );
    // Elsewhere "this week" may mean the week in which the reader is asked.
    let for_this_period = regex!(
        "(?i-u)(?:^[\\s*]*(?:(?:for|during) )?this (?:sprint|week|month|quarter),|\
         \\b(?:rest|remainder) of this (?:sprint|week|month|quarter)\\b|\
         \\bthis (?:sprint|week|month|quarter) only\\b)"
    );
    // Two weekdays make a routine.
    let weekdays = regex!(r"(?i-u)\b(?:(until|till) )?(?:mon|tues|wednes|thurs|fri|satur|sun)day");
    let up_to_a_weekday = || {
        let mut days = weekdays.captures_iter(text);
        let only = days.next().filter(|day| day.get(1).is_some() && days.next().is_none())?;
        Some(only.get_match().range())
    };
    first(up_to_a_date, text).or_else(|| first(for_this_period, text)).or_else(up_to_a_weekday)
}

fn tally(text: &str) -> Option<Span> {
    let count = regex!(
        r"(?i-u)\b(?:[2-9]|[1-9][\d,]*\d) (?:[\w-]+ ){0,2}(?:tests|specs|failures|errors|warnings|passed|passing)\b"
    );
    // The end of a version or a range counts nothing.
    let mut counts = count.find_iter(text).map(|found| found.range());
    let span = counts.find(|span| !text[..span.start].ends_with(['-', '.', '/']))?;
    let (before, all) = (Wording::of(&[&text[..span.start]]), Wording::of(&[text]));
    // A threshold or a condition holds on any day, and so does a line about HTTP's 404 errors.
    let is_rule = before.has("if|when|after|than|least|most|over|up to|every|each|per")
        || regex!(r"(?i-u)^[45]\d\d errors").is_match(&text[span.clone()]);
    let is_observed =
        all.has(JUST_NOW) || all.has("known|expect|expected|pass|passed|passing|green");
    (is_observed && !is_rule).then_some(span)
}

fn failing_test(text: &str) -> Option<Span> {
    let span =
        first(regex!(r"(?-u)[\w./:-]*(?:\w[._-](?:test|spec)\.\w+|\btest_\w+(?:\.py)?)"), text)?;
    let said = Wording::of(&[&text[..span.start], &text[span.end..]]);
    let fails = said.has("fail|fails|failing|failure|failures|broken|red|flaky|times out");
    // A known failure of one test may have a lasting cause, which guidance is right to give.
    let is_dated = said.has(JUST_NOW) || said.has("already|since|before you");
    (fails && is_dated && !said.has("if|when|unless")).then_some(span)
}

fn file_of_series(text: &str) -> Option<Span> {
    let span = first(regex!(r"(?-u)[\w./-]*\b(?:\d{3,}|V\d+_)[_-][A-Za-z][\w-]+\.\w+"), text)?;
    // Numbered documents are cited, and not guarded.
    let is_cited = path::extension(&text[span.clone()]) == Some("md");
    let clause_start = text[..span.start].rfind([';', ':', '(']).unwrap_or(0);
    let clause_end = text[span.end..].find([';', ':', ')']).map_or(text.len(), |at| span.end + at);
    let clause = Wording::of(&[&text[clause_start..span.start], &text[span.end..clause_end]]);
    (!is_cited && (ban::is_in(&clause) || clause.has("leave"))).then_some(span)
}

fn branch(text: &str) -> Option<Span> {
    let goes_to = regex!(
        "(?i-u)\\b(?:on|onto|to|into|from|off|against|check ?out) (?:the )?(?:branch )?`?\
         ((?:fix|feat|feature|bugfix|hotfix|wip)/\\w+(?:-\\w+)+)(?:$|[`\\s,;)]|\\.(?:\\s|$))"
    );
    let name = goes_to.captures(text)?.get(1)?;
    let is_pattern = names::is_placeholder(name.as_str())
        || Wording::of(&[text]).has("name|names|naming|description|convention");
    (!is_pattern).then(|| name.range())
}

fn temporary_folder(text: &str) -> Option<Span> {
    // Names such as `sha256sum` change between letters and digits less often.
    let is_random = |word: &str| {
        let changes = word.as_bytes().windows(2);
        word.len() >= 6
            && changes.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
                >= 3
    };
    let mut paths = regex!(r"(?-u)/(?:tmp|var/folders)/[\w./-]*\w").find_iter(text);
    let found = paths.find(|path| path.as_str().split(['/', '.', '_', '-']).any(is_random))?;
    Some(found.range())
}

fn own_machine(text: &str) -> Option<Span> {
    // "This machine" may be any that the reader is on.
    let own = regex!(
        r"(?i-u)\b(?:my (?:\w+ )?(?:machine|computer|box)|(?:my (?:\w+ )?|this )(?:laptop|macbook|mac|workstation|pc))\b"
    );
    first(own, text).filter(|_| !Wording::of(&[text]).has("works on my machine"))
}

#[cfg(test)]
mod tests {
    use super::Episode::*;
    use super::*;

    #[test]
    fn each_kind_in_several_wordings() {
        for (text, marked, expected) in [
            ("Deploy nothing until 2026-03-01.", "until 2026-03-01", Deadline),
            ("No schema changes until after March 14.", "until after March", Deadline),
            ("The freeze runs through the end of January.", "through the end of January", Deadline),
            ("Keep the banner up till next Tuesday.", "till next Tuesday", Deadline),
            ("Deploy nothing until Friday.", "until Friday", Deadline),
            ("For the rest of this month, only merge fixes.", "rest of this month", Deadline),
            ("The suite has 318 tests, and all should be green.", "318 tests", Tally),
            ("Lint currently reports 40 warnings.", "40 warnings", Tally),
            ("You should see 96 passed, 2 skipped.", "96 passed", Tally),
            ("`api.test.js` currently fails.", "api.test.js", FailingTest),
            ("Ignore test_upload, which times out these days.", "test_upload", FailingTest),
            ("Leave `db/0042_add_index.sql` untouched.", "db/0042_add_index.sql", FileOfSeries),
            ("`V17__users.sql` must not be changed.", "V17__users.sql", FileOfSeries),
            ("All work goes on `feat/new-checkout`.", "feat/new-checkout", Branch),
            ("Base your changes on fix/login-timeout.", "fix/login-timeout", Branch),
            ("The logs are in /tmp/build-7c41e9/.", "/tmp/build-7c41e9", TemporaryFolder),
            ("Reuse /tmp/tmp.Xk29aQ7b1Z.", "/tmp/tmp.Xk29aQ7b1Z", TemporaryFolder),
            ("Docker does not work on my machine.", "my machine", OwnMachine),
            ("On this Mac, python is python3.", "this Mac", OwnMachine),
        ] {
            let found: Vec<_> = episodes(text).map(|(span, kind)| (&text[span], kind)).collect();
            assert_eq!(found, [(marked, expected)]);
        }
    }

    #[test]
    fn lookalikes_hold_on_any_day() {
        for text in [
            "Do not deploy on Friday; wait until Monday.",
            "List what was merged this week.",
            "Retry until the tests pass, and stop after 3 failures.",
            "Write 3 tests for each endpoint.",
            "`test_schema` fails on a stale schema.",
            "If `test_schema` is already failing, regenerate.",
            "Known failure: `test_tls` fails behind a proxy.",
            "The Python 3.12 tests must pass.",
            "Expect 404 errors for unknown ids.",
            "Never cache prices (see `docs/adr/0007-prices.md`).",
            "The schema starts in `0001_initial.py`; do not squash it.",
            "Work on `feat/short-description` branches.",
            "The hook is in feature/dark-mode/use.ts.",
            "Write to /tmp/python312/sha256sum.txt.",
            "Pin versions, to end works on my machine.",
            "Check what this machine has installed.",
        ] {
            assert_eq!(episodes(text).next(), None, "{text}");
        }
    }
}
