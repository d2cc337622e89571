//! Follows each violation from the commit that brought it to the one that took it away.

use std::collections::BTreeMap;

use super::{Moment, Point, Violation};
use crate::finding::{Finding, Problem, TextHash};

/// What one commit, or a run of them, did to some files.
#[derive(Default)]
pub(super) struct Step {
    /// `None` for the state before the first commit.
    pub(super) at: Option<Moment>,
    /// Each file's former path, and its path now unless it was deleted.
    pub(super) files: Vec<(Option<String>, Option<String>)>,
    /// The findings in those files now.
    pub(super) findings: Vec<Finding>,
    pub(super) problems: Vec<Problem>,
}

pub(super) struct Open {
    hash: TextHash,
    pub(super) violation: Violation,
}

#[derive(Default)]
pub(super) struct Account {
    pub(super) open: BTreeMap<String, Vec<Open>>,
    pub(super) fixed: Vec<Violation>,
    pub(super) deleted: usize,
    pub(super) points: Vec<Point>,
    pub(super) problems: Vec<Problem>,
}

impl Account {
    pub(super) fn enter(&mut self, step: Step) {
        // What was open in the changed files, each with the path that its file has now.
        let mut gone: Vec<(Option<&str>, Open)> = Vec::new();
        let is_unread =
            |path: &str| step.problems.iter().any(|problem| problem.path.as_deref() == Some(path));
        for (old, new) in
            step.files.iter().filter(|(_, new)| !new.as_deref().is_some_and(is_unread))
        {
            let open = old.as_ref().and_then(|old| self.open.remove(old)).unwrap_or_default();
            gone.extend(open.into_iter().map(|open| (new.as_deref(), open)));
        }
        let mut fresh: Vec<&Finding> = step.findings.iter().collect();
        // The same text in the same file, then in another, then other text in the same file.
        for (same_text, same_file) in [(true, true), (true, false), (false, true)] {
            fresh.retain(|finding| {
                let is_it = |(path, open): &(Option<&str>, Open)| {
                    (!same_text || open.hash == finding.text_hash)
                        && (!same_file || *path == Some(&finding.path))
                };
                let distance = |index: &usize| {
                    gone[*index].1.violation.line.abs_diff(finding.location.start.line)
                };
                let nearest =
                    (0..gone.len()).filter(|&index| is_it(&gone[index])).min_by_key(distance);
                nearest
                    .map(|index| self.keep(finding, gone.remove(index).1.violation.introduced))
                    .is_none()
            });
        }
        fresh.into_iter().for_each(|finding| self.keep(finding, step.at.clone()));
        for (path, open) in gone {
            match path {
                Some(_) => self.fixed.push(Violation { fixed: step.at.clone(), ..open.violation }),
                None => self.deleted += 1,
            }
        }
        self.problems.extend(step.problems);
        self.mark(step.at);
    }

    fn keep(&mut self, finding: &Finding, introduced: Option<Moment>) {
        let (path, line) = (finding.path.to_string(), finding.location.start.line);
        let violation = Violation { path: path.clone(), line, introduced, fixed: None };
        let open = self.open.entry(path).or_default();
        open.insert(
            open.partition_point(|known| known.violation.line <= line),
            Open { hash: finding.text_hash, violation },
        );
    }

    pub(super) fn mark(&mut self, at: Option<Moment>) {
        let violations = self.open.values().map(Vec::len).sum();
        self.points.extend(at.map(|at| Point { at, violations }));
    }

    /// Records a violation that belongs to a commit, and not to a file's content.
    pub(super) fn record(&mut self, finding: &Finding, introduced: Moment, fixed: Option<Moment>) {
        let (path, line) = (finding.path.to_string(), finding.location.start.line);
        match fixed {
            Some(_) => {
                self.fixed.push(Violation { path, line, introduced: Some(introduced), fixed })
            }
            None => self.keep(finding, Some(introduced)),
        }
    }
}
