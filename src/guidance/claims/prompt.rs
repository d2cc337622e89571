//! A command in TOML, whose `prompt` is Markdown with `!{commands}` and `@{files}` in it.

use lazy_regex::regex;

use super::{At, Claims, Form, PathClaim};
use crate::guidance::Document;

impl Claims {
    pub(super) fn of_prompt(document: &Document) -> Self {
        let (text, data) = (document.text(), document.data().and_then(Result::ok));
        let Some(literal) = data.and_then(|data| Some(data.get("prompt")?.span.clone())) else {
            return Self::default();
        };
        // The prompt alone, with each of its bytes where the file has it.
        let written = text.get(literal.clone()).unwrap_or_default();
        let inner = written.trim_start_matches(['"', '\'']);
        let start = literal.end - inner.len();
        let inner = inner.trim_end_matches(['"', '\'']);
        let inner = if written.starts_with('"') { &inner.replace("\\n", " \n") } else { inner };
        let prompt = "\n".repeat(start) + inner;

        let mut claims = Self::of_markdown(&prompt);
        for found in regex!(r"[!@]\{[^{}]+\}").find_iter(&prompt) {
            let at = claims.at(&(found.start() + 2..found.end() - 1));
            // What a code block has was read already.
            let is_read = |other: &At| at.span.contains(&other.span.start);
            claims.commands.retain(|command| !is_read(&command.at));
            claims.paths.retain(|claim| !is_read(&claim.at));
            match at.passage.filter(|_| found.as_str().starts_with('!')) {
                Some(passage) => claims.add_shell(&prompt, at.span, passage, true),
                None => claims.paths.extend(PathClaim::read(&prompt, at, Form::Import)),
            }
        }
        claims
    }
}
