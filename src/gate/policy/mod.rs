//! Finds the ways in which a change makes the gate easier to pass.

mod allows;
mod matcher;
mod retirement;
mod scope;

use std::collections::BTreeMap;

use super::debt::{self, Key};
use super::{Baseline, Change, Gate};
use crate::finding::{self, Evidence, Finding, Notice};
use crate::matcher::{Hit, Identity};
use crate::rule::{Layer, Rule, RuleSet, SourceFile, Status, Successor};
use crate::scan::{self, Outcome};
use crate::source::{RelPath, Span, words};

pub(crate) const WEAKENED: &str = "policy-weakened";

/// The two sides of a change, each with all the rules that its config selects.
pub(crate) struct Policy<'a> {
    pub(crate) change: &'a Change<'a>,
    pub(crate) base: &'a RuleSet,
    pub(crate) base_baseline: &'a Baseline,
    pub(crate) head: Gate<'a>,
    pub(crate) head_baseline: &'a Baseline,
    /// The folder, from the top level, whose policy applied at the base in place of the root's.
    pub(crate) former_root: Option<String>,
    /// The base has no policy of its own, so a first baseline and first exclusions are expected.
    pub(crate) is_adoption: bool,
    /// Proves a retirement again, or says why this run cannot.
    pub(crate) confirm: &'a dyn Fn(&Rule) -> Result<(), String>,
}

struct Weakening {
    /// `None` when no file of the head shows it.
    location: Option<(RelPath, Span)>,
    message: String,
    evidence: Vec<Evidence>,
}

impl Weakening {
    fn new(location: Option<(RelPath, Span)>, message: String) -> Self {
        Self { location, message, evidence: Vec::new() }
    }
}

