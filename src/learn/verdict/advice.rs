//! The verdict on a draft, and what to change next.

use super::facts::{Judged, Relation, Verdict};
use crate::rule::{DRAFT_DIR, Rule, Status};
use crate::session::Draft;
use crate::source::{path, words};

pub(super) fn of(judged: &Judged, draft: &Draft, rule: &Rule) -> (Verdict, Vec<String>) {
    let faults = faults(judged);
    let verdict = faults.first().map_or(Verdict::Ready, |fault| fault.0);
    let mut next: Vec<_> = faults.into_iter().map(|fault| fault.1).collect();
    if verdict == Verdict::Ready {
        next.extend(doubts(judged));
        next.extend(last_step(judged, draft, rule));
    }
    (verdict, next)
}

/// What keeps it from being ready, the gravest first.
fn faults(judged: &Judged) -> Vec<(Verdict, String)> {
    let Judged { examples, matches, .. } = judged;
    let mut all = Vec::new();
    for failure in &examples.failures {
        all.push((Verdict::Failing, format!("Line {}: {}", failure.line, failure.help)));
    }
    for overfit in judged.overfit.iter().filter(|overfit| !overfit.is_guess) {
        let step =
            "Generalise it as shown, or add a good example that the general rule would flag.";
        all.push((Verdict::Overfitted, format!("Line {}: {step}", overfit.line)));
    }
    if let Some(problem) = judged.problems.iter().find(|problem| problem.kind.fails_run()) {
        all.push((
            Verdict::Unchecked,
            format!("Mend what could not be checked: {}", problem.message),
        ));
    }
    if examples.bad == 0 {
        all.push((Verdict::Untested, "Add to `examples.bad` code that it must flag.".to_owned()));
    }
    if examples.good == 0 {
        let step = "Add to `examples.good` similar code that it must leave alone.";
        all.push((Verdict::Untested, step.to_owned()));
    }
    if matches.files_read == 0 && matches.count == 0 && !judged.is_for_diffs {
        let step = "Correct `files`, `exclude` or `language`: it reads no file here.";
        all.push((Verdict::Idle, step.to_owned()));
    }
    if let Some(wider) = judged.overlap.iter().find(|it| it.relation == Relation::CoveredBy) {
        all.push((
            Verdict::Redundant,
            format!("Drop it: `{}` reports all that it can find.", wider.rule),
        ));
    }
    all
}

/// What only its author can settle.
fn doubts(judged: &Judged) -> Vec<String> {
    let (matches, mut all) = (&judged.matches, Vec::new());
    if matches.count > 0 {
        all.push("Read the sample. If a match is no violation, add it to `examples.good` and narrow the rule.".to_owned());
    }
    if matches.in_foreign_code > 0 {
        let count = matches.in_foreign_code;
        all.push(format!("Add fixtures, vendored and generated code to `exclude`: they hold {count} of the matches."));
    }
    let folders = judged.history.iter().flat_map(|history| &history.possible_exceptions);
    if let Some((folder, count)) = folders.max_by_key(|folder| folder.1).filter(|it| *it.1 >= 3) {
        all.push(format!(
            "Decide whether it is meant for {folder}: {count} stay there, and none was fixed."
        ));
    }
    for overlap in &judged.overlap {
        let other = &overlap.rule;
        match overlap.relation {
            Relation::Covers => all.push(format!("Once it is active, `goldsweep retire {other}`.")),
            Relation::Shares if overlap.shared == matches.count => {
                all.push(format!(
                    "Consider extending `{other}`, which reports all of today's matches."
                ));
            }
            Relation::Shares | Relation::CoveredBy => {}
        }
    }
    all
}

fn last_step(judged: &Judged, draft: &Draft, rule: &Rule) -> Option<String> {
    let id = &rule.id;
    let is_found = draft.is_installed
        || rule.file.path.as_ref().is_some_and(|it| path::is_within(it, DRAFT_DIR));
    let file = words::shell_word(&judged.file);
    let command = format!(
        "`goldsweep promote {id}{}`",
        if is_found { String::new() } else { format!(" --rules {file}") }
    );
    let effect = match judged.matches.count {
        0 => String::new(),
        count => format!(", which baselines today's {}", words::count(count, "finding")),
    };
    Some(match (&draft.replaces, draft.status) {
        (Some(installed), _) => format!("Put it in place of {installed}, which has the same id."),
        (None, Status::Trial) => format!("Run {command}{effect}."),
        (None, _) if draft.is_installed => return None,
        (None, _) => format!("Set `status = \"trial\"`, then run {command}{effect}."),
    })
}
