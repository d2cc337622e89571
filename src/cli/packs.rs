//! `goldsweep packs`.

use std::io::IsTerminal;
use std::time::Duration;

use super::{Exit, output};
use crate::packs::{self, Address, Installed, Plan};
use crate::rule::{LOCK_FILE, LockedPack, pack_folder};
use crate::session::{Failure, PackOptions, PackOutcome, PackRequest, Project};
use crate::source::words;
use crate::tree::CONFIG_FILE;

const MAX_SKIPPED_NAMED: usize = 5;

/// Share rules between repositories, by copying them from any git URL
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  goldsweep packs add https://example.com/acme/principles.git@v1\n  \
    goldsweep packs update"
)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Copy another repository's rules to .goldsweep/rules/NAME, with the ids NAME/ID
    #[command(
        after_help = "Examples:\n  goldsweep packs add git@example.com:acme/principles.git@v1\n  \
        goldsweep packs add ../principles --name acme"
    )]
    Add {
        /// A git URL or a path, and a branch, tag or commit [default ref: the default branch]
        #[arg(value_name = "URL[@REF]")]
        address: String,

        /// The pack's name here [default: the repository's name]
        #[arg(long)]
        name: Option<String>,

        #[command(flatten)]
        fetch: FetchArgs,
    },
    /// Fetch packs again, and say what changed
    #[command(
        after_help = "Examples:\n  goldsweep packs update\n  goldsweep packs update principles@v2 --dry-run"
    )]
    Update {
        /// The packs, each with a new ref to follow if you like [default: all]
        #[arg(value_name = "NAME[@REF]")]
        names: Vec<String>,

        /// Discard the edits of a copy, except a rule's status
        #[arg(long)]
        force: bool,

        #[command(flatten)]
        fetch: FetchArgs,
    },
    /// Delete the copy of a pack
    #[command(after_help = "Example:\n  goldsweep packs remove principles")]
    Remove {
        /// The packs
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,

        /// Delete edited files too
        #[arg(long)]
        force: bool,

        /// Say what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// List the packs and the edits of their copies, without the network
    #[command(after_help = "Example:\n  goldsweep packs list")]
    List,
}

#[derive(clap::Args)]
struct FetchArgs {
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Give up on a pack that takes longer to fetch and test
    #[arg(long, value_name = "SECONDS", default_value_t = packs::DEFAULT_SECONDS,
        value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl FetchArgs {
    fn options(&self, force: bool) -> PackOptions<'static> {
        let is_attended = std::io::stdin().is_terminal() && std::env::var_os("CI").is_none();
        PackOptions {
            force,
            is_dry: self.dry_run,
            timeout: Duration::from_secs(self.timeout),
            may_prompt: is_attended,
            on_fetch: Some(&announce),
        }
    }
}

