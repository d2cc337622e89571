//! Where a file's embedded code lies.

use crate::parse::grammar::Language;
use crate::parse::regions::Region;
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// Sorted by their starts. Those of one language are disjoint.
    pub(super) parts: Vec<Part>,
    /// Code that no grammar here can read, with the language whose rules could match in it.
    pub(super) unread: Vec<(Language, Span)>,
    /// Of the text between the parts.
    pub(super) regions: Vec<(Span, Region)>,
    /// Sorted.
    pub(super) names: Vec<TemplateName>,
    /// That of the template's expressions.
    pub(super) language: Option<Language>,
    /// What is both the name and the value of an attribute, as in `<A {b} />`. Sorted.
    pub(super) shorthands: Vec<Span>,
}

/// A name of the script that the markup uses outside any expression: a component's tag, a
/// directive, or an attribute that stands for its own value. Members may follow it, after dots.
#[derive(Clone, Debug)]
pub(crate) struct TemplateName {
    pub(crate) span: Span,
    /// What the script may call it. The first that is declared counts.
    pub(crate) spellings: Vec<String>,
}

/// A script, a style, a cell, or an expression of a template.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) language: Language,
    pub(super) span: Span,
    pub(super) is_expression: bool,
    /// What in it is not of its language, sorted, each with the text that the parser sees instead.
    pub(super) masks: Vec<(Span, &'static str)>,
    /// The index of the part around it: an expression around a script, a style around `v-bind()`.
    pub(super) outer: Option<usize>,
}

impl Part {
    pub(super) fn statements(language: Language, span: Span) -> Self {
        Self { language, span, is_expression: false, masks: Vec::new(), outer: None }
    }

    pub(super) fn is_masked(&self, offset: usize) -> bool {
        let next = self.masks.partition_point(|(span, _)| span.end <= offset);
        self.masks.get(next).is_some_and(|(span, _)| span.start <= offset)
    }
}
