//! The marks that code generators put at the top of their output.

use lazy_regex::regex_is_match;

use crate::parse::markdown;

/// A licence may stand before the mark.
pub(super) const HEAD_LEN: usize = 8192;

const BLOCK_COMMENTS: [(&str, &str); 6] = [
    ("<!--", "-->"),
    ("/*", "*/"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("{-", "-}"),
    ("(*", "*)"),
];
const LINE_COMMENTS: [&str; 5] = ["//", "#", "--", ";", "%"];
/// What some languages want before any comment.
const PREAMBLES: [&str; 5] = ["<?php", "<?xml", "<!DOCTYPE", "\"use ", "'use "];

/// Only comments before the first code count: a generator's own source holds the mark in a string.
pub(crate) fn marks_generated(file: &str, text: &str) -> bool {
    let mut rest = &text[..text.floor_char_boundary(HEAD_LEN)];
    while let Some((comment, after)) = first_comment(rest, markdown::is_markdown(file)) {
        let is_ornament = |c: char| c.is_whitespace() || "/*#!-;%=".contains(c);
        if comment.lines().any(|line| is_mark(line.trim_matches(is_ornament))) {
            return true;
        }
        rest = after;
    }
    false
}

/// The comment that opens `text`, and what follows it.
fn first_comment(text: &str, is_markdown: bool) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let blocks = &BLOCK_COMMENTS[..if is_markdown { 1 } else { BLOCK_COMMENTS.len() }];
    let block = blocks.iter().find_map(|&(open, close)| Some((text.strip_prefix(open)?, close)));
    let is_line = || LINE_COMMENTS.iter().chain(&PREAMBLES).any(|open| text.starts_with(open));
    let (inside, close) = block.or_else(|| (!is_markdown && is_line()).then_some((text, "\n")))?;
    Some(inside.split_once(close).unwrap_or((inside, "")))
}

fn is_mark(line: &str) -> bool {
    regex_is_match!(
        r"(?x)
        ^@generated(?-u:\b) | \ is\ (?:automatically\ )?@generated
        | ^<auto-?generated
        | ^(?:Code\ generated|Generated)\ (?:by|from|with|using)\x20
        | ^(?i-u:(?:auto|automatically|machine)[-\x20]?generated)
            (?:$ | [.,:;!] | \ (?i-u:-|by|from|with|using|file|code))
        | ^(?i-u:this\ (?:file|code|module)\ (?:is|was|has\ been)
            \ (?:auto-?|automatically\x20|machine-)?generated)
        | (?i-u:generated).*DO\ NOT\ (?:EDIT|MODIFY) | DO\ NOT\ (?:EDIT|MODIFY).*(?i-u:generated)",
        line
    )
}
