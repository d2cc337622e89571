//! What is left out of the text that stored hashes are made of.
//!
//! Baselines, fingerprints and the ledger's ids depend on every detail here, so nothing may change.
//! It decides nothing that is shown or reported.

use std::borrow::Cow;

use lazy_regex::{Lazy, Regex, regex};

use super::Span;

/// The first group of each is the credential.
static CERTAIN: &[&Lazy<Regex>] = &[
    regex!(r"(?-u)\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{40,})"),
    regex!(r"(?-u)\b(glpat-[A-Za-z0-9_-]{20,})"),
    regex!(r"(?-u)\b((?:AKIA|ASIA)[A-Z0-9]{16}\b)"),
    regex!(r"(?-u)\b(sk-[A-Za-z0-9_-]{32,}|AIza[A-Za-z0-9_-]{35}|hf_[A-Za-z0-9]{30,})"),
    regex!(r"(?-u)\b([sr]k_live_[A-Za-z0-9]{20,})"),
    regex!(r"(?-u)\b(xox[abprs]-[A-Za-z0-9-]{20,}|hooks\.slack\.com/services/[A-Za-z0-9/]{40,})"),
    regex!(r"(?-u)\b(npm_[A-Za-z0-9]{36}|pypi-[A-Za-z0-9_-]{50,})"),
    regex!(r"(?-u)\b(eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{20,})"),
    regex!(r"PRIVATE KEY-----(?:\s|\\n)+([A-Za-z0-9+/=][A-Za-z0-9+/=\s\\]{60,})"),
];
static IN_CONTEXT: &[&Lazy<Regex>] = &[
    regex!(r"://[^\s:/@]+:([^\s:/@$<{]{8,})@"),
    regex!(r"(?:Bearer|Basic) ([A-Za-z0-9._~+/=-]{20,})"),
    regex!(
        r#"(?i:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']?(?: ?[:=] ?|", ")["']?([A-Za-z0-9_+/=.!-]{16,})"#
    ),
];
const STAND_INS: &str = "example xxxx your placeholder dummy fake sample redacted changeme 12345 \
    abcde 00000 test password secret";

pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let mut words =
        text.as_bytes().split(|byte| byte.is_ascii_whitespace() || b"\"'(),;".contains(byte));
    if !words.any(|word| word.len() >= 16 && switches(word) >= 3) {
        return text.into();
    }
    let mut spans = Vec::new();
    for (index, form) in CERTAIN.iter().chain(IN_CONTEXT).enumerate() {
        let is_certain = index < CERTAIN.len();
        let values = form.captures_iter(text).filter_map(|groups| groups.get(1));
        let values = values.filter(|value| {
            is_random(value.as_str(), is_certain)
                && (is_certain || !text[value.end()..].starts_with(['(', '[']))
        });
        spans.extend(values.map(|value| value.range()));
    }
    super::starred(text, spans)
}

/// `span` of a file's `text`, masked with what its `lines` say.
pub(crate) fn mask_part(text: &str, lines: Span, span: Span) -> Cow<'_, str> {
    const LINE_REACH: usize = 2048;
    const KEY_REACH: usize = 8192;
    let mut start =
        text.floor_char_boundary(lines.start.max(span.start.saturating_sub(LINE_REACH)));
    let end = text.ceil_char_boundary(lines.end.min(span.end + LINE_REACH).max(span.end));
    // A line of a private key shows what it is only by the header above it.
    if !text[start..end].trim().contains(' ') {
        let above = text.floor_char_boundary(start.saturating_sub(KEY_REACH));
        start = text[above..start].rfind("-----BEGIN").map_or(start, |at| above + at);
    }
    match mask(&text[start..end]) {
        Cow::Borrowed(_) => text[span].into(),
        Cow::Owned(masked) => {
            masked.get(span.start - start..span.end - start).unwrap_or_default().to_owned().into()
        }
    }
}

fn switches(word: &[u8]) -> usize {
    let alternates = |pair: &&[u8]| {
        let is_hump = pair[0].is_ascii_lowercase()
            && pair[1].is_ascii_uppercase()
            && pair[2].is_ascii_uppercase();
        is_hump
            || (pair[..2].iter().all(u8::is_ascii_alphanumeric)
                && pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
    };
    word.windows(3).filter(alternates).count()
}

fn is_random(value: &str, is_certain: bool) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_stand_in = value.len() < 200 && STAND_INS.split(' ').any(|word| lower.contains(word));
    !is_stand_in
        && switches(value.as_bytes()) >= if is_certain { 3 } else { (value.len() / 8).clamp(3, 6) }
}
