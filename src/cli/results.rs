//! The flags that say where findings go and which of them fail, for every command that reports some.

use std::io;
use std::path::{Path, PathBuf};

use super::Exit;
use super::output;
use crate::finding::Severity;
use crate::report::overview::Overview;
use crate::report::terminal::View;
use crate::report::{Report, ReportFormat};
use crate::scan::Outcome;
use crate::session::{Failure, Session};
use crate::store;

#[derive(clap::Args)]
pub(super) struct ResultArgs {
    /// How to print the results
    #[arg(long, value_enum, default_value = "terminal")]
    pub(super) format: ReportFormat,

    /// Show every finding with its excerpt, and every problem, instead of grouping repeats
    #[arg(long)]
    all: bool,

    /// Write the results to FILE instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,

    /// Also write a SARIF log to FILE
    #[arg(long, value_name = "FILE")]
    pub(super) sarif: Option<PathBuf>,

    /// The code-scanning category of the SARIF log
    #[arg(long, value_name = "NAME", default_value = "goldsweep")]
    category: String,

    /// The lowest severity that gives exit code 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

impl ResultArgs {
    /// `part` names a scan that is not the full one. Uploading it under the full scan's category
    /// would close the alerts that it skipped.
    pub(super) fn deliver(
        &self,
        session: &Session,
        outcome: &mut Outcome,
        part: Option<&str>,
    ) -> Result<Exit, Failure> {
        self.write(session, outcome, part, false)
    }

    /// For a plain check of the whole repository, which also tells a person what to run next.
    pub(super) fn deliver_with_overview(
        &self,
        session: &Session,
        outcome: &mut Outcome,
    ) -> Result<Exit, Failure> {
        self.write(session, outcome, None, self.format == ReportFormat::Terminal)
    }

    fn write(
        &self,
        session: &Session,
        outcome: &mut Outcome,
        part: Option<&str>,
        has_overview: bool,
    ) -> Result<Exit, Failure> {
        let shows_edits =
            self.sarif.is_some() || matches!(self.format, ReportFormat::Json | ReportFormat::Sarif);
        session.complete_repairs(outcome, shows_edits);
        outcome.findings.sort_by_key(|finding| finding.rank);
        let outcome = &*outcome;
        let prefix = session.project.root.prefix();
        let category = self.category.trim_end_matches('/');
        let category = format!("{category}/{prefix}{}", part.unwrap_or_default());
        let category = category.trim_end_matches('/');
        let report = Report { outcome, rules: &session.set, tree: &session.tree, prefix, category };
        let overview = has_overview.then(|| Overview::of(session, outcome));
        let view = View {
            shows_all: self.all,
            fails_from: self.threshold().unwrap_or(Severity::Error),
            overview: overview.as_ref(),
            ..View::PLAIN
        };
        let save = |format, path: &Path| {
            let bytes = render_as(&report, format, view)?;
            match path.to_str() {
                Some("-" | "/dev/stdout") => {
                    output::to_stdout_rendered(|out| out.write_all(&bytes))
                }
                _ => Ok(store::write(path, &bytes)?),
            }
        };
        // Each output is attempted, so that one failure does not cost the others.
        let sarif = self.sarif.as_deref().map_or(Ok(()), |path| save(ReportFormat::Sarif, path));
        let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
        let summary =
            summary.filter(|_| self.format == ReportFormat::Github).map_or(Ok(()), |path| {
                Ok(store::append(path.as_ref(), &render(&report, ReportFormat::Markdown)?)?)
            });
        match &self.output {
            Some(path) => save(self.format, path),
            None => output::to_stdout_rendered(|out| {
                report.write(
                    self.format,
                    View { style: output::style_of(&io::stdout()), ..view },
                    out,
                )
            }),
        }
        .and(sarif)
        .and(summary)?;
        Ok(self.exit_code(outcome))
    }

    fn threshold(&self) -> Option<Severity> {
        match self.fail_on {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Note => Some(Severity::Note),
            FailOn::Never => None,
        }
    }

    pub(super) fn exit_code(&self, outcome: &Outcome) -> Exit {
        let fails = |from| outcome.findings.iter().any(|finding| finding.fails(from));
        if outcome.is_incomplete() {
            Exit::Incomplete
        } else if self.threshold().is_some_and(fails) {
            Exit::Failed
        } else {
            Exit::Clean
        }
    }
}

pub(super) fn render(report: &Report<'_>, format: ReportFormat) -> Result<Vec<u8>, Failure> {
    render_as(report, format, View::PLAIN)
}

fn render_as(
    report: &Report<'_>,
    format: ReportFormat,
    view: View<'_>,
) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    report.write(format, view, &mut bytes).map_err(|error| {
        Failure::new(format!("cannot render the results: {error}"), "Please report this.")
    })?;
    Ok(bytes)
}
