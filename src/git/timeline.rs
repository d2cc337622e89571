//! The first-parent chain of a commit, read only as far back as it is needed.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Git;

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
    source: Option<(Child, Lines<BufReader<ChildStdout>>)>,
}

impl Timeline {
    /// `head` is a commit's id.
    pub(crate) fn new(git: &Git, head: &str) -> Self {
        let mut command = git.command();
        command.args(["rev-list", "--first-parent", "--timestamp", head, "--"]);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok();
        let source = child.and_then(|mut child| {
            let lines = BufReader::new(child.stdout.take()?).lines();
            Some((child, lines))
        });
        Self(Mutex::new(Reader { commits: Vec::new(), source }))
    }

    /// The commit `age` steps before the head; `None` past the first.
    pub(crate) fn get(&self, age: usize) -> Option<Commit> {
        let reader = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while reader.commits.len() <= age {
            let line = reader.source.as_mut()?.1.next()?.ok()?;
            let (seconds, id) = line.split_once(' ')?;
            reader.commits.push(Commit { id: id.to_owned(), seconds: seconds.parse().ok()? });
        }
        reader.commits.get(age).cloned()
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.source {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
