//! Runs the checks of the rules.
//!
//! A check is one function that returns a [`Review`], one line of [`REVIEWS`], and a rule file
//! under `rules/gc/` that names it.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::collector::{Collector, Purpose};
use super::owner::LintSettings;
use super::retirer::Retirer;
use super::{redundant, tombstone};
use crate::finding::{Evidence, Finding, Problem, ProblemKind, Severity, Strength, TextHash};
use crate::gate::{Gate, Reviewer, STALE_EXEMPTION};
use crate::health::{
    Context, Review, Subject, advice, globs, overfit, restated, signs, unenforced,
};
use crate::matcher::{CheckError, Compile, Matcher};
use crate::rule::{Rule, RuleSet};
use crate::scan::Outcome;
use crate::source::RelPath;
use crate::store::CacheKey;
use crate::tree::Tree;

enum Check {
    /// It looks at the rules and the files, and at nothing else that could change.
    Lasting(fn(&Context<'_>) -> Review),
    /// The same, but that it also looks at the scan's findings.
    OfFindings(fn(&Context<'_>) -> Review),
    Health(fn(&Context<'_>) -> Review),
    /// It may ask the tools that can own a rule.
    Owners(fn(&Retirer<'_>, Purpose<'_>) -> Review),
}

/// Each check, by the name that `[builtin]` gives it. An audit's verdict is the first that applies.
const REVIEWS: &[(&str, Check)] = &[
    (tombstone::CHECK, Check::Owners(tombstone::review)),
    (redundant::CHECK, Check::Owners(redundant::review)),
    (globs::DEAD_SCOPE, Check::Lasting(globs::dead_scopes)),
    (overfit::CHECK, Check::OfFindings(overfit::review)),
    (signs::NOISY, Check::Health(signs::noisy)),
    (STALE_EXEMPTION, Check::Lasting(globs::stale_exclusions)),
    (advice::CHECK, Check::Lasting(advice::review)),
    (signs::UNTESTED, Check::Health(signs::untested)),
    (restated::CHECK, Check::Lasting(restated::review)),
    (unenforced::CHECK, Check::Owners(unenforced_bans)),
];

/// `health` knows no linters, so it is told what their settings forbid.
fn unenforced_bans(retirer: &Retirer<'_>, purpose: Purpose<'_>) -> Review {
    let context = &retirer.context;
    let is_asked =
        context.gate.set.review(unenforced::CHECK).is_some_and(|rule| purpose.asks_for(rule));
    if !is_asked || !context.is_thorough(unenforced::CHECK) {
        return Review::default();
    }
    unenforced::review(context, &LintSettings::of(context.set, &context.repo))
}

pub(crate) fn checks() -> impl Iterator<Item = (&'static str, Compile)> {
    let compile =
        |name| if name == overfit::CHECK { overfit::compile as Compile } else { Matcher::review };
    // The gate provides the rule for stale exemptions, to which one review adds.
    let names = REVIEWS.iter().map(|(name, _)| *name).filter(|name| *name != STALE_EXEMPTION);
    names.map(move |name| (name, compile(name)))
}

/// Whether a run of `set` looks at rules that it may not have selected.
pub(crate) fn needs_all_rules(set: &RuleSet) -> bool {
    REVIEWS.iter().any(|(name, _)| set.review(name).is_some())
        || set.rules.iter().any(|rule| rule.tombstone().is_some())
}

/// Lower for a check whose findings are more pressing.
pub(super) fn rank(check: &str) -> usize {
    REVIEWS.iter().position(|(name, _)| *name == check).unwrap_or(usize::MAX)
}

/// What the reviews returned beside their findings.
#[derive(Default)]
pub(super) struct Details {
    /// By the rule's id.
    pub(super) notes: HashMap<String, Vec<Evidence>>,
    pub(super) problems: Vec<Problem>,
    /// By a finding's rule, path and text.
    subjects: HashMap<(String, RelPath, TextHash), Subject>,
}

impl Details {
    pub(super) fn subject_of(&self, finding: &Finding) -> Option<&Subject> {
        self.subjects.get(&key_of(finding))
    }
}

fn key_of(finding: &Finding) -> (String, RelPath, TextHash) {
    (finding.rule.clone(), finding.path.clone(), finding.text_hash)
}

impl Reviewer for Collector {
    fn review(
        &self,
        gate: &Gate<'_>,
        tree: &Tree,
        outcome: &Outcome,
    ) -> (Vec<Finding>, Vec<Problem>) {
        let (findings, details) = run(&Retirer::new(self, gate, tree, outcome), Purpose::Gate);
        (findings, details.problems)
    }
}

/// Checks `tree` through the gate, so that allows and exemptions cover what the reviews find.
pub(super) fn check(
    collector: &Collector,
    gate: &Gate<'_>,
    tree: &Tree,
    purpose: Purpose<'_>,
) -> (Outcome, Details) {
    let mut details = Details::default();
    let outcome = gate.check_with(tree, |outcome| {
        let mut retirer = Retirer::new(collector, gate, tree, outcome);
        retirer.context.is_audit = matches!(purpose, Purpose::Audit(_));
        let findings;
        (findings, details) = run(&retirer, purpose);
        (findings, details.problems.clone())
    });
    (outcome, details)
}

fn run(retirer: &Retirer<'_>, purpose: Purpose<'_>) -> (Vec<Finding>, Details) {
    let (context, mut findings, mut details) = (&retirer.context, Vec::new(), Details::default());
    let is_needed = |name| name == redundant::CHECK || !matches!(purpose, Purpose::Proposals(_));
    let options = &context.gate.options;
    let may_recall =
        matches!(purpose, Purpose::Gate) && options.cache.is_on() && !options.exhaustive;
    let policy = LazyCell::new(|| {
        let is_whole = options.focus.is_none() && context.gate.reviewed.is_none();
        let sets = [context.set, context.gate.set].map(|set| set.digest_with(&set.rules));
        CacheKey::of_value(&(
            sets,
            options.paths.map(|paths| &paths.0),
            context.gate.today.to_string(),
            is_whole,
        ))
    });
    for (name, check) in REVIEWS.iter().filter(|(name, _)| is_needed(*name)) {
        let Some(rule) = context.gate.set.review(name) else { continue };
        if let (Check::Lasting(review) | Check::OfFindings(review), true) = (check, may_recall) {
            let found = matches!(check, Check::OfFindings(_)).then(|| {
                context.own_rules().map(|rule| context.found(rule).digest()).collect::<Vec<_>>()
            });
            let key = CacheKey::of_value(&(name, *policy, found));
            let (found, problems) = recall(context, key, rule, *review);
            findings.extend(found);
            details.problems.extend(problems);
            continue;
        }
        let Review { hits, notes, problems } = guarded(rule, || match check {
            Check::Lasting(review) | Check::OfFindings(review) | Check::Health(review) => {
                review(context)
            }
            Check::Owners(review) => review(retirer, purpose),
        });
        details.problems.extend(problems);
        for (id, note) in notes {
            details.notes.entry(id).or_default().push(note);
        }
        for (mut finding, subject) in
            hits.into_iter().filter_map(|hit| hit.into_finding(rule, context))
        {
            // That an owner has changed is a warning; that it is lost must fail the run.
            let is_shown =
                subject.as_ref().and_then(|subject| subject.strength) == Some(Strength::Tested);
            if *name == tombstone::CHECK && is_shown && finding.severity == Severity::Warning {
                finding.severity = Severity::Error;
            }
            details.subjects.extend(subject.map(|subject| (key_of(&finding), subject)));
            findings.push(finding);
        }
    }
    details.problems.sort();
    details.problems.dedup();
    (findings, details)
}

fn guarded(rule: &Rule, review: impl FnOnce() -> Review) -> Review {
    CheckError::on_panic(|| Ok(review())).unwrap_or_else(|error| {
        let message = format!("{}: {}", rule.id, error.message);
        let problems = vec![Problem::general(ProblemKind::InternalError, message)];
        Review { problems, ..Review::default() }
    })
}

/// What a gate needs of a lasting review, from the cache while the files that it read are the same.
fn recall(
    context: &Context<'_>,
    key: CacheKey,
    rule: &Rule,
    review: fn(&Context<'_>) -> Review,
) -> (Vec<Finding>, Vec<Problem>) {
    let tree = context.tree.watched();
    let context = Context::new(context.gate, &tree, context.outcome, false);
    context.repo.recall_or(key, || {
        let Review { hits, problems, .. } = guarded(rule, || review(&context));
        tree.note(|reads| reads.has_failed |= problems.iter().any(|it| it.kind.may_pass()));
        let found = hits.into_iter().filter_map(|hit| Some(hit.into_finding(rule, &context)?.0));
        (found.collect(), problems)
    })
}
