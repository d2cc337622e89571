//! Why a command could not do its job.

use crate::forge::ForgeError;
use crate::git::GitError;
use crate::ledger::LedgerError;
use crate::rule::LoadError;
use crate::store::WriteError;

#[derive(Debug)]
pub(crate) struct Failure(pub(crate) Vec<LoadError>);

impl Failure {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self(vec![LoadError::general(message, help)])
    }

    pub(crate) fn first_message(&self) -> &str {
        self.0.first().map_or("", |error| &error.message)
    }
}

impl From<Vec<LoadError>> for Failure {
    fn from(errors: Vec<LoadError>) -> Self {
        Self(errors)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self(vec![error])
    }
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        Self::new(error.to_string(), "Check the path, its permissions and the free space.")
    }
}

impl From<GitError> for Failure {
    fn from(error: GitError) -> Self {
        Self::new(error.to_string(), error.help())
    }
}

impl From<LedgerError> for Failure {
    fn from(error: LedgerError) -> Self {
        match error {
            LedgerError::Write(error) => error.into(),
            LedgerError::Newer { .. } => Self::new(error.to_string(), "Upgrade goldsweep."),
            LedgerError::Read { .. } => {
                Self::new(error.to_string(), "Check the path and its permissions.")
            }
        }
    }
}

impl From<ForgeError> for Failure {
    fn from(error: ForgeError) -> Self {
        Self::new(
            error.to_string(),
            "Check the forge's address and kind, and that the token may write contents, pull requests and issues.",
        )
    }
}
