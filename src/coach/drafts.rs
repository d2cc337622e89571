//! The change that each signal calls for, before earlier decisions have their say.

use std::collections::{BTreeMap, HashSet};

use super::comparison::{MIN_FINDINGS, Verdict};
use super::proposal::Matter;
use super::signals::{Name, Signal, describe};
use super::topic::{self, Topic, plain_name, weight};
use super::{Coach, Comparison, Proposal};
use crate::ledger::Event;
use crate::ledger::vocabulary::NO_SKILL;
use crate::source::path;
use crate::source::words::{count, one_line};

/// Undoing harm comes before any improvement.
const RESTORE_WEIGHT: usize = 1000;

impl<'a> Coach<'a> {
    pub(super) fn drafts(
        &self,
        open: Vec<&'a Event>,
        signals: &[Signal<'a>],
        changes: &[Comparison<'a>],
    ) -> Vec<Proposal<'a>> {
        let of = |name| {
            signals
                .iter()
                .filter(move |signal| signal.signal == name)
                .map(|signal| &signal.evidence)
        };
        let mut drafts = self.for_lessons(open);
        drafts.extend(of(Name::Rework).flat_map(|costs| self.for_rework(costs)));
        drafts.extend(changes.iter().filter_map(|change| self.for_verdict(change)));
        drafts.extend(of(Name::CleanStreak).filter_map(|costs| self.for_streak(costs)));
        drafts.extend(of(Name::SkillGrowth).filter_map(|ends| for_growth(ends)));
        drafts
    }

    /// A lesson is due when it recurs, or has escaped twice.
    fn for_lessons(&self, mut findings: Vec<&'a Event>) -> Vec<Proposal<'a>> {
        findings.retain(|finding| self.counts(finding));
        let is_due = |group: &Vec<&Event>| {
            (group.len() >= self.thresholds.recurring && topic::count_runs(group) >= 2)
                || group.iter().filter(|finding| topic::is_escape(finding)).count() >= MIN_FINDINGS
        };
        topic::groups(&findings).into_iter().filter(is_due).filter_map(for_lesson).collect()
    }

    fn for_rework(&self, costs: &[&'a Event]) -> Vec<Proposal<'a>> {
        let mut by_role: BTreeMap<_, Vec<_>> = BTreeMap::new();
        costs.iter().for_each(|&cost| {
            by_role.entry(cost.text("role").unwrap_or_default()).or_default().push(cost)
        });
        let needed = self.thresholds.rework_phases.max(MIN_FINDINGS);
        let draft = |(role, costs): (&'a str, Vec<&'a Event>)| Proposal {
            summary: format!("Tell {role} at the start what the later rounds asked for"),
            why: format!(
                "The work of {} was sent back twice or more.",
                count(costs.len(), "phase")
            ),
            replaces: "The second round of review.".to_owned(),
            role: Some(role),
            score: 2 * costs.len(),
            news_needed: needed,
            ..Proposal::new(Matter::Rework { role }, "concept", role, costs)
        };
        by_role.into_iter().filter(|(_, costs)| costs.len() >= needed).map(draft).collect()
    }

    fn for_verdict(&self, comparison: &Comparison<'a>) -> Option<Proposal<'a>> {
        let Comparison { change, reason, .. } = comparison;
        let (id, summary) = (change.id(), one_line(&comparison.summary, 100));
        let new = |kind, evidence: &[&'a Event]| Proposal {
            why: format!("{reason}."),
            role: change.text("role"),
            change: Some(id),
            ..Proposal::new(
                Matter::Verdict { kind, change: id },
                kind,
                change.target(),
                evidence.to_vec(),
            )
        };
        match comparison.verdict {
            Verdict::Keep => Some(Proposal {
                summary: format!("Keep \"{summary}\""),
                replaces: format!("Nothing: it ends the watch on {id}."),
                score: 3,
                news_needed: self.thresholds.evaluate_runs,
                ..new("keep", &comparison.runs_since)
            }),
            Verdict::Restore => Some(Proposal {
                summary: format!("Undo \"{summary}\""),
                replaces: format!("The change {id}, by what stood before it."),
                score: RESTORE_WEIGHT + weight(&comparison.after.findings),
                ..new("restore", &comparison.after.findings)
            }),
            Verdict::TooEarly => None,
        }
    }

    fn for_streak(&self, costs: &[&'a Event]) -> Option<Proposal<'a>> {
        let role = costs.first()?.text("role")?;
        Some(Proposal {
            summary: format!("Try lighter review or a cheaper model for {role}"),
            why: format!("{} without a high or medium finding.", count(costs.len(), "phase")),
            replaces: format!("The present review or model of {role}, until a finding escapes."),
            role: Some(role),
            score: 1,
            news_needed: self.thresholds.clean_phases,
            ..Proposal::new(Matter::Streak { role }, "trial", role, costs.to_vec())
        })
    }
}

fn for_growth<'a>(ends: &[&'a Event]) -> Option<Proposal<'a>> {
    let skill = plain_name(ends.first()?.text("skill")?);
    let (then, now) = (ends.first()?.number("skill_lines")?, ends.last()?.number("skill_lines")?);
    Some(Proposal {
        summary: format!("Shorten {skill}"),
        why: format!("It grew from {then} to {now} lines."),
        replaces: format!(
            "Those of its {} that repeat another, or that a rule enforces.",
            count((now - then) as usize, "new line")
        ),
        score: 2,
        ..Proposal::new(Matter::Growth { skill }, "removal", skill, ends.to_vec())
    })
}

fn for_lesson(group: Vec<&Event>) -> Option<Proposal<'_>> {
    let first = *group.first()?;
    let escapes = group.iter().filter(|finding| topic::is_escape(finding)).count();
    let folder = shared_folder(&group);
    let (matter, kind, target, summary, replaces) = match Topic::of(first) {
        Topic::FalseAlarm { rule } => (
            Matter::FalseAlarm { rule },
            "tool",
            rule,
            format!("Narrow {rule}, and add these cases to its good examples"),
            "The allows and exemptions that work round it.".to_owned(),
        ),
        Topic::Missed { rule } => (
            Matter::Missed { rule },
            "tool",
            rule,
            format!("Widen {rule}, and add these cases to its bad examples"),
            format!("The present matcher or scope of {rule}; add no second rule."),
        ),
        Topic::Guidance { skill, category } if escapes >= MIN_FINDINGS => (
            Matter::Guidance { skill, category },
            "tool",
            if skill == NO_SKILL { folder } else { skill },
            format!("Add a rule or a test for the `{category}` faults that escape"),
            "Trusting review to notice them.".to_owned(),
        ),
        Topic::Guidance { skill: NO_SKILL, category } => (
            Matter::Guidance { skill: NO_SKILL, category },
            "project",
            folder,
            format!(
                "State once, in the instructions, what these `{category}` findings have in common"
            ),
            "The same correction in each review.".to_owned(),
        ),
        Topic::Guidance { skill, category } => (
            Matter::Guidance { skill, category },
            "concept",
            skill,
            format!("Clarify the principle in {skill} behind these `{category}` findings"),
            format!(
                "The passage of {skill} that covers it now: rewrite that, and add no special case."
            ),
        ),
        Topic::Code { name } => (
            Matter::Code { name },
            "tool",
            folder,
            format!("Make a rule about `{name}`"),
            "The same comment in each review.".to_owned(),
        ),
        Topic::Wording => (
            Matter::Wording { first_finding: first.id() },
            "tool",
            folder,
            format!("Make a rule of \"{}\"", one_line(first.text("finding")?, 80)),
            "The same comment in each review.".to_owned(),
        ),
    };
    let escaped = if escapes > 0 { format!("; {escapes} escaped") } else { String::new() };
    let why =
        format!("{} over {}{escaped}.", describe(&group), count(topic::count_runs(&group), "run"));
    let roles: HashSet<_> = group.iter().map(|finding| finding.text("role")).collect();
    let role = first.text("role").filter(|_| roles.len() == 1);
    Some(Proposal {
        summary,
        why,
        replaces,
        role,
        score: weight(&group),
        ..Proposal::new(matter, kind, target, group)
    })
}

fn shared_folder<'a>(findings: &[&'a Event]) -> &'a str {
    let files: Vec<_> = findings.iter().filter_map(|&finding| finding.text("artifact")).collect();
    let holds_all = |folder: &&str| files.iter().all(|file| path::is_within(file, folder));
    let folder = files.first().and_then(|first| path::ancestors(first).find(holds_all));
    folder.filter(|folder| !folder.is_empty()).unwrap_or(".")
}
