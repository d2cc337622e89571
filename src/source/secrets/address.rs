//! The password or token before the `@` of an address.

use super::{Certainty, Secret, Span, shape};

const MAX_LEN: usize = 2048;
/// curl and its like take `user:password` after these.
const FLAGS: [&str; 2] = [" -u ", " --user "];

/// Go writes `user:password@tcp(host)`.
const GO_DSN: &str = "@tcp(";

pub(super) fn cues() -> Vec<&'static str> {
    [&["://", r":\/\/", GO_DSN], &FLAGS[..]].concat()
}

pub(super) fn read(text: &str, cue: Span) -> Option<Secret> {
    if text[cue.clone()] == *GO_DSN {
        let before =
            &text[text.ceil_char_boundary(cue.start.saturating_sub(shape::JUDGED_LEN))..cue.start];
        let (_, password) =
            before.rsplit([' ', '\n', '"', '\'', '`', '=']).next()?.split_once(':')?;
        return (password.len() >= super::MIN_LEN && !shape::is_placeholder(password)).then(|| {
            Secret {
                span: cue.start - password.len()..cue.start,
                name: "a password",
                certainty: Certainty::Possible,
            }
        });
    }
    let is_flag = FLAGS.contains(&&text[cue.clone()]);
    let start = cue.end + usize::from(is_flag && text[cue.end..].starts_with(['"', '\'']));
    let rest = &text[start..];
    let is_part = |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`<>\\".contains(&byte);
    let user = shape::run(rest, MAX_LEN, |byte| is_part(byte) && !b":/?#".contains(&byte));
    let len = match rest[user..].strip_prefix(':') {
        Some(after) => {
            let start = &after[..shape::run(after, shape::JUDGED_LEN, is_part)];
            let password = if is_flag { Some(start.len()) } else { password_len(start) };
            // Only a token is longer, and it holds no colon that could start another address.
            let token = || {
                let len =
                    shape::run(after, MAX_LEN, |byte| is_part(byte) && !b":/@".contains(&byte));
                after[len..].starts_with('@').then_some(len)
            };
            password.or_else(token).map_or(user, |len| user + 1 + len)
        }
        None if is_flag => return None,
        None => user,
    };
    let password = rest.get(user + 1..len).unwrap_or_default();
    let has_password = password.len() >= super::MIN_LEN
        && !shape::is_placeholder(password)
        && password != "x-oauth-basic"
        && (!is_flag || shape::has_letter(password) && !password.contains(['/', '$']));
    // A token may stand in the user's place.
    let name = match rest[..user].rfind('@') {
        Some(at) if password.is_empty() => &rest[..at],
        _ if len == user => "",
        _ => &rest[..user],
    };
    let has_token = name.len() >= 16 && shape::is_random(name) && !shape::is_placeholder(name);
    let is_likely = has_password
        && !is_flag
        && password.len() >= 8
        && !password.contains(['/', '$', '{'])
        && shape::is_jumbled(password)
        && !shape::is_made_up(password);
    let from = if has_token && !is_likely { 0 } else { user + 1 };
    (has_password || has_token).then(|| Secret {
        span: start + from..start + if has_password { len } else { name.len() },
        name: "a password",
        certainty: if is_likely { Certainty::Likely } else { Certainty::Possible },
    })
}

/// `after` follows the colon. People leave `@` and `/` in a password unescaped.
fn password_len(after: &str) -> Option<usize> {
    let port = shape::run(after, 5, |byte| byte.is_ascii_digit());
    let is_port = port > 0 && after[port..].starts_with(['/', '?', '#', ',', ')']);
    let first = after.find('@').filter(|&at| !is_port && !after[..at].contains("://"))?;
    after[..first + after[first..].find(['/', '?', ',']).unwrap_or(after.len() - first)].rfind('@')
}
