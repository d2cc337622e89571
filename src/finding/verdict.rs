//! What an audit concludes about one rule.

use serde::Serialize;

use super::Evidence;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verdict {
    pub(crate) rule: String,
    pub(crate) status: &'static str,
    /// `keep`, `retired`, or the name of the check that found the most pressing fault.
    pub(crate) verdict: String,
    pub(crate) strength: Option<Strength>,
    /// The rule's own findings today, baselined ones included.
    pub(crate) findings: usize,
    pub(crate) suppressed: usize,
    pub(crate) evidence: Vec<Evidence>,
}

impl Verdict {
    /// `redundant (proved)`.
    pub(crate) fn label(&self) -> String {
        let strength =
            self.strength.map(|strength| format!(" ({})", strength.name())).unwrap_or_default();
        format!("{}{strength}", self.verdict)
    }
}

/// How well it is known that something else enforces a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Strength {
    Unknown,
    Observed,
    Proved,
}

impl Strength {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}
