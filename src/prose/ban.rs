//! What a sentence orders or forbids. The words of a ban are listed here. `prohibition` has the
//! whole sentences that can become rules.

use lazy_regex::regex;

use super::text::{self, Wording};
use crate::source::words::is_among;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// It can open a ban by itself: "never …".
    Imperative,
    /// It forbids with the words around it: "must not …", "no …", "… is banned".
    Negation,
    /// It forbids what follows by offering something else.
    Contrast,
}

const BANS: &[(&str, Part)] = &[
    ("never", Part::Imperative),
    ("don't", Part::Imperative),
    ("dont", Part::Imperative),
    ("avoid", Part::Imperative),
    ("not", Part::Negation),
    ("no", Part::Negation),
    ("banned", Part::Negation),
    ("forbidden", Part::Negation),
    ("prohibited", Part::Negation),
    ("disallowed", Part::Negation),
    ("instead of", Part::Contrast),
    ("rather than", Part::Contrast),
];
/// With the bans, these set an instruction apart from a description.
const DIRECTIONS: &str =
    "always|must|should|prefer|instead|use|only|deprecated|pass|add|update|remove";
/// Words that add nothing to a ban.
const FILLERS: &str = "a an the and or nor in of to for with is are be it its any anywhere all ever \
    do you we please must should always only use using used call calling calls add adding write \
    writing leave commit import importing instead rather than prefer code codebase source \
    statement statements function functions macro macros method directly allowed here this repo \
    repository project file files python typescript javascript rust go important";

fn part_of(word: &str) -> Option<Part> {
    BANS.iter().find(|(ban, _)| *ban == word).map(|&(_, part)| part)
}

pub(super) fn is_in(wording: &Wording) -> bool {
    BANS.iter().any(|(ban, _)| wording.has(ban))
}

/// Whether the line, outside its code spans, tells the reader what to do or to leave.
pub(crate) fn instructs(line: &str) -> bool {
    let wording = Wording::of(&line.split('`').step_by(2).collect::<Vec<_>>());
    is_in(&wording) || wording.has(DIRECTIONS)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Demand {
    Order,
    Ban,
}

impl Demand {
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Order => Self::Ban,
            Self::Ban => Self::Order,
        }
    }
}

/// What a sentence of these lower-case words opens with, and the act that it orders or forbids.
pub(crate) fn demand(words: &[String]) -> Option<(Demand, &[String])> {
    fn after<'a>(words: &'a [String], openers: &str) -> Option<&'a [String]> {
        words.split_first().filter(|(first, _)| is_among(openers, first)).map(|(_, rest)| rest)
    }
    // Without an auxiliary, "you never know" is no instruction.
    let addressed = after(words, "you").filter(|rest| after(rest, "must should").is_some());
    let words = addressed.unwrap_or(words);
    let helped = after(words, "must should do");
    let (first, act) = helped.unwrap_or(words).split_first()?;
    if part_of(first) == Some(Part::Imperative) || (helped.is_some() && first == "not") {
        Some((Demand::Ban, after(act, "ever").unwrap_or(act)))
    } else if first == "always" {
        Some((Demand::Order, act))
    } else {
        Some((Demand::Order, after(words, "must")?))
    }
}

/// Whether the clause at the end of `before` says not to write such a thing as follows.
pub(crate) fn forbids_writing(before: &str) -> bool {
    let writes = regex!(r"(?-u)^(?:hard|hardcod\w+|writ\w+|us\w+|includ\w+|commit\w*|absolute)$");
    let clause: Vec<_> = text::words(before.rsplit(';').next().unwrap_or_default()).collect();
    let mut bans = clause.iter().enumerate().filter(|(_, word)| part_of(word).is_some());
    bans.any(|(at, _)| clause[at + 1..].iter().take(2).any(|word| writes.is_match(word)))
}

