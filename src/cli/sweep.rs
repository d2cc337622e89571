//! `goldsweep sweep`.

use std::path::{Path, PathBuf};

use super::Exit;
use super::args::ScanArgs;
use super::output;
use super::publish::PublishArgs;
use crate::retire::Proposals;
use crate::session::{Failure, Files, Project};

use crate::source::{Source, words};
use crate::store;
use crate::sweep::{NOT_VERIFIED, Planner, Sweep, Trace, Verification};
use crate::tree;

pub(super) const CANDIDATES_FILE: &str = "candidates.json";
const MAX_LISTED: usize = 20;
const TRACES: &str = "traces.jsonl";

/// Propose small, ranked repairs for all findings, and change nothing in the checkout
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  goldsweep sweep --run-commands --out ../sweep\n  \
    goldsweep sweep --publish --from ../sweep --forge-url https://github.com --repo acme/shop")]
pub(super) struct Args {
    /// Write candidates.json, and a patch for each candidate, to DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Run the config's `sweep.verify` commands on each patch, in a copy. They must not be near a
    /// token, so publish in a run of its own, with --from
    #[arg(long, conflicts_with = "publish")]
    run_commands: bool,

    /// Also count the failures in FILE (repeatable)
    #[arg(long, value_name = "FILE")]
    trace: Vec<PathBuf>,

    #[command(flatten)]
    scan: ScanArgs,

    #[command(flatten)]
    publishing: PublishArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let forge =
        args.publishing.publish.then(|| args.publishing.forge.open("--publish")).transpose()?;
    let project = Project::here()?;
    let head = forge.as_ref().map(|_| publishable_head(&project)).transpose()?;
    let session = args.scan.open(&[], head.as_deref().map_or(Files::WorkTree, Files::Commit))?;
    let settings = &session.set.settings.sweep;
    let mut traces = Vec::new();
    for file in &args.trace {
        traces.extend(Trace::read_all(&read_text(file)?).map_err(|cause| {
            Failure::new(
                format!("cannot use {}: {cause}", file.display()),
                "Write a trace like {\"category\": \"RULE\", \"reason\": \"…\"}.",
            )
        })?);
    }
    let root = &session.project.root;
    let remembered = session.cache.companion(TRACES).filter(|_| forge.is_none());
    let earlier =
        remembered.as_deref().and_then(|file| Trace::read_all(&read_text(file).ok()?).ok());
    traces.extend(earlier.into_iter().flatten());
    let baseline = session.baseline()?;
    let ledger = super::feedback::read_ledger(&session.project)?;
    let outcome = session.gate().check(&session.tree);
    let claims = args.publishing.claims(head.as_deref())?;
    let proposals =
        Proposals::find(&session.gate(), &session.tree, &outcome, args.run_commands, claims);
    proposals
        .problems
        .iter()
        .for_each(|problem| output::note(&crate::report::problem_line(problem)));
    let checked_out = root.git.as_ref().map(|git| git.commit_id("HEAD")).transpose()?.flatten();
    let is_partial = session.has_selection();
    let (mut sweep, mut is_complete) = session.with_repairer(&outcome, |repairer, all| {
        let planner = Planner {
            head: checked_out.as_deref(),
            repairer,
            root,
            outcome: &outcome,
            all_findings: &all.findings,
            baseline: &baseline,
            ledger: &ledger,
            proposals: &proposals,
            is_partial,
            gate: session.gate(),
        };
        match forge.as_ref().zip(head.as_deref()) {
            Some((forge, head)) => {
                args.publishing.run(forge, (session.project.git()?, head), &planner, traces)
            }
            None => Ok((Sweep::plan(&planner, traces, &|_, _| false), true)),
        }
    })??;
    if args.run_commands && settings.verify.is_empty() {
        output::note("Nothing was verified: goldsweep.toml has no `verify` under [sweep].");
    } else if args.run_commands {
        if let Err(error) =
            sweep.verify(&session.tree, settings, |id| output::note(&format!("verifying {id}")))
        {
            sweep.problems.push(format!("{NOT_VERIFIED} {error}"));
            output::print_failure(&Failure::new(
                format!("nothing was verified: {error}"),
                "Fix `setup` and `verify` under [sweep], or the build.",
            ));
            is_complete = false;
        }
        if let Some(file) = remembered.filter(|_| !sweep.failures.is_empty()) {
            let lines = sweep
                .traces
                .iter()
                .filter(|trace| !trace.at.is_empty())
                .filter_map(|trace| serde_json::to_string(trace).ok());
            let _ = store::write(&file, lines.collect::<Vec<_>>().join("\n").as_bytes());
        }
    }
    args.out.as_deref().map(|folder| save(&sweep, folder)).transpose()?;
    outcome
        .problems
        .iter()
        .filter(|problem| problem.kind.fails_run())
        .for_each(|problem| output::note(&crate::report::problem_line(problem)));
    output::to_stdout(|out| {
        out.write_all(words::printable(&listing(&sweep, forge.is_none())).as_bytes())
    })?;
    is_complete &= proposals.problems.iter().all(|problem| !problem.kind.fails_run());
    Ok(if is_complete && !outcome.is_incomplete() { Exit::Clean } else { Exit::Incomplete })
}

