//! Gathers the edits of one repair, over several files.

use std::collections::BTreeMap;

use super::survey::Survey;
use crate::finding::{Change, Edit, Location, Need, Repair, Safety, TextHash};
use crate::repo::imports::FileId;
use crate::source::{Source, Span};

/// The error is what stands in the way, as part of a sentence.
pub(super) type Refusable<T> = Result<T, String>;

pub(super) struct Patch<'a> {
    survey: &'a Survey<'a>,
    files: BTreeMap<FileId, Part>,
}

#[derive(Default)]
struct Part {
    replaced: Vec<(Span, String)>,
    /// These go with their lines.
    cut: Vec<Span>,
    needs: Vec<Need>,
    is_deleted: bool,
}

impl<'a> Patch<'a> {
    pub(super) fn new(survey: &'a Survey<'a>) -> Self {
        Self { survey, files: BTreeMap::new() }
    }

    fn part(&mut self, file: FileId) -> &mut Part {
        self.files.entry(file).or_default()
    }

    pub(super) fn replace(&mut self, file: FileId, span: Span, text: &str) {
        self.part(file).replaced.push((span, text.to_owned()));
    }

    pub(super) fn cut(&mut self, file: FileId, span: Span) {
        self.part(file).cut.push(span);
    }

    pub(super) fn need(&mut self, file: FileId, needs: Vec<Need>) {
        self.part(file).needs.extend(needs);
    }

    pub(super) fn delete(&mut self, file: FileId) {
        self.part(file).is_deleted = true;
    }

    /// As the repair of a finding in the file `own`.
    pub(super) fn finish(self, own: FileId) -> Refusable<Repair> {
        let mut repair = Repair::new(Safety::Review, Vec::new());
        for (file, part) in self.files {
            let (path, source) = (self.survey.path(file), self.survey.source(file));
            if !(self.survey.context.scope)(self.survey.entry(file)) {
                return Err(format!("it would edit {path}, which is out of the rule's scope"));
            }
            let mut change = Change {
                path: path.to_string(),
                edits: Vec::new(),
                needs: Vec::new(),
                deletes: None,
            };
            if part.is_deleted {
                change.deletes = Some(TextHash::of(source.text()));
                repair.elsewhere.push(change);
                continue;
            }
            let cut = whole_lines(&source, part.cut);
            let mut edits = part.replaced;
            edits.retain(|(span, _)| !cut.iter().any(|cut| cut.contains(&span.start)));
            edits.extend(cut.into_iter().map(|span| (span, String::new())));
            edits.sort_by_key(|(span, _)| span.start);
            let edit = |(span, text): (Span, String)| Edit {
                replaces: TextHash::of(source.slice(span.clone())),
                location: Location::new(&source, span),
                text,
                copied: Vec::new(),
            };
            (change.edits, change.needs) = (edits.into_iter().map(edit).collect(), part.needs);
            if file == own {
                (repair.edits, repair.needs) = (change.edits, change.needs);
            } else if !change.edits.is_empty() {
                repair.elsewhere.push(change);
            }
        }
        Ok(repair)
    }
}

/// `spans` with their lines and a comment at their ends, joined where they meet, and with the blank
/// lines that would be left over.
fn whole_lines(source: &Source, mut spans: Vec<Span>) -> Vec<Span> {
    let text = source.text();
    let is_blank = |span: Span| text.get(span).is_none_or(|between| between.trim().is_empty());
    spans.sort_by_key(|span| span.start);
    let mut joined: Vec<Span> = Vec::new();
    for span in spans {
        let lines = source.lines_around(span.clone());
        let rest =
            text.get(span.end..lines.end).unwrap_or_default().trim_start_matches([' ', '\t', ';']);
        let is_alone = is_blank(lines.start..span.start)
            && (rest.is_empty() || rest.starts_with("//") || rest.starts_with('#'));
        let span = if is_alone { lines.start..text.len().min(lines.end + 1) } else { span };
        match joined.last_mut().filter(|last| is_blank(last.end..span.start)) {
            Some(last) => last.end = last.end.max(span.end),
            None => joined.push(span),
        }
    }
    for span in &mut joined {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        if !before.is_empty() && !before.ends_with('\n') {
            continue;
        }
        let above = (before.len() - before.trim_end_matches('\n').len()).saturating_sub(1);
        let below = after.len() - after.trim_start_matches('\n').len();
        if after.trim_start().is_empty() || after.trim_start().starts_with([')', '}']) {
            *span = span.start - above..span.end + below;
        } else if before.is_empty() || before.trim_end().ends_with(['(', '{']) {
            span.end += below;
        } else {
            // The wider of the two gaps stays.
            span.end += below.min(above);
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::whole_lines;
    use crate::source::Source;

    #[test]
    fn a_cut_leaves_the_gap_that_was_there() {
        for (text, expected) in [
            ("a\n\nX\n\nb\n", "a\n\nb\n"),
            ("a\n\nX\n", "a\n"),
            ("X\n\nb\n", "b\n"),
            ("a\nX // why\n\n\nb\n", "a\n\n\nb\n"),
            ("a\n\nX\n\nX\n\nb\n", "a\n\nb\n"),
            ("(\n\ta\n\n\tX\n)\n", "(\n\ta\n)\n"),
            ("a; X\n", "a; \n"),
        ] {
            let spans = text.match_indices('X').map(|(at, _)| at..at + 1).collect();
            let mut left = text.to_owned();
            for span in whole_lines(&Source::new(text), spans).into_iter().rev() {
                left.replace_range(span, "");
            }
            assert_eq!(left, expected, "{text:?}");
        }
    }
}
