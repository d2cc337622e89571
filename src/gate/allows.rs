//! Reads the inline allows of a file.

use crate::finding::Problem;
use crate::matcher::{CheckError, File, Limits, Shared};
use crate::parse::directive::{self, Directive};
use crate::parse::regions::{Dialect, Regions};
use crate::source::{Globs, RelPath};
use crate::store::Cache;
use crate::tree::Tree;

const MAX_DIRECTIVES: usize = 10_000;

/// The directives of each of `paths` that has some, and why any could not be read.
pub(crate) fn read<'a>(
    tree: &Tree,
    paths: impl rayon::iter::IntoParallelIterator<Item = &'a RelPath>,
    limits: Limits,
    cache: &Cache,
) -> (Vec<(RelPath, Vec<Directive>)>, Vec<Problem>) {
    use rayon::prelude::*;

    let no_guidance = Globs::default();
    let shared = Shared::new(tree, cache, limits, None, &no_guidance);
    let of_file = |path: &RelPath| {
        let entry = tree.get(path)?;
        // A file that only a rule about names has flagged may be too large to read, and rightly so.
        tree.read(entry, limits.max_file_size)
            .ok()
            .filter(|bytes| directive::is_mentioned(bytes))?;
        let found = shared.fact("directives", entry, in_file)?;
        (!found.is_empty()).then(|| (path.clone(), found))
    };
    let found = paths.into_par_iter().filter_map(of_file).collect();
    let mut problems = shared.finish().problems;
    problems.retain(|problem| problem.kind.fails_run());
    (found, problems)
}

fn in_file(file: &File<'_>) -> Result<Vec<Directive>, CheckError> {
    if directive::count_marks(file.text()) > MAX_DIRECTIVES {
        return Err(CheckError::over(MAX_DIRECTIVES, "inline allows"));
    }
    let script = (file.dialect().is_none() && file.text().starts_with("#!"))
        .then(|| Regions::of_text(Dialect::HashComments, file.text()));
    let regions = script.as_ref().map_or_else(|| file.regions(), Ok)?;
    Ok(directive::find(file.source, regions.comments(), file.dialect() == Some(Dialect::Markdown)))
}
