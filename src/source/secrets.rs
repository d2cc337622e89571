//! Finds credentials in text, so that they can be reported and are never shown.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Span;

/// What each is called, and its form. Those of issuers have a prefix that says what they are.
const TOKENS: &[(&str, &str)] = &[
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{40,}"),
    ("a GitLab token", r"glpat-[A-Za-z0-9_-]{20,}"),
    ("an AWS access key", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("an API key", r"sk-[A-Za-z0-9_-]{32,}|AIza[A-Za-z0-9_-]{35}|hf_[A-Za-z0-9]{30,}"),
    ("a Stripe key", r"[sr]k_live_[A-Za-z0-9]{20,}"),
    ("a Slack token", r"xox[abprs]-[A-Za-z0-9-]{20,}|hooks\.slack\.com/services/[A-Za-z0-9/]{40,}"),
    ("a package registry token", r"npm_[A-Za-z0-9]{36}|pypi-[A-Za-z0-9_-]{50,}"),
    ("a signed token", r"eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{20,}"),
];
/// Forms whose first group is the secret, and which only its context marks as one.
const IN_CONTEXT: &[(&str, &str)] = &[
    ("a private key", r"PRIVATE KEY-----(?:\s|\\n)+([A-Za-z0-9+/=][A-Za-z0-9+/=\s\\]{60,})"),
    ("a password", r"://[^\s:/@]+:([^\s:/@$<{]{8,})@"),
    ("a bearer token", r"(?:Bearer|Basic) ([A-Za-z0-9._~+/=-]{20,})"),
    (
        "a credential",
        r#"(?i:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']?(?: ?[:=] ?|", ")["']?([A-Za-z0-9_+/=.!-]{16,})"#,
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

static FORMS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let tokens = TOKENS.iter().map(|(name, form)| (*name, format!(r"(?-u)\b({form})")));
    let others = IN_CONTEXT.iter().map(|(name, form)| (*name, (*form).to_owned()));
    tokens.chain(others).filter_map(|(name, form)| Some((name, Regex::new(&form).ok()?))).collect()
});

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
    for (index, (name, form)) in FORMS.iter().enumerate() {
        let is_certain = index <= TOKENS.len();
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
