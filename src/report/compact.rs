//! One line a finding, in the `path:line:column:` form that editors follow.

use std::io::{self, Write};

use super::{Report, level_text, notice_line, problem_line};
use crate::source::words::printable_line;

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.outcome.findings {
        let start = finding.location.start;
        let (path, level, message) =
            (printable_line(&finding.path), level_text(finding), printable_line(&finding.message));
        writeln!(
            out,
            "{path}:{}:{}: {level}[{}] {message}",
            start.line, start.column, finding.rule
        )?;
    }
    for problem in &report.outcome.problems {
        writeln!(out, "{}", problem_line(problem))?;
    }
    report
        .outcome
        .notices
        .iter()
        .try_for_each(|notice| writeln!(out, "{}", notice_line(notice)))?;
    super::verdicts::write(report, out)?;
    writeln!(out, "{}", report.summary_line())
}
