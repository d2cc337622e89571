//! For a coding agent: each rule's advice once, then its places, in few tokens.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{Report, level_text, notice_line, problem_line};
use crate::finding::Finding;
use crate::source::words::{one_line, printable_line};

/// More would crowd the agent's context, and it learns of the rest on its next run.
const MAX_PLACES_PER_RULE: usize = 50;

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut by_rule: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for finding in &report.outcome.findings {
        let order = (finding.trial, std::cmp::Reverse(finding.severity), &finding.rule);
        by_rule.entry(order).or_default().push(finding);
    }
    let mut line = |text: String| writeln!(out, "{}", printable_line(&text));
    for findings in by_rule.values() {
        let first = findings[0];
        let is_uniform = findings.iter().all(|finding| finding.message == first.message);
        let own_words = |is_shown: bool, finding: &Finding| match is_shown {
            true => format!(" {}", finding.message),
            false => String::new(),
        };
        line(format!("{}[{}]{}", level_text(first), first.rule, own_words(is_uniform, first)))?;
        if let Some(how) = report.rule(first).and_then(|rule| rule.repair.guidance.as_deref()) {
            line(format!("  repair: {}", one_line(how, 600)))?;
        }
        for finding in findings.iter().take(MAX_PLACES_PER_RULE) {
            let (path, start) = (&finding.path, finding.location.start);
            let mut text = format!("  {path}:{}:{}", start.line, start.column);
            text.push_str(&own_words(!is_uniform, finding));
            text.extend(
                finding.evidence.iter().take(2).map(|evidence| format!(" ({})", evidence.message)),
            );
            if let Some([edit]) = finding.repair.as_ref().map(|repair| &repair.edits[..])
                && !edit.text.is_empty()
            {
                text.push_str(&format!(" => {:?}", one_line(&edit.text, 160)));
            }
            text.extend(
                finding
                    .repair
                    .iter()
                    .flat_map(|repair| &repair.needs)
                    .map(|need| format!(", with {need}")),
            );
            line(text)?;
        }
        if findings.len() > MAX_PLACES_PER_RULE {
            line(format!("  and {} more", findings.len() - MAX_PLACES_PER_RULE))?;
        }
    }
    let (grave, harmless): (Vec<_>, Vec<_>) =
        report.outcome.problems.iter().partition(|problem| problem.kind.fails_run());
    grave
        .iter()
        .chain(harmless.iter().take(5))
        .try_for_each(|problem| line(problem_line(problem)))?;
    if harmless.len() > 5 {
        line(format!("and {} more problems that fail nothing", harmless.len() - 5))?;
    }
    report.outcome.notices.iter().try_for_each(|notice| line(notice_line(notice)))?;
    line(report.summary_line())
}
