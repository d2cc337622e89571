//! `goldsweep baseline`.

use std::path::PathBuf;

use super::Exit;
use super::args::ScanArgs;
use super::output::{self, Progress};
use crate::session::{Failure, Files, Session};

use crate::rule::BASELINE_FILE;
use crate::source::words;

/// Accept today's findings, so that only new ones fail
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  goldsweep baseline --select no-console\n  goldsweep baseline --prune"
)]
pub(super) struct Args {
    /// Touch only the lines of these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Accept nothing new: only drop what was repaired, and follow renamed files
    #[arg(long)]
    prune: bool,

    #[command(flatten)]
    scan: ScanArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    update(&args.scan.open(&args.paths, Files::WorkTree)?, args.prune)
}

pub(super) fn update(session: &Session, only_prune: bool) -> Result<Exit, Failure> {
    let progress = Progress::new();
    let update = session.update_baseline(only_prune, &|total| progress.advance(total))?;
    drop(progress);
    output::note_failures(&update.outcome.problems);
    let (total, added, dropped) =
        (words::count(update.total, "finding"), update.added, update.dropped);
    output::to_stdout(|out| {
        writeln!(out, "{BASELINE_FILE} accepts {total}: {added} added, {dropped} dropped.")
    })?;
    Ok(if update.outcome.is_incomplete() { Exit::Incomplete } else { Exit::Clean })
}
