//! Tries a rule on one of its examples, by scanning a tree that holds only that example.

use super::Outcome;
use super::snippets::Snippets;
use crate::finding::{Finding, ProblemKind};
use crate::rule::{Example, Rule, RuleSet};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    /// A bad example, or an expected line of it, was not flagged.
    Miss(String),
    /// A good example, or an unexpected line of a bad one, was flagged.
    FalseAlarm(String),
    WrongRepair(String),
    /// The example could not be checked, so it shows nothing.
    Unchecked(String),
}

impl Verdict {
    /// Its name, what went wrong and what to do about it. `None` for a pass.
    pub(crate) fn failure(self) -> Option<(&'static str, String, &'static str)> {
        Some(match self {
            Self::Pass => return None,
            Self::Miss(message) => ("miss", message, "Widen the matcher, or correct the example."),
            Self::FalseAlarm(message) => {
                ("false alarm", message, "Narrow the matcher, or correct the example.")
            }
            Self::WrongRepair(message) => {
                ("wrong repair", message, "Correct `repair.replace`, or the example's `fixed`.")
            }
            Self::Unchecked(message) => ("unchecked", message, "Correct the example."),
        })
    }
}

pub(crate) fn scan_example(
    set: &RuleSet,
    rule: &Rule,
    example: &Example,
    ignore_scope: bool,
) -> Outcome {
    Snippets::of_example(example).scoped(!ignore_scope).scan(set, &[rule])
}

/// The findings, if they are those that the example asks for.
pub(crate) fn match_example(
    set: &RuleSet,
    rule: &Rule,
    example: &Example,
) -> Result<Vec<Finding>, Verdict> {
    let input = &example.input;
    let mut outcome = scan_example(set, rule, example, input.is_unnamed);
    if let Some(problem) = outcome.problems.iter().find(|problem| problem.kind.fails_run()) {
        return Err(Verdict::Unchecked(problem.message.clone()));
    }
    // Whether an exemption has expired depends on the day, and a rule's test must not.
    outcome.findings.retain(|finding| {
        input.is_unnamed
            || !rule.exemptions.iter().any(|exemption| finding.is_under(&exemption.files))
    });
    let has_problem = |kind| outcome.problems.iter().any(|problem| problem.kind == kind);
    let verdict = match (example.is_bad, outcome.findings.first()) {
        (false, None) => Verdict::Pass,
        (false, Some(finding)) => Verdict::FalseAlarm(format!(
            "this good example is flagged at {}: {}",
            at(example, finding),
            finding.message
        )),
        (true, None) if has_problem(ProblemKind::NothingToCheck) => {
            Verdict::Miss("this bad example lies outside the rule's scope".to_owned())
        }
        (true, None) if has_problem(ProblemKind::SyntaxError) => {
            Verdict::Miss("this bad example is not flagged, and it has a syntax error".to_owned())
        }
        (true, None) => Verdict::Miss("this bad example is not flagged".to_owned()),
        (true, Some(_)) => check_lines(example, &outcome.findings).unwrap_or(Verdict::Pass),
    };
    if verdict == Verdict::Pass { Ok(outcome.findings) } else { Err(verdict) }
}

fn at(example: &Example, finding: &Finding) -> String {
    let line = finding.location.start.line;
    if example.input.is_unnamed {
        format!("its line {line}")
    } else {
        format!("{}:{line}", finding.path)
    }
}

fn check_lines(example: &Example, findings: &[Finding]) -> Option<Verdict> {
    let mut expected = example.lines.clone()?;
    let mut found: Vec<_> = findings.iter().map(|finding| finding.location.start.line).collect();
    expected.sort_unstable();
    found.sort_unstable();
    let times = |lines: &[usize], line: usize| lines.iter().filter(|&&other| other == line).count();
    let message =
        format!("findings were expected on lines {expected:?}, and are on lines {found:?}");
    if expected.iter().any(|&line| times(&expected, line) > times(&found, line)) {
        Some(Verdict::Miss(message))
    } else {
        (found != expected).then_some(Verdict::FalseAlarm(message))
    }
}
