//! What a document asserts about the repository. Nothing here looks at the repository.

mod commands;
mod cues;
mod diagram;
mod links;
mod names;
mod passage;
mod paths;
mod prompt;
mod samples;
mod statement;
mod symbols;

use std::collections::HashSet;

pub(crate) use self::commands::{Call, Command, Task, is_shell};
pub(crate) use self::links::{Link, links};
pub(crate) use self::names::{Callable, Reference};
pub(crate) use self::passage::{Passage, Shape};
pub(crate) use self::paths::{Form, PathClaim};
pub(crate) use self::symbols::{Setting, SymbolClaim, is_distinctive};
use super::{Document, DocumentKind, Kind};
use crate::prose::{Cues, sentence};
use crate::repo::role::is_source_code;
use crate::source::Span;

/// How many of a passage's files are paired with the names beside them.
const MAX_PAIRED: usize = 32;

#[derive(Default)]
pub(crate) struct Claims {
    pub(crate) passages: Vec<Passage>,
    pub(crate) paths: Vec<PathClaim>,
    /// What samples import from inside a package, such as `@scope/package/part`.
    pub(crate) subpaths: Vec<At>,
    /// Code spans that are the name of a scoped package.
    pub(crate) packages: Vec<At>,
    pub(crate) commands: Vec<Command>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) symbols: Vec<SymbolClaim>,
    /// What its samples define for themselves.
    pub(crate) own_names: HashSet<String>,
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
        let mut claims = match (document.format, document.kind()) {
            (DocumentKind::Markdown, _) => Self::of_markdown(text),
            (DocumentKind::Toml, Kind::Command) => Self::of_prompt(document),
            _ => Self::default(),
        };
        let ends: HashSet<_> = document.imports.iter().map(|import| import.span.end).collect();
        claims.paths.retain(|claim| !ends.contains(&claim.at.span.end));
        for import in document.imports.iter().filter(|import| import.target.is_none()) {
            let at = At { span: import.span.clone(), passage: None };
            claims.paths.extend(PathClaim::read(text, at, Form::Import));
        }
        for invocation in document.invocations() {
            claims.add_invocation(text, &invocation);
        }
        claims.references.extend(document.front_matter.iter().flat_map(names::in_front_matter));
        claims
    }

    pub(super) fn of_markdown(text: &str) -> Self {
        Self::of_passages(text, passage::passages(text))
    }

    pub(super) fn of_passages(text: &str, passages: Vec<Passage>) -> Self {
        let mut claims = Self::default();
        // For each passage, the folder that it opens with.
        let mut folders: Vec<Option<String>> = Vec::new();
        for (index, passage) in passages.iter().enumerate() {
            let (span, first) = (&passage.span, claims.paths.len());
            match &passage.shape {
                Shape::Code(language) if diagram::is_one(&text[span.clone()], language) => {
                    claims.paths.extend(diagram::paths(text, span, index));
                }
                Shape::Code(language) if commands::is_shell(language) => {
                    claims.add_shell_block(text, span, index, !language.is_empty());
                }
                Shape::Code(language) => claims.add_sample(text, span, index, language),
                _ => claims.add_prose(text, passage, index),
            }
            // In a list, an item that opens with a name lies in the folder that its parent opens with.
            let opens = |claim: &&mut PathClaim| claim.at.span.start <= span.start + 1;
            let opening =
                claims.paths.get_mut(first).filter(|it| passage.shape == Shape::Prose && opens(it));
            folders.push(opening.and_then(|claim| {
                claim.below = passage.lead.and_then(|lead| folders.get(lead)?.clone());
                let above = claim.below.iter().map(|above| format!("{above}/"));
                claim.is_folder.then(|| above.collect::<String>() + &claim.path)
            }));
        }
        Self { passages, ..claims }
    }

    fn add_prose(&mut self, text: &str, passage: &Passage, index: usize) {
        let (first_path, first_symbol) = (self.paths.len(), self.symbols.len());
        for span in &passage.code {
            let (written, at) =
                (&text[span.clone()], At { span: span.clone(), passage: Some(index) });
            self.symbols.extend(symbols::in_span(text, span, index));
            self.references.extend(names::reference(text, &at));
            if written.contains(' ') {
                self.add_shell(text, span.clone(), index, false);
                continue;
            }
            if lazy_regex::regex_is_match!(r"\A@[a-z0-9-]+/[a-z0-9-]+\z", written) {
                self.packages.push(at.clone());
            }
            self.paths.extend(PathClaim::read(text, at, Form::Code));
            if !paths::has_known_extension(written) {
                let len = written.find('(').unwrap_or(written.len());
                self.add_module(text, span.start..span.start + len, index);
            }
        }
        for run in &passage.plain {
            self.paths.extend(paths::in_prose(text, run, index));
            self.symbols.extend(symbols::in_prose(text, run, index));
        }
        let files = self.paths[first_path..].iter().filter(|claim| claim.form != Form::Module);
        let files: Vec<_> =
            files.filter(|claim| is_source_code(&claim.path)).take(MAX_PAIRED).collect();
        let symbols = self.symbols[first_symbol..].iter_mut();
        for symbol in symbols.filter(|symbol| symbol.setting == Setting::Span && !files.is_empty())
        {
            let sentence = sentence::around(text, &passage.span, &symbol.at.span);
            let mut beside = files.iter().filter(|file| sentence.contains(&file.at.span.start));
            symbol.home =
                beside.next().filter(|_| beside.next().is_none()).map(|file| file.path.clone());
        }
    }

    pub(crate) fn cues(&self, text: &str, at: &At) -> Cues {
        at.passage
            .map_or_else(Cues::default, |index| cues::around(text, &self.passages, index, &at.span))
    }

    /// The place of a span that was found apart from the passages.
    pub(crate) fn at(&self, span: &Span) -> At {
        let passage = self.passages.iter().position(|passage| passage.span.contains(&span.start));
        At { span: span.clone(), passage }
    }
}
