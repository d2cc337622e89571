//! Tokens that show their issuer by a prefix.

use super::{Certainty, Secret, Span, shape};
use crate::source::lists::is_listed;

struct Form {
    name: &'static str,
    /// Separated by spaces.
    prefixes: &'static str,
    /// What may follow besides letters and digits.
    marks: &'static [u8],
    /// The least that follows the prefix.
    len: usize,
}

const fn form(
    name: &'static str,
    prefixes: &'static str,
    marks: &'static [u8],
    len: usize,
) -> Form {
    Form { name, prefixes, marks, len }
}

/// A prefix behind more of a word than this has turned up in base64 by chance.
const MAX_LEAD_LEN: usize = 16;
const AWS: &str = "an AWS access key";
const SIGNED: &str = "a signed token";
const FORMS: &[Form] = &[
    form("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", b"", 30),
    form("a GitHub token", "github_pat_", b"_", 40),
    form("a GitLab token", "glpat- gldt- glrt- glptt-", b"_-", 20),
    form(AWS, "AKIA ASIA", b"", 16),
    form("an API key", "sk-", b"_-", 32),
    form("an API key", "AIza", b"_-", 35),
    form("an API key", "hf_ gsk_ xai- pplx- r8_ dop_v1_ shpat_ lin_api_ ntn_", b"", 30),
    form("an API key", "SG.", b"._-", 60),
    form("an access token", "ya29.", b"._-", 50),
    form("a client secret", "GOCSPX-", b"_-", 24),
    form("a Stripe key", "sk_live_ rk_live_ sk_test_ whsec_", b"", 20),
    form("a Slack token", "xoxa- xoxb- xoxp- xoxr- xoxs- xapp-", b"-", 20),
    form("a Slack token", "hooks.slack.com/services/", b"/", 40),
    form("a webhook's address", "discord.com/api/webhooks/", b"/_-", 60),
    form("a package registry token", "npm_", b"", 36),
    form("a package registry token", "dckr_pat_", b"_-", 24),
    form("a package registry token", "pypi-", b"_-", 50),
    form("a private key", "AGE-SECRET-KEY-", b"", 50),
    form(SIGNED, "eyJ", b"._-", 30),
];

pub(super) fn cues() -> Vec<&'static str> {
    FORMS.iter().flat_map(|form| form.prefixes.split(' ')).collect()
}

pub(super) fn read(text: &str, cue: Span) -> Option<Secret> {
    if !starts_word(&text.as_bytes()[..cue.start]) {
        return None;
    }
    let (prefix, rest) = (&text[cue.clone()], &text[cue.end..]);
    let form = FORMS.iter().find(|form| is_listed(form.prefixes, prefix))?;
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || form.marks.contains(&byte);
    let is_fit = |body: &str| match form.name {
        AWS => {
            body.len() == form.len && !body.contains(char::is_lowercase) && shape::is_varied(body)
        }
        // Its claims alone are JSON like any other.
        SIGNED => body.len() >= form.len && body.contains(".eyJ"),
        _ => body.len() >= form.len && (shape::is_random(body) || shape::is_jumbled(body)),
    };
    let body = rest[..shape::fit_run(rest, is_part, is_fit)?].trim_end_matches('.');
    let is_whole =
        form.name != SIGNED || body.split('.').nth(2).is_some_and(|last| last.len() >= 20);
    // Words and numbers between hyphens make a name, as in `sk-2024-q1-v2-…`.
    let lead = text[..cue.start].bytes().rev().take(MAX_LEAD_LEN + 1);
    let lead = lead.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    let is_sure = is_whole
        && lead.count() <= MAX_LEAD_LEN
        && (form.marks.is_empty()
            || body.split(['-', '_']).any(|part| part.len() >= 10 && shape::is_random(part)))
        && !shape::is_made_up(&text[cue.start..cue.end + body.len()]);
    Some(Secret {
        span: cue.start..cue.end + body.len(),
        name: form.name,
        certainty: if is_sure { Certainty::Certain } else { Certainty::Possible },
    })
}

/// Whether a word starts after this, also where it ends with an escape such as `\n` or `%3D`.
fn starts_word(before: &[u8]) -> bool {
    let is_colour = || {
        let mut rest = before.iter().rev().skip(1).take(16);
        rest.find(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'[')
    };
    match before {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'm'] => is_colour(),
        _ => !before.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}
