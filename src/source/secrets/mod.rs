//! Finds credentials in text. All that may be one is masked, and what very likely is one is reported.
//!
//! One pass finds the cues, such as an issuer's prefix or the word "password". What follows a cue
//! is judged by a bounded part of it, so time is linear.

mod address;
mod client;
pub(crate) mod frozen;
mod issued;
mod named;
mod private_key;
mod shape;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

pub(crate) use self::named::is_secret_name;

type Span = std::ops::Range<usize>;

/// The shortest credential that is masked.
const MIN_LEN: usize = 4;
/// A text that shares this many bytes with a credential quotes it.
const QUOTE_LEN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// Masked, but not reported.
    Possible,
    /// A random value in a credential's place.
    Likely,
    /// Its own form shows what it is.
    Certain,
}

pub(crate) struct Secret {
    pub(crate) span: Span,
    pub(crate) name: &'static str,
    pub(crate) certainty: Certainty,
}

/// Reads the credential, if any, that the cue at this span belongs to.
type Reader = fn(&str, Span) -> Option<Secret>;

/// The cues in any letter case, and for each its reader's index.
static CUES: LazyLock<(Option<AhoCorasick>, Vec<usize>)> = LazyLock::new(|| {
    let lists =
        [issued::cues(), named::cues(), address::cues(), client::cues(), private_key::cues()];
    let readers =
        lists.iter().enumerate().flat_map(|(index, list)| list.iter().map(move |_| index));
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA));
    (builder.build(lists.concat()).ok(), readers.collect())
});
const READERS: [Reader; 5] =
    [issued::read, named::read, address::read, client::read, private_key::read];

/// The credentials that are worth a finding, sorted and disjoint.
pub(crate) fn find(text: &str) -> Vec<Secret> {
    let mut found = candidates(text);
    found.retain(|secret| secret.certainty > Certainty::Possible);
    merged(found)
}

/// What [`mask`] hides, sorted and disjoint.
pub(crate) fn spans(text: &str) -> Vec<Span> {
    merged(candidates(text)).into_iter().map(|secret| secret.span).collect()
}

/// Whether [`mask`] hides any of `text`.
pub(crate) fn holds(text: &str) -> bool {
    !candidates(text).is_empty()
}

/// Plain `text` with a `*` for each byte of each credential, so that offsets hold.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    starred(text, spans(text))
}

/// Masks each string of a JSON document as the text that it spells, so that no escape is harmed.
pub(crate) fn mask_json(json: &str) -> Cow<'_, str> {
    let (mut masked, mut copied) = (String::new(), 0);
    let (mut start, mut escaped, mut is_plain) = (None, None, true);
    for at in memchr::memchr2_iter(b'"', b'\\', json.as_bytes()) {
        if escaped == Some(at) {
            continue;
        }
        if json.as_bytes()[at] == b'\\' {
            (escaped, is_plain) = (Some(at + 1), false);
        } else if let Some(start) = start.take() {
            let text: Cow<'_, str> = match is_plain {
                true => json[start + 1..at].into(),
                false => {
                    serde_json::from_str::<String>(&json[start..=at]).unwrap_or_default().into()
                }
            };
            if let Cow::Owned(text) = mask(&text) {
                masked.push_str(&json[copied..start]);
                masked.push_str(&serde_json::Value::String(text).to_string());
                copied = at + 1;
            }
        } else {
            (start, is_plain) = (Some(at), true);
        }
    }
    if copied == 0 { json.into() } else { (masked + &json[copied..]).into() }
}

/// Masks `text`, and also each part of it that is taken from one of the `known` credentials.
pub(crate) fn mask_with<'a>(text: &'a str, known: &[&str]) -> Cow<'a, str> {
    let mut hidden = spans(text);
    for size in MIN_LEN..=QUOTE_LEN {
        let sized = known.iter().filter(|secret| secret.len().min(QUOTE_LEN) == size);
        let parts: HashSet<_> = sized.flat_map(|secret| secret.as_bytes().windows(size)).collect();
        if !parts.is_empty() {
            let quotes = text.as_bytes().windows(size).enumerate();
            hidden.extend(
                quotes.filter(|(_, part)| parts.contains(part)).map(|(at, _)| at..at + size),
            );
        }
    }
    starred(text, hidden)
}

/// `text` with a `*` for each byte of `spans` that is no line end.
pub(crate) fn starred(text: &str, spans: impl IntoIterator<Item = Span>) -> Cow<'_, str> {
    let mut spans = spans.into_iter().peekable();
    if spans.peek().is_none() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for Span { start, end } in spans {
        let hidden = &mut bytes[text.floor_char_boundary(start)..text.ceil_char_boundary(end)];
        hidden.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b'*');
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

fn candidates(text: &str) -> Vec<Secret> {
    let (searcher, readers) = &*CUES;
    let (mut found, mut read_to) = (Vec::new(), [0; READERS.len()]);
    for cue in searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(text)) {
        let reader = readers[cue.pattern()];
        if cue.start() >= read_to[reader]
            && let Some(secret) = READERS[reader](text, cue.range())
        {
            // A guess may have reached past a name that says more.
            let is_near =
                secret.certainty == Certainty::Possible && secret.span.len() < shape::JUDGED_LEN;
            read_to[reader] = if is_near { cue.end() } else { secret.span.end };
            found.push(secret);
        }
    }
    found
}

fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| (secret.span.start, std::cmp::Reverse(secret.certainty)));
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        kept.span.end = if overlaps { kept.span.end.max(next.span.end) } else { kept.span.end };
        overlaps
    });
    found
}
