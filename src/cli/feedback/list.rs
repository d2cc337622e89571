//! `goldsweep feedback list`.

use jiff::civil::Date;
use serde_json::json;

use crate::cli::Exit;
use crate::cli::ledger::read_ledger;
use crate::cli::output;
use crate::cli::rules::ListFormat;
use crate::learn::feedback;
use crate::ledger::Event;
use crate::session::{Failure, Project};
use crate::source::words;

/// Print the ledger's events, oldest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback list --type finding --since 2027-01-01")]
pub(super) struct Args {
    /// Only these events
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Only events of this type (repeatable)
    #[arg(long = "type", value_name = "TYPE")]
    kinds: Vec<String>,

    /// Only events from this day on
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<Date>,

    /// How to print them
    #[arg(long, value_enum, default_value = "terminal")]
    format: ListFormat,
}

pub(super) fn run(args: &Args, project: &Project) -> Result<Exit, Failure> {
    let ledger = read_ledger(project)?;
    feedback::check_ids(&ledger, &args.ids)?;
    let is_among =
        |list: &[String], value: &str| list.is_empty() || list.iter().any(|item| item == value);
    let is_wanted = |event: &&Event| {
        is_among(&args.ids, event.id())
            && is_among(&args.kinds, event.kind())
            && args.since.is_none_or(|day| event.day() >= day)
    };
    let events: Vec<_> = ledger.events.iter().filter(is_wanted).collect();
    match args.format {
        ListFormat::Json => {
            let document = json!({"version": 1, "events": events, "problems": ledger.damage});
            output::json_to_stdout(&format!("{document:#}"))
        }
        ListFormat::Terminal => output::to_stdout(|out| {
            events.iter().try_for_each(|event| {
                let line = format!(
                    "{}  {:8}  {:14}  {}",
                    event.day(),
                    event.kind(),
                    event.id(),
                    event.gist()
                );
                writeln!(out, "{}", words::printable_line(line.trim_end()))
            })
        }),
    }?;
    Ok(Exit::Clean)
}
