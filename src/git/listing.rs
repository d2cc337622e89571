//! The files of the index, of a commit, and of the work tree.

use serde::{Deserialize, Serialize};

use super::{Git, GitError, records};
use crate::source::RelPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mode {
    File,
    Symlink,
    Submodule,
}

impl Mode {
    pub(super) fn of(octal: &str) -> Self {
        match octal {
            "120000" => Self::Symlink,
            "160000" => Self::Submodule,
            _ => Self::File,
        }
    }
}

/// A path that git stores, with its object.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) path: RelPath,
    pub(crate) mode: Mode,
    pub(crate) object: String,
    /// A sparse checkout leaves this path out of the work tree.
    pub(crate) sparse: bool,
    /// Git was told not to look at the file, so its word that this is unchanged must not be kept.
    pub(crate) is_overlooked: bool,
}

impl Git {
    pub(crate) fn index_files(&self) -> Result<Vec<Listed>, GitError> {
        self.list_index([self.pathspec().to_owned()])
    }

    /// The index's files at or below these root-relative paths.
    pub(crate) fn index_files_at(&self, paths: &[String]) -> Result<Vec<Listed>, GitError> {
        self.list_index(paths.iter().map(|path| format!("{}{path}", self.prefix)))
    }

    fn list_index(
        &self,
        pathspecs: impl IntoIterator<Item = String>,
    ) -> Result<Vec<Listed>, GitError> {
        let args = ["ls-files", "-z", "-v", "--stage", "--"].map(str::to_owned);
        let output = self.run(&args.into_iter().chain(pathspecs).collect::<Vec<_>>())?;
        let parse = |record| {
            let (fields, path) = self.split_record(record)?;
            let [tag, mode, object, _stage] = fields[..] else { return None };
            // A lower-case tag stands for `--assume-unchanged`.
            let (sparse, is_overlooked) = (matches!(tag, "S" | "s"), !matches!(tag, "H" | "M"));
            Some(Listed { sparse, is_overlooked, ..listed(path, mode, object) })
        };
        let mut files: Vec<_> = records(&output).filter_map(parse).collect();
        // A path in conflict is listed once for each side.
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }

    pub(crate) fn commit_files(&self, commit: &str) -> Result<Vec<Listed>, GitError> {
        let output =
            self.run(&["ls-tree", "-z", "-r", "--end-of-options", commit, self.pathspec()])?;
        let parse = |record| {
            let (fields, path) = self.split_record(record)?;
            let [mode, _kind, object] = fields[..] else { return None };
            Some(listed(path, mode, object))
        };
        Ok(records(&output).filter_map(parse).collect())
    }

    /// Files that git neither tracks nor ignores. A nested repository is listed as its folder.
    pub(crate) fn untracked_files(&self) -> Result<Vec<RelPath>, GitError> {
        self.untracked_files_at(&["".into()])
    }

    /// Those at or below `paths`, and perhaps others.
    pub(crate) fn untracked_files_at(&self, paths: &[RelPath]) -> Result<Vec<RelPath>, GitError> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let args = ["ls-files", "-z", "--others", "--exclude-standard", "--"].map(str::to_owned);
        let output = self.run(&[&args[..], &self.pathspecs(paths)].concat())?;
        let paths = records(&output).map(|path| path.strip_suffix(b"/").unwrap_or(path));
        Ok(paths.filter_map(|path| self.below_root(path)).collect())
    }

    /// Whether git tracks the file, or does not ignore it.
    pub(crate) fn lists(&self, path: &RelPath) -> Result<bool, GitError> {
        let path = format!("{}{path}", self.prefix);
        let args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", &path];
        Ok(!self.run(&args)?.is_empty())
    }

    fn split_record<'a>(&self, record: &'a [u8]) -> Option<(Vec<&'a str>, RelPath)> {
        let tab = memchr::memchr(b'\t', record)?;
        let fields = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
        Some((fields, self.below_root(&record[tab + 1..])?))
    }
}

fn listed(path: RelPath, mode: &str, object: &str) -> Listed {
    let (mode, object) = (Mode::of(mode), object.to_owned());
    Listed { path, mode, object, sparse: false, is_overlooked: false }
}
