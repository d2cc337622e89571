//! The verdict on a draft, in a few lines.

use super::facts::{History, Judged, Matches, Overlap, Relation};
use crate::source::words::{self, count};

const MAX_LISTED: usize = 5;

pub(crate) fn text(judged: &Judged) -> String {
    let Judged { examples, matches, .. } = judged;
    let mut lines = vec![format!("{}: {}", judged.rule, judged.verdict)];
    let (bad, good, failed) = (examples.bad, examples.good, examples.failures.len());
    lines.push(format!("Examples: {bad} bad, {good} good; {failed} failed."));
    for failure in examples.failures.iter().take(MAX_LISTED) {
        lines.push(format!("  line {}, {}: {}", failure.line, failure.verdict, failure.message));
        lines.push(format!("    {}", failure.code));
    }
    lines.push(format!("Matches: {}", of_matches(matches)));
    lines.extend(matches.sample.iter().map(|it| format!("  {}:{}  {}", it.path, it.line, it.code)));
    lines.extend(matches.declined_repair.iter().map(|why| format!("  {why}")));
    let history = judged.history.as_ref().map_or("there are no commits.".to_owned(), of_history);
    lines.push(format!("History: {history}"));
    lines.push(format!("Overfit:{}", if judged.overfit.is_empty() { " none found." } else { "" }));
    for overfit in judged.overfit.iter().take(MAX_LISTED) {
        let guess = if overfit.is_guess { " (a guess)" } else { "" };
        lines.push(format!("  line {}{guess}: {}", overfit.line, overfit.message));
        lines.extend(overfit.evidence.iter().map(|it| match (&it.path, it.line) {
            (Some(path), Some(line)) => format!("    {path}:{line}  {}", it.message),
            (Some(path), None) => format!("    {path}  {}", it.message),
            (None, _) => format!("    {}", it.message),
        }));
    }
    let overlap: Vec<_> = judged.overlap.iter().take(MAX_LISTED).map(of_overlap).collect();
    lines.push(format!(
        "Overlap: {}.",
        if overlap.is_empty() { "none found".to_owned() } else { overlap.join("; ") }
    ));
    lines.push(format!("Next:{}", if judged.next.is_empty() { " nothing." } else { "" }));
    lines.extend(judged.next.iter().take(2 * MAX_LISTED).map(|step| format!("  - {step}")));
    lines.iter().map(|line| words::printable_line(line) + "\n").collect()
}

fn of_matches(matches: &Matches) -> String {
    let read = count(matches.files_read, "file");
    if matches.count == 0 {
        return format!("none in {read}.");
    }
    let parts = [(matches.in_tests, "in tests"), (matches.repairable, "with a repair")];
    let parts =
        parts.iter().filter(|part| part.0 > 0).map(|(count, what)| format!("; {count} {what}"));
    format!("{} in {} of {read}{}.", matches.count, matches.files, parts.collect::<String>())
}

fn of_history(history: &History) -> String {
    let History { introduced, fixed, .. } = history;
    let sampled = match history.commits_scanned {
        scanned if scanned < history.commits => format!(" ({scanned} sampled)"),
        _ => String::new(),
    };
    format!(
        "{introduced} introduced and {fixed} fixed in the last {}{sampled}.",
        count(history.commits, "commit")
    )
}

fn of_overlap(Overlap { rule, relation, shared }: &Overlap) -> String {
    match relation {
        Relation::CoveredBy => format!("`{rule}` covers it (proved)"),
        Relation::Covers => format!("it covers `{rule}` (proved)"),
        Relation::Shares => format!("`{rule}` also reports {shared} of the matches"),
    }
}
