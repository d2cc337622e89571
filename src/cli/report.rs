//! `goldsweep report`.

use std::path::PathBuf;

use super::Exit;
use super::args::ScanArgs;
use super::ledger::read_ledger;
use super::output::{self, Progress};
use crate::report::quality::{self, QUALITY_FILE, Quality, html, markdown, saved};
use crate::session::{Failure, Files, Session};
use crate::source::secrets;
use crate::store;

/// Grade each package, folder and code owner, and show the trend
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

    /// Leave out the trend, so that no earlier commit is scanned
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
    let mut options = args.scan.options();
    options.rules.default_packs = &[crate::rule::GARBAGE_PACK];
    let session = Session::open(&[], &options, Files::WorkTree)?;
    let ledger = read_ledger(&session.project)?;
    let progress = Progress::new();
    let advance = |total| progress.advance(total);
    let has_trend = !args.no_trend && !args.check;
    quality::assess(
        &session,
        &ledger,
        has_trend,
        &advance,
        &|doing| progress.step(doing),
        |quality| {
            progress.clear();
            let deliver = if args.write || args.check { keep } else { print };
            let exit = deliver(args, &session, quality)?;
            output::note_failures(&quality.problems);
            Ok(if quality.is_incomplete() { Exit::Incomplete } else { exit })
        },
    )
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
        PageFormat::Json => {
            secrets::mask_json(&format!("{:#}\n", serde_json::json!(quality))).into_owned()
        }
    };
    match file {
        Some(file) => store::write(file, text.as_bytes())?,
        None => output::to_stdout_rendered(|out| out.write_all(text.as_bytes()))?,
    }
    Ok(Exit::Clean)
}

/// Checks or updates the file at the root.
fn keep(args: &Args, session: &Session, quality: &Quality<'_>) -> Result<Exit, Failure> {
    let (verdict, exit) = match args.write {
        true if saved::write(session, quality)? => ("was written.", Exit::Clean),
        false if !saved::is_current(session, quality)? => {
            ("is out of date: run `goldsweep report --write`.", Exit::Failed)
        }
        _ => ("is current.", Exit::Clean),
    };
    output::to_stdout(|out| writeln!(out, "{QUALITY_FILE} {verdict}"))?;
    Ok(exit)
}