/// Whether a passage forbids each of its code spans, given the text between that and the one before.
pub(crate) fn forbidden_code<'a>(leads: impl IntoIterator<Item = &'a str>) -> Vec<bool> {
    let mut is_ban = false;
    let is_forbidden = |lead: &str| {
        // A clause starts anew after a stop, and at what is to be used instead.
        let clause = lead.rsplit(['.', ';', '—', '(']).next().unwrap_or_default();
        is_ban &= clause.len() == lead.len();
        let wording = Wording::of(&[clause]);
        let contrasts = BANS.iter().any(|&(ban, part)| part == Part::Contrast && wording.has(ban));
        let (mut follows_ban, mut is_place) = (false, false);
        for word in text::words(clause) {
            let bans = contrasts || part_of(&word).is_some();
            is_ban = bans || is_ban && (follows_ban || !is_among("use prefer", &word));
            follows_ban = bans || follows_ban && word == "ever";
            is_place = is_among("in under inside within", &word);
        }
        is_ban && !is_place
    };
    leads.into_iter().map(is_forbidden).collect()
}

/// Whether a lower-case word says more than that something is forbidden.
pub(crate) fn adds_to_a_ban(word: &str) -> bool {
    word.len() > 1 && !is_among(FILLERS, word) && part_of(word).is_none()
}

#[cfg(test)]
mod tests {
    use super::Demand::{Ban, Order};
    use super::*;

    #[test]
    fn orders_and_bans() {
        for (sentence, expected) in [
            ("Always squash commits", Some((Order, "squash commits"))),
            ("You must squash commits", Some((Order, "squash commits"))),
            ("You should always squash commits", Some((Order, "squash commits"))),
            ("Never squash commits", Some((Ban, "squash commits"))),
            ("Do not ever squash commits", Some((Ban, "squash commits"))),
            ("Don’t squash commits", Some((Ban, "squash commits"))),
            ("Must never squash commits", Some((Ban, "squash commits"))),
            ("You should not squash commits", Some((Ban, "squash commits"))),
            ("You should squash commits", None),
            ("You never know", None),
            ("Not all commits are squashed", None),
            ("Do", None),
            ("", None),
        ] {
            let words: Vec<_> = text::words(sentence).collect();
            let found = demand(&words).map(|(demand, act)| (demand, act.join(" ")));
            assert_eq!(found, expected.map(|(demand, act)| (demand, act.to_owned())), "{sentence}");
        }
    }

    #[test]
    fn every_ban_word_counts_for_every_question() {
        for (ban, _) in BANS {
            let lead = format!("{ban} ");
            assert!(instructs(&lead), "{ban}");
            assert_eq!(forbidden_code([lead.as_str()]), [true], "{ban}");
            assert!(!ban.split(' ').any(adds_to_a_ban), "{ban}");
        }
    }

    #[test]
    fn questions_about_a_text() {
        type Question = fn(&str) -> bool;
        let table: [(Question, &[&str], &[&str]); 3] = [
            (
                instructs,
                &["- **Use** `log`.", "`eval` is prohibited."],
                &["It calls `not` and `use`."],
            ),
            (
                forbids_writing,
                &["Never hard-code `", "Don’t ever write ", "No absolute paths: "],
                &["Never write secrets; build in ", "Do not delete ", "Write to "],
            ),
            (adds_to_a_ban, &["tests", "except"], &["anywhere", "x"]),
        ];
        for (question, yes, no) in table {
            yes.iter().for_each(|text| assert!(question(text), "{text}"));
            no.iter().for_each(|text| assert!(!question(text), "{text}"));
        }
    }

    #[test]
    fn which_code_a_passage_forbids() {
        for (passage, expected) in [
            ("Never use `a` or `b`.", &[true, true][..]),
            ("Do not call `a`, use `b`.", &[true, false]),
            ("Avoid `a`. Try `b`.", &[true, false]),
            ("Use `a` instead of `b`.", &[false, true]),
            ("No `a` in `src/`.", &[true, false]),
            ("Call `a`.", &[false]),
        ] {
            let leads = passage.split('`').step_by(2).take(expected.len());
            assert_eq!(forbidden_code(leads), expected, "{passage}");
        }
    }
}
