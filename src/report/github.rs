//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::Report;
use crate::finding::{Finding, Severity};
use crate::source::words::printable;

const MAX_MESSAGE_CHARS: usize = 4000;

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let file = |path: &str| format!("file={},", property(&format!("{}{path}", report.prefix)));
    // GitHub shows ten annotations of each level, so what left the job undone goes first.
    let (grave, harmless): (Vec<_>, Vec<_>) =
        report.outcome.problems.iter().partition(|problem| problem.kind.fails_run());
    let annotate = |out: &mut dyn Write, level: &str, problem: &crate::finding::Problem| {
        let location = problem.path.as_deref().map(file).unwrap_or_default();
        let text = data(&super::problem_text(problem));
        writeln!(out, "::{level} {location}title={}::{text}", problem.kind.name())
    };
    grave.iter().try_for_each(|problem| annotate(out, "error", problem))?;
    for finding in &report.outcome.findings {
        let level = match finding.severity {
            Severity::Error if !finding.trial => "error",
            Severity::Warning if !finding.trial => "warning",
            _ => "notice",
        };
        let (start, end) = (finding.location.start, finding.location.end);
        let mut location =
            format!("{}line={},endLine={},", file(&finding.path), start.line, end.line);
        if start.line == end.line {
            location.push_str(&format!("col={},endColumn={},", start.column, end.column));
        }
        let (title, text) = (property(&finding.rule), data(&text_of(report, finding)));
        writeln!(out, "::{level} {location}title={title}::{text}")?;
    }
    for notice in &report.outcome.notices {
        let (location, text) = (file(&notice.path), data(&notice.message));
        writeln!(out, "::notice {location}line={},title={}::{text}", notice.line, notice.kind)?;
    }
    harmless.iter().try_for_each(|problem| annotate(out, "notice", problem))?;
    writeln!(out, "{}", report.summary_line())
}

/// The log shows a message without its properties, so the place is said again.
fn text_of(report: &Report<'_>, finding: &Finding) -> String {
    let (path, line) = (&finding.path, finding.location.start.line);
    format!("{}{path}:{line}: {}", report.prefix, report.full_text(finding))
}

fn data(text: &str) -> String {
    let text: String = printable(text).chars().take(MAX_MESSAGE_CHARS).collect();
    text.replace('%', "%25").replace('\n', "%0A").replace("##[", "##\u{200b}[")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
