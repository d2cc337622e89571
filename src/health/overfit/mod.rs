//! Rules and guidance that were fitted to one incident.

mod particulars;
mod pattern;
mod prose;
mod scope;
mod tokens;
mod trial;

use rayon::prelude::*;

use self::trial::Trial;
use crate::finding::Finding;
use crate::gate::Gate;
use crate::health::context::Context;
use crate::health::review::{Review, RuleHit};
use crate::matcher::{Check, Hit, Identity, Matcher, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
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
    let (gate, tree, is_thorough) = (context.gate, context.tree, context.is_thorough(CHECK));
    let hits_of = |rule: &&Rule| {
        let was_scanned =
            gate.set.get(&rule.id).is_some_and(|scanned| std::ptr::eq(scanned, *rule))
                && gate.options.paths.is_none()
                && gate.options.focus.is_none();
        let found = context.found(rule);
        let found = was_scanned.then(|| [&found.reported[..], &found.suppressed].concat());
        let hits = judge(gate, tree, rule, found.as_deref(), is_thorough);
        hits.into_iter().map(|hit| RuleHit::on(rule, hit)).collect::<Vec<_>>()
    };
    rules.par_iter().flat_map_iter(hits_of).collect::<Vec<_>>().into()
}

/// How `rule` is overfitted, if it is. It need not be one of the gate's.
pub(crate) fn of_rule(gate: &Gate<'_>, tree: &Tree, rule: &Rule, is_thorough: bool) -> Vec<Hit> {
    judge(gate, tree, rule, None, is_thorough)
}

fn judge(
    gate: &Gate<'_>,
    tree: &Tree,
    rule: &Rule,
    found: Option<&[&Finding]>,
    is_thorough: bool,
) -> Vec<Hit> {
    let trial = Trial { gate, tree, rule, document: rule.definition.document(), found };
    let hits = scope::judge(&trial, is_thorough).into_iter().chain(pattern::judge(&trial));
    hits.map(|hit| Hit { identity: Identity::MatchedText, ..hit }).collect()
}
