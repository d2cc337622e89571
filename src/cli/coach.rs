//! `goldsweep coach`.

use serde::Serialize;

use super::Exit;
use super::ledger::read_ledger;
use super::output;
use super::rules::ListFormat;
use crate::coach::{self, Advice, Coach};
use crate::ledger::Damage;
use crate::session::{Failure, Project, Selection};

/// Suggest changes to rules and guidance from recorded feedback, and say whether earlier ones helped
#[derive(clap::Args)]
#[command(
    after_help = "Thresholds go under [coach] in goldsweep.toml.\n\nExample:\n  goldsweep coach --format json"
)]
pub(super) struct Args {
    /// Show every proposal, and not only the best few
    #[arg(long)]
    all: bool,

    /// How to print the advice
    #[arg(long, value_enum, default_value = "terminal")]
    format: ListFormat,
}

#[derive(Serialize)]
struct Document<'a> {
    version: u64,
    #[serde(flatten)]
    advice: &'a Advice<'a>,
    problems: &'a [Damage],
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let set = project.load(&Selection::default())?;
    let thresholds = &set.settings.coach;
    let ledger = read_ledger(&project)?;
    let mut advice = Coach::new(&ledger, thresholds, &set.rules).advise();
    if !args.all {
        advice.keep_best(thresholds.max_proposals);
    }
    match args.format {
        ListFormat::Json => {
            let document = Document { version: 1, advice: &advice, problems: &ledger.damage };
            output::json_to_stdout(&format!("{:#}", serde_json::json!(document)))
        }
        ListFormat::Terminal if ledger.events.is_empty() => output::to_stdout(|out| {
            writeln!(out, "The ledger is empty. `goldsweep feedback --help` shows how to fill it.")
        }),
        ListFormat::Terminal => {
            output::to_stdout(|out| out.write_all(coach::text::render(&advice).as_bytes()))
        }
    }?;
    Ok(Exit::Clean)
}
