//! Runs one rule over history, straight from git's objects.

mod account;
mod steps;

use std::collections::BTreeMap;

use serde::Serialize;

use self::account::Account;
use super::Context;
use crate::finding::Problem;
use crate::git::Commit;
use crate::matcher::Matcher;
use crate::rule::Rule;
use crate::session::Failure;
use crate::source::path;

const DEFAULT_COMMITS: usize = 1000;
const TREND_POINTS: usize = 10;
const WHOLE_SCANS: usize = 50;

#[derive(Serialize)]
pub(crate) struct Replay {
    pub(crate) version: u64,
    pub(crate) rule: String,
    pub(crate) commits: usize,
    /// Fewer than `commits` for a rule that needs every file to judge one.
    pub(crate) commits_scanned: usize,
    /// Whether the first of the commits is the repository's first.
    pub(crate) is_whole_history: bool,
    /// Violations that someone went back and corrected.
    pub(crate) fixed: Vec<Violation>,
    /// Violations that are still there.
    pub(crate) stayed: Vec<Violation>,
    /// Violations that went with their files, which says nothing either way.
    pub(crate) deleted: usize,
    /// The folders in which violations stay and none was ever fixed, with their number.
    pub(crate) possible_exceptions: BTreeMap<String, usize>,
    pub(crate) trend: Vec<Point>,
    #[serde(serialize_with = "crate::report::json::write_problems")]
    pub(crate) problems: Vec<Problem>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Violation {
    /// Where it was last seen.
    pub(crate) path: String,
    pub(crate) line: usize,
    /// `None` for one that is older than the first commit that was replayed.
    pub(crate) introduced: Option<Moment>,
    pub(crate) fixed: Option<Moment>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Moment {
    pub(crate) date: jiff::civil::Date,
    pub(crate) commit: String,
}

#[derive(Clone, Serialize)]
pub(crate) struct Point {
    #[serde(flatten)]
    pub(crate) at: Moment,
    pub(crate) violations: usize,
}

impl From<&Commit> for Moment {
    fn from(commit: &Commit) -> Self {
        Self { date: commit.day(), commit: commit.id.clone() }
    }
}

/// `progress` is told the number of steps, each time that one is done.
pub(crate) fn replay(
    context: Context<'_>,
    rule: &Rule,
    since: Option<&str>,

    progress: &(dyn Fn(usize) + Sync),
) -> Result<Replay, Failure> {
    sampled(context, rule, since, WHOLE_SCANS, progress)
}

/// The same, with only `whole_scans` of the commits for a rule whose verdict spans files.
pub(crate) fn sampled(
    context: Context<'_>,
    rule: &Rule,
    since: Option<&str>,
    whole_scans: usize,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Replay, Failure> {
    if let Matcher::Review(_) = rule.matcher {
        let message =
            format!("`{}` judges rules and findings, not files, so it has no history", rule.id);
        return Err(Failure::new(message, "Replay a rule that reads files."));
    }
    let mut history = super::history::commits(context.git, since, DEFAULT_COMMITS, true)?;
    history.reverse();
    let Some(first) = history.first() else {
        return Err(Failure::new("there are no commits since then", "Give an earlier --since."));
    };
    let mut account = Account::default();
    let walk = steps::Walk { context, rule, history: &history, whole_scans, progress };
    let commits_scanned = walk.run(&mut account)?;
    let Account { mut fixed, deleted, mut points, mut problems, open } = account;
    let stayed: Vec<_> = open.into_values().flatten().map(|open| open.violation).collect();
    fixed.reverse();
    super::context::tidy(&mut problems);
    let last = points.len().saturating_sub(1);
    let marks: Vec<_> = (0..TREND_POINTS).map(|step| step * last / (TREND_POINTS - 1)).collect();
    points = points
        .into_iter()
        .zip(0..)
        .filter(|(_, index)| marks.contains(index))
        .map(|(point, _)| point)
        .collect();
    Ok(Replay {
        version: 1,
        rule: rule.id.clone(),
        commits: history.len(),
        commits_scanned,
        is_whole_history: first.parent.is_none() && !context.git.is_shallow()?,
        possible_exceptions: exceptions(&stayed, &fixed),
        fixed,
        stayed,
        deleted,
        trend: points,
        problems,
    })
}

/// For each violation that stayed, the widest folder around it in which none was fixed.
fn exceptions(stayed: &[Violation], fixed: &[Violation]) -> BTreeMap<String, usize> {
    let repaired: std::collections::HashSet<_> =
        fixed.iter().flat_map(|violation| path::ancestors(&violation.path)).collect();
    let mut folders = BTreeMap::new();
    for violation in stayed {
        let untouched = path::ancestors(&violation.path)
            .take_while(|folder| !repaired.contains(folder) && !folder.is_empty());
        untouched
            .last()
            .into_iter()
            .for_each(|folder| *folders.entry(format!("{folder}/")).or_default() += 1);
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::{Violation, exceptions};

    #[test]
    fn an_exception_is_the_widest_folder_in_which_nothing_was_fixed() {
        let at = |paths: &str| -> Vec<_> {
            let violation = |path: &str| Violation {
                path: path.to_owned(),
                line: 1,
                introduced: None,
                fixed: None,
            };
            paths.split_whitespace().map(violation).collect()
        };
        for (stayed, fixed, expected) in [
            ("a/b/1 a/c/2", "z/1", &[("a/", 2)][..]),
            ("a/b/1 a/c/2", "a/c/3", &[("a/b/", 1)]),
            ("a/1", "a/b/2", &[]),
            ("1", "", &[]),
        ] {
            let found = exceptions(&at(stayed), &at(fixed));
            let found: Vec<_> = found.iter().map(|(folder, count)| (&**folder, *count)).collect();
            assert_eq!(found, expected, "{stayed}");
        }
    }
}
