//! `--format json`, version 1. Fields may be added; none changes or goes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::Report;
use crate::finding::{self, Evidence, Notice, Safety, Severity};
use crate::source::{Position, RelPath};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(serialize_with = "write_findings")]
    findings: &'a [finding::Finding],
    #[serde(serialize_with = "write_problems")]
    problems: &'a [finding::Problem],
    review: &'a [Notice],
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<&'a [finding::Verdict]>,
    summary: BTreeMap<&'a str, usize>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    trial: bool,
    message: &'a str,
    path: &'a RelPath,
    start: Position,
    end: Position,
    fingerprint: &'a str,
    evidence: &'a [Evidence],
    repair: Option<Repair<'a>>,
}

#[derive(Serialize)]
struct Repair<'a> {
    safety: Safety,
    edits: Vec<Edit<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<OtherFile<'a>>,
}

/// A file that the repair deletes, or another that it edits.
#[derive(Serialize)]
struct OtherFile<'a> {
    path: RelPath,
    deleted: bool,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    start: Position,
    end: Position,
    text: &'a str,
}

#[derive(Serialize)]
struct Problem<'a> {
    path: Option<&'a RelPath>,
    kind: &'a str,
    message: &'a str,
}

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let outcome = report.outcome;
    let mut summary = outcome.summary.clone();
    summary.extend([
        ("findings", outcome.findings.len()),
        ("errors", report.count(Severity::Error)),
        ("warnings", report.count(Severity::Warning)),
        ("notes", report.count(Severity::Note)),
        ("problems", outcome.problems.len()),
    ]);
    let document = Document {
        version: 1,
        findings: &outcome.findings,
        problems: &outcome.problems,
        review: &outcome.notices,
        rules: outcome.verdicts.as_deref(),
        summary,
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

/// For `serialize_with`: problems as every JSON document has them.
pub(crate) fn write_problems<S: Serializer>(
    problems: &[finding::Problem],
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(problems.iter().map(|problem| Problem {
        path: problem.path.as_ref(),
        kind: problem.kind.name(),
        message: &problem.message,
    }))
}

/// For `serialize_with`: findings as every JSON document has them.
pub(crate) fn write_findings<S: Serializer>(
    findings: &[finding::Finding],
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(findings.iter().map(convert))
}

fn convert(finding: &finding::Finding) -> Finding<'_> {
    Finding {
        rule: &finding.rule,
        severity: finding.severity,
        trial: finding.trial,
        message: &finding.message,
        path: &finding.path,
        start: finding.location.start,
        end: finding.location.end,
        fingerprint: &finding.fingerprint,
        evidence: &finding.evidence,
        repair: repair(finding),
    }
}

fn repair(finding: &finding::Finding) -> Option<Repair<'_>> {
    let mut repair =
        Repair { safety: finding.repair.as_ref()?.safety, edits: Vec::new(), files: Vec::new() };
    for (path, part) in finding.whole_repair()? {
        let edits = part.edits.iter().map(|edit| Edit {
            start: edit.location.start,
            end: edit.location.end,
            text: &edit.text,
        });
        match part.deletes.is_some() {
            false if path == finding.path => repair.edits.extend(edits),
            deleted => repair.files.push(OtherFile { path, deleted, edits: edits.collect() }),
        }
    }
    Some(repair)
}
