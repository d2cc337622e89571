//! Checks the open files of a project, and puts what comes of it in the protocol's terms.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use gen_lsp_types::{
    Code, CodeDescription, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location,
    Message, Position, Range, Uri,
};
use url::Url;

use super::client::{Client, NAME};
use super::document::{Document, Snapshot};
use super::text::Text;
use crate::finding::{Evidence, Finding, Problem, ProblemKind, Severity};
use crate::gate::STALE_EXEMPTION;
use crate::report::problem_line;
use crate::rule::{LoadError, Rule};
use crate::scan::Outcome;
use crate::session::{Editing, Opened, Options, Place, is_routine};
use crate::source::{RelPath, secrets, words};

/// Editors grow slow on more in one file.
const MAX_FINDINGS: usize = 1000;
const NOT_CHECKED: &str = "not-checked";

/// One check of a project's open files.
#[derive(Default)]
pub(super) struct Report {
    pub(super) documents: Vec<Checked>,
    /// The faults of policy files that are not open, by URI.
    pub(super) faults: BTreeMap<String, Vec<Diagnostic>>,
    /// What concerns no open file, and fails no check.
    pub(super) remarks: Vec<String>,
    pub(super) rule_dirs: Vec<String>,
}

/// The verdict on one version of an open file.
pub(super) struct Checked {
    pub(super) document: Arc<Document>,
    pub(super) shown: Vec<Shown>,
    /// Its faults as a policy file, and what could not be checked.
    notices: Vec<Diagnostic>,
}

pub(super) struct Shown {
    pub(super) finding: Finding,
    pub(super) diagnostic: Diagnostic,
    pub(super) rule: Arc<RuleFacts>,
    /// Whether its repair may be made unasked. That of a half-written rule may not.
    pub(super) is_routine: bool,
}

/// What hovers and actions need of a rule, once its session is gone.
#[derive(Default)]
pub(super) struct RuleFacts {
    pub(super) rationale: Option<String>,
    pub(super) guidance: Option<String>,
    pub(super) takes_allows: bool,
    link: Option<Uri>,
}

impl RuleFacts {
    fn of(rule: &Rule) -> Self {
        let url = rule.url.as_deref().filter(|url| !secrets::holds(url));
        // Editors act on other schemes, such as `command:`.
        let url = url.and_then(|url| Url::parse(url).ok());
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        Self {
            rationale: rule.rationale.clone(),
            guidance: rule.repair.guidance.clone(),
            // An allow that is faulty is mended, and not allowed in turn.
            takes_allows: rule.takes_allows
                && rule.matcher.check().review() != Some(STALE_EXEMPTION),
            link: url.map(|url| Uri(url.into())),
        }
    }
}

impl Shown {
    pub(super) fn touches(&self, start: Position, end: Position) -> bool {
        self.diagnostic.range.start <= end && start <= self.diagnostic.range.end
    }
}

impl Checked {
    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        let findings = self.shown.iter().take(MAX_FINDINGS).map(|shown| &shown.diagnostic);
        self.notices.iter().chain(findings).cloned().collect()
    }
}

impl Report {
    pub(super) fn of(snapshot: &Snapshot, options: &Options, client: Client) -> Self {
        let Opened { editing, faults, rule_dirs } = snapshot.open(options);
        let mut report = match editing.and_then(|mut editing| Ok((editing.check()?, editing))) {
            Ok((outcome, editing)) => Self::of_outcome(snapshot, &editing, &outcome),
            Err(failure) => {
                let cause = failure.0.first().map(fault_text).unwrap_or_default();
                Self::failed(snapshot, &cause)
            }
        };
        faults.iter().for_each(|fault| report.add_fault(snapshot, fault, client));
        Self { rule_dirs, ..report }
    }

    /// Says in each open file that nothing was checked.
    pub(super) fn failed(snapshot: &Snapshot, cause: &str) -> Self {
        let message = format!("Nothing is checked: {cause}");
        let checked = |document: &Arc<Document>| Checked {
            document: document.clone(),
            shown: Vec::new(),
            notices: vec![notice(DiagnosticSeverity::Error, NOT_CHECKED, &message)],
        };
        Self { documents: snapshot.documents.iter().map(checked).collect(), ..Self::default() }
    }

    fn of_outcome(snapshot: &Snapshot, editing: &Editing, outcome: &Outcome) -> Self {
        let is_open =
            |problem: &Problem| problem.path.as_ref().and_then(|it| snapshot.at(it)).is_some();
        let others = outcome.problems.iter().filter(|problem| !is_open(problem));
        let others = others.filter(|problem| problem.kind != ProblemKind::NothingToCheck);
        let (failures, others): (Vec<_>, Vec<_>) = others.partition(|it| it.kind.fails_run());
        let mut report =
            Self { remarks: others.into_iter().map(problem_line).collect(), ..Self::default() };
        let mut rules = HashMap::new();
        for document in &snapshot.documents {
            let Some(path) = document.path() else { continue };
            let mut checked =
                Checked { document: document.clone(), shown: Vec::new(), notices: Vec::new() };
            if !editing.scans(path) {
                report.remarks.push(format!("{path} is not among the files that are checked."));
            } else if snapshot.at(path).is_some_and(|it| it.text.raw() != document.text.raw()) {
                let message =
                    "Not checked: this file is also open under another name, with newer text.";
                checked.notices.push(notice(DiagnosticSeverity::Warning, NOT_CHECKED, message));
            } else {
                let own = outcome.problems.iter().filter(|it| it.path.as_ref() == Some(path));
                let problems = own.chain(failures.iter().copied());
                checked.notices.extend(problems.map(|problem| of_problem(problem, path)));
                for finding in outcome.findings.iter().filter(|finding| finding.path == *path) {
                    let rule = rules.entry(&finding.rule).or_insert_with(|| {
                        Arc::new(
                            editing
                                .rules()
                                .get(&finding.rule)
                                .map(RuleFacts::of)
                                .unwrap_or_default(),
                        )
                    });
                    let diagnostic = of_finding(finding, rule, &document.text, snapshot);
                    checked.shown.push(Shown {
                        finding: finding.clone(),
                        diagnostic,
                        rule: rule.clone(),
                        is_routine: editing.is_policy_saved && is_routine(finding),
                    });
                }
                checked.notices.extend(of_overflow(&checked.shown));
            }
            report.documents.push(checked);
        }
        report
    }

