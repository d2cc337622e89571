//! Yes, no, or unknown with its cause.

use crate::finding::{Problem, ProblemKind};
use crate::git::GitError;
use crate::source::RelPath;
use crate::tree::ReadError;

/// An unknown is no "no": whoever needs the answer reports it as a problem, and caches nothing.
pub(crate) type Answer<T> = Result<T, Unknown>;

/// Why a question about the repository has no answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) struct Unknown(pub(crate) Problem);

impl Unknown {
    /// The file says something that cannot be made out, such as a manifest that does not parse.
    pub(crate) fn at(path: &RelPath, cause: impl Into<String>) -> Self {
        Self(Problem::at(path, ProblemKind::Undetermined, cause))
    }

    /// The file that holds the answer is tracked, but not on disk.
    pub(crate) fn sparse(path: &RelPath) -> Self {
        Self::at(path, "what depends on it was not checked: the sparse checkout leaves it out")
    }

    /// The file that holds the answer could not be read.
    pub(crate) fn unread(path: &RelPath, error: &ReadError) -> Self {
        let kind = match error {
            ReadError::Io(_) => ProblemKind::Unreadable,
            _ => ProblemKind::Undetermined,
        };
        Self(Problem::at(path, kind, format!("what depends on it was not checked: {error}")))
    }
}

impl From<GitError> for Unknown {
    fn from(error: GitError) -> Self {
        Self(error.into())
    }
}

impl From<Unknown> for Problem {
    fn from(unknown: Unknown) -> Self {
        unknown.0
    }
}
