//! What a rule's advice tells its reader to do with the flagged thing.

use lazy_regex::{regex, regex_is_match};

/// The verb must open a sentence or an alternative, so that "do not delete it" offers nothing.
pub(crate) fn offers_removal(advice: &str) -> bool {
    regex_is_match!(r"(?i-u)(?:\A|[.;:]\s+|,\s+or\s+)(?:delete|remove)\s", advice.trim_start())
}

/// What kind of repair a rule's words ask for or allow.
pub(crate) struct Wishes {
    /// Something is missing, as in "Pass a timeout".
    pub(crate) addition: bool,
    /// Something is needless, as in "Drop the call".
    pub(crate) less: bool,
    /// A body is empty.
    pub(crate) body: bool,
    /// A comment will do.
    pub(crate) comment: bool,
    /// An error may be left to the caller.
    pub(crate) propagation: bool,
    /// It speaks of an error that is not looked at.
    pub(crate) handling: bool,
    /// It asks to report an error or to pass it on, if only among other things.
    pub(crate) telling: bool,
    /// It offers nothing else.
    pub(crate) only_telling: bool,
    /// The flagged code may move into a function of its own.
    pub(crate) extraction: bool,
    /// The code may go on with another value.
    pub(crate) fallback: bool,
    /// An error must be handed to the caller.
    pub(crate) failure: bool,
}

impl Wishes {
    /// `said` is what [`recommendations`] gives.
    pub(crate) fn of(message: &str, said: &[&str]) -> Self {
        let orders = said.join(". ");
        let all = format!("{message}. {orders}");
        let has_choice = said.iter().any(|part| offers_choice(part));
        Self {
            addition: regex_is_match!(
                r"(?i-u)(?:\A|[.;:] )(?:always )?(?:pass|add|specify|set|provide|supply|wrap|await) |\b(?:without|needs? an?|must have|missing|lacks|has no)\b",
                &all
            ) && !has_choice,
            less: regex_is_match!(r"(?i-u)\b(?:drop|remove|omit)\b", &orders)
                || regex_is_match!(
                    r"(?i-u)\b(?:unnecessary|needless|redundant|useless|superfluous)\b",
                    &all
                ),
            body: regex_is_match!(r"(?i-u)\b(?:empty|swallow\w*|silently)\b", message),
            comment: regex_is_match!(r"(?i-u)\b(?:comment|say why|explain)\b", &orders),
            propagation: regex_is_match!(
                r"(?i-u)\b(?:propagate|bubble|re-?(?:throw|raise)|(?:throw|pass) it on)\b",
                &orders
            ),
            handling: regex_is_match!(r"(?i-u)\b(?:err|errors?|failures?|result)\b", &all)
                && regex_is_match!(
                    r"(?i-u)\b(?:un)?(?:handl|check|ignor|discard|drop|swallow|silent|los[et]|hid|propagat)",
                    &all
                ),
            telling: tells(&orders),
            only_telling: tells(&orders)
                && regex_is_match!(
                    r"(?i-u)\berr\b|error|exception|fail|throw|raise|propagate|\bresult\b",
                    &orders
                )
                && said.iter().all(|part| {
                    let has_other = regex_is_match!(
                        r"(?i-u)\A(?:if|when|where|or|otherwise|alternatively|prefer)\b",
                        part
                    );
                    !has_other && (!part.contains(" or ") || part.split(" or ").all(tells))
                }),
            extraction: regex_is_match!(
                r"(?i-u)\b(?:move|extract|function|helper|method|hook|layer|through|behind)\b",
                &all
            ),
            fallback: regex_is_match!(
                r"(?i-u)\b(?:default|fall ?back|recover|or (?:handle|match)|(?:handle|match) (?:it|on|the [\w`]+)(?: case)?(?:,| or))",
                &orders
            ),
            failure: !has_choice
                && regex_is_match!(
                    r"(?i-u)(?:\A|\. )(?:propagate|return (?:the |an? )?`?(?:err|error|result))\b",
                    &orders
                ),
        }
    }
}

