//! Searches history for a text.

use super::{Commit, Git, GitError};
use crate::source::RelPath;

const MAX_COMMITS: &str = "--max-count=50";

impl Git {
    /// The latest commits up to `head` that add or remove `text`, with each file in which they do.
    pub(crate) fn changes_of_text(
        &self,
        head: &str,
        text: &str,
    ) -> Result<Vec<(Commit, RelPath)>, GitError> {
        let search = format!("-S{text}");
        let flags = ["--no-renames", "--no-ext-diff", "--no-textconv", "--name-only", "-z"];
        let log = ["log", MAX_COMMITS, "--format=%x01%H %ct", &search];
        let output = self.run(&[&log[..], &flags, &[head, "--", self.pathspec()]].concat());
        let (mut commit, mut changes) = (None, Vec::new());
        for record in super::records(&output?) {
            match record.strip_prefix(b"\x01") {
                Some(head) => {
                    commit =
                        String::from_utf8_lossy(head).split_once(' ').and_then(|(id, time)| {
                            Some(Commit { id: id.to_owned(), seconds: time.trim().parse().ok()? })
                        });
                }
                None => {
                    changes.extend(commit.clone().zip(self.below_root(record.trim_ascii_start())))
                }
            }
        }
        Ok(changes)
    }
}
