//! The documents that one check reads.

use rayon::prelude::*;

use super::reader::Reader;
use crate::drift::check::Hits;
use crate::finding::{Problem, ProblemKind};
use crate::guidance::Document;
use crate::matcher::{Hit, TreeContext};
use crate::repo::paths::Names;
use crate::source::RelPath;

pub(in crate::drift) struct Texts<'a> {
    pub(super) tree_context: &'a TreeContext<'a>,
    pub(super) documents: Vec<&'a Document>,
    /// Only what history proves is reported.
    pub(super) needs_proof: bool,
}

impl<'a> Texts<'a> {
    pub(super) fn of_guidance(tree_context: &'a TreeContext<'a>) -> Self {
        Self { tree_context, documents: tree_context.documents(), needs_proof: false }
    }

    /// Runs `check` on each document, and names any lack of history that it met.
    pub(super) fn each<T: Send>(
        &self,
        check: impl Fn(&Reader<'_>) -> Vec<T> + Sync,
    ) -> Vec<(RelPath, T)> {
        let Self { tree_context, needs_proof, .. } = *self;
        if self.documents.is_empty() {
            return Vec::new();
        }
        let names = tree_context.repo.memo(|| Names::of(tree_context.repo.tree));
        let found_in = |&document: &&Document| {
            let found = document
                .guarded(|| check(&Reader::new(tree_context, &names, document, needs_proof)));
            found.into_iter().flatten().map(|it| (document.path.clone(), it)).collect::<Vec<_>>()
        };
        let found = self.documents.par_iter().with_max_len(1).flat_map_iter(found_in).collect();
        if let Some(cause) = tree_context.repo.history_limit() {
            let message =
                format!("drift was judged on limited evidence, and some may be missed: {cause}");
            tree_context.problem(Problem::general(ProblemKind::LimitedHistory, message));
        }
        found
    }
}

/// Runs `check` on each guidance document in scope.
pub(in crate::drift) fn each_reader(
    tree_context: &TreeContext,
    check: impl Fn(&Reader<'_>) -> Vec<Hit> + Sync,
) -> Hits {
    Texts::of_guidance(tree_context).each(check)
}
