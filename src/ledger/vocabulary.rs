//! The values that fields take. They are Orchestra's, with a few more.

pub(crate) const SEVERITIES: &[&str] = &["high", "medium", "low"];
pub(crate) const CATEGORIES: &[&str] =
    &["gap", "error", "unsupported", "inconsistent", "unclear", "scope", "infeasible", "other"];
/// The category of a finding against a rule, and not against the work.
pub(crate) const FALSE_ALARM: &str = "false-alarm";
/// The skill of a finding that no guidance should have prevented.
pub(crate) const NO_SKILL: &str = "none";
pub(crate) const OUTCOMES: &[&str] = &["fixed", "deferred", "overridden"];
pub(crate) const PROPOSAL_KINDS: &[&str] =
    &["concept", "tool", "project", "trial", "removal", "restore"];
pub(crate) const DECISIONS: &[&str] = &["accepted", "rejected", "kept", "reverted"];
