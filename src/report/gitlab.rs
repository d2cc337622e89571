//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use crate::finding::Severity;
use crate::source::short_hash;
use crate::tree::CONFIG_FILE;

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let entry = |name: &str, text: &str, id: &str, severity: &str, path: &str, line: usize| {
        json!({
            "check_name": name, "description": text, "fingerprint": id, "severity": severity,
            "location": {"path": format!("{}{path}", report.prefix), "lines": {"begin": line}},
        })
    };
    let id_of = |text: String| short_hash(text, 32);
    let findings = report.outcome.findings.iter().map(|it| {
        let severity = match it.severity {
            Severity::Error if !it.trial => "major",
            Severity::Warning if !it.trial => "minor",
            _ => "info",
        };
        entry(&it.rule, &it.message, &it.fingerprint, severity, &it.path, it.location.start.line)
    });
    let problems = report.outcome.problems.iter().map(|it| {
        let severity = if it.kind.fails_run() { "blocker" } else { "info" };
        let (text, path) = (super::problem_text(it), it.path.as_deref().unwrap_or(CONFIG_FILE));
        entry(
            &format!("problem/{}", it.kind.name()),
            &text,
            &id_of(text.clone()),
            severity,
            path,
            1,
        )
    });
    let notices = report.outcome.notices.iter().map(|it| {
        let (name, id) = (format!("review/{}", it.kind), id_of(super::notice_line(it)));
        entry(&name, &it.message, &id, "info", &it.path, it.line)
    });
    let entries: Vec<Value> = findings.chain(problems).chain(notices).collect();
    serde_json::to_writer_pretty(&mut *out, &entries)?;
    writeln!(out)
}
