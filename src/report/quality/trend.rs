//! Earlier commits, judged by today's rules, so that a new rule does not look like decay.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::census::Census;
use crate::finding::{Problem, ProblemKind};
use crate::gate::{self, Gate};
use crate::git::{Commit, Git, GitError, Timeline};
use crate::rule::{ReportSettings, Rule, Status};
use crate::scan::Outcome;
use crate::source::{Expiry, RelPath};
use crate::store::CacheKey;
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

/// One commit's figures, as the cache keeps them.
#[derive(Serialize, Deserialize)]
struct Measured {
    census: Census,
    /// The days on which they hold, since allows and exemptions expire.
    from: Date,
    until: Expiry,
}

impl Trend {
    /// `step` is told of each commit that has to be scanned.
    pub(super) fn measure(gate: Gate<'_>, tree: &Tree, step: &dyn Fn(&str)) -> Self {
        let Some((git, revision)) = tree.history() else { return Self::default() };
        Self::along(gate, tree, git, revision, step)
            .unwrap_or_else(|error| Self { gaps: vec![error.into()], ..Self::default() })
    }

    fn along(
        gate: Gate<'_>,
        tree: &Tree,
        git: &Git,
        revision: &str,
        step: &dyn Fn(&str),
    ) -> Result<Self, GitError> {
        let Some(head) = git.commit_id(revision)? else { return Ok(Self::default()) };
        let (timeline, settings) = (Timeline::new(git, &head)?, &gate.set.settings.report);
        let mut trend = Self { head: timeline.get(0)?, ..Self::default() };
        let commits = ends_of_periods(&timeline, settings)?;
        let (count, is_shallow) = (commits.len(), git.is_shallow()?);
        if count < settings.trend_points && is_shallow {
            trend.note_gap("the trend is cut short, since this clone is shallow".to_owned());
        }
        for (commit, number) in commits.into_iter().rev().zip(1..) {
            // A shallow clone can be deepened, which changes what history says of the same commit.
            let key = (!is_shallow).then(|| key_of(gate, &commit));
            let recalled = key.and_then(|key| gate.options.cache.get::<Measured>(key));
            let recalled =
                recalled.filter(|it| it.from <= gate.today && it.until.covers(gate.today));
            let census = recalled.map(|it| it.census).or_else(|| {
                step(&format!("trend {number} of {count}, checking {}", commit.day()));
                census_at(gate, git, &commit, tree, key).ok().flatten()
            });
            if let Some(census) = census {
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

fn graded_rules<'a>(gate: Gate<'a>) -> Vec<&'a Rule> {
    let is_graded =
        |rule: &&Rule| rule.status != Status::Retired && !gate.set.unasked.contains(&rule.id);
    gate.set.rules.iter().filter(is_graded).collect()
}

/// Covers all that a commit's figures depend on, except for the day.
fn key_of(gate: Gate<'_>, commit: &Commit) -> CacheKey {
    let set = gate.set;
    let rules = graded_rules(gate).into_iter().map(|rule| (rule.digest, rule.status.name()));
    let rules = format!("{:?} {:?}", Vec::from_iter(rules), set.rule_dirs());
    let files = set.settings.file.iter().chain(&set.owner_files).map(|file| file.source.text());
    let parts = ["trend", &commit.id, &rules].into_iter().chain(files);
    CacheKey::of(&Vec::from_iter(parts.map(str::as_bytes)))
}

/// `None` if some file cannot be read. Figures that a later run could not better are kept under `key`.
fn census_at(
    gate: Gate<'_>,
    git: &Git,
    commit: &Commit,
    now: &Tree,
    key: Option<CacheKey>,
) -> Result<Option<Census>, GitError> {
    let mut tree = Tree::commit(git, &commit.id)?;
    if now.folder().is_some() {
        let mut changed = git.possibly_changed(&commit.id)?;
        changed.sort();
        tree = tree.borrowing(now, &changed);
    }
    let outcome = gate.findings_with(&tree, &graded_rules(gate));
    if outcome.problems.iter().any(|problem| problem.kind == ProblemKind::Unreadable) {
        return Ok(None);
    }
    let census = Census::take(&tree, gate.set, &outcome);
    // The config's limit on size is in the key. A time-out or a gap in history may pass.
    let may_pass = |problem: &Problem| match problem.kind {
        ProblemKind::TooLarge => false,
        kind => kind.fails_run() || kind == ProblemKind::LimitedHistory,
    };
    let Some(key) = key.filter(|_| !outcome.problems.iter().any(may_pass)) else {
        return Ok(Some(census));
    };
    let measured = Measured { census, from: gate.today, until: next_expiry(gate, &tree, &outcome) };
    gate.options.cache.put(key, &measured);
    Ok(Some(measured.census))
}

/// The last day on which all that is suppressed today is sure to stay so.
fn next_expiry(gate: Gate<'_>, tree: &Tree, outcome: &Outcome) -> Expiry {
    let twins = outcome.suppressed.iter().filter_map(|finding| finding.twin.as_ref());
    let mut paths: Vec<RelPath> = twins.map(|twin| twin.path.as_str().into()).collect();
    paths.extend(outcome.suppressed.iter().map(|finding| finding.path.clone()));
    paths.sort();
    paths.dedup();
    let (allows, _) = gate::read_allows(tree, &paths, gate.set.settings.limits, gate.options.cache);
    let allows = allows.iter().flat_map(|(_, allows)| allows).map(|allow| allow.until);
    let exemptions = gate.set.rules.iter().flat_map(|rule| &rule.exemptions).map(|it| it.expires);
    allows.chain(exemptions).filter(|end| end.covers(gate.today)).min().unwrap_or_default()
}
