//! One file per output format.

mod agent;
mod compact;
pub(crate) mod diagnostic;
mod github;
mod gitlab;
mod groups;
pub(crate) mod json;
mod junit;
mod line_hash;
pub(crate) mod markdown;
pub(crate) mod overview;
pub(crate) mod quality;
mod sarif;
pub(crate) mod stats;
pub(crate) mod terminal;
mod verdicts;

use std::io::{self, Write};

use rayon::prelude::*;

use crate::finding::{Finding, Notice, Problem, Severity};
use crate::rule::{Rule, RuleSet};
use crate::scan::Outcome;
use crate::source::{RelPath, Source, secrets, words};
use crate::tree::{Entry, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ReportFormat {
    /// For people: findings by rule, with excerpts and advice
    #[value(aliases = ["text", "human", "full"])]
    Terminal,
    /// One line for each finding
    #[value(aliases = ["short", "concise"])]
    Compact,
    /// One JSON document
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations and a step summary, for GitHub Actions
    Github,
    /// A Code Quality report, for GitLab
    Gitlab,
    /// JUnit XML
    Junit,
    /// Tables, for a comment or a summary
    Markdown,
    /// Terse, with repair guidance, for a coding agent
    Agent,
}

/// A finished run, with all that any format needs to show it.
pub(crate) struct Report<'a> {
    pub(crate) outcome: &'a Outcome,
    pub(crate) rules: &'a RuleSet,
    pub(crate) tree: &'a Tree,
    /// The root's path inside its repository: empty, or ending in `/`.
    pub(crate) prefix: &'a str,
    /// The code-scanning category.
    pub(crate) category: &'a str,
}

