//! The copy of a text that the parser sees, and the way back to the text's own offsets.

use tree_sitter::{InputEdit, Point, Tree};

use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub(super) enum Mask {
    /// Spaces, around the line ends. The tree has no node for this text.
    Blank,
    /// Each byte becomes this one.
    Fill(u8),
    /// Tokens that the grammar needs before this text. They have no width in the tree.
    Insert(&'static str),
}

/// One gap in one text.
#[derive(Clone, Debug)]
pub(super) struct Site {
    /// In order. The span of an insertion is empty.
    pub(super) masks: Vec<(Span, Mask)>,
    /// The kinds that the smallest named node around the first mask may have.
    pub(super) lands_in: &'static [&'static str],
}

impl Site {
    fn span(&self) -> Span {
        let start = self.masks.first().map_or(0, |mask| mask.0.start);
        start..self.masks.last().map_or(start, |mask| mask.0.end)
    }
}

/// Sorts `sites`, and drops each that starts within another.
pub(super) fn make_disjoint(sites: &mut Vec<Site>) {
    sites.sort_by_key(|site| (site.span().start, site.span().end));
    sites.dedup_by(|next, kept| next.span().start < kept.span().end);
}

pub(super) struct Masked<'a> {
    pub(super) text: Vec<u8>,
    /// Each site, with the place of its first mask in `text`.
    sites: Vec<(&'a Site, Span)>,
    /// Each mask's place in `text`, and whether it is an insertion.
    masks: Vec<(Span, bool)>,
}

impl<'a> Masked<'a> {
    /// `sites` are sorted and disjoint.
    pub(super) fn new(original: &[u8], sites: &'a [Site]) -> Self {
        let (mut text, mut places, mut masks, mut at) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for site in sites {
            for (index, (span, mask)) in site.masks.iter().enumerate() {
                text.extend(&original[at..span.start]);
                let (start, old) = (text.len(), original[span.clone()].iter());
                match *mask {
                    Mask::Blank => {
                        text.extend(old.map(|&byte| if byte == b'\n' { byte } else { b' ' }))
                    }
                    Mask::Fill(byte) => text.extend(old.map(|_| byte)),
                    Mask::Insert(tokens) => text.extend(tokens.as_bytes()),
                }
                masks.push((start..text.len(), matches!(mask, Mask::Insert(_))));
                places.extend((index == 0).then_some((site, start..text.len())));
                at = span.end;
            }
        }
        text.extend(&original[at..]);
        Self { text, sites: places, masks }
    }

    /// The sites that `tree`, which is that of [`Masked::text`], reads as they were meant.
    pub(super) fn landed(&self, tree: &Tree) -> impl Iterator<Item = &'a Site> {
        let has_landed = |(site, place): &&(&Site, Span)| {
            let node = tree.root_node().named_descendant_for_byte_range(place.start, place.end);
            // Plain text is the same node in every kind of string.
            let string =
                node.filter(|node| node.kind() == "string_fragment").and_then(|node| node.parent());
            node.into_iter().chain(string).any(|node| site.lands_in.contains(&node.kind()))
        };
        self.sites.iter().filter(has_landed).map(|&(site, _)| site)
    }

    /// The tree of the original text, told of the masks, so that only what they touch is parsed again.
    pub(super) fn edited(&self, plain: &Tree) -> Tree {
        let mut tree = plain.clone();
        self.edits().iter().for_each(|edit| tree.edit(edit));
        tree
    }

    /// Deletes the insertions from `tree`, from the last to the first, so that none moves another.
    pub(super) fn restore_offsets(&self, tree: &mut Tree) {
        for edit in self.edits().iter().rev().filter(|edit| edit.old_end_byte != edit.new_end_byte)
        {
            tree.edit(&InputEdit {
                old_end_byte: edit.new_end_byte,
                new_end_byte: edit.old_end_byte,
                old_end_position: edit.new_end_position,
                new_end_position: edit.old_end_position,
                ..*edit
            });
        }
    }

    /// What makes [`Masked::text`] of the original, from the first mask to the last.
    fn edits(&self) -> Vec<InputEdit> {
        let (mut row, mut line_start, mut at) = (0, 0, 0);
        let mut point = |offset: usize| {
            for end in memchr::memchr_iter(b'\n', &self.text[at..offset]) {
                (row, line_start) = (row + 1, at + end + 1);
            }
            at = offset;
            Point::new(row, offset - line_start)
        };
        let edit = |(span, is_insertion): &(Span, bool)| {
            let (start, end) = (point(span.start), point(span.end));
            InputEdit {
                start_byte: span.start,
                old_end_byte: if *is_insertion { span.start } else { span.end },
                new_end_byte: span.end,
                start_position: start,
                old_end_position: if *is_insertion { start } else { end },
                new_end_position: end,
            }
        };
        self.masks.iter().map(edit).collect()
    }
}
