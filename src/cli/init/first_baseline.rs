//! The first baseline. Its errors are shown before they are accepted, since no check will show them.

use std::io;

use crate::cli::output::{self, Progress, say};
use crate::cli::{Exit, baseline};
use crate::finding::Severity;
use crate::report::{self, Report, terminal};
use crate::session::{Failure, Files, Options, Session};
use crate::source::words;

const SHOW_AGAIN: &str = "`goldsweep check --no-baseline --all`";

/// Scans, says what a baseline would hold, and writes one if `is_wanted` then says so.
pub(super) fn offer(is_wanted: impl FnOnce() -> bool) -> Result<Exit, Failure> {
    let session = Session::open(&[], &Options::default(), Files::WorkTree)?;
    let progress = Progress::new();
    let outcome = session.findings_to_accept(&|total| progress.advance(total))?;
    drop(progress);
    // Those of trial rules fail nothing, and stay out of the baseline.
    let findings = outcome.findings.iter().filter(|finding| !finding.trial);
    let errors = findings.clone().filter(|finding| finding.severity == Severity::Error).count();
    if errors > 0 {
        let errors = words::count(errors, "error");
        say(&format!("\nWith a baseline, checks pass in spite of {errors}:\n"))?;
        let Session { set, tree, .. } = &session;
        let report = Report { outcome: &outcome, rules: set, tree, prefix: "", category: "" };
        let style = output::style_of(&io::stdout());
        let rest = format!("{SHOW_AGAIN} shows them");
        output::to_stdout_rendered(|out| terminal::write_errors(&report, style, &rest, out))?;
    }
    match report::by_severity(findings, "") {
        counts if counts.is_empty() => say("There are no findings today.")?,
        counts => say(&format!("Today's findings: {counts}. {SHOW_AGAIN} has the details."))?,
    }
    match is_wanted() {
        true => baseline::tell(&session.accept(outcome, false)?),
        false => Ok(Exit::Clean),
    }
}
