//! What the matchers that judge a diff share.

use super::{Hit, Identity, TreeContext};
use crate::finding::{Problem, ProblemKind};
use crate::source::RelPath;

/// The paths that the diff touches. Without a diff there are none, and that is a problem of the
/// `rules` that need it.
pub(super) fn changed<'a>(tree_context: &TreeContext<'a>, rules: &str) -> &'a [RelPath] {
    tree_context.shared.changed().unwrap_or_else(|| {
        let message = format!(
            "`{rules}` rules were not checked, since there is no diff. Pass `--since REF` or `--staged`."
        );
        tree_context.problem(Problem::general(ProblemKind::NoDiff, message));
        &[]
    })
}

/// Puts the hit on the changed file or, if that is gone, on the anchor.
pub(super) fn place(tree_context: &TreeContext<'_>, file: &RelPath, hit: Hit) -> (RelPath, Hit) {
    if tree_context.repo.tree.get(file).is_some() {
        return (file.clone(), hit);
    }
    let identity = Identity::Text(file.to_string());
    (tree_context.anchor.clone(), Hit { identity, subject: Some(file.clone()), ..hit })
}
