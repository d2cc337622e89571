//! The text that tells a finding from others. Its hashes are stored, so the recipe is frozen.
//!
//! Only where that recipe would cover a masked value, such as a chosen password, is the value left
//! out too. What was stored with it is still recognised.

use std::borrow::Cow;

use crate::finding::{CredentialHash, FormerIdentity, TextHash};
use crate::matcher::{Hit, Identity};
use crate::source::secrets::{self, frozen};
use crate::source::{Source, Span};

/// How much of a long line, to each side of the match, belongs to a finding's identity.
const MARGIN: usize = 200;

pub(super) fn hashes(
    source: &Source,
    hit: &Hit,
) -> (TextHash, Option<CredentialHash>, Option<FormerIdentity>) {
    let span = &hit.span;
    let of_span = |span: Span| {
        let span = source.clamp(span);
        let within = |it: Span| it.start.saturating_sub(span.start)..it.end - span.start;
        let guessable: Vec<_> = source.guessable(&span).map(within).collect();
        (source.slice(span.clone()), source.hashed(span), guessable)
    };
    let lines = || {
        let lines = source.lines_around(span.clone());
        source.clamp(
            lines.start.max(span.start.saturating_sub(MARGIN))..lines.end.min(span.end + MARGIN),
        )
    };
    let (plain, masked, guessable) = match &hit.identity {
        Identity::Text(text) => {
            let near = lines();
            let values = source.guessable(&near).map(|it| source.slice(it));
            let places = values.flat_map(|value| text.match_indices(value));
            let guessable = places.map(|(at, value)| at..at + value.len()).collect();
            (text.as_str(), masked(text, source, span), guessable)
        }
        Identity::MatchedText => {
            // A finding about a block is the same finding after an edit of the block's body.
            let head = source.slice(span.clone()).split_once('\n').map(|(head, _)| head.trim_end());
            let head = head.filter(|head| {
                head.ends_with(':')
                    || head.ends_with(" {") && !head.ends_with(", {") && !head.ends_with("= {")
            });
            of_span(head.map_or(span.clone(), |head| span.start..span.start + head.len()))
        }
        Identity::LinesAroundCredential
            if source.hashed(span.clone()) == source.slice(span.clone()) =>
        {
            let lines = lines();
            let own = span.start - lines.start..span.end - lines.start;
            let (plain, masked, guessable) = of_span(lines);
            (plain, secrets::starred(&masked, [own]).into_owned().into(), guessable)
        }
        Identity::MatchedLines | Identity::LinesAroundCredential => of_span(lines()),
    };
    let hidden = secrets::starred(&masked, guessable);
    let former = (hidden != masked).then(|| FormerIdentity {
        text_hash: TextHash::of(&masked),
        credential: CredentialHash::of(plain, &masked),
        fingerprint: String::new(),
    });
    (TextHash::of(&hidden), CredentialHash::of(plain, &hidden), former)
}

/// `text`, which a matcher took from near `span`, without credentials. A value may show that it is
/// one only by the key before it.
fn masked<'a>(text: &'a str, source: &Source, span: &Span) -> Cow<'a, str> {
    let line_end = source.lines_around(span.clone()).end;
    let span = span.start..line_end.min(span.end + MARGIN);
    let (plain, masked) = (source.slice(span.clone()), source.hashed(span));
    let start = masked.bytes().zip(plain.bytes()).position(|(a, b)| a != b);
    let hidden = start.and_then(|at| {
        plain.get(at..at + masked[at..].bytes().take_while(|&byte| byte == b'*').count())
    });
    match hidden.filter(|secret| text.contains(secret)) {
        Some(secret) => {
            frozen::mask(&text.replace(secret, &"*".repeat(secret.len()))).into_owned().into()
        }
        None => frozen::mask(text),
    }
}
