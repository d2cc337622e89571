//! `goldsweep feedback import`.

use std::path::PathBuf;

use super::name_damage;
use crate::cli::Exit;
use crate::cli::output;
use crate::ledger::{Event, Ledger};
use crate::session::{Failure, Project};
use crate::source::words;

const ORCHESTRA_FILE: &str = ".orchestra/feedback.jsonl";

/// Add the events of Orchestra's feedback.jsonl, or of another ledger. Run it again to add what is new
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback import ../shop/.orchestra/feedback.jsonl")]
pub(super) struct Args {
    /// The ledgers to read [default: .orchestra/feedback.jsonl]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(super) fn run(args: &Args, project: &Project) -> Result<Exit, Failure> {
    let root = &project.root.folder;
    let mut ledgers = Vec::new();
    for file in &args.files {
        ledgers.push(Ledger::read_file(file, &file.display().to_string())?);
    }
    if ledgers.is_empty() {
        ledgers.push(Ledger::read_inside(root, ORCHESTRA_FILE)?);
    }
    let (mut events, mut damaged) = (Vec::new(), 0);
    for ledger in ledgers {
        name_damage(&ledger.damage);
        damaged += ledger.damage.len();
        // A retro closes only its own ledger's events. That ledger is known by its first event,
        // which stays when the file grows or moves.
        let origin = ledger.events.first().map(|first| first.id().to_owned());
        let mark = |event: Event| match event.text("origin") {
            Some(_) => event,
            None => event.with("origin", origin.clone()),
        };
        events.extend(ledger.events.into_iter().map(mark));
    }
    events.sort_by_key(|event| event.at);
    let read = events.len();
    let added = Ledger::append(root, events)?.len();
    let skipped = if damaged > 0 {
        format!("; {} skipped", words::count(damaged, "line"))
    } else {
        String::new()
    };
    output::to_stdout(|out| {
        writeln!(
            out,
            "Imported {}; {} known already{skipped}.",
            words::count(added, "event"),
            read - added
        )
    })?;
    Ok(if damaged > 0 { Exit::Incomplete } else { Exit::Clean })
}
