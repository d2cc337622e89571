//! The text that takes the place of a match.
//!
//! A pattern skips layout, comments and some code, such as `async`. So a replacement is merged
//! rather than pasted: where it repeats the pattern, the match keeps what it had.

mod pieces;

use similar::{Algorithm, DiffTag};
use tree_sitter::Node;

use self::pieces::{Piece, Pieces, captured};
use crate::matcher::{Capture, Hit, Replacement, Template};
use crate::parse::grammar;
use crate::source::{Source, Span, words};

pub(super) struct Rewriter<'a> {
    pub(super) source: &'a Source,
    pub(super) root: Node<'a>,
    pub(super) hit: &'a Hit,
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
        let new = Pieces::of(template, self.hit);
        if new.pieces.is_empty() && self.is_sole_body() {
            return Err("the next statement would take its place as a body".to_owned());
        }
        let placed = patterns.iter().find_map(|pattern| {
            let old = Pieces::of(pattern, self.hit);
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
        for (i, j) in steps.into_iter().rev().filter(|&(i, j)| old.gaps[i] == new.gaps[j]) {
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
        let mut out = Replacement {
            text: self.source.slice(kept.lead.clone()).to_owned(),
            intact: Vec::new(),
        };
        for (index, gap) in new.gaps.iter().enumerate() {
            match kept.gaps[index].clone() {
                Some(span) => out.text += self.source.slice(span),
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
            match captured(self.hit, name) {
                Some(Capture::Span(span)) => {
                    let line = out.text.rsplit_once('\n').map(|halves| halves.1);
                    let indent = line.map_or(base, |line| {
                        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
                    });
                    let text = self.indented(span, indent);
                    let has_comma = new.pieces.get(index + 1) == Some(&Piece::Text(",".to_owned()));
                    let text = text.strip_suffix(',').filter(|_| has_comma).unwrap_or(&text);
                    out.intact.push(out.text.len()..out.text.len() + text.len());
                    out.text += text;
                }
                Some(Capture::Text(text)) => out.text += text,
                None => {}
            }
        }
        out.text += self.source.slice(kept.trail.clone());
        out.intact.push(out.text.len() - out.text.trim_start().len()..out.text.trim_end().len());
        out.intact.retain(|span| !span.is_empty());
        out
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

    /// As in `if (x) debugger;`.
    fn is_sole_body(&self) -> bool {
        let same_place = |node: &Node<'_>| {
            node.byte_range() == self.hit.span && node.kind().ends_with("statement")
        };
        let statement = std::iter::successors(self.node(), Node::parent).take(3).find(same_place);
        statement.and_then(|statement| statement.parent()).is_some_and(|parent| {
            ["if_", "else_", "for_", "while_", "do_", "labeled_"]
                .iter()
                .any(|prefix| parent.kind().starts_with(prefix))
        })
    }
}
