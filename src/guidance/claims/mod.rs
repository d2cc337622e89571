//! What a document asserts about the repository. Nothing here looks at the repository.

mod commands;
mod cues;
mod diagram;
mod links;
mod names;
mod passage;
mod paths;

mod statement;

pub(crate) use self::commands::{Call, Command, is_shell};

pub(crate) use self::links::{Link, links};
pub(crate) use self::names::{Callable, Reference};
pub(crate) use self::passage::{Passage, Shape};
pub(crate) use self::paths::{Form, PathClaim};

use super::{Document, DocumentKind};
use crate::prose::Cues;

use crate::source::Span;

#[derive(Default)]
pub(crate) struct Claims {
    pub(crate) passages: Vec<Passage>,
    pub(crate) paths: Vec<PathClaim>,
    pub(crate) commands: Vec<Command>,
    pub(crate) symbols: Vec<At>,
    pub(crate) references: Vec<Reference>,
}

/// Where a claim is made.
#[derive(Clone, Debug)]
pub(crate) struct At {
    pub(crate) span: Span,
    /// `None` in settings and front matter.
    pub(crate) passage: Option<usize>,
}

impl Claims {
    pub(super) fn of(document: &Document) -> Self {
        let text = document.text();
        let mut claims = Self::default();
        let passages = if document.format == DocumentKind::Markdown {
            passage::passages(text)
        } else {
            Vec::new()
        };
        for (index, passage) in passages.iter().enumerate() {
            match &passage.shape {
                Shape::Code(_) if diagram::is_one(&text[passage.span.clone()]) => {
                    claims.paths.extend(diagram::paths(text, &passage.span, index));
                }
                Shape::Code(language) if commands::is_shell(language) => {
                    claims.add_shell(text, passage.span.clone(), index, !language.is_empty());
                }
                Shape::Code(_) => {
                    claims.paths.extend(paths::in_comments(text, &passage.span, index))
                }
                _ => claims.add_prose(text, passage, index),
            }
        }
        let ends: std::collections::HashSet<_> =
            document.imports.iter().map(|import| import.span.end).collect();
        claims.paths.retain(|claim| !ends.contains(&claim.at.span.end));
        for import in &document.imports {
            let at = At { span: import.span.clone(), passage: None };
            claims.paths.extend(
                import.target.is_none().then(|| PathClaim::read(text, at, Form::Import)).flatten(),
            );
        }
        for invocation in document.invocations() {
            claims.add_invocation(text, &invocation);
        }
        claims.references.extend(document.front_matter.iter().flat_map(names::in_front_matter));
        Self { passages, ..claims }
    }

    fn add_prose(&mut self, text: &str, passage: &Passage, index: usize) {
        for span in &passage.code {
            let at = At { span: span.clone(), passage: Some(index) };
            self.symbols.extend(names::symbols(text, &at));
            self.references.extend(names::reference(text, &at));
            if text[span.clone()].contains(' ') {
                self.add_shell(text, span.clone(), index, false);
            } else {
                self.paths.extend(PathClaim::read(text, at, Form::Code));
            }
        }
        self.paths.extend(passage.plain.iter().flat_map(|run| paths::in_prose(text, run, index)));
    }

    pub(crate) fn cues(&self, text: &str, at: &At) -> Cues {
        at.passage
            .map_or_else(Cues::default, |index| cues::around(text, &self.passages, index, &at.span))
    }
}
