//! Fetches and pushes branches, with a bare repository of its own, which borrows the clone's objects.
//!
//! So nothing in the clone changes, and none of its settings, such as `url.insteadOf`, can lead the
//! token elsewhere.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use base64::Engine;

use super::{Git, GitError};

pub(super) const AUTHOR: [&str; 2] = ["goldsweep", "goldsweep@goldsweep.invalid"];
const STALL_SECONDS: &str = "60";

pub(crate) struct Remote {
    folder: PathBuf,
    borrowed_objects: String,
    url: String,
    credentials: String,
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

    pub(super) fn fetch(&self, [first, second]: [&str; 2]) -> Result<(), GitError> {
        self.run(&["fetch", "--quiet", "--no-tags", &self.url, first, second], &[]).map(drop)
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

    pub(super) fn run(&self, args: &[&str], input: &[u8]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.output(args, input)?).trim().to_owned())
    }

    pub(super) fn output(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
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
        if output.status.success() {
            return Ok(output.stdout);
        }
        let stderr =
            String::from_utf8_lossy(&output.stderr).trim().replace(&self.credentials, "***");
        Err(GitError::Failed { command: args[0].to_owned(), stderr })
    }
}
