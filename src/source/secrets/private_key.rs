//! The body of a PEM or PGP private key, also where it is quoted or commented line by line.

use super::{Certainty, Secret, Span, shape};

/// A line of the body is longer than any word.
const MIN_LINE_LEN: usize = 32;
/// Headers such as `Proc-Type` may come before the body.
const MAX_HEADERS_LEN: usize = 200;
/// Quotes, indentation and comment marks may come between its lines.
const MAX_GAP_LEN: usize = 80;

pub(super) fn cues() -> Vec<&'static str> {
    vec!["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"]
}

pub(super) fn read(text: &str, cue: Span) -> Option<Secret> {
    let mark = text[..cue.start].trim_end_matches(|c: char| c.is_ascii_uppercase() || c == ' ');
    if text[mark.len()..].starts_with("END") {
        return None;
    }
    let start_of = |line: &Span| &text[line.start..line.end.min(line.start + shape::JUDGED_LEN)];
    let mut body = next_line(text, cue.end, MAX_HEADERS_LEN)?;

    let first = start_of(&body);
    if !shape::is_varied(first) {
        return None;
    }
    while let Some(line) = next_line(text, body.end, MAX_GAP_LEN) {
        body.end = line.end;
    }
    // The last line may be short.
    let tail = &text[body.end..];
    let tail = &tail[..tail.floor_char_boundary(2 * MAX_GAP_LEN)];
    let is_base64 = |c: char| u8::try_from(c).is_ok_and(is_base64);
    body.end += match tail.split_once("-----END") {
        Some((last, _)) => {
            last.trim_end_matches(|c: char| !is_base64(c) && !c.is_whitespace()).len()
        }
        None => 0,
    };
    let is_sure = body.len() > 60 && (body.len() >= 200 || !shape::is_made_up(first));
    Some(Secret {
        span: body,
        name: "a private key",
        certainty: if is_sure { Certainty::Certain } else { Certainty::Possible },
    })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

fn next_line(text: &str, from: usize, reach: usize) -> Option<Span> {
    let bytes = text.as_bytes();
    let mut at = from;
    while at < bytes.len().min(from + reach) && !bytes[at..].starts_with(b"-----") {
        let len = bytes[at..].iter().take_while(|&&byte| is_base64(byte)).count();
        if len >= MIN_LINE_LEN {
            return Some(at..at + len);
        }
        // The `n` of `\n` is no part of the next line.
        at += if bytes[at] == b'\\' { 2 } else { len.max(1) };
    }
    None
}
