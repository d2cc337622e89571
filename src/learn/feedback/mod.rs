//! Turns what people say into events of the ledger: findings, decisions, reviews and imports.

mod decision;
mod finding;
mod import;
mod pull;

use jiff::Timestamp;

pub(crate) use self::finding::{NewFinding, UnknownSkill};
use crate::ledger::{Event, Ledger};
use crate::session::{Failure, Project};

/// The project whose ledger is written, and the time of the new events.
pub(crate) struct Recorder {
    pub(crate) project: Project,
    pub(crate) at: Timestamp,
}

impl Recorder {
    /// Adds those of `events` that the ledger lacks, and returns them.
    pub(crate) fn record(&self, events: Vec<Event>) -> Result<Vec<Event>, Failure> {
        // Appending would start a new ledger where the checkout leaves the old one out.
        self.project.ledger()?;
        Ok(Ledger::append(&self.project.root.folder, events)?)
    }
}

/// Fails on the first of `ids` that no event has.
pub(crate) fn check_ids(ledger: &Ledger, ids: &[String]) -> Result<(), Failure> {
    ids.iter().find(|id| ledger.get(id).is_none()).map_or(Ok(()), |id| {
        let help = "`goldsweep feedback list` shows the ids.";
        Err(Failure::new(format!("the ledger has no event `{id}`"), help))
    })
}
