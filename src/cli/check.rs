//! `goldsweep check`.

use std::path::PathBuf;

use super::Exit;
use super::args::{EnvironmentArgs, ScanArgs};
use super::output::{self, Progress};
use super::pre_commit::ManualRun;
use super::results::ResultArgs;
use crate::report;
use crate::session::{ChangeRequest, CheckRequest, Failure, Files};

/// Check the repository against its rules (the default command)
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  goldsweep check src --select 'no-*' --format compact\n  goldsweep check --since origin/main"
)]
pub(super) struct Args {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    scan: ScanArgs,

    #[command(flatten)]
    change: ChangeArgs,

    #[command(flatten)]
    results: ResultArgs,

    /// Also report the findings that the baseline accepts
    #[arg(long)]
    no_baseline: bool,

    /// Parse every file, also those that cannot match. This is slow, and finds the same
    #[arg(long)]
    no_prefilter: bool,

    /// Print what was parsed, and each rule's cost, to standard error
    #[arg(long)]
    stats: bool,
}

#[derive(clap::Args)]
struct ChangeArgs {
    /// Report only what this branch has introduced since it left REF, and any weakening of the rules
    #[arg(long, value_name = "REF")]
    since: Option<String>,

    /// Check the staged content, and report only what it introduces
    #[arg(long)]
    staged: bool,

    /// Do not fail on weakened rules, because a reviewer has agreed to the change
    #[arg(long, requires = "since")]
    accept_policy_change: bool,

    /// For each rule that was retired to a linter, run that linter in a copy to confirm it
    #[arg(long, requires = "since")]
    run_commands: bool,

    #[command(flatten)]
    environment: EnvironmentArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let ChangeArgs { since, staged, accept_policy_change, run_commands, environment } =
        &args.change;
    environment.apply(*run_commands);
    let files = if *staged { Files::Staged } else { Files::WorkTree };
    let mut session = args.scan.open(&args.paths, files)?;
    session.collector.runs_commands = *run_commands;
    let manual = ManualRun::detect().filter(|_| *staged && since.is_none());
    let mut change = (since.is_some() || *staged).then_some(ChangeRequest {
        since: since.as_deref().or(manual.as_ref().and_then(|run| run.from.as_deref())),
        accepts_policy_change: *accept_policy_change,
    });
    let mut request =
        CheckRequest { change, no_baseline: args.no_baseline, exhaustive: args.no_prefilter };
    let progress = Progress::new();
    let mut outcome = session.check(request, &|total| progress.advance(total))?;
    // With nothing staged, `pre-commit run` would pass whatever the files hold.
    if manual.as_ref().is_some_and(|run| run.from.is_none())
        && outcome.summary.get("changed_files") == Some(&0)
    {
        (change, request.change) = (None, None);
        outcome = session.check(request, &|_| {})?;
    }
    session.check_nested(files, request, &mut outcome);
    drop(progress);

    let is_partial = session.is_partial() || change.is_some();
    // The next command would have to repeat these arguments to see the same findings.
    let exit = match is_partial || args.no_baseline || !args.scan.options().rules.dirs.is_empty() {
        true => args.results.deliver(&session, &mut outcome, is_partial.then_some("partial")),
        false => args.results.deliver_with_overview(&session, &mut outcome),
    }?;
    if args.stats {
        output::note(report::stats::render(&outcome.stats).trim_end());
    }
    Ok(exit)
}
