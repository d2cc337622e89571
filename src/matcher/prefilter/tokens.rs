//! Tokens that must stand next to each other, checked on raw bytes.
//!
//! Whenever the bytes leave doubt, the answer is yes: a wrong yes costs a parse, and a wrong no
//! costs a finding.

use std::collections::BTreeSet;
use std::sync::Arc;

/// How many bytes the search for the rest of a phrase may step over before it gives up with a yes.
const MAX_STEPS: usize = 400;
const MAX_WORD_LEN: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Token {
    pub(crate) text: Vec<u8>,
    pub(crate) extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Substring,
    /// It cannot be part of a longer word.
    Word,
    /// Nor can it be part of a comment or a string.
    Code,
}

/// A token, and those that follow it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Phrase {
    pub(crate) first: Token,
    /// For each following place, the tokens that may fill it.
    pub(crate) rest: Vec<Vec<Token>>,
    /// The grammar's keywords. A pattern skips them, like punctuation, between its own tokens.
    pub(crate) keywords: Arc<BTreeSet<Vec<u8>>>,
}

impl Token {
    pub(crate) fn substring(text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), extent: Extent::Substring }
    }

    fn stands_at(&self, text: &[u8], at: usize) -> bool {
        text[at..].starts_with(&self.text)
            && (self.extent == Extent::Substring || self.is_bounded(text, at))
    }

    fn is_bounded(&self, text: &[u8], at: usize) -> bool {
        let is_word_at = |byte: Option<&u8>| byte.copied().is_some_and(is_word);
        if is_word_at(self.text.last()) && is_word_at(text.get(at + self.text.len())) {
            return false;
        }
        let before = text[..at].iter().rev().take(MAX_WORD_LEN).take_while(|&&byte| is_word(byte));
        // A token may follow a number without a space: `1if x else 2`.
        let first_before = before.last();
        !is_word_at(self.text.first())
            || first_before.is_none_or(|byte| byte.is_ascii_digit())
            || text[..at].last().is_some_and(u8::is_ascii_digit)
    }
}

impl Phrase {
    pub(crate) fn of(first: Token) -> Self {
        Self { first, rest: Vec::new(), keywords: Arc::default() }
    }

    /// Whether searching for it is worth more than it costs: nearly every file has `(` or `e`.
    pub(super) fn is_selective(&self) -> bool {
        match self.first.text[..] {
            [] => false,
            [byte] => b"\0\t@^`~".contains(&byte),
            _ => true,
        }
    }

    pub(super) fn stands_at(&self, text: &[u8], at: usize) -> bool {
        self.first.stands_at(text, at)
            && self.follows(&self.rest, text, at + self.first.text.len(), &mut 0)
    }

    fn follows(&self, rest: &[Vec<Token>], text: &[u8], mut at: usize, steps: &mut usize) -> bool {
        let Some((next, after)) = rest.split_first() else { return true };
        while at < text.len() {
            *steps += 1;
            let mut here = next.iter().filter(|token| token.stands_at(text, at));
            if *steps > MAX_STEPS
                || opens_comment(&text[at..])
                || here.any(|token| self.follows(after, text, at + token.text.len(), steps))
            {
                return true;
            }
            let word_len =
                text[at..].iter().take(MAX_WORD_LEN).take_while(|&&byte| is_word(byte)).count();
            if word_len > 0 && !self.keywords.contains(&text[at..at + word_len]) {
                return false;
            }
            at += word_len.max(1);
        }
        false
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The openers of every language in which phrases are longer than one token.
fn opens_comment(text: &[u8]) -> bool {
    matches!(text, [b'/', b'/' | b'*', ..] | [b'#', ..] | [b'<', b'!', ..] | [b'-', b'-', b'>', ..])
}
