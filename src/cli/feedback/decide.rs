//! `goldsweep feedback propose` and `decide`.

use super::{Recorder, read_ledger, text};
use crate::coach::Coach;
use crate::ledger::vocabulary::{DECISIONS, PROPOSAL_KINDS};
use crate::ledger::{self, Event, Proposal};
use crate::session::{Failure, Selection};

/// Propose a change to rules or guidance, or record one that was made. Prints its id
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    goldsweep feedback propose 'Say that refunds need a key' --kind concept --target payments --landed")]
pub(super) struct ProposeArgs {
    /// The change, in a sentence
    #[arg(value_name = "SUMMARY", value_parser = text)]
    summary: String,

    /// concept: shared guidance. tool: a rule or a test. project: local guidance. trial: lighter
    /// review or a cheaper model. removal: less guidance. restore: an undoing
    #[arg(long, value_parser = PROPOSAL_KINDS.to_vec())]
    kind: String,

    /// The rule, skill, path or role that it changes
    #[arg(long, value_name = "NAME", value_parser = text)]
    target: String,

    /// The events that call for it (repeatable, or separated by commas)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    evidence: Vec<String>,

    /// The role that it concerns
    #[arg(long, value_name = "NAME", required_if_eq_any = [("kind", "trial"), ("kind", "restore")])]
    role: Option<String>,

    /// What it makes unnecessary
    #[arg(long, value_name = "TEXT")]
    replaces: Option<String>,

    /// It has been made already: record it as accepted
    #[arg(long)]
    landed: bool,
}

impl ProposeArgs {
    pub(super) fn events(&self, recorder: &Recorder) -> Result<Vec<Event>, Failure> {
        let ledger = read_ledger(&recorder.project)?;
        if let Some(id) = self.evidence.iter().find(|id| ledger.get(id).is_none()) {
            let help = "`goldsweep feedback list` shows the ids.";
            return Err(Failure::new(format!("the ledger has no event `{id}`"), help));
        }
        let proposal = ledger::proposal(recorder.at, &self.kind, &self.target, &self.summary)
            .with("evidence", self.evidence.clone())
            .with("role", self.role.clone())
            .with("replaces", self.replaces.clone());
        Ok(if self.landed { ledger::landed_change(proposal, None) } else { vec![proposal] })
    }
}

/// Accept or reject a proposal; later, keep or revert the change
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  goldsweep feedback decide p-5d41402a rejected --note 'The type checker covers it'"
)]
pub(super) struct DecideArgs {
    /// The proposal's id, from `goldsweep coach` or `feedback propose`
    id: String,

    /// Accept a proposal when its change lands, since the comparison starts then
    #[arg(value_parser = DECISIONS.to_vec())]
    decision: String,

    /// The reason, which is shown if the matter comes up again
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl DecideArgs {
    pub(super) fn events(
        &self,
        Recorder { project, at }: &Recorder,
    ) -> Result<Vec<Event>, Failure> {
        let (ledger, id) = (read_ledger(project)?, &self.id);
        let mut events = vec![ledger::decision(*at, id, &self.decision, self.note.as_deref())];
        let recorded = ledger.proposals().into_iter().find(|proposal| proposal.event.id() == id);
        let derived;
        let proposal = match recorded {
            Some(proposal) => proposal,
            // The coach writes nothing, so its proposal enters the ledger with the first decision.
            None => {
                let thresholds = project.load(&Selection::default())?.settings.coach;
                let advice = Coach::new(&ledger, &thresholds).advise();
                let found =
                    advice.proposals.iter().find(|proposal| proposal.id == *id).ok_or_else(
                        || {
                            Failure::new(
                                format!("there is no proposal `{id}`"),
                                "`goldsweep coach --all` shows the open ones.",
                            )
                        },
                    )?;
                derived = found.event(*at);
                events.insert(0, derived.clone());
                Proposal { event: &derived, decisions: Vec::new() }
            }
        };
        if !proposal.next_decisions().contains(&&*self.decision) {
            let message =
                format!("{id} is {}, and cannot become {}", proposal.status(), self.decision);
            return Err(Failure::new(
                message,
                format!("It can become {}.", proposal.next_decisions().join(" or ")),
            ));
        }
        // Accepting the verdict on a change settles that change.
        if let Some(change) = proposal.event.text("change").filter(|_| self.decision == "accepted")
        {
            let verdict =
                if proposal.event.text("kind") == Some("keep") { "kept" } else { "reverted" };
            events.push(ledger::decision(*at, change, verdict, self.note.as_deref()));
        }
        Ok(events)
    }
}
