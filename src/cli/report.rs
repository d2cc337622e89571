//! `goldsweep report`.

use std::path::PathBuf;

use super::Exit;
use super::args::ScanArgs;
use super::feedback::read_ledger;
use super::output::{self, Progress};
use crate::report::quality::{QUALITY_FILE, Quality, Subject, html, markdown};
use crate::session::{Failure, Files, Session};
use crate::source::Source;
use crate::sweep::Owners;
use crate::{store, tree};

/// Grade each folder and owner, with the trend, the debt, rule health and the size of the AI layer
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  goldsweep report --write\n  goldsweep report --output quality.html"
)]
pub(super) struct Args {
    /// How to print the report [default: as the name of FILE suggests, else markdown]
    #[arg(long, value_enum)]
    format: Option<PageFormat>,

    /// Write the report to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Put the report in QUALITY_SCORE.md, which the sweep then keeps current
    #[arg(long, conflicts_with_all = ["format", "output", "select"])]
    write: bool,

    /// Write nothing, and exit with 1 unless QUALITY_SCORE.md has today's grades and findings
    #[arg(long, conflicts_with_all = ["format", "output", "select", "write"])]
    check: bool,

    /// Scan no earlier commits
    #[arg(long)]
    no_trend: bool,

    #[command(flatten)]
    scan: ScanArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PageFormat {
    #[value(alias = "md")]
    Markdown,
    /// One page, with charts, that loads nothing else
    Html,
    Json,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let session = args.scan.open(&[], Files::WorkTree)?;
    let (baseline, ledger) = (session.baseline()?, read_ledger(&session.project)?);
    let progress = Progress::new();
    let earlier =
        if args.no_trend || args.check { 0 } else { session.set.settings.report.trend_points };
    let advance = |total| progress.advance(total * (1 + earlier));
    let mut gate = session.gate();
    gate.options.progress = &advance;
    let outcome = gate.check(&session.tree);
    let tree = &session.tree;
    let owners = Owners::read(&session.project.root, tree);
    let owners_of = &|path: &str| owners.of(path).map(str::to_owned);
    let subject =
        Subject { gate, tree, outcome: &outcome, baseline: &baseline, ledger: &ledger, owners_of };
    let assess =
        if args.no_trend || args.check { Quality::without_trend } else { Quality::with_trend };
    let quality = assess(&subject);
    progress.clear();
    let deliver = if args.write || args.check { keep } else { print };
    let exit = deliver(args, &session, &quality)?;
    for problem in outcome.problems.iter().filter(|problem| problem.kind.fails_run()) {
        output::note(&crate::report::problem_line(problem));
    }
    Ok(if outcome.is_incomplete() { Exit::Incomplete } else { exit })
}

fn print(args: &Args, session: &Session, quality: &Quality<'_>) -> Result<Exit, Failure> {
    let file = args.output.as_deref().filter(|file| file.as_os_str() != "-");
    let extension = file.and_then(|file| file.extension()?.to_str()).map(str::to_lowercase);
    let format = args.format.unwrap_or(match extension.as_deref() {
        Some("html" | "htm") => PageFormat::Html,
        Some("json") => PageFormat::Json,
        _ => PageFormat::Markdown,
    });
    let project = session.project.root.folder.file_name().unwrap_or_default().to_string_lossy();
    let text = match format {
        PageFormat::Markdown => markdown::render(quality),
        PageFormat::Html => html::render(quality, &project),
        PageFormat::Json => format!("{:#}\n", serde_json::json!(quality)),
    };
    match file {
        Some(file) => store::write(file, text.as_bytes())?,
        None => output::to_stdout(|out| out.write_all(text.as_bytes()))?,
    }
    Ok(Exit::Clean)
}

/// Checks or updates the file at the root.
fn keep(
    args: &Args,
    Session { project, set, .. }: &Session,
    quality: &Quality<'_>,
) -> Result<Exit, Failure> {
    let failed = |cause: &str| {
        Failure::new(
            format!("cannot use {QUALITY_FILE}: {cause}"),
            "Save it as UTF-8 text, or delete it.",
        )
    };
    let path = project.root.folder.join(QUALITY_FILE);
    store::ensure_inside(&project.root.folder, &path)?;
    let saved = project
        .has(QUALITY_FILE)
        .then(|| tree::read_file(&path, set.settings.limits.max_file_size));
    let saved = saved.transpose().map_err(|error| failed(&error.to_string()))?.unwrap_or_default();
    let (verdict, exit) = if args.write {
        let new = markdown::update(&saved, quality)
            .ok_or_else(|| failed("its encoding cannot hold the report"))?;
        if new != saved {
            project.write(QUALITY_FILE, &new)?;
        }
        (if new == saved { "is current." } else { "was written." }, Exit::Clean)
    } else if Source::decode(saved).and_then(|file| markdown::saved_stamp(&file))
        == Some(markdown::stamp(quality))
    {
        ("is current.", Exit::Clean)
    } else {
        ("is out of date: run `goldsweep report --write`.", Exit::Failed)
    };
    output::to_stdout(|out| writeln!(out, "{QUALITY_FILE} {verdict}"))?;
    Ok(exit)
}
