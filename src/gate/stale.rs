//! Allows and exemptions that cover nothing.

use std::collections::BTreeMap;

use super::suppress::Suppressions;
use super::{Coverage, Gate};
use crate::finding::{Finding, Safety};
use crate::matcher::{Hit, Identity};
use crate::parse::directive::Directive;
use crate::rule::{Exemption, Rule};
use crate::scan::{self, Outcome};
use crate::source::{RelPath, Span, words};
use crate::tree::Tree;

pub(crate) const CHECK: &str = "stale-exemption";

pub(super) fn findings(
    gate: &Gate<'_>,
    tree: &Tree,
    outcome: &Outcome,
    suppressions: &Suppressions<'_>,
) -> Vec<Finding> {
    let Some(rule) = gate.set.review(CHECK) else { return Vec::new() };
    let review = Review { gate, suppressions, coverage: Coverage::new(gate, &outcome.problems) };
    let is_wanted = |path: &str| {
        rule.scope.names(path) && gate.options.paths.is_none_or(|paths| paths.covers(path))
    };
    let mut findings = Vec::new();
    for (path, directives) in suppressions.directives.iter().filter(|(path, _)| is_wanted(path)) {
        let hits: Vec<_> =
            directives.iter().flat_map(|directive| review.allow(path, directive)).collect();
        if !hits.is_empty() {
            let source = tree.text_of(path, gate.set.settings.limits.max_file_size);
            findings.extend(hits.into_iter().map(|hit| scan::finding_of(rule, path, &source, hit)));
        }
    }
    // One exemption of the config may serve several rules.
    let mut exemptions: BTreeMap<_, (&Exemption, Vec<&Rule>)> = BTreeMap::new();
    for owner in &gate.set.rules {
        for exemption in owner.exemptions.iter().filter(|it| !gate.set.is_shared(&it.file)) {
            let key = (&exemption.file.name, exemption.span.start);
            exemptions.entry(key).or_insert((exemption, Vec::new())).1.push(owner);
        }
    }
    for (exemption, owners) in exemptions.into_values() {
        if let Some(path) = exemption.file.path.as_ref().filter(|path| is_wanted(path))
            && let Some(hit) = review.exemption(exemption, &owners)
        {
            findings.push(scan::finding_of(rule, path, &exemption.file.source, hit));
        }
    }
    findings
}

struct Review<'a> {
    gate: &'a Gate<'a>,
    suppressions: &'a Suppressions<'a>,
    coverage: Coverage<'a>,
}

impl Review<'_> {
    fn allow(&self, path: &RelPath, directive: &Directive) -> Vec<Hit> {
        let whole = |message| vec![hit(directive.span.clone(), message)];
        if let Some(error) = &directive.error {
            return whole(format!("This allow covers nothing, because {error}."));
        }
        let set = self.gate.set;
        let mut hits = Vec::new();
        let mut unused = Vec::new();
        for (index, (id, span)) in directive.rules.iter().enumerate() {
            if !set.known_ids.contains(id) {
                let close = words::closest(id, set.known_ids.iter().map(String::as_str));
                let help = close.map(|id| format!(" Did you mean `{id}`?")).unwrap_or_default();
                hits.push(hit(span.clone(), format!("There is no rule `{id}` to allow.{help}")));
            } else if !self.suppressions.needed_allows.contains(&(path.clone(), span.start))
                && set
                    .get(id)
                    .is_some_and(|rule| is_scanned(rule) && self.coverage.of_file(rule, path))
            {
                unused.push(index);
            }
        }
        let location = if directive.is_for_file { "in this file" } else { "on the line" };
        for &index in &unused {
            let (id, span) = &directive.rules[index];
            let mut found = hit(span.clone(), format!("`{id}` finds nothing {location} to allow."));
            let removal = match unused.len() == directive.rules.len() {
                true => directive.removable.clone(),
                false => Some(name_with_comma(&directive.rules, index)),
            };
            found.repair = removal.map(|span| (Safety::Safe, vec![(span, String::new())]));
            hits.push(found);
        }
        match directive.until.passed(self.gate.today).filter(|_| hits.is_empty()) {
            Some(day) => whole(format!("This allow expired on {day}.")),
            None => hits,
        }
    }

    fn exemption(&self, exemption: &Exemption, owners: &[&Rule]) -> Option<Hit> {
        let key = (exemption.file.name.as_str(), exemption.span.start);
        let is_unused = !self.suppressions.needed_exemptions.contains(&key)
            && !exemption.serves_unselected
            && owners
                .iter()
                .all(|owner| is_scanned(owner) && self.coverage.of_globs(owner, &exemption.files));
        let globs = exemption.files.patterns().join(", ");
        let message = match exemption.expires.passed(self.gate.today) {
            _ if is_unused => format!("The exemption for {globs} covers no finding."),
            Some(day) => format!("The exemption for {globs} expired on {day}."),
            None => return None,
        };
        let removal = exemption.removable.clone().filter(|_| is_unused);
        Some(Hit {
            identity: Identity::Text(format!("{} {globs}", owners.first()?.id)),
            repair: removal.map(|span| (Safety::Safe, vec![(span, String::new())])),
            ..hit(exemption.span.clone(), message)
        })
    }
}

/// The findings of a review come later, so what they need is not known yet.
fn is_scanned(rule: &Rule) -> bool {
    rule.matcher.check().review().is_none()
}

fn hit(span: Span, message: String) -> Hit {
    Hit { message: Some(message), identity: Identity::MatchedLines, ..Hit::at(span) }
}

fn name_with_comma(rules: &[(String, Span)], index: usize) -> Span {
    let own = &rules[index].1;
    match rules.get(index + 1) {
        Some((_, next)) => own.start..next.start,
        None => rules[index.saturating_sub(1)].1.end..own.end,
    }
}
