//! The date, the branch or the one file that an instruction hangs on.
//!
//! These only raise a question, which the repository answers.

use jiff::civil::Date;
use lazy_regex::regex;

use super::principle::tells_of_the_past;
use super::text::Wording;
use super::{ban, names};
use crate::source::Span;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The day on which an instruction ends, or by which it is to be carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Deadline {
    pub(crate) span: Span,
    /// It says "until", so the date can be nothing but the end.
    pub(crate) is_hold: bool,
    year: Option<i16>,
    month: i8,
    day: Option<i8>,
}

impl Deadline {
    /// Its last day, for a reader on the day that it was `written`.
    pub(crate) fn day(&self, written: Date) -> Option<Date> {
        let in_year = |year| match self.day {
            Some(day) => Date::new(year, self.month, day).ok(),
            None => Date::new(year, self.month, 1).ok().map(Date::last_of_month),
        };
        match self.year {
            Some(year) => in_year(year),
            None => in_year(written.year())
                .filter(|day| *day >= written)
                .or_else(|| in_year(written.year() + 1)),
        }
    }
}

pub(crate) fn deadline(text: &str) -> Option<Deadline> {
    let form = regex!(
        r"(?x-u)
        \b(?i: (?<hold>until|till) | through | by | before | (?:expires|ends)(?:\ on)? | deadline(?:\ is|:) )
        \ [*`]* (?i: (?:after|the|end|of|[a-z]+day,?)\ )*
        (?: (?<year>20\d\d)-(?<month>\d\d)(?:-(?<day>\d\d))?
          | Q(?<quarter>[1-4])\ (?<quarter_year>20\d\d)
          | (?:(?<day_first>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?)?
            (?<name>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?
              |Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b
            (?:\.?\ (?<day_after>\d\d?)(?:st|nd|rd|th)?\b)? (?:,?\ (?<name_year>20\d\d))?
        )\b"
    );
    let found = form.captures(text)?;
    let part =
        |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|it| it.as_str());
    let number = |names: &[&str]| part(names)?.parse::<i8>().ok();
    let named = || {
        (1..).zip(MONTHS).find(|(_, it)| part(&["name"]).is_some_and(|name| name.starts_with(it)))
    };
    let deadline = Deadline {
        span: found.get_match().range(),
        is_hold: part(&["hold"]).is_some(),
        year: part(&["year", "quarter_year", "name_year"]).and_then(|year| year.parse().ok()),
        month: number(&["month"])
            .or(number(&["quarter"]).map(|it| it * 3))
            .or(named().map(|it| it.0))?,
        day: number(&["day", "day_first", "day_after"]),
    };
    let before = Wording::of(&[&text[..deadline.span.start]]);
    // Without a year, it may come round again.
    let is_once = deadline.year.is_some()
        || deadline.is_hold && !Wording::of(&[text]).has("from|every|each|annual|annually|yearly");
    // A date that sorts records stays right.
    let sorts = !deadline.is_hold && before.has("created|written|made|issued|released|dated|data");
    (is_once && !sorts && !tells_of_the_past(text)).then_some(deadline)
}

/// The branch of one piece of work on which the text tells the reader to act, and whether its name
/// alone shows it to be one.
pub(crate) fn branch(text: &str) -> Option<(Span, bool)> {
    if !["/", "branch", "git "].iter().any(|sign| text.contains(sign)) {
        return None;
    }
    let form = regex!(
        r"(?x-u)
        (?: \b(?i:on|onto|to|into|from|off|against|check\ ?out|switch|rebase|merge|use)\ (?:the\ )?(?<called>branch\ )?[`*]* | \borigin/ )
        (?<name>\w+(?:[./-]\w+)*[/-]\w+) (?: $ | [`*]*(?<after>\ branch\b) | [`*\s,;)] | \.(?:\s|$) )"
    );
    let found = form.captures_iter(text).find_map(|found| {
        let name = found.name("name")?;
        let is_work = regex!(r"^(?:fix|feat|feature|bugfix|hotfix|wip)/\w+(?:-\w+)+$")
            .is_match(name.as_str());
        let is_called = found.name("called").or(found.name("after")).is_some()
            || regex!(r"(?:origin/|git \w+ )$").is_match(&text[..name.start()]);
        let is_named = (is_work || is_called) && !names::is_placeholder(name.as_str());
        is_named.then(|| (name.range(), is_work))
    })?;
    let is_pattern =
        Wording::of(&[text]).has("name|names|named|naming|description|convention|branches");
    (!is_pattern && !tells_of_the_past(text)).then_some(found)
}

/// Whether the sentence is an instruction that holds only for the file at `span`.
pub(crate) fn is_confined_to(text: &str, span: &Span) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let opens = regex!(
        r"(?i-u)^[\s*]*(?:in|inside|within|when (?:you )?(?:edit|chang|touch|modify|work)\w*(?: (?:in|on))?) [`*]*$"
    );
    let is_subject = !before.contains(char::is_alphabetic)
        && regex!(r"^[`*]* (?:must|should|may not)\b").is_match(after);
    let clause = before.rsplit([';', ':', '(', ',', '—']).next().unwrap_or_default();
    let is_object =
        regex!(r"(?i-u)\b(?:in|inside|edit|change|modify|touch) [`*]*$").is_match(clause);
    is_subject
        || opens.is_match(before) && ban::instructs(text)
        || is_object && ban::is_in(&Wording::of(&[clause]))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn the_last_day_of_a_deadline() {
        for (text, expected) in [
            ("Deploy nothing until 2026-03-01.", Some(date(2026, 3, 1))),
            ("No schema changes until after March 14.", Some(date(2026, 3, 14))),
            ("Hold releases till the end of September", Some(date(2025, 9, 30))),
            ("Remove the shim by 2 Feb 2026.", Some(date(2026, 2, 2))),
            ("The freeze runs through Q1 2026.", Some(date(2026, 3, 31))),
            ("The freeze runs from November until January.", None),
            ("Rows created before 2026-01-01 lack an owner.", None),
            ("It was slow until 2024-05.", None),
            ("Last updated 2025-01-02, for API version 2023-06-01.", None),
            ("Reviewed by Marta.", None),
        ] {
            assert_eq!(deadline(text).and_then(|it| it.day(date(2025, 6, 1))), expected, "{text}");
        }
    }

    #[test]
    fn the_branch_to_work_on() {
        for (text, expected) in [
            ("All work goes on `feat/new-checkout`.", Some(("feat/new-checkout", true))),
            ("Rebase onto the `v2-rewrite` branch.", Some(("v2-rewrite", false))),
            ("git checkout ann/voice", Some(("ann/voice", false))),
            ("Work on `feat/short-description` branches.", None),
            ("The hook is in feature/dark-mode/use.ts.", None),
            ("Switch to read-only mode.", None),
        ] {
            assert_eq!(
                branch(text).map(|(span, is_work)| (&text[span], is_work)),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn an_instruction_for_one_file() {
        for (text, expected) in [
            ("In `F`, always close the cursor.", true),
            ("Never call `round` in `F`.", true),
            ("`F` must not log.", true),
            ("Never edit `F`.", true),
            ("Use the helper in `F`.", false),
            ("Never round; the reason is in `F`.", false),
        ] {
            let at = text.find('F').unwrap();
            assert_eq!(is_confined_to(text, &(at..at + 1)), expected, "{text}");
        }
    }
}
