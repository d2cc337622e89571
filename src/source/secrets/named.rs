//! Values that the name before them marks as credentials, in code, settings, commands and prose.

use lazy_regex::regex;

use super::shape::{self, JUDGED_LEN};
use super::{Certainty, MIN_LEN, Secret, Span};
use crate::source::lists::is_among;

const MAX_NAME_LEN: usize = 64;
/// How far behind a name a random value is still taken for its value.
const REACH: usize = 100;
/// These make a key a credential.
const SECRET_KEYS: &str = "access account admin api app auth client consumer encryption license \
    master private secret service shared signing subscription";
/// With one of these in its name, a value is often no secret.
const PUBLIC: &str = "anon cart continuation credential csrf cursor next page pub public \
    publishable site version xsrf";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    /// People choose these, so any literal counts.
    Password,
    Token,
    /// `Bearer` and `Basic`.
    Scheme,
    /// Such as `cache_key` and `token_for_tests`. Only a long random value counts.
    Vague,
}

/// What stands between a name and a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// Such as `NAME=` and `--name=`, after which even a bare word is a literal.
    Shell,
    Assignment,
    /// As in `get("NAME", "default")`, but also as in any list.
    Comma,
    /// White space, "is", a call's bracket, or the border of a table's cell.
    Prose,
}

pub(super) fn cues() -> Vec<&'static str> {
    "key token secret pass pw _pat auth credential cookie bearer basic sig= signature="
        .split(' ')
        .collect()
}

/// Whether a field or a variable of this name holds a credential.
pub(crate) fn is_secret_name(name: &str) -> bool {
    matches!(classify(name), Some(Name::Password | Name::Token))
}

pub(super) fn read(text: &str, cue: Span) -> Option<Secret> {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let cue_end = cue.end - usize::from(text[..cue.end].ends_with('='));
    let lead =
        text[..cue.start].bytes().rev().take(MAX_NAME_LEN).take_while(|&byte| is_in_name(byte));
    let start = cue.start - lead.count();
    let end = cue_end + shape::run(&text[cue_end..], MAX_NAME_LEN, is_in_name);
    // The `n` of `\n` is no part of it.
    let start = start + usize::from(text[..start].ends_with('\\') && start < cue.start);
    let (before, name) = (&text[..start], &text[start..end]);
    let is_signature = cue_end < cue.end && before.ends_with(['?', '&']);
    let kind = if is_signature { Name::Vague } else { classify(name)? };
    let (span, is_likely) = given_value(before, name, kind, &text[end..]).or_else(|| {
        // Base64 spells a name now and then.
        let is_plain = matches!(kind, Name::Password | Name::Token)
            && !text[end..].starts_with(['+', '/'])
            && !shape::is_jumbled(name);
        is_plain.then(|| nearby_value(kind, &text[end..]))?.map(|span| (span, false))
    })?;
    let is_public = || shape::pieces(name).any(|word| is_among(PUBLIC, word));
    Some(Secret {
        span: end + span.start..end + span.end,
        name: if kind == Name::Scheme { "a bearer token" } else { "a credential" },
        certainty: if is_likely && !is_public() { Certainty::Likely } else { Certainty::Possible },
    })
}

fn classify(name: &str) -> Option<Name> {
    let ends_in = |word: &str, endings: &str| {
        let tail = |len: usize| word.get(word.len().saturating_sub(len)..).unwrap_or_default();
        endings.split(' ').any(|ending| tail(ending.len()).eq_ignore_ascii_case(ending))
    };
    let (mut kind, mut previous) = (None, "");
    for word in shape::pieces(name).filter(|piece| !shape::has_digit(piece)) {
        let is_key = word.eq_ignore_ascii_case("key");
        if is_key && is_among("pub public publishable", previous)
            || is_among("publickey publickeytoken", word)
        {
            return None;
        }
        kind = if ends_in(word, "password passwd passphrase secret")
            || is_among("pass pwd pw pgpass sshpass dbpass", word)
        {
            Some(Name::Password)
        } else if ends_in(word, "token apikey accesskey secretkey privatekey")
            || is_key && is_among(SECRET_KEYS, previous)
            || is_among("auth authorization credential credentials pat", word)
        {
            Some(Name::Token)
        } else if kind.is_some() || is_among("key keys tokens secrets passwords cookie", word) {
            Some(Name::Vague)
        } else {
            None
        };
        previous = word;
    }
    kind.or(is_among("bearer basic", name).then_some(Name::Scheme))
}

