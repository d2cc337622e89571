//! A rule that retired to a tool scans on quietly, and runs again once the tool has let a violation
//! onto the default branch.

use std::collections::HashMap;

use jiff::civil::Date;

use super::origin::{self, Origin};
use crate::finding::{Evidence, Finding, Problem, ProblemKind};
use crate::gate::{Change, Gate, NoReview};
use crate::git::{Git, GitError, Landed};
use crate::retire::owner::Tool;
use crate::rule::{Backstop, Retirement, Rule, RuleSet, Status};
use crate::scan::Options;
use crate::store::Cache;
use crate::tree::Tree;

const MAX_VIOLATIONS_SHOWN: usize = 20;
const NO_DEFAULT_BRANCH: &str = "whether the owner of a retired rule has let a violation through is \
    unknown, since this clone does not show the default branch. Fetch it, or pass --since";

/// Looks at the default branch or, after that, at the `base` of a change. The first of `sets` has
/// all the rules, and the others are selections of it.
pub(crate) fn backstop(
    sets: &mut [&mut RuleSet],
    tree: &Tree,
    cache: &Cache,
    today: Date,
    base: Option<&str>,
) {
    let Some((set, (git, _))) = sets.first().zip(tree.history()) else { return };
    let is_asleep = |rule: &&Rule| {
        let record = rule.tombstone().filter(|_| rule.status == Status::Retired);
        record.is_some_and(|record| {
            record.successor.tool().is_some()
                && (base.is_none() || record.backstop == Backstop::Alert)
        })
    };
    let rules: Vec<_> = set.rules.iter().filter(is_asleep).collect();
    if rules.is_empty() {
        return;
    }
    let gate =
        Gate { set, reviewed: None, reviewer: &NoReview, options: Options::new(cache), today };
    let mut reports = Scan { gate, git, tree }.reports(&rules, base);
    for report in reports.values_mut() {
        report.leaks.truncate(MAX_VIOLATIONS_SHOWN);
    }
    for rule in sets.iter_mut().flat_map(|set| &mut set.rules) {
        let Some((record, report)) = rule.retirement.as_mut().zip(reports.get(&rule.id)) else {
            continue;
        };
        record.problems.retain(|problem| problem.message != NO_DEFAULT_BRANCH);
        record.problems.extend(report.problems.iter().cloned());
        record.lost.clone_from(&report.leaks);
        record.backstop = if report.leaks.is_empty() { Backstop::Alert } else { Backstop::Tripped };
        if record.backstop == Backstop::Tripped {
            rule.status = record.was;
        }
    }
    super::excuses::grant(sets);
}

#[derive(Default)]
struct Report {
    leaks: Vec<Evidence>,
    problems: Vec<Problem>,
}

struct Scan<'a> {
    gate: Gate<'a>,
    git: &'a Git,
    tree: &'a Tree,
}

impl Scan<'_> {
    /// By id, for the rules that find something in the files at hand. The others would report
    /// nothing if they ran, so git is not asked about them.
    fn reports(&self, rules: &[&Rule], base: Option<&str>) -> HashMap<String, Report> {
        let mut alert = rules.to_vec();
        let mut problems = Vec::new();
        if base.is_none() {
            let outcome = self.gate.findings_with(self.tree, rules);
            let unread = outcome.problems.iter().filter(|problem| problem.kind.fails_run());
            problems.extend(unread.filter_map(|problem| {
                let message = format!("a retired rule cannot keep watch here: {}", problem.message);
                Some(Problem::at(problem.path.as_ref()?, ProblemKind::Undetermined, message))
            }));
            alert.retain(|rule| !self.open(rule, &outcome.findings, self.tree).is_empty());
        }
        let mut reports: HashMap<_, _> =
            alert.iter().map(|rule| (rule.id.clone(), Report::default())).collect();
        if !alert.is_empty() {
            problems.extend(self.look(&alert, base, &mut reports).err());
        }
        if let Some(first) = alert.first().or(rules.first()).filter(|_| !problems.is_empty()) {
            reports.entry(first.id.clone()).or_default().problems.extend(problems);
        }
        reports
    }

    fn look(
        &self,
        rules: &[&Rule],
        base: Option<&str>,
        reports: &mut HashMap<String, Report>,
    ) -> Result<(), Problem> {
        let (commits, place) = match base {
            Some(base) => (vec![base.to_owned()], "the base of this change"),
            None => match self.git.landed()? {
                Landed::At(tips) => (tips, "the default branch"),
                Landed::Perhaps(head) => {
                    (vec![head], "this commit, which may be on the default branch")
                }
                Landed::Unknown => {
                    return Err(Problem::general(
                        ProblemKind::LimitedHistory,
                        NO_DEFAULT_BRANCH.to_owned(),
                    ));
                }
            },
        };
        for commit in &commits {
            // Most of its files are those at hand, whose verdicts are cached.
            let landed = match self.tree.commit_id() {
                None => Change::new(self.git, Some(commit), self.tree)?.base,
                Some(_) => Tree::commit(self.git, commit)?,
            };
            let holding = rules.iter().filter(|rule| origin::is_recorded_in(&landed, rule));
            let holding: Vec<_> = holding.copied().collect();
            let found = self.gate.findings_with(&landed, &holding).findings;
            for rule in holding {
                let Some((record, report)) = rule.tombstone().zip(reports.get_mut(&rule.id)) else {
                    continue;
                };
                let mut leaks = self.open(rule, &found, &landed);
                if !leaks.is_empty() && record.findings != Some(0) {
                    leaks = self.since_the_record(rule, commit, &mut report.problems)?;
                }
                if report.leaks.is_empty() {
                    report.leaks.extend(leaks.iter().map(|leak| Evidence {
                        message: format!("It came after the retirement, and is in {place}."),
                        path: Some(leak.path.to_string()),
                        line: Some(leak.location.start.line),
                    }));
                }
            }
        }
        Ok(())
    }

    /// The violations in `commit` that the one which added the record did not have.
    fn since_the_record(
        &self,
        rule: &Rule,
        commit: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Finding>, GitError> {
        let Origin { commit: oldest, is_sure } = origin::find(self.git, commit, rule)?;
        let landed = Tree::commit(self.git, commit)?;
        let new = Change::new(self.git, Some(&oldest), &landed)?.new_findings(self.gate, rule);
        let leaks = self.open(rule, new.as_deref().unwrap_or_default(), &landed);
        if leaks.is_empty() && (!is_sure || new.is_none()) {
            let message = format!(
                "whether the violations of `{}` came after its retirement is unknown: this clone lacks the commit that added the record. Fetch the whole history, or renew the record",
                rule.id
            );
            problems.push(Problem::general(ProblemKind::LimitedHistory, message));
        }
        Ok(leaks)
    }

    /// The rule's own among `findings`, unless the code tells the owner to allow them.
    fn open(&self, rule: &Rule, findings: &[Finding], tree: &Tree) -> Vec<Finding> {
        let mut own: Vec<_> =
            findings.iter().filter(|finding| finding.rule == rule.id).cloned().collect();
        if let Some(Retirement { successor, .. }) = rule.tombstone().filter(|_| !own.is_empty())
            && let Some(tool) = successor.tool().and_then(|name| Tool::named(self.gate.set, name))
        {
            tool.drop_suppressed(&mut own, successor.checks(), tree);
        }
        own
    }
}
