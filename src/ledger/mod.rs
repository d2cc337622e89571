//! The ledger: an append-only record of feedback, runs, proposals and decisions.
//!
//! Any command may add events of its own type with [`Event::new`] and [`Ledger::append`]. Types and
//! fields that this module does not know are kept.

mod event;
mod lines;
mod proposal;
mod standing;
pub(crate) mod vocabulary;

use std::collections::HashSet;
use std::io;
use std::path::Path;

pub(crate) use self::event::{Event, day, now};
pub(crate) use self::lines::Damage;
pub(crate) use self::proposal::{Proposal, Status, decision, landed_change, proposal};
use crate::store::{Journal, WriteError};

pub(crate) const LEDGER_FILE: &str = ".goldsweep/ledger.jsonl";
const ATTRIBUTES_FILE: &str = ".goldsweep/.gitattributes";
const MERGE_BY_UNION: &str = "ledger.jsonl merge=union";

#[derive(Debug, thiserror::Error)]
pub(crate) enum LedgerError {
    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error },
    #[error("{name}:{line} has format version {version}, which needs a later goldsweep")]
    Newer { name: String, line: usize, version: u64 },
    #[error(transparent)]
    Write(#[from] WriteError),
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// In order of time, whatever order merges left the lines in, and each only once.
    pub(crate) events: Vec<Event>,
    /// The lines that were skipped.
    pub(crate) damage: Vec<Damage>,
}

impl Ledger {
    /// The ledger of the project at `root`, which is empty if there is no such file.
    pub(crate) fn read(root: &Path) -> Result<Self, LedgerError> {
        match root.join(LEDGER_FILE).symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            _ => Self::read_inside(root, LEDGER_FILE),
        }
    }

    /// A ledger that belongs to the repository, and so may not lead out of it.
    pub(crate) fn read_inside(root: &Path, name: &str) -> Result<Self, LedgerError> {
        let path = root.join(name);
        if path.canonicalize().is_ok_and(|real| !crate::git::is_in_work_tree(root, &real)) {
            let cause = io::Error::other("a symlink leads it outside the root, or into .git");
            return Err(LedgerError::Read { name: name.to_owned(), cause });
        }
        Self::read_file(&path, name)
    }

    /// Any ledger, Orchestra's included. `name` is what messages call it.
    pub(crate) fn read_file(path: &Path, name: &str) -> Result<Self, LedgerError> {
        let bytes = Journal::read(path);
        lines::parse(
            &bytes.map_err(|cause| LedgerError::Read { name: name.to_owned(), cause })?,
            name,
        )
    }

    /// Adds those of `events` that the ledger at `root` lacks, in one write, and returns them.
    pub(crate) fn append(root: &Path, mut events: Vec<Event>) -> Result<Vec<Event>, LedgerError> {
        if events.is_empty() {
            return Ok(events);
        }
        let path = root.join(LEDGER_FILE);
        let journal = Journal::lock(root, &path)?;
        let known = lines::parse(&journal.content, LEDGER_FILE)?.events;
        let mut seen: HashSet<_> = known.iter().map(Event::identity).collect();
        events.retain(|event| seen.insert(event.identity()));
        if !events.is_empty() {
            merge_by_union(root)?;
            let bytes = lines::continuation(&journal.content, &events);
            journal.append(&bytes)?;
        }
        Ok(events)
    }

    pub(crate) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Event> {
        self.events.iter().filter(move |event| event.kind() == kind)
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Event> {
        self.events.iter().find(|event| event.id() == id)
    }
}

/// Two branches that append both change the last line, which git would call a conflict.
fn merge_by_union(root: &Path) -> Result<(), WriteError> {
    let path = root.join(ATTRIBUTES_FILE);
    let journal = Journal::lock(root, &path)?;
    let text = String::from_utf8_lossy(&journal.content);
    if text.contains("ledger.jsonl") {
        return Ok(());
    }
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    journal.append(format!("{gap}{MERGE_BY_UNION}\n").as_bytes())
}
