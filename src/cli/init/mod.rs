//! `goldsweep init`.

mod agents;
mod config;
mod first_baseline;
mod insert;
mod skill;
mod workflow;

use std::io::{self, IsTerminal, Write};

use self::config::Detected;
use self::workflow::InstallSource;
use super::Exit;
use super::output::say;
use crate::guidance::Tool;
use crate::rule::BASELINE_FILE;
use crate::session::{Failure, Project};
use crate::source::words;
use crate::tree::{self, CONFIG_FILE, Tree};

/// Set up this repository: config, baseline, CI and agent hooks. Nothing is overwritten
#[derive(clap::Args)]
#[command(
    after_help = "On a terminal it asks about each part. Elsewhere it writes the config and the parts that flags name.\n\n\
    Examples:\n  goldsweep init --yes\n  goldsweep init --agents"
)]
pub(super) struct Args {
    /// Without asking, switch on the rule packs, write the baseline and add the CI workflow
    #[arg(long, short)]
    yes: bool,

    /// Switch on these rule packs [default: those for the languages found]
    #[arg(long, value_name = "NAME", value_delimiter = ',', num_args = 0..)]
    packs: Option<Vec<String>>,

    /// Accept today's findings, so that only new ones fail
    #[arg(long)]
    baseline: bool,

    /// Add the GitHub Actions workflow that checks each pull request
    #[arg(long)]
    workflow: bool,

    /// Add the GitHub Actions workflow that opens pull requests with repairs each night
    #[arg(long)]
    nightly: bool,

    /// Where the workflows install goldsweep from: its git URL and a full commit id [default: this release]
    #[arg(long, value_name = "URL@COMMIT", value_parser = InstallSource::parse)]
    install_from: Option<InstallSource>,

    /// Install the skill and the hooks for these agent tools, merged into their settings [default: those found]
    #[arg(long, value_name = "TOOL", value_delimiter = ',', num_args = 0.., value_parser = agents::tool_named)]
    agents: Option<Vec<Tool>>,

    /// Add only Claude Code's hooks, and only to a new settings file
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
        self.decline(what, later);
        false
    }

    fn decline(&mut self, what: &str, later: &str) {
        self.declined.push(format!("  {what}: {later}"));
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    check_packs(args.packs.as_deref().unwrap_or_default())?;
    let project = Project::here()?;
    project.ensure_policy_present()?;
    let detected = Detected::in_tree(&Tree::work_tree(&project.root));
    say(&detected.describe())?;
    let has_flags = args.yes
        || args.baseline
        || args.workflow
        || args.nightly
        || args.hook
        || args.agents.is_some()
        || args.packs.is_some();
    let can_ask = !has_flags && io::stdin().is_terminal() && io::stderr().is_terminal();
    let mut offers = Offers { can_ask, declined: Vec::new() };

    // What an earlier run wrote with the packs off, and nobody has edited, is still ours to write.
    let (file, off) = (project.root.folder.join(CONFIG_FILE), config::text(&detected.packs, false));
    let is_untouched =
        tree::read_file(&file, off.len() as u64).is_ok_and(|it| it == off.as_bytes());
    let mut config = None;
    if is_untouched || !project.has(CONFIG_FILE) {
        let named = args.packs.as_ref().filter(|packs| !packs.is_empty());
        let packs = named.unwrap_or(&detected.packs);
        let offer = format!("Switch on the rule packs {}", packs.join(", "));
        let is_given = args.yes || args.packs.is_some();
        let is_on = offers.wants(is_given, &offer, "uncomment `packs` in goldsweep.toml");
        config = Some(config::text(packs, is_on));
    }
    let workflows = choose_workflows(args, &project, &mut offers)?;

    match config {
        Some(text) if is_untouched && text != off => {
            project.write(CONFIG_FILE, text.as_bytes())?;
            say(&format!("Switched the packs on in {CONFIG_FILE}."))?;
        }
        Some(text) => _ = create(&project, CONFIG_FILE, &text)?,
        None => {
            let advice = if args.packs.is_some() { " Add the packs to its `packs`." } else { "" };
            say(&format!("Kept {CONFIG_FILE}.{advice}"))?;
        }
    }
    for (path, text) in workflows {
        create(&Project::at(project.git()?.top()), &path, &text)?;
    }
    let mut exit = Exit::Clean;
    let tools = args.agents.as_ref().filter(|named| !named.is_empty()).unwrap_or(&detected.tools);
    let (what, later) = ("Give the agent tools the skill and the hooks", "goldsweep init --agents");
    let is_asked = args.agents.is_some();
    if (is_asked || !agents::is_installed(&project, tools)) && offers.wants(is_asked, what, later) {
        exit = agents::install(&project, tools)?;
    }
    if args.hook {
        agents::add_claude_hooks(&project)?;
    }
    let (what, later) = ("Accept today's findings as a baseline", "goldsweep baseline");
    if project.has(BASELINE_FILE) {
        say(&format!("Kept {BASELINE_FILE}."))?;
    } else if args.yes || args.baseline || offers.can_ask {
        exit = exit.max(first_baseline::offer(|| offers.wants(!offers.can_ask, what, later))?);
    } else {
        offers.decline(what, later);
    }
    if !offers.declined.is_empty() {
        say(&format!("\nWhen you want them:\n{}", offers.declined.join("\n")))?;
    }
    say("\nRun `goldsweep` to check, and `goldsweep new ID` to write a rule.")?;
    Ok(exit)
}