/// The value that `after` gives to the name, and whether it is worth a finding.
fn given_value(before: &str, name: &str, kind: Name, after: &str) -> Option<(Span, bool)> {
    let (link, at) = link(before, name, kind, after)?;
    let prefix = shape::run(&after[at..], 2, |byte| b"bru@".contains(&byte));
    let escapes = shape::run(&after[at + prefix..], 3, |byte| byte == b'\\');
    let quote = after.as_bytes().get(at + prefix + escapes).filter(|byte| b"\"'`".contains(byte));
    let start = at + quote.map_or(0, |_| prefix + escapes + 1);
    let rest = &after[start..];
    let is_parameter = before.ends_with(['?', '&']);
    let is_part = |byte: u8| match quote {
        Some(&quote) => {
            byte != quote && !b"\r\n".contains(&byte) && (escapes == 0 || byte != b'\\')
        }
        None if byte == b'&' => !is_parameter,
        None => !byte.is_ascii_whitespace() && !b"\"'`\\<".contains(&byte),
    };
    let trimmed = |value: &str| match quote {
        Some(_) => value.len(),
        None => value.trim_end_matches([',', ';', '.', ')', ']', '}']).len(),
    };
    let is_fit = |value: &str| {
        let value = &value[..trimmed(value)];
        value.len() >= MIN_LEN
            && match quote {
                Some(_) => is_literal(kind, link, value, &after[..at]),
                None => !is_code(value, link) && is_literal(kind, link, value, ""),
            }
    };
    let value = &rest[..trimmed(&rest[..shape::fit_run(rest, is_part, is_fit)?])];
    let word = &value[..shape::run(value, JUDGED_LEN, |byte| {
        byte.is_ascii_alphanumeric() || b"_+/=.!~#@%*^-".contains(&byte)
    })];
    let is_address = word.len() == 42 && word.starts_with("0x");
    let is_likely = match kind {
        Name::Scheme => word.len() >= 20,
        Name::Password | Name::Token => word.len() >= 16 && link != Link::Prose && !is_address,
        Name::Vague => false,
    };
    let is_likely =
        is_likely && shape::is_jumbled(word) && shape::is_random(word) && !shape::is_made_up(word);
    // The rest of a list, or of a string with an escaped quote.
    let tail = &rest[value.len()..];
    let tail = &tail[..tail.floor_char_boundary(4 * JUDGED_LEN)];
    let more = match quote.map(|&quote| char::from(quote)) {
        Some(quote) if after[..at].trim_end().ends_with('[') => {
            tail.split_once(']').and_then(|(items, _)| items.rfind(quote))
        }
        Some(quote) if value.ends_with('\\') => {
            tail.lines().next().and_then(|line| line.rfind(quote))
        }
        _ => None,
    };
    Some((start..start + value.len() + more.unwrap_or(0), is_likely))
}

