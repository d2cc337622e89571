//! A fault that someone found, a false alarm of a rule, and what became of either.

use std::path::Path;

use super::Recorder;
use crate::finding::{Finding, Problem};
use crate::guidance::{AiLayer, Document};
use crate::ledger::vocabulary::{FALSE_ALARM, NO_SKILL};
use crate::ledger::{Event, Ledger};
use crate::rule::RuleSet;
use crate::scan::Outcome;
use crate::session::{Failure, Files, Options, Project, Selection, Session};
use crate::source::{RelPath, path, short_hash, words};
use crate::tree::Tree;

const MIN_FINGERPRINT_LEN: usize = 8;

/// A fault as a person describes it. docs/cli.md says what each field holds.
pub(crate) struct NewFinding<'a> {
    pub(crate) text: &'a str,
    pub(crate) found_by: &'a str,
    pub(crate) severity: &'a str,
    pub(crate) category: Option<&'a str>,
    /// `PATH[:LINE]`, as typed in the current folder.
    pub(crate) location: Option<&'a str>,
    pub(crate) why: Option<&'a str>,
    pub(crate) skill: Option<&'a str>,
    pub(crate) rule: Option<&'a str>,
    pub(crate) run: Option<&'a str>,
    pub(crate) role: Option<&'a str>,
    pub(crate) model: Option<&'a str>,
}

/// Guidance that a finding names and the repository lacks. It is recorded all the same.
pub(crate) struct UnknownSkill {
    pub(crate) name: String,
    pub(crate) closest: Option<String>,
}

impl Recorder {
    pub(crate) fn finding(
        &self,
        new: &NewFinding<'_>,
    ) -> Result<(Event, Option<UnknownSkill>), Failure> {
        let project = &self.project;
        let set = match new.rule.or(new.skill) {
            Some(_) => project.load(&Selection::default())?,
            None => RuleSet::default(),
        };
        let (path, line) = new.location.map(|typed| location(project, typed)).transpose()?.unzip();
        let event = Event::new("finding", self.at)
            .with("run", new.run)
            .with("artifact", path)
            .with("line", line.flatten())
            .with("role", new.role)
            .with("model", new.model)
            .with("rule", new.rule.map(|id| rule_id(&set, id)).transpose()?)
            .with("found_by", new.found_by.to_lowercase())
            .with("category", new.category)
            .with("severity", new.severity)
            .with("finding", new.text)
            .with("why", new.why);
        Ok(match new.skill {
            Some(name) => with_skill(event, project, &set, name),
            None => (event, None),
        })
    }

    /// `typed` is a finding's `PATH[:LINE]`, or the start of its fingerprint.
    pub(crate) fn false_alarm(
        &self,
        typed: &str,
        rule: Option<&str>,
        why: &str,
        run: Option<&str>,
    ) -> Result<Event, Failure> {
        let mut options = Options::default();
        options.rules.select.extend(rule.map(str::to_owned));
        let session = Session::open(&[], &options, Files::WorkTree)?;
        let location = location(&self.project, typed)?;
        // Without the gate, since an allow is the usual first answer to a false alarm.
        let outcome = crate::scan::scan(&session.tree, &session.set, session.gate().options);
        let finding = the_one_meant(&outcome, typed, location)?;
        Ok(Event::new("finding", self.at)
            .with("run", run)
            .with("artifact", finding.path.as_str())
            .with("line", finding.location.start.line)
            .with("rule", &*finding.rule)
            .with("rule_version", session.set.get(&finding.rule).map(|rule| rule.version()))
            .with("fingerprint", &*finding.fingerprint)
            .with("found_by", "review")
            .with("category", FALSE_ALARM)
            .with("severity", "low")
            .with("finding", why))
    }

    /// What became of the finding `id`.
    pub(crate) fn resolve(
        &self,
        ledger: &Ledger,
        id: &str,
        outcome: &str,
        note: Option<&str>,
    ) -> Result<Event, Failure> {
        if ledger.get(id).is_none_or(|event| event.kind() != "finding") {
            let help = "`goldsweep feedback list --type finding` shows the ids.";
            return Err(Failure::new(format!("the ledger has no finding `{id}`"), help));
        }
        Ok(Event::new("outcome", self.at)
            .with("finding", id)
            .with("outcome", outcome)
            .with("note", note))
    }
}

fn the_one_meant<'a>(
    outcome: &'a Outcome,
    typed: &str,
    (path, line): (String, Option<usize>),
) -> Result<&'a Finding, Failure> {
    let is_meant = |finding: &&Finding| {
        let lines = finding.location.start.line..=finding.location.end.line;
        (*finding.path == path && line.is_none_or(|line| lines.contains(&line)))
            || (typed.len() >= MIN_FINGERPRINT_LEN && finding.fingerprint.starts_with(typed))
    };
    match outcome.findings.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => {
            let is_cause = |problem: &&Problem| {
                problem.kind.fails_run() && problem.path.as_deref().is_none_or(|file| file == path)
            };
            if let Some(problem) = outcome.problems.iter().find(is_cause) {
                let message = format!("{typed} could not be checked: {}", problem.message);
                return Err(Failure::new(message, "Fix that, and record the false alarm again."));
            }
            let help = "`goldsweep check --no-baseline --format compact` lists the places.";
            Err(Failure::new(format!("no rule flags {typed}"), help))
        }
        ref several => {
            let name = |Finding { fingerprint, rule, location, .. }: &Finding| {
                format!("{fingerprint:.12} ({rule}, line {})", location.start.line)
            };
            let names: Vec<_> = several.iter().copied().take(10).map(name).collect();
            let help = format!("Name one by its fingerprint: {}.", names.join(", "));
            Err(Failure::new(format!("{typed} has {} findings", several.len()), help))
        }
    }
}

/// The skill's length is kept so that its growth shows.
fn with_skill(
    event: Event,
    project: &Project,
    set: &RuleSet,
    name: &str,
) -> (Event, Option<UnknownSkill>) {
    let tree = Tree::work_tree(&project.root);
    let layer = AiLayer::of(&tree, &set.settings.guidance, set.settings.limits.max_file_size);
    let has_name = |document: &&Document| document.names().iter().any(|own| own == name);
    let by_path = || layer.get(&location(project, name).ok()?.0);
    let Some(document) = layer.documents().iter().find(has_name).or_else(by_path) else {
        let names: Vec<_> = layer.documents().iter().flat_map(Document::names).collect();
        let closest = words::closest(name, names.iter().map(String::as_str)).map(str::to_owned);
        let unknown = (name != NO_SKILL).then(|| UnknownSkill { name: name.to_owned(), closest });
        return (event.with("skill", name), unknown);
    };
    // One spelling for each document, so that its findings are counted together.
    let event = event
        .with("skill", document.names().first().map_or(document.path.as_str(), String::as_str))
        .with("skill_version", short_hash(document.text(), 10))
        .with("skill_lines", document.text().lines().count());
    (event, None)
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
