//! One tool on trial as the owner of one rule.

use super::probe::{Aim, Bench, Probe};
use super::snippet::Snippet;
use crate::repo::Unknown;

/// Why no tool can own a rule with `allow = false`.
pub(crate) const REFUSES_ALLOWS: &str =
    "The rule refuses inline allows, and a comment can switch off a tool's check.";

/// What a tool answered about a rule.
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

pub(super) struct Trial<'a> {
    pub(super) bench: Bench<'a>,
    /// The files that examples are put into.
    pub(super) hosts: Vec<&'a str>,
    /// One of those for each part of the scope.
    pub(super) leaders: Vec<&'a str>,
    pub(super) bad: Vec<Snippet>,
}

impl Trial<'_> {
    pub(super) fn try_out(
        &self,
        snippet: &Snippet,
        hosts: &[&str],
        aim: Aim,
    ) -> Result<Vec<Probe>, Answer> {
        self.bench.try_out(snippet, hosts, aim).map_err(Answer::Failed)
    }
}
