//! Standing guidance that holds for one machine, one day or one piece of work only.
//!
//! A token alone says little: most commits and tickets in guidance only tell where a lesson came from.
//! So each is judged by its part in the sentence, and is a warning only if the repository agrees.

mod anchors;
mod episodes;
mod references;

use rayon::prelude::*;

use crate::finding::Severity;
use crate::guidance::claims::{self, Passage};
use crate::guidance::{Document, DocumentKind, Kind};
use crate::matcher::{Hit, Identity, TreeContext};
use crate::prose::sentence::gives_an_example;
use crate::prose::{self, ban};
use crate::repo::history::{History, Mention};
use crate::source::{RelPath, Span, path};

/// A sentence, or a line of a code block.
struct Sentence<'a> {
    tree_context: &'a TreeContext<'a>,
    history: &'a History,
    document: &'a Document,
    passage: &'a Passage,
    text: &'a str,
    start: usize,
}

pub(super) fn run(tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
    let mut documents = tree_context.documents();
    // A file for one person may well name that person's machine.
    documents.retain(|document| !path::file_name(&document.path).contains(".local."));
    if documents.is_empty() {
        return Vec::new();
    }
    let history = tree_context.repo.history();
    let hits_of = |document: &&Document| {
        let hits = match document.kind() {
            Kind::Settings => {
                prose::homes(document.text()).map(|span| at_home(document.text(), span)).collect()
            }
            Kind::Instructions
            | Kind::Rule
            | Kind::Skill
            | Kind::Command
            | Kind::Subagent
            | Kind::Review
            | Kind::Imported
            | Kind::Configured
                if document.format == DocumentKind::Markdown =>
            {
                sentences(tree_context, &history, document)
                    .iter()
                    .flat_map(Sentence::judge)
                    .collect()
            }
            _ => Vec::new(),
        };
        let path = document.path.clone();
        hits.into_iter().map(move |hit| (path.clone(), hit))
    };
    documents.par_iter().flat_map_iter(hits_of).collect()
}

fn sentences<'a>(
    tree_context: &'a TreeContext<'a>,
    history: &'a History,
    document: &'a Document,
) -> Vec<Sentence<'a>> {
    let (text, claims) = (document.text(), document.claims());
    let prose = claims.sentences(text);
    let others = claims.passages.iter().enumerate().filter(|(_, passage)| match &passage.shape {
        claims::Shape::Code(language) => !language.is_empty() && claims::is_shell(language),
        shape => *shape == claims::Shape::Row,
    });
    let sentence = |(index, span): (usize, Span)| {
        let passage = claims.passages.get(index)?;
        Some(Sentence {
            tree_context,
            history,
            document,
            passage,
            start: span.start,
            text: text.get(span)?,
        })
    };
    prose
        .into_iter()
        .chain(others.map(|(index, passage)| (index, passage.span.clone())))
        .filter_map(sentence)
        .collect()
}

fn at_home(text: &str, span: Span) -> Hit {
    let message = format!(
        "`{}` is one person's home folder, so this works on one machine.",
        &text[span.clone()]
    );
    Hit { message: Some(message), identity: Identity::MatchedLines, ..Hit::at(span) }
}

impl Sentence<'_> {
    fn judge(&self) -> Vec<Hit> {
        let homes = prose::homes(self.text).filter(|span| {
            !self.illustrates(span) && !ban::forbids_writing(&self.text[..span.start])
        });
        let mut hits: Vec<_> =
            homes.map(|span| at_home(self.document.text(), self.in_document(&span))).collect();
        if !matches!(self.passage.shape, claims::Shape::Code(_)) {
            hits.extend(anchors::judge(self));
            hits.extend(references::judge(self).or_else(|| episodes::judge(self)));
        }
        hits
    }

    fn in_document(&self, span: &Span) -> Span {
        self.start + span.start..self.start + span.end
    }

    /// Whether `span` is shown as an example, by its sentence or by what introduces that.
    fn illustrates(&self, span: &Span) -> bool {
        let passages = &self.document.claims().passages;
        let above = self
            .passage
            .lead
            .iter()
            .chain(self.passage.headings.last())
            .filter_map(|&index| passages.get(index));
        let mut texts = above.filter_map(|passage| self.document.text().get(passage.span.clone()));
        let before = &self.text[..span.start];
        let next: String =
            self.text[span.end..].split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let is_quoted = before.matches('"').count() % 2 == 1
            && !matches!(self.passage.shape, claims::Shape::Code(_));
        is_quoted
            || gives_an_example(before)
            || gives_an_example(&next)
            || texts.any(gives_an_example)
    }

    fn mention(&self, span: &Span) -> Mention<'_> {
        Mention { document: &self.document.path, name: &self.text[span.clone()], line: self.text }
    }

    /// A note, until evidence makes it more.
    fn hit(&self, span: &Span, message: String) -> Hit {
        Hit {
            message: Some(message),
            ceiling: Some(Severity::Note),
            identity: Identity::MatchedLines,
            ..Hit::at(self.in_document(span))
        }
    }
}
