//! `goldsweep hook`, which follows Claude Code's protocol for `PostToolUse` hooks.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::Exit;
use super::args::ScanArgs;
use super::output;
use super::results::render;
use crate::finding::{ProblemKind, Severity};
use crate::report::{Report, ReportFormat};
use crate::session::{Failure, Session};
use crate::source::Source;

/// Check the file that a coding agent has just edited, and tell the agent what to repair
#[derive(clap::Args)]
#[command(
    after_help = "The agent's event comes on standard input. `goldsweep init --hook` sets it up.\n\n\
    Example:\n  echo '{\"tool_input\": {\"file_path\": \"src/a.ts\"}}' | goldsweep hook"
)]
pub(super) struct Args {
    #[command(flatten)]
    scan: ScanArgs,
}

/// Exit code 2 would go to the agent as something to repair. Code 1 goes to the person.
pub(super) fn run(args: &Args) -> Exit {
    answer(args).map_or_else(
        |failure| {
            output::print_failure(&failure);
            Exit::Failed
        },
        |()| Exit::Clean,
    )
}

fn answer(args: &Args) -> Result<(), Failure> {
    let event = read_event()?;
    let folder = PathBuf::from(event["cwd"].as_str().unwrap_or("."));
    let input = &event["tool_input"];
    let file = input["file_path"].as_str().or(input["notebook_path"].as_str());
    let Some(file) = file.map(|file| folder.join(file)).filter(|file| file.is_file()) else {
        return Ok(());
    };
    let checked = Session::check_edit(&file, &folder, &args.scan.options())?;
    let Some((session, mut outcome)) = checked else { return Ok(()) };
    let Session { set, tree, .. } = &session;
    outcome.findings.retain(|finding| finding.severity > Severity::Note);
    outcome
        .problems
        .retain(|problem| problem.kind.fails_run() || problem.kind == ProblemKind::NotFollowed);
    if outcome.findings.is_empty() && outcome.problems.is_empty() {
        return Ok(());
    }
    let report = Report { outcome: &outcome, rules: set, tree, prefix: "", category: "" };
    let text = String::from_utf8_lossy(&render(&report, ReportFormat::Agent)?).into_owned();
    let fails = outcome
        .findings
        .iter()
        .any(|finding| finding.severity == Severity::Error && !finding.trial);
    let answer = if fails {
        json!({"decision": "block", "reason": text})
    } else {
        let name = event["hook_event_name"].as_str().unwrap_or("PostToolUse");
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
    };
    output::json_to_stdout(&answer.to_string())
}

fn read_event() -> Result<Value, Failure> {
    let failed = |cause: String| {
        let help = "Run it as an agent's hook: `goldsweep init --hook` sets that up.";
        Failure::new(format!("standard input holds no hook event: {cause}"), help)
    };
    if io::stdin().is_terminal() {
        return Err(failed("it is a terminal".to_owned()));
    }
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::stdin(), &mut bytes)
        .map_err(|error| failed(error.to_string()))?;
    let source = Source::decode(bytes).unwrap_or_default();
    serde_json::from_str(source.text()).map_err(|error| failed(error.to_string()))
}
