//! One spelling for the literals and comments that formatters respell.

/// The text between a string's quotes, without the escapes that depend on which quotes those are.
pub(super) fn unescape_quotes(content: &str) -> String {
    let (mut plain, mut chars) = (String::new(), content.chars());
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            Some(quote @ ('\'' | '"')) => plain.push(quote),
            escaped => plain.extend(std::iter::once(c).chain(escaped)),
        }
    }
    plain
}

/// The letters before a Python string's quotes. `u` means nothing.
pub(super) fn python_prefix(opener: &str) -> String {
    let letters = opener.chars().map(|c| c.to_ascii_lowercase());
    let mut letters: Vec<_> = letters.filter(|c| c.is_ascii_alphabetic() && *c != 'u').collect();
    letters.sort_unstable();
    String::from_iter(letters)
}

/// A comment or a docstring, whose lines move with the code around it.
pub(super) fn without_indentation(text: &str) -> String {
    text.trim_ascii().lines().map(str::trim_ascii).collect::<Vec<_>>().join("\n")
}

/// What JSX keeps of the text between two tags: white space goes where it holds a line end.
pub(super) fn jsx_text(raw: &str) -> String {
    let last = raw.matches('\n').count();
    let lines = raw.split('\n').enumerate().map(|(index, line)| {
        let line = if index == 0 { line } else { line.trim_ascii_start() };
        if index == last { line } else { line.trim_ascii_end() }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn collapse_spaces(text: &str) -> String {
    let mut chars: Vec<_> = text.chars().collect();
    chars.dedup_by(|next, kept| *next == ' ' && *kept == ' ');
    String::from_iter(chars)
}
