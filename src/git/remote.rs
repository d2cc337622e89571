//! Makes and pushes branches from a bare repository of its own, which borrows the clone's objects.
//!
//! So nothing in the clone changes, and none of its settings, such as `url.insteadOf`, can lead the
//! token elsewhere.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use base64::Engine;

use super::{Git, GitError};

const AUTHOR: [&str; 2] = ["goldsweep", "goldsweep@goldsweep.invalid"];
const STALL_SECONDS: &str = "60";

pub(crate) struct Remote {
    folder: PathBuf,
    borrowed_objects: String,
    url: String,
    credentials: String,
}

/// A branch on the remote.
pub(crate) struct Branch {
    pub(crate) tip: String,
    /// Everything that it adds to the base was written and committed by goldsweep.
    pub(crate) is_ours: bool,
    pub(crate) message: String,
}

impl Remote {
    /// `folder` is an empty one, which lives as long as this.
    pub(crate) fn new(git: &Git, folder: &Path, url: &str, token: &str) -> Result<Self, GitError> {
        let ask = |args: &[&str]| {
            git.run(args).map(|output| String::from_utf8_lossy(&output).trim().to_owned())
        };
        let remote = Self {
            folder: folder.to_owned(),
            borrowed_objects: ask(&[
                "rev-parse",
                "--path-format=absolute",
                "--git-path",
                "objects",
            ])?,
            url: url.to_owned(),
            credentials: base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{token}")),
        };
        let format = format!("--object-format={}", ask(&["rev-parse", "--show-object-format"])?);
        remote.run(&["init", "--quiet", "--bare", "--template=", &format], &[])?;
        Ok(remote)
    }

    /// The branches whose names start with `prefix`. `None` if `base` there lacks the commit `head`.
    pub(crate) fn branches(
        &self,
        base: &str,
        head: &str,
        prefix: &str,
    ) -> Result<Option<BTreeMap<String, Branch>>, GitError> {
        self.run(&["update-ref", "refs/checked-out", head], &[])?;
        let refspecs = [
            format!("+refs/heads/{base}:refs/base"),
            format!("+refs/heads/{prefix}*:refs/heads/{prefix}*"),
        ];
        self.run(&["fetch", "--quiet", "--no-tags", &self.url, &refspecs[0], &refspecs[1]], &[])?;
        if self.run(&["merge-base", "--is-ancestor", head, "refs/base"], &[]).is_err() {
            return Ok(None);
        }
        let mut branches = BTreeMap::new();
        for line in self
            .run(
                &["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"],
                &[],
            )?
            .lines()
        {
            let Some((tip, name)) = line.split_once(' ') else { continue };
            let people = self.run(&["log", "--format=%ae%n%ce", tip, "^refs/base"], &[])?;
            let message = self.run(&["log", "-1", "--format=%B", tip], &[])?;
            let is_ours = people.lines().all(|address| address == AUTHOR[1]);
            // A branch that has been merged holds nothing, whatever its last commit says.
            let message = if people.is_empty() { String::new() } else { message };
            branches.insert(name.to_owned(), Branch { tip: tip.to_owned(), is_ours, message });
        }
        Ok(Some(branches))
    }

    /// A commit of `patch` on `parent`.
    pub(crate) fn commit(
        &self,
        parent: &str,
        patch: &[u8],
        message: &str,
    ) -> Result<String, GitError> {
        self.run(&["read-tree", parent], &[])?;
        self.run(&["apply", "--cached", "--whitespace=nowarn"], patch)?;
        let tree = self.run(&["write-tree"], &[])?;
        self.run(&["commit-tree", "--no-gpg-sign", "-p", parent, &tree], message.as_bytes())
    }

    /// Sets the branch to `commit`, or deletes it, only if it is still at `expected`.
    pub(crate) fn push(
        &self,
        branch: &str,
        expected: Option<&str>,
        commit: Option<&str>,
    ) -> Result<(), GitError> {
        let lease =
            format!("--force-with-lease=refs/heads/{branch}:{}", expected.unwrap_or_default());
        let refspec = format!("{}:refs/heads/{branch}", commit.unwrap_or_default());
        self.run(&["push", "--quiet", &lease, &self.url, &refspec], &[]).map(drop)
    }

    fn run(&self, args: &[&str], input: &[u8]) -> Result<String, GitError> {
        let mut command = super::program();
        for (name, _) in std::env::vars_os() {
            if name
                .to_str()
                .is_some_and(|name| name.starts_with("GIT_") && !name.starts_with("GIT_SSL"))
            {
                command.env_remove(name);
            }
        }
        // The token goes by the environment, since other users can read a program's arguments.
        let settings = [
            (
                &*format!("http.{}.extraHeader", self.url),
                &*format!("Authorization: Basic {}", self.credentials),
            ),
            ("http.followRedirects", "false"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", STALL_SECONDS),
            ("credential.helper", ""),
            ("core.hooksPath", "/dev/null"),
            ("maintenance.auto", "false"),
            ("gc.auto", "0"),
        ];
        for (index, (key, value)) in settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", settings.len().to_string()).env("GIT_TERMINAL_PROMPT", "0");
        command
            .env("GIT_DIR", &self.folder)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.borrowed_objects);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), AUTHOR[0])
                .env(format!("GIT_{role}_EMAIL"), AUTHOR[1]);
        }
        command.current_dir(&self.folder).args(args);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // If git stops reading, its own message says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
        let output = child.wait_with_output()?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().replace(&self.credentials, "***");
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => {
                Err(GitError::Failed { command: args[0].to_owned(), stderr: text(&output.stderr) })
            }
        }
    }
}
