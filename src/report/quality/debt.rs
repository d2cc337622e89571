//! Findings by rule, and the health of the rules themselves.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::Subject;
use super::census::{self, Census};
use super::grade::Tally;
use crate::finding::Finding;
use crate::ledger::vocabulary::FALSE_ALARM;
use crate::rule::{Rule, Status};

#[derive(Serialize)]
pub(super) struct Debt<'a> {
    pub(super) rule: &'a str,
    pub(super) message: String,
    pub(super) is_trial: bool,
    pub(super) findings: usize,
    pub(super) baselined: usize,
    /// Those for which the rule offers a repair.
    pub(super) repairable: usize,
    /// At each point of the trend.
    pub(super) earlier_findings: Vec<usize>,
    #[serde(skip)]
    pub(super) tally: Tally,
    #[serde(skip)]
    pub(super) listed: Vec<&'a Finding>,
}

impl Debt<'_> {
    pub(super) fn change(&self) -> Option<isize> {
        self.findings.checked_signed_diff(*self.earlier_findings.first()?)
    }
}

/// Most findings first. A rule whose findings were all repaired during the trend is there too.
pub(super) fn by_rule<'a>(subject: &Subject<'a>, earlier: &[&Census]) -> Vec<Debt<'a>> {
    let (set, findings) = (subject.gate.set, &subject.outcome.findings);
    let new = |rule: &'a Rule| {
        let count = |census: &&Census| census.findings_by_rule.get(&rule.id).copied().unwrap_or(0);
        let debt = Debt {
            rule: &rule.id,
            message: rule.message.summary(),
            is_trial: rule.status == Status::Trial,
            findings: 0,
            baselined: 0,
            repairable: 0,
            earlier_findings: earlier.iter().map(count).collect(),
            tally: Tally::default(),
            listed: Vec::new(),
        };
        (&rule.id, debt)
    };
    let mut debts: BTreeMap<_, _> = set.rules.iter().map(new).collect();
    for (finding, is_accepted) in
        findings.iter().zip(subject.baseline.accepts(set, subject.tree, findings))
    {
        if let Some(debt) = debts.get_mut(&finding.rule).filter(|_| census::is_debt(set, finding)) {
            debt.findings += 1;
            debt.baselined += usize::from(is_accepted);
            debt.repairable += usize::from(finding.repair.is_some());
            debt.tally.count(finding.severity);
            debt.listed.push(finding);
        }
    }
    let mut debts: Vec<_> = debts
        .into_values()
        .filter(|debt| debt.findings > 0 || debt.change().is_some_and(|change| change != 0))
        .collect();
    debts.sort_by_key(|debt| Reverse(debt.findings));
    debts
}

#[derive(Serialize)]
pub(super) struct Health<'a> {
    /// The repository's own rules, by status.
    pub(super) active: usize,
    pub(super) trial: usize,
    pub(super) retired: usize,
    pub(super) built_in: usize,
    pub(super) complaints: Vec<Complaint<'a>>,
}

#[derive(Serialize)]
pub(super) struct Complaint<'a> {
    /// The rule that makes it, or the ledger's category.
    pub(super) check: &'a str,
    /// A path, or a rule's id. It has no line, so that the report does not change when lines move.
    pub(super) about: &'a str,
    pub(super) message: String,
}

impl<'a> Health<'a> {
    pub(super) fn of(subject: &Subject<'a>) -> Self {
        let set = subject.gate.set;
        let own = |status| {
            set.rules.iter().filter(|rule| !rule.file.is_built_in && rule.status == status).count()
        };
        let reviews = subject
            .outcome
            .findings
            .iter()
            .filter(|finding| set.get(&finding.rule).is_some_and(census::is_about_rules));
        let complaint = |finding: &'a Finding| Complaint {
            check: &finding.rule,
            about: &finding.path,
            message: finding.message.clone(),
        };
        let mut complaints: Vec<_> = reviews.map(complaint).collect();
        let false_alarms = subject.ledger.false_alarms();
        for rule in set.rules.iter().filter(|rule| rule.status != Status::Retired) {
            let alarms = false_alarms.iter().filter(|alarm| rule.is_named_in(alarm)).count();
            let message = format!(
                "The ledger has {} since the rule last changed.",
                crate::source::words::count(alarms, "false alarm")
            );
            complaints.extend((alarms > 0).then_some(Complaint {
                check: FALSE_ALARM,
                about: &rule.id,
                message,
            }));
        }
        complaints.sort_by_key(|complaint| complaint.check);
        let built_in = set
            .rules
            .iter()
            .filter(|rule| rule.file.is_built_in && rule.status != Status::Retired)
            .filter(|rule| !set.unasked.contains(&rule.id))
            .count();
        Self {
            active: own(Status::Active),
            trial: own(Status::Trial),
            retired: own(Status::Retired),
            built_in,
            complaints,
        }
    }

    pub(super) fn sentence(&self) -> String {
        let Self { active, trial, retired, built_in, .. } = self;
        format!(
            "This repository's own rules: {active} active, {trial} on trial, {retired} retired. Built-in rules in use: {built_in}."
        )
    }
}
