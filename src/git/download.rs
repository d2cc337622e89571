//! Reads one folder of a repository that nobody has vouched for, through a bare repository of its own.
//!
//! Nothing is checked out, so no filter, hook or submodule of the pack can act. The user's own
//! settings apply, since they hold the credentials. Those of the scanned repository do not.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::{GitError, Mode, records};

const REMOTE: &str = "goldsweep-pack";
const FETCHED: &str = "refs/goldsweep/pack";
/// Each other transport is a program, which an address could choose.
const PROTOCOLS: [&str; 5] = ["file", "git", "http", "https", "ssh"];
/// The starts of the names of git's variables that say how to reach a host. Others may name another
/// repository, or have git print credentials.
const KEPT_VARIABLES: [&str; 7] =
    ["GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_CONFIG_", "GIT_HTTP", "GIT_PROXY", "GIT_EXEC_PATH"];
const MAX_LISTING: u64 = 1 << 20;
const MAX_COMPLAINT: u64 = 16 << 10;

#[derive(Debug)]
pub(crate) enum DownloadError {
    Git(GitError),
    TimedOut,
    TooLarge,
    TooManyFiles,
}

impl From<std::io::Error> for DownloadError {
    fn from(error: std::io::Error) -> Self {
        Self::Git(error.into())
    }
}

pub(crate) struct Download<'a> {
    /// An empty folder, which lives as long as this.
    pub(crate) folder: &'a Path,
    pub(crate) url: &'a str,
    /// The address holds a password, which a credential helper would keep.
    pub(crate) has_password: bool,
    /// Whether a person is there to answer git and ssh.
    pub(crate) may_prompt: bool,
    pub(crate) deadline: Instant,
    /// How much `folder` may come to hold.
    pub(crate) max_bytes: u64,
}

/// An entry as the repository has it. Its path may be anything.
pub(crate) struct Offered {
    pub(crate) path: String,
    pub(crate) mode: Mode,
    pub(crate) object: String,
}

