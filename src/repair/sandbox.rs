//! Runs a repository's own commands in an exported copy, without git state or credentials.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::Rewrite;
use super::job::Job;
use crate::source::{RelPath, secrets, words};
use crate::store::{Scratch, WriteError};
use crate::tree::{self, Kind, Tree};

/// Variables with one of these in their names are withheld.
const WITHHELD: &[&str] =
    &["TOKEN", "SECRET", "PASSWORD", "CREDENTIAL", "_KEY", "ASKPASS", "SSH_AUTH", "_PAT"];
/// As are these: git's state, and the files through which a step of a workflow affects the next.
const WITHHELD_PREFIXES: &[&str] = &["GIT_", "GITHUB_", "GITEA_", "ACTIONS_", "GOLDSWEEP_"];
const OUTPUT_LINES: usize = 15;

pub(crate) struct Sandbox<'a> {
    tree: &'a Tree,
    scratch: Scratch,
    timeout: Duration,
}

/// How a command failed.
pub(crate) struct Failed {
    pub(crate) reason: String,
    /// The end of what it printed.
    pub(crate) output: String,
}

impl<'a> Sandbox<'a> {
    pub(crate) fn new(tree: &'a Tree, timeout: Duration) -> Result<Self, WriteError> {
        Ok(Self { tree, scratch: Scratch::new()?, timeout })
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().join("copy")
    }

    /// Makes the copy hold the tree with `files` rewritten. What commands built stays.
    pub(crate) fn hold(&self, files: &BTreeMap<RelPath, Rewrite>) -> Result<(), WriteError> {
        let folder = self.folder();
        for entry in self.tree.entries() {
            let path = entry.path.under(&folder);
            let original = self.tree.folder().map(|root| entry.path.under(root));
            match (&entry.kind, files.get(&entry.path)) {
                (_, Some(rewrite)) => self.scratch.put(&path, &rewrite.new, original.as_deref())?,
                (Kind::Link(target), _) => self.scratch.link(&path, target)?,
                _ => {
                    if let Ok(bytes) = self.tree.read(entry, u64::MAX) {
                        self.scratch.put(&path, &bytes, original.as_deref())?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Runs `line` through the shell.
    pub(crate) fn run(&self, line: &str) -> Result<(), Failed> {
        let failed =
            |reason: String| Failed { reason: format!("`{line}` {reason}"), output: String::new() };
        let (log, log_path) =
            self.scratch.log().map_err(|it| failed(format!("was not run: {it}")))?;
        let mut command = self.command(line);
        let job = log.try_clone().and_then(|copy| Job::start(command.stdout(copy).stderr(log)));
        let mut job = job.map_err(|error| failed(format!("did not start: {error}")))?;
        let deadline = Instant::now() + self.timeout;
        while Instant::now() < deadline && job.status().is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
        let status = job.status();
        drop(job);
        let reason = match status {
            Some(status) if status.success() => return Ok(()),
            Some(status) => format!("failed ({status})"),
            None => format!("took more than {} seconds", self.timeout.as_secs()),
        };
        let printed = tree::read_file(&log_path, 64 << 20).unwrap_or_default();
        let printed =
            String::from_utf8_lossy(&printed).replace(&*self.folder().to_string_lossy(), ".");
        let mut lines: Vec<_> = printed
            .lines()
            .rev()
            .take(OUTPUT_LINES)
            .map(|it| words::one_line(&secrets::mask(it), 200))
            .collect();
        lines.reverse();
        Err(Failed { output: lines.join("\n"), ..failed(reason) })
    }

    fn command(&self, line: &str) -> Command {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        let mut command = Command::new(shell);
        command.args([flag, line]).current_dir(self.folder()).stdin(Stdio::null()).env_clear();
        let is_withheld = |name: &str| {
            let name = name.to_uppercase();
            WITHHELD.iter().any(|it| name.contains(it) && !name.ends_with("PATH"))
                || WITHHELD_PREFIXES.iter().any(|it| name.starts_with(it))
        };
        let (withheld, passed): (Vec<_>, Vec<_>) =
            std::env::vars_os().partition(|it| is_withheld(&it.0.to_string_lossy()));
        let tokens = withheld
            .iter()
            .filter(|it| it.0.to_string_lossy().contains("TOKEN") && it.1.len() >= 8);
        let holds_token = |value: &std::ffi::OsStr| {
            tokens.clone().any(|it| value.to_string_lossy().contains(&*it.1.to_string_lossy()))
        };
        command.envs(passed.iter().filter(|it| !holds_token(&it.1)).cloned());
        command.env("GIT_CEILING_DIRECTORIES", self.scratch.path()).env("PWD", self.folder());
        // Python would take a compiled file for current when a patch keeps the size within a second.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }
}
