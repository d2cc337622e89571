//! `goldsweep init`.

mod config;

use std::io::{self, IsTerminal, Write};

use self::config::Detected;
use super::output;
use super::{Exit, baseline};
use crate::rule::BASELINE_FILE;
use crate::session::{Failure, Files, Options, Project, Session};
use crate::source::words;
use crate::tree::{CONFIG_FILE, Tree};

const GATE_WORKFLOW: &str = include_str!("../../../sarif/upload.yml");
const NIGHTLY_WORKFLOW: &str = include_str!("../../../sarif/nightly.yml");
const HOOK_SETTINGS: &str = r#"{
  "hooks": {
    "PostToolUse": [
      { "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": "goldsweep hook" }] }
    ]
  }
}
"#;

/// Set goldsweep up in this repository. Nothing is overwritten
#[derive(clap::Args)]
#[command(
    after_help = "On a terminal it asks about each part. Elsewhere it writes the config and the parts that flags name.\n\n\
    Example:\n  goldsweep init --yes"
)]
pub(super) struct Args {
    /// Take the packs, the baseline and the CI workflow without asking
    #[arg(long, short)]
    yes: bool,

    /// Switch on these rule packs [default: those for the languages found]
    #[arg(long, value_name = "NAME", value_delimiter = ',', num_args = 0..)]
    packs: Option<Vec<String>>,

    /// Accept today's findings, so that only new ones fail
    #[arg(long)]
    baseline: bool,

    /// Add the GitHub Actions workflow that gates changes
    #[arg(long)]
    workflow: bool,

    /// Add the GitHub Actions workflow that opens repairs each night
    #[arg(long)]
    nightly: bool,

    /// Have Claude Code check each file that it edits
    #[arg(long)]
    hook: bool,
}

/// Asks about the parts that no flag has settled, and remembers those that were skipped.
struct Offers {
    can_ask: bool,
    declined: Vec<String>,
}

impl Offers {
    fn wants(&mut self, is_given: bool, what: &str, later: &str) -> bool {
        if is_given || (self.can_ask && ask(what)) {
            return true;
        }
        self.declined.push(format!("  {what}: {later}"));
        false
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    project.ensure_policy_present()?;
    let detected = Detected::in_tree(&Tree::work_tree(&project.root));
    say(&detected.describe())?;
    let has_flags = args.yes
        || args.baseline
        || args.workflow
        || args.nightly
        || args.hook
        || args.packs.is_some();
    let can_ask = !has_flags && io::stdin().is_terminal() && io::stderr().is_terminal();
    let mut offers = Offers { can_ask, declined: Vec::new() };

    if project.has(CONFIG_FILE) {
        let advice = if args.packs.is_some() { " Add the packs to its `packs`." } else { "" };
        say(&format!("Kept {CONFIG_FILE}.{advice}"))?;
    } else {
        let named = args.packs.as_ref().filter(|packs| !packs.is_empty());
        let packs = named.unwrap_or(&detected.packs);
        check_packs(packs)?;
        let offer = format!("Switch on the rule packs {}", packs.join(", "));
        let is_given = args.yes || args.packs.is_some();
        let is_on = offers.wants(is_given, &offer, "uncomment `packs` in goldsweep.toml");
        create(&project, CONFIG_FILE, &config::text(packs, is_on))?;
    }
    if let Some(git) = project.root.git.as_ref() {
        let top = Project::at(git.top());
        let path = ".github/workflows/goldsweep.yml";
        let (what, later) = ("Gate changes in GitHub Actions", "goldsweep init --workflow");
        if args.workflow || (!top.has(path) && offers.wants(args.yes, what, later)) {
            create(&top, path, &config::workflow(GATE_WORKFLOW, git)?)?;
        }
        let path = ".github/workflows/goldsweep-nightly.yml";
        let (what, later) = ("Open repairs each night", "goldsweep init --nightly");
        if args.nightly || (!top.has(path) && offers.wants(false, what, later)) {
            create(&top, path, &config::workflow(NIGHTLY_WORKFLOW, git)?)?;
        }
    } else if args.workflow || args.nightly {
        project.git()?;
    }
    let (what, later) = ("Have Claude Code check each edit", "goldsweep init --hook");
    if (args.hook || detected.uses_claude) && offers.wants(args.hook, what, later) {
        let path = ".claude/settings.json";
        if !create(&project, path, HOOK_SETTINGS)? {
            say(&format!("Add the hook to it yourself:\n{HOOK_SETTINGS}"))?;
        }
    }
    let mut exit = Exit::Clean;
    let (what, later) = ("Accept today's findings as a baseline", "goldsweep baseline");
    if project.has(BASELINE_FILE) {
        say(&format!("Kept {BASELINE_FILE}."))?;
    } else if offers.wants(args.yes || args.baseline, what, later) {
        exit = baseline::update(&Session::open(&[], &Options::default(), Files::WorkTree)?, false)?;
    }
    if !offers.declined.is_empty() {
        say(&format!("\nWhen you want them:\n{}", offers.declined.join("\n")))?;
    }
    say("\nRun `goldsweep` to check, and `goldsweep new ID` to write a rule.")?;
    Ok(exit)
}

fn check_packs(packs: &[String]) -> Result<(), Failure> {
    let known = crate::rule::pack_names();
    match packs.iter().find(|pack| !known.contains(*pack)) {
        Some(pack) => Err(Failure::new(
            format!("there is no pack `{pack}`"),
            words::suggest(pack, known.iter().map(String::as_str)),
        )),
        None => Ok(()),
    }
}

/// `false` if the file was there already.
fn create(project: &Project, path: &str, text: &str) -> Result<bool, Failure> {
    let is_new = !project.has(path);
    if is_new {
        project.create(path, text.as_bytes())?;
    }
    say(&format!("{} {path}.", if is_new { "Created" } else { "Kept" }))?;
    Ok(is_new)
}

fn say(text: &str) -> Result<(), Failure> {
    output::to_stdout(|out| writeln!(out, "{text}"))
}

fn ask(what: &str) -> bool {
    let _ = write!(io::stderr(), "{what}? [Y/n] ");
    let mut answer = String::new();
    let has_answered = io::stdin().read_line(&mut answer).is_ok_and(|length| length > 0);
    has_answered && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes")
}
