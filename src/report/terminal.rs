//! The default format: each finding with its excerpt, why it matters and how to repair it.

use std::io::{self, Write};

use super::diagnostic::{Diagnostic, Excerpt, Style};
use super::{Report, level_text, notice_line, problem_line};
use crate::finding::{Finding, Problem};
use crate::source::{Source, words};

/// How many problems of one harmless kind are spelt out; `--format compact` lists them all.
const MAX_HARMLESS_PROBLEMS: usize = 5;

pub(super) fn write(report: &Report<'_>, style: Style, out: &mut dyn Write) -> io::Result<()> {
    for same_file in report.outcome.findings.chunk_by(|a, b| a.path == b.path) {
        let source = report.source(&same_file[0].path);
        for finding in same_file {
            writeln!(out, "{}", diagnostic(report, finding, source.as_ref()).render(style))?;
        }
    }
    let mut problems: Vec<&Problem> = report.outcome.problems.iter().collect();
    problems.sort_by_key(|problem| std::cmp::Reverse(problem.kind));
    for same_kind in problems.chunk_by(|a, b| a.kind == b.kind) {
        let kind = same_kind[0].kind;
        let shown = if kind.fails_run() {
            same_kind.len()
        } else {
            same_kind.len().min(MAX_HARMLESS_PROBLEMS)
        };
        for problem in &same_kind[..shown] {
            writeln!(out, "{}", problem_line(problem))?;
        }
        if shown < same_kind.len() {
            writeln!(
                out,
                "problem[{}] and {} more; `--format compact` lists them all",
                kind.name(),
                same_kind.len() - shown
            )?;
        }
    }
    report
        .outcome
        .notices
        .iter()
        .try_for_each(|notice| writeln!(out, "{}", notice_line(notice)))?;
    super::verdicts::write(report, out)?;
    writeln!(out, "{}", report.summary_line())
}

fn diagnostic(report: &Report<'_>, finding: &Finding, source: Option<&Source>) -> Diagnostic {
    let rule = report.rule(finding);
    let mut help = Vec::new();
    for evidence in &finding.evidence {
        let line = evidence.line.map(|line| format!(":{line}")).unwrap_or_default();
        let location =
            evidence.path.as_ref().map(|path| format!(" ({path}{line})")).unwrap_or_default();
        help.push(format!("Evidence: {}{location}", evidence.message));
    }
    help.extend(
        rule.and_then(|rule| rule.rationale.as_deref())
            .map(|why| format!("Why: {}", words::one_line(why, 600))),
    );
    help.extend(
        rule.and_then(|rule| rule.repair.guidance.as_deref())
            .map(|how| format!("Repair: {}", words::one_line(how, 600))),
    );
    if let Some([edit]) = finding.repair.as_ref().map(|repair| &repair.edits[..]) {
        help.push(match words::one_line(&edit.text, 160) {
            text if text.is_empty() => "Suggested: remove it".to_owned(),
            text => format!("Suggested: {text}"),
        });
    }
    help.extend(
        finding
            .repair
            .iter()
            .flat_map(|repair| &repair.needs)
            .map(|need| format!("It needs {need}.")),
    );
    let excerpt = source
        .filter(|_| finding.location.span != (0..0))
        .map(|source| Excerpt::new(&finding.path, source, finding.location.span.clone()));
    let location = if excerpt.is_none() { format!(" {}", finding.path) } else { String::new() };
    Diagnostic {
        severity: finding.severity,
        heading: format!("{}[{}]{location}", level_text(finding), finding.rule),
        message: finding.message.clone(),
        excerpt,
        help,
    }
}
