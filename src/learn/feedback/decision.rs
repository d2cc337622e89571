//! A person's decision on a proposal.

use super::Recorder;
use crate::coach::Coach;
use crate::ledger::{self, Event, Ledger, Proposal, Status};
use crate::session::{Failure, Selection};

impl Recorder {
    /// The events that record `decision` on the proposal `id`.
    pub(crate) fn decide(
        &self,
        ledger: &Ledger,
        id: &str,
        decision: Status,
        note: Option<&str>,
    ) -> Result<Vec<Event>, Failure> {
        if let Some(proposal) = ledger.proposals().iter().find(|known| known.event.id() == id) {
            return self.decisions(proposal, decision, note);
        }
        // The coach writes nothing, so its proposal enters the ledger with the first decision.
        let event = self.coachs_proposal(ledger, id)?;
        let proposal = Proposal { event: &event, decisions: Vec::new() };
        let decisions = self.decisions(&proposal, decision, note)?;
        Ok([event].into_iter().chain(decisions).collect())
    }

    fn coachs_proposal(&self, ledger: &Ledger, id: &str) -> Result<Event, Failure> {
        let set = self.project.load(&Selection::default())?;
        let advice = Coach::new(ledger, &set.settings.coach, &set.rules).advise();
        let proposal =
            advice.proposals.iter().find(|proposal| proposal.id == id).ok_or_else(|| {
                let help = "`goldsweep coach --all` shows the open ones.";
                Failure::new(format!("there is no proposal `{id}`"), help)
            })?;
        Ok(proposal.event(self.at))
    }

    fn decisions(
        &self,
        proposal: &Proposal<'_>,
        decision: Status,
        note: Option<&str>,
    ) -> Result<Vec<Event>, Failure> {
        let (id, possible) = (proposal.event.id(), proposal.status().next());
        if !possible.contains(&decision) {
            let message = format!("{id} is {}, and cannot become {decision}", proposal.status());
            let names: Vec<_> = possible.iter().map(Status::to_string).collect();
            return Err(Failure::new(message, format!("It can become {}.", names.join(" or "))));
        }
        let mut events = vec![ledger::decision(self.at, id, decision, note)];
        // Accepting the verdict on a change settles that change.
        if let Some(change) = proposal.event.text("change").filter(|_| decision == Status::Accepted)
        {
            let verdict = if proposal.event.text("kind") == Some("keep") {
                Status::Kept
            } else {
                Status::Reverted
            };
            events.push(ledger::decision(self.at, change, verdict, note));
        }
        Ok(events)
    }
}
