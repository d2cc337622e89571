//! A file's skeleton: its text without the blocks, statements and comments that hold none of some
//! offsets. It is much quicker to parse, and each of those offsets lies in nodes of the same kinds as
//! in the whole file.
//!
//! The parts are found by lexing alone. A lexer gives up wherever only a parser could tell.

mod braces;
mod cuts;
mod javascript;
mod python;
#[cfg(test)]
mod tests;

use self::cuts::Cuts;
use super::grammar::Language;
use crate::source::Span;

pub(crate) struct Skeleton {
    pub(crate) text: String,
    /// Where the text goes on after each cut: in the skeleton, and in the file.
    joints: Vec<(usize, usize)>,
}

/// The insides of the comments and strings, in order. `None` is as for [`Skeleton::of`].
pub(crate) fn literals(language: Language, source: &str) -> Option<Vec<Span>> {
    lex(language, source.as_bytes(), &[]).map(|cuts| cuts.literals)
}

fn lex<'a>(language: Language, text: &'a [u8], kept: &'a [usize]) -> Option<Cuts<'a>> {
    // Grammars disagree on what these end.
    let is_odd = |at: usize| text[at] != b'\r' || text.get(at + 1) != Some(&b'\n');
    if memchr::memchr3_iter(0, b'\r', b'\x0c', text).any(is_odd) {
        return None;
    }
    let mut cuts = Cuts::new(text, kept);
    match language {
        Language::Go => braces::cut_go(text, &mut cuts),
        Language::Rust => braces::cut_rust(text, &mut cuts),
        Language::JavaScript | Language::Tsx => javascript::cut(text, true, &mut cuts),
        Language::TypeScript => javascript::cut(text, false, &mut cuts),
        Language::Python => python::cut(text, &mut cuts),
        _ => None,
    }?;
    Some(cuts)
}

impl Skeleton {
    /// `kept` is sorted. `None` for a language without a lexer, and for code that it is unsure of.
    pub(crate) fn of(language: Language, source: &str, kept: &[usize]) -> Option<Self> {
        let cuts = lex(language, source.as_bytes(), kept)?;
        let (mut text, mut joints, mut copied) = (String::new(), vec![(0, 0)], 0);
        for (span, stand_in) in cuts.list {
            text += source.get(copied..span.start)?;
            text += stand_in;
            joints.push((text.len(), span.end));
            copied = span.end;
        }
        text += source.get(copied..)?;
        Some(Self { text, joints })
    }

    /// Where a kept offset of the file is in the skeleton.
    pub(crate) fn offset_of(&self, kept: usize) -> usize {
        let (own, file) = self.joints[self.joints.partition_point(|joint| joint.1 <= kept) - 1];
        own + kept - file
    }

    /// The part of the file that a node of the skeleton stands for. It runs on to the next token,
    /// since a node may end with comments or statements that were cut.
    pub(crate) fn span_in_file(&self, node: &Span) -> Span {
        let in_file = |at: usize| {
            let (own, file) = self.joints[self.joints.partition_point(|joint| joint.0 <= at) - 1];
            file + at - own
        };
        let rest = self.text.as_bytes().get(node.end..).unwrap_or_default();
        in_file(node.start)..in_file(self.text.len() - rest.trim_ascii_start().len())
    }
}
