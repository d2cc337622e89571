//! Pull requests, as the subjects of commits name them.

use super::{Commit, Git, GitError};

impl Git {
    pub(crate) fn merge_of(&self, head: &str, number: u64) -> Result<Option<Commit>, GitError> {
        let grep = format!("--grep=#{number}");
        let args = [
            "rev-list",
            "--no-commit-header",
            "--format=%H %ct %s",
            "--fixed-strings",
            &grep,
            head,
            "--",
        ];
        let log = self.run(&args)?;
        Ok(String::from_utf8_lossy(&log).lines().find_map(|line| {
            let (id, rest) = line.split_once(' ')?;
            let (seconds, subject) = rest.split_once(' ')?;
            let is_merge = subject.ends_with(&format!("(#{number})"))
                || subject.starts_with(&format!("Merge pull request #{number} "));
            is_merge.then_some(Commit { id: id.to_owned(), seconds: seconds.parse().ok()? })
        }))
    }
}
