//! Decides which findings count: allows, exemptions, the baseline and the base of a change.

mod allows;
mod baseline;
mod change;
mod coverage;
mod debt;
mod policy;
mod renames;
mod stale;
mod suppress;

use jiff::civil::Date;

pub(crate) use self::baseline::Baseline;
pub(crate) use self::change::Change;
pub(crate) use self::coverage::Coverage;
pub(crate) use self::policy::{Policy, WEAKENED};
use crate::finding::{self, Finding};
use crate::matcher::{Builtins, Matcher};
use crate::rule::RuleSet;
use crate::scan::{self, Options, Outcome};
use crate::tree::Tree;

pub(crate) const CHECKS: &Builtins =
    &[(stale::CHECK, Matcher::review), (policy::WEAKENED, Matcher::review)];

#[derive(Clone, Copy)]
pub(crate) struct Gate<'a> {
    pub(crate) set: &'a RuleSet,
    pub(crate) options: Options<'a>,
    pub(crate) today: Date,
}

impl Gate<'_> {
    /// The findings of `tree` that no allow or exemption covers.
    pub(crate) fn judge(&self, tree: &Tree) -> Outcome {
        let mut outcome = scan::scan(tree, self.set, self.options);
        let mut excuses = suppress::Excuses::read(self, tree, &mut outcome);
        let mut suppressed = excuses.apply(&mut outcome.findings);
        let mut reviewed = stale::findings(self, tree, &outcome, &excuses);
        Finding::sort(&mut reviewed);
        finding::assign_fingerprints(&mut reviewed);
        suppressed += excuses.apply(&mut reviewed);
        outcome.add(reviewed);
        outcome.summary.insert("suppressed", suppressed);
        outcome
    }
}
