//! What the words of a rule say that it is about.

use lazy_regex::{regex, regex_is_match};

use super::text::Wording;
use crate::source::words;

/// Abbreviations that are too short to be known by their letters.
const SHORT_FORMS: &str = "db/database env/environment ui/interface";

/// Whether `text` has a word of code, in any inflection or written out in full.
pub(crate) fn mentions(text: &str, word: &str) -> bool {
    let word = word.to_lowercase();
    let is_form = |said: &str| {
        let said = said.to_lowercase();
        root(&said) == root(&word)
            || word.len() > 3 && said.starts_with(&word)
            || words::is_among(SHORT_FORMS, &format!("{word}/{said}"))
    };
    // `sha1` is also written SHA-1, and `setTimeout` is two words.
    let joined = || text.to_lowercase().replace(['-', '_'], "");
    !word.is_empty()
        && (words::of_name(text).any(is_form)
            || words::has_word(&joined(), &word.replace(['-', '_'], "")))
}

fn root(word: &str) -> &str {
    let endings = ["ging", "ger", "ged", "ing", "ies", "es", "ed", "s", "e", "y"];
    let mut roots = endings.iter().filter_map(|ending| word.strip_suffix(ending));
    let root = roots.find(|root| root.len() > 2).unwrap_or(word);
    // "Dropping" doubles its last letter.
    root.strip_suffix(['p', 't', 'n'])
        .filter(|rest| rest.ends_with(&root[rest.len()..]))
        .unwrap_or(root)
}

pub(crate) fn is_plural(word: &str) -> bool {
    word.ends_with('s') && !word.ends_with("ss")
}

/// Whether the sentence tells what happened, and not what holds.
pub(crate) fn tells_of_the_past(sentence: &str) -> bool {
    let said = Wording::of(&[sentence]);
    let holds = said.has("is|are|be|must|should|can|cannot|may|never|always|only|has|have|until");
    said.has("was|were|had|did|didn't|used to|broke|went|incident|outage")
        || !holds && regex_is_match!(r"\b[a-z]{2,}[a-df-z]ed\b", sentence)
}

/// Whether it speaks of the file that it is shown in as a special one.
pub(crate) fn points_at_its_place(principle: &str) -> bool {
    Wording::of(&[principle]).has(
        "this file|this module|this script|this package|this crate|this code|this one|these files|\
         these modules|entry point|entry points|entrypoint|hot path|hot loop",
    )
}

/// The words by which a message confines itself to one place: "the audio thread must not …",
/// "… in a service worker". A bare plural, as in "handlers must not …", speaks of many.
pub(crate) fn place_words(message: &str) -> Vec<&str> {
    let forms = regex!(
        r"(?xm)
          ^(?: The\ (?<subject>[\w\ -]+?) | Code\ (?<qualified>(?:that|which|\w+ed)\b[\w\ -]*?) | (?<act>\w+ing) )
            \ (?:must|should|cannot|can|may|runs)(?:\ not|\ never)?\ (?<verb>\w+)
        | \b[Ii]n(?:side)?\ (?:an?|the)\ (?<within>[\w-]+(?:\ [\w-]+)?)(?:$|[.,:;])
        | \b(?<here>here)\b
        | ^(?<kind>[A-Z][\w-]+\ [a-z]+s)\ (?:must\ not|must\ never|cannot|may\ not)\ (?:[^b]|b[^e])"
    );
    // What must be done to something is about that thing, wherever it is.
    let found = forms
        .captures_iter(message)
        .filter(|it| it.name("verb").is_none_or(|verb| verb.as_str() != "be"));
    let names = ["subject", "qualified", "act", "within", "here", "kind"];
    let phrases = found.filter_map(|it| names.iter().find_map(|name| it.name(name)));
    let anywhere = "code codebase application app project repository library production function functions loop";
    let all = phrases.flat_map(|phrase| words::of_name(phrase.as_str()));
    all.filter(|word| !words::is_among(anywhere, word)).collect()
}

/// Whether it is against writing out any address or colour.
pub(crate) fn is_against_addresses(principle: &str) -> bool {
    regex_is_match!(
        r"(?i-u)\b(?:hard[ -]?cod|literal|magic|inline|raw\b|hex\b|theme|design token)",
        principle
    ) || is_against_literals(principle)
        && regex_is_match!(r"(?i-u)\b(?:url|address|endpoint|host|port|colou?r)", principle)
}

/// Whether it is against writing out a value, whichever that is.
pub(crate) fn is_against_literals(principle: &str) -> bool {
    regex_is_match!(
        r"(?i-u)\b(?:hard[ -]?cod|literal|magic|inline|raw\b|config|settings|environment|constant|enum)",
        principle
    )
}

/// Whether it says that some one thing is no longer to be used.
pub(crate) fn withdraws_something(principle: &str) -> bool {
    Wording::of(&[principle]).has(
        "deprecated|retired|decommissioned|shut down|sunset|revoked|legacy|old|no longer|gone|moved|renamed",
    )
}

/// Whether it says that some values are better than others.
pub(crate) fn weighs_a_value(principle: &str) -> bool {
    regex_is_match!(r"\b[0-9]{2,}\b", principle)
        || Wording::of(&[principle]).has(
            "too|enough|least|at most|minimum|maximum|weak|strong|longer|shorter|larger|smaller",
        )
}

/// Whether it says that it holds for all of a kind.
pub(crate) fn is_universal(message: &str) -> bool {
    regex_is_match!(r"^(?:Every|Each|All)\b", message)
}

/// Whether it is about a position in a list.
pub(crate) fn speaks_of_order(principle: &str) -> bool {
    Wording::of(&[principle])
        .has("first|second|third|last|before|after|start|starts|begin|begins|primary|default")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_code_in_a_text() {
        for (text, word, expected) in [
            ("Logging is slow", "log", true),
            ("Read the configuration", "config", true),
            ("Dropping a table", "DROP", true),
            ("SHA-1 is broken", "sha1", true),
            ("Avoid `setTimeout`", "setTimeout", true),
            ("No database calls", "db", true),
            ("Pin dependencies", "dependency", true),
            ("Use the wrapper", "user", false),
            ("Check each error", "checkout", false),
            ("Handle errors", "handler", false),
        ] {
            assert_eq!(mentions(text, word), expected, "{word} in {text}");
        }
    }

    #[test]
    fn the_place_that_a_message_speaks_of() {
        for (message, expected) in [
            ("The audio thread must not allocate.", "audio thread"),
            ("There is no window in a service worker.", "service worker"),
            ("No side effects here.", "here"),
            ("The error must be wrapped.", ""),
            ("Interrupt handlers cannot lock.", "Interrupt handlers"),
            ("Handlers must not panic.", ""),
            ("Do not print in the application.", ""),
        ] {
            assert_eq!(place_words(message).join(" "), expected, "{message}");
        }
    }

    #[test]
    fn questions_about_a_principle() {
        type Question = fn(&str) -> bool;
        let table: [(Question, &[&str], &[&str]); 5] = [
            (tells_of_the_past, &["It leaked keys.", "It was slow."], &["It is loaded first."]),
            (points_at_its_place, &["This file ships alone."], &["Fix this."]),
            (is_against_literals, &["Do not hard-code hosts."], &["That host is gone."]),
            (weighs_a_value, &["Use 2048 bits.", "Too few rounds."], &["Do not sleep."]),
            (speaks_of_order, &["Check out first."], &["Pin actions."]),
        ];
        for (question, yes, no) in table {
            yes.iter().for_each(|text| assert!(question(text), "{text}"));
            no.iter().for_each(|text| assert!(!question(text), "{text}"));
        }
    }
}
