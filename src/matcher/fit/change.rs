//! Where edits lie in a file's text, before and after they are made.

use std::ops::Range;

use crate::source::{Copied, Span};

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(super) before: Span,
    pub(super) after: Span,
    /// Each capture that the new text uses, before and after.
    pub(super) captures: Vec<[Span; 2]>,
    /// What was put in brackets, with them.
    pub(super) bracketed: Vec<Span>,
}

/// Why some edits cannot be made.
#[derive(Clone, Debug)]
pub(crate) struct Misfit {
    /// The indexes of the edits that may be to blame.
    pub(crate) edits: Range<usize>,
    pub(crate) reason: String,
}

impl Change {
    /// For sorted and disjoint edits, each with its span, its text and what that repeats.
    pub(crate) fn all<'a>(edits: impl Iterator<Item = (Span, &'a str, &'a [Copied])>) -> Vec<Self> {
        let mut ends = (0, 0);
        let change = |(before, text, copied): (Span, &str, &[Copied])| {
            let start = ends.1 + before.start.saturating_sub(ends.0);
            ends = (before.end, start + text.len());
            let captures = copied.iter().filter(|copy| copy.is_capture);
            let captures = captures
                .map(|copy| [copy.from.clone(), start + copy.to.start..start + copy.to.end]);
            Self { before, after: start..ends.1, captures: captures.collect(), bracketed: vec![] }
        };
        edits.map(change).collect()
    }

    /// The same change in other offsets, as from a notebook's JSON to its cells.
    pub(crate) fn mapped(&self, old: impl Fn(&Span) -> Span, new: impl Fn(&Span) -> Span) -> Self {
        Self {
            before: old(&self.before),
            after: new(&self.after),
            captures: self.captures.iter().map(|[from, to]| [old(from), new(to)]).collect(),
            bracketed: self.bracketed.iter().map(&new).collect(),
        }
    }
}

/// The changes that overlap or touch a span of the old text.
pub(super) fn near_old(changes: &[Change], span: &Span) -> Range<usize> {
    changes.partition_point(|change| change.before.end < span.start)
        ..changes.partition_point(|change| change.before.start <= span.end)
}

/// The changes that overlap or touch a span of the new text.
pub(super) fn near_new(changes: &[Change], span: &Span) -> Range<usize> {
    changes.partition_point(|change| change.after.end < span.start)
        ..changes.partition_point(|change| change.after.start <= span.end)
}

/// Where a span of the old text is in the new one. An end inside an edit moves out to its edge.
pub(super) fn moved(changes: &[Change], span: &Span) -> Span {
    let last_of = |count: usize| changes[..count].last();
    let past = |change: &Change, at: usize| change.after.end + at.saturating_sub(change.before.end);
    let start = match last_of(changes.partition_point(|change| change.before.start <= span.start)) {
        Some(change) if span.start < change.before.end => change.after.start,
        Some(change) => past(change, span.start),
        None => span.start,
    };
    let end = last_of(changes.partition_point(|change| change.before.start < span.end));
    start..end.map_or(span.end, |change| past(change, span.end)).max(start)
}

pub(super) fn union(a: &Span, b: &Span) -> Span {
    a.start.min(b.start)..a.end.max(b.end)
}
