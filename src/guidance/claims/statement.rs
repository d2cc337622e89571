//! The sentences of a document.

use super::{Claims, Shape};
use crate::prose::sentence;
use crate::source::Span;

pub(crate) struct Statement {
    pub(crate) span: Span,
    pub(crate) passage: usize,
    /// In lower case, without markup.
    pub(crate) words: Vec<String>,
    pub(crate) has_code: bool,
    /// Nothing follows it in its passage, and it introduces no other.
    pub(crate) ends_passage: bool,
}

impl Claims {
    /// Each sentence of prose, with the index of its passage.
    pub(crate) fn sentences(&self, text: &str) -> Vec<(usize, Span)> {
        let mut found = Vec::new();
        for (index, passage) in
            self.passages.iter().enumerate().filter(|(_, passage)| passage.shape == Shape::Prose)
        {
            let mut start = passage.span.start;
            while start < passage.span.end {
                let end = sentence::around(text, &passage.span, &(start..start + 1))
                    .end
                    .max(text.ceil_char_boundary(start + 1));
                found.push((index, start..end));
                start = end;
            }
        }
        found
    }

    pub(crate) fn statements(&self, text: &str) -> Vec<Statement> {
        let last_letters: Vec<_> = (self.passages.iter())
            .map(|passage| {
                Some(
                    passage.span.start
                        + text.get(passage.span.clone())?.rfind(char::is_alphanumeric)?,
                )
            })
            .collect();
        let statement = |(index, Span { start, end }): (usize, Span)| {
            let written = &text[start..end];
            let introduces =
                self.passages.get(index + 1).is_some_and(|next| next.lead == Some(index));
            let words = written.split_whitespace().map(|word| {
                word.trim_matches(|c: char| "*_`\"“”.,;:!".contains(c))
                    .to_lowercase()
                    .replace('’', "'")
            });
            let is_last = last_letters[index].is_none_or(|at| at < end);
            Statement {
                span: end - written.trim_start().len()..end,
                passage: index,
                words: words.filter(|word| !word.is_empty()).collect(),
                has_code: written.contains(['`', '[', '(']),
                ends_passage: is_last && !introduces && !written.ends_with(':'),
            }
        };
        self.sentences(text).into_iter().map(statement).collect()
    }
}
