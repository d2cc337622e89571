//! `goldsweep feedback`.

mod decide;
mod finding;
mod import;
mod list;
mod pull;
mod runs;

use jiff::civil::Date;

use super::Exit;
use super::output;
use crate::learn::feedback::Recorder;
use crate::ledger;
use crate::session::{Failure, Project};
use crate::source::words;

/// Record review findings, false alarms and agent runs in a log (the ledger) that `coach` reads
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    goldsweep feedback finding 'No timeout on the request' --path src/pay.ts:12 --category gap\n  \
    goldsweep feedback import .orchestra/feedback.jsonl")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,

    /// Date new events on this day [default: now, in UTC]
    #[arg(long, global = true, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(alias = "record")]
    Finding(Box<finding::FindingArgs>),
    FalseAlarm(finding::FalseAlarmArgs),
    Resolve(finding::ResolveArgs),
    Cost(runs::CostArgs),
    #[command(alias = "close-run")]
    Run(runs::RunArgs),
    Retro(runs::RetroArgs),
    Propose(decide::ProposeArgs),
    Decide(decide::DecideArgs),
    Import(import::Args),
    Pull(pull::Args),
    List(list::Args),
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let recorder = Recorder { project: Project::here()?, at: ledger::now(args.today) };
    let events = match &args.command {
        Command::Finding(args) => vec![args.event(&recorder)?],
        Command::FalseAlarm(args) => vec![args.event(&recorder)?],
        Command::Resolve(args) => vec![args.event(&recorder)?],
        Command::Cost(args) => vec![args.event(recorder.at)],
        Command::Run(args) => vec![args.event(recorder.at)],
        Command::Retro(args) => vec![args.event(recorder.at)],
        Command::Propose(args) => args.events(&recorder)?,
        Command::Decide(args) => args.events(&recorder)?,
        Command::Import(args) => return import::run(args, &recorder),
        Command::Pull(args) => return pull::run(args, &recorder),
        Command::List(args) => return list::run(args, &recorder.project),
    };
    // The id alone, so that a script can keep it.
    let id = events.first().map(|event| words::printable_line(event.id())).unwrap_or_default();
    recorder.record(events)?;
    output::to_stdout(|out| writeln!(out, "{id}"))?;
    Ok(Exit::Clean)
}

/// For clap: an argument with something in it.
fn text(argument: &str) -> Result<String, &'static str> {
    if argument.trim().is_empty() { Err("it is empty") } else { Ok(argument.trim().to_owned()) }
}
