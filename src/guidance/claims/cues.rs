//! Gathers the text that bears on a name: its sentence, what introduces that, and its heading.

use super::passage::{Passage, Shape};
use crate::prose::Cues;
use crate::prose::sentence::{self, REACH};
use crate::source::Span;

/// How much of a heading or a table's row is read.
const MAX_READ_LEN: usize = 4096;

/// For the name at `span`, in the passage at `index`.
pub(super) fn around(text: &str, passages: &[Passage], index: usize, span: &Span) -> Cues {
    let Some(passage) = passages.get(index) else { return Cues::default() };
    let own = match passage.shape {
        Shape::Code(_) => comments_near(text, &passage.span, span),
        Shape::Row => vec![passage.span.clone()],
        Shape::Heading | Shape::Prose | Shape::Markup => {
            vec![sentence::around(text, &passage.span, span)]
        }
    };
    let (mut above, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
    for within in &own {
        let end = if matches!(passage.shape, Shape::Code(_)) { within.end } else { span.start };
        before.extend(plain_text(text, passage, within.start..end));
        after.extend(plain_text(text, passage, span.end..within.end));
    }
    let lead = passage.lead.and_then(|lead| passages.get(lead));
    if let Some(lead) = lead.filter(|lead| !matches!(lead.shape, Shape::Code(_))) {
        let last = sentence::around(text, &lead.span, &(lead.span.end..lead.span.end));
        above.extend(plain_text(text, lead, last));
    }
    if let Some(heading) = passage.headings.last().and_then(|&index| passages.get(index)) {
        above.extend(plain_text(text, heading, heading.span.clone()));
    }
    let mut own = own.into_iter().filter_map(|within| text.get(within));
    let is_crossed_out = own.any(|written| written.contains(['❌', '✗', '🚫']));
    let is_former = matches!(passage.shape, Shape::Code(_))
        && above.iter().chain(&before).any(|label| sentence::labels_the_former_way(label));
    let cues = Cues::of(&above, &before, &after);
    if is_crossed_out || is_former { cues.crossed_out(is_former) } else { cues }
}

/// What `passage` says `within`, outside code and links.
fn plain_text<'a>(text: &'a str, passage: &Passage, within: Span) -> impl Iterator<Item = &'a str> {
    let (start, end) = (within.start, within.end.min(within.start + MAX_READ_LEN));
    let first = passage.plain.partition_point(|run| run.end <= start);
    let runs = passage.plain[first..].iter().take_while(move |run| run.start < end);
    runs.filter_map(move |run| text.get(run.start.max(start)..run.end.min(end)))
}

/// The comment on the line of `span`, and the last one above it.
fn comments_near(text: &str, block: &Span, span: &Span) -> Vec<Span> {
    let mut found = [0..0, 0..0];
    let mut start = text.ceil_char_boundary(span.start.saturating_sub(REACH).max(block.start));
    for line in text.get(start..block.end).unwrap_or_default().split_inclusive('\n') {
        let end = start + line.len();
        let comment = line.find("# ").or_else(|| line.find("// ")).map(|at| (at, start + at..end));
        match comment {
            Some((_, comment)) if end > span.start => found[1] = comment,
            Some((at, comment)) if line[..at].trim().is_empty() => found[0] = comment,
            _ => {}
        }
        if end > span.start {
            break;
        }
        start = end;
    }
    found.to_vec()
}
