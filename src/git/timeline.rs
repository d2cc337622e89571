//! The first-parent chain of a commit, read only as far back as it is needed.

use std::io::{self, BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Stdio};

use jiff::civil::Date;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Git, GitError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub(crate) id: String,
    pub(crate) seconds: i64,
}

impl Commit {
    pub(crate) fn day(&self) -> Date {
        let time = jiff::Timestamp::from_second(self.seconds).unwrap_or_default();
        jiff::tz::Offset::UTC.to_datetime(time).date()
    }
}

impl std::fmt::Display for Commit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.10} ({})", self.id, self.day())
    }
}

pub(crate) struct Timeline(Mutex<Reader>);

struct Reader {
    commits: Vec<Commit>,
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Timeline {
    /// `head` is a commit's id.
    pub(crate) fn new(git: &Git, head: &str) -> Result<Self, GitError> {
        let mut command = git.command();
        command.args(["rev-list", "--first-parent", "--timestamp", head, "--"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let stdout = child.stdout.take().ok_or_else(|| io::Error::other("git has no pipes"))?;
        let lines = BufReader::new(stdout).lines();
        Ok(Self(Mutex::new(Reader { commits: Vec::new(), child, lines })))
    }

    /// The commit `age` steps before the head; `None` past the first.
    pub(crate) fn get(&self, age: usize) -> Result<Option<Commit>, GitError> {
        let reader = &mut *self.0.lock();
        while reader.commits.len() <= age {
            let line = reader.lines.next().transpose()?;
            match line.as_deref().and_then(parse_commit) {
                Some(commit) => reader.commits.push(commit),
                None if line.is_none() && reader.child.wait()?.success() => return Ok(None),
                None => return Err(GitError::Unreadable("a commit of this branch".to_owned())),
            }
        }
        Ok(reader.commits.get(age).cloned())
    }

    /// Reads the whole chain.
    pub(crate) fn count(&self) -> Result<usize, GitError> {
        self.get(usize::MAX)?;
        Ok(self.0.lock().commits.len())
    }
}

fn parse_commit(line: &str) -> Option<Commit> {
    let (seconds, id) = line.split_once(' ')?;
    Some(Commit { id: id.to_owned(), seconds: seconds.parse().ok()? })
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
