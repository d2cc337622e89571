//! One source file before and after a correction.

use std::collections::HashSet;

use super::syntax::{Code, Diff, Edit, Id};
use crate::finding::TextHash;
use crate::parse::grammar::Language;
use crate::source::{RelPath, Source, Span};

pub(super) struct Pair {
    pub(super) path: RelPath,
    pub(super) old: Code,
    pub(super) new: Code,
    pub(super) diff: Diff,
    /// The fix commits that changed it, by their place among the fixes.
    pub(super) fixes: Vec<usize>,
    /// The numbers of the new lines that the correction wrote, rather than kept or moved.
    written: HashSet<usize>,
}

impl Pair {
    pub(super) fn new(
        path: &RelPath,
        language: Language,
        old: Source,
        new: Source,
        fixes: &[usize],
    ) -> Option<Self> {
        let (old, new) = (Code::parse(language, old)?, Code::parse(language, new)?);
        let diff = Diff::of(&old, &new);
        Some(Self {
            path: path.clone(),
            written: written_lines(&old, &new, &diff),
            fixes: fixes.to_vec(),
            old,
            new,
            diff,
        })
    }

    pub(super) fn partner(&self, old: Id) -> Option<Id> {
        self.diff.partners.get(&old).copied()
    }

    pub(super) fn wrote(&self, new_line: usize) -> bool {
        self.written.contains(&new_line)
    }

    pub(super) fn lines_written(&self) -> usize {
        self.written.len()
    }

    /// The indexes of the edits inside an old node, or of the one that removed it.
    pub(super) fn edits_at(&self, old: Id) -> Vec<usize> {
        let inside = self.old.subtree(old);
        let is_at = |edit: &Edit| match edit.old {
            Some(id) => inside.contains(&id) || self.old.subtree(id).contains(&old),
            None => inside.contains(&edit.within),
        };
        (0..self.diff.edits.len()).filter(|&index| is_at(&self.diff.edits[index])).collect()
    }

    pub(super) fn old_span(&self, edit: &Edit) -> &Span {
        &self.old[edit.old.unwrap_or(edit.within)].span
    }

    /// Whether the edit only adds a statement or a definition.
    pub(super) fn is_addition(&self, edit: &Edit) -> bool {
        edit.old.is_none() && self.old.is_block(edit.within)
    }

    pub(super) fn is_in_import(&self, edit: &Edit) -> bool {
        let within = |code: &Code, id| code.upwards(id).any(|id| code.is_import(id));
        within(&self.old, edit.old.unwrap_or(edit.within))
            || (edit.old.is_none() && edit.new.is_some_and(|id| within(&self.new, id)))
    }
}

fn written_lines(old: &Code, new: &Code, diff: &Diff) -> HashSet<usize> {
    let known: HashSet<_> = old.source.text().lines().map(TextHash::of).collect();
    let nodes = diff.edits.iter().filter_map(|edit| edit.new);
    let lines: HashSet<_> = nodes.flat_map(|id| new.leaves(id)).map(|id| new.line(id)).collect();
    let text_of = |&line: &usize| new.source.slice(new.source.line(line).unwrap_or_default());
    lines.into_iter().filter(|line| !known.contains(&TextHash::of(text_of(line)))).collect()
}
