//! The base of a change, and the files that may differ from it.

use super::{Git, GitError, records};
use crate::source::RelPath;

#[derive(Debug, thiserror::Error)]
pub(crate) enum BaseError {
    #[error("this clone has no commit `{0}`")]
    Unknown(String),
    #[error("this clone is too shallow to show where HEAD left `{0}`")]
    Shallow(String),
    #[error("`{0}` and HEAD share no history")]
    Unrelated(String),
}

impl Git {
    /// The id of the commit that `revision` names.
    pub(crate) fn commit_id(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit])
    }

    /// The remote's main branch, else a local one of a customary name.
    pub(crate) fn default_branch(&self) -> Option<String> {
        let remote = self.line(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
        let remote =
            remote.and_then(|name| Some(name.strip_prefix("refs/remotes/origin/")?.to_owned()));
        let exists = |name: &&str| self.commit_id(&format!("refs/heads/{name}")).is_some();
        remote.or_else(|| ["main", "master", "trunk"].into_iter().find(exists).map(str::to_owned))
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true")
    }

    /// The commit at which HEAD left `revision`.
    pub(crate) fn merge_base(&self, revision: &str) -> Result<String, BaseError> {
        let name = || revision.to_owned();
        let commit = self.commit_id(revision).ok_or_else(|| BaseError::Unknown(name()))?;
        let base = self.line(&["merge-base", &commit, "HEAD"]);
        if !self.is_shallow() {
            return base.ok_or_else(|| BaseError::Unrelated(name()));
        }
        // A later common ancestor may lie behind a cut, which shows as a commit without parents.
        let is_certain = |base: &String| {
            let after_base = format!("^{base}");
            *base == commit
                || self
                    .line(&["rev-list", "--max-parents=0", &commit, "HEAD", &after_base])
                    .is_none()
        };
        base.filter(is_certain).ok_or_else(|| BaseError::Shallow(name()))
    }

    /// The tracked files whose content on disk may differ from `commit`. One that was only
    /// touched is listed too.
    pub(crate) fn possibly_changed(&self, commit: &str) -> Result<Vec<RelPath>, GitError> {
        let mut command = self.command();
        // Git would pass a recently written file through the repository's own filter programs.
        let filters = self.run(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
        let filters = filters.unwrap_or_default();
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok());
        let mut count: usize = inherited.unwrap_or(0);
        for key in records(&filters) {
            command.env(format!("GIT_CONFIG_KEY_{count}"), &*String::from_utf8_lossy(key));
            command.env(format!("GIT_CONFIG_VALUE_{count}"), "");
            count += 1;
        }
        command.env("GIT_CONFIG_COUNT", count.to_string());
        let args = ["diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules"];
        let output =
            super::finish(command, &[&args[..], &[commit, "--", self.pathspec()]].concat())?;
        Ok(records(&output).filter_map(|path| self.below_root(path)).collect())
    }

    /// Whether `commit` has a file or folder at this path from the top level.
    pub(crate) fn has_path(&self, commit: &str, path: &str) -> bool {
        self.line(&["ls-tree", commit, "--", path]).is_some()
    }

    /// The first line that git prints, if it succeeds and prints any.
    pub(super) fn line(&self, args: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.run(args).ok()?).lines().next()?.to_owned())
    }
}
