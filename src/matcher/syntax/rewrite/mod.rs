//! The text that takes the place of a match.
//!
//! A pattern skips layout, comments and some code, such as `async`. So a replacement is merged
//! rather than pasted: where it repeats the pattern, the match keeps what it had.

mod pieces;

use similar::{Algorithm, DiffTag};
use tree_sitter::Node;

use self::pieces::{Piece, Pieces};
use crate::matcher::{Capture, Hit, Replacement, Template};
use crate::parse::grammar;
use crate::source::{Source, Span, words};

pub(super) struct Rewriter<'a> {
    pub(super) source: &'a Source,
    pub(super) root: Node<'a>,
    pub(super) hit: &'a Hit,
    /// Whether `(a,)` differs from `(a)`.
    pub(super) has_tuples: bool,
}

/// What the match has before, between and after the pieces of the replacement.
struct Kept {
    lead: Span,
    gaps: Vec<Option<Span>>,
    trail: Span,
}

impl Rewriter<'_> {
    /// The error says why there is no repair.
    pub(super) fn replace(
        &self,
        patterns: &[Template],
        template: &Template,
    ) -> Result<Replacement, String> {
        let new = Pieces::of(template, self.hit, self.has_tuples);
        let placed = patterns.iter().find_map(|pattern| {
            let old = Pieces::of(pattern, self.hit, false);
            let spans =
                old.find_in(self.source.text(), self.hit, |at| self.is_in(at, "comment"))?;
            (!spans.is_empty()).then_some((old, spans))
        });
        let kept = match placed {
            Some((old, spans)) => self.merge(&old, &spans, &new)?,
            None => self.keep_nothing(&new)?,
        };
        Ok(self.write(&new, &kept))
    }

    fn merge(&self, old: &Pieces, spans: &[Span], new: &Pieces) -> Result<Kept, String> {
        let ops = similar::capture_diff_slices(Algorithm::Myers, &old.pieces, &new.pieces);
        let steps = ops.iter().flat_map(|op| {
            let (from, to) = (op.old_range(), op.new_range());
            let in_step = if from.len() == to.len() { from.len() } else { 0 };
            from.clone()
                .zip(to.clone())
                .take(in_step)
                .chain([(from.start, to.start), (from.end, to.end)])
        });
        let steps: Vec<_> = steps
            .filter(|&(i, j)| {
                (1..old.pieces.len()).contains(&i) && (1..new.pieces.len()).contains(&j)
            })
            .collect();
        let mut unused: Vec<_> =
            spans.windows(2).map(|pair| Some(pair[0].end..pair[1].start)).collect();
        let mut gaps = vec![None; new.gaps.len()];
        let carries_over = |&(i, j): &(usize, usize)| {
            let gap = self.source.slice(spans[i - 1].end..spans[i].start);
            let is_layout = gap.chars().all(|c| c.is_whitespace() || c == ',');
            let has_comma = gap.contains(',') || self.ends_list(&spans[i - 1]);
            // Layout belongs to a kind of list, and to what stands beside it.
            let is_same_list = old.is_in_call(i) == new.is_in_call(j);
            let is_before_same = old.pieces[i] == new.pieces[j];
            let is_after_same = old.pieces[i - 1] == new.pieces[j - 1]
                && matches!(old.pieces[i - 1], Piece::Text(_))
                && !has_comma;
            old.gaps[i] == new.gaps[j]
                && (!is_layout || is_same_list && (is_before_same || is_after_same))
        };
        for (i, j) in steps.into_iter().rev().filter(carries_over) {
            gaps[j] = gaps[j].take().or_else(|| unused[i - 1].take());
        }
        let whole = &self.hit.span;
        let [mut lead, mut trail] =
            [whole.start..spans[0].start, spans[spans.len() - 1].end..whole.end];
        let stays = |op: Option<&similar::DiffOp>| op.is_some_and(|op| op.tag() == DiffTag::Equal);
        if !stays(ops.first()) {
            unused.push(Some(std::mem::take(&mut lead)));
        }
        let is_open =
            new.pieces.last().is_some_and(|piece| !matches!(piece, Piece::Text(end) if end == ";"));
        if !(stays(ops.last()) || is_open && self.source.slice(trail.clone()).trim() == ";") {
            unused.push(Some(std::mem::take(&mut trail)));
        }
        let mut lost = unused.into_iter().flatten().map(|gap| {
            self.source.slice(gap).trim_matches(|c: char| c.is_whitespace() || ",;".contains(c))
        });
        match lost.find(|text| !text.is_empty()) {
            Some(text) => Err(format!(
                "it would drop `{}`, which the pattern skips",
                words::one_line(text, 40)
            )),
            None => Ok(Kept { lead, gaps, trail }),
        }
    }

    /// For a match that no pattern describes, which is replaced whole.
    fn keep_nothing(&self, new: &Pieces) -> Result<Kept, String> {
        let whole = &self.hit.span;
        let is_captured = |at| {
            self.hit
                .captures
                .iter()
                .any(|capture| matches!(&capture.1, Capture::Span(span) if span.contains(&at)))
        };
        let mut loses_comment = false;
        grammar::walk(self.node().unwrap_or(self.root), |node, depth| {
            let is_comment = node.kind().contains("comment");
            loses_comment |= depth > 0
                && is_comment
                && whole.contains(&node.start_byte())
                && !is_captured(node.start_byte());
            !is_comment
        });
        if loses_comment && !new.pieces.is_empty() {
            return Err("it would drop a comment".to_owned());
        }
        Ok(Kept { lead: 0..0, gaps: vec![None; new.gaps.len()], trail: 0..0 })
    }

    fn write(&self, new: &Pieces, kept: &Kept) -> Replacement {
        let base = self.source.indentation(self.hit.span.start);
        let mut out = Replacement::default();
        let keep = |out: &mut Replacement, span: &Span| {
            out.copy(span.clone(), self.source.slice(span.clone()), false);
        };
        keep(&mut out, &kept.lead);
        for (index, gap) in new.gaps.iter().enumerate() {
            match &kept.gaps[index] {
                Some(span) => {
                    // The last comma of a captured list stays the last, as Go needs before a line break.
                    let is_after_comma = self.hit.captures.iter().any(|(_, capture)| {
                        matches!(capture, Capture::Span(list) if list.end == span.start && self.ends_list(list))
                    });
                    let breaks_line = self.source.slice(span.clone()).contains('\n');
                    if is_after_comma && breaks_line && !out.text.ends_with([',', '(', '[', '{']) {
                        out.text.push(',');
                    }
                    keep(&mut out, span);
                }
                None => out.text += &gap.replace('\n', &format!("\n{base}")),
            }
            let name = match new.pieces.get(index) {
                Some(Piece::Capture(name)) => name,
                Some(Piece::Text(text)) => {
                    out.text += text;
                    continue;
                }
                None => break,
            };
            match self.hit.capture(name) {
                Some(Capture::Span(span)) => {
                    let line = out.text.rsplit_once('\n').map(|halves| halves.1);
                    let indent = line.map_or(base, |line| {
                        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
                    });
                    let is_still_last =
                        kept.gaps[index + 1].as_ref().is_some_and(|gap| gap.start == span.end);
                    let drops_comma =
                        self.ends_list(span) && (!is_still_last || new.is_text(index + 1, &[","]));
                    let span = span.start..span.end - usize::from(drops_comma);
                    let text = self.indented(&span, indent);
                    out.copy(span, &text, true);
                }
                Some(Capture::Text(text)) => out.text += text,
                None => {}
            }
        }
        keep(&mut out, &kept.trail);
        out
    }

    /// Whether `span` is some items of a list and the comma after them, and not the tuple `a,`.
    fn ends_list(&self, span: &Span) -> bool {
        let node = || self.root.descendant_for_byte_range(span.start, span.end);
        self.source.slice(span.clone()).ends_with(',')
            && node().is_some_and(|node| node.byte_range() != *span)
    }

    /// The text at `span` for a line with this indentation. The lines of a string stay as they are.
    fn indented(&self, span: &Span, new: &str) -> String {
        let old = self.source.indentation(span.start);
        let (mut text, mut at) = (String::new(), span.start);
        for line in self.source.slice(span.clone()).split_inclusive('\n') {
            let is_shifted = at > span.start
                && old != new
                && line != "\n"
                && !self.is_in(at - 1, "string")
                && !self.is_in(at - 1, "heredoc");
            match line.strip_prefix(old).filter(|_| is_shifted) {
                Some(rest) => text.extend([new, rest]),
                None => text += line,
            }
            at += line.len();
        }
        text
    }

    fn node(&self) -> Option<Node<'_>> {
        self.root.descendant_for_byte_range(self.hit.span.start, self.hit.span.end)
    }

    fn is_in(&self, at: usize, kind: &str) -> bool {
        self.root
            .named_descendant_for_byte_range(at, at + 1)
            .is_some_and(|node| node.kind().contains(kind))
    }
}
