//! `goldsweep feedback import`.

use std::path::PathBuf;

use crate::cli::ledger::name_damage;
use crate::cli::{Exit, output};
use crate::learn::feedback::Recorder;
use crate::session::Failure;
use crate::source::words;

/// Add the events of Orchestra's feedback.jsonl, or of another ledger. Run it again to add what is new
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback import ../shop/.orchestra/feedback.jsonl")]
pub(super) struct Args {
    /// The ledgers to read [default: .orchestra/feedback.jsonl]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub(super) fn run(args: &Args, recorder: &Recorder) -> Result<Exit, Failure> {
    let imported = recorder.import(&args.files)?;
    name_damage(&imported.damage);
    let (added, known) = (words::count(imported.added, "event"), imported.known);
    let (skipped, exit) = match imported.damage.len() {
        0 => (String::new(), Exit::Clean),
        lines => (format!("; {} skipped", words::count(lines, "line")), Exit::Incomplete),
    };
    output::to_stdout(|out| writeln!(out, "Imported {added}; {known} known already{skipped}."))?;
    Ok(exit)
}
