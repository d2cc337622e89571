//! Runs a repository's own commands in an exported copy, without git state or credentials.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::job::Job;
use super::{Rewrite, environment};
use crate::git::{self, Git, Mode};
use crate::source::{RelPath, path, words};
use crate::store::{self, Scratch, WriteError};
use crate::tree::{self, Entry, Kind, Root, Tree, limits};

const OUTPUT_LINES: usize = 15;

pub(crate) struct Sandbox<'a> {
    tree: &'a Tree,
    /// At any depth. One that is not checked out has no files.
    submodules: Vec<(PathBuf, Tree)>,
    scratch: Scratch,
    /// The files that the last [`Sandbox::hold`] added to the tree.
    added: Mutex<Vec<RelPath>>,
    /// The state that each file of the copy had when it was last found to be the tree's.
    intact: Mutex<HashMap<PathBuf, tree::State>>,
    /// The files that the last [`Sandbox::hold`] rewrote, while nothing else can have written since.
    held: Mutex<Option<Vec<RelPath>>>,
    timeout: Duration,
}

/// How a command failed.
pub(crate) struct Failed {
    pub(crate) reason: String,
    /// The end of what it printed.
    pub(crate) output: String,
    /// The shell found no such program, or could not start it.
    pub(crate) is_missing: bool,
}

impl Failed {
    pub(crate) fn new(reason: String) -> Self {
        Self { reason, output: String::new(), is_missing: false }
    }
}

/// What a command did, whether or not it succeeded.
pub(crate) struct Ran {
    pub(crate) printed: String,
    /// It started, and was not stopped for taking too long.
    pub(crate) has_ended: bool,
    pub(crate) failed: Option<Failed>,
}

impl<'a> Sandbox<'a> {
    pub(crate) fn new(tree: &'a Tree, timeout: Duration) -> Result<Self, WriteError> {
        Ok(Self {
            tree,
            submodules: submodules(tree, Path::new("")),
            scratch: Scratch::new()?,
            added: Mutex::default(),
            intact: Mutex::default(),
            held: Mutex::default(),
            timeout,
        })
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.scratch.path().join("copy")
    }

    /// Makes the copy hold the tree with `files` rewritten, and returns the files that held
    /// something else. What commands built stays.
    pub(crate) fn hold(
        &self,
        files: &BTreeMap<RelPath, Rewrite>,
    ) -> Result<Vec<RelPath>, WriteError> {
        // Only a command can write anywhere, so only after one is the whole copy looked at.
        let held = self.held.lock().take();
        let due: Vec<_> = match &held {
            Some(held) => {
                held.iter().chain(files.keys()).filter_map(|it| self.tree.get(it)).collect()
            }
            None => self.tree.entries().iter().collect(),
        };
        let mut written = self.export(self.tree, due, Path::new(""), files)?;
        for (folder, tree) in self.submodules.iter().filter(|_| held.is_none()) {
            written.extend(self.export(tree, tree.entries(), folder, &BTreeMap::new())?);
        }
        let added: Vec<_> = files.keys().filter(|path| self.tree.get(path).is_none()).collect();
        let before = self.added.lock().split_off(0);
        for path in before.iter().filter(|path| !added.contains(path)) {
            self.scratch.remove(&path.under(&self.folder()));
        }
        for path in added {
            self.added.lock().push(path.clone());
            self.put(path, files[path].new.as_deref().unwrap_or_default())?;
        }
        *self.held.lock() = Some(files.keys().cloned().collect());
        Ok(written)
    }

