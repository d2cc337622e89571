//! `goldsweep fix`.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use super::Exit;
use super::output::{self, Failure};
use super::results::ResultArgs;
use super::workspace::{ScanArgs, Workspace};
use crate::finding::{Evidence, Finding, Problem, ProblemKind, Safety};
use crate::gate::{Baseline, Coverage};
use crate::repair::{self, Repaired, Repairer, Rewrite};
use crate::rule::BASELINE_FILE;
use crate::scan::Outcome;
use crate::source::{secrets, words};
use crate::store;

/// Apply the repairs that prove themselves, and report what remains
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep fix --review --diff")]
pub(super) struct Args {
    /// Repair only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Print a patch, and change nothing
    #[arg(long)]
    diff: bool,

    /// Also apply the repairs that need review, and those of trial rules
    #[arg(long)]
    review: bool,

    /// Also repair the findings that the baseline accepts
    #[arg(long)]
    no_baseline: bool,

    #[command(flatten)]
    scan: ScanArgs,

    #[command(flatten)]
    results: ResultArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let workspace = Workspace::open(&args.paths, &args.scan)?;
    let baseline = workspace.baseline()?;
    let (mut outcome, mut repaired) = repair(args, &workspace, &baseline)?;
    let summary = format!(
        "{} in {}",
        words::count(repaired.repaired.len(), "finding"),
        words::count(repaired.files.len(), "file")
    );
    if args.diff {
        let pruned = pruned(&workspace, &baseline, &outcome);
        repaired.files.extend(pruned.map(|rewrite| (BASELINE_FILE.into(), rewrite)));
        let patch = repair::patch(&repaired.files, workspace.project.root.prefix());
        match args.results.output.as_deref().filter(|it| it.as_os_str() != "-") {
            Some(file) => store::write(file, &patch)?,
            None => print_patch(&patch)?,
        }
        outcome
            .problems
            .iter()
            .filter(|it| it.kind.fails_run())
            .for_each(|it| output::note(&crate::report::problem_line(it)));
        output::note(&format!("Would repair {summary}."));
        baseline.apply(&workspace.set, &workspace.tree, &mut outcome);
        return Ok(args.results.exit_code(&outcome));
    }
    let root = workspace.project.root.folder.clone();
    let unwritten = repaired.files.iter().filter_map(|(path, Rewrite { old, new })| {
        let error = store::replace(&root, &path.under(&root), old, new).err()?;
        Some(Problem::at(path, ProblemKind::Unwritable, format!("not repaired: {error}")))
    });
    let unwritten: Vec<_> = unwritten.collect();
    drop(workspace);

    let workspace = Workspace::open(&args.paths, &args.scan)?;
    let mut outcome = workspace.gate().check(&workspace.tree);
    if let Some(Rewrite { old, new }) = pruned(&workspace, &baseline, &outcome) {
        store::replace(&root, &root.join(BASELINE_FILE), &old, &new)?;
        output::note(&format!("Pruned {BASELINE_FILE}."));
    }
    if !args.no_baseline {
        baseline.apply(&workspace.set, &workspace.tree, &mut outcome);
    }
    for finding in &mut outcome.findings {
        let refusal = repaired
            .refusal(finding)
            .map(|why| Evidence::new(format!("Its repair was not made: {why}.")));
        finding.repair.take_if(|_| refusal.is_some());
        finding.evidence.extend(refusal);
    }
    let waiting = outcome
        .findings
        .iter()
        .filter(|it| it.repair.is_some() && !args.review && !is_safe(it))
        .count();
    let is_written =
        |it: &&Finding| unwritten.iter().all(|problem| problem.path.as_ref() != Some(&it.path));
    outcome.summary.insert("repaired", repaired.repaired.iter().filter(is_written).count());
    outcome.add_problems(unwritten);
    let is_partial = workspace.paths.is_some() || !args.scan.rules.select.is_empty();
    let exit = args.results.deliver(&workspace, &outcome, is_partial.then_some("partial"))?;
    if waiting > 0 {
        output::note(&format!("`goldsweep fix --review` would try {} more.", waiting));
    }
    Ok(exit)
}

fn is_safe(finding: &Finding) -> bool {
    !finding.trial && finding.repair.as_ref().is_some_and(|it| it.safety == Safety::Safe)
}

/// The findings of the selected rules, and their repairs. The proof takes in every rule and file,
/// whatever the arguments select.
fn repair(
    args: &Args,
    workspace: &Workspace,
    baseline: &Baseline,
) -> Result<(Outcome, Repaired), Failure> {
    let outcome = workspace.gate().check(&workspace.tree);
    let accepted = baseline.accepts(&workspace.set, &workspace.tree, &outcome.findings);
    let reported =
        outcome.findings.iter().zip(accepted).filter(|(_, is_old)| args.no_baseline || !is_old);
    let repairable = reported.filter(|(it, _)| it.repair.is_some() && (args.review || is_safe(it)));
    let wanted: HashSet<_> = repairable.map(|(it, _)| it.fingerprint.clone()).collect();
    if wanted.is_empty() {
        return Ok((outcome, Repaired::default()));
    }
    let repaired = workspace.with_repairer(&args.scan.rules, &outcome, |repairer: Repairer<'_>, all| {
        repairer.repair_all(&all.findings, |it| wanted.contains(&it.fingerprint))
    })?;
    Ok((outcome, repaired))
}

fn pruned(workspace: &Workspace, baseline: &Baseline, outcome: &Outcome) -> Option<Rewrite> {
    let (gate, tree) = (workspace.gate(), &workspace.tree);
    let pruned = baseline.pruned(
        gate.set,
        tree,
        &outcome.findings,
        &Coverage::new(&gate, &outcome.problems),
    );
    let old = tree
        .read(tree.get(BASELINE_FILE).filter(|_| baseline.differs_from(&pruned))?, u64::MAX)
        .ok()?;
    Some(Rewrite { old, new: pruned.render().into_bytes() })
}

fn print_patch(patch: &[u8]) -> Result<(), Failure> {
    let text = String::from_utf8_lossy(patch);
    let masked = secrets::mask(&text);
    if masked != text {
        output::note("A credential is masked, so this patch will not apply as it stands.");
    }
    output::to_stdout_verbatim(|out| match (std::io::stdout().is_terminal(), masked == text) {
        (true, _) => out.write_all(words::printable(&masked.replace("\r\n", "\n")).as_bytes()),
        (false, true) => out.write_all(patch),
        (false, false) => out.write_all(masked.as_bytes()),
    })
}
