//! What a scan says: findings, their repairs and identities, and problems.

mod identity;
mod problem;
mod verdict;

use serde::{Deserialize, Serialize};

pub(crate) use identity::{CredentialHash, TextHash, assign_fingerprints};
pub(crate) use problem::{Problem, ProblemKind};
pub(crate) use verdict::{Strength, Verdict};

use crate::source::{Copied, Position, RelPath, Span};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) rule: String,
    pub(crate) severity: Severity,
    /// A trial rule reports and never fails a run.
    pub(crate) trial: bool,
    pub(crate) message: String,
    pub(crate) path: RelPath,
    pub(crate) location: Location,
    pub(crate) text_hash: TextHash,
    pub(crate) credential: Option<CredentialHash>,
    pub(crate) fingerprint: String,
    pub(crate) evidence: Vec<Evidence>,
    pub(crate) repair: Option<Repair>,
    /// Why the rule's repair does not fit here, in the words of the evidence.
    pub(crate) declined_repair: Option<String>,
}

impl Finding {
    /// Puts findings in the order of every report.
    pub(crate) fn sort(findings: &mut [Self]) {
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
    }

    fn order(&self) -> impl Ord {
        (&self.path, self.location.start, self.location.end, &self.rule, &self.message)
    }
}

/// Something in a change that a reviewer should see, and that fails nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Notice {
    pub(crate) path: RelPath,
    pub(crate) line: usize,
    pub(crate) kind: &'static str,
    pub(crate) message: String,
}

/// A span with its lines and columns; `end` is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Location {
    pub(crate) span: Span,
    pub(crate) start: Position,
    pub(crate) end: Position,
}

impl Location {
    pub(crate) fn new(source: &crate::source::Source, span: Span) -> Self {
        let span = source.clamp(span);
        Self { start: source.position(span.start), end: source.position(span.end), span }
    }
}

/// One fact that supports a finding, with the place that shows it, if any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub(crate) message: String,
    pub(crate) path: Option<String>,
    pub(crate) line: Option<usize>,
}

impl Evidence {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Safety {
    Safe,
    #[default]
    Review,
}

/// Edits to the finding's own file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repair {
    pub(crate) safety: Safety,
    pub(crate) edits: Vec<Edit>,
}

impl Repair {
    /// From the start of its first edit to the end of its last.
    pub(crate) fn span(&self) -> Option<Span> {
        let spans = self.edits.iter().map(|edit| &edit.location.span);
        Some(spans.clone().map(|span| span.start).min()?..spans.map(|span| span.end).max()?)
    }

    pub(crate) fn lines(&self) -> std::ops::RangeInclusive<usize> {
        let places = self.edits.iter().map(|edit| &edit.location);
        let first = places.clone().map(|location| location.start.line).min().unwrap_or(1);
        first..=places.map(|location| location.end.line).max().unwrap_or(1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) location: Location,
    pub(crate) text: String,
    /// The text that it expects to find there.
    pub(crate) replaces: TextHash,
    /// What `text` repeats of the file, in order.
    pub(crate) copied: Vec<Copied>,
}
