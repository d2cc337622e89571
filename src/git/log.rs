//! Commits with their messages, and the files that each one changed.

use super::{Commit, Git, GitError};
use crate::source::RelPath;

#[derive(Clone, Debug)]
pub(crate) struct Logged {
    pub(crate) commit: Commit,
    /// The first parent, against which `files` are given. A shallow clone's oldest commit has none.
    pub(crate) parent: Option<String>,
    pub(crate) message: String,
    pub(crate) files: Vec<ChangedFile>,
}

/// A regular file below the root, on each side of a commit on which it exists.
#[derive(Clone, Debug)]
pub(crate) struct ChangedFile {
    pub(crate) old: Option<Version>,
    pub(crate) new: Option<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) path: RelPath,
    pub(crate) object: String,
}

/// Which of the commits behind a revision to list.
#[derive(Clone, Copy, Default)]
pub(crate) struct Walk<'a> {
    /// Follow first parents, so that a merge stands for its branch. Otherwise merges are left out.
    pub(crate) first_parent: bool,
    pub(crate) limit: Option<usize>,
    pub(crate) since: Option<jiff::civil::Date>,
    /// Only what touches these root-relative files and folders.
    pub(crate) paths: &'a [String],
}

impl Logged {
    pub(crate) fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Each changed file's path: its new one, unless it was deleted.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.iter().filter_map(ChangedFile::path)
    }
}

impl ChangedFile {
    pub(crate) fn path(&self) -> Option<&RelPath> {
        self.new.as_ref().or(self.old.as_ref()).map(|version| &version.path)
    }
}

impl Git {
    /// Newest first. `revisions` are commit ids, of which `^ID` excludes what lies behind it.
    pub(crate) fn log(&self, revisions: &[&str], walk: Walk<'_>) -> Result<Vec<Logged>, GitError> {
        let mut args: Vec<String> = "log -z --raw --root --no-abbrev --no-color --no-relative \
            --no-ext-diff --no-textconv --no-notes --no-follow --encoding=UTF-8 --date-order \
            --diff-merges=first-parent"
            .split(' ')
            .map(str::to_owned)
            .collect();
        args.push("--format=%H %ct %P%n%B".to_owned());
        args.push(if walk.first_parent { "--first-parent" } else { "--no-merges" }.to_owned());
        args.extend(walk.limit.map(|limit| format!("--max-count={}", limit.min(1 << 30))));
        args.extend(walk.since.map(|day| format!("--since={day}T00:00:00Z")));
        let run = |renames: &str| {
            let revisions = revisions.iter().copied();
            let rest = [renames, "--end-of-options"].into_iter().chain(revisions).chain(["--"]);
            let paths = walk.paths.iter().map(|path| format!("{}{path}", self.prefix));
            let args = args.iter().cloned().chain(rest.map(str::to_owned)).chain(paths);
            self.run(&args.collect::<Vec<_>>())
        };
        // To see that an edited file has moved, git needs its content, which a partial clone may lack.
        let output =
            run("-M").or_else(|error| if self.is_partial()? { run("-M100%") } else { Err(error) });
        Ok(self.parse_log(&output?))
    }

    pub(crate) fn logged(&self, commit: &str) -> Result<Option<Logged>, GitError> {
        let walk = Walk { first_parent: true, limit: Some(1), ..Walk::default() };
        Ok(self.log(&[commit], walk)?.pop())
    }

    pub(crate) fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, GitError> {
        Ok(self.ask(&["merge-base", "--is-ancestor", older, newer])?.is_some())
    }

    fn parse_log(&self, output: &[u8]) -> Vec<Logged> {
        let mut commits: Vec<Logged> = Vec::new();
        let mut records = super::records(output);
        while let Some(record) = records.next() {
            let text = String::from_utf8_lossy(record);
            let Some(change) = text.trim_start().strip_prefix(':') else {
                commits.extend(parse_header(text.trim_start()));
                continue;
            };
            let fields: Vec<_> = change.split(' ').collect();
            let [old_mode, new_mode, old_object, new_object, status] = fields[..] else { continue };
            let old_path = records.next();
            let new_path = if status.starts_with(['R', 'C']) { records.next() } else { old_path };
            let version = |mode: &str, object: &str, path: Option<&[u8]>| {
                let path = self.below_root(path?).filter(|_| mode.starts_with("100"))?;
                Some(Version { path, object: object.to_owned() })
            };
            let file = ChangedFile {
                old: version(old_mode, old_object, old_path),
                new: version(new_mode, new_object, new_path),
            };
            if let Some(commit) = commits.last_mut().filter(|_| file.old != file.new) {
                commit.files.push(file);
            }
        }
        commits
    }
}

fn parse_header(text: &str) -> Option<Logged> {
    let (header, message) = text.split_once('\n').unwrap_or((text, ""));
    let mut fields = header.split_whitespace();
    Some(Logged {
        commit: Commit { id: fields.next()?.to_owned(), seconds: fields.next()?.parse().ok()? },
        parent: fields.next().map(str::to_owned),
        message: message.trim().replace('\r', ""),
        files: Vec::new(),
    })
}
