//! What the words around a name say about it: that it is an example, is to be made, or is gone.

use super::ban;
use super::text::Wording;

const PAST: &str = "removed|deleted|dropped|gone|renamed|replaced|replaces|formerly|former|previously|used to be|\
    legacy|old|older|deprecated|obsolete|was|were|migrated|migrating|moved|retired|superseded|originally|missing|\
    no longer|anymore|exist|exists|there is no|there's no|reintroduce|recreate";
/// These, like a ban, count only before the name.
const DISOWNING: &str = "doesn't|isn't|won't|without|unlike|wrong|bad|incorrect";
const INVENTED: &str = "e g|eg|example|examples|such as|like|for instance|say|sample|suppose|imagine|hypothetical|\
    your|might|could|would|if|when|unless|optional|optionally|or similar|etc|becomes|pattern|convention|naming|\
    create|creates|created|creating|new|add a|add an|adding|write|writes|written|save|saves|saved|generate|\
    generates|generated|output|outputs|produces|produce|emits|scaffold|copy|temporary|temp|planned|future|\
    will|todo|proposed|local|locally|untracked|ignored|gitignored|runtime|user's|users|\
    upstream|their|its|external|repo|repository|repos|clone|checkout|installed";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cues {
    /// The text may be saying that the thing is gone.
    pub(crate) is_past: bool,
    /// That, or that it is not to be used.
    pub(crate) is_absent: bool,
    /// The thing may be an example, be made later, or lie elsewhere.
    pub(crate) is_invented: bool,
}

impl Cues {
    /// From the plain text that is read before the name, and that which follows it.
    pub(crate) fn of(before: &[&str], after: &[&str]) -> Self {
        let before = Wording::of(before);
        let all = before.clone().followed_by(after);
        let is_past = all.has(PAST);
        let is_negated = ban::is_in(&before) || before.has(DISOWNING);
        Self { is_past, is_absent: is_past || is_negated, is_invented: all.has(INVENTED) }
    }

    pub(crate) fn are_none(self) -> bool {
        !self.is_absent && !self.is_invented
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_around_a_name() {
        // Past, absent, invented.
        for (before, after, expected) in [
            ("The parser is in", ".", [false, false, false]),
            ("We removed", "last year.", [true, true, false]),
            ("", "no longer exists.", [true, true, false]),
            ("Forbidden:", "", [false, true, false]),
            ("Never import", ".", [false, true, false]),
            ("Import this rather than", ".", [false, true, false]),
            ("Edit", ", not the copy in docs.", [false, false, true]),
            ("A module such as", "", [false, false, true]),
            ("Don’t create", "", [false, true, true]),
        ] {
            let cues = Cues::of(&[before], &[after]);
            assert_eq!(
                [cues.is_past, cues.is_absent, cues.is_invented],
                expected,
                "{before} {after}"
            );
        }
    }
}
