//! `goldsweep feedback finding`, `false-alarm` and `resolve`.

use std::path::Path;

use super::{Recorder, known, read_ledger, text};
use crate::cli::output;
use crate::finding::Finding;
use crate::guidance::{AiLayer, Document};
use crate::ledger::Event;
use crate::ledger::vocabulary::{CATEGORIES, FALSE_ALARM, OUTCOMES, SEVERITIES};
use crate::rule::RuleSet;
use crate::session::{Failure, Files, Options, Project, Selection, Session};
use crate::source::{RelPath, path, short_hash, words};
use crate::tree::Tree;

const MIN_FINGERPRINT_LEN: usize = 8;

/// Record a fault that a review, a user or an incident showed. Prints its id
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    goldsweep feedback finding 'Refunds are not idempotent' --found-by incident --severity high \\\n    \
    --path src/refund.ts --skill payments --category gap --run pull/212")]
pub(super) struct FindingArgs {
    /// What was wrong
    #[arg(value_name = "TEXT", value_parser = text)]
    finding: String,

    /// Who found it. `user`, `acceptance` and `incident` come after the checks, and make it an escape
    #[arg(long, value_name = "WHO", default_value = "review", value_parser = text)]
    found_by: String,

    /// How much it matters
    #[arg(long, default_value = "medium", value_parser = SEVERITIES.to_vec())]
    severity: String,

    /// The kind of fault
    #[arg(long, value_parser = CATEGORIES.to_vec())]
    category: Option<String>,

    /// Where it is
    #[arg(long, alias = "artifact", value_name = "PATH[:LINE]", value_parser = text)]
    path: Option<String>,

    /// Why it happened, or why it matters
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,

    /// The guidance that should have prevented it: a skill's name, or a file of the AI layer
    #[arg(long, value_name = "NAME", value_parser = text)]
    skill: Option<String>,

    /// The rule that should have caught it
    #[arg(long, value_name = "ID")]
    rule: Option<String>,

    /// The task, session or pull request that it came from
    #[arg(long, value_name = "NAME", env = "GOLDSWEEP_RUN")]
    run: Option<String>,

    /// The agent or role whose work it was
    #[arg(long, value_name = "NAME")]
    role: Option<String>,

    /// The model that did the work
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl FindingArgs {
    pub(super) fn event(&self, Recorder { project, at }: &Recorder) -> Result<Event, Failure> {
        let needs_rules = self.rule.is_some() || self.skill.is_some();
        let set = needs_rules
            .then(|| project.load(&Selection::default()))
            .transpose()?
            .unwrap_or_default();
        let (path, line) =
            self.path.as_deref().map(|typed| location(project, typed)).transpose()?.unzip();
        let event = Event::new("finding", *at)
            .with("run", self.run.clone())
            .with("artifact", path)
            .with("line", line.flatten())
            .with("role", self.role.clone())
            .with("model", self.model.clone())
            .with("rule", self.rule.as_deref().map(|id| rule_id(&set, id)).transpose()?)
            .with("found_by", self.found_by.to_lowercase())
            .with("category", self.category.clone())
            .with("severity", &*self.severity)
            .with("finding", &*self.finding)
            .with("why", self.why.clone());
        Ok(match &self.skill {
            Some(name) => with_skill(event, project, &set, name),
            None => event,
        })
    }
}

/// The skill's length is kept so that its growth shows.
fn with_skill(event: Event, project: &Project, set: &RuleSet, name: &str) -> Event {
    let tree = Tree::work_tree(&project.root);
    let layer = AiLayer::of(&tree, &set.settings.guidance, set.settings.limits.max_file_size);
    let by_name =
        || layer.documents().iter().find(|document| document.names().iter().any(|own| own == name));
    let by_path = || layer.get(&location(project, name).ok()?.0);
    let Some(document) = by_name().or_else(by_path) else {
        let names: Vec<_> = layer.documents().iter().flat_map(Document::names).collect();
        let hint = words::closest(name, names.iter().map(String::as_str));
        let hint = hint.map(|closest| format!(" Did you mean `{closest}`?")).unwrap_or_default();
        let note = format!(
            "note: this repository has no guidance `{name}`, so its length is not recorded.{hint}"
        );
        if name != "none" {
            output::note(&words::printable_line(&note));
        }
        return event.with("skill", name);
    };
    // One spelling for each document, so that its findings are counted together.
    event
        .with("skill", document.names().first().map_or(document.path.as_str(), String::as_str))
        .with("skill_version", short_hash(document.text(), 10))
        .with("skill_lines", document.text().lines().count())
}

fn rule_id(set: &RuleSet, id: &str) -> Result<String, Failure> {
    let known = set.get(id).map(|rule| &rule.id).or(set.known_ids.get(id));
    known.cloned().ok_or_else(|| {
        let help = words::suggest(id, set.known_ids.iter().map(String::as_str));
        Failure::new(format!("there is no rule `{id}`"), help)
    })
}

/// `PATH[:LINE[:COLUMN]]` as typed in the current folder, made root-relative. It need not exist.
fn location(project: &Project, typed: &str) -> Result<(String, Option<usize>), Failure> {
    let (mut name, mut line) = (typed, None);
    while let Some((before, Ok(number))) = name.rsplit_once(':').map(|(a, b)| (a, b.parse())) {
        (name, line) = (before, Some(number));
    }
    let full = project.start.join(Path::new(name));
    let inside = full.strip_prefix(&project.root.folder).ok().map(RelPath::from_native);
    let path = inside.and_then(|inside| path::join("", &inside)).ok_or_else(|| {
        Failure::new(format!("{name} is not part of this project"), "Name a path below the root.")
    })?;
    Ok((path, line))
}

/// Record that a rule flagged something that is right. The sweep then leaves that finding alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    goldsweep feedback false-alarm src/cli.ts:14 --why 'The CLI prints for people'")]
pub(super) struct FalseAlarmArgs {
    /// The finding: its place, or its fingerprint
    #[arg(value_name = "PATH[:LINE]|FINGERPRINT", value_parser = text)]
    finding: String,

