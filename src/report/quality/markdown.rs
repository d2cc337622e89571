//! The report as Markdown, and its place in `QUALITY_SCORE.md`.

use super::{Area, DEBT_TITLE, GARBAGE_TITLE, GUIDANCE_TITLE, Quality, grade, grouped, signed};
use crate::report::markdown::text;
use crate::source::{self, Source, Span, short_hash, words};

const OPENER: &str = "<!-- goldsweep report ";
const CLOSER: &str = "<!-- end of goldsweep report -->";
const MAX_ROWS: usize = 200;
const MAX_REMARKS: usize = 20;

pub(crate) fn render(quality: &Quality<'_>) -> String {
    let Quality { overall, rule_health, .. } = quality;
    let headline =
        overall.score.map(|score| format!("**{}, {score} of 100.** ", overall.shown_grade()));
    let [formula, method] = grade::method();
    let complaints = rule_health.complaints.iter();
    let complaints = complaints.map(|complaint| {
        vec![
            code(complaint.check),
            code(complaint.about),
            text(&words::one_line(&complaint.message, 200)),
        ]
    });
    let guidance = quality.ai_layer.iter();
    let guidance = guidance.map(|size| {
        vec![
            size.kind.clone(),
            grouped(size.files),
            grouped(size.lines),
            grouped(size.estimated_tokens),
        ]
    });
    let [folders, folder] = quality.folder_titles();
    let sections = [
        (folders, areas(quality, folder, &quality.folders)),
        ("Owners", areas(quality, "Owner", &quality.owners)),
        ("Trend", trend(quality)),
        (DEBT_TITLE, debt(quality)),
        (GARBAGE_TITLE, garbage(quality)),
        (
            "Rule health",
            format!(
                "{}\n\n{}",
                rule_health.sentence(),
                table(&["Check", "About", "Finding"], 3, complaints, MAX_REMARKS)
            ),
        ),
        (
            GUIDANCE_TITLE,
            table(&["Kind", "Files", "Lines", "Tokens (estimated)"], 1, guidance, MAX_ROWS),
        ),
        (
            "Not checked in full",
            table(
                &["Problem"],
                1,
                quality.caveats().iter().map(|caveat| vec![text(&words::one_line(caveat, 200))]),
                MAX_REMARKS,
            ),
        ),
        ("Method", format!("```text\n{formula}\n```\n\n{}", textwrap::fill(&method, 100))),
    ];
    let mut page = format!(
        "{OPENER}{}: rewritten by `goldsweep report --write` and by the sweep -->\n\n# Quality score\n\n{}{}\n\n",
        stamp(quality),
        headline.unwrap_or_default(),
        quality.coverage()
    );
    for (title, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        page += &format!("## {title}\n\n{}\n\n", body.trim_end());
    }
    page + CLOSER + "\n"
}

/// Changes with grades and findings, and not with each line of code, which would mean a pull request a night.
pub(crate) fn stamp(quality: &Quality<'_>) -> String {
    let areas = [&quality.overall].into_iter().chain(&quality.folders).chain(&quality.owners);
    let mut grades: Vec<_> =
        areas.map(|area| (&area.name, stamped_grade(area), area.tally.by_severity())).collect();
    grades.sort();
    let debts = quality.debt.iter().filter(|debt| debt.findings > 0);
    let debts: Vec<_> = debts.map(|debt| (debt.rule, debt.findings, debt.baselined)).collect();
    let complaints: Vec<_> = quality
        .rule_health
        .complaints
        .iter()
        .map(|complaint| (complaint.check, complaint.about))
        .collect();
    let figures = serde_json::json!([grades, debts, complaints, quality.tokens() / 1000]);
    short_hash(figures.to_string(), 12)
}

/// Hashed, so it stays as it is however grades come to be shown.
fn stamped_grade(area: &Area) -> String {
    let mark = if area.tally.unchecked > 0 { "?" } else { "" };
    format!("{}{mark}", area.grade.unwrap_or('–'))
}

/// Where a saved file holds the report, with its last line end.
fn region(file: &str) -> Option<Span> {
    let end = file.rfind(CLOSER)? + CLOSER.len();
    Some(file[..end].rfind(OPENER)?..end + usize::from(file[end..].starts_with('\n')))
}

/// `None` if `file` holds no report.
pub(crate) fn saved_stamp(file: &Source) -> Option<String> {
    let report = file.slice(region(file.text())?).strip_prefix(OPENER)?;
    Some(report.chars().take_while(char::is_ascii_hexdigit).collect())
}

