//! The words of pull requests, commits and the dashboard. Scanned text goes in only as inert text.

use std::collections::BTreeMap;

use crate::finding::Finding;
use crate::report::markdown;
use crate::source::words;
use crate::sweep::{Candidate, Sweep};

const MAX_PLACES: usize = 30;
const MAX_CODE_CHARS: usize = 1500;
const MAX_TASKS: usize = 15;
const MAX_LIST_ITEMS: usize = 40;
/// Leaves room in a body for the comment that holds the memory.
const MAX_PAGE_BYTES: usize = 18_000;
const MAX_DASHBOARD_BYTES: usize = 45_000;

pub(super) const AGENT_NOTICE: &str =
    "A coding agent wrote this patch: the command that `sweep.agent` names in goldsweep.toml.";

/// For a title or a commit, where Markdown's escapes do not work.
pub(super) fn plain(raw: &str) -> String {
    without_references(words::printable_line(&words::one_line(raw, 200)))
}

/// Text that mentions nobody and closes nothing.
fn without_references(line: String) -> String {
    [("@", "@\u{200b}"), ("#", "#\u{200b}"), ("!", "!\u{200b}"), ("GH-", "GH\u{200b}-")]
        .iter()
        .fold(line, |line, (from, to)| line.replace(from, to))
}

/// Inert Markdown that keeps the code spans of `raw`.
pub(super) fn text(raw: &str) -> String {
    let parts: Vec<_> = raw.split('`').collect();
    if parts.len() % 2 == 0 || parts.iter().skip(1).rev().skip(1).any(|part| part.is_empty()) {
        return markdown::text(raw);
    }
    let code = |part: &str| format!("`{}`", plain(part).replace('<', "<\u{200b}"));
    parts
        .iter()
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { markdown::text(part) } else { code(part) })
        .collect()
}

fn fenced(code: &str) -> String {
    let code: String = words::printable(code.trim_end()).chars().take(MAX_CODE_CHARS).collect();
    let fence = crate::parse::markdown::fence_for(&code);
    format!("{fence}\n{}\n{fence}\n", code.replace("<!--", "<\u{200b}!--"))
}

/// The end of what a failed command printed. A squash merge may copy it into a commit, out of its fence.
fn output(printed: &str) -> String {
    let shown = without_references(words::printable(printed.trim_end()).into_owned());
    let start = shown.char_indices().nth_back(MAX_CODE_CHARS - 1).map_or(0, |(at, _)| at);
    match &shown[start..] {
        "" => String::new(),
        end => format!("\n**The end of the failed command's output**\n\n{}", fenced(end)),
    }
}

fn list(title: &str, items: impl IntoIterator<Item = String>, limit: usize) -> String {
    let items: Vec<_> = items.into_iter().collect();
    let mut section: String = items.iter().take(limit).map(|item| format!("- {item}\n")).collect();
    if items.len() > limit {
        section += &format!("- and {} more\n", items.len() - limit);
    }
    if items.is_empty() { section } else { format!("\n{title}\n\n{section}") }
}

fn principle(candidate: &Candidate) -> String {
    let plan = &candidate.execution_plan;
    let parts = [Some(&plan.principle), plan.rationale.as_ref()].into_iter().flatten();
    parts.map(|part| text(&words::one_line(part, 600))).collect::<Vec<_>>().join(" ") + "\n"
}

fn location(finding: &Finding) -> String {
    let evidence = finding.evidence.first().map_or("", |evidence| &evidence.message);
    text(&words::one_line(&format!("{}: {} {evidence}", finding.path, finding.message), 300))
}

/// It names no line, so that edits elsewhere in a file leave it as it is.
pub(super) fn pull_request(candidate: &Candidate) -> String {
    let proof = candidate.proof.iter().map(|line| text(line));
    let caveats = candidate.unproved.iter().map(|caveat| text(&caveat.to_string()));
    let places: Vec<_> = candidate.findings.iter().map(location).collect();
    let places = places.chunk_by(|a, b| a == b).map(|same| match same.len() {
        1 => same[0].clone(),
        count => format!("{} ({count} times)", same[0]),
    });
    let advice = candidate.execution_plan.guidance.as_ref();
    let advice = advice.map(|how| format!("\n**Advice:** {}\n", text(&words::one_line(how, 1000))));
    // These are short, and a cut could leave the fence open.
    let author = candidate
        .author
        .map(|_| format!("**{AGENT_NOTICE}** Read it as you would a stranger's.\n\n"));
    let head = [
        author.unwrap_or_default(),
        principle(candidate),
        advice.unwrap_or_default(),
        output(&candidate.output),
    ]
    .concat();
    let page = [
        candidate
            .owner
            .as_ref()
            .map(|owner| format!("\nOwner: {}\n", text(owner)))
            .unwrap_or_default(),
        list("**Checked**", proof, MAX_LIST_ITEMS),
        list("**Not checked**", caveats, MAX_LIST_ITEMS),
        list("**Findings**", places, MAX_PLACES),
    ];
    let lists = cut(page.concat(), MAX_PAGE_BYTES.saturating_sub(head.len()));
    head + &lists
        + "\nClose this to turn it down: it returns only if the rule or the flagged code changes. \
           A hidden comment in this text remembers that, so leave the text in place. \
           Add a commit, and goldsweep leaves the branch to you."
}

