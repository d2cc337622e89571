//! Settings and rule files: discovery, validation and selection.

mod discover;
mod example;
mod import;
mod load;
mod read;
mod report_settings;
mod retirement;
mod schema;
mod scope;
mod select;
mod settings;
mod starter;
mod thresholds;

use std::collections::BTreeSet;

pub(crate) use discover::{Folder, RULE_DIR, SourceFile, built_in_owners, pack_names};
pub(crate) use example::Example;
pub(crate) use import::toml_text::{render as toml_text, toml_string};
pub(crate) use import::{Import, Loss, import};
pub(crate) use load::{LoadError, Loader};
pub(crate) use read::{check_id, check_rule_text, parse_versioned};
pub(crate) use report_settings::ReportSettings;
pub(crate) use retirement::{Retirement, Successor};
pub(crate) use schema::json_schema;
pub(crate) use scope::{Layer, Scope};
pub(crate) use select::is_selected_by;
pub(crate) use settings::{Settings, SweepSettings};
pub(crate) use starter::starter;
pub(crate) use thresholds::Thresholds;

use crate::finding::{Safety, Severity};
use crate::ledger::{Event, LEDGER_FILE};
use crate::matcher::{Matcher, Template};
use crate::source::{Expiry, Globs, Span, path, short_hash};

pub(crate) const OWNER_DIR: &str = ".goldsweep/owners";
pub(crate) const DRAFT_DIR: &str = ".goldsweep/drafts";
pub(crate) const BASELINE_FILE: &str = ".goldsweep/baseline.jsonl";

pub(crate) struct Rule {
    pub(crate) id: String,
    /// Earlier ids, which still name this rule.
    pub(crate) aliases: Vec<String>,
    pub(crate) message: Template,
    pub(crate) rationale: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) severity: Severity,
    pub(crate) status: Status,
    pub(crate) scope: Scope,
    /// Whether an inline allow may cover its findings.
    pub(crate) takes_allows: bool,
    pub(crate) team: Option<String>,
    pub(crate) provenance: Vec<String>,
    /// The name of the matcher's table.
    pub(crate) table: String,
    pub(crate) matcher: Matcher,
    /// The matcher's table as JSON, which is the same however the TOML is laid out.
    pub(crate) definition: String,
    pub(crate) repair: RepairSpec,
    pub(crate) examples: Vec<Example>,
    pub(crate) exemptions: Vec<Exemption>,
    pub(crate) owners: Vec<Owner>,
    pub(crate) retirement: Option<Retirement>,
    pub(crate) file: SourceFile,
    /// Changes whenever the rule's findings in a file could.
    pub(crate) digest: u128,
}

impl Rule {
    /// Changes with what the rule finds, says and writes; not with its comments, scope or exemptions.
    pub(crate) fn version(&self) -> String {
        let spell = |template: &Template| template.render("", |name| format!("${name}"));
        let replace = self.repair.replace.as_ref().map(spell).unwrap_or_default();
        let parts = [self.definition.clone(), spell(&self.message), replace];
        short_hash(parts.join("\0"), 12)
    }

    /// Whether an event of the ledger is about this rule as it is now.
    pub(crate) fn is_named_in(&self, event: &Event) -> bool {
        event.text("rule").is_some_and(|id| self.answers_to(id))
            && event.text("rule_version").is_none_or(|version| version == self.version())
    }

    pub(crate) fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.aliases.iter().any(|alias| alias == id)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Retired,
    Trial,
    #[default]
    Active,
}

impl Status {
    pub(crate) const NAMES: &[(&str, Self)] =
        &[("trial", Self::Trial), ("active", Self::Active), ("retired", Self::Retired)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|named| named.1 == self).map_or("", |named| named.0)
    }
}

#[derive(Default)]
pub(crate) struct RepairSpec {
    pub(crate) replace: Option<Template>,
    pub(crate) safety: Safety,
    pub(crate) guidance: Option<String>,
}

/// Files in which a rule's findings are accepted, for a reason.
#[derive(Clone)]
pub(crate) struct Exemption {
    pub(crate) files: Globs,
    pub(crate) reason: String,
    pub(crate) expires: Expiry,
    /// The rule file or config that holds it, and where its globs are written.
    pub(crate) file: SourceFile,
    pub(crate) span: Span,
    /// Its whole `[[exemption]]` table, if it is written as one.
    pub(crate) removable: Option<Span>,
    /// It also belongs to a rule that this run leaves out.
    pub(crate) serves_unselected: bool,
}

/// A tool that may enforce the same principle.
pub(crate) struct Owner {
    pub(crate) tool: String,
    pub(crate) check: String,
}

/// The settings of a repository and the rules that a run selected, sorted by id.
#[derive(Default)]
pub(crate) struct RuleSet {
    pub(crate) settings: Settings,
    pub(crate) rules: Vec<Rule>,
    /// The ids and aliases of all rules, selected or not.
    pub(crate) known_ids: BTreeSet<String>,
    /// The ids and globs of `--select`.
    pub(crate) asked_for: Vec<String>,
    /// What the repository says of the tools that can own a rule.
    pub(crate) owner_files: Vec<SourceFile>,
    /// The rule folders inside the root.
    rule_dirs: Vec<String>,
}

impl RuleSet {
    pub(crate) fn get(&self, id: &str) -> Option<&Rule> {
        match self.rules.binary_search_by(|rule| rule.id.as_str().cmp(id)) {
            Ok(index) => self.rules.get(index),
            Err(_) => self.rules.iter().find(|rule| rule.answers_to(id)),
        }
    }

    /// The rule that switches on the review of this name.
    pub(crate) fn review(&self, check: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| {
            rule.status != Status::Retired && rule.matcher.check().review() == Some(check)
        })
    }

    /// Adds `rule`, in place of any of its id.
    pub(crate) fn put(&mut self, rule: Rule) {
        match self.rules.binary_search_by(|other| other.id.cmp(&rule.id)) {
            Ok(index) => self.rules[index] = rule,
            Err(index) => self.rules.insert(index, rule),
        }
    }

    /// Whether `file` is one of goldsweep's own, which ordinary rules must not read: a rule would
    /// trip over its own examples.
    pub(crate) fn is_policy_file(&self, file: &str) -> bool {
        let is_rule_file = || {
            file.ends_with(".toml") && self.rule_dirs.iter().any(|dir| path::is_within(file, dir))
        };
        path::is_within(file, OWNER_DIR)
            || file == BASELINE_FILE
            || file == LEDGER_FILE
            || is_rule_file()
    }
}
