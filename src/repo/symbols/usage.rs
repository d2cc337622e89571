//! How a text has a name, going by the line. This is for passes that have no time to parse.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::definition::DefinitionKind;
use super::words::{LINE_REACH, definition_at, each_word};
use crate::source::Span;
use crate::source::words::is_word_byte;

/// A file that defines a name does so among its first uses of it.
const MAX_EXAMINED: usize = 6;

/// The most telling comes first. A mention in a comment is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::repo) enum Usage {
    Definition,
    /// A whole string, or a variable of the environment.
    Literal,
    Use,
}

/// Wanted names by their first and last bytes, which a longer form of a name keeps.
pub(in crate::repo) struct Sieve<'a> {
    names: &'a [&'a str],
    by_ends: HashMap<u64, Vec<usize>>,
    /// Rules out nearly every word before the map is asked.
    may_hold: Vec<bool>,
}

impl<'a> Sieve<'a> {
    pub(in crate::repo) fn new(names: &'a [&'a str]) -> Self {
        let mut sieve = Self { names, by_ends: HashMap::new(), may_hold: vec![false; 1 << 16] };
        for (index, name) in names.iter().enumerate() {
            let ends = ends_of(name.as_bytes());
            sieve.may_hold[(ends >> 48) as usize] = true;
            sieve.by_ends.entry(ends).or_default().push(index);
        }
        sieve
    }

    /// The names that `text` has, by their places. `alike` gets each other word with a name's ends.
    pub(in crate::repo) fn usages(
        &self,
        text: &[u8],
        mut alike: impl FnMut(usize, &str),
    ) -> Vec<(usize, Usage)> {
        let mut found = BTreeMap::<usize, (Usage, usize)>::new();
        each_word(text, |word, start| {
            let ends = ends_of(word);
            let names = self.may_hold[(ends >> 48) as usize].then(|| self.by_ends.get(&ends));
            for &name in names.flatten().into_iter().flatten() {
                if self.names[name].as_bytes() != word {
                    alike(name, str::from_utf8(word).unwrap_or_default());
                } else if found.get(&name).is_none_or(|(_, count)| *count < MAX_EXAMINED)
                    && let Some(usage) = usage_at(text, start..start + word.len())
                {
                    let (best, count) = found.entry(name).or_insert((usage, 0));
                    (*best, *count) = (usage.min(*best), *count + 1);
                }
            }
        });
        found.into_iter().map(|(name, (usage, _))| (name, usage)).collect()
    }
}

/// In any letter case.
fn ends_of(word: &[u8]) -> u64 {
    let ends = word.iter().take(3).chain(word.iter().rev().take(3));
    ends.fold(0, |sum, &byte| sum << 8 | u64::from(byte | 0x20)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Whether `text` has the name outside comments.
pub(crate) fn is_used_in(text: &str, name: &str) -> bool {
    lines_using(text, name).next().is_some()
}

/// The lines that have the name outside a comment.
pub(crate) fn lines_using<'t>(text: &'t str, name: &str) -> impl Iterator<Item = &'t str> {
    let is_in_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_word_byte(byte));
    text.match_indices(name).filter_map(move |(start, _)| {
        let (bytes, span) = (text.as_bytes(), start..start + name.len());
        let line = line_around(bytes, &span);
        let (before, after) = (&bytes[line.start..start], &bytes[span.end..line.end]);
        let is_use = !is_in_word(before.last())
            && !is_in_word(after.first())
            && !is_in_comment(before, after);
        is_use
            .then(|| &text[text.ceil_char_boundary(line.start)..text.floor_char_boundary(line.end)])
    })
}

pub(super) fn line_around(text: &[u8], span: &Span) -> Span {
    let from = span.start.saturating_sub(LINE_REACH);
    let to = (span.end + LINE_REACH).min(text.len());
    let start = memchr::memrchr(b'\n', &text[from..span.start]).map_or(from, |at| from + at + 1);
    start..memchr::memchr(b'\n', &text[span.end..to]).map_or(to, |at| span.end + at)
}

/// Takes the line on each side of a name. Backticks around it mark a docstring.
pub(super) fn is_in_comment(before: &[u8], after: &[u8]) -> bool {
    let lead = before.trim_ascii_start();
    let openers: [&[u8]; 5] = [b"//", b"/*", b"* ", b"# ", b"-- "];
    let follows_code = || {
        let mark = before.windows(3).position(|three| matches!(three, b" //" | b" # "));
        mark.is_some_and(|at| {
            before[..at].iter().filter(|byte| b"\"'`".contains(byte)).count() % 2 == 0
        })
    };
    (openers.iter().any(|opener| lead.starts_with(opener)) && !lead.ends_with(b"*/ "))
        || (before.ends_with(b" `") && after.starts_with(b"` "))
        || follows_code()
}

fn usage_at(text: &[u8], span: Span) -> Option<Usage> {
    let line = line_around(text, &span);
    let (before, after) = (&text[line.start..span.start], &text[span.end..line.end]);
    if is_in_comment(before, after) {
        return None;
    }
    let is_quoted =
        before.last().is_some_and(|quote| b"\"'".contains(quote)) && before.last() == after.first();
    let name = before.len()..before.len() + span.len();
    let line = str::from_utf8(&text[line]).ok();
    let definition = line.and_then(|line| definition_at(line, name));
    Some(match definition {
        Some(found) if found.kind != DefinitionKind::External => Usage::Definition,
        _ if before.starts_with(b"func (") && before.ends_with(b") ") => Usage::Definition,
        _ if is_quoted || before.ends_with(b"env.") => Usage::Literal,
        _ => Usage::Use,
    })
}

#[cfg(test)]
mod tests {
    use super::{Sieve, Usage, is_used_in};

    #[test]
    fn a_line_tells_how_it_has_a_name() {
        for (line, expected) in [
            ("export function load_user() {", Some(Usage::Definition)),
            ("func (s *Store) load_user() {", Some(Usage::Definition)),
            ("  public static User load_user(int id)", Some(Usage::Definition)),
            ("tool('load_user')", Some(Usage::Literal)),
            ("get(\"a // b\", load_user)", Some(Usage::Use)),
            ("#[derive(load_user)]", Some(Usage::Use)),
            ("// calls load_user()", None),
            ("x = 1  # as load_user does", None),
            ("    Unlike `load_user` it waits.", None),
            ("load_users()", None),
        ] {
            let usages = Sieve::new(&["load_user"]).usages(line.as_bytes(), |_, _| {});
            assert_eq!(usages.first().map(|usage| usage.1), expected, "{line}");
            assert_eq!(is_used_in(line, "load_user"), expected.is_some(), "{line}");
        }
    }
}