/// The saved file with the report in place of its old one, or at its end. What people wrote around it
/// stays. `None` if the file is not text, or its encoding cannot hold the report.
pub(crate) fn update(saved: &[u8], quality: &Quality<'_>) -> Option<Vec<u8>> {
    let file = Source::decode(saved.to_vec())?;
    let (old, report) = (file.text(), render(quality));
    let (span, new) = match region(old) {
        Some(span) => (span, report),
        None if old.is_empty() => (0..0, report),
        None => (
            old.len()..old.len(),
            format!("{}\n{report}", if old.ends_with('\n') { "" } else { "\n" }),
        ),
    };
    source::splice(saved, &file, &[(span, &new)])
}

fn areas(quality: &Quality<'_>, title: &str, areas: &[Area]) -> String {
    let since = quality.since();
    let mut heads = vec![title, "Grade", "Score", "Errors", "Warnings", "Notes", "Lines"];
    heads.extend(since.as_deref());
    let row = |area: &Area| {
        let (name, remark) = area.shown_name();
        let name = code(name) + &remark.map(|remark| format!(" {remark}")).unwrap_or_default();
        let mut row = vec![name, area.shown_grade(), score(area.score)];
        row.extend(area.tally.by_severity().map(grouped));
        row.push(grouped(area.tally.lines));
        row.extend(since.as_ref().map(|_| signed(area.change())));
        row
    };
    table(&heads, 2, areas.iter().map(row), MAX_ROWS)
}

fn trend(quality: &Quality<'_>) -> String {
    let row = |date, value, findings, tokens| {
        vec![date, score(value), grouped(findings), grouped(tokens)]
    };
    let mut rows: Vec<_> = quality
        .trend
        .iter()
        .map(|point| {
            row(point.date.to_string(), point.score, point.findings, point.ai_layer_tokens)
        })
        .collect();
    let Quality { overall, .. } = quality;
    rows.extend((!rows.is_empty()).then(|| {
        row("This report".to_owned(), overall.score, overall.tally.findings(), quality.tokens())
    }));
    table(
        &["Date", "Score", "Findings", "Agent guidance, in tokens"],
        1,
        rows.into_iter(),
        MAX_ROWS,
    )
}

fn debt(quality: &Quality<'_>) -> String {
    let since = quality.since();
    let mut heads = vec!["Rule", "Findings", "In the baseline", "With a repair"];
    heads.extend(since.as_deref());
    let row = |debt: &super::Debt<'_>| {
        let mut row = vec![code(debt.rule) + if debt.is_trial { " (trial)" } else { "" }];
        row.extend([debt.findings, debt.baselined, debt.repairable].map(grouped));
        row.extend(since.as_ref().map(|_| signed(debt.change())));
        row
    };
    table(&heads, 1, quality.debt.iter().map(row), MAX_ROWS)
}

fn garbage(quality: &Quality<'_>) -> String {
    let rules = quality.garbage.iter().take(1).flat_map(|heap| heap.findings.keys().copied());
    let heads: Vec<_> = std::iter::once("Package").chain(rules).collect();
    let rows = quality.garbage.iter().map(|heap| {
        std::iter::once(code(&heap.package))
            .chain(heap.findings.values().copied().map(grouped))
            .collect()
    });
    table(&heads, 1, rows, MAX_ROWS)
}

fn score(score: Option<usize>) -> String {
    score.map_or("–".to_owned(), grouped)
}

/// Code where that is safe, so that a name can be searched for as it is spelt.
fn code(name: &str) -> String {
    let name = words::printable_line(name);
    if name.contains(['`', '|', '<', '\\']) { text(&name) } else { format!("`{name}`") }
}

/// Columns after the first `words` hold numbers. Empty without rows.
fn table(
    heads: &[&str],
    words: usize,
    rows: impl ExactSizeIterator<Item = Vec<String>>,
    limit: usize,
) -> String {
    let left_out = rows.len().saturating_sub(limit);
    let body: String = rows.take(limit).map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if body.is_empty() {
        return body;
    }
    let rule = "---|".repeat(words) + &"---:|".repeat(heads.len() - words);
    let more = if left_out > 0 {
        format!(
            "\nAnd {} more; `goldsweep report --format json` has them all.\n",
            grouped(left_out)
        )
    } else {
        String::new()
    };
    format!("| {} |\n|{rule}\n{body}{more}", heads.join(" | "))
}

#[cfg(test)]
mod tests {
    use super::saved_stamp;
    use crate::source::Source;

    #[test]
    fn the_stamp_is_that_of_the_last_whole_report() {
        let report = |stamp| {
            format!("<!-- goldsweep report {stamp}: x -->\n<!-- end of goldsweep report -->")
        };
        for (file, stamp) in [
            (format!("Ours\n{}\nOurs too\n", report("ab12")), Some("ab12")),
            (report("aa") + &report("bb"), Some("bb")),
            (report("aa") + "<!-- goldsweep report bb: never closed", Some("aa")),
            ("<!-- end of goldsweep report -->".to_owned(), None),
            (String::new(), None),
        ] {
            assert_eq!(saved_stamp(&Source::new(&*file)).as_deref(), stamp, "{file}");
        }
    }
}