fn publishable_head(project: &Project) -> Result<String, Failure> {
    let git = project.git()?;
    if git.is_shallow()? {
        let help =
            "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`.";
        return Err(Failure::new(
            "--publish needs the whole history, and this clone is shallow",
            help,
        ));
    }
    git.commit_id("HEAD")?
        .ok_or_else(|| Failure::new("--publish needs a commit", "Commit and push first."))
}

pub(super) fn read_text(file: &Path) -> Result<String, Failure> {
    let failed = |cause: String| {
        Failure::new(format!("cannot read {}: {cause}", file.display()), "Check the path.")
    };
    let bytes = tree::read_file(file, 1 << 30).map_err(|error| failed(error.to_string()))?;
    Ok(Source::decode(bytes).ok_or_else(|| failed("it is not text".to_owned()))?.text().to_owned())
}

/// The list goes last, so that it never names a patch that is not there.
fn save(sweep: &Sweep, folder: &Path) -> Result<(), Failure> {
    let list = folder.join(CANDIDATES_FILE);
    let earlier = read_text(&list)
        .ok()
        .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
    if !folder.exists() {
        // Inside a checkout, the next scan would otherwise read the patches.
        store::create(&folder.join(".gitignore"), b"*\n")?;
    }
    let mut written = std::collections::HashSet::new();
    for (name, bytes) in sweep
        .candidates
        .iter()
        .filter_map(|candidate| Some((candidate.patch.as_deref()?, &candidate.patch_bytes)))
    {
        store::write(&folder.join(name), bytes)?;
        written.insert(name);
    }
    store::write(&list, format!("{:#}\n", serde_json::json!(sweep)).as_bytes())?;
    let old_patches = earlier
        .iter()
        .filter_map(|list| list["candidates"].as_array())
        .flatten()
        .filter_map(|candidate| candidate["patch"].as_str());
    for name in old_patches.filter(|name| {
        !written.contains(name) && name.ends_with(".patch") && !name.contains(['/', '\\'])
    }) {
        store::remove(&folder.join(name));
    }
    Ok(())
}

fn listing(sweep: &Sweep, lists_each: bool) -> String {
    let mut text = String::new();
    for candidate in sweep.candidates.iter().take(if lists_each { MAX_LISTED } else { 0 }) {
        let kind = match (candidate.verification, &candidate.patch) {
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
    text.extend(
        sweep.skipped.iter().map(|skipped| format!("skipped {}: {}\n", skipped.id, skipped.reason)),
    );
    let (all, patches) = (
        sweep.candidates.len(),
        sweep.candidates.iter().filter(|candidate| candidate.patch.is_some()).count(),
    );
    let problems =
        match sweep.problems.iter().filter(|line| !line.starts_with(NOT_VERIFIED)).count() {
            0 => String::new(),
            count => format!("; {} (`goldsweep check` lists them)", words::count(count, "problem")),
        };
    text + &format!(
        "{}: {patches} with a patch, {}{problems}.\n",
        words::count(all, "candidate"),
        words::count(all - patches, "task")
    )
}