fn announce(address: &Address) {
    if std::io::stderr().is_terminal() {
        output::note(&format!("Fetching {}", address.url));
    }
    if address.has_login() {
        output::note(
            "The credentials in the address are used once, and not kept. Updates use git's own.",
        );
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let (request, options) = match &args.command {
        Command::List => return list(&project),
        Command::Add { address, name, fetch } => {
            (PackRequest::Add(address, name.as_deref()), fetch.options(false))
        }
        Command::Update { names, force, fetch } => {
            (PackRequest::Update(names), fetch.options(*force))
        }
        Command::Remove { names, force, dry_run } => {
            let options = PackOptions { force: *force, is_dry: *dry_run, ..PackOptions::default() };
            (PackRequest::Remove(names), options)
        }
    };
    let outcome = project.change_packs(&request, options)?;
    let mut lines: Vec<_> =
        outcome.plans.iter().flat_map(|plan| account(plan, &outcome, options.is_dry)).collect();
    if !outcome.weakenings.is_empty() {
        lines.push(
            "This weakens the gate, so `check --since` reports gc/policy-weakened until a reviewer accepts it:"
                .to_owned(),
        );
        lines.extend(outcome.weakenings.iter().map(|finding| format!("  {}", finding.message)));
    }
    lines.extend(next_step(&outcome, options.is_dry));
    output::note_failures(&outcome.problems);
    print(&lines)
}

fn list(project: &Project) -> Result<Exit, Failure> {
    let mut lines = Vec::new();
    for (name, pack) in &project.pack_lock()?.0 {
        lines.push(format!(
            "{name}: {} from {}",
            words::count(pack.files.len(), "rule"),
            origin(pack)
        ));
        let installed = Installed::read(&project.root.folder, name, Some(pack))?;
        lines.extend(installed.differences().iter().map(|difference| format!("  {difference}.")));
    }
    print(&lines)
}

/// Only a repository without packs gives no lines.
fn print(lines: &[String]) -> Result<Exit, Failure> {
    if lines.is_empty() {
        output::say("There are no shared packs here. Add one with `goldsweep packs add URL`.")?;
    }
    lines.iter().try_for_each(|line| output::say(&words::printable_line(line)))?;
    Ok(Exit::Clean)
}

fn origin(pack: &LockedPack) -> String {
    let reference = pack.reference.as_ref().map(|name| format!("@{name}")).unwrap_or_default();
    format!("{}{reference} ({:.10})", pack.url, pack.commit)
}

fn is_idle(plan: &Plan) -> bool {
    plan.old == plan.new && plan.edits.is_empty()
}

fn account(plan: &Plan, outcome: &PackOutcome, is_dry: bool) -> Vec<String> {
    let (name, folder) = (&plan.name, pack_folder(&plan.name));
    let verb = |done, would| if is_dry { would } else { done };
    let mut lines = vec![match (&plan.old, &plan.new) {
        (_, Some(new)) if is_idle(plan) => {
            return vec![format!("`{name}` is up to date with {}.", origin(new))];
        }
        (None, Some(new)) => {
            format!("{} `{name}` from {} in {folder}/.", verb("Added", "Would add"), origin(new))
        }
        (Some(old), Some(new)) => {
            format!(
                "{} `{name}` from {:.10} to {}.",
                verb("Updated", "Would update"),
                old.commit,
                origin(new)
            )
        }
        (_, None) => format!("{} `{name}`.", verb("Removed", "Would remove")),
    }];
    let width = plan.changes.keys().map(|id| id.chars().count()).max().unwrap_or_default();
    for (id, change) in &plan.changes {
        let found = match outcome.findings.get(id) {
            Some(&count) if count > 0 => words::count(count, "finding"),
            _ if outcome.unselected.contains(id) => format!("left out by {CONFIG_FILE}"),
            _ => String::new(),
        };
        lines.push(format!("  {change:8} {id:width$}  {found}").trim_end().to_owned());
    }
    lines.extend(plan.changes.is_empty().then(|| "  No rule has changed.".to_owned()));
    lines.extend(plan.kept.iter().map(|(id, status)| {
        format!("  `{id}` keeps the status that it was given here: {status}.")
    }));
    lines.extend(plan.discarded.iter().map(|loss| format!("  --force discards a change: {loss}.")));
    lines.extend(plan.strangers.iter().map(|file| format!("  {file}, and stays.")));
    if !plan.skipped.is_empty() {
        let (named, more) = plan.skipped.split_at(plan.skipped.len().min(MAX_SKIPPED_NAMED));
        let more =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        lines.push(format!("  Only rule files are copied, so not {}{more}.", named.join(", ")));
    }
    lines
}

fn next_step(outcome: &PackOutcome, is_dry: bool) -> Vec<String> {
    if outcome.plans.iter().all(is_idle) {
        return Vec::new();
    }
    let packs = outcome.plans.iter().filter(|plan| plan.new.is_some());
    let globs: Vec<_> = packs.map(|plan| format!("{}/*", plan.name)).collect();
    let (count, rules) = (outcome.findings.values().sum(), outcome.findings.len());
    let mut lines = Vec::from_iter((!globs.is_empty()).then(|| {
        format!(
            "{} here that the baseline does not accept, from {} in force.",
            words::count(count, "finding"),
            words::count(rules, "rule")
        )
    }));
    let select = format!("--select \"{}\"", globs.join(","));
    lines.push(match count {
        _ if is_dry => "Nothing was written. Run it again without --dry-run.".to_owned(),
        _ if rules == 0 && !outcome.unselected.is_empty() => {
            format!("Next: add \"{}\" to `select` in {CONFIG_FILE}, or take it out of `ignore`.", globs.join("\", \""))
        }
        0 => format!("Next: review the change, and commit it with {LOCK_FILE}."),
        _ => format!(
            "Next: `goldsweep check {select}` shows them, and `goldsweep baseline {select}` accepts them for now. Then commit .goldsweep/."
        ),
    });
    lines
}
