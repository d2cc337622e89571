//! Pull requests and branches, as the subjects of commits name them.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::regex_captures;
use serde::{Deserialize, Serialize};

use super::{Commit, Git, GitError};

/// More names than this are not put on the command line, and all subjects are read.
const MAX_PATTERNS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Merged {
    PullRequest(u64),
    Branch(String),
}

impl Git {
    /// Those of `wanted` that a commit up to `head` merges, each with the last such commit.
    pub(crate) fn merges_of(
        &self,
        head: &str,
        wanted: &BTreeSet<Merged>,
    ) -> Result<Vec<(Merged, Commit)>, GitError> {
        let greps = wanted.iter().filter(|_| wanted.len() <= MAX_PATTERNS).map(|work| match work {
            Merged::PullRequest(number) => format!("--grep={number}"),
            Merged::Branch(name) => format!("--grep={name}"),
        });
        let flags = ["rev-list", "--no-commit-header", "--format=%H %ct %s", "--fixed-strings"];
        let args = flags.map(str::to_owned).into_iter().chain(greps);
        let log = self.run(&args.chain([head, "--"].map(str::to_owned)).collect::<Vec<_>>())?;
        let mut found = BTreeMap::new();
        for line in String::from_utf8_lossy(&log).lines() {
            let [id, seconds, subject] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let Ok(seconds) = seconds.parse() else { continue };
            let branch = branch_merged_by(subject).map(|name| Merged::Branch(name.to_owned()));
            let merged = merged_by(subject).map(Merged::PullRequest).into_iter().chain(branch);
            for work in merged.filter(|work| wanted.contains(work)) {
                found.entry(work).or_insert_with(|| Commit { id: id.to_owned(), seconds });
            }
        }
        Ok(found.into_iter().collect())
    }
}

/// The branch in git's and GitLab's merge commit, in GitHub's, or in Gitea's.
fn branch_merged_by(subject: &str) -> Option<&str> {
    let (_, name) = regex_captures!(r"^Merge branch '([^']+)'(?: into \S+)?$", subject)
        .or_else(|| regex_captures!(r"^Merge pull request #[0-9]+ from [^/ ]+/(\S+)$", subject))
        .or_else(|| regex_captures!(r"^Merge pull request '.*\) from (\S+) into \S+$", subject))?;
    Some(name)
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
    use super::{branch_merged_by, merged_by};

    #[test]
    fn a_subject_names_the_branch_that_it_merges() {
        for (subject, branch) in [
            ("Merge branch 'feat/voice' into 'main'", Some("feat/voice")),
            ("Merge pull request #12 from ann/feat/voice", Some("feat/voice")),
            ("Merge pull request 'Add voice' (#12) from voice into main", Some("voice")),
            ("Merge branch 'voice' of example.test:shop", None),
        ] {
            assert_eq!(branch_merged_by(subject), branch, "{subject}");
        }
    }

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
