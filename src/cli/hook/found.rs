//! What the hook has to say, of all the roots that it checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cli::output;
use crate::cli::results::render;
use crate::finding::{Finding, ProblemKind, Severity};
use crate::report::{self, Report, ReportFormat};
use crate::rule::LoadError;
use crate::scan::Outcome;
use crate::session::{Failure, Options, Session};
use crate::source::{path, words};

/// More would crowd the agent's context.
const MAX_EXCERPTS: usize = 20;
const MAX_EXCERPT_CHARS: usize = 160;

type Checked = Vec<Result<(Session, Outcome), Failure>>;

#[derive(Default)]
pub(super) struct Found {
    pub(super) text: String,
    pub(super) items: Vec<Item>,
}

/// A finding, a change for review, or a part that was not checked.
pub(super) struct Item {
    pub(super) key: String,
    pub(super) fails: bool,
}

impl Found {
    /// A fault in one of the `written` files is the agent's to repair. Any other that leaves a part
    /// unchecked is a failure, unless there is more to say: an answer counts only with exit code 0.
    pub(super) fn of(
        check: impl Fn(&Options) -> Checked,
        options: &Options,
        written: &[PathBuf],
        folder: &Path,
    ) -> Result<Self, Failure> {
        let (mut checked, mut errors) = (Vec::new(), Vec::new());
        for result in check(options) {
            match result {
                Ok(root) => checked.push(root),
                Err(failure) => errors.extend(failure.0),
            }
        }
        let broken = errors.iter().filter_map(|error| error.location.as_deref());
        let broken: Vec<_> = broken.map(|(file, _)| file.name.as_str()).collect();
        if !broken.is_empty() {
            let mut options = options.clone();
            options.rules.skips_broken = true;
            checked = check(&options).into_iter().flatten().collect();
        }
        // A rule that does not load looks as if it had been deleted.
        let is_echo = |finding: &Finding| {
            broken.iter().any(|file| {
                finding.message.contains(&format!("`{}`", path::stem(file)))
                    || finding.evidence.iter().any(|it| it.message.contains(file))
            })
        };
        let mut found = Self::default();
        for (session, mut outcome) in checked {
            outcome.findings.retain(|finding| !is_echo(finding));
            found.add(&session, outcome, folder)?;
        }
        let is_written = |error: &LoadError| {
            let file = error.location.as_deref().and_then(|(file, _)| file.path.as_ref());
            file.is_some_and(|file| written.iter().any(|it| it.ends_with(file.as_str())))
        };
        let (own, others): (Vec<_>, Vec<_>) = errors.into_iter().partition(is_written);
        for error in &own {
            let key = describe(error);
            found.text += &format!(
                "error: this file no longer loads, so goldsweep cannot enforce it.\n  {key}\n  repair: {}\n",
                words::one_line(&error.help, 600)
            );
            found.items.push(Item { key, fails: true });
        }
        if found.items.is_empty() && !others.is_empty() {
            return Err(Failure(others));
        }
        found.text.extend(others.iter().map(|error| format!("Not checked: {}\n", describe(error))));
        output::print_failure(&Failure(others));
        Ok(found)
    }

    fn add(
        &mut self,
        session: &Session,
        mut outcome: Outcome,
        folder: &Path,
    ) -> Result<(), Failure> {
        outcome.problems.retain(|it| it.kind.fails_run() || it.kind == ProblemKind::NotFollowed);
        outcome.notices.retain(|it| it.kind != "first-policy");
        if outcome.findings.is_empty() && outcome.problems.is_empty() && outcome.notices.is_empty()
        {
            return Ok(());
        }
        let Session { set, tree, project, .. } = session;
        let root = project.root.folder.display();
        if !folder.canonicalize().is_ok_and(|folder| folder == project.root.folder) {
            self.text += &format!("In {root}:\n");
        }
        let report = Report { outcome: &outcome, rules: set, tree, prefix: "", category: "" };
        let text = render(&report, ReportFormat::Agent)?;
        self.text += &with_excerpts(&String::from_utf8_lossy(&text), session, &outcome.findings);
        self.items.extend(outcome.findings.iter().map(|finding| Item {
            key: format!("{root} {} {}", finding.path, finding.fingerprint),
            fails: finding.severity == Severity::Error && !finding.trial,
        }));
        let unchecked = outcome.problems.iter().map(report::problem_line);
        let for_review = outcome.notices.iter().map(|it| format!("{} {}", it.path, it.message));
        let rest = unchecked.chain(for_review);
        self.items.extend(rest.map(|line| Item { key: format!("{root} {line}"), fails: false }));
        Ok(())
    }

    pub(super) fn fails(&self) -> bool {
        self.items.iter().any(|item| item.fails)
    }
}

fn describe(error: &LoadError) -> String {
    let place = error.location.as_deref().map(|(file, span)| {
        format!(
            "{}:{}: ",
            file.name,
            file.source.position(file.source.clamp(span.clone()).start).line
        )
    });
    words::one_line(&format!("{}{}", place.unwrap_or_default(), error.message), 600)
}

/// Puts each finding's line below its place, since an agent edits by text and not by line numbers.
fn with_excerpts(report: &str, session: &Session, findings: &[Finding]) -> String {
    let placed = findings.iter().filter(|finding| !finding.location.span.is_empty());
    let by_place: HashMap<_, _> = placed
        .map(|it| {
            (format!("  {}:{}:{}", it.path, it.location.start.line, it.location.start.column), it)
        })
        .collect();
    let (mut text, mut room) = (String::new(), MAX_EXCERPTS);
    for line in report.lines() {
        text.extend([line, "\n"]);
        let ends = line.match_indices(' ').map(|(at, _)| at).chain([line.len()]);
        let Some(finding) = ends.filter(|_| room > 0).find_map(|end| by_place.get(&line[..end]))
        else {
            continue;
        };
        let source = session.tree.text_of(&finding.path, session.set.settings.limits.max_file_size);
        let start = source.clamp(finding.location.span.clone()).start;
        let mut span = source.lines_around(start..start);
        // Of a long line, the part with the finding.
        if start - span.start > MAX_EXCERPT_CHARS / 2 && span.len() > MAX_EXCERPT_CHARS {
            span.start = start;
        }
        let code = words::one_line(&source.shown(span), MAX_EXCERPT_CHARS);
        if !code.is_empty() && finding.credential.is_none() {
            text += &format!("    | {}\n", words::printable_line(&code));
            room -= 1;
        }
    }
    text
}
