//! The one way out for text: the token stays behind, and nothing is longer than a forge takes.

use serde_json::Value;

use crate::source::{secrets, words};

/// Starts the comment at the end of a body in which the sweep keeps its memory.
pub(crate) const MEMORY_OPENER: &str = "<!-- goldsweep ";
/// GitHub refuses more than 256, and Gitea cuts at 255.
const MAX_TITLE_CHARS: usize = 255;
const MAX_BODY_CHARS: usize = 65_536;
/// No forge issues a shorter one, and removing it would take letters out of ordinary words.
const MIN_TOKEN_LEN: usize = 8;

/// For plain text. `token` is the run's own, which may have no form that gives it away.
pub(super) fn mask(text: &str, token: &str) -> String {
    secrets::mask(&without(token, text)).into_owned()
}

fn without(token: &str, text: &str) -> String {
    if token.len() < MIN_TOKEN_LEN { text.to_owned() } else { text.replace(token, "***") }
}

/// Other credentials were masked before the prose was escaped. The memory must be read back as it
/// was, so only prose is changed or cut.
pub(super) fn body(text: &str, token: &str) -> String {
    let (prose, memory) = text.split_at(text.rfind(MEMORY_OPENER).unwrap_or(text.len()));
    let prose = without(token, prose);
    let room = MAX_BODY_CHARS.saturating_sub(memory.chars().count());
    if prose.chars().count() <= room {
        return prose + memory;
    }
    let kept: String = prose.chars().take(room.saturating_sub(2)).collect();
    format!("{}\n\n{memory}", kept.rsplit_once('\n').map_or(&*kept, |(lines, _)| lines))
}

/// The fields of a request, as they may be sent.
pub(super) fn fields(mut fields: Value, token: &str) -> Value {
    if let Some(Value::String(text)) = fields.get_mut("title") {
        *text = words::one_line(&mask(text, token), MAX_TITLE_CHARS);
    }
    if let Some(Value::String(text)) = fields.get_mut("body") {
        *text = body(text, token);
    }
    fields
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{MAX_BODY_CHARS, body, fields};

    #[test]
    fn no_token_leaves_and_the_memory_stays_as_it_is() {
        let key = format!("sk-{}", "q1W9e3R7".repeat(5));
        let memory = r#"<!-- goldsweep {"id":"own-word"} -->"#;
        let (title, body) = (format!("{key} own-word"), format!("own-word\n{memory}"));
        let sent = fields(json!({"title": title, "body": body}), "own-word");
        let title = format!("{} ***", "*".repeat(key.len()));
        assert_eq!(sent, json!({"title": title, "body": format!("***\n{memory}")}));
    }

    #[test]
    fn a_long_body_loses_whole_lines_and_keeps_its_memory() {
        let memory = "<!-- goldsweep {} -->";
        let sent = body(&("é line\n".repeat(20_000) + memory), "token");
        assert!((MAX_BODY_CHARS - 10..=MAX_BODY_CHARS).contains(&sent.chars().count()));
        assert!(sent.ends_with(&format!("é line\n\n{memory}")));
        assert_eq!(body(&sent, "token"), sent);
    }
}
