//! Finds credentials in text, so that they can be reported and are never shown.

use std::borrow::Cow;

use lazy_regex::{Lazy, Regex, regex};

use super::Span;

/// What a secret is called, and a regex whose first group is the secret.
type Form = (&'static str, &'static Lazy<Regex>);

/// Forms that say what they are, as an issuer's prefix does.
static CERTAIN: &[Form] = &[
    ("a GitHub token", regex!(r"(?-u)\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{40,})")),
    ("a GitLab token", regex!(r"(?-u)\b(glpat-[A-Za-z0-9_-]{20,})")),
    ("an AWS access key", regex!(r"(?-u)\b((?:AKIA|ASIA)[A-Z0-9]{16}\b)")),
    (
        "an API key",
        regex!(r"(?-u)\b(sk-[A-Za-z0-9_-]{32,}|AIza[A-Za-z0-9_-]{35}|hf_[A-Za-z0-9]{30,})"),
    ),
    ("a Stripe key", regex!(r"(?-u)\b([sr]k_live_[A-Za-z0-9]{20,})")),
    (
        "a Slack token",
        regex!(
            r"(?-u)\b(xox[abprs]-[A-Za-z0-9-]{20,}|hooks\.slack\.com/services/[A-Za-z0-9/]{40,})"
        ),
    ),
    ("a package registry token", regex!(r"(?-u)\b(npm_[A-Za-z0-9]{36}|pypi-[A-Za-z0-9_-]{50,})")),
    (
        "a signed token",
        regex!(r"(?-u)\b(eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{20,})"),
    ),
    (
        "a private key",
        regex!(r"PRIVATE KEY-----(?:\s|\\n)+([A-Za-z0-9+/=][A-Za-z0-9+/=\s\\]{60,})"),
    ),
];
/// Forms that only their context marks as secrets.
static IN_CONTEXT: &[Form] = &[
    ("a password", regex!(r"://[^\s:/@]+:([^\s:/@$<{]{8,})@")),
    ("a bearer token", regex!(r"(?:Bearer|Basic) ([A-Za-z0-9._~+/=-]{20,})")),
    (
        "a credential",
        regex!(
            r#"(?i:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']?(?: ?[:=] ?|", ")["']?([A-Za-z0-9_+/=.!-]{16,})"#
        ),
    ),
];
const STAND_INS: &[&str] = &[
    "example",
    "xxxx",
    "your",
    "placeholder",
    "dummy",
    "fake",
    "sample",
    "redacted",
    "changeme",
    "12345",
    "abcde",
    "00000",
    "test",
    "password",
    "secret",
];

pub(crate) struct Secret {
    pub(crate) span: Span,
    pub(crate) name: &'static str,
    /// Its own form shows what it is.
    pub(crate) is_certain: bool,
}

/// Sorted and disjoint.
pub(crate) fn find(text: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = Vec::new();
    if !has_random_word(text) {
        return found;
    }
    for (index, (name, form)) in CERTAIN.iter().chain(IN_CONTEXT).enumerate() {
        let is_certain = index < CERTAIN.len();
        let values = form.captures_iter(text).filter_map(|groups| groups.get(1));
        let values = values.filter(|value| is_random(value.as_str(), is_certain));
        // In `token = base64.b64decode(text)`, it is the name of what is called.
        let values =
            values.filter(|value| is_certain || !text[value.end()..].starts_with(['(', '[']));
        found.extend(values.map(|value| Secret { span: value.range(), name, is_certain }));
    }
    found.sort_by_key(|secret| (secret.span.start, !secret.is_certain));
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        kept.span.end = if overlaps { kept.span.end.max(next.span.end) } else { kept.span.end };
        overlaps
    });
    found
}

/// `text` with a `*` for each byte of each secret, so that offsets hold.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for Secret { span, .. } in find(text) {
        let stars = text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' });
        masked.to_mut().replace_range(span, &stars.collect::<String>());
    }
    masked
}

/// A quick test that spares nearly all text the regexes, and most runs their compilation.
fn has_random_word(text: &str) -> bool {
    let mut words =
        text.as_bytes().split(|byte| byte.is_ascii_whitespace() || b"\"'(),;".contains(byte));
    words.any(|word| word.len() >= 16 && switches(word) >= 3)
}

/// How often letters and digits alternate, which they rarely do in words and names.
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
    // A long key holds some short word by chance.
    let is_stand_in = value.len() < 200 && STAND_INS.iter().any(|word| lower.contains(word));
    !is_stand_in
        && switches(value.as_bytes()) >= if is_certain { 3 } else { (value.len() / 8).clamp(3, 6) }
}
