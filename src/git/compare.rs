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
    #[error(transparent)]
    Git(#[from] GitError),
}

impl Git {
    /// The id of the commit that `revision` names, if it names one.
    pub(crate) fn commit_id(&self, revision: &str) -> Result<Option<String>, GitError> {
        let resolve =
            |name: &str| self.line(&["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
        match resolve(&format!("{revision}^{{commit}}"))? {
            // Before the first commit, HEAD holds no id at all.
            None if revision == "HEAD" && resolve(revision)?.is_some() => {
                Err(GitError::Unreadable("the commit at HEAD".to_owned()))
            }
            id => Ok(id),
        }
    }

    /// The commits that are being merged into HEAD, while a merge waits to be committed.
    pub(crate) fn merge_heads(&self) -> Result<Vec<String>, GitError> {
        // Only in a linked work tree or a submodule does it take a process to find git's folder.
        let file = match self.top.join(".git").is_dir() {
            true => ".git/MERGE_HEAD".to_owned(),
            false => self.line(&["rev-parse", "--git-path", "MERGE_HEAD"])?.unwrap_or_default(),
        };
        let file = self.top.join(file);
        let heads = if file.is_file() { std::fs::read_to_string(file)? } else { String::new() };
        heads.lines().filter_map(|head| self.commit_id(head).transpose()).collect()
    }

    /// The remote's main branch, else one of a customary name.
    pub(crate) fn default_branch(&self) -> Result<Option<String>, GitError> {
        let remote = self.line(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
        if let Some(name) =
            remote.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"))
        {
            return Ok(Some(name.to_owned()));
        }
        for name in ["main", "master", "trunk"] {
            if self.branch_tip(name)?.is_some() {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }

    /// The remote's, else the local one.
    pub(crate) fn branch_tip(&self, name: &str) -> Result<Option<String>, GitError> {
        match self.commit_id(&format!("refs/remotes/origin/{name}"))? {
            None => self.commit_id(&format!("refs/heads/{name}")),
            tip => Ok(tip),
        }
    }

    pub(crate) fn is_shallow(&self) -> Result<bool, GitError> {
        Ok(self.line(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }

    /// Whether it was cloned with `--filter`, so that a missing object is no damage.
    pub(crate) fn is_partial(&self) -> Result<bool, GitError> {
        let keys = r"^(extensions\.partialclone|remote\..*\.promisor)$";
        Ok(self.line(&["config", "--name-only", "--get-regexp", keys])?.is_some())
    }

    /// The commit at which HEAD, with what is being merged into it, left `revision`.
    pub(crate) fn merge_base(&self, revision: &str) -> Result<String, BaseError> {
        let name = || revision.to_owned();
        let commit = self.commit_id(revision)?.ok_or_else(|| BaseError::Unknown(name()))?;
        let merging = self.merge_heads()?;
        let tips: Vec<_> =
            [&commit, "HEAD"].into_iter().chain(merging.iter().map(String::as_str)).collect();
        let base = self.line(&[&["merge-base"], &tips[..]].concat())?;
        // No later ancestor can hide behind the commit itself.
        if base.as_ref() == Some(&commit) || !self.is_shallow()? {
            return base.ok_or_else(|| BaseError::Unrelated(name()));
        }
        let base = base.ok_or_else(|| BaseError::Shallow(name()))?;
        // A later common ancestor may lie behind a cut, which shows as a commit without parents.
        let after_base = format!("^{base}");
        let cuts = [&["rev-list", "--max-parents=0", &after_base], &tips[..]].concat();
        match self.line(&cuts)?.is_none() {
            true => Ok(base),
            false => Err(BaseError::Shallow(name())),
        }
    }

    /// The tracked files whose content on disk may differ from `commit`. One that was only
    /// touched is listed too.
    pub(crate) fn possibly_changed(&self, commit: &str) -> Result<Vec<RelPath>, GitError> {
        self.possibly_changed_at(commit, &["".into()])
    }

    /// Those at or below `paths`, and perhaps others.
    pub(crate) fn possibly_changed_at(
        &self,
        commit: &str,
        paths: &[RelPath],
    ) -> Result<Vec<RelPath>, GitError> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = self.command();
        // Git would pass a recently written file through the repository's own filter programs.
        let filters = self.ask(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
        let filters = filters?.unwrap_or_default();
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok());
        let mut count: usize = inherited.unwrap_or(0);
        for key in records(&filters) {
            command.env(format!("GIT_CONFIG_KEY_{count}"), &*String::from_utf8_lossy(key));
            command.env(format!("GIT_CONFIG_VALUE_{count}"), "");
            count += 1;
        }
        command.env("GIT_CONFIG_COUNT", count.to_string());
        let args = ["diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules"];
        let args = args.into_iter().chain([commit, "--"]).map(str::to_owned);
        let output = super::finish(command, &Vec::from_iter(args.chain(self.pathspecs(paths))))?;
        Ok(records(&output).filter_map(|path| self.below_root(path)).collect())
    }

    /// The id of the file, folder or submodule commit that `commit` has at this path from the top
    /// level.
    pub(crate) fn object_at(&self, commit: &str, path: &str) -> Result<Option<String>, GitError> {
        let record = self.line(&["ls-tree", commit, "--", path])?;
        Ok(record.and_then(|record| Some(record.split_whitespace().nth(2)?.to_owned())))
    }
}
