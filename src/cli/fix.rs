//! `goldsweep fix`.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::Exit;
use super::args::ScanArgs;
use super::output::{self, Progress};
use super::results::ResultArgs;
use crate::rule::BASELINE_FILE;
use crate::session::{Failure, Files, FixRequest, Session};
use crate::source::words;
use crate::store::{self, Recovery};

/// Apply the safe repairs, check again, and report what remains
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
    let open = || args.scan.open(&args.paths, Files::WorkTree);
    let mut session = open()?;
    if !args.diff && settles_a_killed_run(&session)? {
        drop(session);
        session = open()?;
    }
    let progress = Progress::counting("checking the repairs", "files");
    let mut plan =
        session.plan_fix(FixRequest { review: args.review, no_baseline: args.no_baseline })?;
    if args.diff {
        progress.clear();
        for path in plan.withhold_credentials() {
            output::note(&format!(
                "Left out {path}: its patch would show a credential. `goldsweep fix` repairs it in place."
            ));
        }
        let findings = words::count(plan.repaired.repaired.len(), "finding");
        let files = words::count(plan.repaired.files.len(), "file");
        let (patch, outcome) = plan.into_patch(&session);
        match args.results.output.as_deref().filter(|file| file.as_os_str() != "-") {
            Some(file) => store::write(file, &patch)?,
            None => print_patch(&patch)?,
        }
        output::note_failures(&outcome.problems);
        output::note(&format!("Would repair {findings} in {files}."));
        return Ok(args.results.exit_code(&outcome));
    }

    progress.step("repairing, and checking again");
    let mut fixed = plan.apply(session, open)?;
    drop(progress);
    if fixed.has_pruned_baseline {
        output::note(&format!("Pruned {BASELINE_FILE}."));
    }
    let part = fixed.session.is_partial().then_some("partial");
    let exit = args.results.deliver(&fixed.session, &mut fixed.outcome, part)?;
    if fixed.awaiting_review > 0 {
        output::note(&format!(
            "`goldsweep fix --review` would try {} more.",
            fixed.awaiting_review
        ));
    }
    Ok(exit)
}

/// Answers whether that changed any file.
fn settles_a_killed_run(session: &Session) -> Result<bool, Failure> {
    let Recovery { completed, rolled_back } = session.recover_fix()?;
    for (done, count) in
        [("Completed", completed), ("Rolled back", rolled_back)].into_iter().filter(|it| it.1 > 0)
    {
        output::note(&format!("{done} an interrupted `fix` in {}.", words::count(count, "file")));
    }
    Ok(completed + rolled_back > 0)
}

fn print_patch(patch: &[u8]) -> Result<(), Failure> {
    output::to_stdout_verbatim(|out| match std::io::stdout().is_terminal() {
        true => out.write_all(
            words::printable(&String::from_utf8_lossy(patch).replace("\r\n", "\n")).as_bytes(),
        ),
        false => out.write_all(patch),
    })
}
