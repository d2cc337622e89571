//! `goldsweep promote`.

use std::path::PathBuf;

use super::output::{self, Failure, Progress};
use super::project::{Project, RuleArgs};
use super::replay::OneRule;
use super::{Exit, learn, test};
use crate::collect::Collector;
use crate::gate::{Baseline, Gate};
use crate::ledger::{self, Event, Ledger};
use crate::parse::data;
use crate::rule::{BASELINE_FILE, Folder, RULE_DIR, Rule, RuleSet, Status};
use crate::scan::{self, Options};
use crate::source::{self, Source, words};
use crate::store::{self, Cache};
use crate::tree::{self, CONFIG_FILE, Tree};

/// Make a trial rule active, and baseline what it finds today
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
    let root = &project.root.folder;
    let mut set = args.rule.load(&project)?;
    let rule = args.rule.get(&set)?;
    let id = rule.id.clone();
    match rule.status {
        Status::Trial => {}
        Status::Active => return say(&format!("`{id}` is active already."), Exit::Clean),
        Status::Retired => {
            let help = "To bring it back, set `status = \"trial\"` in its file first.";
            return Err(Failure::new(format!("`{id}` is retired"), help));
        }
    }
    if let Some(why) = refusal(&set, rule) {
        return say(&format!("`{id}` stays on trial: {why}."), Exit::Failed);
    }
    let file = RuleFile::of(&project, &set, rule)?;
    let mut baseline = Baseline::load(Folder::Disk(&project.root))?;
    Ledger::read(root)?;

    set.rules.iter_mut().for_each(|rule| rule.status = Status::Active);
    let (tree, cache, progress) = (Tree::work_tree(&project.root), Cache::off(), Progress::new());
    let advance = |total| progress.advance(total);
    let options = Options { progress: &advance, ..Options::new(&cache) };
    let (reviewer, today) = (&Collector::default(), learn::day(args.today));
    let outcome = Gate { set: &set, reviewed: None, reviewer, options, today }.check(&tree);
    drop(progress);
    if outcome.is_incomplete() {
        let problems = outcome.problems.iter().filter(|problem| problem.kind.fails_run());
        problems.for_each(|problem| output::note(&crate::report::problem_line(problem)));
        let message = format!("`{id}` stays on trial, since not all its files could be checked");
        return Err(Failure::new(
            message,
            "Mend or exclude them, so that its baseline is complete.",
        ));
    }
    // The baseline comes first: if a later write fails, the gate is no stricter than it was.
    let known = baseline.len();
    baseline.accept(&set, &tree, &outcome.findings);
    if baseline.len() > known {
        project.write(BASELINE_FILE, baseline.render().as_bytes())?;
    }
    let name = file.activate(&project)?;
    let event = Event::new("promotion", ledger::now(args.today))
        .with("rule", &*id)
        .with("baselined", outcome.findings.len());
    Ledger::append(root, vec![event])?;

    if project.load(&RuleArgs::default()).is_ok_and(|set| set.get(&id).is_none()) {
        output::note(&format!("{CONFIG_FILE} leaves `{id}` out: mend its `select` or `ignore`."));
    }
    let debt = match outcome.findings.len() {
        0 => "It finds nothing today.".to_owned(),
        number => format!(
            "The baseline accepts its {}, for `goldsweep sweep` to migrate.",
            words::count(number, "finding")
        ),
    };
    say(&format!("`{id}` is active, in {}. {debt}", words::printable_line(&name)), Exit::Clean)
}

fn say(text: &str, exit: Exit) -> Result<Exit, Failure> {
    output::to_stdout(|out| writeln!(out, "{text}")).map(|()| exit)
}

/// Why its examples do not show that the rule works. Those that fail are printed.
fn refusal(set: &RuleSet, rule: &Rule) -> Option<String> {
    let failures = rule
        .examples
        .iter()
        .filter_map(|it| test::describe(rule, it, scan::run_example(set, rule, it)));
    let failed = failures
        .inspect(|it| output::note(&it.render(output::style_of(&std::io::stderr()))))
        .count();
    if failed > 0 {
        return Some(format!("it fails {} of its examples", failed));
    }
    let has_bad = rule.examples.iter().any(|example| example.is_bad);
    (!has_bad).then(|| "it has no bad example to show that it catches anything".to_owned())
}

/// A rule's file, and its bytes with the new status.
struct RuleFile {
    path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
    /// Its root-relative name from now on.
    name: String,
    /// It lies where `check` would not find it.
    is_draft: bool,
}

impl RuleFile {
    fn of(project: &Project, set: &RuleSet, rule: &Rule) -> Result<Self, Failure> {
        let id = &rule.id;
        let is_overridden = set.settings.overrides.iter().any(|it| {
            it.status.is_some()
                && crate::rule::is_selected_by(std::slice::from_ref(&it.rules.name), rule)
        });
        if is_overridden || rule.file.is_built_in {
            let message = format!("`{id}` is not put on trial by a rule file of this repository");
            let help = format!(
                "Set its `status` in {CONFIG_FILE}, then run `goldsweep baseline --select {id}`."
            );
            return Err(Failure::new(message, help));
        }
        let path = project.root.folder.join(&rule.file.name);
        let failure = |cause: String| {
            Failure::new(
                format!("cannot edit {}: {cause}", rule.file.name),
                "Set `status = \"active\"` by hand.",
            )
        };
        let old = tree::read_file(&path, u64::MAX).map_err(|error| failure(error.to_string()))?;
        let activated = || {
            let text = Source::decode(old.clone())?;
            let span = data::parse_toml(text.text()).ok()?.get("status")?.span.clone();
            source::splice(&old, &text, &[(span, "\"active\"")])
        };
        let new = activated().ok_or_else(|| failure("its `status` was not found".to_owned()))?;
        let is_draft = !project.load(&RuleArgs::default())?.known_ids.contains(id);
        let name = if is_draft { format!("{RULE_DIR}/{id}.toml") } else { rule.file.name.clone() };
        if is_draft && project.has(&name) {
            return Err(Failure::new(
                format!("{name} holds another rule"),
                "Give the draft another id.",
            ));
        }
        Ok(Self { path, old, new, name, is_draft })
    }

    fn activate(self, project: &Project) -> Result<String, Failure> {
        if self.is_draft {
            project.create(&self.name, &self.new)?;
            store::remove(&self.path);
        } else {
            store::replace(&project.root.folder, &self.path, &self.old, &self.new)?;
        }
        Ok(self.name)
    }
}
