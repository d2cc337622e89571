//! What a tool answered about a rule.

use crate::repo::Unknown;

/// Why no tool can own a rule with `allow = false`.
pub(crate) const REFUSES_ALLOWS: &str =
    "The rule refuses inline allows, and a comment can switch off a tool's check.";

#[derive(Clone)]
pub(crate) enum Answer {
    Covers {
        checks: Vec<String>,
        evidence: Vec<String>,
    },
    /// The compiler rejects these deleted symbols.
    Rejects {
        symbols: Vec<String>,
        evidence: Vec<String>,
    },
    /// Why it does not cover the rule.
    Misses(String),
    /// It misses as a linter, and whether it owns the rule as the build is unknown.
    MayReject {
        miss: String,
        cause: Unknown,
    },
    /// Why it could not be asked.
    Failed(String),
}