impl Download<'_> {
    /// Fetches the commit that `reference` names, and returns its id. A server that can leave the
    /// files' content out does, so a pack may live in a large repository.
    pub(crate) fn commit(&self, reference: &str) -> Result<String, DownloadError> {
        let refspec = format!("{reference}:{FETCHED}");
        let tip = || self.fetch(&["--depth=1", REMOTE, &refspec], "");
        let says = |result: &Result<(), DownloadError>, text: &str| matches!(result, Err(DownloadError::Git(GitError::Failed { stderr, .. })) if stderr.contains(text));
        self.init("sha1")?;
        let mut fetched = tip();
        if says(&fetched, "mismatched algorithms") {
            self.init("sha256")?;
            fetched = tip();
        }
        // A server knows no short ids, and an old one gives no commit by its id at all.
        let is_id = reference.len() >= 4 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_unknown =
            ["couldn't find remote ref", "unadvertised"].iter().any(|it| says(&fetched, it));
        let name = if is_id && is_unknown {
            self.fetch(
                &[REMOTE, "refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*"],
                "",
            )?;
            reference
        } else {
            fetched.map(|()| FETCHED)?
        };
        let id = self.run(&["rev-parse", "--verify", &format!("{name}^{{commit}}")], "", 128)?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    }

    /// All that `commit` has at or below `path`.
    pub(crate) fn list(&self, commit: &str, path: &str) -> Result<Vec<Offered>, DownloadError> {
        let output = self.listing(&["ls-tree", "-r", "-z", commit, "--", path])?;
        let parse = |record| {
            let record = String::from_utf8_lossy(record);
            let (fields, path) = record.split_once('\t')?;
            let (mode, object) = (fields.split(' ').next()?, fields.rsplit(' ').next()?);
            Some(Offered { path: path.to_owned(), mode: Mode::of(mode), object: object.to_owned() })
        };
        Ok(records(&output).filter_map(parse).collect())
    }

    /// The content of `files`, which lie below `path`. It ends before the first that would take the
    /// sum past `max_bytes`.
    pub(crate) fn read(
        &self,
        commit: &str,
        path: &str,
        files: &[&Offered],
        max_bytes: u64,
    ) -> Result<Vec<Vec<u8>>, DownloadError> {
        let tree = format!("{commit}:{path}");
        let known = self.listing(&[
            "rev-list",
            "--objects",
            "--no-object-names",
            "--missing=print",
            &tree,
        ])?;
        let known = String::from_utf8_lossy(&known);
        let missing = known.lines().filter_map(|line| line.strip_prefix('?'));
        let missing: Vec<_> =
            missing.filter(|id| files.iter().any(|it| it.object == *id)).collect();
        if !missing.is_empty() {
            self.fetch(&["--stdin", REMOTE], &(missing.join("\n") + "\n"))?;
        }
        let ids: String = files.iter().map(|file| format!("{}\n", file.object)).collect();
        let headers = 2 * ids.len() as u64;
        let output = self.run(&["cat-file", "--batch"], &ids, max_bytes + headers)?;
        let (mut rest, mut contents, mut sum) = (&output[..], Vec::new(), 0);
        while let Some(end) = memchr::memchr(b'\n', rest) {
            let header = String::from_utf8_lossy(&rest[..end]);
            let size = header.split_once(" blob ").and_then(|(_, size)| size.parse::<u64>().ok());
            let size =
                size.ok_or_else(|| DownloadError::Git(GitError::Unreadable(header.to_string())))?;
            sum = size.saturating_add(sum);
            let after = &rest[end + 1..];
            let Some(content) = after.get(..size as usize).filter(|_| sum <= max_bytes) else {
                break;
            };
            contents.push(content.to_vec());
            rest = after.get(content.len() + 1..).unwrap_or_default();
        }
        Ok(contents)
    }

    fn init(&self, format: &str) -> Result<(), DownloadError> {
        let option = format!("--object-format={format}");
        self.run(&["init", "--quiet", "--bare", "--template=", &option, format], "", 0).map(drop)
    }

    /// The repository in use: the second exists only if the first would not do.
    fn repository(&self) -> &'static str {
        if self.folder.join("sha256").exists() { "sha256" } else { "sha1" }
    }

    fn fetch(&self, what: &[&str], input: &str) -> Result<(), DownloadError> {
        let options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.run(&[&["fetch", "--filter=blob:none"], &options[..], what].concat(), input, 0)
            .map(drop)
    }

    fn listing(&self, args: &[&str]) -> Result<Vec<u8>, DownloadError> {
        let output = self.run(args, "", MAX_LISTING)?;
        if output.len() as u64 > MAX_LISTING {
            Err(DownloadError::TooManyFiles)
        } else {
            Ok(output)
        }
    }

    /// The output, which is cut once it is longer than `max_output`.
    fn run(&self, args: &[&str], input: &str, max_output: u64) -> Result<Vec<u8>, DownloadError> {
        let mut command = self.command(args[0]);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let (stdin, input) = (child.stdin.take(), input.to_owned());
        // If git stops reading, its own message says why.
        std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let stdout = collect(child.stdout.take(), max_output + 1);
        let stderr = collect(child.stderr.take(), MAX_COMPLAINT);
        let has_succeeded = self.wait(&mut child).inspect_err(|_| {
            let _ = child.kill();
            let _ = child.wait();
        })?;
        let output = stdout.recv().unwrap_or_default();
        if has_succeeded || output.len() as u64 > max_output {
            return Ok(output);
        }
        // A shared ssh connection outlives git, and keeps this stream open.
        let stderr = stderr.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr).trim().to_owned();
        Err(DownloadError::Git(GitError::Failed { command: args[0].to_owned(), stderr }))
    }

    fn wait(&self, child: &mut Child) -> Result<bool, DownloadError> {
        loop {
            let status = child.try_wait()?;
            if size_of_folder(self.folder) > self.max_bytes {
                return Err(DownloadError::TooLarge);
            }
            match status {
                Some(status) => return Ok(status.success()),
                None if Instant::now() > self.deadline => return Err(DownloadError::TimedOut),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    fn command(&self, verb: &str) -> Command {
        let mut command = super::program();
        for (name, _) in std::env::vars_os() {
            let is_dropped = |name: &str| {
                name.starts_with("GIT_") && !KEPT_VARIABLES.iter().any(|it| name.starts_with(it))
            };
            if name.to_str().is_some_and(is_dropped) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.folder).env("LC_ALL", "C").env("GIT_NO_LAZY_FETCH", "1");
        if verb != "init" {
            command.env("GIT_DIR", self.repository());
        }
        let allowed = std::env::var("GIT_ALLOW_PROTOCOL").ok();
        let mut protocols = PROTOCOLS.to_vec();
        protocols.retain(|protocol| {
            verb == "fetch"
                && allowed.as_ref().is_none_or(|it| it.split(':').any(|it| it == *protocol))
        });
        protocols.push("none");
        command.env("GIT_ALLOW_PROTOCOL", protocols.join(":"));
        // By name, git writes no address into the folder. By the environment, other users see none.
        command.env("GOLDSWEEP_PACK_URL", self.url);
        command.arg(format!("--config-env=remote.{REMOTE}.url=GOLDSWEEP_PACK_URL"));
        let mut settings = vec![
            "core.hooksPath=/dev/null",
            "core.bigFileThreshold=1m",
            "fetch.unpackLimit=1",
            "fetch.negotiationAlgorithm=noop",
            "transfer.bundleURI=false",
            "maintenance.auto=false",
            "gc.auto=0",
        ];
        settings.extend(self.has_password.then_some("credential.helper="));
        if !self.may_prompt {
            command.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
            // This keeps ssh off the terminal, and leaves the user's own ssh command as it is.
            command.env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
        }
        command.args(settings.into_iter().flat_map(|setting| ["-c", setting]));
        command
    }
}

/// Reads at most `limit` bytes, and then closes the stream.
fn collect(stream: Option<impl Read + Send + 'static>, limit: u64) -> Receiver<Vec<u8>> {
    let (send, receive) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream.map(|stream| stream.take(limit).read_to_end(&mut bytes));
        send.send(bytes)
    });
    receive
}

fn size_of_folder(folder: &Path) -> u64 {
    let size = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => size_of_folder(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    folder.read_dir().into_iter().flatten().flatten().map(size).sum()
}