    /// Why it is right as it is
    #[arg(long, value_name = "TEXT", value_parser = text)]
    why: String,

    /// The rule, where several flag that place
    #[arg(long, value_name = "ID")]
    rule: Option<String>,

    /// The task, session or pull request that met it
    #[arg(long, value_name = "NAME", env = "GOLDSWEEP_RUN")]
    run: Option<String>,
}

impl FalseAlarmArgs {
    pub(super) fn event(&self, recorder: &Recorder) -> Result<Event, Failure> {
        let mut options = Options::default();
        options.rules.select.extend(self.rule.clone());
        let session = Session::open(&[], &options, Files::WorkTree)?;
        let (path, line) = location(&recorder.project, &self.finding)?;
        // Without the gate, since an allow is the usual first answer to a false alarm.
        let outcome = crate::scan::scan(&session.tree, &session.set, session.gate().options);
        let is_meant = |finding: &&Finding| {
            let lines = finding.location.start.line..=finding.location.end.line;
            (*finding.path == path && line.is_none_or(|line| lines.contains(&line)))
                || (self.finding.len() >= MIN_FINGERPRINT_LEN
                    && finding.fingerprint.starts_with(&self.finding))
        };
        let finding = match outcome.findings.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => only,
            [] => {
                let help = "`goldsweep check --no-baseline --format compact` lists the places.";
                return Err(Failure::new(format!("no rule flags {}", self.finding), help));
            }
            ref several => {
                let name = |finding: &&Finding| {
                    format!(
                        "{:.12} ({}, line {})",
                        finding.fingerprint, finding.rule, finding.location.start.line
                    )
                };
                let names: Vec<_> = several.iter().take(10).map(name).collect();
                let message = format!("{} has {} findings", self.finding, several.len());
                return Err(Failure::new(
                    message,
                    format!("Name one by its fingerprint: {}.", names.join(", ")),
                ));
            }
        };
        Ok(Event::new("finding", recorder.at)
            .with("run", self.run.clone())
            .with("artifact", finding.path.as_str())
            .with("line", finding.location.start.line)
            .with("rule", &*finding.rule)
            .with("rule_version", session.set.get(&finding.rule).map(|rule| rule.version()))
            .with("fingerprint", &*finding.fingerprint)
            .with("found_by", "review")
            .with("category", FALSE_ALARM)
            .with("severity", "low")
            .with("finding", &*self.why))
    }
}

/// Record what became of a finding
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback resolve f-3fa9c2d1e4b5 fixed")]
pub(super) struct ResolveArgs {
    /// The finding's id
    id: String,

    /// An overridden finding supports no proposal
    #[arg(value_parser = OUTCOMES.to_vec())]
    outcome: String,

    /// What a later reader should know
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl ResolveArgs {
    pub(super) fn event(&self, recorder: &Recorder) -> Result<Event, Failure> {
        known(&read_ledger(&recorder.project)?, "finding", &self.id)?;
        let event = Event::new("outcome", recorder.at).with("finding", &*self.id);
        Ok(event.with("outcome", &*self.outcome).with("note", self.note.clone()))
    }
}
