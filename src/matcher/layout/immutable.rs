//! Files that a change may add, and may not edit, rename or delete.

use super::subject::{PATH_CAPTURES, Subject};
use crate::finding::{Problem, ProblemKind};
use crate::matcher::{Captures, Check, Hit, Matcher, Needs, TreeContext, TreeMatcher, diff};
use crate::source::{Globs, RelPath};

/// `None` stands for the whole scope.
struct Immutable(Option<Globs>);

pub(super) fn matcher(globs: Option<Globs>) -> Matcher {
    Matcher::WholeTree(Box::new(Immutable(globs)))
}

impl Check for Immutable {
    fn reads(&self, path: &str) -> bool {
        self.0.as_ref().is_none_or(|globs| globs.is_match(path))
    }

    fn needs(&self) -> Needs {
        Needs::Diff
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&[PATH_CAPTURES, &["REASON"]].concat())
    }
}

impl TreeMatcher for Immutable {
    fn reads_content(&self) -> bool {
        false
    }

    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let was_kept = |file: &&RelPath| {
            tree_context.added().binary_search(file).is_err() && tree_context.covers(file)
        };
        let hit = |file: &RelPath| {
            let reason = match tree_context.repo.tree.get(file) {
                Some(_) => "was edited",
                None => "was deleted or renamed",
            };
            let hit =
                Subject { path: file, groups: None }.hit(&Captures::upper_case(PATH_CAPTURES));
            diff::place(tree_context, file, hit.capturing("REASON", reason))
        };
        let changed = diff::changed(tree_context, "immutable");
        if tree_context.files.is_empty() && !changed.iter().any(|file| tree_context.covers(file)) {
            let message = "`immutable` matches no file, so it guards nothing. Check its globs.";
            tree_context.problem(Problem::at(
                &tree_context.anchor,
                ProblemKind::NothingToCheck,
                message,
            ));
        }
        changed.iter().filter(was_kept).map(hit).collect()
    }
}
