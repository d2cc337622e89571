//! Finds the blocks and comments of Go and Rust.

use super::cuts::{Cuts, end_of, last_word, string_end};

pub(super) fn cut_go(text: &[u8], cuts: &mut Cuts<'_>) -> Option<()> {
    cut(text, cuts, |at| match text[at] {
        b'/' => end_of(b"*/", text, at + 2),
        b'`' => end_of(b"`", text, at + 1),
        quote => string_end(text, at + 1, &[quote], false),
    })
}

pub(super) fn cut_rust(text: &[u8], cuts: &mut Cuts<'_>) -> Option<()> {
    cut(text, cuts, |at| match text[at] {
        b'/' => nested_comment_end(text, at),
        b'"' => rust_string_end(text, at),
        b'\'' => character_end(text, at),
        _ => None,
    })
}

/// `end_at` gives the end of the `/* */` comment or the quoted text at an offset.
fn cut(text: &[u8], cuts: &mut Cuts<'_>, end_at: impl Fn(usize) -> Option<usize>) -> Option<()> {
    let (mut at, mut open) = (0, Vec::new());
    while let Some(len) =
        text[at..].iter().position(|byte| matches!(byte, b'{' | b'}' | b'/' | b'"' | b'\'' | b'`'))
    {
        let start = at + len;
        at = start + 1;
        match text[start..] {
            [b'{', ..] => open.push(start),
            [b'}', ..] => cuts.block(open.pop()?, start),
            [b'/', b'/', ..] => at = cuts.line_comment(start),
            [b'/', b'*', ..] => {
                at = end_at(start)?;
                cuts.block_comment(start..at);
            }
            [b'/', ..] => {}
            _ => {
                at = end_at(start)?;
                cuts.literal(&(start..at), [1, 1]);
            }
        }
    }
    open.is_empty().then_some(())
}

fn nested_comment_end(text: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start + 2, 1);
    while depth > 0 {
        (at, depth) = match text.get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

fn rust_string_end(text: &[u8], quote: usize) -> Option<usize> {
    let hashes = text[..quote].iter().rev().take_while(|&&byte| byte == b'#').count();
    match last_word(&text[..quote - hashes]) {
        b"r" | b"br" | b"cr" => {
            end_of(&[b"\"", &text[quote - hashes..quote]].concat(), text, quote + 1)
        }
        _ => string_end(text, quote + 1, b"\"", true),
    }
}

/// A quote that no other closes after one character starts a lifetime.
fn character_end(text: &[u8], quote: usize) -> Option<usize> {
    let first = *text.get(quote + 1)?;
    if first == b'\\' {
        return string_end(text, quote + 1, b"'", false);
    }
    let after = quote + 1 + first.leading_ones().max(1) as usize;
    Some(if text.get(after) == Some(&b'\'') { after + 1 } else { quote + 1 })
}
