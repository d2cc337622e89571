//! `goldsweep new`.

use super::Exit;
use super::output;
use crate::rule::{self, RULE_DIR};
use crate::session::{Failure, Project, Selection};

/// Start a rule file in .goldsweep/rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep new no-print --language python")]
pub(super) struct Args {
    /// The new rule's id
    id: String,

    /// Start a [syntax] rule for this language, instead of a [text] rule
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let id = &args.id;
    rule::check_id(id).map_err(|cause| Failure::new(cause, "Write it like no-console."))?;
    let project = Project::here()?;
    project.ensure_policy_present()?;
    let name = format!("{RULE_DIR}/{id}.toml");
    // Other rules may be broken just now; that is no reason to refuse a new one.
    let is_taken = project.load(&Selection::default()).is_ok_and(|set| set.known_ids.contains(id));
    if is_taken || project.has(&name) {
        return Err(Failure::new(format!("there is already a rule `{id}`"), "Choose another id."));
    }
    let text = rule::starter(id, args.language.as_deref());
    if let Err(faults) = rule::check_rule_text(&text, &project.builtins) {
        let (message, help) =
            faults.into_iter().next().map(|fault| (fault.message, fault.help)).unwrap_or_default();
        return Err(Failure::new(message, help));
    }
    project.create(&name, text.as_bytes())?;
    output::to_stdout(|out| {
        writeln!(out, "Created {name}. Edit it, then run `goldsweep test {id}`.")
    })?;
    Ok(Exit::Clean)
}
