//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use crate::finding::Severity;
use crate::source::short_hash;
use crate::tree::CONFIG_FILE;

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let entry = |name: &str, text: &str, id: &str, severity: &str, path: &str, line: usize| {
        // GitLab keeps one entry for each fingerprint, also across the reports of several roots.
        let id = match report.prefix {
            "" => id.to_owned(),
            prefix => short_hash(format!("{prefix}{id}"), 32),
        };
        json!({
            "check_name": name, "description": text, "fingerprint": id, "severity": severity,
            "location": {"path": format!("{}{path}", report.prefix), "lines": {"begin": line}},
        })
    };
    let id_of = |text: String| short_hash(text, 32);
    let findings = report.outcome.findings.iter().map(|finding| {
        let severity = match finding.severity {
            Severity::Error if !finding.trial => "major",
            Severity::Warning if !finding.trial => "minor",
            _ => "info",
        };
        entry(
            &finding.rule,
            &finding.message,
            &finding.fingerprint,
            severity,
            &finding.path,
            finding.location.start.line,
        )
    });
    let problems = report.outcome.problems.iter().map(|problem| {
        let severity = if problem.kind.fails_run() { "blocker" } else { "info" };
        let (text, path) =
            (super::problem_text(problem), problem.path.as_deref().unwrap_or(CONFIG_FILE));
        entry(
            &format!("problem/{}", problem.kind.name()),
            &text,
            &id_of(text.clone()),
            severity,
            path,
            1,
        )
    });
    let notices = report.outcome.notices.iter().map(|notice| {
        let (name, id) = (format!("review/{}", notice.kind), id_of(super::notice_line(notice)));
        entry(&name, &notice.message, &id, "info", &notice.path, notice.line)
    });
    let entries: Vec<Value> = findings.chain(problems).chain(notices).collect();
    serde_json::to_writer_pretty(&mut *out, &entries)?;
    writeln!(out)
}
