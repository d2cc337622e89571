//! Tells of the retired rules whose owner has changed, or no longer covers them.

use crate::finding::{Evidence, Severity, Strength};
use crate::health::{Context, Review, RuleHit, line_of};
use crate::matcher::{Hit, Identity};
use crate::retire::collector::Purpose;
use crate::retire::owner;
use crate::retire::retirer::Retirer;
use crate::rule::{Backstop, Remark, RemarkKind, Retirement, Rule, Successor};
use crate::source::{path, words};

pub(crate) const CHECK: &str = "owner-lost";
const MAX_FILES_NAMED: usize = 3;
const MAX_VIOLATIONS_SHOWN: usize = 20;

/// What has become of an owner. These names are part of a finding's identity, and never change.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
enum State {
    #[strum(to_string = "changed")]
    Changed,
    #[strum(to_string = "proved")]
    TestedAgain,
    /// As its record already says.
    #[strum(to_string = "proved")]
    NeverInCi,
    #[strum(to_string = "let through")]
    LetThrough,
    #[strum(to_string = "unrun")]
    NotInCi,
    #[strum(to_string = "lost")]
    Lost,
}

pub(in crate::retire) fn review(retirer: &Retirer<'_>, purpose: Purpose<'_>) -> Review {
    let (context, mut review) = (&retirer.context, Review::default());
    for rule in context.set.rules.iter().filter(|rule| context.is_wanted(rule)) {
        if let Some(record) = rule.tombstone() {
            review.problems.extend(record.problems.iter().cloned());
            let may_ask = context.is_audit
                && record.word.is_none()
                && retirer.runs_commands
                && purpose.shows(context.set, CHECK, rule);
            let hit = review_one(retirer, rule, record, may_ask, &mut review);
            review.hits.extend(hit);
        }
    }
    review
}

/// `review` gains the notes and the problems.
fn review_one(
    retirer: &Retirer<'_>,
    rule: &Rule,
    record: &Retirement,
    may_ask: bool,
    review: &mut Review,
) -> Option<RuleHit> {
    let (id, date, owner) = (&rule.id, record.date, record.successor.describe());
    let context = &retirer.context;
    let answer =
        record.successor.tool().filter(|_| may_ask).map(|tool| retirer.by_tool(rule, Some(tool)));
    if let Some(Err(refused)) = &answer {
        review.problems.extend(refused.problems.iter().cloned());
    }
    let is_not_in_ci = |remark: &Remark| remark.kind == RemarkKind::NotInCi;
    let (mut evidence, mut ceiling) = (record.lost.clone(), None);
    let (state, message) = match answer {
        Some(Ok(_)) if record.lost.is_empty() => {
            review.note(rule, "This run tested it again.");
            return None;
        }
        Some(Err(refused)) if refused.lacks_step && !refused.is_inconclusive => {
            evidence.extend(refused.reasons.into_iter().map(Evidence::new));
            let was_absent = record.evidence.iter().any(is_not_in_ci);
            let (state, verb) = if was_absent {
                (State::NeverInCi, "does not run")
            } else {
                (State::NotInCi, "no longer runs")
            };
            let message = format!(
                "CI {verb} {owner} as a blocking step on all the files of `{id}`, retired on {date}. Make it do so, or set the rule's `status` to \"active\"."
            );
            (state, message)
        }
        Some(Ok(new)) if record.backstop != Backstop::Tripped => {
            ceiling = Some(Severity::Note);
            evidence.extend(new.evidence.into_iter().map(|remark| Evidence::new(remark.text)));
            let message = format!(
                "{owner} has changed since `{id}` was retired on {date}, and this run tested it again. `goldsweep retire {id} --run-commands` renews the record."
            );
            (State::TestedAgain, message)
        }
        Some(Err(refused)) if !refused.is_inconclusive => {
            evidence.extend(refused.reasons.into_iter().map(Evidence::new));
            let help = if record.lost.is_empty() { " Set its `status` to \"active\"." } else { "" };
            let files = uncovered(retirer, rule, record);
            let mut live = context.findings_of(rule);
            live.retain(|finding| files.contains(&finding.path.as_str()));
            evidence.extend(live.iter().take(MAX_VIOLATIONS_SHOWN).map(|finding| Evidence {
                message: finding.message.clone(),
                path: Some(finding.path.to_string()),
                line: Some(finding.location.start.line),
            }));
            let found = live.first().map_or_else(String::new, |first| {
                let (count, line) =
                    (words::count(live.len(), "violation"), first.location.start.line);
                format!(" The rule finds {count} there, starting at {}:{line}.", first.path)
            });
            (
                State::Lost,
                format!(
                    "The loss is confirmed: {owner} no longer covers `{id}`, retired on {date}, in {}.{found}{help}",
                    listed(&files)
                ),
            )
        }
        _ if record.lost.is_empty() => return None,
        _ if record.backstop == Backstop::Tripped => {
            let first = record.lost.first()?;
            let (file, line) = first.path.as_ref().zip(first.line)?;
            let message = format!(
                "{owner}, the owner of `{id}`, retired on {date}, let a violation through at {file}:{line}, so the rule runs again. Make the owner catch it, or set the rule's `status` to \"active\"."
            );
            (State::LetThrough, message)
        }
        _ => {
            let what =
                if context.gate.options.changed.is_some() { "This change" } else { "A change" };
            let message = format!(
                "{what} touched {owner}, the owner of `{id}`, retired on {date}: {} may be unguarded, so the rule runs again.",
                listed(&unguarded(context, rule, record))
            );
            (State::Changed, message)
        }
    };
    let hit = Hit {
        message: Some(message),
        identity: Identity::Text(format!("{id} {date} {state}")),
        ceiling,
        evidence,
        ..Hit::at(line_of(rule, "status"))
    };
    Some(RuleHit::on(rule, hit).with_strength((state == State::Lost).then_some(Strength::Tested)))
}

