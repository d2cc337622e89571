//! How a pull request of the sweep ended, as the ledger records it.

use super::memory::{self, Proposal};
use crate::forge::{Forge, ForgeError, Pull};
use crate::ledger::Event;

/// `None` unless the sweep of `root` opened it. One that is open has the outcome `reopened`.
pub(crate) fn sweep_event(
    forge: &Forge,
    pull: &Pull,
    root: &str,
) -> Result<Option<Event>, ForgeError> {
    let proposal = memory::read::<Proposal>(&pull.thread.body)
        .filter(|proposal| pull.is_own && proposal.root == root && !proposal.id.is_empty());
    let Some(proposal) = proposal else { return Ok(None) };
    let (outcome, at) = match &pull.thread {
        thread if thread.is_open => ("reopened", pull.updated),
        thread if thread.is_merged => ("merged", pull.closed),
        _ if proposal.is_withdrawn => ("withdrawn", pull.closed),
        thread if forge.was_closed_by_bot(thread)? => ("lapsed", pull.closed),
        _ => ("rejected", pull.closed),
    };
    Ok(at.map(|at| {
        Event::new("sweep", at)
            .with("pull", pull.thread.number)
            .with("outcome", outcome)
            .with("candidate", proposal.id)
            .with("rule", proposal.category)
            .with("rule_version", proposal.rule_version)
    }))
}
