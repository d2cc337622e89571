//! What a heading, a label or the line above a list does to the bans below it.

use lazy_regex::regex_is_match;

use super::text::{self, Wording};
use super::{names, sentence};
use crate::repo::imports::Family;
use crate::source::path;
use crate::source::words::{self, is_among};

/// Words that head rules for all code.
const GENERAL: &str = "rule rules convention conventions guideline guidelines guidance guide style \
    styles standard standards practice practices principle principles pattern patterns antipatterns \
    instruction instructions requirement requirements constraint constraints policy preferences \
    quality code coding development general core common key important critical mandatory note notes \
    gotchas pitfalls mistakes reminders boundaries checklist agents claude do dos don't don'ts not \
    never avoid always forbidden banned prohibited import imports dependency dependencies library \
    libraries logging logger logs output error errors handling type types typing hints safety \
    security environment env variables config configuration date dates time datetime http path \
    paths json validation debugging async react tips formatting linting idioms hygiene invariants \
    philosophy stack remember learnings concurrency other misc miscellaneous additional things know \
    writing working best quick reference summary overview project contributing workflow design \
    architecture performance language syntax strict strictness typed safe lint hard absolute golden \
    essential required must prefer preferred modern idiomatic clean anti pattern warning dont \
    exception exceptions panic panics assertions casts casting suppressions comments exports \
    modules functions functional control flow variable review expectations defaults specific \
    mode enabled";
/// Words for one part of a product, which the rest need not obey.
const AREAS: &str = "frontend backend server servers client clients webview browser worker workers \
    component components handler handlers route routes controller controllers service services \
    migration migrations hook hooks plugin plugins extension extensions script scripts cli ui web \
    api sdk daemon renderer mobile desktop models schemas notebooks docs documentation e2e \
    integration unit benchmark benchmarks layer ci workflows tools commands";

/// Of those, the ones that are also what a library offers, as in "React Query hooks".
const ALSO_TOPICS: &str = "hook hooks api component components commands models schemas";
/// The folders that the two halves of a product are kept in.
const HALVES: [(&str, &str); 2] =
    [("frontend", "web ui client webapp front"), ("backend", "server api back")];

/// The code that a ban is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Tests,
    Production,
    /// Production code, but not that of programs.
    Library,
    /// All but tests.
    NotTests,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    /// What is listed below it is not to be done, as under "Don't".
    pub(crate) forbids: bool,
    /// It heads rules, or speaks of the banned thing itself.
    pub(crate) is_general: bool,
    pub(crate) is_for_tests: bool,
    pub(crate) family: Option<Family>,
    /// Its words for a part of the product, such as "frontend".
    pub(crate) areas: Vec<String>,
    /// Its other telling words, any of which may be the name of a package.
    pub(crate) topics: Vec<String>,
}

/// `None` if it shows examples or the past, or sets a condition. `about` is the code in the ban.
pub(crate) fn frame(heading: &str, about: &str) -> Option<Frame> {
    let plain = lazy_regex::regex_replace_all!(
        r"(?i-u)\b(?:for|in|when working (?:in|on|with)) (?:ai |coding )*(?:agents?|assistants?|claude(?: code)?|contributors|this \w+)\b|\bwhen writing code\b",
        heading,
        ""
    );
    let plain = lazy_regex::regex_replace_all!(
        r"(?i-u)\b(?:for|in|when writing|when working (?:in|with)) (?:all |new )?(typescript|javascript|python|rust|go|code)\b",
        &plain,
        "$1"
    );
    let all: Vec<_> = text::words(&plain).collect();
    let has = |list: &str| all.iter().any(|word| is_among(list, word));
    let is_joined = has("and") || heading.contains(['&', ',', '/']);
    // "Style and testing" heads rules for all code too.
    let is_for_tests =
        has("test tests testing mocking") && !(is_joined && has("style conventions standards"));
    let forbids = forbids(&all.join(" "));
    let is_void = sentence::is_conditional(&all.join(" "))
        || has("example examples sample samples template templates unless except")
        || has("exception exceptions") && !has("handling error errors")
        || names::heads_a_record(heading)
        // "Build and test" may or may not be about tests.
        || is_for_tests && is_joined;
    if is_void {
        return None;
    }
    let mut families = all.iter().filter_map(|word| family_of(word));
    let first = families.next();
    let family = first.filter(|first| families.all(|other| other == *first));
    let is_its = |word: &str| words::of_name(about).any(|part| part.eq_ignore_ascii_case(word));
    let is_about_it = all.iter().any(|word| is_its(word) && !is_among(AREAS, word));
    let is_known = |word: &str| {
        is_among(GENERAL, word)
            || forbids
            || family_of(word).is_some()
            || is_its(word)
            // "Code and docs" heads rules for code too.
            || is_joined && is_among("docs documentation", word)
            || is_about_it && is_among(ALSO_TOPICS, word)
    };
    let telling = all.iter().filter(|word| !is_known(word)).cloned();
    let (areas, topics): (Vec<_>, Vec<_>) = telling.partition(|word| is_among(AREAS, word));
    let is_general =
        is_for_tests || !areas.is_empty() || topics.len() < all.len() || all.is_empty();
    Some(Frame { forbids, is_general, is_for_tests, family, areas, topics })
}

