//! Quality grades by folder and owner, with their trend, debt, rule health and the AI layer's size.

mod areas;
mod census;
mod charts;
mod debt;
mod garbage;
mod grade;
pub(crate) mod html;
pub(crate) mod markdown;
mod packages;
pub(crate) mod saved;
mod trend;

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Serialize;

use self::areas::Area;
use self::census::{Census, Guidance};
use self::debt::{Debt, Health};
use self::trend::Trend;
use crate::finding::{Problem, ProblemKind};
use crate::gate::{Baseline, Gate};
use crate::ledger::Ledger;
use crate::repo::Repo;
use crate::repo::codeowners::CodeOwners;
use crate::scan::Outcome;
use crate::session::{Failure, Session};
use crate::source::words;
use crate::tree::Tree;

pub(crate) const QUALITY_FILE: &str = "QUALITY_SCORE.md";
const DEBT_TITLE: &str = "Findings by rule";
const GARBAGE_TITLE: &str = "Duplicated and unused code";
const GUIDANCE_TITLE: &str = "Agent guidance";

/// What is graded.
pub(crate) struct Subject<'a> {
    pub(crate) gate: Gate<'a>,
    pub(crate) tree: &'a Tree,
    /// All findings, those that the baseline accepts and those about rules included.
    pub(crate) outcome: &'a Outcome,
    pub(crate) baseline: &'a Baseline,
    pub(crate) ledger: &'a Ledger,
}

/// `report --format json`, version 1. Fields may be added; none changes or goes.
#[derive(Serialize)]
pub(crate) struct Quality<'a> {
    version: u64,
    /// The day of the last commit.
    date: Option<Date>,
    overall: Area,
    /// How many files no rule reads.
    unread_files: usize,
    /// Oldest first.
    trend: Vec<Point>,
    folders: Vec<Area>,
    owners: Vec<Area>,
    debt: Vec<Debt<'a>>,
    garbage: Vec<garbage::Heap<'a>>,
    rule_health: Health<'a>,
    ai_layer: Vec<Guidance>,
    #[serde(serialize_with = "crate::report::json::write_problems")]
    pub(crate) problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Point {
    commit: String,
    date: Date,
    score: Option<usize>,
    findings: usize,
    ai_layer_tokens: usize,
}

