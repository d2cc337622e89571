//! The eight signals.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::topic::{self, Topic};
use super::{Coach, Comparison, as_ids};
use crate::ledger::vocabulary::NO_SKILL;
use crate::ledger::{Event, Status};
use crate::source::words::{count, one_line};

const RUNS_TO_RECUR: usize = 2;
const ROUNDS_OF_REWORK: u64 = 2;

/// In order of urgency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Name {
    Recurring,
    Escape,
    Rework,
    TrialRegressed,
    EvaluateChange,
    CleanStreak,
    SkillGrowth,
    RetroDue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Level {
    Act,
    Consider,
}

#[derive(Serialize)]
pub(super) struct Signal<'a> {
    pub(super) signal: Name,
    pub(super) level: Level,
    pub(super) detail: String,
    #[serde(serialize_with = "as_ids")]
    pub(super) evidence: Vec<&'a Event>,
    /// The landed change that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<&'a str>,
}

impl<'a> Signal<'a> {
    fn new(signal: Name, detail: String, evidence: Vec<&'a Event>) -> Self {
        Self { signal, level: Level::Consider, detail, evidence, proposal: None }
    }
}

impl<'a> Coach<'a> {
    pub(super) fn signals(
        &self,
        open: &[&'a Event],
        changes: &[Comparison<'a>],
    ) -> Vec<Signal<'a>> {
        let findings = self.recent_of("finding");
        let mut signals = self.recurring(open);
        signals.extend(
            findings.iter().rev().copied().filter(|finding| topic::is_escape(finding)).map(escape),
        );
        signals.extend(self.rework());
        signals.extend(changes.iter().filter_map(|change| self.of_change(change)));
        signals.extend(self.clean_streaks());
        signals.extend(self.skill_growth());
        signals.extend(self.retro_due(findings.len()));
        signals.sort_by_key(|signal| (signal.level, signal.signal, Reverse(signal.evidence.len())));
        signals
    }

    fn recurring(&self, findings: &[&'a Event]) -> Vec<Signal<'a>> {
        let signal = |group: Vec<&'a Event>| {
            let (size, runs) = (group.len(), topic::count_runs(&group));
            let detail = format!("{} over {runs} runs", describe(&group));
            (size >= self.thresholds.recurring && runs >= RUNS_TO_RECUR)
                .then(|| Signal::new(Name::Recurring, detail, group))
        };
        topic::groups(findings).into_iter().filter_map(signal).collect()
    }

    fn rework(&self) -> Option<Signal<'a>> {
        let mut costs = self.recent_of("cost");
        costs.retain(|cost| cost.number("rounds") >= Some(ROUNDS_OF_REWORK));
        let detail =
            format!("the work of {} was sent back twice or more", count(costs.len(), "phase"));
        (costs.len() >= self.thresholds.rework_phases)
            .then(|| Signal::new(Name::Rework, detail, costs))
    }

    fn of_change(&self, change: &Comparison<'a>) -> Option<Signal<'a>> {
        let (id, summary) = (change.proposal, one_line(&change.summary, 80));
        let signal = if !change.escapes.is_empty() {
            let detail = format!(
                "{} escaped since the trial \"{summary}\" began; to end it: goldsweep feedback decide {id} reverted",
                count(change.escapes.len(), "finding")
            );
            Signal {
                level: Level::Act,
                ..Signal::new(Name::TrialRegressed, detail, change.escapes.clone())
            }
        } else if change.runs_since.len() >= self.thresholds.evaluate_runs {
            let detail =
                format!("\"{summary}\" landed {} ago", count(change.runs_since.len(), "run"));
            Signal::new(Name::EvaluateChange, detail, change.runs_since.clone())
        } else {
            return None;
        };
        Some(Signal { proposal: Some(id), ..signal })
    }

    fn clean_streaks(&self) -> Vec<Signal<'a>> {
        let mut streaks: BTreeMap<&str, Vec<&Event>> = BTreeMap::new();
        for event in &self.ledger.events {
            match event.text("role") {
                Some(role) if event.kind() == "cost" => {
                    streaks.entry(role).or_default().push(event)
                }
                Some(role) if topic::is_serious(event) => _ = streaks.remove(role),
                _ => {}
            }
        }
        let trials = self.recorded.iter().filter(|proposal| {
            proposal.event.text("kind") == Some("trial") && proposal.status() == Status::Accepted
        });
        trials
            .filter_map(|trial| trial.event.text("role"))
            .for_each(|role| _ = streaks.remove(role));
        streaks.retain(|_, costs| costs.len() >= self.thresholds.clean_phases);
        let signal = |(role, costs): (&str, Vec<&'a Event>)| {
            let detail = format!(
                "{role} has done {} without a high or medium finding",
                count(costs.len(), "phase")
            );
            Signal::new(Name::CleanStreak, detail, costs)
        };
        streaks.into_iter().map(signal).collect()
    }

    fn skill_growth(&self) -> Vec<Signal<'a>> {
        let mut ends: BTreeMap<&str, [(&Event, u64); 2]> = BTreeMap::new();
        for finding in self.ledger.of_kind("finding") {
            if let (Some(skill), Some(lines @ 1..)) =
                (finding.text("skill"), finding.number("skill_lines"))
            {
                ends.entry(topic::plain_name(skill)).or_insert([(finding, lines); 2])[1] =
                    (finding, lines);
            }
        }
        let signal = |(skill, [(first, then), (last, now)]): (&str, [(&'a Event, u64); 2])| {
            let growth = now.saturating_sub(then) as f64 / then as f64;
            let detail = format!("{skill} grew from {then} to {now} lines");
            (growth > self.thresholds.skill_growth)
                .then(|| Signal::new(Name::SkillGrowth, detail, vec![first, last]))
        };
        ends.into_iter().filter_map(signal).collect()
    }

    fn retro_due(&self, findings: usize) -> Option<Signal<'a>> {
        let runs = self.recent_of("run").len();
        let detail = format!(
            "{} and {} since the last retro; when you have been through them: goldsweep feedback retro",
            count(findings, "finding"),
            count(runs, "closed run")
        );
        (findings >= self.thresholds.retro_findings || runs >= self.thresholds.retro_runs)
            .then(|| Signal::new(Name::RetroDue, detail, Vec::new()))
    }
}

fn escape(finding: &Event) -> Signal<'_> {
    let text = |key| finding.text(key).unwrap_or_default();
    let detail = format!(
        "a {} finding got past the checks ({}): {}",
        text("severity"),
        text("found_by"),
        one_line(text("finding"), 100)
    );
    let level = if text("severity") == "high" { Level::Act } else { Level::Consider };
    Signal { level, ..Signal::new(Name::Escape, detail, vec![finding]) }
}

