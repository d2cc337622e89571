//! Experiments on a rule: rewrite some of its values, and see what it then finds.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;

use super::intent::Intent;
use crate::finding::{Evidence, Finding, Safety, Severity};
use crate::gate::Gate;
use crate::matcher::Hit;
use crate::parse::data::Node;
use crate::repair;
use crate::repo::{Answer, Repo};
use crate::rule::{Definition, Rule, toml_value};
use crate::scan::{self, Options, Verdict};
use crate::source::{Source, Span, overlap, words};

const MAX_SHOWN: usize = 3;

/// Where values stand in the rule's file, in order, each with the one to put there.
pub(super) type Edits = Vec<(Span, Value)>;

pub(super) struct Trial<'a> {
    pub(super) gate: &'a Gate<'a>,
    pub(super) repo: &'a Repo<'a>,
    pub(super) rule: &'a Rule,
    pub(super) document: &'a Node,
    pub(super) intent: Intent,
    found: Option<&'a [&'a Finding]>,
    own: OnceCell<Vec<Finding>>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        gate: &'a Gate<'a>,
        repo: &'a Repo<'a>,
        rule: &'a Rule,
        found: Option<&'a [&'a Finding]>,
    ) -> Self {
        let (document, intent) = (rule.definition.document(), Intent::of(rule));
        Self { gate, repo, rule, document, intent, found, own: OnceCell::new() }
    }

    /// A value of the matcher's table.
    pub(super) fn key(&self, key: &str) -> Option<&'a Node> {
        self.document.at(&[&self.rule.table, key])
    }

    /// Whether the matcher has one of `keys`, which are separated by spaces.
    pub(super) fn has_any(&self, keys: &str) -> bool {
        keys.split(' ').any(|key| self.key(key).is_some())
    }

    pub(super) fn source(&self, path: &str) -> Source {
        self.repo.tree.text_of(path, self.gate.set.settings.limits.max_file_size)
    }

    pub(super) fn edited(&self, edits: &Edits) -> Definition {
        let edit = |definition: Definition, (span, new): &_| definition.replacing(span, new);
        edits.iter().fold(self.rule.definition.clone(), edit)
    }

    /// The rule that `definition` gives, if it passes its examples.
    pub(super) fn passing(&self, definition: &Definition) -> Option<Rule> {
        let variant = definition.compile(&[]).ok()?;
        let passes =
            |example| repair::run_example(self.gate.set, &variant, example) == Verdict::Pass;
        variant.examples.iter().all(passes).then_some(variant)
    }

    pub(super) fn own_findings(&self) -> &[Finding] {
        self.own.get_or_init(|| match self.found {
            Some(found) => found.iter().copied().cloned().collect(),
            None => self.findings(self.rule),
        })
    }

    /// The files in which the rule finds something.
    pub(super) fn flagged_files(&self) -> Vec<&str> {
        let mut files: Vec<_> = self.own_findings().iter().map(|it| it.path.as_str()).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    fn findings(&self, rule: &Rule) -> Vec<Finding> {
        let options = Options::new(self.gate.options.cache);
        scan::scan_with(self.repo.tree, self.gate.set, &[rule], options).findings
    }

    /// What `variant` finds beyond the rule, in files that are the project's to change.
    pub(super) fn missed(&self, variant: &Rule) -> Answer<Vec<Finding>> {
        let mut known: HashMap<_, Vec<_>> = HashMap::new();
        for finding in self.own_findings() {
            known.entry(&finding.path).or_default().push(&finding.location.span);
        }
        let is_known = |finding: &Finding| {
            let span = &finding.location.span;
            known
                .get(&finding.path)
                .is_some_and(|all| all.iter().any(|it| *it == span || overlap(it, span)))
        };
        let mut missed = Vec::new();
        for finding in self.findings(variant) {
            let path = &finding.path;
            let is_left_out = is_known(&finding)
                || self.rule.scope.excludes(path)
                || self.rule.file.path.as_ref() == Some(path)
                || self.rule.exemptions.iter().any(|exemption| exemption.files.is_match(path))
                || self.repo.is_fixture_or_vendored(path)?;
            missed.extend((!is_left_out).then_some(finding));
        }
        Ok(missed)
    }

    /// What the rule misses that it would find after `edits`. Nothing, if it would fail an example.
    pub(super) fn missed_after(&self, edits: &Edits) -> Answer<Vec<Finding>> {
        self.passing(&self.edited(edits)).map_or(Ok(Vec::new()), |variant| self.missed(&variant))
    }

    /// `cause` is a sentence without its full stop, and `general` what to write in place of `span`.
    pub(super) fn hit(&self, span: Span, cause: &str, general: &str, missed: &[Finding]) -> Hit {
        let caught = if missed.is_empty() { 0 } else { self.own_findings().len() };
        let (count, gain) = match missed.len() {
            0 => (String::new(), String::new()),
            more if caught == 0 => (
                format!(", and misses {}", words::count(more, "instance")),
                format!(", and finds {}", if more == 1 { "it" } else { "them" }),
            ),
            more => (
                format!(", and catches {caught} of {}", words::count(caught + more, "instance")),
                format!(", and finds {more} more"),
            ),
        };
        let show = |finding: &Finding| Evidence {
            message: "It misses this one.".to_owned(),
            path: Some(finding.path.to_string()),
            line: Some(finding.location.start.line),
        };
        let advice = Evidence::new(format!("With {general} it passes its examples{gain}."));
        let evidence = std::iter::once(advice).chain(missed.iter().take(MAX_SHOWN).map(show));
        Hit { evidence: evidence.collect(), ..said(span, format!("{cause}{count}.")) }
    }

    /// The hit for one value that gives way to `new`, if the rule then finds more.
    pub(super) fn finds_more(&self, span: &Span, new: &str, cause: &str) -> Answer<Option<Hit>> {
        let edits = vec![(span.clone(), new.into())];
        let missed = self.missed_after(&edits)?;
        let hit = || self.hit(span.clone(), cause, &format!("`{new}`"), &missed);
        Ok((!missed.is_empty()).then(|| repaired(hit(), edits)))
    }
}

/// `hit` with what history says before its other evidence.
pub(super) fn tied(mut hit: Hit, occasion: Evidence) -> Hit {
    hit.evidence.insert(0, occasion);
    hit
}

pub(super) fn said(span: Span, message: String) -> Hit {
    Hit { message: Some(message), ..Hit::at(span) }
}

pub(super) fn guessed(hit: Hit) -> Hit {
    Hit { ceiling: Some(Severity::Note), ..hit }
}

pub(super) fn repaired(hit: Hit, edits: Edits) -> Hit {
    let edits = edits.into_iter().map(|(span, new)| (span, toml_value(&new)));
    Hit { repair: Some((Safety::Review, edits.collect())), ..hit }
}

/// The strings of a list, or the one string.
pub(super) fn strings(node: Option<&Node>) -> Vec<(&str, Span)> {
    node.into_iter().flat_map(Node::strings).collect()
}
