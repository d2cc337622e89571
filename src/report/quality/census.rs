//! One tree, measured: each file's lines and findings, and the size of the AI layer.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::QUALITY_FILE;
use super::grade::{MAX_LINES_PER_FILE, Tally};
use crate::finding::Finding;
use crate::guidance::{AiLayer, Kind};
use crate::matcher::{Matcher, Needs};
use crate::rule::{Rule, RuleSet, Status};
use crate::scan::Outcome;
use crate::source::RelPath;
use crate::tree::{Entry, Tree};

const BYTES_PER_TOKEN: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Census {
    #[serde(with = "by_bytes")]
    pub(super) files: BTreeMap<RelPath, Tally>,
    /// Trial rules included.
    pub(super) findings_by_rule: BTreeMap<String, usize>,
    /// How many files no rule reads.
    pub(super) unread: usize,
    pub(super) guidance: Vec<Guidance>,
}

/// One kind of file in the AI layer.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Guidance {
    pub(super) kind: String,
    pub(super) files: usize,
    pub(super) lines: usize,
    pub(super) estimated_tokens: usize,
}

/// Whether a rule speaks of other rules, and not of the work.
pub(super) fn is_about_rules(rule: &Rule) -> bool {
    matches!(rule.matcher, Matcher::Review(_))
}

/// The report's own file is left out, or writing it could change it.
pub(super) fn is_debt(set: &RuleSet, finding: &Finding) -> bool {
    *finding.path != *QUALITY_FILE
        && !set.unasked.contains(&finding.rule)
        && !set.get(&finding.rule).is_some_and(is_about_rules)
}

impl Census {
    pub(super) fn take(tree: &Tree, set: &RuleSet, outcome: &Outcome) -> Self {
        let max_size = set.settings.limits.max_file_size;
        let layer = AiLayer::of(tree, &set.settings.guidance, max_size);
        let grades = |rule: &&Rule| {
            rule.status == Status::Active
                && !set.unasked.contains(&rule.id)
                && !is_about_rules(rule)
                && rule.matcher.check().needs() != Needs::Diff
        };
        let rules: Vec<_> = set.rules.iter().filter(grades).collect();
        let is_candidate = |entry: &&Entry| {
            entry.is_file()
                && *entry.path != *QUALITY_FILE
                && !set.is_policy_file(&entry.path)
                && !set.settings.exclude.is_match(&entry.path)
        };
        let is_read = |entry: &&Entry| rules.iter().any(|rule| rule.covers(tree, entry, || &layer));
        let (read, unread): (Vec<_>, Vec<_>) =
            tree.entries().par_iter().filter(is_candidate).partition(is_read);
        let measure = |entry: &Entry| {
            let lines = count_lines(tree.source(entry, max_size).ok()?.text(), MAX_LINES_PER_FILE);
            Some((entry.path.clone(), Tally { files: 1, lines, ..Tally::default() }))
        };
        let mut files: BTreeMap<_, _> = read.into_par_iter().filter_map(measure).collect();
        let failed = outcome
            .problems
            .iter()
            .filter(|problem| problem.kind.fails_run())
            .filter_map(|problem| problem.path.clone());
        files.extend(failed.map(|path| (path, Tally { unchecked: 1, ..Tally::default() })));
        let mut findings_by_rule = BTreeMap::new();
        for finding in outcome.findings.iter().filter(|finding| is_debt(set, finding)) {
            *findings_by_rule.entry(finding.rule.clone()).or_default() += 1;
            if !finding.trial {
                files.entry(finding.path.clone()).or_default().count(finding.severity);
            }
        }
        Self { files, findings_by_rule, unread: unread.len(), guidance: guidance(&layer, set) }
    }

    pub(super) fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.files.values().for_each(|tally| total.add(tally));
        total
    }

    pub(super) fn tokens(&self) -> usize {
        self.guidance.iter().map(|kind| kind.estimated_tokens).sum()
    }
}

/// For the cache. A path need not be UTF-8.
mod by_bytes {
    use serde::{Deserializer, Serializer};

    use super::{BTreeMap, Deserialize, RelPath, Tally};

    type Files = BTreeMap<RelPath, Tally>;

    pub(super) fn serialize<S: Serializer>(files: &Files, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(files.iter().map(|(path, tally)| (path.as_bytes(), tally)))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Files, D::Error> {
        let files = Vec::<(Vec<u8>, Tally)>::deserialize(input)?;
        Ok(files.into_iter().map(|(path, tally)| (RelPath::from_bytes(&path), tally)).collect())
    }
}

fn count_lines(text: &str, limit: usize) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).take(limit).count()
}

fn guidance(layer: &AiLayer, set: &RuleSet) -> Vec<Guidance> {
    let mut kinds: BTreeMap<_, Guidance> = BTreeMap::new();
    for document in
        layer.documents().iter().filter(|document| !set.settings.exclude.is_match(&document.path))
    {
        let (rank, kind) = match document.kind() {
            Kind::Instructions | Kind::Imported => (0, "Instructions"),
            Kind::Rule => (1, "Editor rules"),
            Kind::Skill | Kind::SkillFile => (2, "Skills"),
            Kind::Command => (3, "Commands"),
            Kind::Subagent => (4, "Subagents"),
            Kind::Settings => (5, "Hooks and settings"),
            Kind::Review | Kind::Template | Kind::RegressionCase | Kind::Configured => {
                (6, "Templates and others")
            }
            Kind::Linked | Kind::Stray | Kind::NotAFile => continue,
        };
        let size =
            kinds.entry(rank).or_insert(Guidance { kind: kind.into(), ..Guidance::default() });
        size.files += 1;
        size.lines += count_lines(document.text(), usize::MAX);
        size.estimated_tokens += document.text().len() / BYTES_PER_TOKEN;
    }
    kinds.into_values().collect()
}
