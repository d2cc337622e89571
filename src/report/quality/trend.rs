//! Earlier commits, judged by today's rules, so that a new rule does not look like decay.

use super::census::Census;
use crate::finding::{Problem, ProblemKind};
use crate::gate::Gate;
use crate::git::{Commit, Git, GitError, Timeline};
use crate::rule::{ReportSettings, Rule, Status};
use crate::tree::Tree;

const SECONDS_PER_DAY: i64 = 24 * 60 * 60;
/// The first Monday of 1970. Periods are counted from it, so that their ends stay put from run to run.
const FIRST_PERIOD: i64 = 4 * SECONDS_PER_DAY;

#[derive(Default)]
pub(super) struct Trend {
    /// Oldest first.
    pub(super) points: Vec<(Commit, Census)>,
    pub(super) head: Option<Commit>,
    /// Why there are fewer points than there could be.
    pub(super) gaps: Vec<Problem>,
}

impl Trend {
    pub(super) fn measure(gate: Gate<'_>, tree: &Tree) -> Self {
        let Some((git, revision)) = tree.history() else { return Self::default() };
        Self::along(gate, tree, git, revision)
            .unwrap_or_else(|error| Self { gaps: vec![error.into()], ..Self::default() })
    }

    fn along(gate: Gate<'_>, tree: &Tree, git: &Git, revision: &str) -> Result<Self, GitError> {
        let Some(head) = git.commit_id(revision)? else { return Ok(Self::default()) };
        let (timeline, settings) = (Timeline::new(git, &head)?, &gate.set.settings.report);
        let mut trend = Self { head: timeline.get(0)?, ..Self::default() };
        let commits = ends_of_periods(&timeline, settings)?;
        if commits.len() < settings.trend_points && git.is_shallow()? {
            trend.note_gap("the trend is cut short, since this clone is shallow".to_owned());
        }
        for commit in commits.into_iter().rev() {
            if let Ok(Some(census)) = census_at(gate, git, &commit, tree) {
                trend.points.push((commit, census));
            } else {
                git.may_lack_objects()?;
                trend.note_gap(format!(
                    "the trend leaves out {commit}, some of whose files this clone lacks"
                ));
            }
        }
        Ok(trend)
    }

    fn note_gap(&mut self, message: String) {
        self.gaps.push(Problem::general(ProblemKind::LimitedHistory, message));
    }
}

/// The last commit of each period that has one, before the period of the head. Newest first.
fn ends_of_periods(
    timeline: &Timeline,
    settings: &ReportSettings,
) -> Result<Vec<Commit>, GitError> {
    let period_of = |commit: &Commit| {
        commit
            .seconds
            .saturating_sub(FIRST_PERIOD)
            .div_euclid(settings.trend_days * SECONDS_PER_DAY)
    };
    let mut latest = timeline.get(0)?.as_ref().map(period_of);
    let is_end = |commit: &Result<Commit, _>| {
        let Ok(commit) = commit else { return true };
        let is_earlier = Some(period_of(commit)) < latest;
        latest = latest.min(Some(period_of(commit)));
        is_earlier
    };
    (1..)
        .map_while(|age| timeline.get(age).transpose())
        .filter(is_end)
        .take(settings.trend_points)
        .collect()
}

fn census_at(
    gate: Gate<'_>,
    git: &Git,
    commit: &Commit,
    now: &Tree,
) -> Result<Option<Census>, GitError> {
    let mut tree = Tree::commit(git, &commit.id)?;
    if now.folder().is_some() {
        let mut changed = git.possibly_changed(&commit.id)?;
        changed.sort();
        tree = tree.borrowing(now, &changed);
    }
    let is_graded =
        |rule: &&Rule| rule.status != Status::Retired && !gate.set.unasked.contains(&rule.id);
    let outcome =
        gate.findings_with(&tree, &Vec::from_iter(gate.set.rules.iter().filter(is_graded)));
    let is_whole = outcome.problems.iter().all(|problem| problem.kind != ProblemKind::Unreadable);
    Ok(is_whole.then(|| Census::take(&tree, gate.set, &outcome)))
}
