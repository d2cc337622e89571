//! Makes a trial rule active, and baselines what it finds today.

use std::path::PathBuf;

use jiff::civil::Date;

use super::{Failure, Project, Selection, rule_named};
use crate::finding::Problem;
use crate::gate::{Baseline, Gate};
use crate::ledger::{self, Event, Ledger};
use crate::parse::data;
use crate::repair;
use crate::retire::Collector;
use crate::rule::{BASELINE_FILE, Folder, RULE_DIR, Rule, RuleSet, Status};
use crate::scan::{Options, Verdict};
use crate::source::{self, Source};
use crate::store::{self, Cache};
use crate::tree::{self, CONFIG_FILE, Tree};

pub(crate) enum Promotion {
    AlreadyActive,
    /// Each by the index of its example.
    FailedExamples(Vec<(usize, Verdict)>),
    NoBadExample,
    /// Some of its files could not be checked, so its baseline would be incomplete.
    Incomplete(Vec<Problem>),
    Done {
        file: String,
        baselined: usize,
        /// Whether the config lets it run.
        is_selected: bool,
    },
}

impl Project {
    /// `set` holds the rule alone.
    pub(crate) fn promote(
        &self,
        set: &mut RuleSet,
        id: &str,
        today: Option<Date>,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Promotion, Failure> {
        let rule = rule_named(set, id)?;
        match rule.status {
            Status::Trial => {}
            Status::Active => return Ok(Promotion::AlreadyActive),
            Status::Retired => {
                let help = "To bring it back, set `status = \"trial\"` in its file first.";
                return Err(Failure::new(format!("`{id}` is retired"), help));
            }
        }
        if let Some(refusal) = refusal(set, rule) {
            return Ok(refusal);
        }
        let file = RuleFile::of(self, set, rule)?;
        let mut baseline = Baseline::load(Folder::Disk(&self.root))?;
        self.ledger()?;

        set.rules.iter_mut().for_each(|rule| rule.status = Status::Active);
        let (tree, cache) = (Tree::work_tree(&self.root), Cache::off());
        let gate = Gate {
            set,
            reviewed: None,
            reviewer: &Collector::default(),
            options: Options { progress, ..Options::new(&cache) },
            today: ledger::day(today),
        };
        let outcome = gate.check(&tree);
        if outcome.is_incomplete() {
            return Ok(Promotion::Incomplete(outcome.problems));
        }

        // The baseline comes first: if a later write fails, the gate is no stricter than it was.
        let known = baseline.len();
        baseline.accept(set, &tree, &outcome.findings);
        if baseline.len() > known {
            self.write(BASELINE_FILE, baseline.render().as_bytes())?;
        }
        let (file, baselined) = (file.activate(self)?, outcome.findings.len());
        let event = Event::new("promotion", ledger::now(today))
            .with("rule", id)
            .with("baselined", baselined);
        Ledger::append(&self.root.folder, vec![event])?;
        let is_left_out = self.load(&Selection::default()).is_ok_and(|set| set.get(id).is_none());
        Ok(Promotion::Done { file, baselined, is_selected: !is_left_out })
    }
}

/// Why its examples do not show that the rule works.
fn refusal(set: &RuleSet, rule: &Rule) -> Option<Promotion> {
    let verdicts = rule.examples.iter().map(|example| repair::run_example(set, rule, example));
    let failures: Vec<_> =
        verdicts.enumerate().filter(|(_, verdict)| *verdict != Verdict::Pass).collect();
    if !failures.is_empty() {
        return Some(Promotion::FailedExamples(failures));
    }
    (!rule.examples.iter().any(|example| example.is_bad)).then_some(Promotion::NoBadExample)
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
        let is_overridden = set.settings.overrides.iter().any(|change| {
            change.status.is_some()
                && crate::rule::is_selected_by(std::slice::from_ref(&change.rules.name), rule)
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
        let is_draft = !project.load(&Selection::default())?.known_ids.contains(id);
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
            store::replace(&project.root.folder, &self.path, &self.old, Some(&self.new))?;
        }
        Ok(self.name)
    }
}
