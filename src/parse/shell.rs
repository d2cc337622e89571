//! Splits shell text into simple commands.
//!
//! Commands in documents hold prompts, output and `<placeholders>`, on which a grammar gives up.

use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Word {
    /// Without its quotes.
    pub(crate) text: String,
    pub(crate) span: Span,
}

/// The commands of `text`, whose first byte is at `offset`. Redirections, comments and
/// here-documents are left out. An empty command stands for a blank line or the end of a subshell.
pub(crate) fn commands(text: &str, offset: usize) -> Vec<Vec<Word>> {
    let mut commands = vec![Vec::new()];
    let (mut at, mut here_end, mut is_redirected) = (0, None::<String>, false);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        at += match c {
            '\\' if rest[1..].starts_with('\n') => 2,
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\n' | ';' | '&' | '|' | '(' | ')' | '`' => {
                let is_break = c == ')' || rest.starts_with("\n\n");
                if commands.last().is_some_and(|last: &Vec<Word>| !last.is_empty()) {
                    commands.push(Vec::new());
                }
                commands.extend(is_break.then(Vec::new));
                is_redirected = false;
                let here = here_end.take_if(|_| c == '\n').map(|end| {
                    let lines = rest[1..].split_inclusive('\n');
                    lines.take_while(|line| line.trim() != end).map(str::len).sum::<usize>()
                });
                1 + here.unwrap_or(0)
            }
            _ if c.is_whitespace() => c.len_utf8(),
            _ => {
                let (word, len) = read_word(rest);
                let redirection = word.trim_start_matches(['1', '2']);
                if let Some(end) = word.strip_prefix("<<").filter(|end| !end.starts_with('<')) {
                    let next = || read_word(rest[len..].trim_start()).0;
                    let end = end.trim_start_matches('-');
                    here_end = Some(if end.is_empty() { next() } else { end.to_owned() });
                } else if redirection.starts_with('>') {
                    is_redirected = redirection.ends_with('>');
                } else if !std::mem::take(&mut is_redirected)
                    && let Some(command) = commands.last_mut()
                {
                    command.push(Word { text: word, span: offset + at..offset + at + len });
                }
                len.max(c.len_utf8())
            }
        };
    }
    commands
}

fn read_word(text: &str) -> (String, usize) {
    let (mut word, mut quote) = (String::new(), None);
    for (at, c) in text.char_indices() {
        // An unclosed quote is an apostrophe.
        let is_closed = || {
            let mut lines = 0;
            text[at + 1..]
                .chars()
                .take_while(|&next| {
                    lines += usize::from(next == '\n');
                    lines < 40
                })
                .any(|next| next == c)
        };
        match (quote, c) {
            (None, '"' | '\'') if is_closed() => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) if c.is_whitespace() || ";&|()`".contains(c) => return (word, at),
            _ => word.push(c),
        }
    }
    (word, text.len())
}
