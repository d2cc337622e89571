//! `goldsweep audit`.

use super::Exit;
use super::args::{EnvironmentArgs, ScanArgs};
use super::output::Progress;
use super::results::ResultArgs;
use crate::session::{Failure, Session};

/// Review the rules themselves: which are broken, redundant or too narrow, and which are missing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  goldsweep audit\n  goldsweep audit no-console --run-commands --format json"
)]
pub(super) struct Args {
    /// Report only on these rules, or only what these checks find
    #[arg(value_name = "ID_OR_GLOB")]
    ids: Vec<String>,

    /// Also ask the repository's linters and compilers, by running them in a copy
    #[arg(long)]
    run_commands: bool,

    #[command(flatten)]
    environment: EnvironmentArgs,

    #[command(flatten)]
    scan: ScanArgs,

    #[command(flatten)]
    results: ResultArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    args.environment.apply(args.run_commands);
    let asked = args.scan.rules.selection(&args.ids);
    let mut session = Session::open_for_review(&args.scan.options(), &asked)?;
    session.collector.runs_commands = args.run_commands;
    let baseline = session.baseline()?;
    let progress = Progress::counting("auditing the rules", "files");
    let advance = |total| progress.advance(total);
    let mut gate = session.gate();
    gate.options.progress = &advance;
    let mut outcome = session.collector.audit(&gate, &session.tree, &baseline, &asked.select);
    drop(progress);
    let part = if asked.select.is_empty() { "audit" } else { "audit-partial" };
    args.results.deliver(&session, &mut outcome, Some(part))
}
