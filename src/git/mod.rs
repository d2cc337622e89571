//! The only calls to the `git` program.
//!
//! A scanned repository is untrusted, so every call turns off the settings through which it could
//! make git run a program, write, or use the network.

mod blobs;
mod branches;
mod bulk;
mod changes;
mod compare;
mod conversion;
mod download;
mod listing;
mod log;
mod mainline;
mod merges;
mod objects;
mod pending;
mod people;
mod reflog;
mod remote;
mod search;
mod timeline;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub(crate) use blobs::{BlobError, Blobs};
pub(crate) use branches::{Branch, PATCH_TRAILER};
pub(crate) use changes::Step;
pub(crate) use compare::BaseError;
pub(crate) use download::{Download, DownloadError, Offered};
pub(crate) use listing::{Listed, Mode};
pub(crate) use log::{ChangedFile, Logged, Version, Walk};
pub(crate) use mainline::Landed;
pub(crate) use merges::Merged;
pub(crate) use objects::{Absent, Item, Objects};
pub(crate) use remote::Remote;
pub(crate) use timeline::{Commit, Timeline};

use crate::finding::{Problem, ProblemKind};
use crate::source::{RelPath, words};

const MAX_PATHSPECS: usize = 256;
/// Half of what a command line takes on Windows.
const MAX_PATHSPECS_LEN: usize = 16 << 10;
const MAX_MESSAGE_CHARS: usize = 600;

#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("cannot run git: {0}")]
    Spawn(#[from] std::io::Error),
    #[error("git {command} failed: {stderr}")]
    Failed { command: String, stderr: String },
    #[error("git cannot read {0}")]
    Unreadable(String),
}

impl GitError {
    pub(crate) fn help(&self) -> &'static str {
        match self {
            Self::Spawn(_) => "Install git, and put it on PATH.",
            Self::Failed { .. } => "Check that git can read this repository.",
            Self::Unreadable(_) => "Run `git fsck`, or clone the repository again.",
        }
    }
}

impl From<GitError> for Problem {
    fn from(error: GitError) -> Self {
        let cause = words::one_line(&error.to_string(), MAX_MESSAGE_CHARS);
        let message = format!("{}. {}", cause.trim_end_matches('.'), error.help());
        Self::general(ProblemKind::GitUnavailable, message)
    }
}

/// A git work tree, seen from the folder that is goldsweep's root.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    top: PathBuf,
    /// The root's path below `top`: empty, or ending in `/`.
    prefix: String,
}

impl Git {
    /// The repository that holds `root`, found without starting git.
    pub(crate) fn containing(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| is_top_level(folder))?;
        let below = RelPath::from_native(root.strip_prefix(top).ok()?);
        Some(Self {
            top: top.to_owned(),
            prefix: if below.is_empty() { String::new() } else { format!("{below}/") },
        })
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    pub(crate) fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Turns a path that git printed into a root-relative one, if it lies under the root.
    fn below_root(&self, path: &[u8]) -> Option<RelPath> {
        let rest = path.strip_prefix(self.prefix.as_bytes())?;
        // Git checks names as it adds or checks out files, but lists whatever an index or a tree holds.
        let is_separator = |byte: &u8| *byte == b'/' || (cfg!(windows) && b"\\:".contains(byte));
        let is_name = |part: &[u8]| {
            !matches!(part, b"" | b"." | b"..") && !part.eq_ignore_ascii_case(b".git")
        };
        rest.split(is_separator).all(is_name).then(|| RelPath::from_bytes(rest))
    }

    fn pathspec(&self) -> &str {
        if self.prefix.is_empty() { "." } else { &self.prefix }
    }

