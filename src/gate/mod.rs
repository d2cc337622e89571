//! Decides which findings count: allows, exemptions, the baseline and the base of a change.

mod allows;
mod baseline;
mod baseline_line;
mod change;
mod coverage;
mod debt;
mod introduced;
mod landmarks;
mod new_allow;
mod old_findings;
mod origin;
mod policy;
mod refactor;
mod relapse;
mod site;
mod stale;
mod suppress;

use jiff::civil::Date;

pub(crate) use self::allows::read as read_allows;
pub(crate) use self::baseline::Baseline;
pub(crate) use self::change::Change;
pub(crate) use self::coverage::{Coverage, is_in_force};
pub(crate) use self::introduced::Introduced;
pub(crate) use self::new_allow::new_allow;
pub(crate) use self::policy::{Policy, WEAKENED};
pub(crate) use self::stale::CHECK as STALE_EXEMPTION;
use crate::finding::{self, Finding, Problem};
use crate::matcher::{Builtins, Matcher};
use crate::rule::{Rule, RuleSet};
use crate::scan::{self, Options, Outcome};
use crate::tree::Tree;

pub(crate) const CHECKS: &Builtins =
    &[(stale::CHECK, Matcher::review), (policy::WEAKENED, Matcher::review)];

/// Checks the rules themselves, after the scan. A later module implements it.
pub(crate) trait Reviewer: Sync {
    fn review(
        &self,
        gate: &Gate<'_>,
        tree: &Tree,
        outcome: &Outcome,
    ) -> (Vec<Finding>, Vec<Problem>);
}

/// For runs that ask what the rules find, and not what is wrong with the rules.
pub(crate) struct NoReview;

impl Reviewer for NoReview {
    fn review(&self, _: &Gate<'_>, _: &Tree, _: &Outcome) -> (Vec<Finding>, Vec<Problem>) {
        (Vec::new(), Vec::new())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Gate<'a> {
    pub(crate) set: &'a RuleSet,
    /// The rules that the reviewer looks at, where they are not those of `set`.
    pub(crate) reviewed: Option<&'a RuleSet>,
    pub(crate) reviewer: &'a dyn Reviewer,
    pub(crate) options: Options<'a>,
    pub(crate) today: Date,
}

impl<'a> Gate<'a> {
    pub(crate) fn all_rules(&self) -> &'a RuleSet {
        self.reviewed.unwrap_or(self.set)
    }

    /// What one rule would report in the whole of `tree`, even if it is retired or not selected.
    pub(crate) fn findings_of(&self, tree: &Tree, rule: &Rule) -> Vec<Finding> {
        let (set, options) = (self.all_rules(), Options::new(self.options.cache));
        Gate { set, options, ..*self }.findings_with(tree, &[rule]).findings
    }

    /// What `rules` find that no allow or exemption covers. Nothing is reviewed.
    pub(crate) fn findings_with(&self, tree: &Tree, rules: &[&Rule]) -> Outcome {
        let mut outcome = scan::scan_with(tree, self.set, rules, self.options);
        let mut suppressions = suppress::Suppressions::read(self, tree, &mut outcome);
        outcome.suppressed = suppressions.apply(&mut outcome.findings);
        suppress::by_owners(rules.iter().copied(), tree, &mut outcome.findings);
        outcome
    }

    /// The findings of `tree` that no allow or exemption covers.
    pub(crate) fn check(&self, tree: &Tree) -> Outcome {
        self.check_with(tree, |outcome| self.reviewer.review(self, tree, outcome))
    }

    /// The same, with `review` in place of the reviewer.
    pub(crate) fn check_with(
        &self,
        tree: &Tree,
        review: impl FnOnce(&Outcome) -> (Vec<Finding>, Vec<Problem>),
    ) -> Outcome {
        let mut outcome = scan::scan(tree, self.set, self.options);
        let mut suppressions = suppress::Suppressions::read(self, tree, &mut outcome);
        outcome.suppressed = suppressions.apply(&mut outcome.findings);
        outcome.suppressed.extend(suppress::by_owners(
            &self.set.rules,
            tree,
            &mut outcome.findings,
        ));
        let mut reviewed = stale::findings(self, tree, &outcome, &suppressions);
        let (about_rules, problems) = review(&outcome);
        suppressions.read_more(self, tree, &about_rules);
        reviewed.extend(about_rules);
        outcome.add_problems(problems);
        Finding::sort(&mut reviewed);
        finding::assign_fingerprints(&mut reviewed);
        outcome.suppressed.extend(suppressions.apply(&mut reviewed));
        outcome.add(reviewed);
        outcome.summary.insert("suppressed", outcome.suppressed.len());
        outcome
    }
}
