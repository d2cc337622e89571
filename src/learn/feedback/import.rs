//! The events of other ledgers.

use std::path::PathBuf;

use super::Recorder;
use crate::ledger::{Damage, Event, Ledger};
use crate::session::Failure;

const ORCHESTRA_FILE: &str = ".orchestra/feedback.jsonl";

pub(crate) struct Imported {
    pub(crate) added: usize,
    /// How many events the ledger had already.
    pub(crate) known: usize,
    pub(crate) damage: Vec<Damage>,
}

impl Recorder {
    /// Without `files`, it reads the project's own file of Orchestra.
    pub(crate) fn import(&self, files: &[PathBuf]) -> Result<Imported, Failure> {
        let read = |file: &PathBuf| Ledger::read_file(file, &file.display().to_string());
        let ledgers = match files {
            [] => vec![Ledger::read_inside(&self.project.root.folder, ORCHESTRA_FILE)?],
            _ => files.iter().map(read).collect::<Result<_, _>>()?,
        };
        let (mut events, mut damage) = (Vec::new(), Vec::new());
        for ledger in ledgers {
            damage.extend(ledger.damage);
            events.extend(with_origin(ledger.events));
        }
        events.sort_by_key(|event| event.at);
        let total = events.len();
        let added = self.record(events)?.len();
        Ok(Imported { added, known: total - added, damage })
    }
}

/// A retro closes only its own ledger's events. That ledger is known by its first event, which stays
/// when the file grows or moves.
fn with_origin(events: Vec<Event>) -> impl Iterator<Item = Event> {
    let origin = events.first().map(|first| first.id().to_owned());
    events.into_iter().map(move |event| match event.text("origin") {
        Some(_) => event,
        None => event.with("origin", origin.clone()),
    })
}
