//! The reason that commit messages give.

use std::sync::LazyLock;

use regex::Regex;

use crate::git::Logged;
use crate::source::{secrets, words};

const MAX_CHARS: usize = 500;
const PRINCIPLE_WORDS: &str = "always never must should every whenever convention policy";

/// A subject's `type(scope):`, and the numbers of pull requests.
static CLUTTER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^(?i:fix|feat|chore|refactor|style|perf|test)\s?(\([^)]*\))?!?:\s*|\s*\(#\d+\)")
        .ok()
});

pub(super) fn subject(fix: &Logged) -> String {
    let subject = CLUTTER
        .as_ref()
        .map_or(fix.subject().into(), |clutter| clutter.replace_all(fix.subject(), ""));
    sentence(&subject)
}

fn sentence(text: &str) -> String {
    let text = words::printable(&words::one_line(&secrets::mask(text), MAX_CHARS)).into_owned();
    let stop = if text.is_empty() || text.ends_with(['.', '!', '?', '…']) { "" } else { "." };
    // A name keeps its case.
    let is_word = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_lowercase));
    let mut chars = text.chars();
    match chars.next().filter(|_| is_word) {
        Some(first) => format!("{}{}{stop}", first.to_uppercase(), chars.as_str()),
        None => format!("{text}{stop}"),
    }
}

/// The first paragraph of prose, without headings, trailers and a template's comments.
fn body(fix: &Logged) -> Option<String> {
    let uncommented = fix.message.split("<!--").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.split_once("-->").map_or("", |(_, rest)| rest),
    });
    let text: String = uncommented.collect();
    let is_trailer = |line: &str| {
        let first = line.split(' ').next().unwrap_or_default().trim_end_matches(':');
        first.ends_with("-by")
            || first.ends_with("-By")
            || first.ends_with("-Id")
            || (words::is_among("fixes closes resolves refs", first) && line.contains(['#', '/']))
    };
    let is_prose = |line: &&str| !line.starts_with(['#', '`']) || line.contains("` ");
    text.split("\n\n").skip(1).find_map(|paragraph| {
        let lines: Vec<_> = paragraph
            .lines()
            .map(str::trim)
            .filter(is_prose)
            .filter(|line| !is_trailer(line))
            .collect();
        Some(sentence(lines.join(" ").trim_start_matches(['*', '-', ' '])))
            .filter(|text| text.contains(' '))
    })
}

pub(super) fn stated<'a>(fixes: impl IntoIterator<Item = &'a Logged>) -> String {
    let sentences = fixes.into_iter().take(3).flat_map(|fix| [Some(subject(fix)), body(fix)]);
    let mut sentences: Vec<_> = sentences.flatten().collect();
    sentences.dedup();
    sentences.join(" ").trim().to_owned()
}

/// The sentence of `reason` that speaks of more than this one case, if one does.
pub(super) fn principle(reason: &str) -> Option<&str> {
    // A subject that starts with "Avoid" or "Do not" only says what the commit does.
    let is_general = |sentence: &&str| {
        let lower = sentence.to_lowercase();
        let is_advice = ["do not ", "don't ", "prefer ", "avoid "]
            .iter()
            .any(|opening| lower.starts_with(opening));
        words::of_name(sentence).any(|word| words::is_among(PRINCIPLE_WORDS, word))
            || (is_advice && !reason.starts_with(sentence))
    };
    let sentences = reason.split_inclusive(". ").map(str::trim);
    sentences.filter(is_general).last()
}