    fn export<'t>(
        &self,
        tree: &Tree,
        entries: impl IntoIterator<Item = &'t Entry>,
        below: &Path,
        files: &BTreeMap<RelPath, Rewrite>,
    ) -> Result<Vec<RelPath>, WriteError> {
        let (folder, mut written) = (self.folder().join(below), Vec::new());
        self.scratch.make_folder(&folder)?;
        for entry in entries {
            let path = entry.path.under(&folder);
            // Taken before the file is read, so that a write meanwhile shows the next time.
            let state = tree::State::at(&path).filter(|_| !files.contains_key(&entry.path));
            if state.is_some() && self.intact.lock().get(&path) == state.as_ref() {
                continue;
            }
            let bytes = match (&entry.kind, files.get(&entry.path)) {
                (_, Some(rewrite)) => rewrite.new.clone(),
                (Kind::Link(target), _) => {
                    self.scratch.link(&path, target)?;
                    continue;
                }
                _ => match tree.read(entry, u64::MAX) {
                    Ok(bytes) => Some(bytes),
                    Err(_) => continue,
                },
            };
            if read(&path) != bytes {
                let original = tree.folder().map(|root| entry.path.under(root));
                self.scratch.remove(&path);
                bytes
                    .map_or(Ok(()), |bytes| self.scratch.put(&path, &bytes, original.as_deref()))?;
                written.push(RelPath::from_native(&entry.path.under(below)));
            } else if let Some(state) = state {
                self.intact.lock().insert(path, state);
            }
        }
        Ok(written)
    }

    /// What the copy has at `file`, if that is a regular file.
    pub(crate) fn read(&self, file: &RelPath) -> Option<Vec<u8>> {
        read(&file.under(&self.folder()))
    }

    /// Everything in those folders of the copy that the tree has.
    pub(crate) fn names(&self) -> HashSet<PathBuf> {
        let files = self.tree.entries().iter().map(|entry| entry.path.as_str());
        let folders: HashSet<_> = files.flat_map(path::ancestors).collect();
        let listings =
            folders.iter().filter_map(|folder| self.folder().join(folder).read_dir().ok());
        listings.flatten().filter_map(|item| Some(item.ok()?.path())).collect()
    }

    /// Removes what has come since [`Sandbox::names`] gave `names`.
    pub(crate) fn remove_all_but(&self, names: &HashSet<PathBuf>) {
        self.names().difference(names).for_each(|path| self.scratch.remove(path));
    }

    pub(crate) fn absent_submodule(&self) -> Option<RelPath> {
        let absent = self.submodules.iter().find(|(_, tree)| tree.folder().is_none());
        absent.map(|(folder, _)| RelPath::from_native(folder))
    }

    /// Gives one file of the copy this content.
    pub(crate) fn put(&self, file: &str, bytes: &[u8]) -> Result<(), WriteError> {
        let original = self.tree.folder().map(|root| root.join(file));
        self.scratch.put(&self.inside(file)?, bytes, original.as_deref())
    }

    /// Undoes [`Sandbox::put`].
    pub(crate) fn restore(&self, file: &str) -> Result<(), WriteError> {
        match self.tree.get(file).and_then(|entry| self.tree.read(entry, u64::MAX).ok()) {
            Some(bytes) => self.put(file, &bytes),
            None => self.inside(file).map(|path| store::remove(&path)),
        }
    }

    /// The path of `file` in the copy, unless a symlink would lead a write out of it.
    fn inside(&self, file: &str) -> Result<PathBuf, WriteError> {
        self.held.lock().take();
        let scratch = self.scratch.path();
        let scratch = scratch.canonicalize().unwrap_or_else(|_| scratch.to_owned());
        store::ensure_inside(&scratch, &self.folder().join(path::parent(file)))?;
        Ok(self.folder().join(file))
    }

    /// Links a folder of the checkout that is not in the file set, unless the copy has its own.
    pub(crate) fn borrow(&self, folder: &str) {
        let original =
            self.tree.folder().map(|root| root.join(folder)).filter(|original| original.is_dir());
        let link = self.inside(folder).ok().filter(|link| link.symlink_metadata().is_err());
        if let Some((original, link)) = original.zip(link) {
            let _ = self.scratch.link(&link, &original.to_string_lossy());
        }
    }

    /// The root-relative path of a file that a command run in `folder` has named. Tools name files
    /// from there, or from a workspace above it.
    pub(crate) fn locate(&self, folder: &str, named: &str) -> Option<String> {
        let copy = self.folder();
        if Path::new(named).is_absolute() {
            let real = copy.canonicalize().ok()?;
            let inside =
                [&copy, &real].iter().find_map(|base| Path::new(named).strip_prefix(base).ok());
            return inside.map(|relative| RelPath::from_native(relative).to_string());
        }
        let named = named.replace(std::path::MAIN_SEPARATOR, "/");
        let starts = std::iter::once(folder).chain(path::ancestors(folder));
        starts.filter_map(|start| path::join(start, &named)).find(|file| copy.join(file).is_file())
    }

    /// Runs `line` through the shell.
    pub(crate) fn run(&self, line: &str) -> Result<(), Failed> {
        self.capture(line, "", Vec::new()).failed.map_or(Ok(()), Err)
    }

    /// Runs `line` with `input` on its standard input. That is a file, so a command that never
    /// reads it holds nothing up.
    pub(crate) fn run_with_input(&self, line: &str, input: &str) -> Result<(), Failed> {
        let not_run = |error: String| Failed::new(format!("`{line}` was not run: {error}"));
        let path = self.scratch.path().join("input.txt");
        self.scratch.put(&path, input.as_bytes(), None).map_err(|it| not_run(it.to_string()))?;
        let mut command = self.command(line);
        command.stdin(std::fs::File::open(&path).map_err(|it| not_run(it.to_string()))?);
        self.wait_for(line, command)?.failed.map_or(Ok(()), Err)
    }

    /// Runs `line` with `files` for its `{files}`. The names go by the environment, so the shell
    /// never reads one as code, whatever quotes the line has.
    pub(crate) fn run_on(&self, line: &str, files: &[&RelPath]) -> Result<(), Failed> {
        let names: Vec<_> =
            (0..files.len()).map(|index| format!("GOLDSWEEP_FILE_{index}")).collect();
        let word =
            |name| if cfg!(windows) { format!("\"%{name}%\"") } else { format!("\"${name}\"") };
        let words: Vec<_> = names.iter().map(word).collect();
        let mut command = self.command(&line.replace("{files}", &words.join(" ")));
        for (name, file) in names.iter().zip(files) {
            // A program may take `-x` for an option, or `@x` for a file of them.
            let is_plain = file.starts_with(|c: char| c.is_alphanumeric());
            command.env(name, file.under(Path::new(if is_plain { "" } else { "." })));
        }
        self.wait_for(line, command)?.failed.map_or(Ok(()), Err)
    }

    /// Runs `line` in `folder`, with more variables.
    pub(crate) fn capture(&self, line: &str, folder: &str, env: Vec<(&str, OsString)>) -> Ran {
        let (mut command, folder) = (self.command(line), self.folder().join(folder));
        command.current_dir(&folder).env("PWD", &folder).envs(env);
        let failed =
            |failed| Ran { printed: String::new(), has_ended: false, failed: Some(failed) };
        self.wait_for(line, command).unwrap_or_else(failed)
    }

    fn wait_for(&self, line: &str, mut command: Command) -> Result<Ran, Failed> {
        let failed = |reason: String| Failed::new(format!("`{line}` {reason}"));
        let (log, log_path) =
            self.scratch.log().map_err(|error| failed(format!("was not run: {error}")))?;
        let job = log.try_clone().and_then(|copy| Job::start(command.stdout(copy).stderr(log)));
        let mut job = job.map_err(|error| failed(format!("did not start: {error}")))?;
        let deadline = Instant::now() + self.timeout;
        while Instant::now() < deadline && job.status().is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
        let status = job.status();
        drop(job);
        let printed = tree::read_file(&log_path, limits::COMMAND_OUTPUT).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed).into_owned();
        let has_ended = status.is_some();
        let reason = match status {
            Some(status) if status.success() => {
                return Ok(Ran { printed, has_ended, failed: None });
            }
            Some(status) => format!("failed ({status})"),
            None => format!("took more than {} seconds", self.timeout.as_secs()),
        };
        let mut lines: Vec<_> = environment::mask(&printed)
            .replace(&*self.folder().to_string_lossy(), ".")
            .lines()
            .rev()
            .take(OUTPUT_LINES)
            .map(|printed_line| words::one_line(printed_line, 200))
            .collect();
        lines.reverse();
        let is_missing =
            status.is_some_and(|status| matches!(status.code(), Some(126 | 127 | 9009)));
        let failed = Some(Failed { is_missing, output: lines.join("\n"), ..failed(reason) });
        Ok(Ran { printed, has_ended, failed })
    }

    fn command(&self, line: &str) -> Command {
        self.held.lock().take();
        let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        // cmd takes the line as it stands, and knows no backslash before a quote.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::raw_arg(
            &mut command,
            format!("/D /S /C \"{line}\""),
        );
        #[cfg(not(windows))]
        command.args(["-c", line]);
        command.current_dir(self.folder()).stdin(Stdio::null()).env_clear();
        command.envs(environment::variables());
        command.env("GIT_CEILING_DIRECTORIES", self.scratch.path()).env("PWD", self.folder());
        // Python would take a compiled file for current when a patch keeps the size within a second.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }
}

fn read(file: &Path) -> Option<Vec<u8>> {
    (!file.is_symlink()).then(|| tree::read_file(file, u64::MAX).ok())?
}

/// Those of a work tree that lies at `below`. Other nested repositories are no part of a checkout.
fn submodules(tree: &Tree, below: &Path) -> Vec<(PathBuf, Tree)> {
    let is_needed = tree.entries().iter().any(|entry| entry.kind == Kind::Nested);
    let Some(((git, _), root)) = tree.history().zip(tree.folder()).filter(|_| is_needed) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for file in git.index_files().unwrap_or_default() {
        if file.mode != Mode::Submodule || tree.get(&file.path).is_none() {
            continue;
        }
        let (folder, place) = (file.path.under(root), file.path.under(below));
        let own = match git::is_top_level(&folder) && !folder.is_symlink() {
            true => Tree::work_tree(&Root { git: Git::containing(&folder), folder }),
            false => Tree::default(),
        };
        found.extend(submodules(&own, &place));
        found.push((place, own));
    }
    found
}
