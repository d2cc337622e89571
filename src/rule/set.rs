//! The rules of a run, and where a repository keeps its policy.

use std::collections::BTreeSet;

use super::discover::SourceFile;
use super::lock::LOCK_FILE;
use super::model::Rule;
use super::settings::Settings;
use super::status::Status;
use crate::ledger::LEDGER_FILE;
use crate::source::path;
use crate::store::CacheKey;

pub(crate) const OWNER_DIR: &str = ".goldsweep/owners";
pub(crate) const DRAFT_DIR: &str = ".goldsweep/drafts";
pub(crate) const BASELINE_FILE: &str = ".goldsweep/baseline.jsonl";

/// The settings of a repository and the rules that a run selected, sorted by id.
#[derive(Default)]
pub(crate) struct RuleSet {
    pub(crate) settings: Settings,
    pub(crate) rules: Vec<Rule>,
    /// The ids and aliases of all rules, selected or not.
    pub(crate) known_ids: BTreeSet<String>,
    /// The ids and globs of `--select`.
    pub(crate) asked_for: Vec<String>,
    /// The ids of the rules that only this command runs, and `check` would not.
    pub(crate) unasked: BTreeSet<String>,
    /// What the repository says of the tools that can own a rule.
    pub(crate) owner_files: Vec<SourceFile>,
    /// The rule folders inside the root.
    pub(super) rule_dirs: Vec<String>,
    /// The files that were copied from shared packs.
    pub(super) copies: BTreeSet<String>,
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

    /// Changes with the settings that a scan reads, and with any of `rules`.
    pub(crate) fn digest_with<'r>(&self, rules: impl IntoIterator<Item = &'r Rule>) -> CacheKey {
        let Settings { exclude, guidance, limits, file, .. } = &self.settings;
        let rules: Vec<_> = rules.into_iter().map(|rule| rule.full_digest()).collect();
        let config = file.as_ref().map(|file| file.source.text());
        let limits = (limits.max_file_size, limits.time_per_file);
        let globs = [exclude, guidance].map(|globs| globs.patterns());
        CacheKey::of_value(&(
            config,
            globs,
            limits,
            &self.rule_dirs,
            &self.asked_for,
            &self.copies,
            rules,
        ))
    }

    /// Adds `rule`, in place of any of its id.
    pub(crate) fn put(&mut self, rule: Rule) {
        match self.rules.binary_search_by(|other| other.id.cmp(&rule.id)) {
            Ok(index) => self.rules[index] = rule,
            Err(index) => self.rules.insert(index, rule),
        }
    }

    /// Whether `file` was copied from a shared pack. It serves other repositories too, so it need
    /// not fit this one, and is not for this one to edit.
    pub(crate) fn is_shared(&self, file: &SourceFile) -> bool {
        !file.is_built_in && self.copies.contains(&file.name)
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
            || file == LOCK_FILE
            || is_rule_file()
    }
}
