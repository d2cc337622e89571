//! `goldsweep sweep`.

use std::path::PathBuf;

use super::Exit;
use super::args::{EnvironmentArgs, ScanArgs};
use super::forge::ForgeArgs;
use super::ledger::read_ledger;
use super::output::{self, Progress};
use crate::session::{Failure, Files, Project, Session};
use crate::source::words;
use crate::sweep::{self, Gap, Publication, Request, Step, Sweep, Verification};

const MAX_LISTED: usize = 20;
const WHAT_NOW: &str = "The number is the priority. A task has no patch: it needs a person or an agent.\n\
    Next: add `--out DIR` to save the patches and tasks, or `--publish` to open pull requests.\n";

/// Turn all findings into small, ranked patches or pull requests. Your files are not changed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  goldsweep sweep --run-commands --out ../sweep\n  \
    goldsweep sweep --publish --from ../sweep --forge-url https://github.com --repo acme/shop")]
pub(super) struct Args {
    /// Write candidates.json, and a patch for each candidate, to DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Run the config's `sweep.format` and `sweep.verify` on each patch, and `sweep.agent` on the best
    /// tasks, in a copy. To keep tokens from these commands, publish in a second run, with --from
    #[arg(long, conflicts_with = "publish")]
    run_commands: bool,

    #[command(flatten)]
    environment: EnvironmentArgs,

    /// Also count the failed verifications recorded in FILE (repeatable)
    #[arg(long, value_name = "FILE")]
    trace: Vec<PathBuf>,

    #[command(flatten)]
    scan: ScanArgs,

    #[command(flatten)]
    publishing: PublishArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Publishing")]
struct PublishArgs {
    /// Open pull requests for the checked-out commit, and keep the dashboard issue. The token comes
    /// from GOLDSWEEP_TOKEN, else GITHUB_TOKEN or GITEA_TOKEN
    #[arg(long)]
    publish: bool,

    /// Say what would be written to the forge, and write nothing
    #[arg(long, requires = "publish")]
    dry_run: bool,

    /// Use the patches and test results of an earlier `sweep --run-commands --out DIR`
    #[arg(long, value_name = "DIR", requires = "publish")]
    from: Option<PathBuf>,

    #[command(flatten)]
    forge: ForgeArgs,

    /// The branch that pull requests go into [default: the forge's default branch]
    #[arg(long, value_name = "BRANCH", requires = "publish")]
    base: Option<String>,
}

impl PublishArgs {
    fn publication(&self) -> Result<Publication<'_>, Failure> {
        Ok(Publication {
            forge: self.forge.open("--publish")?,
            head: sweep::publishable_head(&Project::here()?)?,
            base: self.base.as_deref(),
            verdicts_from: self.from.as_deref(),
            is_dry_run: self.dry_run,
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    args.environment.apply(args.run_commands);
    let publication = args.publishing.publish.then(|| args.publishing.publication()).transpose()?;
    let files = publication.as_ref().map_or(Files::WorkTree, |target| Files::Commit(&target.head));
    let mut options = args.scan.options();
    options.rules.default_packs = crate::rule::SWEPT_PACKS;
    let session = Session::open(&[], &options, files)?;
    let ledger = read_ledger(&session.project)?;
    let progress = Progress::new();
    let request = Request {
        ledger: &ledger,
        trace_files: &args.trace,
        runs_commands: args.run_commands,
        publication: publication.as_ref(),
        progress: &|step| announce(step, &progress),
    };
    let finished = sweep::run(&session, &request)?;
    progress.clear();
    if args.run_commands && session.set.settings.sweep.verify.is_empty() {
        output::note("Nothing was verified: goldsweep.toml has no `verify` under [sweep].");
    }
    finished.failures.iter().for_each(output::print_failure);
    for gap in &finished.sweep.problems {
        match gap {
            Gap::Scan(problem) if !problem.kind.fails_run() => {}
            Gap::Scan(_) | Gap::Planning(_) => output::note(&gap.to_string()),
            Gap::NotVerified(_) => {}
        }
    }
    if let Some(folder) = &args.out {
        finished.sweep.save(folder)?;
    }
    let mut listing = listing(&finished.sweep, publication.is_none());
    if publication.is_none() && args.out.is_none() && !finished.sweep.candidates.is_empty() {
        listing += WHAT_NOW;
    }
    output::to_stdout(|out| out.write_all(words::printable(&listing).as_bytes()))?;
    Ok(if finished.is_complete() { Exit::Clean } else { Exit::Incomplete })
}

fn announce(step: Step<'_>, progress: &Progress) {
    // These steps can take minutes, so a log gets them too.
    let log = |doing: &str| {
        progress.step(doing);
        progress.aside(|| output::note(doing));
    };
    match step {
        Step::Planning => progress.step("preparing and checking the repairs"),
        Step::Verifying(id) => log(&format!("verifying {id}")),
        Step::Delegating(id) => log(&format!("the agent works on {id}")),
        Step::Left(state) => progress.aside(|| output::note(state)),
        // Publishing goes on, and the listing at the end meets the same failure.
        Step::Published(what) => {
            progress.step("publishing");
            _ = progress.aside(|| output::say(&words::printable_line(what)));
        }
    }
}

fn listing(sweep: &Sweep, lists_each: bool) -> String {
    let mut text = String::new();
    for candidate in sweep.candidates.iter().take(if lists_each { MAX_LISTED } else { 0 }) {
        let kind = match (candidate.verification, &candidate.patch) {
            _ if candidate.author.is_some() => "agent",
            (Verification::Passed, _) => "verified",
            (Verification::Failed, _) => "failed",
            (_, Some(_)) => "patch",
            (_, None) => "task",
        };
        text += &format!(
            "{:.2}  {kind:8}  {}  [{}]\n",
            candidate.priority_score,
            words::printable_line(&candidate.title),
            candidate.id
        );
    }
    if lists_each && sweep.candidates.len() > MAX_LISTED {
        let more = sweep.candidates.len() - MAX_LISTED;
        text += &format!("and {more} more; `--out DIR` saves them all\n");
    }
    text.extend(
        sweep.skipped.iter().map(|skipped| format!("skipped {}: {}\n", skipped.id, skipped.reason)),
    );
    let (all, patches) = (
        sweep.candidates.len(),
        sweep.candidates.iter().filter(|candidate| candidate.patch.is_some()).count(),
    );
    let problems = match sweep.problems.iter().filter(|gap| matches!(gap, Gap::Scan(_))).count() {
        0 => String::new(),
        count => format!("; {} (`goldsweep check` lists them)", words::count(count, "problem")),
    };
    text + &format!(
        "{}: {patches} with a patch, {}{problems}.\n",
        words::count(all, "candidate"),
        words::count(all - patches, "task")
    )
}