/// What a sentence beside a ban speaks of. Unlike a heading, it may hold any preposition.
pub(crate) fn scene(sentence: &str, about: &str) -> Frame {
    let is_telling = |word: &String| {
        is_among(AREAS, word)
            || is_among("test tests testing python typescript javascript rust", word)
    };
    let telling: Vec<_> = text::words(sentence).filter(is_telling).collect();
    frame(&telling.join(" "), about).unwrap_or_default()
}

/// Whether these lower-case words head things that are not to be done.
pub(super) fn forbids(words: &str) -> bool {
    regex_is_match!(
        r"(?x)^(?:(?:what|things|patterns|common|strictly|absolutely|you|must|should|to)\ )*
        (?:not\ to|do\ not|don'?ts?|never|must\ not|avoid|forbidden|banned|prohibited|disallowed|not\ allowed|anti[\ -]?patterns)
        (?:\ (?:do|use|this|these|the|following|project|patterns|practices|apis|constructs|actions|to\ avoid))*$",
        words
    )
}

/// The other names of the folder that a word such as "frontend" means.
pub(crate) fn kin_of(area: &str) -> impl Iterator<Item = &'static str> {
    HALVES.iter().filter(move |half| half.0 == area).flat_map(|half| half.1.split(' '))
}

pub(super) fn family_of(word: &str) -> Option<Family> {
    Some(match word {
        "python" => Family::Python,
        "typescript" | "javascript" | "ts" | "js" => Family::JavaScript,
        "rust" => Family::Rust,
        "go" | "golang" => Family::Go,
        _ => return None,
    })
}

/// Whether a paragraph confines the rules that follow it.
pub(crate) fn confines_what_follows(paragraph: &str) -> bool {
    let said = Wording::of(&[paragraph]);
    said.has("apply to|applies to|apply only|applies only|only apply|only applies|apply when")
        && !said.has("all|every|entire|whole")
}

/// Whether code in this root-relative folder helps to make the product, and is no part of it.
pub(crate) fn is_beside_the_product(folder: &str) -> bool {
    let name = path::file_name(folder);
    name.starts_with('.')
        || is_among("tools tooling hack xtask", folder)
        || is_among("script scripts bench benches benchmark benchmarks docs", name)
        || names::holds_samples(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_heading_does() {
        for (heading, expected) in [
            ("## Code style", "general"),
            ("## Instructions for AI agents", "general"),
            ("### JSON parsing", "general"),
            ("### Pickle", "general"),
            ("## Flush deadlock guard", ""),
            ("## Do Not", "general forbids"),
            ("## ❌ What NOT to do", "general forbids"),
            ("### 🚫 Never do", "general forbids"),
            ("**Do NOT use:**", "general forbids"),
            ("## Banned APIs", "general forbids"),
            ("## Rules for TypeScript", "general JavaScript"),
            ("## Exception handling", "general"),
            ("## Exceptions", "void"),
            ("## Code style & testing", "general"),
            ("## Code and documentation", "general"),
            ("## Pickle hooks", "general"),
            ("## Hooks", "general hooks"),
            ("## Do's and don'ts", "general"),
            ("## Testing", "general tests"),
            ("## Python backend", "general Python backend"),
            ("## Benchmarks (Go)", "general Go benchmarks"),
            ("## Go and Rust", "general"),
            ("## Build & test", "void"),
            ("## When adding a provider", "void"),
            ("In handlers:", "void"),
            ("## Examples", "void"),
            ("## Recent changes", "void"),
        ] {
            let found = frame(heading, "pickle.loads").map_or("void".to_owned(), |frame| {
                let flags = [
                    (frame.is_general, "general"),
                    (frame.forbids, "forbids"),
                    (frame.is_for_tests, "tests"),
                ];
                let flags = flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned());
                let family = frame.family.map(|family| format!("{family:?}"));
                flags.chain(family).chain(frame.areas).collect::<Vec<_>>().join(" ")
            });
            assert_eq!(found, expected, "{heading}");
        }
    }
}
