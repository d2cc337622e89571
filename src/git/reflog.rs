//! Where HEAD has been in this work tree.

use super::{Git, GitError};

/// No turn of an agent moves HEAD more often.
const MAX_MOVES: &str = "--max-count=200";

pub(crate) struct Move {
    /// The commit at which HEAD arrived.
    pub(crate) to: String,
    /// In seconds since 1970.
    pub(crate) time: u64,
    /// It made that commit, and did not fetch or find it.
    pub(crate) is_commit: bool,
}

impl Git {
    /// Newest first. None where git keeps no such log.
    pub(crate) fn moves_of_head(&self) -> Result<Vec<Move>, GitError> {
        let args = [
            "log",
            "--walk-reflogs",
            MAX_MOVES,
            "--date=unix",
            "--format=%H %gd %gs",
            "HEAD",
            "--",
        ];
        let output = self.run(&args)?;
        let read = |line: &str| {
            let (to, rest) = line.split_once(" HEAD@{")?;
            let (time, action) = rest.split_once('}')?;
            let is_commit =
                [" commit:", " commit (amend):"].iter().any(|it| action.starts_with(it));
            Some(Move { to: to.to_owned(), time: time.parse().ok()?, is_commit })
        };
        Ok(String::from_utf8_lossy(&output).lines().map_while(read).collect())
    }
}
