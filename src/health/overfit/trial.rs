//! Experiments on a rule: rewrite some of its strings, and see what it then finds.

use serde_json::Value;

use crate::finding::{Evidence, Finding, Safety};
use crate::gate::Gate;
use crate::matcher::Hit;
use crate::parse::data::Node;
use crate::repair;
use crate::repo::Repo;
use crate::rule::{Definition, Rule, toml_value};
use crate::scan::{self, Options, Verdict};
use crate::source::{Span, words};

const MAX_SHOWN: usize = 3;

/// Where values stand in the rule's file, in order, each with the one to put there.
pub(super) type Edits = Vec<(Span, Value)>;

pub(super) struct Trial<'a> {
    pub(super) gate: &'a Gate<'a>,
    pub(super) repo: &'a Repo<'a>,
    pub(super) rule: &'a Rule,
    pub(super) document: &'a Node,
    /// The rule's findings, if a scan has given them already.
    pub(super) found: Option<&'a [&'a Finding]>,
}

/// What a more general rule finds.
pub(super) struct Reach {
    pub(super) caught: usize,
    pub(super) missed: Vec<Finding>,
}

impl Trial<'_> {
    /// The rule after `edits`, if it still passes its examples.
    pub(super) fn variant(&self, edits: &Edits) -> Option<Rule> {
        let edit = |definition: Definition, (span, new): &_| definition.replacing(span, new);
        let variant = edits.iter().fold(self.rule.definition.clone(), edit).compile(&[]).ok()?;
        let passes =
            |example| repair::run_example(self.gate.set, &variant, example) == Verdict::Pass;
        variant.examples.iter().all(passes).then_some(variant)
    }

    pub(super) fn own_findings(&self) -> Vec<Finding> {
        self.found.map_or_else(
            || self.findings(self.rule),
            |found| found.iter().copied().cloned().collect(),
        )
    }

    fn findings(&self, rule: &Rule) -> Vec<Finding> {
        let mut findings = scan::scan_with(
            self.repo.tree,
            self.gate.set,
            &[rule],
            Options::new(self.gate.options.cache),
        )
        .findings;
        findings.retain(|finding| {
            !self.rule.exemptions.iter().any(|exemption| exemption.files.is_match(&finding.path))
        });
        findings
    }

    pub(super) fn reach(&self, variant: &Rule) -> Reach {
        let own = self.own_findings();
        let places: std::collections::HashSet<_> =
            own.iter().map(|finding| (&finding.path, finding.location.start.line)).collect();
        let mut missed = self.findings(variant);
        missed.retain(|finding| !places.contains(&(&finding.path, finding.location.start.line)));
        Reach { caught: own.len(), missed }
    }

    /// Whether the rule's own words name this, which shows that its author meant it.
    pub(super) fn explains(&self, name: &str) -> bool {
        let rule = self.rule;
        let parts = [
            Some(&rule.id),
            Some(&rule.message.summary()),
            rule.rationale.as_ref(),
            rule.repair.guidance.as_ref(),
        ]
        .map(|part| part.cloned());
        let prose = parts.into_iter().flatten().collect::<Vec<_>>().join(" ").to_lowercase();
        let is_said = |word: &str| {
            words::of_name(&prose)
                .any(|said| said.trim_end_matches('s') == word.to_lowercase().trim_end_matches('s'))
        };
        prose.contains(&name.to_lowercase()) && name.len() > 4 || words::of_name(name).all(is_said)
    }
}

impl Reach {
    /// `cause` is a sentence without its full stop.
    pub(super) fn hit(&self, span: Span, cause: &str, edits: Edits) -> Hit {
        let all = self.caught + self.missed.len();
        let count = format!(", and catches {} of {}", self.caught, words::count(all, "instance"));
        let show = |finding: &Finding| Evidence {
            message: "It misses this one.".to_owned(),
            path: Some(finding.path.to_string()),
            line: Some(finding.location.start.line),
        };
        Hit {
            message: Some(format!("{cause}{}.", if self.missed.is_empty() { "" } else { &count })),
            evidence: self.missed.iter().take(MAX_SHOWN).map(show).collect(),
            repair: Some((
                Safety::Review,
                edits.into_iter().map(|(span, new)| (span, toml_value(&new))).collect(),
            )),
            ..Hit::at(span)
        }
    }
}

/// The strings of a list, or the one string.
pub(super) fn strings(node: Option<&Node>) -> Vec<(&str, Span)> {
    node.into_iter().flat_map(Node::strings).collect()
}
