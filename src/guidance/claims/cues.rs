//! What the words around a name say about it: that it is an example, is to be made, or is gone.

use super::passage::{Passage, Shape};
use crate::source::Span;

/// Words and phrases, separated by `|`.
const PAST: &str = "removed|deleted|dropped|gone|renamed|replaced|replaces|formerly|former|previously|used to be|\
    legacy|old|older|deprecated|obsolete|was|were|migrated|migrating|moved|retired|superseded|originally|missing|\
    no longer|anymore|exist|exists|there is no|there's no|reintroduce|recreate";
/// These count only before the name.
const NEGATING: &str = "no|not|never|don't|doesn't|isn't|won't|avoid|without|instead of|rather than|unlike|wrong|bad|incorrect";
const INVENTED: &str = "e g|eg|example|examples|such as|like|for instance|say|sample|suppose|imagine|hypothetical|\
    your|might|could|would|if|when|unless|optional|optionally|or similar|etc|becomes|pattern|convention|naming|\
    create|creates|created|creating|new|add a|add an|adding|write|writes|written|save|saves|saved|generate|\
    generates|generated|output|outputs|produces|produce|emits|scaffold|copy|temporary|temp|planned|future|\
    will|todo|proposed|local|locally|untracked|ignored|gitignored|runtime|user's|users|\
    upstream|their|its|external|repo|repository|repos|clone|checkout|installed";
/// How far to each side of a name its sentence is read.
const REACH: usize = 240;
/// How much of a heading or a table's row is read.
const MAX_READ_LEN: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cues {
    /// The text may be saying that the thing is gone.
    pub(crate) is_past: bool,
    /// That, or that it is not to be used.
    pub(crate) is_absent: bool,
    /// The thing may be an example, be made later, or lie elsewhere.
    pub(crate) is_invented: bool,
}

impl Cues {
    pub(crate) fn are_none(self) -> bool {
        !self.is_absent && !self.is_invented
    }

    /// For the name at `span`, in the passage at `index`.
    pub(crate) fn around(text: &str, passages: &[Passage], index: usize, span: &Span) -> Self {
        let Some(passage) = passages.get(index) else { return Self::default() };
        let mut words = String::from(" ");
        let add = |words: &mut String, passage: &Passage, within: Span| {
            let within = within.start..within.end.min(within.start + MAX_READ_LEN);
            let first = passage.plain.partition_point(|run| run.end <= within.start);
            let runs = passage.plain[first..]
                .iter()
                .take_while(|run| run.start < within.end)
                .map(|run| run.start.max(within.start)..run.end.min(within.end));
            let parts = runs.filter_map(|run| text.get(run));
            for word in
                parts.flat_map(|part| part.split(|c: char| !c.is_alphabetic() && !"'’".contains(c)))
            {
                if !word.is_empty() {
                    words.extend([&word.to_lowercase().replace('’', "'"), " "]);
                }
            }
        };
        let own = match passage.shape {
            Shape::Code(_) => comments_near(text, &passage.span, span),
            Shape::Row => vec![passage.span.clone()],
            Shape::Heading | Shape::Prose => vec![sentence(text, &passage.span, span)],
        };
        for within in &own {
            let end = if matches!(passage.shape, Shape::Code(_)) { within.end } else { span.start };
            add(&mut words, passage, within.start..end);
        }
        let lead = passage
            .lead
            .map(|lead| &passages[lead])
            .filter(|it| !matches!(it.shape, Shape::Code(_)));
        if let Some(lead) = lead {
            add(&mut words, lead, sentence(text, &lead.span, &(lead.span.end..lead.span.end)));
        }
        if let Some(heading) = passage.headings.last().and_then(|&index| passages.get(index)) {
            add(&mut words, heading, heading.span.clone());
        }
        let before = words.clone();
        own.iter().for_each(|within| add(&mut words, passage, span.end..within.end));
        let has = |words: &str, list: &str| {
            list.split('|').any(|cue| words.contains(&format!(" {cue} ")))
        };
        let is_crossed_out = own
            .iter()
            .any(|it| text.get(it.clone()).is_some_and(|it| it.contains(['❌', '✗', '🚫'])));
        let is_past = has(&words, PAST);
        let is_absent = is_past || is_crossed_out || has(&before, NEGATING);
        Self { is_past, is_absent, is_invented: has(&words, INVENTED) }
    }
}

/// The sentence of `passage` that holds `span`.
pub(crate) fn sentence(text: &str, passage: &Span, span: &Span) -> Span {
    let from = text.ceil_char_boundary(span.start.saturating_sub(REACH).max(passage.start));
    let to = text.floor_char_boundary((span.end + REACH).min(passage.end)).max(from);
    let ends = text[from..to].match_indices(['.', '!', '?']).map(|(at, _)| from + at + 1);
    let mut ends = ends.filter(|&end| {
        let is_abbreviation =
            ["e.g.", "i.e.", "vs.", "etc."].iter().any(|it| text[..end].ends_with(it));
        text[end..].starts_with([' ', '\n']) && !is_abbreviation
    });
    let start = ends.clone().take_while(|&end| end < span.start).last().unwrap_or(from);
    start..ends.find(|&end| end >= span.end).unwrap_or(to)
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
