//! The tests that are about one definition, and so go with it.

use super::survey::Survey;
use super::tokens::squeezed;
use crate::repo::imports::FileId;
use crate::repo::mentions;
use crate::source::Span;

impl Survey<'_> {
    /// The tests in `file` that are named after `name`, if no other code there uses it, `own` aside.
    /// They are all of the file if it has no others.
    pub(super) fn own_tests(&self, file: FileId, name: &str, own: &Span) -> Option<Vec<Span>> {
        let (detail, source) = (self.detail(file)?, self.source(file));
        let (blocks, wanted) = (&detail.tests, squeezed(name));
        let mut goes: Vec<_> = blocks
            .iter()
            .map(|it| squeezed(source.slice(it.title.clone())).contains(&wanted))
            .collect();
        // A suite of which nothing is left goes too.
        let mut has_only_those = vec![None; blocks.len() + 1];
        for (index, block) in blocks.iter().enumerate().rev() {
            goes[index] |= has_only_those[index] == Some(true);
            let all = has_only_those[block.parent.unwrap_or(blocks.len())].get_or_insert(true);
            *all &= goes[index];
        }
        let spans: Vec<_> =
            blocks.iter().zip(&goes).filter(|it| *it.1).map(|it| it.0.span.clone()).collect();
        let is_tested = |at: usize| spans.iter().any(|span| span.contains(&at));
        let is_explained = |at: usize| {
            own.contains(&at) || is_tested(at) || detail.is_in_import(at) || detail.is_comment(at)
        };
        let places = || mentions::places(source.text(), name);
        if !places().all(is_explained)
            || !places().any(is_tested) && !places().all(|at| own.contains(&at))
        {
            return None;
        }
        let is_all = has_only_those[blocks.len()] == Some(true) && self.is_test(file);
        Some(if is_all { Vec::from_iter(Some(0..source.text().len())) } else { spans })
    }
}