/// The path and text of each workflow to write. One that is there already has no text.
fn choose_workflows(
    args: &Args,
    project: &Project,
    offers: &mut Offers,
) -> Result<Vec<(String, String)>, Failure> {
    if project.root.git.is_none() && !args.workflow && !args.nightly {
        return Ok(Vec::new());
    }
    let git = project.git()?;
    let top = Project::at(git.top());
    let mut source = args.install_from.clone().or_else(InstallSource::of_this_build);
    let mut chosen = Vec::new();
    for (workflow, is_named, is_default, what, flag) in [
        (workflow::GATE, args.workflow, args.yes, "Gate changes in GitHub Actions", "--workflow"),
        (workflow::NIGHTLY, args.nightly, false, "Open repairs each night", "--nightly"),
    ] {
        let path = workflow.path(&top, git);
        if top.has(&path) {
            chosen.extend(is_named.then(|| (path, String::new())));
            continue;
        }
        let rest = if source.is_some() { "" } else { " --install-from URL@COMMIT" };
        let later = format!("goldsweep init {flag}{rest}");
        if !offers.wants(is_named || is_default, what, &later) {
            continue;
        }
        if source.is_none() && io::stdin().is_terminal() && io::stderr().is_terminal() && !args.yes
        {
            source = ask_for_source();
        }
        match &source {
            Some(source) => chosen.push((path, workflow.fitted(git, source)?)),
            None if is_named => {
                return Err(Failure::new(
                    "the workflow must install goldsweep, and this build does not know from where",
                    format!("Run `{later}`, with goldsweep's git URL and a commit's full id."),
                ));
            }
            None => offers.decline(what, &later),
        }
    }
    Ok(chosen)
}

fn ask_for_source() -> Option<InstallSource> {
    loop {
        let answer = prompt("Install goldsweep there from (git URL@COMMIT; nothing to skip): ")?;
        match InstallSource::parse(&answer) {
            Ok(source) => return Some(source),
            Err(_) if answer.is_empty() => return None,
            Err(why) => _ = writeln!(io::stderr(), "Please {why}."),
        }
    }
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

fn ask(what: &str) -> bool {
    let answer = prompt(&format!("{what}? [Y/n] "));
    answer.is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "" | "y" | "yes"))
}

/// `None` at the end of input.
fn prompt(question: &str) -> Option<String> {
    let _ = write!(io::stderr(), "{question}");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).ok().filter(|&length| length > 0)?;
    Some(answer.trim().to_owned())
}