/// The files in which the tool is shown to have stopped; all of them if it falls short another way.
fn uncovered<'a>(retirer: &Retirer<'a>, rule: &Rule, record: &Retirement) -> Vec<&'a str> {
    let Retirer { context, tools, .. } = retirer;
    let all = context.files_of(rule);
    let Successor::Tool { name, checks } = &record.successor else { return all };
    let files = tools
        .named(name)
        .and_then(|setup| owner::uncovered(context, tools, setup, rule, &all, checks));
    files.filter(|files| !files.is_empty()).unwrap_or(all)
}

/// The rule's files below the settings that changed; else all of them.
fn unguarded<'a>(context: &Context<'a>, rule: &Rule, record: &Retirement) -> Vec<&'a str> {
    let all = context.files_of(rule);
    let holds_some = |folder: &&str| all.iter().any(|file| path::is_within(file, folder));
    let folders = record
        .lost
        .iter()
        .map(|change| change.path.as_deref().map(path::parent).filter(holds_some));
    let folders = folders.collect::<Option<Vec<_>>>().filter(|folders| {
        !folders.is_empty() && matches!(record.successor, Successor::Tool { .. })
    });
    let is_below = |file: &&str| {
        folders.as_ref().is_none_or(|all| all.iter().any(|folder| path::is_within(file, folder)))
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

/// What the record says of a retired rule.
pub(crate) fn describe_record(rule: &Rule) -> Vec<Evidence> {
    let Some(record) = rule.tombstone() else {
        return vec![Evidence::new("Its file records no owner, so nothing keeps watch.")];
    };
    let word = record.word.as_ref().map(|reason| {
        format!(
            "Retired on {} to {}, on someone's word: {reason}",
            record.date,
            record.successor.describe()
        )
    });
    let first = match &record.successor {
        Successor::Obsolete(reason) => format!("Retired on {} as obsolete: {reason}", record.date),
        successor => word
            .unwrap_or_else(|| format!("Retired on {} to {}.", record.date, successor.describe())),
    };
    let lines = [&first].into_iter().chain(record.evidence.iter().map(|remark| &remark.text));
    lines.map(Evidence::new).collect()
}
