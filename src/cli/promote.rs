//! `goldsweep promote`.

use super::args::OneRule;
use super::output::{self, Progress};
use super::{Exit, test};
use crate::session::{Failure, Project, Promotion, rule_named};
use crate::source::words;
use crate::tree::CONFIG_FILE;

/// Make a trial rule active, and add what it finds today to the baseline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep promote no-console")]
pub(super) struct Args {
    #[command(flatten)]
    rule: OneRule,

    /// Date the ledger's event, and judge expiry, as on this day [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<jiff::civil::Date>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let mut set = project.load_one(&args.rule.id, &args.rule.dirs)?;
    let id = rule_named(&set, &args.rule.id)?.id.clone();
    let progress = Progress::new();
    let promotion = project.promote(&mut set, &id, args.today, &|total| progress.advance(total))?;
    drop(progress);
    let stays = |why: &str| say(&format!("`{id}` stays on trial: {why}."), Exit::Failed);
    match promotion {
        Promotion::AlreadyActive => say(&format!("`{id}` is active already."), Exit::Clean),
        Promotion::NoBadExample => stays("it has no bad example to show that it catches anything"),
        Promotion::FailedExamples(failures) => {
            let (rule, count) = (rule_named(&set, &id)?, failures.len());
            for (index, verdict) in failures {
                if let Some(diagnostic) = test::describe(rule, &rule.examples[index], verdict) {
                    output::note(&diagnostic.render(output::style_of(&std::io::stderr())));
                }
            }
            stays(&format!("it fails {count} of its examples"))
        }
        Promotion::Incomplete(problems) => {
            output::note_failures(&problems);
            let message =
                format!("`{id}` stays on trial, since not all its files could be checked");
            Err(Failure::new(message, "Fix or exclude them, so that its baseline is complete."))
        }
        Promotion::Done { file, baselined, is_selected } => {
            if !is_selected {
                output::note(&format!(
                    "{CONFIG_FILE} leaves `{id}` out: fix its `select` or `ignore`."
                ));
            }
            let debt = match baselined {
                0 => "It finds nothing today.".to_owned(),
                number => format!(
                    "The baseline accepts its {}, for `goldsweep sweep` to migrate.",
                    words::count(number, "finding")
                ),
            };
            say(
                &format!("`{id}` is active, in {}. {debt}", words::printable_line(&file)),
                Exit::Clean,
            )
        }
    }
}

fn say(text: &str, exit: Exit) -> Result<Exit, Failure> {
    output::to_stdout(|out| writeln!(out, "{text}")).map(|()| exit)
}
