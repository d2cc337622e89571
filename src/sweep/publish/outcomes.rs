//! How a pull request of the sweep ended, as the ledger records it.

use super::memory::{self, Proposal};
use crate::forge::Pull;
use crate::ledger::Event;

/// `None` unless the sweep of `root` opened it. One that is open has the outcome `reopened`.
pub(crate) fn sweep_event(pull: &Pull, root: &str) -> Option<Event> {
    let proposal = memory::read::<Proposal>(&pull.thread.body)
        .filter(|proposal| pull.is_own && proposal.root == root && !proposal.id.is_empty())?;
    let (outcome, at) = match &pull.thread {
        thread if thread.is_open => ("reopened", pull.updated),
        thread if thread.is_merged => ("merged", pull.closed),
        _ if proposal.is_withdrawn => ("withdrawn", pull.closed),
        _ => ("rejected", pull.closed),
    };
    let event = Event::new("sweep", at?).with("pull", pull.thread.number).with("outcome", outcome);
    Some(
        event
            .with("candidate", proposal.id)
            .with("rule", proposal.category)
            .with("rule_version", proposal.rule_version),
    )
}
