//! `goldsweep check`.

use std::io;
use std::path::{Path, PathBuf};

use super::Exit;
use super::output::{self, Failure, Progress};
use super::project::{Project, RuleArgs};
use crate::finding::Severity;
use crate::report::diagnostic::Style;
use crate::report::{self, Format, Report};
use crate::scan::{self, Options, Outcome};
use crate::store::{self, Cache};
use crate::tree::Tree;

/// Check the repository against its rules (the default command)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep check src --select 'no-*' --format compact")]
pub(super) struct Args {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    rules: RuleArgs,

    /// How to print the results
    #[arg(long, value_enum, default_value = "terminal")]
    format: Format,

    /// Write the results to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write a SARIF log to FILE
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,

    /// The code-scanning category of the SARIF log
    #[arg(long, value_name = "NAME", default_value = "goldsweep")]
    category: String,

    /// The lowest severity that gives exit code 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,

    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,

    /// Parse every file and try every node: slow, and the reference for the fast path
    #[arg(long)]
    no_prefilter: bool,

    /// Print what was parsed, and each rule's cost, to standard error
    #[arg(long)]
    stats: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let (project, paths) = Project::around(&args.paths)?;
    let (rules, tree) =
        rayon::join(|| project.load(&args.rules), || Tree::work_tree(&project.root));
    let rules = rules?;
    let cache = if args.no_cache { Cache::off() } else { Cache::for_root(&project.root.folder) };
    let progress = Progress::new();
    let options = Options {
        paths: paths.as_ref(),
        exhaustive: args.no_prefilter,
        progress: &|total| progress.advance(total),
        ..Options::new(&cache)
    };
    let outcome = scan::scan(&tree, &rules, options);
    drop(progress);
    cache.save();

    let prefix = project.root.prefix();
    let category = category(args, prefix, paths.is_some());
    let report =
        Report { outcome: &outcome, rules: &rules, tree: &tree, prefix, category: &category };
    // Each output is attempted, so that one failure does not cost the other.
    let sarif = args.sarif.as_deref().map_or(Ok(()), |path| save(&report, Format::Sarif, path));
    match &args.output {
        Some(path) => save(&report, args.format, path)?,
        None => output::to_stdout(|out| {
            report.write(args.format, output::style_of(&io::stdout()), out)
        })?,
    }
    sarif?;
    if args.stats {
        output::note(report::stats::render(&outcome.stats).trim_end());
    }
    Ok(exit_code(&outcome, args.fail_on))
}

/// Uploading a partial scan under the full scan's category would close the alerts that it skipped.
fn category(args: &Args, prefix: &str, has_paths: bool) -> String {
    let is_partial = has_paths || !args.rules.select.is_empty();
    let category = format!(
        "{}/{prefix}{}",
        args.category.trim_end_matches('/'),
        if is_partial { "partial" } else { "" }
    );
    category.trim_end_matches('/').to_owned()
}

fn save(report: &Report<'_>, format: Format, path: &Path) -> Result<(), Failure> {
    let mut bytes = Vec::new();
    report.write(format, Style::PLAIN, &mut bytes).map_err(|error| {
        Failure::new(format!("cannot render the results: {error}"), "Please report this.")
    })?;
    Ok(store::write(path, &bytes)?)
}

fn exit_code(outcome: &Outcome, fail_on: FailOn) -> Exit {
    let threshold = match fail_on {
        FailOn::Error => Some(Severity::Error),
        FailOn::Warning => Some(Severity::Warning),
        FailOn::Note => Some(Severity::Note),
        FailOn::Never => None,
    };
    if outcome.problems.iter().any(|problem| problem.kind.fails_run()) {
        Exit::Incomplete
    } else if threshold.is_some_and(|threshold| {
        outcome.findings.iter().any(|finding| !finding.trial && finding.severity >= threshold)
    }) {
        Exit::Failed
    } else {
        Exit::Clean
    }
}
