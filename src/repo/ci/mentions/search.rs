//! The state of one search, as it follows a step into what that calls.

use std::cell::OnceCell;
use std::sync::Arc;

use super::step::{Mention, Mentions, Sought};
use crate::parse::data::{DataFormat, Node};
use crate::repo::answer::{Answer, Unknown};
use crate::repo::ci::files;
use crate::repo::model::Repo;
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::{RelPath, Source};

const MAX_DEPTH: usize = 8;
/// Bounds the work where scripts call each other many times.
const MAX_FOLLOWED: usize = 20_000;

type Listed<'a> = (&'a RelPath, Answer<Arc<ManifestFile>>);

pub(super) struct Search<'a> {
    pub(super) program: &'a Sought<'a>,
    pub(super) repo: &'a Repo<'a>,
    pub(super) steps: Mentions,
    /// The scripts that led here.
    trail: Vec<String>,
    followed: usize,
    node_manifests: OnceCell<Vec<Listed<'a>>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(program: &'a Sought<'a>, repo: &'a Repo<'a>) -> Self {
        Self {
            program,
            repo,
            steps: Mentions::default(),
            trail: Vec::new(),
            followed: 0,
            node_manifests: OnceCell::new(),
        }
    }

    pub(super) fn node_manifests(&self) -> &[Listed<'a>] {
        self.node_manifests.get_or_init(|| self.repo.manifests(Runner::Node))
    }

    /// The answer, unless it is unknown. That is noted against the CI file that led here.
    pub(super) fn known<T>(&mut self, answer: Answer<T>, at: &Mention) -> Option<T> {
        answer.map_err(|unknown| self.steps.unknown.insert((at.file.clone(), unknown))).ok()
    }

    pub(super) fn script_file(&mut self, file: &str, at: &Mention) -> Option<Source> {
        self.known(files::script(self.repo, file), at).flatten()
    }

    pub(super) fn documents(&mut self, file: &str, format: DataFormat, at: &Mention) -> Vec<Node> {
        self.known(files::data(self.repo, file, format), at).unwrap_or_default().1
    }

    pub(super) fn record(&mut self, at: &Mention, words: Vec<String>) {
        let line = words.join(" ");
        self.steps.found.insert(Mention {
            may_fail: at.may_fail
                || self.program.never_fails.is_some_and(|regex| regex.is_match(&line)),
            is_strict: at.is_strict || self.program.is_strict_with(&line),
            words,
            ..at.clone()
        });
    }

    pub(super) fn follow(&mut self, name: String, at: &Mention, visit: impl FnOnce(&mut Self)) {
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
