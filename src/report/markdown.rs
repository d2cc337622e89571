//! For a step summary or a comment.

use std::io::{self, Write};

use super::{Report, level_text};
use crate::source::words::printable_line;

/// A step summary may hold 1 MiB.
const MAX_TABLE_BYTES: usize = 250_000;

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let outcome = report.outcome;
    writeln!(out, "## goldsweep\n\n{}", report.summary_line())?;
    let location = |path: &str, line: usize| text(&format!("{}{path}:{line}", report.prefix));
    let mut findings: Vec<_> = outcome.findings.iter().collect();
    findings.sort_by_key(|finding| (finding.trial, std::cmp::Reverse(finding.severity)));
    let rows = findings.iter().map(|finding| {
        let evidence = finding.evidence.iter().map(|fact| format!("<br>{}", text(&fact.message)));
        let message = text(&finding.message) + &evidence.collect::<String>();
        [
            level_text(finding),
            format!("`{}`", finding.rule),
            location(&finding.path, finding.location.start.line),
            message,
        ]
    });
    table(out, "Findings", ["Severity", "Rule", "Place", "Message"], rows)?;
    let mut flagged: Vec<_> = findings.iter().filter_map(|finding| report.rule(finding)).collect();
    flagged.sort_by_key(|rule| &rule.id);
    flagged.dedup_by_key(|rule| &rule.id);
    let advice = flagged.iter().filter_map(|rule| {
        Some([format!("`{}`", rule.id), text(rule.repair.guidance.as_deref()?)])
    });
    table(out, "How to repair", ["Rule", "Repair"], advice.collect::<Vec<_>>().into_iter())?;
    let rows = outcome.verdicts.as_deref().unwrap_or_default().iter().map(|verdict| {
        let evidence: Vec<_> = verdict.evidence.iter().map(|fact| text(&fact.message)).collect();
        [format!("`{}`", verdict.rule), verdict.label(), evidence.join("<br>")]
    });
    table(out, "Rules", ["Rule", "Verdict", "Evidence"], rows)?;
    let notices = outcome.notices.iter();
    let rows = notices.map(|notice| {
        [notice.kind.to_owned(), location(&notice.path, notice.line), text(&notice.message)]
    });
    table(out, "For the reviewer", ["Kind", "Place", "Message"], rows)?;
    let mut problems: Vec<_> = outcome.problems.iter().collect();
    problems.sort_by_key(|problem| !problem.kind.fails_run());
    let rows = problems
        .iter()
        .map(|problem| [problem.kind.name().to_owned(), text(&super::problem_text(problem))]);
    table(out, "Not checked in full", ["Kind", "Problem"], rows)
}

fn table<const N: usize>(
    out: &mut dyn Write,
    title: &str,
    heads: [&str; N],
    mut rows: impl ExactSizeIterator<Item = [String; N]>,
) -> io::Result<()> {
    if rows.len() == 0 {
        return Ok(());
    }
    writeln!(out, "\n### {title}\n\n| {} |\n|{}", heads.join(" | "), "---|".repeat(N))?;
    let mut written = 0;
    while written < MAX_TABLE_BYTES
        && let Some(row) = rows.next()
    {
        let row = row.join(" | ");
        written += row.len();
        writeln!(out, "| {row} |")?;
    }
    match rows.len() {
        0 => Ok(()),
        left => writeln!(out, "\nAnd {left} more; `--format json` lists them all."),
    }
}

/// One line that a forge shows as it is: no markup, link, mention or reference to an issue.
pub(crate) fn text(raw: &str) -> String {
    let mut text = String::new();
    for c in printable_line(&raw.replace('\n', " ")).chars() {
        match c {
            '&' => text.push_str("&amp;"),
            '<' => text.push_str("&lt;"),
            '>' => text.push_str("&gt;"),
            '@' | '#' => text.extend([c, '\u{200b}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => text.extend(['\\', c]),
            _ => text.push(c),
        }
    }
    let breaks = [("://", ":\u{200b}//"), ("www.", "www\u{200b}."), ("GH-", "GH\u{200b}-")];
    breaks.iter().fold(text, |text, (from, to)| text.replace(from, to))
}
