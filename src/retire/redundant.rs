//! Rules that something stronger already enforces: another rule, a linter or the build.

use super::collector::Purpose;
use super::owner::Setup;
use super::retirer::Retirer;
use crate::finding::{Evidence, Strength};
use crate::health::redundant::{by_rule, hits, observed};
use crate::health::{Review, RuleHit};
use crate::rule::{Remark, Retirement, Rule};

pub(super) const CHECK: &str = "redundant";

pub(super) fn review(retirer: &Retirer<'_>, purpose: Purpose<'_>) -> Review {
    let (context, mut review) = (&retirer.context, Review::default());
    if !context.own_rules().any(|rule| context.is_wanted(rule)) {
        return review;
    }
    let (set, gate) = (context.set, context.gate);
    let mut covers = by_rule::covers(set, gate.today, gate.options.cache);
    let pair = |(narrow, wide): (&String, &String)| Some((set.get(narrow)?, set.get(wide)?));
    covers.proved.retain(|narrow, wide| {
        pair((narrow, wide))
            .is_some_and(|(rule, owner)| observed::allowed_away(context, rule, owner).is_none())
    });
    if !covers.proved.is_empty() {
        review.problems.clone_from(&context.file_allows().problems);
    }
    for (rule, owner) in covers.proved.iter().filter_map(pair) {
        review.hits.push(hits::proved(rule, owner).proposing(retirer.to_rule(rule, owner)));
    }
    if !matches!(purpose, Purpose::Gate) {
        let open = context.own_rules().filter(|rule| {
            !covers.proved.contains_key(&rule.id)
                && rule.tombstone().is_none()
                && purpose.shows(set, CHECK, rule)
        });
        for rule in open {
            let hit = by_tool(retirer, purpose, rule, &mut review);
            review.hits.extend(hit);
        }
    }
    if context.is_audit {
        let pairs = observed::pairs(context, &covers.proved).into_iter();
        review.hits.extend(pairs.map(|(rule, other)| hits::observed(context, rule, other)));
        let undecided = covers.undecided.iter().filter_map(pair);
        review.hits.extend(undecided.map(|(rule, other)| hits::undecided(rule, other)));
    }
    // The strongest claim about a rule is the one that stands.
    let rule_of = |hit: &RuleHit| hit.subject.as_ref().map(|subject| subject.rule.clone());
    let strength_of = |hit: &RuleHit| hit.subject.as_ref().and_then(|subject| subject.strength);
    review.hits.sort_by_cached_key(|hit| (rule_of(hit), std::cmp::Reverse(strength_of(hit))));
    review.hits.dedup_by_key(|hit| rule_of(hit));
    review
}

/// What is said of a rule that a linter or the build may own. `review` gains why one does not.
fn by_tool(
    retirer: &Retirer<'_>,
    purpose: Purpose<'_>,
    rule: &Rule,
    review: &mut Review,
) -> Option<RuleHit> {
    let answer = match purpose {
        _ if retirer.runs_commands || !rule.takes_allows => retirer.by_tool(rule, None),
        Purpose::Proposals(claims) => {
            let (successor, evidence) = claims.get(&rule.id)?.clone();
            let setup = retirer.tools.named(successor.tool()?)?;
            let evidence = evidence.into_iter().map(Remark::stored).collect();
            retirer.to_tested(setup, rule, successor, evidence)
        }
        Purpose::Gate | Purpose::Audit(_) => return unasked(retirer, rule),
    };
    match answer {
        Ok(record) => {
            review.problems.extend(record.problems.iter().cloned());
            Some(tested(rule, record))
        }
        Err(refused) => {
            refused.reasons.into_iter().for_each(|reason| review.note(rule, reason));
            review.problems.extend(refused.problems);
            None
        }
    }
}

fn unasked(retirer: &Retirer<'_>, rule: &Rule) -> Option<RuleHit> {
    let is_in_use = |tool: &str| retirer.tools.named(tool).is_some_and(Setup::is_in_use);
    let owner = rule.owners.iter().find(|owner| is_in_use(&owner.tool))?;
    let message = format!(
        "Whether {} ({}) covers `{}` is unknown. `goldsweep audit --run-commands` asks it.",
        owner.tool, owner.check, rule.id
    );
    let why = Evidence::new("The rule names it as an owner, and settings alone show nothing.");
    Some(hits::hit(rule, Strength::Unknown, message, vec![why]))
}

fn tested(rule: &Rule, record: Retirement) -> RuleHit {
    let (id, owner) = (&rule.id, record.successor.describe());
    let message = format!(
        "`{id}` is redundant (tested): {owner} covers it. Run `goldsweep retire {id} --run-commands`."
    );
    let evidence = record.evidence.iter().map(|remark| Evidence::new(&remark.text)).collect();
    hits::hit(rule, Strength::Tested, message, evidence).proposing(record)
}