/// One lesson's findings, as in "3 `gap` findings against payments".
pub(super) fn describe(group: &[&Event]) -> String {
    let size = group.len();
    match group.first().map(|first| (Topic::of(first), first.text("finding").unwrap_or_default())) {
        Some((Topic::FalseAlarm { rule }, _)) => {
            format!("{} of {rule}", count(size, "false alarm"))
        }
        Some((Topic::Missed { rule }, _)) => {
            format!("{} that {rule} should have caught", count(size, "finding"))
        }
        Some((Topic::Guidance { skill: NO_SKILL, category }, _)) => {
            count(size, &format!("`{category}` finding"))
        }
        Some((Topic::Guidance { skill, category }, _)) => {
            format!("{} against {skill}", count(size, &format!("`{category}` finding")))
        }
        Some((Topic::Code { name }, _)) => format!("{} about `{name}`", count(size, "finding")),
        Some((Topic::Wording, text)) => {
            format!("{} like \"{}\"", count(size, "finding"), one_line(text, 60))
        }
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use crate::coach::Coach;
    use crate::ledger::{Event, Ledger};
    use crate::rule::Thresholds;

    /// From its type and its fields, as in `cost role=a rounds=2`.
    fn event(text: &str) -> Event {
        let mut words = text.split(' ');
        let event = Event::new(words.next().unwrap(), Timestamp::UNIX_EPOCH);
        words.filter_map(|word| word.split_once('=')).fold(event, |event, (key, value)| match value
            .parse::<u64>(
        ) {
            Ok(number) => event.with(key, number),
            Err(_) => event.with(key, value),
        })
    }

    #[test]
    fn each_signal_starts_at_its_threshold() {
        let (missed, elsewhere) = ("finding rule=r run=a", "finding rule=r run=b");
        let (redone, clean) = ("cost role=a rounds=2", "cost role=a");
        for (events, expected) in [
            (&[missed, missed, elsewhere][..], "consider recurring"),
            (&[missed, elsewhere], ""),
            (&[missed, missed, missed], ""),
            (&[missed, missed, "retro", elsewhere], ""),
            (&["finding found_by=user severity=high"], "act escape"),
            (&["finding found_by=incident severity=medium"], "consider escape"),
            (&["finding found_by=user severity=low", "finding found_by=review severity=high"], ""),
            (&[redone, redone], "consider rework"),
            (&[redone, "cost role=a rounds=1"], ""),
            (&[clean; 5], "consider clean-streak"),
            (&[clean, "finding role=a severity=medium", clean, clean, clean, clean], ""),
            (
                &["finding skill=s skill_lines=100", "finding skill=s skill_lines=126"],
                "consider skill-growth",
            ),
            (&["finding skill=s skill_lines=100", "finding skill=s skill_lines=125"], ""),
            (&["run", "run", "run"], "consider retro-due"),
            (&["run origin=o", "run origin=o", "run", "retro origin=o"], ""),
            (&["promotion rule=r", "run", "run", "run", "retro"], "consider evaluate-change"),
            (
                &[
                    "proposal id=p kind=trial role=a",
                    "decision proposal=p decision=accepted",
                    "finding role=a found_by=user severity=medium",
                ],
                "act trial-regressed, consider escape",
            ),
        ] {
            let ledger =
                Ledger { events: events.iter().copied().map(event).collect(), damage: Vec::new() };
            let thresholds = Thresholds::default();
            let signals = Coach::new(&ledger, &thresholds, &[]).advise().signals;
            let names: Vec<_> = signals
                .iter()
                .map(|signal| format!("{} {}", signal.level, signal.signal))
                .collect();
            assert_eq!(names.join(", "), expected, "{events:?}");
        }
    }
}
