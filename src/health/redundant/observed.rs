//! What today's findings show about two rules.

use std::collections::{BTreeMap, HashMap};

use super::by_rule;
use crate::finding::Finding;
use crate::health::context::Context;
use crate::rule::Rule;
use crate::scan;

/// The reported findings of each file.
pub(crate) struct Sightings<'a>(HashMap<&'a str, Vec<&'a Finding>>);

impl<'a> Sightings<'a> {
    pub(crate) fn of(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
        findings
            .into_iter()
            .for_each(|finding| by_file.entry(finding.path.as_str()).or_default().push(finding));
        Self(by_file)
    }

    fn at(&self, finding: &Finding) -> impl Iterator<Item = &'a Finding> {
        let same_file = self.0.get(finding.path.as_str()).into_iter().flatten().copied();
        same_file.filter(move |other| overlap(finding, other))
    }

    /// The first of `findings` with none of these in the same place.
    pub(crate) fn misses<'f>(&self, findings: &[&'f Finding]) -> Option<&'f Finding> {
        findings.iter().copied().find(|finding| self.at(finding).next().is_none())
    }
}

fn overlap(a: &Finding, b: &Finding) -> bool {
    let (a, b) = (&a.location.span, &b.location.span);
    a == b || (a.start < b.end && b.start < a.end)
}

/// The number of the first bad example of `rule` that `other` lets through.
pub(crate) fn missed_example(context: &Context<'_>, rule: &Rule, other: &Rule) -> Option<usize> {
    let missed = rule.examples.iter().filter(|example| example.is_bad).position(|example| {
        scan::scan_example(context.set, other, example, example.input.is_unnamed)
            .findings
            .is_empty()
    });
    missed.map(|index| index + 1)
}

pub(crate) fn flags_an_example(context: &Context<'_>, rule: &Rule, other: &Rule) -> bool {
    let mut bad = rule.examples.iter().filter(|example| example.is_bad);
    bad.any(|example| !scan::scan_example(context.set, other, example, true).findings.is_empty())
}

/// Each rule without a proved owner whose findings and bad examples another rule all reports.
pub(crate) fn pairs<'a>(
    context: &Context<'a>,
    proved: &BTreeMap<String, String>,
) -> Vec<(&'a Rule, &'a Rule)> {
    let rules = by_rule::in_force(context.set);
    let ranks: HashMap<_, _> = rules.iter().enumerate().map(|(at, rule)| (&rule.id, at)).collect();
    // A finding about a whole file shows nothing about what the rule saw in it.
    let sightings = Sightings::of(
        context.outcome.findings.iter().filter(|finding| finding.location.span != (0..0)),
    );
    let mut owners: HashMap<&str, &str> =
        proved.iter().map(|pair| (&**pair.0, &**pair.1)).collect();
    let mut pairs = Vec::new();
    for &rule in
        rules.iter().rev().filter(|rule| !rule.file.is_built_in && !proved.contains_key(&rule.id))
    {
        let found = &context.found(rule).reported;
        let Some(first) = found.first() else { continue };
        let mut others: Vec<_> =
            sightings.at(first).filter_map(|finding| ranks.get(&finding.rule)).collect();
        others.sort_unstable();
        others.dedup();
        let covers = |other: &&Rule| {
            let mut chain = std::iter::successors(Some(&*other.id), |id| owners.get(id).copied());
            (other.severity >= rule.severity && other.status >= rule.status)
                && !chain.any(|id| id == rule.id)
                && Sightings::of(context.found(other).reported.iter().copied())
                    .misses(found)
                    .is_none()
                && missed_example(context, rule, other).is_none()
        };
        if let Some(other) = others.into_iter().map(|&rank| rules[rank]).find(covers) {
            owners.insert(&rule.id, &other.id);
            pairs.push((rule, other));
        }
    }
    pairs
}

/// The file and line of a place where an inline allow silences `owner`, and not `rule`.
pub(crate) fn allowed_away<'a>(
    context: &'a Context<'_>,
    rule: &Rule,
    owner: &Rule,
) -> Option<(&'a str, usize)> {
    let finding = allowed_finding(context, rule, owner);
    let location = finding.map(|finding| (finding.path.as_str(), finding.location.start.line));
    location.or_else(|| context.file_allows().of_owner(rule, owner))
}

fn allowed_finding<'a>(context: &Context<'a>, rule: &Rule, owner: &Rule) -> Option<&'a Finding> {
    let allowed = &context.found(owner).suppressed;
    let reported = &context.found(rule).reported;
    if allowed.is_empty() || reported.is_empty() {
        return None;
    }
    let [allowed, shown] = [allowed, &context.found(owner).reported]
        .map(|findings| Sightings::of(findings.iter().copied()));
    reported
        .iter()
        .copied()
        .find(|finding| allowed.misses(&[finding]).is_none() && shown.misses(&[finding]).is_some())
}
