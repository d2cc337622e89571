//! Reads the ledger for a command, and warns of its damaged lines.

use super::output;
use crate::ledger::{self, Ledger};
use crate::session::{Failure, Project};
use crate::source::words;

/// The project's ledger. Damaged lines are named on standard error.
pub(super) fn read_ledger(project: &Project) -> Result<Ledger, Failure> {
    let ledger = project.ledger()?;
    name_damage(&ledger.damage);
    Ok(ledger)
}

pub(super) fn name_damage(damage: &[ledger::Damage]) {
    const MAX_NAMED: usize = 10;
    for ledger::Damage { path, line, message } in damage.iter().take(MAX_NAMED) {
        let path = words::printable_line(path);
        output::note(&format!(
            "warning: {path}:{line} was skipped: {message}. Fix or delete the line."
        ));
    }
    if damage.len() > MAX_NAMED {
        output::note(&format!("warning: so were {} more lines.", damage.len() - MAX_NAMED));
    }
}
