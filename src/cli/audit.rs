//! `goldsweep audit`.

use super::Exit;
use super::output::{Failure, Progress};
use super::project::{Project, RuleArgs};
use super::results::ResultArgs;
use super::workspace::{ScanArgs, Workspace};
use crate::tree::Tree;

/// Give a verdict on each rule, with its evidence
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
    scan: ScanArgs,

    #[command(flatten)]
    results: ResultArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let mut asked = args.scan.rules.clone();
    asked.select.extend(args.ids.iter().cloned());
    let mut workspace = open_all(&args.scan, &asked)?;
    workspace.collector.is_audit = true;
    workspace.collector.runs_commands = args.run_commands;
    workspace.collector.asked = asked.selectors();
    let baseline = workspace.baseline()?;
    let progress = Progress::new();
    let advance = |total| progress.advance(total);
    let mut gate = workspace.gate();
    gate.options.progress = &advance;
    let outcome = workspace.collector.audit(&gate, &workspace.tree, &baseline);
    drop(progress);
    let part = if asked.select.is_empty() { "audit" } else { "audit-partial" };
    args.results.deliver(&workspace, &outcome, Some(part))
}

/// A rule is judged against all the others, whichever were `asked` for.
pub(super) fn open_all(scan: &ScanArgs, asked: &RuleArgs) -> Result<Workspace, Failure> {
    let project = Project::here()?;
    let mut scan = scan.clone();
    if !asked.select.is_empty() {
        scan.rules = project.widen(asked, &project.load(asked)?)?;
    }
    Workspace::of(project, None, &scan, |project| Ok(Tree::work_tree(&project.root)))
}
