//! What a check of the rules works from.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::files::files_of;
use super::redundant::file_allows::FileAllows;
use crate::finding::Finding;
use crate::gate::Gate;
use crate::guidance::{AiLayer, Document, DocumentKind, Kind};
use crate::repo::Repo;
use crate::rule::{Rule, RuleSet, Status};
use crate::scan::Outcome;
use crate::store::CacheKey;
use crate::tree::Tree;

pub(crate) struct Context<'a> {
    /// The selected rules, the cache, the path arguments and today's date.
    pub(crate) gate: &'a Gate<'a>,
    /// The rules under review: also those that `--select` left out of the scan. At the base of a
    /// change they are the base's.
    pub(crate) set: &'a RuleSet,
    pub(crate) tree: &'a Tree,
    pub(crate) repo: Repo<'a>,
    /// The scan, after allows and exemptions and before the baseline. `gate::Coverage` says where
    /// the absence of a finding means something.
    pub(crate) outcome: &'a Outcome,
    /// Also do what is slow, or too uncertain for a gate.
    pub(crate) is_audit: bool,
    by_rule: OnceLock<HashMap<&'a str, Found<'a>>>,
    file_allows: OnceLock<FileAllows<'a>>,
}

/// What the scan found for one rule.
#[derive(Default)]
pub(crate) struct Found<'a> {
    pub(crate) reported: Vec<&'a Finding>,
    /// What an allow or an exemption covers.
    pub(crate) suppressed: Vec<&'a Finding>,
}

impl Found<'_> {
    pub(crate) fn digest(&self) -> CacheKey {
        CacheKey::of_value(&(&self.reported, &self.suppressed))
    }
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        gate: &'a Gate<'a>,
        tree: &'a Tree,
        outcome: &'a Outcome,
        is_audit: bool,
    ) -> Self {
        Self {
            gate,
            set: gate.all_rules(),
            tree,
            outcome,
            repo: Repo::new(tree, gate.options.cache),
            is_audit,
            by_rule: OnceLock::new(),
            file_allows: OnceLock::new(),
        }
    }

    /// The repository's own rules that are not retired.
    pub(crate) fn own_rules(&self) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.set
            .rules
            .iter()
            .filter(|rule| !rule.file.is_built_in && rule.status != Status::Retired)
    }

    /// Those of them that were written here, and not copied from a shared pack.
    pub(crate) fn written_rules(&self) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let set = self.set;
        self.own_rules().filter(move |rule| !set.is_shared(&rule.file))
    }

    /// Whether all that `check` has to say was asked for: by `audit`, or by its rule's id in `--select`.
    pub(crate) fn is_thorough(&self, check: &str) -> bool {
        let set = self.gate.set;
        self.is_audit || set.review(check).is_some_and(|rule| set.asked_for.contains(&rule.id))
    }

    /// Whether a finding in this rule's file would be shown. One that would not is wasted work.
    pub(crate) fn is_wanted(&self, rule: &Rule) -> bool {
        let paths = self.gate.options.paths;
        paths.is_none_or(|paths| rule.file.path.as_ref().is_some_and(|path| paths.covers(path)))
    }

    /// The documents that agents read without being asked to, as far as the run reports on them.
    pub(crate) fn standing_guidance<'l>(&self, layer: &'l AiLayer) -> Vec<&'l Document> {
        let is_standing = |document: &&Document| {
            document.format == DocumentKind::Markdown
                && matches!(
                    document.kind(),
                    Kind::Instructions | Kind::Rule | Kind::Imported | Kind::Configured
                )
                && !self.set.settings.exclude.is_match(&document.path)
                && self.gate.options.paths.is_none_or(|paths| paths.covers(&document.path))
        };
        layer.documents().iter().filter(is_standing).collect()
    }

    /// Empty for a rule that the scan did not run.
    pub(crate) fn found(&self, rule: &Rule) -> &Found<'a> {
        static NOTHING: Found<'_> = Found { reported: Vec::new(), suppressed: Vec::new() };
        let by_rule = self.by_rule.get_or_init(|| {
            let mut by_rule: HashMap<&str, Found<'_>> = HashMap::new();
            for finding in &self.outcome.findings {
                by_rule.entry(&finding.rule).or_default().reported.push(finding);
            }
            for finding in &self.outcome.suppressed {
                by_rule.entry(&finding.rule).or_default().suppressed.push(finding);
            }
            by_rule
        });
        by_rule.get(rule.id.as_str()).unwrap_or(&NOTHING)
    }

    /// What the rule reports, from a scan of its own.
    pub(crate) fn findings_of(&self, rule: &Rule) -> Vec<Finding> {
        self.gate.findings_of(self.tree, rule)
    }

    pub(crate) fn file_allows(&self) -> &FileAllows<'a> {
        self.file_allows.get_or_init(|| {
            let rules: Vec<_> =
                self.set.rules.iter().filter(|rule| !rule.file.is_built_in).collect();
            FileAllows::read(self.set, self.tree, self.gate.options.cache, self.gate.today, &rules)
        })
    }

    /// The files in which the rule's findings count.
    pub(crate) fn files_of(&self, rule: &Rule) -> Vec<&'a str> {
        files_of(self.set, self.tree, rule, self.gate.today)
    }
}
