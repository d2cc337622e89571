//! Compiles rules that are in no file yet, and tries them with the scanner.

use std::collections::HashMap;

use jiff::civil::Date;
use serde_json::Value;

use crate::finding::{Finding, Problem, ProblemKind};
use crate::gate::{Gate, NoReview};
use crate::git::Git;
use crate::ledger;
use crate::rule::{Definition, Rule, RuleSet};
use crate::scan::{self, Options};
use crate::session::{Failure, Project};
use crate::store::Cache;
use crate::tree::Tree;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(super) git: &'a Git,
    /// The repository's settings, and its rules in use.
    pub(super) set: &'a RuleSet,
    pub(super) project: &'a Project,
    pub(super) today: Date,
}

/// The findings of each rule by its id, and what could not be checked.
#[derive(Default)]
pub(super) struct Found {
    by_rule: HashMap<String, Vec<Finding>>,
    pub(super) problems: Vec<Problem>,
}

impl Found {
    pub(super) fn of(&self, rule: &Rule) -> &[Finding] {
        self.by_rule.get(&rule.id).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Context<'a> {
    /// Expiry is judged as on `today`, if that is given.
    pub(crate) fn new(
        project: &'a Project,
        set: &'a RuleSet,
        today: Option<Date>,
    ) -> Result<Self, Failure> {
        Ok(Self { project, git: project.git()?, set, today: ledger::day(today) })
    }

    pub(super) fn gate(&self, options: Options<'a>) -> Gate<'a> {
        Gate { set: self.set, reviewed: None, reviewer: &NoReview, options, today: self.today }
    }

    pub(super) fn compile(&self, definition: &Definition) -> Option<Rule> {
        definition.compile(&self.project.builtins).ok()
    }

    /// A rule that only matches.
    pub(super) fn probe(&self, id: &str, table: &str, matcher: &Value) -> Option<Rule> {
        self.compile(&Definition::new(id, table, matcher.clone()))
    }

    pub(super) fn scan<'r>(&self, tree: &Tree, rules: impl IntoIterator<Item = &'r Rule>) -> Found {
        self.scan_with(tree, rules, Options::new(&Cache::off()))
    }

    pub(super) fn scan_with<'r>(
        &self,
        tree: &Tree,
        rules: impl IntoIterator<Item = &'r Rule>,
        options: Options<'_>,
    ) -> Found {
        let rules: Vec<_> = rules.into_iter().collect();
        let mut found = Found::default();
        if !rules.is_empty() {
            let outcome = scan::scan_with(tree, self.set, &rules, options);
            for finding in outcome.findings {
                found.by_rule.entry(finding.rule.clone()).or_default().push(finding);
            }
            found.problems = outcome.problems;
            found.problems.retain(|problem| {
                problem.kind.fails_run() || problem.kind == ProblemKind::Undetermined
            });
        }
        found
    }
}

/// Sorts the problems of many scans, and keeps one of each kind for each file.
pub(super) fn tidy(problems: &mut Vec<Problem>) {
    problems.sort();
    problems
        .dedup_by(|a, b| a == b || (a.path.is_some() && (&a.path, a.kind) == (&b.path, b.kind)));
}
