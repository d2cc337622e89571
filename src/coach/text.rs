//! The coach's advice, for people.

use super::comparison::Verdict;
use super::{Advice, Proposal};
use crate::source::words::{count, one_line, printable_line};

const MAX_SIGNALS_OF_A_KIND: usize = 8;
const MAX_EVIDENCE: usize = 4;

pub(crate) fn render(advice: &Advice<'_>) -> String {
    let Advice { signals, proposals, more_proposals, changes, carried_out } = advice;
    let mut lines = vec![if signals.is_empty() { "No signals." } else { "Signals" }.to_owned()];
    for alike in signals.chunk_by(|a, b| (a.level, a.signal) == (b.level, b.signal)) {
        let mut details: Vec<_> =
            alike.iter().take(MAX_SIGNALS_OF_A_KIND).map(|signal| signal.detail.clone()).collect();
        let left = alike.len() - details.len();
        details.extend((left > 0).then(|| format!("and {left} more; --format json has them all")));
        let (level, signal) = (alike[0].level, alike[0].signal);
        lines.extend(details.iter().map(|detail| format!("  {level:8}  {signal:15}  {detail}")));
    }
    if !changes.is_empty() {
        lines.extend([String::new(), "Landed changes".to_owned()]);
    }
    for change in changes {
        let verdict = match change.verdict {
            Verdict::Keep => "keep",
            Verdict::Restore => "restore",
            Verdict::TooEarly => "too early to say",
        };
        lines.push(format!("  {}  {}", change.proposal, one_line(&change.summary, 100)));
        lines.push(format!("    {verdict}: {}", change.reason));
    }
    if !carried_out.is_empty() {
        lines.extend([String::new(), "Carried out".to_owned()]);
    }
    lines.extend(carried_out.iter().map(|answer| {
        format!("  {} {} {}", answer.rule, answer.how, count(answer.evidence.len(), "finding"))
    }));
    lines.extend([
        String::new(),
        if proposals.is_empty() { "No proposals: change nothing." } else { "Proposals" }.to_owned(),
    ]);
    lines.extend(proposals.iter().flat_map(describe));
    if *more_proposals > 0 {
        lines.push(format!(
            "{} left out; --all shows them.",
            count(*more_proposals, "more proposal")
        ));
    }
    if !proposals.is_empty() {
        lines.push("Nothing was changed. To decide: goldsweep feedback decide ID accepted|rejected --note TEXT".to_owned());
    }
    lines.iter().map(|line| printable_line(line) + "\n").collect()
}

fn describe(proposal: &Proposal<'_>) -> Vec<String> {
    let Proposal { id, summary, kind, target, why, replaces, evidence, .. } = proposal;
    let mut lines = vec![
        format!("  {id}  {summary}"),
        format!("    kind:      {kind}, in {target}"),
        format!("    why:       {why}"),
        format!("    replaces:  {replaces}"),
    ];
    lines.extend(proposal.earlier.iter().map(|earlier| format!("    earlier:   {earlier}")));
    let mut shown: Vec<_> = evidence
        .iter()
        .rev()
        .take(MAX_EVIDENCE)
        .map(|event| format!("{}  {}", event.id(), event.gist()))
        .collect();
    shown.extend(
        (evidence.len() > MAX_EVIDENCE)
            .then(|| format!("and {} more", evidence.len() - MAX_EVIDENCE)),
    );
    let labels = std::iter::once("evidence:").chain(std::iter::repeat(""));
    lines.extend(labels.zip(shown).map(|(label, line)| format!("    {label:10} {line}")));
    lines.push(String::new());
    lines
}