    /// Covers at least `paths`. Git matches each name against each pathspec, so many stand for all.
    fn pathspecs(&self, paths: &[RelPath]) -> Vec<String> {
        // Git may spell other names otherwise than the file system does.
        let is_plain = |path: &RelPath| !path.is_empty() && path.is_ascii();
        let len: usize = paths.iter().map(|path| self.prefix.len() + path.len() + 3).sum();
        match paths.len() <= MAX_PATHSPECS && len <= MAX_PATHSPECS_LEN && paths.iter().all(is_plain)
        {
            true => paths.iter().map(|path| format!("{}{path}", self.prefix)).collect(),
            false => vec![self.pathspec().to_owned()],
        }
    }

    fn command(&self) -> Command {
        let mut command = program();
        command.current_dir(&self.top).stdin(Stdio::null());
        command.args(["--no-pager", "--literal-pathspecs"]);
        for setting in [
            "core.fsmonitor=false",
            "core.hooksPath=/dev/null",
            "core.quotePath=false",
            "log.showSignature=false",
            "protocol.allow=never",
        ] {
            command.args(["-c", setting]);
        }
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        // `ask` tells a complaint by its English prefix.
        command.env("LC_ALL", "C");
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        // Inside a hook these describe the hook's repository, which may not be this one.
        command.env_remove("GIT_DIR").env_remove("GIT_PREFIX");
        // Not its full path: Git for Windows does not know the long form that a canonical one has.
        command.env("GIT_WORK_TREE", ".");
        if !self.holds_current_dir() {
            command.env_remove("GIT_INDEX_FILE");
        }
        command
    }

    fn holds_current_dir(&self) -> bool {
        let current = std::env::current_dir().and_then(std::fs::canonicalize).ok();
        current.and_then(|dir| Self::containing(&dir)).is_some_and(|git| git.top == self.top)
    }

    /// Runs git at the top level and returns its standard output.
    fn run<S: AsRef<OsStr>>(&self, args: &[S]) -> Result<Vec<u8>, GitError> {
        finish(self.command(), args)
    }

    /// For a command whose exit code 1, without a complaint, means "no" or "none".
    fn ask(&self, args: &[&str]) -> Result<Option<Vec<u8>>, GitError> {
        let output = self.command().args(args).output()?;
        let mut lines = output.stderr.split(|&byte| byte == b'\n');
        let is_no =
            output.status.code() == Some(1) && !lines.any(|line| line.starts_with(b"error:"));
        if is_no { Ok(None) } else { stdout_of(output, args).map(Some) }
    }

    /// The first line that [`Git::ask`] gives.
    fn line(&self, args: &[&str]) -> Result<Option<String>, GitError> {
        let output = self.ask(args)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&output).lines().next().map(str::to_owned))
    }
}

/// Git runs in the repository, where a relative entry of `PATH` would find the repository's own `git`.
fn program() -> Command {
    let mut command = Command::new("git");
    let path = std::env::var_os("PATH").unwrap_or_default();
    let (absolute, relative): (Vec<_>, Vec<_>) =
        std::env::split_paths(&path).partition(|folder| folder.is_absolute());
    if !relative.is_empty() {
        match std::env::join_paths(absolute).ok().filter(|path| !path.is_empty()) {
            Some(path) => command.env("PATH", path),
            None => command.env_remove("PATH"),
        };
    }
    command
}

fn finish<S: AsRef<OsStr>>(mut command: Command, args: &[S]) -> Result<Vec<u8>, GitError> {
    stdout_of(command.args(args).output()?, args)
}

fn stdout_of<S: AsRef<OsStr>>(output: Output, args: &[S]) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let command = args.first().map(|arg| arg.as_ref().to_string_lossy());
    Err(GitError::Failed {
        command: command.unwrap_or_default().into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    })
}

/// Whether `folder` is the top of a repository, a submodule or a linked work tree.
pub(crate) fn is_top_level(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").exists()
}

/// Whether the canonical path `real` is below `root`, and none of git's own files, which hold
/// credentials and name programs.
pub(crate) fn is_in_work_tree(root: &Path, real: &Path) -> bool {
    real.strip_prefix(root)
        .is_ok_and(|inside| !inside.iter().any(|part| part.eq_ignore_ascii_case(".git")))
}

/// The fields of output that git ends with NUL under `-z`.
fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}
