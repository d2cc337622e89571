//! `goldsweep retire`.

use super::Exit;
use super::args::{EnvironmentArgs, ScanArgs};
use super::output;
use crate::finding::Basis;
use crate::retire::{self, Refused, Retirer};
use crate::rule::{self, Retirement, Rule, Status, Successor};
use crate::session::{Failure, Selection, Session};
use crate::source::{RelPath, words};
use crate::tree::{self, limits};
use crate::{report, store};

/// Switch off a rule that a linter, a compiler or another rule now enforces
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  goldsweep retire no-print --run-commands\n  \
    goldsweep retire no-print --to ruff:T201 --on-my-word 'Our build server runs it.'\n  \
    goldsweep retire no-old-api --obsolete 'The old API was shut down.'")]
pub(super) struct Args {
    /// The rule's id
    id: String,

    /// Also ask the repository's linters and compilers, by running them in a copy
    #[arg(long)]
    run_commands: bool,

    #[command(flatten)]
    environment: EnvironmentArgs,

    /// Retire it with nothing in its place, because it is no longer wanted
    #[arg(long, value_name = "REASON", conflicts_with = "run_commands")]
    obsolete: Option<String>,

    /// Retire it to a tool without a test, because you know that the tool covers it
    #[arg(long, value_name = "REASON", conflicts_with_all = ["run_commands", "obsolete"])]
    on_my_word: Option<String>,

    /// That tool, if the rule and the repository leave a choice
    #[arg(long, value_name = "TOOL[:CHECK]", requires = "on_my_word")]
    to: Option<String>,

    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    scan: ScanArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    args.environment.apply(args.run_commands);
    let reason = args.obsolete.as_deref().map(|reason| words::one_line(reason, 2000));
    if reason.as_deref() == Some("") {
        return Err(Failure::new(
            "--obsolete needs a reason",
            "Say why the principle no longer holds.",
        ));
    }
    let word = args.on_my_word.as_deref().map(|reason| words::one_line(reason, 2000));
    if word.as_deref() == Some("") {
        return Err(Failure::new(
            "--on-my-word needs a reason",
            "Say how you know that the tool covers the rule.",
        ));
    }
    let asked = Selection { select: vec![args.id.clone()], ..args.scan.rules.selection(&[]) };
    let mut session = Session::open_for_review(&args.scan.options(), &asked)?;
    session.collector.runs_commands = args.run_commands;
    let rule = session.set.get(&args.id).ok_or_else(|| {
        Failure::new(format!("`{}` is not one rule's id", args.id), "Retire one rule at a time.")
    })?;
    let path = own_file(&session, rule)?;
    let gate = session.gate();
    let outcome = gate.check(&session.tree);
    let retirer = Retirer::new(&session.collector, &gate, &session.tree, &outcome);
    let record = match (reason, word) {
        (Some(reason), _) => Ok(retirer.obsolete(rule, &reason)),
        (None, Some(reason)) => retirer.on_word(rule, args.to.as_deref(), &reason),
        (None, None) => retirer.prove(rule),
    };
    let record = match record {
        Ok(record) => record,
        Err(refused) => return refuse(rule, &refused, args.on_my_word.is_some()),
    };
    let root = &session.project.root.folder;
    let old = tree::read_file(&path.under(root), limits::RULE_FILE).map_err(|error| {
        Failure::new(format!("cannot read {path}: {error}"), "Make it readable, and try again.")
    })?;
    let new = retire::rewrite(rule, &record, &old).ok_or_else(|| {
        let message = format!("cannot add the record to {path} without changing the rest of it");
        Failure::new(message, "Save the file as UTF-8, and delete any `retirement` key in it.")
    })?;
    if !args.dry_run {
        store::replace(root, &path.under(root), &old, Some(&new))?;
    }
    say(&account(&session, rule, &record, args.dry_run))?;
    Ok(Exit::Clean)
}

fn own_file<'a>(session: &Session, rule: &'a Rule) -> Result<&'a RelPath, Failure> {
    let id = &rule.id;
    let mut overrides =
        session.set.settings.overrides.iter().filter(|change| change.status.is_some());
    if overrides.any(|change| rule::is_selected_by(std::slice::from_ref(&change.rules.name), rule))
    {
        let message = format!("goldsweep.toml sets the status of `{id}`, whatever its file says");
        return Err(Failure::new(message, "Remove `status` there first."));
    }
    rule.file.path.as_ref().ok_or_else(|| match rule.file.is_built_in {
        true => {
            Failure::new(format!("`{id}` is built in"), "Add it to `ignore` in goldsweep.toml.")
        }
        false => Failure::new(
            format!("{} lies outside this repository", rule.file.name),
            "Add the rule to `ignore` in goldsweep.toml.",
        ),
    })
}

fn refuse(rule: &Rule, refused: &Refused, is_on_word: bool) -> Result<Exit, Failure> {
    let verb = if rule.tombstone().is_some() { "renewed" } else { "retired" };
    let mut lines =
        vec![format!("`{}` was not {verb}: no stronger owner is shown to cover it.", rule.id)];
    lines.extend(refused.reasons.iter().map(|reason| format!("  {reason}")));
    lines.extend(
        refused.problems.iter().map(|problem| format!("  {}", report::problem_line(problem))),
    );
    if rule.takes_allows && !is_on_word && !refused.reasons.is_empty() {
        lines.push(
            "If you know that a tool covers it all the same, pass --on-my-word REASON.".to_owned(),
        );
    }
    lines.push( "Finding nothing is no reason to retire a rule. If its principle no longer holds, pass --obsolete REASON.".to_owned(),
    );
    say(&lines)?;
    Ok(if refused.problems.iter().any(|problem| problem.kind.fails_run()) {
        Exit::Incomplete
    } else {
        Exit::Failed
    })
}

fn account(session: &Session, rule: &Rule, record: &Retirement, is_dry: bool) -> Vec<String> {
    let (id, owner) = (&rule.id, record.successor.describe());
    let is_obsolete = matches!(record.successor, Successor::Obsolete(_));
    let how = if is_obsolete { "as obsolete".to_owned() } else { format!("to {owner}") };
    let mut lines =
        vec![match (is_dry, rule.tombstone().is_some() || rule.status == Status::Retired) {
            (true, _) => format!("Would retire `{id}` {how}."),
            (false, true) => {
                format!("Renewed the record of `{id}`, retired {how}, in {}.", rule.file.name)
            }
            (false, false) => format!("Retired `{id}` {how}, in {}.", rule.file.name),
        }];
    lines.extend(match record.basis() {
        Some(Basis::Test) => Some("  That was tested, which is no proof:".to_owned()),
        _ => record.word.as_ref().map(|reason| format!("  It rests on your word: {reason}")),
    });
    lines.extend(record.evidence.iter().map(|remark| format!("  {}", remark.text)));
    lines.extend(
        record.problems.iter().map(|problem| format!("  {}", report::problem_line(problem))),
    );
    if is_obsolete {
        let orphans = session.set.rules.iter().filter(|other| other.is_retired_to(rule));
        lines.extend(
            orphans.map(|orphan| format!("`{}` was retired to it, and runs again.", orphan.id)),
        );
    } else if record.successor.tool().is_some() {
        lines.push("The rule runs again by itself if its owner changes, or lets a violation onto the default branch.".to_owned());
    } else {
        lines.push("The rule runs again by itself if its owner changes.".to_owned());
    }
    lines
}

fn say(lines: &[String]) -> Result<(), Failure> {
    output::to_stdout(|out| {
        lines.iter().try_for_each(|line| writeln!(out, "{}", words::printable_line(line)))
    })
}
