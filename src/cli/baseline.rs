//! `goldsweep baseline`.

use std::path::PathBuf;

use super::Exit;
use super::args::ScanArgs;
use super::output::{self, Progress};
use crate::session::{BaselineUpdate, Failure, Files};

use crate::rule::BASELINE_FILE;
use crate::source::words;

/// Accept today's findings, so that only new ones fail
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  goldsweep baseline --select no-console\n  goldsweep baseline --prune"
)]
pub(super) struct Args {
    /// Update the baseline only for these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Accept nothing new: only drop what was repaired, and follow renamed files
    #[arg(long)]
    prune: bool,

    #[command(flatten)]
    scan: ScanArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let session = args.scan.open(&args.paths, Files::WorkTree)?;
    let progress = Progress::new();
    let outcome = session.findings_to_accept(&|total| progress.advance(total))?;
    drop(progress);
    tell(&session.accept(outcome, args.prune)?)
}

pub(super) fn tell(update: &BaselineUpdate) -> Result<Exit, Failure> {
    output::note_failures(&update.outcome.problems);
    let (total, added, dropped) =
        (words::count(update.total, "finding"), update.added, update.dropped);
    output::to_stdout(|out| {
        writeln!(out, "{BASELINE_FILE} accepts {total}: {added} added, {dropped} dropped.")
    })?;
    Ok(if update.outcome.is_incomplete() { Exit::Incomplete } else { Exit::Clean })
}
