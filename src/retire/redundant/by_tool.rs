//! What is said of a rule that a linter or the build may own.

use super::{CHECK, flag};
use crate::finding::{Evidence, Strength};
use crate::health::{Context, RuleHit};
use crate::retire::owner::Setup;
use crate::retire::retirer;
use crate::rule::{Retirement, Rule};

pub(super) fn review(context: &Context<'_>, rule: &Rule) -> Option<RuleHit> {
    let collector = context.collector;
    if rule.tombstone().is_some() || !collector.shows(context.set, CHECK, rule) {
        return None;
    }
    if collector.runs_commands {
        let answer = retirer::by_tool(context, rule, None).map_err(|refused| {
            refused.reasons.into_iter().for_each(|reason| collector.remark(rule, reason));
            refused.problems.into_iter().for_each(|problem| context.problem(problem));
        });
        return Some(proved(context, rule, answer.ok()?));
    }
    if let Some(proposing) = &collector.proposing {
        let (successor, evidence) = proposing.claims.get(&rule.id)?.clone();
        let setup = setup_of(context, successor.tool()?)?;
        return Some(proved(
            context,
            rule,
            retirer::to_tool(context, setup, rule, successor, evidence),
        ));
    }
    let owner =
        rule.owners.iter().find(|it| setup_of(context, &it.tool).is_some_and(Setup::is_in_use))?;
    let message = format!(
        "Whether {} ({}) covers `{}` is unknown. `goldsweep audit --run-commands` asks it.",
        owner.tool, owner.check, rule.id
    );
    let why = Evidence::new("The rule names it as an owner, and settings are no proof.");
    Some(flag(rule, Strength::Unknown, message, vec![why]))
}

fn setup_of<'c>(context: &'c Context<'_>, tool: &str) -> Option<&'c Setup> {
    context.setups().iter().find(|it| it.tool.name.eq_ignore_ascii_case(tool))
}

fn proved(context: &Context<'_>, rule: &Rule, record: Retirement) -> RuleHit {
    let (id, owner) = (&rule.id, record.successor.describe());
    let message = format!(
        "`{id}` is redundant (proved): {owner} covers it. Run `goldsweep retire {id} --run-commands`."
    );
    let evidence = record.evidence.iter().map(Evidence::new).collect();
    if let Some(proposing) = &context.collector.proposing {
        proposing.note(rule, record);
    }
    flag(rule, Strength::Proved, message, evidence)
}
