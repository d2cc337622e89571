//! Finds the statements of Python, by its logical lines and their indentation.

use super::cuts::{Cuts, is_word, last_word, line_end, string_end};

/// These go on with the statement before them. `case` never stands beside a `pass`.
const CLAUSES: &[&[u8]] = &[b"elif", b"else", b"except", b"finally", b"case"];

#[derive(Default)]
struct Block {
    indent: usize,
    /// The start of the line of its latest statement, and that of the statement's first token.
    statement: Option<(usize, usize)>,
    /// The start of the statements before that one, if they were cut. One `pass` stands for them all.
    run: Option<usize>,
    is_after_decorator: bool,
}

impl Block {
    /// A statement takes along the comments after it, which the grammar may count as part of it.
    fn end_statement(&mut self, end: usize, cuts: &mut Cuts<'_>) {
        if let Some((line, token)) = self.statement.take() {
            let start = self.run.unwrap_or(token);
            self.run = cuts.offer(line..end, start..end, "pass\n").then_some(start);
        }
    }
}

pub(super) fn cut(text: &[u8], cuts: &mut Cuts<'_>) -> Option<()> {
    let (mut line, mut blocks) = (0, vec![Block::default()]);
    while line < text.len() {
        let rest = &text[line..];
        let margin = &rest[..rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()];
        let (token, code) = (line + margin.len(), &rest[margin.len()..]);
        match code.first() {
            None | Some(b'#' | b'\r' | b'\n') => {
                line = comment_end(text, token, cuts) + 1;
                continue;
            }
            Some(b'\\') => return None,
            Some(_) => {}
        }
        let indent = margin.iter().map(|&byte| if byte == b'\t' { 8 } else { 1 }).sum();
        if indent > blocks.last()?.indent {
            blocks.push(Block { indent, ..Block::default() });
        }
        while let Some(mut inner) = blocks.pop_if(|block| block.indent > indent) {
            inner.end_statement(line, cuts);
        }
        let block = blocks.last_mut().filter(|block| block.indent == indent)?;
        let word = code.split(|&byte| !is_word(byte)).next()?;
        if !block.is_after_decorator && !CLAUSES.contains(&word) {
            block.end_statement(line, cuts);
            block.statement = Some((line, token));
        }
        block.is_after_decorator = code[0] == b'@';
        line = logical_line_end(text, token, cuts)?;
    }
    blocks.iter_mut().rev().for_each(|block| block.end_statement(text.len(), cuts));
    Some(())
}

fn comment_end(text: &[u8], start: usize, cuts: &mut Cuts<'_>) -> usize {
    let end = line_end(text, start);
    cuts.literal(&(start..end), [1, 0]);
    end
}

fn logical_line_end(text: &[u8], mut at: usize, cuts: &mut Cuts<'_>) -> Option<usize> {
    let mut depth = 0_usize;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\n' if depth == 0 => return Some(at + 1),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b'#' => at = comment_end(text, at, cuts) - 1,
            b'\\' => at += if text.get(at + 1) == Some(&b'\r') { 2 } else { 1 },
            b'"' | b'\'' => at = quoted_end(text, at, cuts)? - 1,
            _ => {}
        }
        at += 1;
    }
    (depth == 0).then_some(text.len())
}

fn quoted_end(text: &[u8], start: usize, cuts: &mut Cuts<'_>) -> Option<usize> {
    let is_long = text[start..].starts_with(&[text[start]; 3]);
    let from = start + if is_long { 3 } else { 1 };
    let end = string_end(text, from, &text[start..from], is_long)?;
    let prefix = last_word(&text[..start]);
    let has_fields = prefix.len() <= 2
        && prefix.iter().all(|letter| b"fFtTrR".contains(letter))
        && prefix.iter().any(|letter| b"fFtT".contains(letter));
    if !has_fields {
        cuts.literal(&(start..end), [from - start; 2]);
        return Some(end);
    }
    // A field may hold the string's own quote, which then does not end it.
    let count = |brace| memchr::memchr_iter(brace, &text[from..end]).count();
    (count(b'{') == count(b'}')).then_some(end)
}
