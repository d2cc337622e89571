//! `goldsweep schema`.

use super::Exit;
use super::output;
use crate::rule;
use crate::session::{Failure, Project};

/// Print the JSON Schema of rule files or of goldsweep.toml, for an editor
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep schema rule > .goldsweep/rule.schema.json")]
pub(super) struct Args {
    /// The kind of file
    #[arg(value_enum, default_value = "rule")]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    #[value(alias = "rules")]
    Rule,
    Config,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let (table, title) = match args.file {
        File::Rule => ("rule", "A goldsweep rule"),
        File::Config => ("config", "goldsweep.toml"),
    };
    let schema = rule::json_schema(table, title, &Project::here()?.builtins);
    let schema = schema.map_err(|cause| Failure::new(cause, "Please report this."))?;
    output::to_stdout_rendered(|out| writeln!(out, "{schema:#}"))?;
    Ok(Exit::Clean)
}
