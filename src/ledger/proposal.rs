//! Proposed changes to rules and guidance, and the decisions on them.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Event, Ledger};

/// A `proposal` event with its decisions, oldest first.
pub(crate) struct Proposal<'a> {
    pub(crate) event: &'a Event,
    pub(crate) decisions: Vec<&'a Event>,
}

impl Proposal<'_> {
    /// `proposed`, or the last decision.
    pub(crate) fn status(&self) -> &str {
        self.decisions.last().and_then(|it| it.text("decision")).unwrap_or("proposed")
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

impl Ledger {
    pub(crate) fn proposals(&self) -> Vec<Proposal<'_>> {
        let mut decisions: HashMap<_, Vec<_>> = HashMap::new();
        for decision in self.of_kind("decision") {
            decisions.entry(decision.text("proposal")).or_default().push(decision);
        }
        let fold = |event| {
            let decisions = decisions.remove(&Event::text(event, "id")).unwrap_or_default();
            Proposal { event, decisions }
        };
        self.of_kind("proposal").map(fold).collect()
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

/// The events for a change that was made at once, such as a rule's promotion. The coach compares
/// the findings before and after it.
pub(crate) fn landed_change(proposal: Event, note: Option<&str>) -> Vec<Event> {
    let accepted = decision(proposal.at, proposal.id(), "accepted", note);
    vec![proposal, accepted]
}
