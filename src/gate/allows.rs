//! Reads the inline allows of a file.

use crate::finding::Problem;
use crate::matcher::{CheckError, Diff, File, Limits, Shared};
use crate::parse::directive::{self, Directive};
use crate::parse::regions::Dialect;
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
    let shared = Shared::new(tree, cache, limits, Diff::default(), &no_guidance);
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
    let mut problems = shared.finish().0.problems;
    problems.retain(|problem| problem.kind.fails_run());
    (found, problems)
}

pub(super) fn in_file(file: &File<'_>) -> Result<Vec<Directive>, CheckError> {
    if directive::count_marks(file.text()) > MAX_DIRECTIVES {
        return Err(CheckError::over(MAX_DIRECTIVES, "inline allows"));
    }
    let is_markdown = file.dialect() == Some(Dialect::Markdown);
    let mut found = directive::find(file.source, file.regions()?.comments(), is_markdown);
    // These are cached. In a malformed allow, the reason is taken for the names of rules.
    for Directive { span, rules, reason, .. } in &mut found {
        *reason = file.source.quote(reason, span).into_owned();
        rules.iter_mut().for_each(|(id, span)| *id = file.source.shown(span.clone()).into_owned());
    }
    Ok(match file.notebook() {
        Some(_) => found.into_iter().map(|directive| as_saved(file, directive)).collect(),
        None => found,
    })
}

/// Takes a directive from a notebook's cells to its JSON.
fn as_saved(cells: &File<'_>, directive: Directive) -> Directive {
    let line = |number| cells.source.line(number).unwrap_or(directive.span.clone());
    let (own_line, last) = (line(directive.own_line), line(directive.line));
    let covers = cells.saved_span(&(own_line.start..last.end));
    let rules = directive.rules.iter().map(|(id, span)| (id.clone(), cells.saved_span(span)));
    Directive {
        span: cells.saved_span(&directive.span),
        rules: rules.collect(),
        own_line: cells.saved_line(directive.span.start),
        line: cells.saved_line(last.start),
        covers: Some(covers),
        removable: directive.removable.as_ref().map(|span| cells.saved_span(span)),
        ..directive
    }
}
