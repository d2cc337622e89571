//! One file per output format.

mod agent;
mod compact;
pub(crate) mod diagnostic;
mod github;
mod gitlab;
pub(crate) mod json;
mod junit;
mod line_hash;
pub(crate) mod markdown;
pub(crate) mod quality;
mod sarif;
pub(crate) mod stats;
mod terminal;
mod verdicts;

use std::io::{self, Write};

use crate::finding::{Finding, Notice, Problem, Severity};
use crate::rule::{Rule, RuleSet};
use crate::scan::Outcome;
use crate::source::{RelPath, Source, secrets, words};
use crate::tree::{Entry, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ReportFormat {
    /// Each finding with an excerpt, its reason and its repair
    #[value(aliases = ["text", "human", "full"])]
    Terminal,
    /// One line a finding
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
        style: diagnostic::Style,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match format {
            ReportFormat::Terminal => terminal::write(self, style, out),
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
        out.write_all(secrets::mask_json(&String::from_utf8_lossy(&json)).as_bytes())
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

    /// The closing sentence of the formats that people read.
    fn summary_line(&self) -> String {
        let figure = |name| self.outcome.summary.get(name).copied().unwrap_or(0);
        let counts = [Severity::Error, Severity::Warning, Severity::Note]
            .into_iter()
            .map(|severity| (self.count(severity), severity.name()));
        let counts: Vec<_> = counts
            .filter(|(count, _)| *count > 0)
            .map(|(count, name)| words::count(count, name))
            .collect();
        let found = if counts.is_empty() { "No findings".to_owned() } else { counts.join(", ") };
        let trial = self.outcome.findings.iter().filter(|finding| finding.trial).count();
        let unchecked =
            self.outcome.problems.iter().filter(|problem| problem.kind.fails_run()).count();
        let asides = [
            (trial, "from trial rules"),
            (figure("repaired"), "repaired"),
            (figure("suppressed"), "suppressed"),
            (figure("baselined"), "in the baseline"),
            (figure("existing"), "from before the change"),
            (figure("binary_files"), "binary skipped"),
            (figure("nested_repositories"), "skipped as nested repositories"),
            (unchecked, "could not be checked"),
        ];
        let asides = asides
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("; {count} {what}"));
        format!(
            "{found} ({}, {}{}).",
            words::count(figure("files"), "file"),
            words::count(figure("rules"), "rule"),
            asides.collect::<String>()
        )
    }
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
