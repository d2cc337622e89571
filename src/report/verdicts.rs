//! An audit's verdicts, for the formats that people read.

use std::collections::HashSet;
use std::io::{self, Write};

use super::Report;
use crate::finding::Verdict;
use crate::source::words::printable_line;

/// A line for each rule. The evidence of a verdict that has findings stands with those.
pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let Some(verdicts) = &report.outcome.verdicts else { return Ok(()) };
    if verdicts.is_empty() {
        let why = match report.rules.rules.iter().any(|rule| !rule.file.is_built_in) {
            true => "None of this repository's own rules was selected",
            false => "This repository has no rules of its own",
        };
        return writeln!(out, "{why}, so there are no verdicts.");
    }
    let id_width = verdicts.iter().map(|verdict| verdict.rule.chars().count()).max().unwrap_or(0);
    let label_width = verdicts.iter().map(|verdict| verdict.label().len()).max().unwrap_or(0);
    let findings: HashSet<_> = (report.outcome.findings.iter())
        .map(|it| ((it.path.as_str(), it.location.start.line), it.message.as_str()))
        .collect();
    for verdict in verdicts {
        let (id, label) = (&verdict.rule, verdict.label());
        let mut shown = verdict.evidence.iter().filter_map(|evidence| {
            let place = (evidence.path.as_deref()?, evidence.line?);
            findings.contains(&(place, evidence.message.as_str())).then_some(place)
        });
        let first = shown.next().filter(|_| verdict.verdict != Verdict::FAILING);
        let why = match (first, shown.count()) {
            (Some((path, line)), 0) => format!("See the finding at {path}:{line}."),
            (Some((path, line)), more) => {
                format!("See the finding at {path}:{line}, and {more} more.")
            }
            (None, _) => verdict.evidence.first().map(|it| it.message.clone()).unwrap_or_default(),
        };
        let line = format!("{id:id_width$}  {label:label_width$}  {why}");
        writeln!(out, "{}", printable_line(line.trim_end()))?;
    }
    Ok(())
}
