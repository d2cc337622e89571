//! JUnit XML: a suite for each rule, and a case for each finding.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{Report, level_text, notice_line, problem_text};
use crate::rule::Status;
use crate::source::words::printable;

#[derive(Default)]
struct Suite {
    cases: Vec<String>,
    failures: usize,
    errors: usize,
    skipped: usize,
}

impl Suite {
    /// `verdict` is the element's name, its type, its message and its text.
    fn add(&mut self, class: &str, name: &str, verdict: Option<[&str; 4]>) {
        let body = verdict.map(|[element, kind, message, text]| {
            *match element {
                "failure" => &mut self.failures,
                "error" => &mut self.errors,
                _ => &mut self.skipped,
            } += 1;
            let [kind, message, text] = [kind, message, text].map(escape);
            format!("<{element} type=\"{kind}\" message=\"{message}\">{text}</{element}>")
        });
        let (class, name, body) = (escape(class), escape(name), body.unwrap_or_default());
        self.cases
            .push(format!("<testcase classname=\"{class}\" name=\"{name}\">{body}</testcase>"));
    }
}

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut suites: BTreeMap<&str, Suite> = BTreeMap::new();
    // GitLab keeps one case for each class and name, also across the reports of several roots.
    let prefix = report.prefix;
    for finding in &report.outcome.findings {
        let start = finding.location.start;
        let name = format!("{prefix}{}:{}:{}", finding.path, start.line, start.column);
        let element = if finding.trial { "skipped" } else { "failure" };
        let verdict = [element, &level_text(finding), &finding.message, &report.full_text(finding)];
        suites.entry(&finding.rule).or_default().add(&finding.rule, &name, Some(verdict));
    }
    for rule in report.rules.rules.iter().filter(|rule| rule.status != Status::Retired) {
        let suite = suites.entry(&rule.id).or_default();
        if suite.cases.is_empty() {
            suite.add(&rule.id, &format!("{prefix}{}", rule.id), None);
        }
    }
    for problem in &report.outcome.problems {
        let (kind, text) = (problem.kind.name(), problem_text(problem));
        let element = if problem.kind.fails_run() { "error" } else { "skipped" };
        let name = format!("{prefix}{}", problem.path.as_deref().unwrap_or(kind));
        suites.entry("(problems)").or_default().add(
            kind,
            &name,
            Some([element, kind, &text, &text]),
        );
    }
    for notice in &report.outcome.notices {
        let name = format!("{prefix}{}:{}", notice.path, notice.line);
        let verdict = ["skipped", notice.kind, &notice.message, &notice_line(notice)];
        suites.entry("(review)").or_default().add(notice.kind, &name, Some(verdict));
    }
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>")?;
    writeln!(out, "<testsuites name=\"goldsweep\" {}>", totals(suites.values()))?;
    for (name, suite) in &suites {
        writeln!(out, "  <testsuite name=\"{}\" {}>", escape(name), totals([suite]))?;
        suite.cases.iter().try_for_each(|case| writeln!(out, "    {case}"))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn totals<'a>(suites: impl IntoIterator<Item = &'a Suite>) -> String {
    let [tests, failures, errors, skipped] = suites.into_iter().fold([0; 4], |sum, suite| {
        [
            sum[0] + suite.cases.len(),
            sum[1] + suite.failures,
            sum[2] + suite.errors,
            sum[3] + suite.skipped,
        ]
    });
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\"")
}

pub(super) fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\n', "&#10;")
}
