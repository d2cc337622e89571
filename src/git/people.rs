//! Who has committed, and on which branches they work.

use std::collections::BTreeSet;

use super::{Git, GitError};

const MAX_COMMITS: &str = "--max-count=3000";

impl Git {
    /// The names and the addresses of the authors of the latest commits.
    pub(crate) fn authors(&self, head: &str) -> Result<BTreeSet<String>, GitError> {
        let format = "--format=%an%n%ae";
        let log = self.run(&["rev-list", "--no-commit-header", MAX_COMMITS, format, head, "--"])?;
        Ok(String::from_utf8_lossy(&log).lines().map(str::to_owned).collect())
    }

    /// The branches here and on the remotes. `None` unless the clone has fetched all of a remote's.
    pub(crate) fn all_branches(&self) -> Result<Option<Vec<String>>, GitError> {
        let refspecs = self.ask(&["config", "--get-regexp", r"^remote\..*\.fetch$"])?;
        let refspecs = String::from_utf8_lossy(&refspecs.unwrap_or_default()).into_owned();
        let listing =
            self.run(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"])?;
        let listing = String::from_utf8_lossy(&listing);
        let remote = listing
            .lines()
            .filter_map(|name| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1));
        // CI fetches one branch by hand. Only a whole fetch brings a second, or says which is the default.
        let is_whole = refspecs.contains("refs/heads/*:") && remote.clone().count() > 1;
        let local = listing.lines().filter_map(|name| name.strip_prefix("refs/heads/"));
        Ok((is_whole && !self.is_shallow()?)
            .then(|| remote.chain(local).map(str::to_owned).collect()))
    }
}
