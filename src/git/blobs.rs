//! Reads stored files through one long-lived `git cat-file --batch`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Repo;
use crate::source::SNIFF_LEN;

#[derive(Debug)]
pub(crate) enum BlobError {
    /// Carries the first bytes, which tell a binary file from a text file.
    TooLarge {
        size: u64,
        head: Vec<u8>,
    },
    Io(io::Error),
}

impl From<io::Error> for BlobError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

#[derive(Debug)]
pub(crate) struct Blobs {
    repo: Repo,
    batch: Mutex<Option<Batch>>,
}

impl Blobs {
    pub(crate) fn new(repo: &Repo) -> Self {
        Self { repo: repo.clone(), batch: Mutex::new(None) }
    }

    pub(crate) fn read(&self, object: &str, max_size: u64) -> Result<Vec<u8>, BlobError> {
        let mut slot = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        let mut batch = match slot.take() {
            Some(batch) => batch,
            None => Batch::start(&self.repo)?,
        };
        // After an error the stream is in mid-answer, so the process is not used again.
        let bytes = batch.read(object, max_size)?;
        *slot = Some(batch);
        Ok(bytes)
    }
}

#[derive(Debug)]
struct Batch {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn start(repo: &Repo) -> io::Result<Self> {
        let mut command = repo.command();
        command.args(["cat-file", "--batch"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.ok_or_else(|| io::Error::other("git has no pipes"))?;
        Ok(Self { child, requests, answers: BufReader::new(answers) })
    }

    fn read(&mut self, object: &str, max_size: u64) -> Result<Vec<u8>, BlobError> {
        self.requests.write_all(format!("{object}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| {
            io::Error::other(format!(
                "this clone lacks the object {object}; fetch it, or clone without --filter"
            ))
        })?;
        let mut bytes = Vec::new();
        if size > max_size {
            self.answers.by_ref().take(size.min(SNIFF_LEN as u64)).read_to_end(&mut bytes)?;
            return Err(BlobError::TooLarge { size, head: bytes });
        }
        self.answers.by_ref().take(size).read_to_end(&mut bytes)?;
        self.answers.read_exact(&mut [0])?;
        Ok(bytes)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
