//! `goldsweep check`.

use std::path::PathBuf;

use super::Exit;
use super::change::{self, ChangeArgs};
use super::output::{self, Failure, Progress};
use super::results::ResultArgs;
use super::workspace::{ScanArgs, Workspace};
use crate::gate::Baseline;
use crate::report;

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

    /// Parse every file and try every node: slow, and the reference for the fast path
    #[arg(long)]
    no_prefilter: bool,

    /// Print what was parsed, and each rule's cost, to standard error
    #[arg(long)]
    stats: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let open = if args.change.staged { Workspace::open_staged } else { Workspace::open };
    let mut workspace = open(&args.paths, &args.scan)?;
    workspace.collector.runs_commands = args.change.run_commands;
    let baseline = if args.no_baseline { Baseline::default() } else { workspace.baseline()? };
    let progress = Progress::new();
    let advance = |total| progress.advance(total);
    let mut gate = workspace.gate();
    gate.options.exhaustive = args.no_prefilter;
    gate.options.progress = &advance;
    let outcome = if args.change.is_given() {
        let (outcome, reviewer) =
            change::judge(&workspace, gate, &baseline, &args.change, &args.scan.rules)?;
        reviewer.into_iter().for_each(|rule| workspace.set.put(rule));
        outcome
    } else {
        let mut outcome = gate.check(&workspace.tree);
        baseline.apply(&workspace.set, &workspace.tree, &mut outcome);
        outcome
    };
    drop(progress);

    let is_partial =
        workspace.paths.is_some() || !args.scan.rules.select.is_empty() || args.change.is_given();
    let exit = args.results.deliver(&workspace, &outcome, is_partial.then_some("partial"))?;
    if args.stats {
        output::note(report::stats::render(&outcome.stats).trim_end());
    }
    Ok(exit)
}
