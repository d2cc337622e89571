//! What a sweep could not check.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::finding::Problem;
use crate::report::problem_line;

/// Stored in `candidates.json`, where the run that publishes looks for it.
const NOT_VERIFIED_TAG: &str = "problem[not-verified] ";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// One that `check` reports too.
    Scan(Problem),
    /// One that only a sweep meets.
    Planning(Problem),
    /// The commands fail without any patch, for this reason.
    NotVerified(String),
}

impl Gap {
    pub(crate) fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Scan(problem) | Self::Planning(problem) => Some(problem),
            Self::NotVerified(_) => None,
        }
    }

    /// From an entry of an earlier run's `problems`, without the output of its commands.
    pub(super) fn not_verified_in(stored: &str) -> Option<Self> {
        let reason = stored.strip_prefix(NOT_VERIFIED_TAG)?.lines().next()?;
        Some(Self::NotVerified(reason.to_owned()))
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scan(problem) | Self::Planning(problem) => out.write_str(&problem_line(problem)),
            Self::NotVerified(reason) => write!(out, "{NOT_VERIFIED_TAG}{reason}"),
        }
    }
}

impl Serialize for Gap {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::Gap;

    #[test]
    fn only_a_failed_control_run_is_taken_from_an_earlier_sweep() {
        for (stored, reason) in [
            ("problem[not-verified] `make` exits with 2", Some("`make` exits with 2")),
            ("problem[not-verified] it fails\nand prints this", Some("it fails")),
            ("problem[unreadable] a.ts: problem[not-verified] x", None),
            ("", None),
        ] {
            let expected = reason.map(|reason| Gap::NotVerified(reason.to_owned()));
            assert_eq!(Gap::not_verified_in(stored), expected, "{stored}");
        }
    }
}
