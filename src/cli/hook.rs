//! `goldsweep hook`, which follows Claude Code's protocol for `PostToolUse` hooks.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::Exit;
use super::output::{self, Failure};
use super::project::Project;
use super::results::render;
use super::workspace::{ScanArgs, Workspace};
use crate::finding::{ProblemKind, Severity};
use crate::matcher::Matcher;
use crate::parse::grammar::{self, Language};
use crate::report::{ReportFormat, Report};
use crate::rule::{Layer, Rule};
use crate::scan::{Outcome, Paths};
use crate::source::{RelPath, Source, path};
use crate::tree::Tree;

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
            failure.print();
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
    let Some((project, paths)) = Project::of_edited(&file, &folder) else { return Ok(()) };
    let (workspace, mut outcome) = judge(project, paths, &args.scan)?;
    let Workspace { set, tree, .. } = &workspace;
    outcome.findings.retain(|finding| finding.severity > Severity::Note);
    outcome.problems.retain(|it| it.kind.fails_run() || it.kind == ProblemKind::NotFollowed);
    if outcome.findings.is_empty() && outcome.problems.is_empty() {
        return Ok(());
    }
    let report = Report { outcome: &outcome, rules: set, tree, prefix: "", category: "" };
    let text = String::from_utf8_lossy(&render(&report, ReportFormat::Agent)?).into_owned();
    let fails = outcome.findings.iter().any(|it| it.severity == Severity::Error && !it.trial);
    let answer = if fails {
        json!({"decision": "block", "reason": text})
    } else {
        let name = event["hook_event_name"].as_str().unwrap_or("PostToolUse");
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
    };
    output::to_stdout(|out| writeln!(out, "{answer}"))
}

/// An agent waits for this after every edit. So a file of code is judged without listing the others,
/// unless the verdict could depend on them.
fn judge(project: Project, paths: Paths, args: &ScanArgs) -> Result<(Workspace, Outcome), Failure> {
    let path = RelPath::from(paths.0.first().map_or("", String::as_str));
    let mut args = args.clone();
    args.rules.language = grammar::language_of(&path);
    let may_be_guidance = matches!(
        args.rules.language,
        None | Some(Language::Markdown | Language::Json | Language::Yaml)
    ) || path::ancestors(&path).any(|folder| {
        path::file_name(folder).starts_with('.')
            || project.root.folder.join(folder).join("SKILL.md").exists()
    });
    let list = |it: &Project| {
        let alone = (!may_be_guidance).then(|| Tree::of_file(&it.root, &path)).flatten();
        Ok(alone.unwrap_or_else(|| Tree::work_tree(&it.root)))
    };
    let mut workspace = Workspace::of(project, Some(paths), &args, list)?;
    let needs_others = |rule: &Rule| match rule.matcher {
        Matcher::PerFile(_) => rule.scope.needs_ai_layer() && rule.scope.names(&path),
        Matcher::WholeTree(_) => rule.scope.layer != Layer::Ai,
        Matcher::Review(_) => false,
    };
    let is_alone = workspace.tree.entries().len() == 1;
    let is_enough = !workspace.set.settings.guidance.is_match(&path)
        && !workspace.set.rules.iter().any(needs_others);
    let mut outcome = (!is_alone || is_enough).then(|| workspace.gate().check(&workspace.tree));
    let baseline = workspace.baseline()?;
    // Only the whole tree shows whether a file is a baselined one under a new name.
    let may_be_renamed = is_alone && baseline.exists() && !baseline.names(&path);
    outcome.take_if(|it| may_be_renamed && !it.findings.is_empty());
    let mut outcome = outcome.unwrap_or_else(|| {
        workspace.tree = Tree::work_tree(&workspace.project.root);
        workspace.gate().check(&workspace.tree)
    });
    baseline.apply(&workspace.set, &workspace.tree, &mut outcome);
    Ok((workspace, outcome))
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
    io::Read::read_to_end(&mut io::stdin(), &mut bytes).map_err(|it| failed(it.to_string()))?;
    let source = Source::decode(bytes).unwrap_or_default();
    serde_json::from_str(source.text()).map_err(|error| failed(error.to_string()))
}
