//! Scans as little of each commit as the rule's matcher allows.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Moment;
use super::account::{Account, Step};
use crate::finding::{Problem, ProblemKind};
use crate::git::{BlobError, Blobs, GitError, Logged};
use crate::learn::Context;
use crate::matcher::{Matcher, Needs};
use crate::rule::Rule;
use crate::scan::Options;
use crate::source::RelPath;
use crate::store::Cache;
use crate::tree::{Entry, Tree};

/// A change that a diff lacked counts as made up for if it comes within this many commits.
const FOLLOW_UP: usize = 3;
/// The findings of this many commits are held at a time.
const BATCH: usize = 256;

pub(super) struct Walk<'a> {
    pub(super) context: Context<'a>,
    pub(super) rule: &'a Rule,
    /// Oldest first.
    pub(super) history: &'a [Logged],
    /// How many commits are scanned whole, for a rule whose verdict spans files.
    pub(super) whole_scans: usize,
    pub(super) progress: &'a (dyn Fn(usize) + Sync),
}

impl Walk<'_> {
    /// Returns how many commits it scanned.
    pub(super) fn run(&self, account: &mut Account) -> Result<usize, GitError> {
        if self.rule.matcher.check().needs() == Needs::Diff {
            self.by_diff(account);
            return Ok(self.history.len());
        }
        if let Some(parent) = self.history.first().and_then(|first| first.parent.as_ref()) {
            account.enter(self.scan(&Tree::commit(self.context.git, parent)?, None));
        }
        // Whether a file is guidance, and where a name leads, may depend on other files.
        let needs_others =
            self.rule.scope.needs_ai_layer() || !self.rule.matcher.check().symbols().is_empty();
        if matches!(self.rule.matcher, Matcher::PerFile(_)) && !needs_others {
            self.by_file(account);
            return Ok(self.history.len());
        }
        let runs: Vec<_> =
            self.history.chunks(self.history.len().div_ceil(self.whole_scans)).collect();
        for last in runs.iter().filter_map(|run| run.last()) {
            let tree = Tree::commit(self.context.git, &last.commit.id)?;
            let now = |path: &String| (Some(path.clone()), tree.get(path).map(|_| path.clone()));
            account.enter(Step {
                files: account.open.keys().map(now).collect(),
                ..self.scan(&tree, Some(last))
            });
            (self.progress)(runs.len());
        }
        Ok(runs.len())
    }

    fn scan(&self, tree: &Tree, at: Option<&Logged>) -> Step {
        let found = self.context.scan(tree, [self.rule]);
        let findings = found.of(self.rule).to_vec();
        Step {
            at: at.map(|logged| Moment::from(&logged.commit)),
            findings,
            problems: found.problems,
            files: Vec::new(),
        }
    }

    fn by_file(&self, account: &mut Account) {
        let blobs = Blobs::new(self.context.git);
        let settings = &self.context.set.settings;
        let is_read = |path: &str| {
            self.rule.matcher.check().reads(path)
                && self.rule.scope.names(path)
                && !settings.exclude.is_match(path)
        };
        let step = |commit: &Logged| {
            let (mut entries, mut problems) = (Vec::new(), Vec::new());
            for new in commit
                .files
                .iter()
                .filter_map(|file| file.new.as_ref())
                .filter(|new| is_read(&new.path))
            {
                let problem = |kind, why: String| {
                    Problem::at(&new.path, kind, format!("not checked in {}: {why}", commit.commit))
                };
                match blobs.read(&new.object, settings.limits.max_file_size) {
                    Ok(bytes) => entries.push(Entry::in_memory(&new.path, &bytes)),
                    Err(BlobError::TooLarge { head, .. }) if crate::source::is_binary(&head) => {}
                    Err(BlobError::TooLarge { size, .. }) => problems
                        .push(problem(ProblemKind::TooLarge, format!("it has {size} bytes"))),
                    Err(BlobError::Io(error)) => {
                        problems.push(problem(ProblemKind::Unreadable, error.to_string()))
                    }
                }
            }
            let mut step = self.scan(&Tree::default().overlay(entries), Some(commit));
            step.problems.extend(problems);
            step.files = commit
                .files
                .iter()
                .map(|file| {
                    let new = file.new.as_ref().filter(|new| is_read(&new.path));
                    (
                        file.old.as_ref().map(|old| old.path.to_string()),
                        new.map(|new| new.path.to_string()),
                    )
                })
                .collect();
            (self.progress)(self.history.len());
            step
        };
        for batch in self.history.chunks(BATCH) {
            batch
                .par_iter()
                .map(step)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|step| account.enter(step));
        }
    }

    fn by_diff(&self, account: &mut Account) {
        let cache = Cache::off();
        let scan = |commits: &[Logged]| {
            let changed: BTreeSet<RelPath> =
                commits.iter().flat_map(Logged::paths).cloned().collect();
            let tree =
                Tree::default().overlay(changed.iter().map(|path| Entry::in_memory(path, b"")));
            let changed = Vec::from_iter(changed);
            let files = commits.iter().flat_map(|commit| &commit.files);
            let old: BTreeSet<_> =
                files.filter_map(|file| Some(&file.old.as_ref()?.path)).collect();
            let added: Vec<_> =
                changed.iter().filter(|path| !old.contains(path)).cloned().collect();
            let options =
                Options { changed: Some(&changed), added: &added, ..Options::new(&cache) };
            self.context.scan_with(&tree, [self.rule], options)
        };
        for (index, commit) in self.history.iter().enumerate() {
            let found = scan(&self.history[index..=index]);
            account.problems.extend(found.problems.iter().cloned());
            let findings = found.of(self.rule);
            let later = (index + 1..self.history.len()).take(if findings.is_empty() {
                0
            } else {
                FOLLOW_UP
            });
            // A commit that needed the change for its own sake makes up for nothing.
            let follow_ups: Vec<_> = later
                .filter(|&next| {
                    !self.history[next].paths().any(|path| self.rule.matcher.check().reads(path))
                })
                .map(|next| {
                    (&self.history[next], scan(&[commit.clone(), self.history[next].clone()]))
                })
                .collect();
            for finding in findings {
                let repaired = follow_ups.iter().find(|(_, left)| {
                    left.of(self.rule).iter().all(|other| other.path != finding.path)
                });
                account.record(
                    finding,
                    Moment::from(&commit.commit),
                    repaired.map(|(next, _)| Moment::from(&next.commit)),
                );
            }
            account.mark(Some(Moment::from(&commit.commit)));
            (self.progress)(self.history.len());
        }
    }
}
