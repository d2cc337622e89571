//! Standing guidance that holds for one machine, one day or one piece of work only.
//!
//! A sentence's words raise a question, and the repository answers it. Without an answer, a finding
//! is a note at most.

mod dates;
mod files;
mod homes;
mod lines;
mod merges;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::finding::{Evidence, Severity};
use crate::git::Commit;
use crate::guidance::claims::{self, Passage};
use crate::guidance::{Document, DocumentKind, Kind};
use crate::matcher::{Hit, Identity, TreeContext};
use crate::prose::sentence::{gives_an_example, heads_examples};
use crate::repo::Repo;
use crate::repo::history::Mention;
use crate::source::{RelPath, Span, path};
use crate::tree::Entry;

/// What all sentences share.
struct Inquest<'a> {
    tree_context: &'a TreeContext<'a>,
    authors: OnceLock<BTreeSet<String>>,
    branches: OnceLock<Option<Vec<String>>>,
}

/// A sentence, a row of a table, or a block of shell commands.
struct Sentence<'a> {
    inquest: &'a Inquest<'a>,
    document: &'a Document,
    passage: &'a Passage,
    text: &'a str,
    start: usize,
}

pub(super) fn run(tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
    let mut documents = tree_context.documents();
    // A file for one person may well name that person's machine.
    documents.retain(|document| !path::file_name(&document.path).contains(".local."));
    let inquest = Inquest { tree_context, authors: OnceLock::new(), branches: OnceLock::new() };
    let sentences: Vec<_> =
        documents.par_iter().flat_map_iter(|document| sentences(&inquest, document)).collect();
    let mut hits: Vec<_> = (sentences.par_iter())
        .flat_map_iter(|it| it.judge().into_iter().map(|hit| (it.document.path.clone(), hit)))
        .collect();
    hits.extend(merges::judge(&tree_context.repo, &sentences));
    for document in documents.iter().filter(|document| document.kind() == Kind::Settings) {
        let found = homes::in_settings(&inquest, document.text());
        hits.extend(found.into_iter().map(|hit| (document.path.clone(), hit)));
    }
    hits
}

fn sentences<'a>(inquest: &'a Inquest<'a>, document: &'a Document) -> Vec<Sentence<'a>> {
    let is_standing = matches!(
        document.kind(),
        Kind::Instructions
            | Kind::Rule
            | Kind::Skill
            | Kind::Command
            | Kind::Subagent
            | Kind::Review
            | Kind::Imported
            | Kind::Configured
    );
    if !is_standing || document.format != DocumentKind::Markdown {
        return Vec::new();
    }
    let (text, claims) = (document.text(), document.claims());
    let others = claims.passages.iter().enumerate().filter(|(_, passage)| match &passage.shape {
        claims::Shape::Code(language) => !language.is_empty() && claims::is_shell(language),
        shape => *shape == claims::Shape::Row,
    });
    let sentence = |(index, span): (usize, Span)| {
        let passage = claims.passages.get(index)?;
        Some(Sentence { inquest, document, passage, start: span.start, text: text.get(span)? })
    };
    let others = others.map(|(index, passage)| (index, passage.span.clone()));
    claims.sentences(text).into_iter().chain(others).filter_map(sentence).collect()
}

impl<'a> Sentence<'a> {
    fn judge(&self) -> Vec<Hit> {
        let mut hits = homes::judge(self);
        if !self.is_code() {
            hits.extend(lines::judge(self));
            hits.extend(dates::judge(self).or_else(|| files::judge(self)));
        }
        hits
    }

    fn repo(&self) -> &'a Repo<'a> {
        &self.inquest.tree_context.repo
    }

    fn is_code(&self) -> bool {
        matches!(self.passage.shape, claims::Shape::Code(_))
    }

    /// Whether `span` is shown as an example, by its sentence or by what introduces that.
    fn illustrates(&self, span: &Span) -> bool {
        let text_of = |index: &usize| {
            let passage = self.document.claims().passages.get(*index)?;
            self.document.text().get(passage.span.clone())
        };
        let before = &self.text[..span.start];
        let next = self.text[span.end..].split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let is_quoted = before.matches('"').count() % 2 == 1 && !self.is_code();
        is_quoted
            || gives_an_example(before)
            || gives_an_example(&next)
            || self.passage.lead.iter().filter_map(text_of).any(gives_an_example)
            || self.passage.headings.iter().filter_map(text_of).any(heads_examples)
    }

    /// The one file that `name` can mean.
    fn file_named(&self, name: &str) -> Option<&'a Entry> {
        let tree = self.repo().tree;
        let exact = path::ancestors(&self.document.path)
            .find_map(|folder| tree.get(&path::join(folder, name)?));
        exact.or_else(|| {
            let below = tree.below(&self.document.role().base).iter();
            let mut fitting = below.filter(|entry| path::ends_with(&entry.path, name));
            fitting.next().filter(|_| fitting.next().is_none())
        })
    }

    fn mention(&self, span: &Span) -> Mention<'_> {
        Mention { document: &self.document.path, name: &self.text[span.clone()], line: self.text }
    }

    /// The commit that wrote `span`. `None` if none has yet, or history does not tell.
    fn first_commit(&self, span: &Span) -> Option<Commit> {
        self.repo().history().first_commit(self.repo().cache, self.mention(span))
    }

    fn note(&self, span: &Span, message: String) -> Hit {
        note(self.start + span.start..self.start + span.end, message)
    }
}

fn note(span: Span, message: String) -> Hit {
    let (message, ceiling) = (Some(message), Some(Severity::Note));
    Hit { message, ceiling, identity: Identity::MatchedLines, ..Hit::at(span) }
}

/// A finding that the repository bears out.
fn checked(note: Hit, evidence: Evidence) -> Hit {
    Hit { ceiling: None, evidence: vec![evidence], ..note }
}
