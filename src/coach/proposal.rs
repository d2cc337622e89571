//! Ranked proposals: the drafts that earlier decisions leave standing, and those that people made.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;

use super::comparison::MIN_FINDINGS;
use super::topic::{plain_name, weight};
use super::{Coach, as_ids};
use crate::ledger::{self, Event, Status};
use crate::source::short_hash;

/// What a proposal is about, whatever its evidence. Its text is the `key` in the ledger, and is hashed
/// into the proposal's id, so it must stay as it is.
#[derive(Clone, Copy, strum::Display)]
pub(super) enum Matter<'a> {
    #[strum(to_string = "false-alarm {rule}")]
    FalseAlarm { rule: &'a str },
    #[strum(to_string = "missed {rule}")]
    Missed { rule: &'a str },
    #[strum(to_string = "guidance {skill} {category}")]
    Guidance { skill: &'a str, category: &'a str },
    #[strum(to_string = "wording {first_finding}")]
    Wording { first_finding: &'a str },
    #[strum(to_string = "code {name}")]
    Code { name: &'a str },
    #[strum(to_string = "rework {role}")]
    Rework { role: &'a str },
    #[strum(to_string = "streak {role}")]
    Streak { role: &'a str },
    #[strum(to_string = "growth {skill}")]
    Growth { skill: &'a str },
    /// To keep or restore a landed change.
    #[strum(to_string = "{kind} {change}")]
    Verdict { kind: &'a str, change: &'a str },
    /// One that the ledger has already.
    #[strum(to_string = "")]
    Recorded,
}

#[derive(Serialize)]
pub(crate) struct Proposal<'a> {
    pub(crate) id: String,
    pub(super) kind: &'a str,
    pub(super) target: &'a str,
    pub(super) summary: String,
    pub(super) why: String,
    /// What could go, so that rules and guidance do not only grow.
    pub(super) replaces: String,
    #[serde(serialize_with = "as_ids")]
    pub(super) evidence: Vec<&'a Event>,
    pub(super) role: Option<&'a str>,
    /// The landed change that this would keep or undo.
    pub(super) change: Option<&'a str>,
    /// What was decided when it came up before.
    pub(super) earlier: Option<String>,
    pub(super) score: usize,
    #[serde(skip)]
    pub(super) matter: Matter<'a>,
    /// How much new evidence brings it back after a rejection.
    #[serde(skip)]
    pub(super) news_needed: usize,
}

impl<'a> Proposal<'a> {
    pub(super) fn new(
        matter: Matter<'a>,
        kind: &'a str,
        target: &'a str,
        evidence: Vec<&'a Event>,
    ) -> Self {
        let [id, summary, why, replaces] = Default::default();
        let (role, change, earlier) = (None, None, None);
        Self {
            id,
            kind,
            target,
            summary,
            why,
            replaces,
            evidence,
            role,
            change,
            earlier,
            score: 0,
            matter,
            news_needed: 1,
        }
    }

    /// Its line in the ledger.
    pub(crate) fn event(&self, at: Timestamp) -> Event {
        ledger::proposal(at, self.kind, self.target, &self.summary)
            .with("id", &*self.id)
            .with("evidence", self.evidence.iter().map(|event| event.id()).collect::<Vec<_>>())
            .with("role", self.role)
            .with("replaces", &*self.replaces)
            .with("change", self.change)
            .with("key", self.matter.to_string())
    }

    fn repeats(&self, old: &Event) -> bool {
        let shares_findings = || {
            let cited: HashSet<_> = old.texts("evidence").collect();
            self.evidence
                .iter()
                .any(|event| event.kind() == "finding" && cited.contains(event.id()))
        };
        let is_lesson = |kind| matches!(kind, "concept" | "tool" | "project");
        let kind = old.text("kind").unwrap_or_default();
        match old.text("key") {
            Some(key) if key == self.matter.to_string() => true,
            _ if is_lesson(kind) && is_lesson(self.kind) && shares_findings() => true,
            Some(_) => false,
            None if kind == "trial" && self.kind == "trial" => old.text("role") == self.role,
            None => kind == self.kind && old.text("target").map(plain_name) == Some(self.target),
        }
    }
}

impl<'a> Coach<'a> {
    pub(super) fn proposals(&self, drafts: Vec<Proposal<'a>>) -> Vec<Proposal<'a>> {
        let mut proposals: Vec<_> =
            drafts.into_iter().filter_map(|draft| self.against_history(draft)).collect();
        proposals
            .retain(|proposal| proposal.kind == "keep" || proposal.evidence.len() >= MIN_FINDINGS);
        let open = self.recorded.iter().filter(|proposal| proposal.status() == Status::Proposed);
        proposals.extend(open.map(|proposal| self.as_recorded(proposal.event)));
        proposals.sort_by(|a, b| (Reverse(a.score), &a.id).cmp(&(Reverse(b.score), &b.id)));
        proposals
    }

    fn against_history(&self, mut draft: Proposal<'a>) -> Option<Proposal<'a>> {
        let earlier: Vec<_> = self.recorded.iter().filter(|old| draft.repeats(old.event)).collect();
        // The id holds while evidence comes in, and changes with each decision.
        let matter =
            earlier.iter().fold(draft.matter.to_string(), |text, old| text + "\0" + old.event.id());
        draft.id = format!("p-{}", short_hash(matter, 8));
        // It is waiting for a decision, or for its comparison.
        if earlier.iter().any(|old| matches!(old.status(), Status::Proposed | Status::Accepted)) {
            return None;
        }
        let Some(last) =
            earlier.iter().max_by_key(|old| old.decisions.last().map(|decision| decision.at))
        else {
            return Some(draft);
        };
        let decision = last.decisions.last()?;
        let is_rejected = last.status() == Status::Rejected;
        let cited: HashSet<_> =
            earlier.iter().flat_map(|old| old.event.texts("evidence")).collect();
        let later: HashSet<_> = self.around(decision).1.iter().map(Event::id).collect();
        // The coach cites all that it knew, so what was pulled or merged in late is news too.
        let cites_all = is_rejected && last.event.text("key").is_some();
        let is_news = |event: &&&Event| {
            !cited.contains(event.id()) && (cites_all || later.contains(event.id()))
        };
        let news = draft.evidence.iter().filter(is_news).count();
        if news < draft.news_needed.max(if is_rejected { 1 } else { MIN_FINDINGS }) {
            return None;
        }
        let (id, note) =
            (last.event.id(), decision.text("note").map(|note| format!(" (\"{note}\")")));
        draft.earlier = Some(format!(
            "{id} was {} on {}{}. New evidence since: {news}.",
            last.status(),
            decision.day(),
            note.unwrap_or_default()
        ));
        let was_prose = matches!(last.event.text("kind"), Some("concept" | "project"));
        if !is_rejected && was_prose && matches!(draft.matter, Matter::Guidance { .. }) {
            draft.kind = "tool";
            draft.summary =
                "Enforce this with a rule or a test, since guidance did not hold".to_owned();
            draft.replaces = format!("The guidance of {id}.");
        }
        Some(draft)
    }

    fn as_recorded(&self, event: &'a Event) -> Proposal<'a> {
        let text = |key| event.text(key).unwrap_or_default();
        let cited: HashSet<_> = event.texts("evidence").collect();
        let evidence: Vec<_> =
            self.ledger.events.iter().filter(|other| cited.contains(other.id())).collect();
        Proposal {
            id: event.id().to_owned(),
            summary: text("summary").to_owned(),
            why: format!("Proposed on {}, and not yet decided.", event.day()),
            replaces: event.text("replaces").unwrap_or("Not stated.").to_owned(),
            role: event.text("role"),
            score: weight(&evidence),
            ..Proposal::new(Matter::Recorded, text("kind"), text("target"), evidence)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Matter;

    #[test]
    fn keys_are_those_that_ledgers_hold() {
        for (matter, key) in [
            (Matter::FalseAlarm { rule: "r" }, "false-alarm r"),
            (Matter::Missed { rule: "r" }, "missed r"),
            (Matter::Guidance { skill: "none", category: "gap" }, "guidance none gap"),
            (Matter::Wording { first_finding: "f-1" }, "wording f-1"),
            (Matter::Code { name: "a.b" }, "code a.b"),
            (Matter::Rework { role: "a" }, "rework a"),
            (Matter::Streak { role: "a" }, "streak a"),
            (Matter::Growth { skill: "s" }, "growth s"),
            (Matter::Verdict { kind: "keep", change: "p-1" }, "keep p-1"),
        ] {
            assert_eq!(matter.to_string(), key);
        }
    }
}
