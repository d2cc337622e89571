//! Pull requests, as the subjects of commits name them.

use lazy_regex::regex_captures;

use super::{Commit, Git, GitError};

impl Git {
    pub(crate) fn merge_of(&self, head: &str, number: u64) -> Result<Option<Commit>, GitError> {
        let grep = format!("--grep=[#!]{number}");
        let args = [
            "rev-list",
            "--no-commit-header",
            "--format=%H %ct %s",
            "--basic-regexp",
            &grep,
            head,
            "--",
        ];
        let log = self.run(&args)?;
        Ok(String::from_utf8_lossy(&log).lines().find_map(|line| {
            let (id, rest) = line.split_once(' ')?;
            let (seconds, subject) = rest.split_once(' ')?;
            let commit = Commit { id: id.to_owned(), seconds: seconds.parse().ok()? };
            (merged_by(subject) == Some(number)).then_some(commit)
        }))
    }
}

/// The number in GitHub's merge commit, in Gitea's, or in a squash. Gitea writes `!` for `#` where
/// issues are kept elsewhere.
fn merged_by(subject: &str) -> Option<u64> {
    let (_, number) = regex_captures!(r"^Merge pull request #([0-9]+) ", subject)
        .or_else(|| {
            regex_captures!(
                r"^Merge pull request '.*' \([#!]([0-9]+)\) from \S+ into \S+$",
                subject
            )
        })
        .or_else(|| regex_captures!(r"\([#!]([0-9]+)\)$", subject))?;
    number.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::merged_by;

    #[test]
    fn a_subject_names_the_pull_request_that_it_merges() {
        for (subject, number) in [
            ("Merge pull request #12 from ann/voice", Some(12)),
            ("Merge pull request 'Add voice' (#12) from voice into main", Some(12)),
            ("Merge pull request 'Undo (#7) from May' (!12) from ann/shop:v into main", Some(12)),
            ("Add voice (#12)", Some(12)),
            ("Follow up (#7) (!12)", Some(12)),
            ("Revert \"Merge pull request 'Add voice' (#12) from voice into main\"", None),
            ("Take the flag (#12) from voice into main", None),
            ("Prepare for #12", None),
        ] {
            assert_eq!(merged_by(subject), number, "{subject}");
        }
    }
}
