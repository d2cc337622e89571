//! What could not be checked. Unchecked is never clean, so every format names these.

use serde::{Deserialize, Serialize};

use crate::source::RelPath;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Problem {
    /// `None` when the problem concerns the whole run.
    pub(crate) path: Option<RelPath>,
    pub(crate) kind: ProblemKind,
    pub(crate) message: String,
}

impl Problem {
    pub(crate) fn at(path: &RelPath, kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { path: Some(path.clone()), kind, message: message.into() }
    }

    pub(crate) fn general(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { path: None, kind, message: message.into() }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ProblemKind {
    Unreadable,
    Unwritable,
    TooLarge,
    OverLimit,
    InternalError,
    SyntaxError,
    NotFollowed,
    NotAFile,
    NothingToCheck,
    GitUnavailable,
    LimitedHistory,
    /// A fact about the repository, on which some verdict depends, could not be established.
    Undetermined,

    NoDiff,
    NoBasePolicy,
    OwnerFailed,
    OwnerNotAsked,
    /// Left out on a guess, such as by the name of its folder.
    Skipped,
    /// A rule names a file of a kind that it cannot read.
    NotRead,
    /// The file that a rule takes its symbol from is gone, or lacks the name.
    MissingSymbol,
    /// An import leads to no known file, and could lead where a rule forbids.
    UnresolvedImport,
}

impl ProblemKind {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// Whether another run on the same files could be free of it.
    pub(crate) fn may_pass(self) -> bool {
        self.fails_run() || self == Self::LimitedHistory
    }

    /// Whether the job was left undone, which is exit code 2.
    pub(crate) fn fails_run(self) -> bool {
        matches!(
            self,
            Self::Unreadable
                | Self::Unwritable
                | Self::TooLarge
                | Self::OverLimit
                | Self::InternalError
                | Self::GitUnavailable
                | Self::OwnerFailed
                | Self::MissingSymbol
        )
    }
}
