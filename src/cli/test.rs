//! `goldsweep test`.

use std::io;

use rayon::prelude::*;

use super::Exit;
use super::args::RuleArgs;
use super::output;
use crate::finding::Severity;
use crate::repair;
use crate::report::diagnostic::{Diagnostic, Excerpt};
use crate::rule::{Example, Rule};
use crate::scan::Verdict;
use crate::session::{Failure, Project};
use crate::source::words;

/// Test each rule against its own good and bad examples
#[derive(clap::Args)]
#[command(
    after_help = "Without names, the repository's own rules are tested.\n\nExample:\n  goldsweep test no-console"
)]
pub(super) struct Args {
    /// Test only these rules
    #[arg(value_name = "ID_OR_GLOB")]
    ids: Vec<String>,

    #[command(flatten)]
    rules: RuleArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let selection = args.rules.selection(&args.ids);
    let set = Project::here()?.load(&selection)?;
    let rules: Vec<_> = set
        .rules
        .iter()
        .filter(|rule| !rule.file.is_built_in || !selection.select.is_empty())
        .collect();
    let examples: Vec<_> = rules
        .iter()
        .flat_map(|&rule| rule.examples.iter().map(move |example| (rule, example)))
        .collect();
    let failures: Vec<_> = examples
        .par_iter()
        .filter_map(|&(rule, example)| {
            describe(rule, example, repair::run_example(&set, rule, example))
        })
        .collect();
    let untested: Vec<_> =
        rules.iter().filter(|rule| rule.examples.is_empty()).map(|rule| rule.id.as_str()).collect();
    for rule in &rules {
        for name in crate::rule::unused_transforms(rule.definition.document()) {
            let help = format!("Write `${name}` in `message` or `replace`, or remove it.");
            output::note(&format!(
                "{}: nothing uses the transform `{name}`. {help}",
                rule.file.name
            ));
        }
    }
    output::to_stdout_rendered(|out| {
        for failure in &failures {
            writeln!(out, "{}", failure.render(output::style_of(&io::stdout())))?;
        }
        if !untested.is_empty() {
            writeln!(out, "No examples: {}", untested.join(", "))?;
        }
        let (rule_count, example_count) =
            (words::count(rules.len(), "rule"), words::count(examples.len(), "example"));
        writeln!(
            out,
            "{rule_count}, {example_count}: {} passed, {} failed.",
            examples.len() - failures.len(),
            failures.len()
        )
    })?;
    Ok(if failures.is_empty() { Exit::Clean } else { Exit::Failed })
}

pub(super) fn describe(rule: &Rule, example: &Example, verdict: Verdict) -> Option<Diagnostic> {
    let (name, message, help) = verdict.failure()?;
    Some(Diagnostic {
        severity: Severity::Error,
        heading: format!("{name}[{}]", rule.id),
        message,
        excerpt: Some(Excerpt::new(&rule.file.name, &rule.file.source, example.span.clone())),
        help: vec![help.to_owned()],
    })
}
