//! The state of one search, as it follows a step into what that calls.

use std::collections::BTreeSet;

use super::step::{Program, Step};
use crate::repo::model::Repo;
use crate::tree::limits;

const MAX_DEPTH: usize = 8;
/// Bounds the work where scripts call each other many times.
const MAX_FOLLOWED: usize = 20_000;

pub(super) struct Search<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) repo: &'a Repo<'a>,
    pub(super) found: BTreeSet<Step>,
    /// The scripts that led here.
    trail: Vec<String>,
    followed: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(program: &'a Program<'a>, repo: &'a Repo<'a>) -> Self {
        Self { program, repo, found: BTreeSet::new(), trail: Vec::new(), followed: 0 }
    }

    pub(super) fn text(&self, file: &str) -> String {
        self.repo.tree.text_of(file, limits::SETTINGS).text().to_owned()
    }

    pub(super) fn record(&mut self, at: &Step, words: Vec<String>) {
        let line = words.join(" ");
        self.found.insert(Step {
            may_fail: at.may_fail
                || self.program.never_fails.is_some_and(|regex| regex.is_match(&line)),
            is_strict: at.is_strict || self.program.is_strict_with(&line),
            words,
            ..at.clone()
        });
    }

    pub(super) fn follow(&mut self, name: String, visit: impl FnOnce(&mut Self)) {
        self.followed += 1;
        if self.trail.len() < MAX_DEPTH
            && self.followed < MAX_FOLLOWED
            && !self.trail.contains(&name)
        {
            self.trail.push(name);
            visit(self);
            self.trail.pop();
        }
    }
}
