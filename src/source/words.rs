//! Small helpers for words, names and the text of messages.

use std::borrow::Cow;

pub(crate) use super::lists::{is_among, is_listed};
use super::secrets;

/// Comparing two names takes the product of their lengths.
const MAX_NAME_LEN: usize = 300;

/// The known name that `unknown` is most likely a misspelling of.
pub(crate) fn closest<'a>(
    unknown: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let fold = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let unknown = fold(unknown);
    let allowed = (unknown.chars().count() / 3).max(1);
    known
        .into_iter()
        .filter(|name| name.len().max(unknown.len()) <= MAX_NAME_LEN)
        .map(|name| (strsim::osa_distance(&unknown, &fold(name)), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// A name of several words seldom means two things in one repository.
pub(crate) fn is_compound(name: &str) -> bool {
    of_name(name).nth(1).is_some()
}

/// "Did you mean" for the closest name, else the names themselves if they are few.
pub(crate) fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let completed =
        known.iter().copied().find(|name| unknown.len() > 2 && name.starts_with(unknown));
    match closest(unknown, known.iter().copied()).or(completed) {
        Some(name) => format!("Did you mean `{name}`?"),
        None if (1..=64).contains(&known.len()) => format!("Use one of: {}.", known.join(", ")),
        None => "Check its spelling.".to_owned(),
    }
}

/// `text` on one line, cut to `max_chars`. It is masked first, since the cut could leave a part of a
/// credential that nothing would know for one.
pub(crate) fn one_line(text: &str, max_chars: usize) -> String {
    const LOOK_AHEAD: usize = 2048;
    let mut visible = text.char_indices().filter(|(_, c)| !c.is_whitespace());
    let end = visible.nth(max_chars.saturating_add(LOOK_AHEAD)).map_or(text.len(), |(at, _)| at);
    let text = secrets::mask(&text[..end]);

    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default().chars();
    let mut chars = first.chain(words.flat_map(|word| std::iter::once(' ').chain(word.chars())));
    let mut line: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Whether `c` could drive a terminal or reorder its text. Tabs and line ends cannot.
pub(crate) fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as it may be shown: credentials masked, and each unprintable character replaced. Every
/// format passes text through here before it escapes or wraps it.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let text = secrets::mask(text);
    if text.contains(is_unprintable) {
        text.replace(is_unprintable, "\u{fffd}").into()
    } else {
        text
    }
}

/// [`printable`] for a path or message that must stay on its line.
pub(crate) fn printable_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The text as one word of a POSIX shell line.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether `text` holds `word`, and not only as part of a longer name.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |at: Option<usize>| {
        !at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&byte| is_word_byte(byte))
    };
    text.match_indices(word)
        .any(|(at, _)| is_edge(at.checked_sub(1)) && is_edge(Some(at + word.len())))
}

/// The words of a name in any style: `parseHTTPHeader.ts` has parse, HTTP, Header and ts.
pub(crate) fn of_name(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let bytes = rest.as_bytes();
        let ends_word = |&(at, c): &(usize, char)| {
            let starts_hump = || {
                bytes[at - 1].is_ascii_lowercase()
                    || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
            };
            !c.is_alphanumeric() || (c.is_ascii_uppercase() && starts_hump())
        };
        let end = rest.char_indices().skip(1).find(ends_word).map_or(rest.len(), |(at, _)| at);
        let (word, tail) = rest.split_at(end);
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}
