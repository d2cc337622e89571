//! The password that a client program takes after a one-letter flag, as in `mysql -pWORD`.

use lazy_regex::regex;

use super::{Certainty, Secret, Span, shape};

/// How far into a command its flag is looked for.
const MAX_LEN: usize = 512;

pub(super) fn cues() -> Vec<&'static str> {
    vec!["mysql", "mariadb", "sshpass", "redis-cli"]
}

pub(super) fn read(text: &str, cue: Span) -> Option<Secret> {
    let (before, rest) = text.split_at(cue.start);
    // A folder of that name is no program.
    if before.ends_with('/') && !before.ends_with("bin/") {
        return None;
    }
    let rest = &rest[..rest.floor_char_boundary(MAX_LEN)];
    // MySQL's flag takes no space: with one, it asks for the password.
    let command = regex!(
        r#"(?x)\A(?:
            (?:mysql|mariadb)[a-z_-]*(?:\.exe)? ["',]* (?:[\ \t](?:[^\n;|&]|\\\r?\n)*?)?? [\ \t]["']?-p
          | sshpass[\ \t]+-p[\ \t]*
          | redis-cli(?:[\ \t][^\n;|&]*?)??[\ \t]-a[\ \t]+
        ) (?: '([^'\n]+)' | "([^"\n]+)" | ([^\s"'`;|\\]+) )"#
    );
    let groups = command.captures(rest)?;
    let value = groups.iter().skip(1).flatten().next()?;
    let password = value.as_str();
    let is_other = password.starts_with(['$', ',', ']', ')']) && groups.get(1).is_none()
        || password.contains(':') && !shape::has_letter(password);
    (password.len() >= super::MIN_LEN && !is_other && !shape::is_placeholder(password)).then(|| {
        Secret {
            span: cue.start + value.start()..cue.start + value.end(),
            name: "a password",
            certainty: Certainty::Possible,
        }
    })
}
