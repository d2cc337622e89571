//! The reason that commit messages give.

use crate::git::Logged;
use crate::prose::commit;
use crate::source::words;

const MAX_CHARS: usize = 500;

pub(super) fn subject(fix: &Logged) -> String {
    sentence(&commit::without_tags(fix.subject()))
}

fn sentence(text: &str) -> String {
    let text = words::printable(&words::one_line(text, MAX_CHARS)).into_owned();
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
    let is_prose = |line: &&str| !line.starts_with(['#', '`']) || line.contains("` ");
    text.split("\n\n").skip(1).find_map(|paragraph| {
        let lines: Vec<_> = paragraph
            .lines()
            .map(str::trim)
            .filter(is_prose)
            .filter(|line| !commit::is_trailer(line))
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
