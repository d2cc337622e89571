//! Rules and guidance that were fitted to one incident.

mod particulars;
mod pattern;
mod prose;
mod scope;
mod trial;

use rayon::prelude::*;

use self::trial::Trial;
use crate::finding::{Finding, Problem};
use crate::gate::Gate;
use crate::health::context::Context;
use crate::health::review::{Review, RuleHit};
use crate::matcher::{Check, Hit, Identity, Matcher, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::repo::{Repo, Unknown};
use crate::rule::Rule;
use crate::source::RelPath;
use crate::tree::Tree;

pub(crate) const CHECK: &str = "overfit";

/// Reads guidance in the scan, and switches on the review of rule files after it.
struct Overfit;

pub(crate) fn compile(field: Field<'_>) -> Option<Matcher> {
    field.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(Overfit)))
}

impl Check for Overfit {
    fn reads(&self, _path: &str) -> bool {
        true
    }

    fn example_path(&self) -> Option<String> {
        Some("AGENTS.md".to_owned())
    }

    fn review(&self) -> Option<&str> {
        Some(CHECK)
    }
}

impl TreeMatcher for Overfit {
    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        prose::run(tree_context)
    }
}

pub(crate) fn review(context: &Context<'_>) -> Review {
    let rules: Vec<_> = context.own_rules().filter(|rule| context.is_wanted(rule)).collect();
    let (gate, repo, is_thorough) = (context.gate, &context.repo, context.is_thorough(CHECK));
    let judge_rule = |rule: &&Rule| {
        let was_scanned =
            gate.set.get(&rule.id).is_some_and(|scanned| std::ptr::eq(scanned, *rule))
                && gate.options.paths.is_none()
                && gate.options.focus.is_none();
        let found = context.found(rule);
        let found = was_scanned.then(|| [&found.reported[..], &found.suppressed].concat());
        judge(gate, repo, rule, found.as_deref(), is_thorough)
    };
    let judged: Vec<_> = rules.par_iter().map(judge_rule).collect();
    let mut review = Review::default();
    for (rule, (hits, unknown)) in rules.into_iter().zip(judged) {
        review.hits.extend(hits.into_iter().map(|hit| RuleHit::on(rule, hit)));
        review.problems.extend(unknown.map(Problem::from));
    }
    review
}

/// How `rule` is overfitted, if it is. It need not be one of the gate's.
pub(crate) fn of_rule(gate: &Gate<'_>, tree: &Tree, rule: &Rule, is_thorough: bool) -> Vec<Hit> {
    judge(gate, &Repo::new(tree, gate.options.cache), rule, None, is_thorough).0
}

/// With the reason why the matcher could not be judged, if it could not.
fn judge(
    gate: &Gate<'_>,
    repo: &Repo<'_>,
    rule: &Rule,
    found: Option<&[&Finding]>,
    is_thorough: bool,
) -> (Vec<Hit>, Option<Unknown>) {
    let trial = Trial { gate, repo, rule, document: rule.definition.document(), found };
    let (copy, unknown) =
        pattern::judge(&trial).map_or_else(|unknown| (None, Some(unknown)), |hit| (hit, None));
    let hits = scope::judge(&trial, is_thorough).into_iter().chain(copy);
    (hits.map(|hit| Hit { identity: Identity::MatchedText, ..hit }).collect(), unknown)
}
