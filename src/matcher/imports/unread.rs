//! What it means to a rule that a manifest or a file of settings could not be read.

use std::collections::BTreeMap;

use crate::finding::{Problem, ProblemKind};
use crate::matcher::TreeContext;
use crate::parse::data::DataFormat;
use crate::parse::manifest::ManifestFormat;
use crate::repo::Unknown;
use crate::repo::imports::{Resolved, Target};
use crate::source::path;

/// One problem for each unknown of these importers, which come with their paths and with whether
/// they are in the rule's scope.
///
/// A file that does not parse fails the run if imports in scope are resolved by it. Any other may be
/// test data, which no `exclude` could take out of the search for packages.
pub(super) fn problems<'a>(
    tree_context: &TreeContext<'_>,
    importers: impl Iterator<Item = (&'a str, bool, &'a Resolved)>,
) -> Vec<Problem> {
    let repo = &tree_context.repo;
    let mut unknowns: BTreeMap<&Unknown, bool> = BTreeMap::new();
    for (importer, is_in_scope, resolved) in importers {
        for unknown in resolved.unknowns() {
            let governs = |file: &str| {
                ManifestFormat::of(file).is_none() || path::is_within(importer, path::parent(file))
            };
            let is_needed = unknowns.entry(unknown).or_default();
            *is_needed = *is_needed
                || is_in_scope
                    && unknown.0.path.as_deref().is_some_and(governs)
                    && resolved.imports.iter().any(|it| !matches!(it.target, Target::Files(_)))
                    && repo.is_fixture_or_vendored(importer) != Ok(true);
        }
    }
    let is_broken = |file: &str| {
        let source = repo.tree.text_of(file, tree_context.limits.max_file_size);
        !source.text().is_empty()
            && DataFormat::of(file).is_some_and(|format| format.parse(source.text()).is_err())
    };
    let problem = |(Unknown(problem), is_needed): (&Unknown, bool)| {
        let mut problem = Problem { kind: ProblemKind::SyntaxError, ..problem.clone() };
        if is_needed && problem.path.as_deref().is_some_and(is_broken) {
            problem.kind = ProblemKind::Unreadable;
            problem.message += " If it is a template, add its folder to `exclude`.";
        }
        problem
    };
    unknowns.into_iter().map(problem).collect()
}