/// The parts of a rule's message and guidance that say what to do, and not what to avoid.
pub(crate) fn recommendations<'a>(message: &'a str, guidance: &'a str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    for (text, is_advice) in [(message, false), (guidance, true)] {
        // Signs and words in code are not those of the sentence.
        let plain = regex!(r"`[^`]*`")
            .replace_all(text, |code: &regex::Captures<'_>| "x".repeat(code[0].len()));
        let mut start = 0;
        let ends = regex!(r"[.;:!](?:\s+|\z)|\z").find_iter(&plain);
        for end in ends {
            let (at, sentence) = (start, &plain[start..end.start().max(start)]);
            start = end.end();
            let ban = regex!(r"(?i-u)\b(?:not|never|no|nor|avoid|don't|instead of|rather than)\b")
                .find(sentence);
            let is_order = regex_is_match!(
                r"(?i-u)\A(?:always )?(?:use|call|prefer|pass|log|throw|raise|return|propagate|import|write|read|get|go|replace|handle|wrap|add|set|specify|drop|remove|delete)\s",
                sentence
            );
            if is_advice || is_order {
                parts.push(&text[at..at + ban.map_or(sentence.len(), |it| it.start())]);
            }
            let from = ban.map_or(0, |it| it.end());
            let turn = regex!(r"(?i-u)(?:,|,? so| must| should)\s+(?:use|call|prefer)\s")
                .find_at(sentence, from);
            let turn = turn.filter(|_| ban.is_some() || !is_advice && !is_order);
            parts.extend(turn.map(|it| &text[at + it.start() + 1..at + sentence.len()]));
        }
    }
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The code spans and words that `said` orders to use, unless it leaves a choice other than deletion.
pub(crate) fn prescriptions<'a>(said: &[&'a str]) -> Vec<&'a str> {
    let orders = regex!(
        r"(?i)\b(?:use|call|prefer|pass|through|via|with) (?:(?:the|an?|our) )?(`.*|\w+(?: \w+)?)"
    );
    let mut objects = Vec::new();
    for part in said {
        let kept: Vec<_> =
            regex!(r",\s+or\s+").split(part).filter(|it| !offers_removal(it)).collect();
        if kept.len() > 1 || kept.iter().any(|it| offers_choice(it)) {
            return Vec::new();
        }
        for object in kept.iter().flat_map(|it| orders.captures_iter(it)).filter_map(|it| it.get(1))
        {
            let items =
                if object.as_str().starts_with('`') { regex!(r"`[^`]+`") } else { regex!(r"\w+") };
            objects.extend(items.find_iter(object.as_str()).map(|it| it.as_str()));
        }
    }
    objects
}

/// Whether it orders to report an error or to pass it on.
fn tells(advice: &str) -> bool {
    regex_is_match!(
        r"(?i-u)(?:\A|[.,:] |\b(?:and|or|then) )(?:log|report|warn|surface|propagate|(?:re-?)?(?:raise|throw)|return (?:(?:the|an?) (?:\w+ )?)?`?(?:err|error|result))\b",
        advice
    )
}

fn offers_choice(advice: &str) -> bool {
    regex_is_match!(
        r"(?i-u)\b(?:or|if|unless|otherwise|else|where|when|such as|for example|like|e\.g)\b",
        advice
    )
}

#[cfg(test)]
mod tests {
    use super::{offers_removal, prescriptions, recommendations};

    #[test]
    fn only_an_order_without_a_choice_prescribes() {
        for (advice, names) in [
            ("Call `logger.info`.", &["`logger.info`"][..]),
            ("Use `Path` from `pathlib`.", &["`Path`", "`pathlib`"]),
            ("Use `a`, not `b`. Never call `c`.", &["`a`"]),
            ("Instead of `a: b`, use `c`.", &["`c`"]),
            ("Delete it, or use the logger.", &["logger"]),
            ("Use `expect`, or handle the error.", &[]),
            ("Return a `Result`.", &[]),
        ] {
            assert_eq!(prescriptions(&recommendations("", advice)), names, "{advice}");
        }
    }

    #[test]
    fn only_an_instruction_offers_it() {
        for (advice, offers) in [
            ("Delete it, or use the logger.", true),
            ("Write the present path, or delete the passage.", true),
            ("This is debug output. Remove it.", true),
            ("Do not delete it.", false),
            ("Never move or remove a migration.", false),
            ("Deleted rows must be logged.", false),
        ] {
            assert_eq!(offers_removal(advice), offers, "{advice}");
        }
    }
}
