//! `goldsweep explain`.

use std::path::PathBuf;

use super::Exit;
use super::output;
use crate::rule::{Example, Rule, Successor};
use crate::session::{Failure, Project, Selection};
use crate::source::{Globs, words};

/// Show what a rule asks for, why, and how to repair it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep explain ai/dead-link")]
pub(super) struct Args {
    /// The rule's id
    id: String,

    /// Also load the rule files in DIR (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    dirs: Vec<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let set = Project::here()?.load(&Selection {
        dirs: args.dirs.clone(),
        select: vec![args.id.clone()],
        ..Selection::default()
    })?;
    let pages: Vec<_> = set.rules.iter().map(page).collect();
    output::to_stdout(|out| writeln!(out, "{}", words::printable(&pages.join("\n\n\n"))))?;
    Ok(Exit::Clean)
}

fn page(rule: &Rule) -> String {
    let origin = if rule.file.is_built_in { "built in" } else { &rule.file.name };
    let mut parts = vec![
        format!("{} ({}, {}; {origin})", rule.id, rule.severity.name(), rule.status.name()),
        rule.message.summary(),
    ];
    parts.extend(rule.rationale.iter().map(|why| format!("Why: {why}")));
    parts.extend(rule.repair.imports.iter().map(|need| format!("Its repair imports {need}.")));
    parts.extend(rule.repair.guidance.iter().map(|how| format!("Repair: {how}")));

    let excluded: Vec<_> = rule.scope.exclude.iter().flat_map(Globs::patterns).cloned().collect();
    let owners: Vec<_> =
        rule.owners.iter().map(|owner| format!("{} {}", owner.tool, owner.check)).collect();
    let retired = rule.tombstone().map(|record| match &record.successor {
        Successor::Obsolete(reason) => format!("on {}, as obsolete: {reason}", record.date),
        successor => {
            let word = record.word.as_ref().map(|reason| format!(", on someone's word: {reason}"));
            format!("on {}, to {}{}", record.date, successor.describe(), word.unwrap_or_default())
        }
    });
    let mut facts = vec![
        ("Matcher", format!("[{}]", rule.table)),
        ("Files", rule.scope.files.patterns().join(", ")),
        ("Except", excluded.join(", ")),
        (
            "Allows",
            if rule.takes_allows { "" } else { "refused; only exemptions cover a finding" }
                .to_owned(),
        ),
        ("Also called", rule.aliases.join(", ")),
        ("Team", rule.team.clone().unwrap_or_default()),
        ("Provenance", rule.provenance.join(", ")),
        ("Owners", owners.join(", ")),
        ("Retired", retired.unwrap_or_default()),
        ("More", rule.url.clone().unwrap_or_default()),
    ];
    facts.extend(rule.exemptions.iter().map(|exemption| {
        let until =
            exemption.expires.last_day().map(|date| format!(" until {date}")).unwrap_or_default();
        (
            "Exempt",
            format!("{}{until}: {}", exemption.files.patterns().join(", "), exemption.reason),
        )
    }));
    let facts: Vec<_> = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    parts.push(facts.join("\n"));
    parts.extend(rule.examples.iter().map(example));
    parts.join("\n\n")
}

fn example(example: &Example) -> String {
    let input = &example.input;
    let mut lines = vec![if example.is_bad { "Bad:" } else { "Good:" }.to_owned()];
    for (path, text) in &input.files {
        lines.extend((!input.is_unnamed).then(|| format!("  {path}")));
        lines.extend(text.lines().map(|line| format!("    {line}").trim_end().to_owned()));
    }
    lines.extend(input.links.iter().map(|(path, target)| format!("  {path} -> {target}")));
    let verb = |path| if input.added.contains(path) { "added" } else { "changed" };
    lines.extend(input.changed.iter().flatten().map(|path| format!("  {}: {path}", verb(path))));
    lines.join("\n")
}
