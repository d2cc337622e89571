//! `goldsweep replay`.

use super::Exit;
use super::args::OneRule;
use super::learn::LearnFormat;
use super::output::Progress;
use crate::learn::{Context, replay, text};
use crate::session::{Failure, Project, rule_named};

/// Run a rule over history, without checking anything out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep replay no-console --since 2026-01-01")]
pub(super) struct Args {
    #[command(flatten)]
    rule: OneRule,

    /// Go back to this day or revision [default: the last 1000 commits]
    #[arg(long, value_name = "DATE_OR_REF")]
    since: Option<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: LearnFormat,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let set = project.load_one(&args.rule.id, &args.rule.dirs)?;
    let progress = Progress::counting("replaying", "commits");
    let (context, rule) = (Context::new(&project, &set, None)?, rule_named(&set, &args.rule.id)?);
    let replay =
        replay::replay(context, rule, args.since.as_deref(), &|total| progress.advance(total))?;
    drop(progress);
    args.format.print(&replay, text::replay, &replay.problems)
}
