//! What an audit concludes about one rule.

use serde::Serialize;

use super::Evidence;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Verdict {
    pub(crate) rule: String,
    pub(crate) status: &'static str,
    /// `keep`, `retired`, `failing`, or the name of the check that found the most pressing fault.
    pub(crate) verdict: String,
    pub(crate) strength: Option<Strength>,
    pub(crate) basis: Option<Basis>,
    /// The rule's own findings today, baselined ones included.
    pub(crate) findings: usize,
    pub(crate) suppressed: usize,
    pub(crate) evidence: Vec<Evidence>,
}

impl Verdict {
    /// Of a rule that fails one of its own examples.
    pub(crate) const FAILING: &str = "failing";

    /// `redundant (proved)`.
    pub(crate) fn label(&self) -> String {
        let strength =
            self.strength.map(|strength| format!(" ({})", strength.word())).unwrap_or_default();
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
    /// By a trial of a tool. Scripts and stored identities know it as `proved`.
    #[serde(rename = "proved")]
    #[strum(serialize = "proved")]
    Tested,
    Proved,
}

/// What a retirement rests on, or would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Basis {
    Proof,
    Test,
    Word,
}

impl Strength {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// What people read.
    fn word(self) -> &'static str {
        if self == Self::Tested { "tested" } else { self.name() }
    }

    pub(crate) fn basis(self) -> Option<Basis> {
        match self {
            Self::Proved => Some(Basis::Proof),
            Self::Tested => Some(Basis::Test),
            Self::Unknown | Self::Observed => None,
        }
    }
}
