//! A landed change, by the findings before and after it.

use std::collections::HashSet;

use serde::Serialize;

use super::topic::{self, plain_name};
use super::{Coach, as_ids};
use crate::ledger::{self, Event, Status};
use crate::source::path;
use crate::source::words::count;

/// One finding decides nothing.
pub(super) const MIN_FINDINGS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Verdict {
    Keep,
    Restore,
    TooEarly,
}

#[derive(Serialize)]
pub(super) struct Comparison<'a> {
    pub(super) proposal: &'a str,
    pub(super) summary: String,
    pub(super) verdict: Verdict,
    pub(super) reason: String,
    before: Window<'a>,
    pub(super) after: Window<'a>,
    #[serde(skip)]
    pub(super) change: &'a Event,
    #[serde(skip)]
    pub(super) runs_since: Vec<&'a Event>,
    /// Those of a trial's role since it began.
    #[serde(skip)]
    pub(super) escapes: Vec<&'a Event>,
}

#[derive(Serialize)]
pub(super) struct Window<'a> {
    /// Those that closed, and any others that the findings came from.
    runs: usize,
    #[serde(serialize_with = "as_ids")]
    pub(super) findings: Vec<&'a Event>,
    /// The mean for the change's role, where costs were recorded.
    tokens_per_phase: Option<u64>,
}

impl<'a> Window<'a> {
    fn new(events: &'a [Event], concerns: impl Fn(&Event) -> bool, role: Option<&str>) -> Self {
        let findings: Vec<_> =
            events.iter().filter(|event| event.kind() == "finding" && concerns(event)).collect();
        let closed: Vec<_> = events.iter().filter(|event| event.kind() == "run").collect();
        let names: HashSet<_> = closed.iter().filter_map(|run| run.text("run")).collect();
        let open: HashSet<_> = findings
            .iter()
            .filter_map(|finding| finding.text("run"))
            .filter(|run| !names.contains(run))
            .collect();
        let costs =
            events.iter().filter(|event| event.kind() == "cost" && event.text("role") == role);
        let tokens: Vec<_> = costs.filter_map(|cost| cost.number("tokens")).collect();
        let total = tokens.iter().copied().fold(0, u64::saturating_add);
        let runs = match closed.len() {
            0 => topic::count_runs(&findings),
            closed => closed + open.len(),
        };
        Self { runs, findings, tokens_per_phase: total.checked_div(tokens.len() as u64) }
    }

    fn rate(&self) -> f64 {
        self.findings.len() as f64 / self.runs.max(1) as f64
    }

    fn words(&self) -> String {
        let tokens = self
            .tokens_per_phase
            .map(|tokens| format!(" at {tokens} tokens a phase"))
            .unwrap_or_default();
        format!("{} in {}{tokens}", count(self.findings.len(), "finding"), count(self.runs, "run"))
    }
}

impl<'a> Coach<'a> {
    pub(super) fn comparisons(&self) -> Vec<Comparison<'a>> {
        // The verdict on a change is no change of its own.
        let is_unsettled = |proposal: &&ledger::Proposal<'_>| {
            proposal.status() == Status::Accepted && proposal.event.text("change").is_none()
        };
        let compare = |proposal: &ledger::Proposal<'a>| {
            Some(self.compare(proposal.event, proposal.decisions.last()?))
        };
        self.recorded.iter().filter(is_unsettled).filter_map(compare).collect()
    }

    fn compare(&self, change: &'a Event, accepted: &Event) -> Comparison<'a> {
        let (earlier, later) = self.around(accepted);
        let (kind, role) = (change.text("kind").unwrap_or_default(), change.text("role"));
        let runs_since: Vec<_> = later.iter().filter(|event| event.kind() == "run").collect();
        // As many runs before as after, so that old history does not dilute the state that was changed.
        let mut ends = earlier.iter().enumerate().rev().filter(|(_, event)| event.kind() == "run");
        let start = ends
            .nth(runs_since.len().max(self.thresholds.evaluate_runs))
            .map_or(0, |(at, _)| at + 1);
        let cited: HashSet<_> = change.texts("evidence").collect();
        let is_cited = |event: &Event| event.kind() == "finding" && cited.contains(event.id());
        let start = earlier.iter().position(is_cited).map_or(start, |first| first.min(start));
        let evidence: Vec<_> = self.ledger.events.iter().filter(|event| is_cited(event)).collect();
        let is_alike = topic::likeness(&evidence);
        // These give something up, so any finding in their reach counts against them.
        let is_saving = matches!(kind, "trial" | "removal");
        let concerns = |finding: &Event| {
            self.counts(finding)
                && match is_saving || evidence.is_empty() {
                    true => is_in_reach(change, finding),
                    false => is_alike(finding) || finding.text("rule") == Some(change.target()),
                }
        };
        let [before, after] =
            [&earlier[start..], later].map(|events| Window::new(events, concerns, role));
        let is_trial_escape = |event: &&Event| {
            kind == "trial" && topic::is_escape(event) && event.text("role") == role
        };
        let escapes: Vec<_> = later.iter().filter(is_trial_escape).collect();
        let standing = escapes.iter().filter(|escape| self.counts(escape)).count();

        let figures = format!("{} before, {} after", before.words(), after.words());
        let runs_left = self.thresholds.evaluate_runs.saturating_sub(runs_since.len());
        let has_held = match is_saving {
            true => after.rate() <= before.rate(),
            false => after.rate() < before.rate() && before.findings.len() >= MIN_FINDINGS,
        };
        let (verdict, reason) = if standing >= MIN_FINDINGS {
            (Verdict::Restore, format!("{standing} findings escaped; {figures}"))
        } else if runs_left > 0 {
            (Verdict::TooEarly, format!("it needs {}", count(runs_left, "more closed run")))
        } else if standing == 0 && (has_held || after.findings.is_empty()) {
            (Verdict::Keep, figures)
        } else if after.findings.len() >= MIN_FINDINGS && after.rate() >= before.rate() && !has_held
        {
            (Verdict::Restore, figures)
        } else {
            (Verdict::TooEarly, format!("it would rest on one finding: {figures}"))
        };
        let summary = change
            .text("summary")
            .map_or_else(|| format!("Promote {}", change.target()), str::to_owned);
        Comparison {
            proposal: change.id(),
            summary,
            verdict,
            reason,
            before,
            after,
            change,
            runs_since,
            escapes,
        }
    }
}

/// Whether a finding is about the role, rule, skill or path that was changed.
fn is_in_reach(change: &Event, finding: &Event) -> bool {
    let target = change.target();
    if change.text("kind") == Some("trial") {
        return finding.text("role") == change.text("role");
    }
    [finding.text("rule"), finding.text("role")].contains(&Some(target))
        || finding.text("skill").is_some_and(|skill| plain_name(skill) == plain_name(target))
        || finding
            .text("artifact")
            .is_some_and(|file| path::is_within(file, target.trim_end_matches('/')))
}
