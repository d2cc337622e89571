//! `goldsweep baseline`.

use std::path::PathBuf;

use super::Exit;
use super::output::{self, Failure, Progress};
use super::workspace::{ScanArgs, Workspace};
use crate::gate::Coverage;
use crate::report;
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
    update(
        &Workspace::open(&args.paths, &args.scan)?,
        args.prune,
        args.scan.rules.select.is_empty(),
    )
}

pub(super) fn update(
    workspace: &Workspace,
    only_prune: bool,
    has_all_rules: bool,
) -> Result<Exit, Failure> {
    let Workspace { set, tree, .. } = workspace;
    let old = workspace.baseline()?;
    let progress = Progress::new();
    let advance = |total| progress.advance(total);
    let mut gate = workspace.gate();
    gate.options.progress = &advance;
    let outcome = gate.check(tree);
    let mut new =
        old.pruned(set, tree, &outcome.findings, &Coverage::new(&gate, &outcome.problems));
    drop(progress);
    if !only_prune && has_all_rules && workspace.paths.is_none() {
        new.drop_unknown_rules(set);
    }
    let kept = new.len();
    if !only_prune {
        new.accept(set, tree, &outcome.findings);
    }
    if old.differs_from(&new) || (!only_prune && !old.exists()) {
        workspace.project.write(BASELINE_FILE, new.render().as_bytes())?;
    }
    for problem in outcome.problems.iter().filter(|problem| problem.kind.fails_run()) {
        output::note(&report::problem_line(problem));
    }
    let (added, dropped) = (new.len() - kept, old.len() - kept);
    let total = words::count(new.len(), "finding");
    output::to_stdout(|out| {
        writeln!(out, "{BASELINE_FILE} accepts {total}: {added} added, {dropped} dropped.")
    })?;
    Ok(if outcome.is_incomplete() { Exit::Incomplete } else { Exit::Clean })
}
