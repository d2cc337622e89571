//! The report as one page that loads nothing else.

use super::charts::{self, SEVERITY_CLASSES, Sample};
use super::{
    Area, DEBT_TITLE, Debt, GARBAGE_TITLE, GUIDANCE_TITLE, Point, Quality, grade, grouped, many,
    signed,
};
use crate::finding::Finding;
use crate::source::words;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// Keeps the page under some 10 MB.
const MAX_LISTED: usize = 50_000;
/// Longer tables fold their other rows away.
const OPEN_ROWS: usize = 15;
const MAX_OPEN_ROWS: usize = 50;

/// `project` names the repository.
pub(crate) fn render(quality: &Quality<'_>, project: &str) -> String {
    let Quality { overall, .. } = quality;
    let [formula, method] = grade::method();
    let problems =
        quality.caveats().iter().map(|caveat| format!("<td>{}", prose(caveat))).collect();
    let [folders, folder] = quality.folder_titles();
    let sections = [
        ("Trend", trend(quality)),
        (
            folders,
            with_lead("The lowest score comes first.", areas(quality, folder, &quality.folders)),
        ),
        (
            "Owners",
            with_lead("As CODEOWNERS names them.", areas(quality, "Owner", &quality.owners)),
        ),
        (DEBT_TITLE, debt(quality)),
        (GARBAGE_TITLE, garbage(quality)),
        ("Rule health", health(quality)),
        (GUIDANCE_TITLE, with_lead("The files that coding agents read.", guidance(quality))),
        ("All findings", findings(quality)),
        ("Not checked in full", table("<th>Problem", problems)),
        ("Method", format!("<p><code>{formula}</code><p class=\"soft\">{method}")),
    ];
    let section =
        |(title, body): &(&str, String)| format!("<section><h2>{title}</h2>\n{body}</section>\n");
    let sections: String =
        sections.iter().filter(|(_, body)| !body.is_empty()).map(section).collect();
    let change = quality.trend.first().zip(overall.change()).map(|(first, change)| match change {
        0 => format!(", as on <time>{}</time>", first.date),
        _ => format!(", {} since <time>{}</time>", coloured(Some(change), 1), first.date),
    });
    let score =
        overall.score.map(|score| format!("<b>{score}</b> of 100{}", change.unwrap_or_default()));
    format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Quality of {project}</title>
<style>{STYLE}</style></head>
<body><main>
<header>{}<div><h1>Quality of {project}</h1><p class="score">{}<p class="soft">{}</div></header>
{sections}</main>
<script>{SCRIPT}</script></body></html>
"#,
        badge(overall),
        score.unwrap_or_default(),
        quality.coverage(),
        project = escape(project),
    )
}

