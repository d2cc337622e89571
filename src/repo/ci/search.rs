//! The state of one search, as it follows a step into what that calls.

use std::cell::OnceCell;
use std::sync::Arc;

use super::step::{Program, Step, Steps};
use crate::parse::data::{DataFormat, Node};
use crate::repo::answer::{Answer, Unknown};
use crate::repo::model::Repo;
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::{RelPath, Source};
use crate::tree::{Found, ReadError, limits};

const MAX_DEPTH: usize = 8;
/// Bounds the work where scripts call each other many times.
const MAX_FOLLOWED: usize = 20_000;

type Listed<'a> = (&'a RelPath, Answer<Arc<ManifestFile>>);

pub(super) struct Search<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) repo: &'a Repo<'a>,
    pub(super) steps: Steps,
    /// The scripts that led here.
    trail: Vec<String>,
    followed: usize,
    node_manifests: OnceCell<Vec<Listed<'a>>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(program: &'a Program<'a>, repo: &'a Repo<'a>) -> Self {
        Self {
            program,
            repo,
            steps: Steps::default(),
            trail: Vec::new(),
            followed: 0,
            node_manifests: OnceCell::new(),
        }
    }

    pub(super) fn node_manifests(&self) -> &[Listed<'a>] {
        self.node_manifests.get_or_init(|| self.repo.manifests(Runner::Node))
    }

    /// The answer, unless it is unknown. That is noted against the CI file that led here.
    pub(super) fn known<T>(&mut self, answer: Answer<T>, at: &Step) -> Option<T> {
        answer.map_err(|unknown| self.steps.unknown.insert((at.file.clone(), unknown))).ok()
    }

    /// `None` also for a binary file, which is a program of its own and no script.
    pub(super) fn script_file(&mut self, file: &str, at: &Step) -> Option<Source> {
        let (tree, text) = (self.repo.tree, self.repo.text(file, limits::SETTINGS));
        let text = match tree.resolve(file) {
            Found::Entry(entry)
                if text.is_err()
                    && matches!(tree.source(entry, limits::SETTINGS), Err(ReadError::Binary)) =>
            {
                Ok(None)
            }
            Found::InsideNested => Err(Unknown::at(
                &file.into(),
                "what CI runs is unknown: this script lies in a nested repository",
            )),
            _ => text,
        };
        self.known(text, at).flatten()
    }

    pub(super) fn documents(&mut self, file: &str, format: DataFormat, at: &Step) -> Vec<Node> {
        let documents = self.repo.text(file, limits::SETTINGS).and_then(|source| {
            let Some(source) = source else { return Ok(Vec::new()) };
            format.parse(source.text()).map_err(|error| {
                let (format, line) = (format.title(), source.position(error.span.start).line);
                let cause = format!("invalid {format} on line {line}: {}", error.message);
                Unknown::at(&file.into(), format!("what CI runs is unknown: {cause}"))
            })
        });
        self.known(documents, at).unwrap_or_default()
    }

    pub(super) fn record(&mut self, at: &Step, words: Vec<String>) {
        let line = words.join(" ");
        self.steps.found.insert(Step {
            may_fail: at.may_fail
                || self.program.never_fails.is_some_and(|regex| regex.is_match(&line)),
            is_strict: at.is_strict || self.program.is_strict_with(&line),
            words,
            ..at.clone()
        });
    }

    pub(super) fn follow(&mut self, name: String, at: &Step, visit: impl FnOnce(&mut Self)) {
        self.followed += 1;
        if self.trail.contains(&name) {
            return;
        }
        if self.trail.len() >= MAX_DEPTH || self.followed >= MAX_FOLLOWED {
            let cause = "not all that it runs is known: its scripts call too many others";
            self.known::<()>(Err(Unknown::at(&at.file.as_str().into(), cause)), at);
            return;
        }
        self.trail.push(name);
        visit(self);
        self.trail.pop();
    }
}
