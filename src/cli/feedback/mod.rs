//! `goldsweep feedback`.

mod decide;
mod finding;
mod import;
mod list;
mod pull;
mod runs;

use jiff::Timestamp;
use jiff::civil::Date;

use super::Exit;
use super::output;
use crate::ledger::{self, Event, Ledger, LedgerError};
use crate::session::{Failure, Project};
use crate::source::words;

/// Record findings, runs and decisions in the ledger, which `coach` reads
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

/// The project whose ledger is written, and the time of the new events.
struct Recorder {
    project: Project,
    at: Timestamp,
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
        Command::Import(args) => return import::run(args, &recorder.project),
        Command::Pull(args) => return pull::run(args, &recorder),
        Command::List(args) => return list::run(args, &recorder.project),
    };
    // The id alone, so that a script can keep it.
    let id = events.first().map(|event| words::printable_line(event.id())).unwrap_or_default();
    Ledger::append(&recorder.project.root.folder, events)?;
    output::to_stdout(|out| writeln!(out, "{id}"))?;
    Ok(Exit::Clean)
}

impl From<LedgerError> for Failure {
    fn from(error: LedgerError) -> Self {
        match error {
            LedgerError::Write(error) => error.into(),
            LedgerError::Newer { .. } => Self::new(error.to_string(), "Upgrade goldsweep."),
            LedgerError::Read { .. } => {
                Self::new(error.to_string(), "Check the path and its permissions.")
            }
        }
    }
}

/// The project's ledger. Damaged lines are named on standard error.
pub(super) fn read_ledger(project: &Project) -> Result<Ledger, Failure> {
    let ledger = Ledger::read(&project.root.folder)?;
    name_damage(&ledger.damage);
    Ok(ledger)
}

fn name_damage(damage: &[ledger::Damage]) {
    const MAX_NAMED: usize = 10;
    for ledger::Damage { path, line, message } in damage.iter().take(MAX_NAMED) {
        let path = words::printable_line(path);
        output::note(&format!(
            "warning: {path}:{line} was skipped: {message}. Fix or delete the line."
        ));
    }
    if damage.len() > MAX_NAMED {
        output::note(&format!("warning: so were {} more lines.", damage.len() - MAX_NAMED));
    }
}

/// The event of this type and id.
fn known<'a>(ledger: &'a Ledger, kind: &str, id: &str) -> Result<&'a Event, Failure> {
    ledger.get(id).filter(|event| event.kind() == kind).ok_or_else(|| {
        let help = format!("`goldsweep feedback list --type {kind}` shows the ids.");
        Failure::new(format!("the ledger has no {kind} `{id}`"), help)
    })
}

/// For clap: an argument with something in it.
fn text(argument: &str) -> Result<String, &'static str> {
    if argument.trim().is_empty() { Err("it is empty") } else { Ok(argument.trim().to_owned()) }
}
