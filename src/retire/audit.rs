//! An audit's verdict on each rule.

use std::collections::HashMap;

use super::collector::{Collector, Purpose};
use super::{reviews, tombstone};
use crate::finding::{Evidence, Finding, Strength, Verdict};
use crate::gate::{Baseline, Gate};
use crate::health::Context;
use crate::repair;
use crate::rule::{Example, Retirement, Rule, RuleSet, Status};
use crate::scan::Outcome;
use crate::source::words;
use crate::tree::Tree;

impl Collector {
    /// The findings about the rules that were asked for, and a verdict on each. Asking for a check
    /// shows all that it found. `asked` holds ids and globs; none for all.
    pub(crate) fn audit(
        &self,
        gate: &Gate<'_>,
        tree: &Tree,
        baseline: &Baseline,
        asked: &[String],
    ) -> Outcome {
        let (set, purpose) = (gate.set, Purpose::Audit(asked));
        let is_asked_for = |rule: &Rule| purpose.asks_for(rule);
        let (scanned, mut details) = reviews::check(self, gate, tree, purpose);
        let mut outcome = Outcome {
            findings: scanned.findings.clone(),
            problems: scanned.problems.clone(),
            summary: scanned.summary.clone(),
            ..Outcome::default()
        };
        outcome.summary.remove("suppressed");
        let asks_for = |id: &str| set.get(id).is_some_and(is_asked_for);
        outcome.findings.retain(|finding| {
            let is_review = |rule: &Rule| rule.matcher.check().review().is_some();
            set.get(&finding.rule).is_some_and(is_review)
                && (asks_for(&finding.rule)
                    || details.subject_of(finding).is_some_and(|subject| asks_for(&subject.rule)))
        });
        baseline.apply(set, tree, &mut outcome);
        let by_file: HashMap<_, _> = set
            .rules
            .iter()
            .filter_map(|rule| Some((rule.file.path.as_ref()?, &rule.id)))
            .collect();
        let mut about: HashMap<String, Vec<_>> = HashMap::new();
        for finding in &outcome.findings {
            let subject =
                details.subject_of(finding).map(|subject| (subject.rule.clone(), subject.strength));
            let in_its_file = || Some((String::clone(by_file.get(&finding.path)?), None));
            if let Some((rule, strength)) = subject.or_else(in_its_file) {
                about.entry(rule).or_default().push((finding, strength));
            }
        }
        let context = Context::new(gate, tree, &scanned, true);
        let verdicts = set.rules.iter().filter_map(|rule| {
            let findings = about.remove(&rule.id).unwrap_or_default();
            let is_listed = !findings.is_empty() || (!rule.file.is_built_in && is_asked_for(rule));
            let notes = details.notes.remove(&rule.id).unwrap_or_default();
            is_listed.then(|| verdict(&context, rule, findings, notes))
        });
        outcome.verdicts = Some(verdicts.collect());
        outcome
    }
}

fn verdict(
    context: &Context<'_>,
    rule: &Rule,
    mut findings: Vec<(&Finding, Option<Strength>)>,
    notes: Vec<Evidence>,
) -> Verdict {
    let check_of = |finding: &Finding| {
        context
            .set
            .get(&finding.rule)
            .and_then(|check| check.matcher.check().review())
            .unwrap_or_default()
    };
    findings.sort_by_key(|(finding, strength)| {
        let is_open = *strength == Some(Strength::Unknown);
        (is_open, std::cmp::Reverse(finding.severity), reviews::rank(check_of(finding)))
    });
    let found = context.found(rule);
    let mut evidence = Vec::new();
    for (finding, _) in &findings {
        evidence.push(Evidence {
            message: finding.message.clone(),
            path: Some(finding.path.to_string()),
            line: Some(finding.location.start.line),
        });
        evidence.extend(finding.evidence.iter().cloned());
    }
    let (verdict, strength) = match findings.first() {
        Some((_, Some(Strength::Unknown))) => ("keep", Some(Strength::Unknown)),
        Some((finding, strength)) => (check_of(finding), *strength),
        None if rule.status == Status::Retired => {
            evidence.extend(tombstone::describe_record(rule));
            ("retired", None)
        }
        None => {
            evidence.push(Evidence::new(match found.reported.len() + found.suppressed.len() {
                0 => "It finds nothing today, which is no reason to retire it.".to_owned(),
                count => format!("It has {} today.", words::count(count, "finding")),
            }));
            ("keep", None)
        }
    };
    // What a tool answered says more than a count, so it goes first.
    let at = if findings.is_empty() && rule.status != Status::Retired { 0 } else { evidence.len() };
    evidence.splice(at..at, notes);
    // Nothing else that is said of a rule holds while it does not do what its author meant.
    let failure = failed_examples(context.set, rule);
    let (verdict, strength) =
        if failure.is_some() { (Verdict::FAILING, None) } else { (verdict, strength) };
    evidence.splice(0..0, failure);
    Verdict {
        rule: rule.id.clone(),
        status: rule.status.name(),
        verdict: verdict.to_owned(),
        strength,
        basis: strength.and_then(Strength::basis).or(rule.tombstone().and_then(Retirement::basis)),
        findings: found.reported.len(),
        suppressed: found.suppressed.len(),
        evidence,
    }
}

/// `None` if the rule passes all its examples, or is not the repository's to repair.
fn failed_examples(set: &RuleSet, rule: &Rule) -> Option<Evidence> {
    if rule.file.is_built_in || rule.status == Status::Retired {
        return None;
    }
    let fails = |example: &&Example| repair::run_example(set, rule, example).failure().is_some();
    let failed: Vec<_> = rule.examples.iter().filter(fails).collect();
    let line = rule.file.source.position(failed.first()?.span.start).line;
    let (count, id) = (failed.len(), &rule.id);
    Some(Evidence {
        message: format!("It fails {count} of its own examples. Run `goldsweep test {id}`."),
        path: rule.file.path.as_ref().map(ToString::to_string),
        line: Some(line),
    })
}
