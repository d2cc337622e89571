//! What learning says. The JSON output is these types.

use serde::Serialize;

use super::shapes::Form;
use crate::finding::{Finding, Problem};
use crate::source::{Source, Span, words};

const MAX_EXCERPT_CHARS: usize = 120;

#[derive(Serialize)]
pub(crate) struct Study {
    pub(crate) version: u64,
    pub(crate) result: String,
    pub(crate) fixes: Vec<String>,
    pub(crate) model: Option<String>,
    pub(crate) prompt: Option<String>,
    /// What the commit messages give as the reason.
    pub(crate) reason: String,
    /// The fixes mostly add code, so only what their subjects name counts as corrected.
    pub(crate) is_feature: bool,
    pub(crate) files_compared: usize,
    /// The edits that are part of no lesson.
    pub(crate) other_edits: usize,
    pub(crate) lessons: Vec<Lesson>,
    #[serde(serialize_with = "crate::report::json::write_problems")]
    pub(crate) problems: Vec<Problem>,
}

#[derive(Serialize)]
pub(crate) struct Lesson {
    pub(crate) id: String,
    /// The same for the same mistake in any commit.
    pub(crate) key: String,
    pub(crate) form: Form,
    pub(crate) summary: String,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
    /// Why the draft gives advice, though a template would make the fix's edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) why_no_repair: Option<&'static str>,
    pub(crate) instances: Vec<Spot>,
    /// The other occurrences, which the fix missed.
    pub(crate) siblings: Vec<Spot>,
    pub(crate) one_off: bool,
    pub(crate) home: Home,
    /// The rule, the linter's check or the guidance file.
    pub(crate) target: Option<String>,
    pub(crate) why: String,
    pub(crate) reach: Reach,
    pub(crate) why_reach: String,
    pub(crate) did_not_hold: Vec<MissedGuard>,
    pub(crate) files: Vec<Written>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Home {
    Nowhere,
    Rule,
    Linter,
    Skill,
    Template,
    Instructions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Reach {
    Shared,
    Local,
}

/// A rule or a piece of guidance that was meant to prevent the mistake.
#[derive(Clone, Serialize)]
pub(crate) struct MissedGuard {
    /// A rule's id, or a guidance file.
    pub(crate) source: String,
    pub(crate) cause: Cause,
    pub(crate) detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    OutOfScope,
    OnlyAWarning,
    OnTrial,
    Suppressed,
    Baselined,
    SwitchedOff,
    TooNarrow,
    CameLater,
    NotEnforced,
    Removed,
    ProseAlone,
    NeverRead,
    ReadNotFollowed,
}

impl Cause {
    /// Whether the guard is a rule which is still there to be fixed.
    pub(super) fn is_of_a_rule(self) -> bool {
        !matches!(self, Self::Removed | Self::ProseAlone | Self::NeverRead | Self::ReadNotFollowed)
    }
}

/// A place in the code, with its text as it may be shown.
#[derive(Clone, Serialize)]
pub(crate) struct Spot {
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) text: String,
    /// What the fix made of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) became: Option<String>,
    #[serde(skip)]
    pub(super) span: Span,
}

impl Spot {
    pub(super) fn new(path: &str, source: &Source, span: Span) -> Self {
        let (line, text) = (source.position(span.start).line, excerpt(source, &span));
        Self { path: path.to_owned(), line, text, became: None, span }
    }

    pub(super) fn of(finding: &Finding, source: &Source) -> Self {
        Self::new(&finding.path, source, finding.location.span.clone())
    }

    /// A whole file.
    pub(super) fn file(path: &str, text: String) -> Self {
        Self { path: path.to_owned(), line: 1, text, became: None, span: 0..usize::MAX }
    }
}

pub(super) fn excerpt(source: &Source, span: &Span) -> String {
    let line = source.lines_around(span.start..span.start);
    let start = line.start.max(span.start.saturating_sub(MAX_EXCERPT_CHARS / 2));
    let end = line.end.min(span.start + 4 * MAX_EXCERPT_CHARS);
    words::one_line(&source.shown(start..end), MAX_EXCERPT_CHARS)
}

/// A file for the folder of drafts.
#[derive(Serialize)]
pub(crate) struct Written {
    pub(crate) kind: FileKind,
    pub(crate) path: String,
    #[serde(skip)]
    pub(crate) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FileKind {
    Rule,
    Brief,
    RegressionCase,
}