/// How `after` leads to a value, and where that starts.
fn link(before: &str, name: &str, kind: Name, after: &str) -> Option<(Link, usize)> {
    // Most names lead nowhere, and most runs need not compile the regex.
    if !after.starts_with(|c: char| " \t=:\"'`\\[]*>?!(".contains(c)) {
        return None;
    }
    let links = regex!(
        r#"(?x-u) ^ (?: \\*["'`] )? [\])*]{0,2} (?:
            ( (?: \x20?:\x20*[A-Za-z&][\w&\[\]<>|.?'\x20]{0,40} | \x20string | \[\d*\] ) \x20+=
            | [\x20\t]* (?: := | :- | => | [=!]==? | \??= | <- | :\*\* | : | \|\| | \?\? ) | \x20or\x20 )
            | ( \x20*, ) | ( > ) | \x20is:?\x20 | \x20*\| | [\x20\t] | \( ) [\x20\t]*
            (?: \[ \s* ["'] )?"#
    );
    let found = links.captures(&after[..after.floor_char_boundary(REACH)])?;
    let written = found.get(0)?.as_str();
    let written =
        if written.contains('[') { written.trim_end_matches(['"', '\'']) } else { written };
    let has = |group| found.get(group).is_some();
    // YAML, unlike a type or a field, has one plain word on a line of its own.
    let is_setting = || {
        let rest = after[written.len()..].trim_start_matches(|c: char| c.is_ascii_lowercase());
        kind == Name::Password
            && written == ": "
            && before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n')
            && rest.chars().next().is_none_or(|c| "\r\n".contains(c))
    };
    let is_flag = name.starts_with("--");
    let is_closed =
        || after[..after.floor_char_boundary(JUDGED_LEN)].contains(&format!("</{name}"));
    let is_variable = !name.contains(char::is_lowercase);
    let link = match () {
        () if kind == Name::Scheme => (written == " ").then_some(Link::Prose)?,
        // The end of a path, as in `config/secret:12`.
        () if before.ends_with('/') && written.starts_with(':') => Link::Prose,
        () if written == "="
            && (is_flag || is_variable || before.ends_with([';', '?', '&', '.'])) =>
        {
            Link::Shell
        }
        () if is_setting() => Link::Shell,
        () if written.contains('(')
            && (kind == Name::Vague || !after[written.len()..].starts_with(['"', '\''])) =>
        {
            return None;
        }
        () if has(1) || has(3) && before.ends_with('<') && is_closed() => Link::Assignment,
        () if has(2) => written.starts_with(['"', '\'', '\\']).then_some(Link::Comma)?,
        () if is_flag && written == " " => Link::Comma,
        () if name.eq_ignore_ascii_case("pass") => return None,
        () => Link::Prose,
    };
    Some((link, written.len()))
}

/// Whether a value without quotes is a name, a call or a type.
fn is_code(value: &str, link: Link) -> bool {
    let name = &value[..shape::run(value, usize::MAX, |byte| {
        byte.is_ascii_alphanumeric() || b"_.$&*!?:->".contains(&byte)
    })];
    let first = value.split([',', ';', ')']).next().unwrap_or_default();
    let is_random = |part: &str| part.len() >= 12 && shape::is_random(part);
    value[name.len()..].starts_with(['(', '['])
        && (name.contains('.')
            || !(is_random(name) && shape::is_jumbled(value)
                || link == Link::Shell && shape::has_digit(name)))
        || first.contains(['.', ':']) && !first.split(['.', ':']).any(is_random) && first == name
        || link != Link::Shell && !shape::has_digit(first) && !is_random(first)
}

/// `written` is the link, if the value is in quotes.
fn is_literal(kind: Name, link: Link, value: &str, written: &str) -> bool {
    // The quote may have closed a string, as in `"password=" + password + "&"`.
    if value.starts_with([' ', ',', ')'])
        || value.starts_with('+') && value.ends_with('+')
        || shape::is_placeholder(value)
    {
        return false;
    }
    let is_assigned = matches!(link, Link::Shell | Link::Assignment);
    if value.contains(' ') {
        // After a colon, or with the word in it, it is more often a label or a message.
        return kind == Name::Password
            && is_assigned
            && written.contains('=')
            && !shape::pieces(value).any(is_secret_name);
    }
    let is_mixed = shape::has_digit(value) && shape::has_letter(value);
    let is_random = |len: usize| value.len() >= len && shape::is_random(value);
    match kind {
        Name::Password if is_assigned => is_mixed || value.len() >= 6,
        Name::Password if link == Link::Comma => is_mixed && value.len() >= 6 || is_random(12),
        Name::Password => {
            is_mixed && value.len() >= 7 && !shape::is_jumbled(value) && !value.contains(['-', '/'])
                || is_mixed && is_random(10)
        }
        Name::Token if link == Link::Shell => value.len() >= 8,
        Name::Token if is_assigned => {
            is_random(12)
                || is_mixed
                    && value.len() >= 8
                    && (is_random(8) || !written.is_empty() && !shape::is_made_up(value))
        }
        Name::Token | Name::Scheme => is_random(12) && !shape::pieces(value).any(is_secret_name),
        Name::Vague => {
            is_random(16) && shape::is_jumbled(value) && !shape::pieces(value).any(is_secret_name)
        }
    }
}

/// A random word or a password behind a name, as in `key = Secret("…")`, or on the line that carries on from it.
fn nearby_value(kind: Name, after: &str) -> Option<Span> {
    let near = &after[..after.floor_char_boundary(REACH)];
    let mut lines = near.split('\n');
    let (first, next) = (lines.next()?, lines.next());
    let carries_on = |next: &&str| {
        first.trim_end().ends_with(['=', ':', '(', '|', '>', '-', '\\', '[', '+'])
            || next.trim_start().trim_start_matches('"').starts_with("value")
    };
    let reach = first.len() + next.filter(carries_on).map_or(0, |next| next.len() + 1);
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"_+/=.~-".contains(&byte);
    let mut at = 0;
    while at < reach {
        let (passed, rest) = after.split_at(at);
        let is_alone = at > first.len() && !passed.contains(char::is_alphanumeric);
        let is_value = is_alone || passed.ends_with(['"', '\'']) || passed.ends_with("value: ");
        let is_fit = |word: &str| {
            let has_lowercase = word.contains(char::is_lowercase);
            let is_chosen = kind == Name::Password
                && is_value
                && word.len() >= 8
                && has_lowercase
                && shape::has_digit(word)
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
            // Elsewhere, hexadecimal digits are more often a commit or an id.
            is_chosen
                || word.len() >= 16
                    && (is_value || has_lowercase && word.contains(char::is_uppercase))
                    && !word.starts_with("//")
                    && shape::is_jumbled(word)
                    && shape::is_random(word)
        };
        if let Some(len) = shape::fit_run(rest, is_part, is_fit) {
            return Some(at..at + len);
        }
        at = after.ceil_char_boundary(at + shape::run(rest, REACH, is_part).max(1));
    }
    None
}
