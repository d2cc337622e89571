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

/// A proposal's last decision, under the name that the ledger has for it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Status {
    Proposed,
    Accepted,
    Rejected,
    Kept,
    Reverted,
}

impl Status {
    /// The decisions that can follow.
    pub(crate) fn next(self) -> &'static [Self] {
        match self {
            Self::Proposed => &[Self::Accepted, Self::Rejected],
            Self::Accepted => &[Self::Kept, Self::Reverted],
            Self::Kept => &[Self::Reverted],
            Self::Rejected | Self::Reverted => &[Self::Accepted],
        }
    }
}

impl Proposal<'_> {
    pub(crate) fn status(&self) -> Status {
        let Some(last) = self.decisions.last() else { return Status::Proposed };
        // Only a promotion has no `decision`.
        last.text("decision").and_then(|name| name.parse().ok()).unwrap_or(Status::Accepted)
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

pub(crate) fn decision(
    at: Timestamp,
    proposal: &str,
    decision: Status,
    note: Option<&str>,
) -> Event {
    let event = Event::new("decision", at).with("proposal", proposal);
    event.with("decision", <&str>::from(decision)).with("note", note)
}

/// The events for a change that was made at once. The coach compares the findings before and after it.
pub(crate) fn landed_change(proposal: Event, note: Option<&str>) -> Vec<Event> {
    let accepted = decision(proposal.at, proposal.id(), Status::Accepted, note);
    vec![proposal, accepted]
}

#[cfg(test)]
mod tests {
    use super::{Event, Ledger, Status, Timestamp, decision};

    #[test]
    fn the_last_decision_is_the_status() {
        use Status::{Accepted, Kept, Proposed, Rejected, Reverted};
        for (kind, decisions, status) in [
            ("proposal", &[][..], Proposed),
            ("proposal", &[Rejected], Rejected),
            ("proposal", &[Rejected, Accepted, Kept], Kept),
            ("promotion", &[], Accepted),
            ("promotion", &[Reverted], Reverted),
        ] {
            let at = Timestamp::UNIX_EPOCH;
            let mut events =
                vec![Event::new(kind, at).with("id", "p"), decision(at, "other", Kept, None)];
            events.extend(decisions.iter().map(|&status| decision(at, "p", status, None)));
            let ledger = Ledger { events, damage: Vec::new() };
            assert_eq!(ledger.proposals()[0].status(), status, "{kind} {decisions:?}");
        }
    }
}