    fn add_fault(&mut self, snapshot: &Snapshot, fault: &LoadError, client: Client) {
        let location = fault.location.as_deref().and_then(|(file, span)| {
            let place = Place::of(&file.path.as_ref()?.under(&snapshot.root))?;
            let path = if place.root == snapshot.root { place.path } else { file.path.clone()? };
            Some((path, &file.source, span))
        });
        let Some((path, source, span)) = location else {
            return self.remarks.push(fault_text(fault));
        };
        let message =
            source.quote(&format!("{}\n{}", fault.message, fault.help), span).into_owned();
        let placed = |text: &Text| Diagnostic {
            range: text.range(span),
            ..notice(DiagnosticSeverity::Error, "invalid-policy", &message)
        };
        for checked in self.documents.iter_mut().filter(|it| it.document.path() == Some(&path)) {
            // The fault itself says why nothing was checked.
            checked.notices.retain(|it| it.code != Some(Code::String(NOT_CHECKED.to_owned())));
            checked.notices.push(placed(&checked.document.text));
        }
        if let Some(uri) = snapshot.uri(&path).filter(|_| snapshot.at(&path).is_none()) {
            let text = Text::new(source.text().to_owned(), client.units);
            self.faults.entry(uri.0).or_default().push(placed(&text));
        }
    }
}

fn fault_text(fault: &LoadError) -> String {
    let text = format!("{}\n{}", fault.message, fault.help);
    match fault.location.as_deref() {
        Some((file, span)) => {
            let line = file.source.position(span.start).line;
            format!("{}:{line}: {}", file.name, file.source.quote(&text, span))
        }
        None => text,
    }
}

/// A diagnostic at the top of a file.
fn notice(severity: DiagnosticSeverity, code: &str, message: &str) -> Diagnostic {
    Diagnostic {
        severity: Some(severity),
        code: Some(Code::String(words::printable_line(code))),
        source: Some(NAME.to_owned()),
        message: Message::String(words::printable(message).into_owned()),
        ..Diagnostic::default()
    }
}

fn of_problem(problem: &Problem, open: &RelPath) -> Diagnostic {
    let severity = match problem.kind.fails_run() {
        true => DiagnosticSeverity::Error,
        false => DiagnosticSeverity::Information,
    };
    let other = problem.path.as_ref().filter(|path| *path != open);
    let other = other.map(|path| format!("{path}: ")).unwrap_or_default();
    notice(severity, problem.kind.name(), &format!("{other}{}", problem.message))
}

/// Errors are red exactly where they fail `check`.
fn severity_of(finding: &Finding) -> DiagnosticSeverity {
    match finding.severity {
        Severity::Error if !finding.trial => DiagnosticSeverity::Error,
        Severity::Warning if !finding.trial => DiagnosticSeverity::Warning,
        _ => DiagnosticSeverity::Information,
    }
}

fn of_overflow(shown: &[Shown]) -> Option<Diagnostic> {
    let hidden = shown.get(MAX_FINDINGS..)?;
    let worst = hidden.iter().map(|it| &it.finding).max_by_key(|it| (!it.trial, it.severity))?;
    let count = words::count(hidden.len(), "more finding");
    let message = format!("Not shown: {count}. `goldsweep check` lists them all.");
    Some(notice(severity_of(worst), "not-shown", &message))
}

fn of_finding(finding: &Finding, rule: &RuleFacts, text: &Text, snapshot: &Snapshot) -> Diagnostic {
    let mut lines = vec![finding.message.as_str()];
    lines.extend(finding.evidence.iter().map(|evidence| evidence.message.as_str()));
    lines.extend(finding.trial.then_some("This rule is on trial, and fails no check."));
    let related = |evidence: &Evidence| {
        let path = evidence.path.as_deref().filter(|path| !secrets::holds(path))?;
        let line = u32::try_from(evidence.line.unwrap_or(1).saturating_sub(1)).ok()?;
        let (uri, start) = (snapshot.uri(&path.into())?, Position { line, character: 0 });
        Some(DiagnosticRelatedInformation {
            location: Location { uri, range: Range { start, end: start } },
            message: words::printable(&evidence.message).into_owned(),
        })
    };
    let related: Vec<_> = finding.evidence.iter().filter_map(related).collect();
    Diagnostic {
        range: text.range(&finding.location.span),
        code_description: rule.link.clone().map(|href| CodeDescription { href }),
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..notice(severity_of(finding), &finding.rule, &lines.join("\n"))
    }
}
