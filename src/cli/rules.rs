//! `goldsweep rules`.

use serde_json::json;

use super::Exit;
use super::args::RuleArgs;
use super::output;
use crate::rule::Rule;
use crate::session::{Failure, Project};
use crate::source::words;

/// List the rules that a check would use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep rules --all")]
pub(super) struct Args {
    #[command(flatten)]
    rules: RuleArgs,

    /// Also list the rules that are off, such as those of packs
    #[arg(long, conflicts_with = "select")]
    all: bool,

    /// How to print the list
    #[arg(long, value_enum, default_value = "terminal")]
    format: ListFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum ListFormat {
    #[value(alias = "text")]
    Terminal,
    Json,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let selection = args.rules.selection(&[]);
    let selected = project.load(&selection)?;
    let everything =
        args.all.then(|| project.load(&selection.everything(&selected))).transpose()?;
    let rules = &everything.as_ref().unwrap_or(&selected).rules;
    let status =
        |rule: &Rule| if selected.get(&rule.id).is_some() { rule.status.name() } else { "off" };
    match args.format {
        ListFormat::Json => {
            let describe = |rule: &Rule| {
                json!({
                    "id": rule.id, "aliases": rule.aliases, "severity": rule.severity, "status": status(rule), "matcher": rule.table,
                    "message": rule.message.summary(), "file": (!rule.file.is_built_in).then_some(&rule.file.name),
                })
            };
            let document =
                json!({"version": 1, "rules": rules.iter().map(describe).collect::<Vec<_>>()});
            output::json_to_stdout(&format!("{document:#}"))
        }
        ListFormat::Terminal => output::to_stdout(|out| {
            let width = rules.iter().map(|rule| rule.id.chars().count()).max().unwrap_or(0);
            rules.iter().try_for_each(|rule| {
                let message = words::printable_line(&words::one_line(&rule.message.summary(), 80));
                writeln!(
                    out,
                    "{:width$}  {:7}  {:7}  {message}",
                    rule.id,
                    rule.severity.name(),
                    status(rule)
                )
            })
        }),
    }?;
    Ok(Exit::Clean)
}
