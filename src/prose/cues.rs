//! What the words around a name say about it. They decide only what history cannot.

use super::ban;
use super::text::Wording;

const PAST: &str = "removed|deleted|dropped|gone|renamed|replaced|replaces|formerly|former|previously|used to|\
    legacy|old|older|earlier|historical|previous|deprecated|obsolete|was|were|migrated|migrating|moved|retired|superseded|originally|\
    no longer|anymore|not exist|doesn't exist|don't exist|there is no|there's no|reintroduce|recreate|ported|extracted|copied from|adapted";
/// A sentence that opens with one of these reports on work done.
const DONE: &str = "added|implemented|introduced|fixed|updated|changed|refactored";
/// These, like a ban, count only before the name.
const DISOWNING: &str = "doesn't|isn't|won't|without|unlike|wrong|bad|incorrect";
const EXAMPLE: &str =
    "e g|eg|example|examples|such as|like|for instance|sample|your|or similar|becomes|naming";
const UNSURE: &str = "if|unless|optional|optionally|might|could|would|exist|exists|missing|create|created|creating|\
    new|add a|add an|generated|output|outputs|planned|future|proposed|gitignored|\
    delete|temporary|local|locally|upstream|external|repo|repository|clone|installed|their|user's";
const ELSEWHERE: &str =
    "other repo|other repository|another repo|another repository|upstream|downstream|their";
/// What is said, in the last words before a file's name, by one who makes it.
const MAKING: &str = "create|creates|creating|write|writes|written|save|saves|saved|generate|generates|generated|\
    produce|produces|emit|emits|output|outputs";
const MAKING_REACH: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cues {
    /// The text may be saying that the thing is gone.
    pub(crate) is_past: bool,
    /// That, or that it is not to be used.
    pub(crate) is_absent: bool,
    /// The sentence itself says so, and not only what stands above it.
    pub(crate) is_denied: bool,
    pub(crate) is_example: bool,
    /// The reader or a program is to make it.
    pub(crate) is_made: bool,
    /// It may be another repository's.
    pub(crate) is_elsewhere: bool,
    /// It is an example, is to be made, is optional, or lies elsewhere.
    is_unsure: bool,
}

impl Cues {
    /// From the plain text of the name's sentence on each side of it, and of what stands above that.
    pub(crate) fn of(above: &[&str], before: &[&str], after: &[&str]) -> Self {
        let last_words = before.iter().rev().flat_map(|part| part.split_whitespace().rev());
        let is_made = Wording::of(&last_words.take(MAKING_REACH).collect::<Vec<_>>()).has(MAKING);
        let opening = before.first().and_then(|part| part.split_whitespace().next());
        let is_report = Wording::of(opening.as_slice()).has(DONE);
        let disowns = |before: &Wording| ban::is_in(before) || before.has(DISOWNING);
        let is_denied = disowns(&Wording::of(before));
        let before = Wording::of(above).followed_by(before);
        let all = before.clone().followed_by(after);
        let (is_past, is_example) = (is_report || all.has(PAST), all.has(EXAMPLE));
        let is_absent = is_past || disowns(&before);
        let is_unsure = is_example || is_made || all.has(UNSURE);
        let is_elsewhere = all.has(ELSEWHERE);
        Self { is_past, is_absent, is_denied, is_example, is_made, is_elsewhere, is_unsure }
    }

    /// For what a cross or the word "Before" marks as the way not to do it.
    pub(crate) fn crossed_out(self, is_past: bool) -> Self {
        Self { is_absent: true, is_denied: true, is_past: self.is_past || is_past, ..self }
    }

    pub(crate) fn are_none(self) -> bool {
        !self.is_absent && !self.is_unsure
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_around_a_name() {
        for (before, after, expected) in [
            ("The parser is in", ".", ""),
            ("We removed", "last year.", "past absent"),
            ("", "no longer works.", "past absent"),
            ("Added a cache to", ".", "past absent"),
            ("Forbidden:", "", "absent"),
            ("Import this rather than", ".", "absent"),
            ("Edit", ", not the copy in docs.", ""),
            ("A module such as", "", "example unsure"),
            ("Don’t create", "", "absent made unsure"),
            ("Write tests for all the handlers of", "", ""),
            ("Read", "if it exists.", "unsure"),
        ] {
            let cues = Cues::of(&[], &[before], &[after]);
            let all = [
                ("past", cues.is_past),
                ("absent", cues.is_absent),
                ("example", cues.is_example),
                ("made", cues.is_made),
                ("unsure", cues.is_unsure),
            ];
            let found: Vec<_> = all.iter().filter(|cue| cue.1).map(|cue| cue.0).collect();
            assert_eq!(found.join(" "), expected, "{before} {after}");
        }
    }
}
