//! What a matcher reports. The scanner adds the rule's words and makes it a finding.

use std::ops::Range;

use super::template::Template;
use crate::finding::{Evidence, Oversize, Repair, Safety, Severity, Twin};
use crate::source::{Copied, RelPath, Source, Span};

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
    /// A repair with imports or in several files, or what stands in the way of one.
    pub(crate) proposal: Option<Result<Repair, String>>,
    pub(crate) twin: Option<Twin>,
    pub(crate) oversize: Option<Oversize>,
    /// What the matcher made of the rule's `replace`, or why it made nothing.
    pub(crate) replacement: Option<Result<Replacement, String>>,
    /// It counts only if all of these hold, which other files may decide.
    pub(crate) claims: Vec<Claim>,
}

/// That the code at `span` is a use of one of the matcher's symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    /// The positions of those that it may be.
    pub(crate) symbols: Range<usize>,
    pub(crate) span: Span,
    /// A name that is imported out of the matcher's only symbol is a use of it too.
    pub(crate) takes_members: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Replacement {
    pub(crate) text: String,
    /// What `text` repeats of the file, in order.
    pub(crate) copied: Vec<Copied>,
}

impl Replacement {
    /// `template` with the captures of `hit` filled in, and no regard for the syntax.
    pub(crate) fn plain(template: &Template, source: &Source, hit: &Hit) -> Self {
        let mut new = Self::default();
        template.write(source.indentation(hit.span.start), &mut new.text, |name, text| {
            match hit.capture(name) {
                Some(Capture::Span(span)) => {
                    let to = text.len()..text.len() + source.slice(span.clone()).len();
                    new.copied.push(Copied { from: span.clone(), to, is_capture: true });
                    text.push_str(source.slice(span.clone()));
                }
                Some(Capture::Text(made)) => text.push_str(made),
                None => {}
            }
        });
        new
    }

    /// Appends `text`, which is that at `from` or differs from it only in its indentation.
    pub(super) fn copy(&mut self, from: Span, text: &str, is_capture: bool) {
        let to = self.text.len()..self.text.len() + text.len();
        self.copied.extend((!text.is_empty()).then_some(Copied { from, to, is_capture }));
        self.text += text;
    }
}

impl Hit {
    pub(crate) fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    pub(crate) fn capture(&self, name: &str) -> Option<&Capture> {
        self.captures.iter().find(|capture| capture.0 == name).map(|capture| &capture.1)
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
