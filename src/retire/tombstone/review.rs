//! Tells of the retired rules whose owner has changed, or no longer covers them.

use crate::finding::{Evidence, Severity, Strength};
use crate::health::{Context, RuleHit, line_of};
use crate::matcher::{Hit, Identity};
use crate::retire::owner::{self, NOT_IN_CI};
use crate::retire::retirer::by_tool;
use crate::rule::{Retirement, Rule, Successor};
use crate::source::{path, words};

pub(crate) const CHECK: &str = "owner-lost";
const MAX_FILES_NAMED: usize = 3;
const MAX_VIOLATIONS_SHOWN: usize = 20;
const LOST: &str = "lost";

pub(crate) fn review(context: &Context<'_>) -> Vec<RuleHit> {
    let retired = context.set.rules.iter().filter(|rule| context.is_wanted(rule));
    retired.filter_map(|rule| review_one(context, rule, rule.tombstone()?)).collect()
}

fn review_one(context: &Context<'_>, rule: &Rule, record: &Retirement) -> Option<RuleHit> {
    let (id, date, owner) = (&rule.id, record.date, record.successor.describe());
    let collector = context.collector;
    let may_ask =
        context.is_audit && collector.runs_commands && collector.shows(context.set, CHECK, rule);
    let answer =
        record.successor.tool().filter(|_| may_ask).map(|tool| by_tool(context, rule, Some(tool)));
    if let Some(Err(refused)) = &answer {
        refused.problems.iter().for_each(|problem| context.problem(problem.clone()));
    }
    let (mut evidence, mut ceiling) = (record.lost.clone(), None);
    let lacks_ci = |record: &Retirement| record.evidence.iter().any(|it| it.contains(NOT_IN_CI));
    let (state, message) = match answer {
        Some(Ok(new)) if record.lost.is_empty() => {
            collector.remark(rule, "This run proved it again.".to_owned());
            let warnings = new
                .evidence
                .into_iter()
                .filter(|it| it.starts_with("Warning") && !record.evidence.contains(it));
            warnings.for_each(|it| collector.remark(rule, it));
            return None;
        }
        Some(Ok(new)) if lacks_ci(&new) && !lacks_ci(record) => {
            let warnings = new.evidence.into_iter().filter(|it| it.contains(NOT_IN_CI));
            evidence.extend(warnings.map(Evidence::new));
            let message = format!(
                "CI no longer runs {owner} as a blocking step on all the files of `{id}`, retired on {date}, so the rule runs again. Restore the step, or set the rule's `status` to \"active\"."
            );
            ("unrun", message)
        }
        Some(Ok(new)) => {
            let has_warning = new.evidence.iter().any(|it| it.starts_with("Warning"));
            ceiling = (!has_warning).then_some(Severity::Note);
            evidence.extend(new.evidence.into_iter().map(Evidence::new));
            let renew = format!("`goldsweep retire {id} --run-commands` renews the record");
            (
                "proved",
                format!(
                    "{owner} has changed since `{id}` was retired on {date}, and this run proved it again. {renew}."
                ),
            )
        }
        Some(Err(refused)) if refused.problems.is_empty() => {
            evidence.extend(refused.reasons.into_iter().map(Evidence::new));
            let help = if record.lost.is_empty() { " Set its `status` to \"active\"." } else { "" };
            let files = uncovered(context, rule, record);
            let mut live = context.findings_of(rule);
            live.retain(|it| files.contains(&it.path.as_str()));
            evidence.extend(live.iter().take(MAX_VIOLATIONS_SHOWN).map(|it| Evidence {
                message: it.message.clone(),
                path: Some(it.path.to_string()),
                line: Some(it.location.start.line),
            }));
            let found = live.first().map_or_else(String::new, |first| {
                let (count, line) =
                    (words::count(live.len(), "violation"), first.location.start.line);
                format!(" The rule finds {count} there, starting at {}:{line}.", first.path)
            });
            (
                LOST,
                format!(
                    "The loss is confirmed: {owner} no longer covers `{id}`, retired on {date}, in {}.{found}{help}",
                    listed(&files)
                ),
            )
        }
        _ if record.lost.is_empty() => return None,
        _ => {
            let what =
                if context.gate.options.changed.is_some() { "This change" } else { "A change" };
            let message = format!(
                "{what} touched {owner}, the owner of `{id}`, retired on {date}: {} may be unguarded, so the rule runs again.",
                listed(&unguarded(context, rule, record))
            );
            ("changed", message)
        }
    };
    let hit = Hit {
        message: Some(message),
        identity: Identity::Text(format!("{id} {date} {state}")),
        ceiling,
        evidence,
        ..Hit::at(line_of(rule, "status"))
    };
    Some(RuleHit {
        strength: (state == LOST).then_some(Strength::Proved),
        ..RuleHit::on(rule, hit)
    })
}

/// The files in which the tool is shown to have stopped; all of them if it falls short another way.
fn uncovered<'a>(context: &Context<'a>, rule: &Rule, record: &Retirement) -> Vec<&'a str> {
    let all = super::files_of(context.set, context.tree, rule, context.gate.today);
    let Successor::Tool { name, checks } = &record.successor else { return all };
    let setup = context.setups().iter().find(|it| it.tool.name.eq_ignore_ascii_case(name));
    let files = setup.and_then(|setup| owner::uncovered(context, setup, rule, &all, checks));
    files.filter(|it| !it.is_empty()).unwrap_or(all)
}

/// The rule's files below the settings that changed; else all of them.
fn unguarded<'a>(context: &Context<'a>, rule: &Rule, record: &Retirement) -> Vec<&'a str> {
    let all = super::files_of(context.set, context.tree, rule, context.gate.today);
    let holds_some = |folder: &&str| all.iter().any(|file| path::is_within(file, folder));
    let folders =
        record.lost.iter().map(|it| it.path.as_deref().map(path::parent).filter(holds_some));
    let folders = folders
        .collect::<Option<Vec<_>>>()
        .filter(|it| !it.is_empty() && matches!(record.successor, Successor::Tool { .. }));
    let is_below = |file: &&str| {
        folders.as_ref().is_none_or(|all| all.iter().any(|it| path::is_within(file, it)))
    };
    all.iter().copied().filter(is_below).collect()
}

fn listed(files: &[&str]) -> String {
    let more = if files.len() > MAX_FILES_NAMED { ", …" } else { "" };
    match &files[..files.len().min(MAX_FILES_NAMED)] {
        [] => "new files in its scope".to_owned(),
        first => format!("{} ({}{more})", words::count(files.len(), "file"), first.join(", ")),
    }
}

/// What the record says of a rule that rests.
pub(crate) fn epitaph(rule: &Rule) -> Vec<Evidence> {
    let Some(record) = rule.tombstone() else {
        return vec![Evidence::new("Its file records no owner, so nothing keeps watch.")];
    };
    let first = match &record.successor {
        Successor::Obsolete(reason) => format!("Retired on {} as obsolete: {reason}", record.date),
        successor => format!("Retired on {} to {}.", record.date, successor.describe()),
    };
    let lines = [&first].into_iter().chain(&record.evidence);
    lines.map(|it| Evidence::new(crate::source::secrets::mask(it))).collect()
}
