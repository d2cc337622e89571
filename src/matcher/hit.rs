//! What a matcher reports. The scanner adds the rule's words and makes it a finding.

use crate::finding::{Evidence, Safety, Severity};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Hit {
    /// `0..0` stands for the file as a whole.
    pub(crate) span: Span,
    pub(crate) captures: Vec<(String, Capture)>,
    pub(crate) identity: Identity,
    /// Said in place of the rule's message, by built-in checks.
    pub(crate) message: Option<String>,
    /// The highest severity that the evidence supports.
    pub(crate) ceiling: Option<Severity>,
    pub(crate) evidence: Vec<Evidence>,
    /// The matcher's own repair: what to put in place of each span.
    pub(crate) repair: Option<(Safety, Vec<(Span, String)>)>,
}

impl Hit {
    pub(crate) fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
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
    Text(String),
}