impl Policy<'_> {
    /// Adds each weakening to `outcome`: as a finding of `rule`, or as a notice if `is_accepted`.
    pub(crate) fn review(&self, rule: &Rule, is_accepted: bool, outcome: &mut Outcome) {
        let mut found = self.settings();
        found.extend(self.baseline_growth());
        if self.is_adoption {
            outcome.notices.extend(found.drain(..).filter_map(|it| {
                Some(Notice {
                    path: it.location?.0,
                    line: 1,
                    kind: "first-policy",
                    message: it.message,
                })
            }));
        }
        for old in &self.base.rules {
            match self.head.set.get(&old.id) {
                Some(new) => {
                    found.extend(self.edits(old, new));
                    found.extend(self.retirement(old, new, &mut outcome.notices));
                    let path = new.file.path.clone().filter(|_| old.definition != new.definition);
                    let message = format!("The matcher of `{}` was edited.", new.id);
                    outcome.notices.extend(path.map(|path| Notice {
                        path,
                        line: 1,
                        kind: "edited-matcher",
                        message,
                    }));
                }
                None => found.push(self.removal(old)),
            }
        }
        found.extend(allows::review(self, &mut outcome.notices));

        let (tree, max_size) = (self.change.head, self.head.set.settings.limits.max_file_size);
        let to_finding = |Weakening { location, message, evidence }| {
            let (path, span) = location.unwrap_or_else(|| (scan::anchor(tree, rule), 0..0));
            let identity = Identity::Text(String::clone(&message));
            let hit = Hit { identity, message: Some(message), evidence, ..Hit::at(span) };
            scan::finding_of(rule, &path, &tree.text_of(&path, max_size), hit)
        };
        let mut findings: Vec<_> = found.into_iter().map(to_finding).collect();
        Finding::sort(&mut findings);
        finding::assign_fingerprints(&mut findings);
        if is_accepted {
            outcome.notices.extend(findings.into_iter().map(|finding| Notice {
                kind: "accepted-policy-change",
                line: finding.location.start.line,
                path: finding.path,
                message: finding.message,
            }));
        } else {
            outcome.add(findings);
        }
        outcome.notices.sort();
    }

    fn settings(&self) -> Vec<Weakening> {
        let (old, new) = (&self.base.settings, &self.head.set.settings);
        let at = |text: &str| new.file.as_ref().and_then(|file| place_of(file, text));
        let mut found = Vec::new();
        found.extend(self.former_root.iter().map(|folder| {
            let message =
                format!("The root has moved, so the rules of `{folder}/` no longer apply.");
            Weakening::new(at(""), message)
        }));
        found.extend(scope::grown(self.change, &[&old.exclude], &[&new.exclude], |_| true).map(
            |glob| Weakening::new(at(&glob), format!("`{glob}` is now excluded from every rule.")),
        ));
        if self.base.rules.iter().any(|rule| rule.scope.layer == Layer::Code) {
            let gained = scope::grown(self.change, &[&old.guidance], &[&new.guidance], |_| true);
            found.extend(gained.map(|glob| {
                Weakening::new(
                    at(&glob),
                    format!("`{glob}` is now guidance, which rules for code skip."),
                )
            }));
        }
        if !old.guidance.is_empty() {
            let lost = scope::shrunk(self.change, &old.guidance, Some(&new.guidance));
            found.extend(lost.map(|name| {
                Weakening::new(
                    at("guidance"),
                    format!("`{name}` is no longer checked as guidance."),
                )
            }));
        }
        found
    }

    fn removal(&self, old: &Rule) -> Weakening {
        let (id, set) = (&old.id, self.head.set);
        let fate = if set.known_ids.contains(id) { "switched off" } else { "deleted" };
        let location = set.settings.file.as_ref().and_then(|file| place_of(file, id));
        Weakening::new(location, format!("The rule `{id}` was {fate}."))
    }

    fn edits(&self, old: &Rule, new: &Rule) -> Vec<Weakening> {
        let mut found = Vec::new();
        let mut add = |text: &str, what: String| {
            found.push(Weakening::new(self.location(new, text), format!("`{}` {what}.", new.id)));
        };
        if new.severity < old.severity {
            let (from, to) = (old.severity.name(), new.severity.name());
            add("severity", format!("was lowered from {from} to {to}"));
        }
        // Retirement to an owner is judged apart. Such a rule counts as what it would be once reactivated.
        let standing = |rule: &Rule| match rule.tombstone() {
            Some(record) if !matches!(record.successor, Successor::Obsolete(_)) => record.was,
            _ => rule.status,
        };
        if standing(new) < standing(old) {
            add(
                "status",
                format!("went from {} to {}", standing(old).name(), standing(new).name()),
            );
        }
        for (text, what) in scope::of_rule(self.change, old, new) {
            add(&text, what);
        }
        if let Some(evidence) = matcher::loss(self, old, new) {
            let message = format!("`{}` no longer finds what it did.", new.id);
            let location = place_of(&new.file, &format!("[{}", new.table));
            found.push(Weakening { location, message, evidence: vec![evidence] });
        }
        found
    }

    /// Where `text` stands in the rule's file or the config, whichever the change touches.
    fn location(&self, rule: &Rule, text: &str) -> Option<(RelPath, Span)> {
        let files = [Some(&rule.file), self.head.set.settings.file.as_ref()];
        let places = files.into_iter().flatten().filter_map(|file| place_of(file, text));
        let touched = places.filter(|(path, _)| self.change.changed.binary_search(path).is_ok());
        touched.min_by_key(|(_, span)| span.is_empty())
    }

    /// Whether the base already held changes to this rule, as the head has it.
    fn was_enforced(&self, id: &str) -> bool {
        let new = self.head.set.get(id);
        let mut old = self.base.rules.iter();
        old.any(|old| match new {
            Some(new) => {
                let held = old.status >= new.status || old.tombstone().is_some();
                new.answers_to(&old.id) && held && old.severity >= new.severity
            }
            None => old.answers_to(id) && old.status == Status::Active,
        })
    }

    fn baseline_growth(&self) -> Vec<Weakening> {
        let (change, set) = (self.change, self.head.set);
        let accepted = self.head_baseline.keys(set);
        let under_old_name = |key: &Key<'_>| change.renames.get(&key.path.into()).map(|it| &**it);
        let found: Vec<_> = accepted
            .iter()
            .map(|key| Key { path: under_old_name(key).unwrap_or(key.path), ..*key })
            .collect();
        let known = self.base_baseline.keys(set);
        let pairs = debt::pair(&known, &found, |path| change.head.get(path).is_none(), |_| true);
        let mut growth: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((key, line), pair) in accepted.iter().zip(&self.head_baseline.lines).zip(pairs) {
            if pair.is_none() {
                growth.entry(key.rule).or_default().push(line);
            }
        }
        growth.retain(|id, _| self.was_enforced(id));
        let file = self.head_baseline.file.as_ref().and_then(|file| file.path.clone());
        let describe = |(id, lines): (&str, Vec<&super::baseline::Line>)| {
            let count = words::count(lines.len(), "more finding");
            let mut paths: Vec<_> = lines.iter().map(|line| &line.path).collect();
            paths.dedup();
            Weakening {
                location: file.clone().map(|path| (path, lines[0].span.clone())),
                message: format!("The baseline accepts {count} of `{id}`."),
                evidence: paths
                    .iter()
                    .take(5)
                    .map(|it| Evidence::new(format!("In {it}.")))
                    .collect(),
            }
        };
        growth.into_iter().map(describe).collect()
    }
}

/// The first line that sets or holds `text`, else the file as a whole.
fn place_of(file: &SourceFile, text: &str) -> Option<(RelPath, Span)> {
    let whole = file.source.text();
    let quoted = [format!("\n{text}"), format!("\"{text}\""), format!("'{text}'")];
    let start = quoted.iter().find_map(|form| whole.find(form)).map(|at| at + 1);
    let start = start.or_else(|| whole.find(text)).filter(|_| !text.is_empty());
    Some((file.path.clone()?, start.map_or(0..0, |at| file.source.lines_around(at..at))))
}
