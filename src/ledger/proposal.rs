//! Proposed changes to rules and guidance, and the decisions on them.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Event, Ledger};

/// A `proposal` event with its decisions, oldest first. A rule's `promotion` is a proposal and its
/// acceptance in one.
pub(crate) struct Proposal<'a> {
    pub(crate) event: &'a Event,
    pub(crate) decisions: Vec<&'a Event>,
}

impl Proposal<'_> {
    /// `proposed`, or the last decision.
    pub(crate) fn status(&self) -> &str {
        self.decisions.last().map_or("proposed", |last| last.text("decision").unwrap_or("accepted"))
    }

    /// The decisions that can follow.
    pub(crate) fn next_decisions(&self) -> &'static [&'static str] {
        match self.status() {
            "proposed" => &["accepted", "rejected"],
            "accepted" => &["kept", "reverted"],
            "kept" => &["reverted"],
            _ => &["accepted"],
        }
    }
}

impl Event {
    /// What a proposal or a promotion changes.
    pub(crate) fn target(&self) -> &str {
        self.text("target").or(self.text("rule")).unwrap_or_default()
    }
}

impl Ledger {
    pub(crate) fn proposals<'a>(&'a self) -> Vec<Proposal<'a>> {
        let mut decisions: HashMap<_, Vec<_>> = HashMap::new();
        for decision in self.of_kind("decision") {
            decisions.entry(decision.text("proposal")).or_default().push(decision);
        }
        let fold = |event: &'a Event| {
            let own = (event.kind() == "promotion").then_some(event);
            let later = decisions.remove(&Some(event.id())).unwrap_or_default();
            Proposal { event, decisions: own.into_iter().chain(later).collect() }
        };
        self.events
            .iter()
            .filter(|event| matches!(event.kind(), "proposal" | "promotion"))
            .map(fold)
            .collect()
    }
}

/// `kind` is one of [`super::vocabulary::PROPOSAL_KINDS`], and `target` a rule's id, a skill's
/// name, a path or a role. `evidence` and `role` may be added.
pub(crate) fn proposal(at: Timestamp, kind: &str, target: &str, summary: &str) -> Event {
    Event::new("proposal", at).with("kind", kind).with("target", target).with("summary", summary)
}

pub(crate) fn decision(at: Timestamp, proposal: &str, decision: &str, note: Option<&str>) -> Event {
    let event = Event::new("decision", at).with("proposal", proposal);
    event.with("decision", decision).with("note", note)
}

/// The events for a change that was made at once. The coach compares the findings before and after it.
pub(crate) fn landed_change(proposal: Event, note: Option<&str>) -> Vec<Event> {
    let accepted = decision(proposal.at, proposal.id(), "accepted", note);
    vec![proposal, accepted]
}
