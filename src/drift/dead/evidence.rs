//! What history says, in the words of a finding.

use crate::finding::Evidence;
use crate::repo::history::Removal;

/// What history says of a file or a folder.
pub(super) fn path_evidence(removal: &Removal) -> Evidence {
    let old = &removal.path;
    Evidence::new(match (&removal.commit, &removal.moved_to) {
        (None, _) => format!("`{old}` is in the last commit, and has been removed since."),
        (Some(commit), Some(new)) => format!("Commit {commit} moved `{old}`; it is now `{new}`."),
        (Some(commit), None) => format!("Commit {commit} removed `{old}`."),
    })
}

/// What history says of a name in a file.
pub(super) fn name_evidence(removal: &Removal) -> Evidence {
    let file = &removal.path;
    Evidence::new(match &removal.commit {
        None => format!("`{file}` has it in the last commit."),
        Some(commit) => format!("`{file}` had it until commit {commit}."),
    })
}
