//! The sweep's branches on a remote: their commits, and whether anyone else's work is in them.

use std::collections::BTreeMap;

use super::GitError;
use super::remote::{AUTHOR, Remote};
use crate::source::short_hash;

/// The candidate's hash, which covers the patch with three lines around each change.
pub(crate) const PATCH_TRAILER: &str = "Goldsweep-Patch: ";
/// The hash of the changed lines alone, which a rebase keeps.
const CHANGE_TRAILER: &str = "Goldsweep-Change: ";
const HASH_LEN: usize = 16;

/// A branch on the remote.
pub(crate) struct Branch {
    pub(crate) tip: String,
    /// All that it adds to the base is goldsweep's. A clean merge or rebase adds nothing.
    pub(crate) is_ours: bool,
    /// That of its commit. A branch that has been merged holds none.
    pub(crate) patch_hash: Option<String>,
}

impl Remote {
    /// The branches whose names start with `prefix`. `None` if `base` there lacks the commit `head`.
    pub(crate) fn branches(
        &self,
        base: &str,
        head: &str,
        prefix: &str,
    ) -> Result<Option<BTreeMap<String, Branch>>, GitError> {
        self.run(&["update-ref", "refs/checked-out", head], &[])?;
        self.fetch([
            &format!("+refs/heads/{base}:refs/base"),
            &format!("+refs/heads/{prefix}*:refs/heads/{prefix}*"),
        ])?;
        if self.run(&["merge-base", "--is-ancestor", head, "refs/base"], &[]).is_err() {
            return Ok(None);
        }
        let format = "--format=%(objectname) %(refname:lstrip=2)";
        let listing = self.run(&["for-each-ref", format, "refs/heads"], &[])?;
        let tips = listing.lines().filter_map(|line| line.split_once(' '));
        tips.map(|(tip, name)| Ok(Some((name.to_owned(), self.branch(tip)?)))).collect()
    }

    fn branch(&self, tip: &str) -> Result<Branch, GitError> {
        let format = "--format=%T%n%H%n%P%n%ae%n%ce%n%B";
        let log =
            self.run(&["log", "-z", "--no-show-signature", format, tip, "^refs/base"], &[])?;
        let mut branch = Branch { tip: tip.to_owned(), is_ours: true, patch_hash: None };
        for commit in log.split_terminator('\0') {
            let fields: Vec<_> = commit.splitn(6, '\n').collect();
            let [tree, id, parents, author, committer, message] = fields[..] else {
                return Ok(Branch { is_ours: false, ..branch });
            };
            branch.is_ours = match parents.split(' ').collect::<Vec<_>>()[..] {
                [ours, theirs] => self.is_clean_merge(tree, ours, theirs),
                [parent] if author == AUTHOR[1] && !parent.is_empty() => {
                    let own = trailer(message, PATCH_TRAILER).map(str::to_owned);
                    branch.patch_hash = branch.patch_hash.or(own);
                    committer == AUTHOR[1] || self.is_unchanged(parent, id, message)?
                }
                _ => false,
            };
            if !branch.is_ours {
                break;
            }
        }
        Ok(branch)
    }

    /// Whether git comes to `tree` by itself. It fails on a conflict, and before version 2.38.
    fn is_clean_merge(&self, tree: &str, ours: &str, theirs: &str) -> bool {
        self.run(&["merge-tree", "--write-tree", ours, theirs], &[]).is_ok_and(|made| made == tree)
    }

    /// Whether a commit that someone has made anew still does what its message says, and no more.
    fn is_unchanged(&self, parent: &str, commit: &str, message: &str) -> Result<bool, GitError> {
        if let Some(hash) = trailer(message, CHANGE_TRAILER) {
            return Ok(change_hash(&self.diff(parent, commit, "-U0")?) == hash);
        }
        // The first release's commits have only the other hash.
        let diff = self.diff(parent, commit, "-U3")?;
        let lines =
            lines(&diff).filter(|line| !line.starts_with(b"@@") && !line.starts_with(b"index "));
        let hash = short_hash(lines.collect::<Vec<_>>().concat(), HASH_LEN);
        Ok(trailer(message, PATCH_TRAILER) == Some(&hash))
    }

    fn diff(&self, old: &str, new: &str, context: &str) -> Result<Vec<u8>, GitError> {
        self.output(&["diff-tree", "-r", "-p", "--text", "--no-renames", context, old, new], &[])
    }

    /// A commit of `patch` on `parent`.
    pub(crate) fn commit(
        &self,
        parent: &str,
        patch: &[u8],
        patch_hash: &str,
        message: &str,
    ) -> Result<String, GitError> {
        self.run(&["read-tree", parent], &[])?;
        self.run(&["apply", "--cached", "--whitespace=nowarn"], patch)?;
        let tree = self.run(&["write-tree"], &[])?;
        let change = change_hash(&self.diff(parent, &tree, "-U0")?);
        let message =
            format!("{message}\n\n{PATCH_TRAILER}{patch_hash}\n{CHANGE_TRAILER}{change}\n");
        self.run(&["commit-tree", "--no-gpg-sign", "-p", parent, &tree], message.as_bytes())
    }
}

fn trailer<'a>(message: &'a str, key: &str) -> Option<&'a str> {
    message.lines().rev().find_map(|line| line.strip_prefix(key))
}

fn lines(diff: &[u8]) -> impl Iterator<Item = &[u8]> {
    diff.split_inclusive(|&byte| byte == b'\n')
}

/// It leaves out line numbers and file names, since a rebase follows code that has moved.
fn change_hash(diff: &[u8]) -> String {
    let (mut files, mut is_in_header) = (Vec::<Vec<u8>>::new(), true);
    for line in lines(diff) {
        let starts = |start: &str| line.starts_with(start.as_bytes());
        if starts("diff --git ") {
            files.push(Vec::new());
            is_in_header = true;
        } else if starts("@@") {
            is_in_header = false;
        } else if !(is_in_header && ["index ", "--- ", "+++ "].into_iter().any(starts))
            && let Some(file) = files.last_mut()
        {
            file.extend(line);
        }
    }
    files.sort();
    short_hash(files.join(&b"diff\n"[..]), HASH_LEN)
}

#[cfg(test)]
mod tests {
    use super::change_hash;

    #[test]
    fn a_change_is_the_same_wherever_it_lands() {
        let file = |name: &str, header: &str, hunk: &str| {
            format!("diff --git a/{name} b/{name}\n{header}\n--- a/{name}\n+++ b/{name}\n{hunk}")
        };
        let (hunk, index) = ("@@ -1 +1 @@\n-old\n+new\n", "index 1..2 100644");
        let original = file("a", index, hunk);
        for (diff, is_same) in [
            (file("moved", "index 3..4 100644", "@@ -9 +9 @@ fn f\n-old\n+new\n"), true),
            (file("a", index, "@@ -1 +1 @@\n-old\n+new \n"), false),
            (file("a", index, &format!("{hunk}@@ -3 +2,0 @@\n--- a comment\n")), false),
            (file("a", "old mode 100644\nnew mode 100755", hunk), false),
            (original.clone() + "diff --git a/b b/b\nnew file mode 100644\n", false),
        ] {
            let [a, b] = [&original, &diff].map(|diff| change_hash(diff.as_bytes()));
            assert_eq!(a == b, is_same, "{diff}");
        }
    }
}