/// Scans the session's files, and gives their grades to `deliver`. `progress` is told a scan's number
/// of files, each time that one is done, and `step` what each further scan is for.
pub(crate) fn assess<T>(
    session: &Session,
    ledger: &Ledger,
    has_trend: bool,
    progress: &(dyn Fn(usize) + Sync),
    step: &dyn Fn(&str),
    deliver: impl FnOnce(&Quality<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (tree, baseline) = (&session.tree, &session.baseline()?);
    let mut gate = session.gate();
    gate.options.progress = progress;
    let subject = Subject { gate, tree, outcome: &gate.check(tree), baseline, ledger };
    let trend = if has_trend { Trend::measure(gate, tree, step) } else { Trend::default() };
    deliver(&Quality::new(&subject, trend))
}

impl<'a> Quality<'a> {
    pub(crate) fn with_trend(subject: &Subject<'a>) -> Self {
        Self::new(subject, Trend::measure(subject.gate, subject.tree, &|_| {}))
    }

    /// Quicker, and enough to tell whether a saved report is current.
    pub(crate) fn without_trend(subject: &Subject<'a>) -> Self {
        Self::new(subject, Trend::default())
    }

    fn new(subject: &Subject<'a>, trend: Trend) -> Self {
        let Subject { gate, tree, outcome, .. } = subject;
        let now = Census::take(tree, gate.set, outcome);
        let earlier: Vec<_> = trend.points.iter().map(|(_, census)| census).collect();
        let point = |(commit, census): &(crate::git::Commit, Census)| Point {
            commit: commit.id.clone(),
            date: commit.day(),
            score: census.total().score(),
            findings: census.total().findings(),
            ai_layer_tokens: census.tokens(),
        };
        let mut problems = [&outcome.problems[..], &trend.gaps].concat();
        let code_owners = CodeOwners::read(tree).unwrap_or_else(|unknown| {
            problems.push(unknown.into());
            CodeOwners::default()
        });
        let depth = gate.set.settings.report.folder_depth;
        let packages = match depth {
            Some(_) => Default::default(),
            None => packages::of(&Repo::new(tree, gate.options.cache), &now, &mut problems),
        };
        let points: Vec<_> = trend.points.iter().map(point).collect();
        Self {
            version: 1,
            date: trend.head.as_ref().map(|head| head.day()),
            overall: Area::new(
                areas::OVERALL.to_owned(),
                now.total(),
                points.iter().map(|point| point.score).collect(),
            ),
            unread_files: now.unread,
            trend: points,
            folders: areas::folders(&now, &earlier, depth, &packages),
            owners: areas::owners(&now, &earlier, &code_owners),
            debt: debt::by_rule(subject, &earlier),
            garbage: garbage::by_package(subject),
            rule_health: Health::of(subject),
            problems,
            ai_layer: now.guidance,
        }
    }

    /// Whether some file or commit could not be checked.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.problems.iter().any(|problem| problem.kind.fails_run())
    }

    fn tokens(&self) -> usize {
        self.ai_layer.iter().map(|size| size.estimated_tokens).sum()
    }

    /// The title of the table of folders, and that of its first column.
    fn folder_titles(&self) -> [&'static str; 2] {
        match self.folders.iter().any(|area| area.is_package) {
            true => ["Packages and folders", "Package or folder"],
            false => ["Folders", "Folder"],
        }
    }

    /// The heading of a column of changes.
    fn since(&self) -> Option<String> {
        self.trend.first().map(|first| format!("Since {}", first.date))
    }

    /// The problems in words. Those of files that were still checked are only counted.
    fn caveats(&self) -> Vec<String> {
        let (grave, slight): (Vec<_>, Vec<_>) = self.problems.iter().partition(|problem| {
            problem.kind.fails_run()
                || problem.kind == ProblemKind::Undetermined
                || problem.path.is_none()
        });
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        slight.iter().for_each(|problem| *counts.entry(problem.kind.name()).or_default() += 1);
        let counted = counts.into_iter().map(|(kind, count)| {
            format!("{kind} in {}; `goldsweep check --all` names them", many(count, "file"))
        });
        counted.chain(grave.into_iter().map(super::problem_text)).collect()
    }

    /// What the grade rests on, and what it leaves out.
    fn coverage(&self) -> String {
        let tally = &self.overall.tally;
        let mut text = match tally.files {
            0 => "No active rule reads any file, so there is no grade.".to_owned(),
            _ => format!(
                "{} in {} of {}.",
                many(tally.findings(), "finding"),
                many(tally.lines, "line"),
                many(tally.files, "file")
            ),
        };
        if self.unread_files > 0 && tally.files > 0 {
            text +=
                &format!(" Not graded: {} that no rule reads.", many(self.unread_files, "file"));
        }
        if tally.unchecked > 0 {
            text += &format!(
                " {} could not be checked; a ? marks the grades that lack them.",
                many(tally.unchecked, "file")
            );
        }
        text
    }
}

/// "12,345".
fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "12,345 lines".
fn many(number: usize, noun: &str) -> String {
    words::count(number, noun).replacen(&number.to_string(), &grouped(number), 1)
}

/// "+3", "−3", "0", or "new" for what was not there at the start.
fn signed(change: Option<isize>) -> String {
    match change {
        None => "new".to_owned(),
        Some(0) => "0".to_owned(),
        Some(change) => {
            format!("{}{}", if change > 0 { '+' } else { '−' }, grouped(change.unsigned_abs()))
        }
    }
}
