//! Finds the blocks and comments of JavaScript and TypeScript.

use super::cuts::{Cuts, end_of, is_word, string_end};
use crate::parse::embedded::{literal_len, template_len};

/// What may come next. It decides whether `/` starts a regex, and `<` an element.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Operand,
    Operator,
    /// Only a parser can tell, as after `}`.
    Either,
    /// The name after a dot, which is no keyword.
    Member,
    /// The brackets after `if` and its kin, which a statement follows.
    Condition,
}

#[derive(Clone, Copy)]
enum Open {
    Brace(usize),
    /// With what may follow its `)`.
    Round(Next),
    /// The `${` of a template string.
    Field,
    /// The attributes of a JSX element.
    Tag,
    /// The text of one.
    Element,
}

struct Lexer<'a, 'c> {
    text: &'a [u8],
    has_jsx: bool,
    cuts: &'a mut Cuts<'c>,
    at: usize,
    next: Next,
    open: Vec<Open>,
}

pub(super) fn cut(text: &[u8], has_jsx: bool, cuts: &mut Cuts<'_>) -> Option<()> {
    // These end a line comment too.
    if ["\u{2028}", "\u{2029}"].iter().any(|end| end_of(end.as_bytes(), text, 0).is_some()) {
        return None;
    }
    let at = if text.starts_with(b"#!") { end_of(b"\n", text, 0)? } else { 0 };
    let mut lexer = Lexer { text, has_jsx, cuts, at, next: Next::Operand, open: Vec::new() };
    while lexer.at < text.len() {
        lexer.at = match (lexer.open.last(), &text[lexer.at..]) {
            (_, [b' ' | b'\t' | b'\r' | b'\n', ..]) => lexer.at + 1,
            (_, [b'{', ..]) => lexer.enter(Open::Brace(lexer.at), 1),
            (Some(Open::Element), _) => lexer.in_element()?,
            (_, [b'/', b'/', ..]) => lexer.cuts.line_comment(lexer.at),
            (_, [b'/', b'*', ..]) => {
                let end = end_of(b"*/", text, lexer.at + 2)?;
                lexer.cuts.block_comment(lexer.at..end);
                end
            }
            (Some(Open::Tag), _) => lexer.in_tag()?,
            _ => lexer.in_code()?,
        };
    }
    lexer.open.is_empty().then_some(())
}

/// Each step reads one token, and gives its end.
impl Lexer<'_, '_> {
    fn in_code(&mut self) -> Option<usize> {
        let (rest, before) = (&self.text[self.at..], &self.text[..self.at]);
        let (len, next) = match (rest, self.next) {
            ([b'(', ..], Next::Condition) => {
                return Some(self.enter(Open::Round(Next::Operand), 1));
            }
            ([b'(', ..], _) => return Some(self.enter(Open::Round(Next::Operator), 1)),
            ([b'`', ..], _) => return self.in_template(),
            ([closer @ (b')' | b'}'), ..], _) => match (closer, self.open.pop()?) {
                (b')', Open::Round(next)) => (1, next),
                (b'}', Open::Field) => return self.in_template(),
                (b'}', Open::Brace(open)) => {
                    self.cuts.block(open, self.at);
                    (1, Next::Either)
                }
                _ => return None,
            },
            ([b'"' | b'\'', ..], _) => {
                let len = string_end(rest, 1, &rest[..1], false)?;
                self.cuts.literal(&(self.at..self.at + len), [1, 1]);
                (len, Next::Operator)
            }
            ([b'/', ..], Next::Operand) => (literal_len(rest)?, Next::Operator),
            // At the start of a line it may start a statement too.
            ([b'/', ..], Next::Operator) if !starts_line(before) => (1, Next::Operand),
            ([b'/', ..] | [b'<', b'!', b'-', b'-', ..] | [b'-', b'-', b'>', ..], _) => return None,
            ([b'<', b'<', ..] | [b'=', b'>', ..], _) => (2, Next::Operand),
            ([b'<', ..], Next::Operand) if self.has_jsx => return Some(self.enter(Open::Tag, 1)),
            ([b'<', name, ..], Next::Either)
                if self.has_jsx && (is_word(*name) || *name == b'>') =>
            {
                return None;
            }
            ([b'+', b'+', ..] | [b'-', b'-', ..], next) => (2, next),
            // TypeScript's `a!` is still an operand.
            ([b'!', ..], Next::Operator | Next::Either) => (1, Next::Either),
            ([b'.', b'.', b'.', ..], _) => (3, Next::Operand),
            ([b'.' | b'#', ..], _) => (1, Next::Member),
            ([b']', ..], _) => (1, Next::Operator),
            ([b'>', ..], _) => (1, Next::Either),
            _ => match rest.iter().take_while(|&&byte| is_word(byte) || byte == b'$').count() {
                0 => (1, Next::Operand),
                len => (len, after_word(&rest[..len], self.next)),
            },
        };
        self.next = next;
        Some(self.at + len)
    }

    fn in_template(&mut self) -> Option<usize> {
        let (len, has_field) = template_len(&self.text[self.at..]);
        self.next = Next::Operator;
        let end = if has_field { self.enter(Open::Field, len) } else { self.at + len };
        self.cuts.literal(&(self.at..end), [1, 1 + usize::from(has_field)]);
        (end <= self.text.len()).then_some(end)
    }

    fn in_tag(&mut self) -> Option<usize> {
        match self.text[self.at..] {
            [b'/', b'>', ..] => Some(self.leave(self.at + 2)),
            [b'>', ..] => {
                self.open.pop();
                Some(self.enter(Open::Element, 1))
            }
            [quote @ (b'"' | b'\''), ..] => end_of(&[quote], self.text, self.at + 1),
            [byte, ..] if is_word(byte) || b"$-.:=".contains(&byte) => Some(self.at + 1),
            _ => None,
        }
    }

    fn in_element(&mut self) -> Option<usize> {
        match self.text[self.at..] {
            [b'<', b'/', ..] => Some(self.leave(end_of(b">", self.text, self.at)?)),
            [b'<', ..] => Some(self.enter(Open::Tag, 1)),
            // Text cannot hold these, so the tag was a list of type parameters.
            [b'>' | b'}', ..] => None,
            _ => Some(self.at + 1),
        }
    }

    fn enter(&mut self, open: Open, len: usize) -> usize {
        self.open.push(open);
        self.next = Next::Operand;
        self.at + len
    }

    fn leave(&mut self, end: usize) -> usize {
        self.open.pop();
        self.next = Next::Operator;
        end
    }
}

fn after_word(word: &[u8], expected: Next) -> Next {
    match word {
        _ if expected == Next::Member => Next::Operator,
        b"await" if expected == Next::Condition => Next::Condition,
        b"if" | b"for" | b"while" | b"with" => Next::Condition,
        b"case" | b"default" | b"delete" | b"do" | b"else" | b"extends" | b"in" | b"instanceof"
        | b"new" | b"return" | b"throw" | b"typeof" | b"void" => Next::Operand,
        // These are names too.
        b"await" | b"of" | b"yield" => Next::Either,
        _ => Next::Operator,
    }
}

fn starts_line(before: &[u8]) -> bool {
    before[before.trim_ascii_end().len()..].contains(&b'\n')
}
