//! Looks for another rule that includes the one to retire.

use super::retirer::{Retirer, former_status};
use crate::health::inclusion::{Gap, Index, Profile};
use crate::health::redundant::{by_rule, observed};
use crate::rule::{Retirement, Rule};

/// How many rules that nearly cover one are named in a refusal.
const MAX_NEAR_MISSES: usize = 3;

impl Retirer<'_> {
    pub(super) fn by_rule(&self, rule: &Rule) -> Result<Retirement, Vec<String>> {
        let context = &self.context;
        let others = by_rule::in_force(context.set)
            .into_iter()
            .filter(|other| other.id != rule.id && !other.is_retired_to(rule));
        let others: Vec<_> = others.map(|other| Profile::of(other, context.gate.today)).collect();
        let narrow = Profile::of(rule, context.gate.today);
        let mut order = Index::new(&others).candidates(&narrow);
        let likely = order.len();
        // A rule that shares a finding or an example is worth an explanation.
        let found = observed::Sightings::of(context.found(rule).reported.iter().copied());
        let is_near = |other: &Rule| {
            context.found(other).reported.iter().any(|finding| found.misses(&[finding]).is_none())
                || other.table == rule.table && observed::flags_an_example(context, rule, other)
        };
        order.extend((0..others.len()).filter(|at| !order.contains(at)).collect::<Vec<_>>());
        let mut reasons = Vec::new();
        for (rank, wide) in order.into_iter().map(|at| &others[at]).enumerate() {
            let other = wide.rule;
            if rank >= likely && (reasons.len() >= MAX_NEAR_MISSES || !is_near(other)) {
                continue;
            }
            let shortfall =
                match (narrow.is_within(wide), observed::allowed_away(context, rule, other)) {
                    (Err(Gap::Matcher(_) | Gap::Scope(_) | Gap::Severity | Gap::Allows), _)
                        if !is_near(other) && narrow.is_unlike(wide) =>
                    {
                        continue;
                    }
                    (Err(gap @ Gap::Matcher(_)), _) => {
                        match observed::missed_example(context, rule, other) {
                            Some(number) => format!("does not flag bad example {number}"),
                            None => gap.describe(),
                        }
                    }
                    (Err(gap), _) => gap.describe(),
                    (Ok(()), _) if other.status < former_status(rule) => {
                        "is only on trial".to_owned()
                    }
                    (Ok(()), Some((file, line))) => {
                        format!("is allowed at {file}:{line}, where this rule is not")
                    }
                    (Ok(()), None) => return Ok(self.to_rule(rule, other)),
                };
            reasons.push(format!("`{}` {shortfall}.", other.id));
        }
        reasons.truncate(MAX_NEAR_MISSES);
        Err(reasons)
    }
}