/// A section's body below a line that says how to read it. An empty body stays empty.
fn with_lead(lead: &str, body: String) -> String {
    if body.is_empty() { body } else { format!(r#"<p class="soft lead">{lead}</p>{body}"#) }
}

fn trend(quality: &Quality<'_>) -> String {
    let (Some(first), Some(today)) = (quality.trend.first(), quality.date) else {
        return String::new();
    };
    let series = |of: fn(&Point) -> Option<usize>, now: Option<usize>| -> Vec<Sample> {
        let values =
            quality.trend.iter().map(|point| (point.date, of(point))).chain([(today, now)]);
        let day = |date| first.date.until(date).map_or(0, |span| span.get_days());
        values
            .filter_map(|(date, value)| {
                Some(Sample { day: day(date), label: date.to_string(), value: value? })
            })
            .collect()
    };
    let from_zero = |title, samples: Vec<Sample>| {
        charts::line(
            title,
            &samples,
            [0, charts::axis_end(samples.iter().map(|sample| sample.value).max().unwrap_or(0))],
        )
    };
    let scores = series(|point| point.score, quality.overall.score);
    let lowest = scores.iter().map(|sample| sample.value).min().unwrap_or(0).min(99);
    format!(
        r#"<div class="charts">{}{}{}</div>"#,
        charts::line("Score", &scores, [lowest - lowest % 20, 100]),
        from_zero(
            "Findings",
            series(|point| Some(point.findings), Some(quality.overall.tally.findings()))
        ),
        from_zero(
            "Agent guidance, in tokens",
            series(|point| Some(point.ai_layer_tokens), Some(quality.tokens()))
        ),
    )
}

fn garbage(quality: &Quality<'_>) -> String {
    let rules = quality.garbage.iter().take(1).flat_map(|heap| heap.findings.keys());
    let head = |rule: &&str| {
        let title = rule.rsplit('/').next().unwrap_or(rule).replace('-', " ");
        format!(r#"<th class="n sentence" title="{}">{}"#, escape(rule), escape(&title))
    };
    let heads: String = rules.map(head).collect();
    let rows = quality.garbage.iter().map(|heap| {
        let counts: String = heap.findings.values().copied().map(number).collect();
        format!(r#"<td class="name">{}{counts}"#, breakable(&heap.package))
    });
    let lead = "<code>goldsweep --select 'garbage/*'</code> lists it.";
    with_lead(lead, table(&format!("<th>Package{heads}"), rows.collect()))
}

fn areas(quality: &Quality<'_>, title: &str, areas: &[Area]) -> String {
    let row = |area: &Area| {
        let score = area.score.unwrap_or(0);
        let values: Vec<_> = area.earlier_scores.iter().copied().chain([area.score]).collect();
        let (name, remark) = area.shown_name();
        let remark = remark.map(|remark| format!(r#" <span class="soft">{remark}</span>"#));
        let [errors, warnings, notes] = area.tally.by_severity();
        format!(
            r#"<td class="name">{}{}<td class="grade">{}<td class="n">{}<td class="wide">{}{}{}{}"#,
            breakable(name),
            remark.unwrap_or_default(),
            badge(area),
            area.score.map_or("–".to_owned(), grouped),
            charts::bar([(&*grade_class(area), score)], 100),
            [errors, warnings].map(number).concat(),
            [notes, area.tally.lines].map(minor_number).concat(),
            change_cell(quality, &charts::sparkline(&values, 10), area.change(), 1),
        )
    };
    let heads = format!(
        r#"<th>{title}<th class="grade">Grade{}<th class="wide">{}{}"#,
        heads(&["Score"]),
        heads(&["Errors", "Warnings"]),
        minor_heads(&["Notes", "Lines"])
    );
    // A large package can have most of the findings and a good score.
    let with_findings = areas.iter().filter(|area| area.tally.findings() > 0).count();
    let heads = heads + &since_head(quality).replace("Since", "Score since");
    table_showing(
        with_findings.clamp(OPEN_ROWS, MAX_OPEN_ROWS),
        &heads,
        areas.iter().map(row).collect(),
    )
}

fn debt(quality: &Quality<'_>) -> String {
    let most = quality.debt.first().map_or(0, |debt| debt.findings);
    let row = |debt: &Debt<'_>| {
        let values: Vec<_> =
            debt.earlier_findings.iter().copied().chain([debt.findings]).map(Some).collect();
        format!(
            r#"<td class="name" title="{}">{}{}<td class="wide">{}{}{}"#,
            escape(&debt.message),
            rule_name(debt),
            number(debt.findings),
            charts::severity_bar(&debt.tally, most),
            [debt.baselined, debt.repairable].map(number).concat(),
            change_cell(
                quality,
                &charts::sparkline(&values, (debt.findings / 5).max(2)),
                debt.change(),
                -1
            ),
        )
    };
    let legend =
        SEVERITY_CLASSES.map(|class| format!(r#"<i class="dot {class}"></i>{class}s "#)).concat();
    let heads = format!(
        r#"<th>Rule{}<th class="wide legend">{legend}{}"#,
        heads(&["Findings"]),
        heads(&["In the baseline", "With a repair"])
    );
    table(&(heads + &since_head(quality)), quality.debt.iter().map(row).collect())
}

fn health(quality: &Quality<'_>) -> String {
    let health = &quality.rule_health;
    let rows = health.complaints.iter().map(|complaint| {
        format!(
            r#"<td class="name">{}<td class="name">{}<td>{}"#,
            breakable(complaint.check),
            breakable(complaint.about),
            prose(&complaint.message)
        )
    });
    let verdict = if health.complaints.is_empty() {
        " No faults were found in them; <code>goldsweep audit</code> looks further."
    } else {
        ""
    };
    format!(
        "<p>{}{verdict}</p>{}",
        health.sentence(),
        table("<th>Check<th>About<th>Finding", rows.collect())
    )
}

fn guidance(quality: &Quality<'_>) -> String {
    let most = quality.ai_layer.iter().map(|size| size.estimated_tokens).max().unwrap_or(0);
    let rows = quality.ai_layer.iter().map(|size| {
        let (tokens, bar) =
            (number(size.estimated_tokens), charts::bar([("plain", size.estimated_tokens)], most));
        format!(
            r#"<td>{}{tokens}<td class="wide">{bar}{}"#,
            size.kind,
            [size.files, size.lines].map(number).concat()
        )
    });
    table(
        &format!(
            r#"<th>Kind{}<th class="wide">{}"#,
            heads(&["Tokens (estimated)"]),
            heads(&["Files", "Lines"])
        ),
        rows.collect(),
    )
}

/// A closed `details` is not laid out, so that thousands of rows cost little.
fn findings(quality: &Quality<'_>) -> String {
    let debts: Vec<_> = quality.debt.iter().filter(|debt| debt.findings > 0).collect();
    let all: usize = debts.iter().map(|debt| debt.findings).sum();
    let limit = if all > MAX_LISTED { MAX_LISTED / debts.len() } else { all };
    let group = |debt: &&Debt<'_>| {
        let item = |finding: &&Finding| {
            let message = if finding.message == debt.message {
                String::new()
            } else {
                words::one_line(&finding.message, 200)
            };
            format!(
                "<li><code>{}:{}</code> {}\n",
                escape(&finding.path),
                finding.location.start.line,
                prose(&message)
            )
        };
        let left_out = debt.findings.saturating_sub(limit);
        let more = (left_out > 0).then(|| format!(r#"<p class="soft">And {}; <code>goldsweep check --no-baseline</code> lists them all."#, many(left_out, "other")));
        format!(
            r#"<details class="rule"{}><summary><span class="name">{}</span> <b>{}</b> <span class="soft">{}</span></summary><ul>{}</ul>{}</details>"#,
            if all <= 2 * OPEN_ROWS { " open" } else { "" },
            rule_name(debt),
            grouped(debt.findings),
            prose(&words::one_line(&debt.message, 140)),
            debt.listed.iter().take(limit).map(item).collect::<String>(),
            more.unwrap_or_default(),
        )
    };
    match all {
        0 => String::new(),
        _ => format!(
            r#"<input id="filter" type="search" placeholder="Filter by path, rule or message" aria-label="Filter the findings" hidden><output id="matches" class="soft"></output>{}"#,
            debts.iter().map(group).collect::<String>()
        ),
    }
}

fn rule_name(debt: &Debt<'_>) -> String {
    breakable(debt.rule) + if debt.is_trial { r#" <span class="soft">(trial)</span>"# } else { "" }
}

fn grade_class(area: &Area) -> String {
    area.grade.map_or("ungraded".to_owned(), |grade| format!("grade-{grade}"))
}

fn badge(area: &Area) -> String {
    format!(r#"<span class="badge {}">{}</span>"#, grade_class(area), area.shown_grade())
}

fn number(value: usize) -> String {
    format!(r#"<td class="n{}">{}"#, if value == 0 { " soft" } else { "" }, grouped(value))
}

/// In a column that a narrow screen leaves out.
fn minor_number(value: usize) -> String {
    number(value).replacen(r#"class="n"#, r#"class="minor n"#, 1)
}

fn minor_heads(titles: &[&str]) -> String {
    heads(titles).replace(r#"class="n"#, r#"class="minor n"#)
}

/// A path or an id, which a narrow column breaks after a slash.
fn breakable(name: &str) -> String {
    escape(name).replace('/', "/<wbr>").trim_end_matches("<wbr>").to_owned()
}

fn heads(titles: &[&str]) -> String {
    titles.iter().map(|title| format!(r#"<th class="n">{title}"#)).collect()
}

fn since_head(quality: &Quality<'_>) -> String {
    quality.since().map(|since| minor_heads(&[&since])).unwrap_or_default()
}

fn change_cell(
    quality: &Quality<'_>,
    sparkline: &str,
    change: Option<isize>,
    good_sign: isize,
) -> String {
    let cell =
        || format!(r#"<td class="minor n change">{sparkline}{}"#, coloured(change, good_sign));
    quality.since().map(|_| cell()).unwrap_or_default()
}

fn coloured(change: Option<isize>, good_sign: isize) -> String {
    let class = match change.unwrap_or(0).signum() * good_sign {
        1 => "better",
        -1 => "worse",
        _ => "soft",
    };
    format!(r#"<span class="{class}">{}</span>"#, signed(change))
}

fn table(heads: &str, rows: Vec<String>) -> String {
    table_showing(OPEN_ROWS, heads, rows)
}

/// Empty without rows. The box that shows the folded rows needs no script.
fn table_showing(open: usize, heads: &str, rows: Vec<String>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let is_long = rows.len() > open + 3;
    let row = |(index, cells): (usize, &String)| {
        format!("<tr{}>{cells}\n", if is_long && index >= open { r#" class="folded""# } else { "" })
    };
    let body: String = rows.iter().enumerate().map(row).collect();
    let switch = is_long.then(|| {
        format!(r#"<label><input type="checkbox"> Show all {}</label>"#, grouped(rows.len()))
    });
    format!(
        r#"<div class="table"><table><thead><tr>{heads}<tbody>{body}</table>{}</div>"#,
        switch.unwrap_or_default()
    )
}

/// A message, whose backticks mark code.
fn prose(text: &str) -> String {
    let text = escape(text);
    if text.matches('`').count() % 2 == 1 {
        return text;
    }
    let mark = |(index, part): (usize, &str)| {
        if index % 2 == 1 { format!("<code>{part}</code>") } else { part.to_owned() }
    };
    text.split('`').enumerate().map(mark).collect()
}

fn escape(text: &str) -> String {
    let text = words::printable_line(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
