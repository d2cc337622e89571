//! Rules and guidance that were fitted to one incident.

mod guidance;
mod kin;
mod rule;

use rayon::prelude::*;

use crate::finding::Problem;
use crate::gate::Gate;
use crate::health::context::Context;
use crate::health::review::{Review, RuleHit};
use crate::matcher::{Check, Hit, Matcher, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::repo::Repo;
use crate::rule::Rule;
use crate::source::RelPath;
use crate::tree::Tree;

pub(crate) const CHECK: &str = "overfit";

/// Reads guidance in the scan, and switches on the review of rule files after it.
struct Overfit;

/// What was found out about one rule.
#[derive(Default)]
pub(crate) struct Judgement {
    /// Each way in which it is overfitted, as a place in its file. A guess has a `ceiling`.
    pub(crate) hits: Vec<Hit>,
    /// What could not be judged.
    pub(crate) problems: Vec<Problem>,
}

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
        guidance::run(tree_context)
    }
}

pub(crate) fn review(context: &Context<'_>) -> Review {
    let rules: Vec<_> = context.written_rules().filter(|rule| context.is_wanted(rule)).collect();
    let (gate, repo) = (context.gate, &context.repo);
    let judge = |rule: &&Rule| {
        let was_scanned =
            gate.set.get(&rule.id).is_some_and(|scanned| std::ptr::eq(scanned, *rule))
                && gate.options.paths.is_none()
                && gate.options.focus.is_none();
        let found = context.found(rule);
        let found = was_scanned.then(|| [&found.reported[..], &found.suppressed].concat());
        rule::judge(gate, repo, rule, found.as_deref())
    };
    let judged: Vec<_> = rules.par_iter().map(judge).collect();
    let mut review = Review::default();
    for (rule, Judgement { hits, problems }) in rules.into_iter().zip(judged) {
        review.hits.extend(hits.into_iter().map(|hit| RuleHit::on(rule, hit)));
        review.problems.extend(problems);
    }
    review.problems.extend(repo.history_failure().map(Problem::from));
    review
}

/// Judges `rule` by the code and the history of `tree`. It need not be one of the gate's, nor be in
/// the tree, but must have been read from a text: hits are spans of that.
pub(crate) fn of_rule(gate: &Gate<'_>, tree: &Tree, rule: &Rule) -> Judgement {
    let repo = Repo::new(tree, gate.options.cache);
    let mut judgement = rule::judge(gate, &repo, rule, None);
    judgement.problems.extend(repo.history_failure().map(Problem::from));
    judgement
}
