//! `goldsweep try`.

use std::path::PathBuf;

use super::Exit;
use super::learn::LearnFormat;
use super::output::Progress;
use crate::learn::verdict::{self, Verdict};
use crate::session::{Failure, Options, Session};

/// Try a rule file before you install it: its examples, its matches today and in history
#[derive(clap::Args)]
#[command(
    after_help = "Exit code 1 if an example fails or the rule is overfitted, 2 if it does not load.\n\n\
    Example:\n  goldsweep try .goldsweep/drafts/no-console.toml --format json"
)]
pub(super) struct Args {
    /// The rule file
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// Replay it back to this day or revision [default: the last 200 commits]
    #[arg(long, value_name = "DATE_OR_REF")]
    since: Option<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: LearnFormat,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let (session, draft) = Session::with_draft(&args.file, &Options::default())?;
    let (file, progress) =
        (args.file.display().to_string(), Progress::counting("replaying", "commits"));
    let judged = verdict::judge(&session, &draft, &file, args.since.as_deref(), &|total| {
        progress.advance(total)
    })?;
    drop(progress);
    let exit = args.format.print(&judged, verdict::text, &judged.problems)?;
    let has_failed = matches!(judged.verdict, Verdict::Failing | Verdict::Overfitted);
    Ok(if has_failed { exit.max(Exit::Failed) } else { exit })
}
