//! What the import editor adds to the edits of one file.

use std::collections::BTreeMap;

use super::cycles::Load;
use crate::finding::Edit;
use crate::source::Span;

#[derive(Default)]
pub(crate) struct Plan {
    /// Edits of the file as it was: sorted, and disjoint from each other and from the given ones.
    pub(super) imports: Vec<(Span, String)>,
    /// By the start of a given edit, changes of its text: the file has its own name for a package.
    pub(super) respelt: BTreeMap<usize, Vec<(Span, String)>>,
    /// The names that are newly bound.
    pub(super) names: Vec<String>,
    /// The indexes of the parts for which something is imported, each with what that loads.
    pub(crate) importers: Vec<(usize, Option<Load>)>,
}

impl Plan {
    /// All edits of the file as it was, in order. Each of the sorted `given` ones has its index.
    pub(crate) fn with(&self, given: &[&Edit]) -> Vec<(Span, String, Option<usize>)> {
        let own = given.iter().enumerate().map(|(index, edit)| {
            let mut text = edit.text.clone();
            for (span, new) in self.respellings(edit).iter().rev() {
                text.replace_range(span.clone(), new);
            }
            (edit.location.span.clone(), text, Some(index))
        });
        let imports = self.imports.iter().map(|(span, text)| (span.clone(), text.clone(), None));
        let mut all: Vec<_> = imports.chain(own).collect();
        all.sort_by_key(|(span, ..)| (span.start, span.end));
        all
    }

    /// Its own edits, of the text that the sorted `given` ones leave.
    pub(crate) fn after(&self, given: &[&Edit]) -> Vec<(Span, &str)> {
        let (mut edits, mut imports, mut shift) =
            (Vec::new(), self.imports.iter().peekable(), 0_isize);
        let moved = |span: &Span, by: isize| {
            span.start.saturating_add_signed(by)..span.end.saturating_add_signed(by)
        };
        for edit in given {
            let old = &edit.location.span;
            while let Some((span, text)) = imports.next_if(|(span, _)| span.end <= old.start) {
                edits.push((moved(span, shift), text.as_str()));
            }
            let start = old.start.cast_signed() + shift;
            edits.extend(
                self.respellings(edit)
                    .iter()
                    .map(|(span, text)| (moved(span, start), text.as_str())),
            );
            shift += edit.text.len().cast_signed() - old.len().cast_signed();
        }
        edits.extend(imports.map(|(span, text)| (moved(span, shift), text.as_str())));
        edits
    }

    fn respellings(&self, edit: &Edit) -> &[(Span, String)] {
        self.respelt.get(&edit.location.span.start).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.imports.is_empty() && self.respelt.is_empty()
    }
}

/// Where the text at `at` is once the sorted `edits` are made.
pub(super) fn moved(edits: &[(Span, String)], at: usize) -> usize {
    let before = edits.iter().take_while(|(span, _)| span.end <= at);
    before.fold(at, |at, (span, text)| at + text.len() - span.len())
}

/// `text` once the sorted and disjoint `edits` are made.
pub(crate) fn applied<'e>(
    text: &str,
    edits: impl IntoIterator<Item = (&'e Span, &'e str)>,
) -> String {
    let (mut new, mut done) = (String::new(), 0);
    for (span, replacement) in edits {
        new.extend([text.get(done..span.start).unwrap_or_default(), replacement]);
        done = span.end;
    }
    new + text.get(done..).unwrap_or_default()
}
