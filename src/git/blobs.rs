//! Reads stored files through a long-lived `git cat-file --batch` for each thread that asks.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use parking_lot::Mutex;

use super::Git;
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
    git: Git,
    idle: Mutex<Vec<Batch>>,
}

impl Blobs {
    pub(crate) fn new(git: &Git) -> Self {
        Self { git: git.clone(), idle: Mutex::default() }
    }

    pub(crate) fn read(&self, object: &str, max_size: u64) -> Result<Vec<u8>, BlobError> {
        let idle = || self.idle.lock();
        let batch = idle().pop();
        let mut batch = batch.map_or_else(|| Batch::start(&self.git), Ok)?;
        let bytes = batch.read(object, max_size);
        // After most errors the stream is in mid-answer, so the process is not used again.
        if bytes.is_ok()
            || matches!(&bytes, Err(BlobError::Io(it)) if it.kind() == ErrorKind::NotFound)
        {
            idle().push(batch);
        }
        bytes
    }
}

#[derive(Debug)]
struct Batch {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn start(git: &Git) -> io::Result<Self> {
        let mut command = git.command();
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
            let kind =
                if header.is_empty() { ErrorKind::UnexpectedEof } else { ErrorKind::NotFound };
            io::Error::new(
                kind,
                format!(
                    "this clone lacks the object {object}; fetch it, or clone without --filter"
                ),
            )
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
