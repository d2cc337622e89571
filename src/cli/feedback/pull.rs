//! `goldsweep feedback pull`.

use jiff::civil::Date;

use crate::cli::forge::ForgeArgs;
use crate::cli::ledger::read_ledger;
use crate::cli::{Exit, output};
use crate::learn::feedback::Recorder;
use crate::session::Failure;
use crate::source::words::count;

/// Bring in review comments and the outcomes of pull requests. The forge is only read
#[derive(clap::Args)]
#[command(
    after_help = "The token comes from GOLDSWEEP_TOKEN, else GITHUB_TOKEN or GITEA_TOKEN.\n\n\
    Example:\n  goldsweep feedback pull --forge-url https://github.com --repo acme/shop"
)]
pub(super) struct Args {
    /// Start at this day [default: a week before the last event pulled, else 30 days ago]
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<Date>,

    /// Also take the comments of outsiders, whose words your agents may then read
    #[arg(long)]
    all_authors: bool,

    #[command(flatten)]
    forge: ForgeArgs,
}

pub(super) fn run(args: &Args, recorder: &Recorder) -> Result<Exit, Failure> {
    let forge = args.forge.open("`feedback pull`")?;
    let ledger = read_ledger(&recorder.project)?;
    let pulled = recorder.pull(&ledger, &forge, args.since, args.all_authors)?;
    let of =
        |kind, noun| count(pulled.added.iter().filter(|event| event.kind() == kind).count(), noun);
    let mut summary = format!(
        "Added {}, {} and {}, since {:.10}.",
        of("finding", "review comment"),
        of("run", "closed pull request"),
        of("sweep", "sweep outcome"),
        pulled.since.to_string()
    );
    if pulled.left_out > 0 {
        summary += &format!(
            " Left out {} of outsiders; --all-authors takes them.",
            count(pulled.left_out, "comment")
        );
    }
    output::to_stdout(|out| writeln!(out, "{summary}"))?;
    Ok(Exit::Clean)
}
