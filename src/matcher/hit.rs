//! What a matcher reports. The scanner adds the rule's words and makes it a finding.

use std::ops::Range;

use crate::finding::{Evidence, Safety, Severity};
use crate::source::{RelPath, Span};

#[derive(Clone, Debug, Default)]
pub(crate) struct Hit {
    /// `0..0` stands for the file as a whole.
    pub(crate) span: Span,
    pub(crate) captures: Vec<(String, Capture)>,
    pub(crate) identity: Identity,
    /// The folder or deleted file that a hit at the anchor is about. Path arguments test this.
    pub(crate) subject: Option<RelPath>,
    /// Said in place of the rule's message, by built-in checks.
    pub(crate) message: Option<String>,
    /// The highest severity that the evidence supports.
    pub(crate) ceiling: Option<Severity>,
    pub(crate) evidence: Vec<Evidence>,
    /// The matcher's own repair: what to put in place of each span.
    pub(crate) repair: Option<(Safety, Vec<(Span, String)>)>,
    /// What the matcher made of the rule's `replace`, or why it made nothing.
    pub(crate) replacement: Option<Result<Replacement, String>>,
    /// It counts only if all of these hold, which other files may decide.
    pub(crate) claims: Vec<Claim>,
}

/// That the code at `span` is a use of one of the matcher's symbols.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    /// The positions of those that it may be.
    pub(crate) symbols: Range<usize>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Replacement {
    pub(crate) text: String,
    /// See [`Edit::intact`](crate::finding::Edit::intact).
    pub(crate) intact: Vec<Span>,
}

impl Hit {
    pub(crate) fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    pub(crate) fn capturing(mut self, name: &str, text: impl Into<String>) -> Self {
        self.captures.push((name.to_owned(), Capture::Text(text.into())));
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Capture {
    Span(Span),
    Text(String),
}

/// The text that tells this finding from others of its rule in its file.
#[derive(Clone, Debug, Default)]
pub(crate) enum Identity {
    #[default]
    MatchedText,
    /// The lines around the match, where the match alone would be the same everywhere.
    MatchedLines,
    /// Those lines without the match, which is a credential.
    LinesAroundCredential,
    Text(String),
}
