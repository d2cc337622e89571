//! The branches that the clone has fetched and not merged.

use super::{Git, GitError};

impl Git {
    /// The name after `prefix` and the tip of each remote's branch that HEAD lacks, newest first.
    pub(crate) fn pending_branches(&self, prefix: &str) -> Result<Vec<(String, String)>, GitError> {
        let output = self.run(&[
            "for-each-ref",
            "--no-merged=HEAD",
            "--sort=-committerdate",
            "--format=%(objectname) %(refname:lstrip=3)",
            &format!("refs/remotes/*/{prefix}*"),
        ])?;
        let branch = |line: &str| {
            let (tip, name) = line.split_once(' ')?;
            Some((name.strip_prefix(prefix)?.to_owned(), tip.to_owned()))
        };
        Ok(String::from_utf8_lossy(&output).lines().filter_map(branch).collect())
    }

    pub(crate) fn current_branch(&self) -> Result<Option<String>, GitError> {
        let name = self.line(&["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }
}