impl Report<'_> {
    pub(crate) fn write(
        &self,
        format: ReportFormat,
        view: terminal::View<'_>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match format {
            ReportFormat::Terminal => terminal::write(self, view, out),
            ReportFormat::Compact => compact::write(self, out),
            ReportFormat::Json => self.write_json(json::write, out),
            ReportFormat::Sarif => self.write_json(sarif::write, out),
            ReportFormat::Github => github::write(self, out),
            ReportFormat::Gitlab => self.write_json(gitlab::write, out),
            ReportFormat::Junit => junit::write(self, out),
            ReportFormat::Markdown => markdown::write(self, out),
            ReportFormat::Agent => agent::write(self, out),
        }
    }

    /// The other formats are masked by [`words::printable`].
    fn write_json(
        &self,
        format: fn(&Report<'_>, &mut dyn Write) -> io::Result<()>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut json = Vec::new();
        format(self, &mut json)?;
        // No string of JSON spans lines, so a long report is masked in parts.
        let parts: Vec<_> = whole_lines(&json, 128 << 10).collect();
        let mask = |part: &&[u8]| secrets::mask_json(&String::from_utf8_lossy(part)).into_owned();
        let masked: Vec<_> = parts.par_iter().map(mask).collect();
        masked.iter().try_for_each(|part| out.write_all(part.as_bytes()))
    }

    fn rule(&self, finding: &Finding) -> Option<&Rule> {
        self.rules.get(&finding.rule)
    }

    /// The message, the evidence and the repair guidance, a line each.
    fn full_text(&self, finding: &Finding) -> String {
        let mut lines = vec![finding.message.clone()];
        lines.extend(finding.evidence.iter().map(|evidence| evidence.message.clone()));
        let guidance = self.rule(finding).and_then(|rule| rule.repair.guidance.as_deref());
        lines.extend(guidance.map(|how| format!("Repair: {}", words::one_line(how, 600))));
        lines.join("\n")
    }

    /// Findings keep no text, so formats that show some read the file again.
    fn source(&self, path: &RelPath) -> Option<Source> {
        self.entry(path)?.decode(self.bytes(path)?).ok()
    }

    fn bytes(&self, path: &RelPath) -> Option<Vec<u8>> {
        self.tree.read(self.entry(path)?, self.rules.settings.limits.max_file_size).ok()
    }

    fn entry(&self, path: &RelPath) -> Option<&Entry> {
        let entries = self.tree.entries();
        entries.get(entries.binary_search_by(|entry| entry.path.cmp(path)).ok()?)
    }

    fn count(&self, severity: Severity) -> usize {
        self.outcome.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    fn figure(&self, name: &str) -> usize {
        self.outcome.summary.get(name).copied().unwrap_or(0)
    }

    /// The closing sentence of the short formats.
    fn summary_line(&self) -> String {
        let found = by_severity(self.outcome.findings.iter(), "");
        let skipped: String = self.skipped().map(|what| format!("; {what} skipped")).collect();
        format!(
            "{} ({}, {}{}{skipped}).",
            if found.is_empty() { "No findings" } else { &found },
            words::count(self.figure("files"), "file"),
            words::count(self.figure("rules"), "rule"),
            self.asides()
        )
    }

    /// "Checked 5 files (2 of them agent guidance) with 4 rules."
    fn checked_line(&self, guidance_files: usize) -> String {
        let rules = words::count(self.figure("rules"), "rule");
        if let Some(&changed) = self.outcome.summary.get("changed_files") {
            return format!("Checked a change of {} with {rules}.", words::count(changed, "file"));
        }
        let files = self.figure("files");
        let guidance = match guidance_files.min(files) {
            0 => String::new(),
            some if some < files => format!(" ({some} of them agent guidance)"),
            _ => " of agent guidance".to_owned(),
        };
        let skipped = match self.skipped().collect::<Vec<_>>().join(" and ") {
            nothing if nothing.is_empty() => nothing,
            what => format!(" Skipped {what}."),
        };
        format!("Checked {}{guidance} with {rules}.{skipped}", words::count(files, "file"))
    }

    /// "Found 3 errors, 2 warnings; 5 in the baseline."
    fn found_line(&self) -> String {
        match by_severity(self.outcome.findings.iter(), "") {
            nothing if nothing.is_empty() => format!("No findings{}.", self.asides()),
            found => format!("Found {found}{}.", self.asides()),
        }
    }

    /// What the counts of findings do not tell, each after a semicolon.
    fn asides(&self) -> String {
        let trial = self.outcome.findings.iter().filter(|finding| finding.trial).count();
        let unchecked =
            self.outcome.problems.iter().filter(|problem| problem.kind.fails_run()).count();
        let asides = [
            (trial, "from trial rules"),
            (self.figure("repaired"), "repaired"),
            (self.figure("suppressed"), "suppressed"),
            (self.figure("baselined"), "in the baseline"),
            (self.figure("existing"), "from before the change"),
            (self.figure("nested_roots"), "checked as nested roots"),
            (self.figure("sample_roots"), "skipped as configs of samples"),
            (unchecked, "could not be checked"),
        ];
        let asides = asides.iter().filter(|(count, _)| *count > 0);
        asides.map(|(count, what)| format!("; {count} {what}")).collect()
    }

    /// "2 binary files", "1 nested repository".
    fn skipped(&self) -> impl Iterator<Item = String> {
        let (binary, nested) = (self.figure("binary_files"), self.figure("nested_repositories"));
        let repositories = if nested == 1 { "repository" } else { "repositories" };
        let binary = (binary > 0).then(|| words::count(binary, "binary file"));
        binary.into_iter().chain((nested > 0).then(|| format!("{nested} nested {repositories}")))
    }
}

/// "3 errors, 2 notes", with `prefix` before each noun. Empty without findings.
pub(crate) fn by_severity<'a>(
    findings: impl Iterator<Item = &'a Finding> + Clone,
    prefix: &str,
) -> String {
    let counted = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        let count = findings.clone().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| words::count(count, &format!("{prefix}{}", severity.name())))
    });
    counted.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `path: message`, or the message alone for a problem of the whole run.
fn problem_text(problem: &Problem) -> String {
    let path = problem.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
    words::printable_line(&format!("{path}{}", problem.message))
}

pub(crate) fn problem_line(problem: &Problem) -> String {
    format!("problem[{}] {}", problem.kind.name(), problem_text(problem))
}

fn notice_line(Notice { path, line, kind, message }: &Notice) -> String {
    words::printable_line(&format!("review[{kind}] {path}:{line}: {message}"))
}

/// `error`, or `trial error` for a finding that cannot fail the run.
fn level_text(finding: &Finding) -> String {
    format!("{}{}", if finding.trial { "trial " } else { "" }, finding.severity.name())
}

/// `text` in parts that end with the first line end after `size` bytes.
fn whole_lines(mut text: &[u8], size: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let more = text.get(size..).and_then(|rest| memchr::memchr(b'\n', rest));
        let part = text.split_off(..more.map_or(text.len(), |more| size + more + 1))?;
        (!part.is_empty()).then_some(part)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn parts_are_whole_lines() {
        let parts: Vec<_> = super::whole_lines(b"a\nbcd\ne\nf", 2).collect();
        assert_eq!(parts, [&b"a\nbcd\n"[..], b"e\nf"]);
    }
}