/// `open` and `held` are lines of Markdown.
pub(super) fn dashboard(
    sweep: &Sweep,
    findings: &[Finding],
    accepted: &[bool],
    open: &[String],
    held: &[String],
) -> String {
    let mut debt: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (finding, &is_accepted) in findings.iter().zip(accepted) {
        let counts = debt.entry(&finding.rule).or_default();
        *counts = [counts[0] + 1, counts[1] + usize::from(is_accepted)];
    }
    let mut page = "goldsweep rewrites this page when something changes.\n\n## Debt\n\n".to_owned();
    page += if debt.is_empty() {
        "No findings.\n"
    } else {
        "| Rule | Findings | In the baseline |\n|---|---:|---:|\n"
    };
    page.extend(
        debt.iter().take(200).map(|(rule, [all, old])| format!("| `{rule}` | {all} | {old} |\n")),
    );
    page += &list("## Open pull requests", open.iter().cloned(), MAX_LIST_ITEMS);
    page += &list("## Held back", held.iter().cloned(), MAX_LIST_ITEMS);
    page += &list(
        "## Not checked in full",
        sweep.problems.iter().map(|gap| text(&words::one_line(&gap.to_string(), 200))),
        10,
    );
    let is_undone = |task: &&Candidate| task.patch.is_none() && !task.is_kept;
    let tasks: Vec<_> = sweep.candidates.iter().filter(is_undone).collect();
    if !tasks.is_empty() {
        page += &format!(
            "\n## Tasks\n\nWith no mechanical repair: {}. `goldsweep sweep --out DIR` gives every brief.\n",
            tasks.len()
        );
    }
    for task in tasks.iter().take(MAX_TASKS) {
        let plan = &task.execution_plan;
        let brief = [
            format!("\n### {}\n\n{}", text(&task.title), principle(task)),
            plan.guidance.as_ref().map(|how| format!("\n{}\n", text(how))).unwrap_or_default(),
            list("Places:", plan.places.iter().map(|place| text(place)), 10),
            plan.good_example
                .as_ref()
                .map(|code| format!("\nA good example:\n\n{}", fenced(code)))
                .unwrap_or_default(),
            format!("\nDone when this passes:\n\n{}", fenced(&plan.done_when)),
        ];
        page.extend(
            Some(brief.concat()).filter(|brief| page.len() + brief.len() < MAX_DASHBOARD_BYTES),
        );
    }
    cut(page, MAX_DASHBOARD_BYTES)
}

fn cut(mut page: String, max_bytes: usize) -> String {
    if page.len() > max_bytes {
        page.truncate(
            page[..page.floor_char_boundary(max_bytes)].rfind('\n').map_or(0, |at| at + 1),
        );
    }
    page
}

#[cfg(test)]
mod tests {
    use super::{cut, text};

    #[test]
    fn scanned_text_keeps_its_code_spans_and_nothing_else() {
        for (raw, shown) in [
            ("Use `a_b` *now*", r"Use `a_b` \*now\*"),
            ("an odd ` one", r"an odd \` one"),
            ("``<b>``", r"\`\`&lt;b&gt;\`\`"),
            ("`<!--` @me", "`<\u{200b}!\u{200b}--` @\u{200b}me"),
        ] {
            assert_eq!(text(raw), shown);
        }
    }

    #[test]
    fn a_long_page_ends_with_a_whole_line() {
        for (page, limit, kept) in
            [("a\nb\n", 4, "a\nb\n"), ("a\nbcd\n", 4, "a\n"), ("a\né\n", 3, "a\n"), ("abc", 2, "")]
        {
            assert_eq!(cut(page.to_owned(), limit), kept);
        }
    }
}
