//! SARIF 2.1.0, within what GitHub code scanning accepts. The only user of `serde-sarif`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::json;
use serde_sarif::sarif::{
    ArtifactChange, ArtifactContent, ArtifactLocation, Fix, Invocation, Location, Message,
    MultiformatMessageString, Notification, PhysicalLocation, PropertyBag, Region, Replacement,
    ReportingConfiguration, ReportingDescriptor, ReportingDescriptorReference,
    Result as SarifResult, ResultLevel, Run, RunAutomationDetails, Sarif, Tool, ToolComponent,
};

use super::Report;
use super::line_hash::{LineHashes, without_passwords};
use crate::finding::{self, Edit, Finding, Part, Problem, Safety, Severity};
use crate::rule::{Rule, Status};
use crate::source::{RelPath, words};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub rejects a run of more than 25,000 results.
const MAX_RESULTS: usize = 24_999;
/// GitHub shows only this many, the most severe first.
const SHOWN_RESULTS: usize = 5_000;
const MAX_NOTIFICATIONS: usize = 1_000;
const MAX_RELATED_LOCATIONS: usize = 9;
const MAX_DESCRIPTION_CHARS: usize = 1_000;
const URI_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(super) fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let rules: Vec<&Rule> =
        report.rules.rules.iter().filter(|rule| rule.status != Status::Retired).collect();
    let driver = ToolComponent::builder()
        .name("goldsweep")
        .version(env!("CARGO_PKG_VERSION"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(rules.iter().map(|rule| descriptor(rule)).collect::<Vec<_>>())
        .build();
    let run = Run::builder()
        .tool(Tool::builder().driver(driver).build())
        .automation_details(
            RunAutomationDetails::builder().id(format!("{}/", report.category)).build(),
        )
        .column_kind(json!("unicodeCodePoints"))
        .invocations(vec![invocation(report)])
        .results(results(report, &rules))
        .build();
    let log = Sarif::builder().schema(SCHEMA).version(json!("2.1.0")).runs(vec![run]).build();
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

/// Code scanning fails a pull request on errors, and a trial rule must fail nothing.
fn level(severity: Severity, is_trial: bool) -> Severity {
    if is_trial { Severity::Note } else { severity }
}

fn descriptor(rule: &Rule) -> ReportingDescriptor {
    let summary = rule.message.summary();
    let description = |text: &str| {
        MultiformatMessageString::builder()
            .text(words::one_line(text, MAX_DESCRIPTION_CHARS))
            .build()
    };
    let level = level(rule.severity, rule.status == Status::Trial);
    let problem_severity = if level == Severity::Note { "recommendation" } else { level.name() };
    let properties = PropertyBag::builder()
        .tags(vec!["maintainability".to_owned(), rule.table.clone()])
        .additional_properties(BTreeMap::from([(
            "problem.severity".to_owned(),
            json!(problem_severity),
        )]));
    let mut descriptor = ReportingDescriptor::builder()
        .id(&rule.id)
        .short_description(description(&summary))
        .full_description(description(rule.rationale.as_deref().unwrap_or(&summary)))
        .help(
            MultiformatMessageString::builder()
                .text(help(rule, false))
                .markdown(help(rule, true))
                .build(),
        )
        .default_configuration(ReportingConfiguration::builder().level(json!(level.name())).build())
        .properties(properties.build())
        .build();
    descriptor.help_uri.clone_from(&rule.url);
    descriptor.deprecated_ids = Some(rule.aliases.clone()).filter(|aliases| !aliases.is_empty());
    descriptor
}

fn help(rule: &Rule, markdown: bool) -> String {
    let label = |name: &str| if markdown { format!("**{name}:**") } else { format!("{name}:") };
    let mut parts = vec![rule.message.summary()];
    parts.extend(rule.rationale.iter().map(|why| format!("{} {why}", label("Why"))));
    parts.extend(rule.repair.guidance.iter().map(|how| format!("{} {how}", label("Repair"))));
    for (name, is_bad) in [("Bad", true), ("Good", false)] {
        let mut examples = rule.examples.iter().filter(|example| example.is_bad == is_bad);
        if let Some((_, code)) = examples
            .find_map(|example| example.input.files.first().filter(|(_, code)| !code.is_empty()))
        {
            // An indented block cannot be closed early by backticks in the example.
            let block: Vec<_> = code.trim_end().lines().map(|line| format!("    {line}")).collect();
            parts.push(format!("{}\n\n{}", label(name), block.join("\n")));
        }
    }
    parts.join("\n\n")
}

fn results(report: &Report<'_>, rules: &[&Rule]) -> Vec<SarifResult> {
    let mut kept: Vec<_> = report.outcome.findings.iter().enumerate().collect();
    kept.sort_by_key(|(_, finding)| std::cmp::Reverse(level(finding.severity, finding.trial)));
    kept.truncate(MAX_RESULTS);
    kept.sort_by_key(|(index, _)| *index);
    let mut results = Vec::new();
    for same_file in kept.chunk_by(|a, b| a.1.path == b.1.path) {
        let bytes = report.bytes(&same_file[0].1.path).unwrap_or_default();
        let last_line = same_file.last().map_or(1, |(_, finding)| finding.location.start.line);
        let hashes = LineHashes::new(&without_passwords(bytes), last_line);
        results
            .extend(same_file.iter().map(|(_, finding)| result(report, rules, finding, &hashes)));
    }
    results
}

fn result(
    report: &Report<'_>,
    rules: &[&Rule],
    finding: &Finding,
    hashes: &LineHashes,
) -> SarifResult {
    let mut text = escape(&finding.message);
    let mut related = Vec::new();
    for evidence in &finding.evidence {
        text.push_str(&format!("\n{}", escape(&evidence.message)));
        let path = evidence.path.as_deref().filter(|path| report.tree.get(path).is_some());
        // GitHub shows a related location only where the message links to it.
        if let Some(path) = path.filter(|_| related.len() < MAX_RELATED_LOCATIONS) {
            let id = related.len() as i64 + 1;
            text.push_str(&format!(" ([{}]({id}))", escape(path)));
            let region = Region::builder().start_line(evidence.line.unwrap_or(1) as i64).build();
            related.push(Location {
                id: Some(id),
                message: Some(message(escape(path))),
                ..location(report, &path.into(), region)
            });
        }
    }
    let mut result = SarifResult::builder()
        .rule_id(&finding.rule)
        .level(match level(finding.severity, finding.trial) {
            Severity::Error => ResultLevel::Error,
            Severity::Warning => ResultLevel::Warning,
            Severity::Note => ResultLevel::Note,
        })
        .message(message(text))
        .locations(vec![location(report, &finding.path, region_of(&finding.location))])
        .partial_fingerprints(BTreeMap::from([
            ("primaryLocationLineHash".to_owned(), hashes.of_line(finding.location.start.line)),
            ("goldsweep/v1".to_owned(), finding.fingerprint.clone()),
        ]))
        .build();
    result.rule_index =
        rules.binary_search_by(|rule| rule.id.cmp(&finding.rule)).ok().map(|index| index as i64);
    result.related_locations = Some(related).filter(|related| !related.is_empty());
    result.fixes = fix(report, finding).map(|fix| vec![fix]);
    result
}

fn region_of(finding::Location { start, end, .. }: &finding::Location) -> Region {
    Region::builder()
        .start_line(start.line as i64)
        .start_column(start.column as i64)
        .end_line(end.line as i64)
        .end_column(end.column as i64)
        .build()
}

/// SARIF cannot say that a file is deleted.
fn fix(report: &Report<'_>, finding: &Finding) -> Option<Fix> {
    let parts =
        finding.whole_repair().filter(|parts| parts.iter().all(|it| it.1.deletes.is_none()))?;
    let replacement = |edit: &Edit| {
        let content = ArtifactContent::builder().text(&edit.text).build();
        Replacement::builder()
            .deleted_region(region_of(&edit.location))
            .inserted_content(content)
            .build()
    };
    let change = |(path, part): &(RelPath, Part<'_>)| {
        ArtifactChange::builder()
            .artifact_location(artifact(report, path))
            .replacements(part.edits.iter().map(replacement).collect::<Vec<_>>())
            .build()
    };
    let description = if finding.repair.as_ref()?.safety == Safety::Safe {
        "A safe repair."
    } else {
        "A repair that needs review."
    };
    Some(
        Fix::builder()
            .description(message(description.to_owned()))
            .artifact_changes(parts.iter().map(change).collect::<Vec<_>>())
            .build(),
    )
}

/// Keeps scanned text from reading as one of SARIF's embedded links, `[text](target)`.
fn escape(text: &str) -> String {
    if text.contains("](") {
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        text.to_owned()
    }
}

/// Single braces would be placeholders (SARIF 2.1.0, 3.11.5).
fn message(text: String) -> Message {
    Message::builder().text(text.replace('{', "{{").replace('}', "}}")).build()
}

fn artifact(report: &Report<'_>, path: &RelPath) -> ArtifactLocation {
    let uri = percent_encode(&[report.prefix.as_bytes(), path.as_bytes()].concat(), URI_ESCAPED)
        .to_string();
    ArtifactLocation::builder().uri(uri).build()
}

fn location(report: &Report<'_>, path: &RelPath, region: Region) -> Location {
    let physical =
        PhysicalLocation::builder().artifact_location(artifact(report, path)).region(region);
    Location::builder().physical_location(physical.build()).build()
}

fn invocation(report: &Report<'_>) -> Invocation {
    let mut problems: Vec<&Problem> = report.outcome.problems.iter().collect();
    problems.sort_by_key(|problem| !problem.kind.fails_run());
    let mut notifications = Vec::new();
    let total = report.outcome.findings.len();
    if total > SHOWN_RESULTS {
        let left_out = match total.saturating_sub(MAX_RESULTS) {
            0 => String::new(),
            count => format!(
                " To keep the log under GitHub's limit of 25,000, the {count} least severe were left out."
            ),
        };
        let text = format!(
            "There are {total} findings, and GitHub shows the {SHOWN_RESULTS} most severe.{left_out}"
        );
        notifications.push(notification("result-limit", "warning", text));
    }
    for problem in problems.iter().take(MAX_NOTIFICATIONS) {
        let level = if problem.kind.fails_run() { "error" } else { "warning" };
        notifications.push(Notification {
            locations: problem
                .path
                .as_ref()
                .map(|path| vec![location(report, path, Region::builder().start_line(1).build())]),
            ..notification(problem.kind.name(), level, escape(&super::problem_text(problem)))
        });
    }
    if problems.len() > MAX_NOTIFICATIONS {
        let text = format!(
            "{} more problems were left out; `--format json` lists them all.",
            problems.len() - MAX_NOTIFICATIONS
        );
        notifications.push(notification("notification-limit", "warning", text));
    }
    let notices = report.outcome.notices.iter().take(MAX_NOTIFICATIONS);
    notifications.extend(
        notices
            .map(|notice| notification(notice.kind, "note", escape(&super::notice_line(notice)))),
    );
    let is_complete = problems.first().is_none_or(|problem| !problem.kind.fails_run());
    Invocation::builder()
        .execution_successful(is_complete)
        .tool_execution_notifications(notifications)
        .build()
}

fn notification(id: &str, level: &str, text: String) -> Notification {
    let descriptor = ReportingDescriptorReference::builder().id(id).build();
    Notification::builder()
        .descriptor(descriptor)
        .level(json!(level))
        .message(message(text))
        .build()
}
