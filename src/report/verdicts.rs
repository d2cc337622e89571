//! An audit's verdicts, for the formats that people read.

use std::io::{self, Write};

use super::Report;
use crate::source::words::printable_line;

/// A line for each rule. The evidence of a verdict that has findings stands with those.
pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let Some(verdicts) = &report.outcome.verdicts else { return Ok(()) };
    if verdicts.is_empty() {
        return writeln!(out, "There is no verdict on a rule of this repository.");
    }
    let id_width = verdicts.iter().map(|verdict| verdict.rule.chars().count()).max().unwrap_or(0);
    let label_width = verdicts.iter().map(|verdict| verdict.label().len()).max().unwrap_or(0);
    for verdict in verdicts {
        let (id, label) = (&verdict.rule, verdict.label());
        let why = verdict.evidence.first().map_or("", |evidence| &evidence.message);
        let line = format!("{id:id_width$}  {label:label_width$}  {why}");
        writeln!(out, "{}", printable_line(line.trim_end()))?;
    }
    Ok(())
}
