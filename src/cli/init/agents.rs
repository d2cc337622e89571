//! `init --agents`: the skill and the hooks, in the places where each agent tool looks.

use serde_json::{Value, json};

use super::{insert, skill};
use crate::cli::Exit;
use crate::cli::output::{self, say};
use crate::guidance::tools::{self, protocol::Moment};
use crate::guidance::wiring::HookFile;
use crate::guidance::{Kind, Tool};
use crate::session::{Failure, Project};
use crate::source::words;
use crate::store;

const COMMAND: &str = "goldsweep hook";
/// For a repository that has goldsweep from npm, and so not on PATH. Node finds it from any folder,
/// as `npx` would, but starts much sooner and never asks a registry.
const NPM_COMMAND: &str = "node -e \"require('goldsweep')\" goldsweep hook";
const DEFER: &str = " --defer";
const MOMENTS: [Moment; 2] = [Moment::Edit, Moment::Stop];

/// The words that people add to a tool's name or leave out of it.
const NAME_PADDING: [&str; 7] = ["github", "openai", "google", "cli", "agent", "ide", "code"];

/// By its id, or as people write it: `claude`, `Claude Code`, `gemini`, `github-copilot`.
pub(super) fn tool_named(typed: &str) -> Result<Tool, String> {
    let core = |name: &str| {
        let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        // VS Code's agent is Copilot.
        let letters = letters.replace("vscode", "copilot");
        NAME_PADDING.iter().fold(letters, |rest, word| {
            let shorter =
                rest.strip_suffix(word).or(rest.strip_prefix(word).filter(|it| it.len() > 3));
            shorter.unwrap_or(&rest).to_owned()
        })
    };
    Tool::named(typed)
        .or_else(|| Tool::all().find(|tool| core(tool.id()) == core(typed)))
        .ok_or_else(|| words::suggest(typed, Tool::all().map(Tool::id)))
}

pub(super) fn is_installed(project: &Project, tools: &[Tool]) -> bool {
    tools.iter().all(|&tool| {
        let mut skills = tool.skill_folders().map(skill::path_in).peekable();
        (skills.peek().is_none() || skills.any(|path| project.has(&path)))
            && missing(project, tool).is_empty()
    })
}

/// What cannot be done for one tool is told, and costs the others nothing.
pub(super) fn install(project: &Project, tools: &[Tool]) -> Result<Exit, Failure> {
    let mut exit = Exit::Clean;
    let mut tell = |result: Result<String, Failure>| match result {
        Ok(text) if text.is_empty() => Ok(()),
        Ok(text) => say(&words::printable(&text)),
        Err(failure) => {
            output::print_failure(&failure);
            exit = Exit::Incomplete;
            Ok(())
        }
    };
    for path in skill_paths(project, tools) {
        tell(skill::install(project, &path))?;
    }
    for &tool in tools {
        tell(add_hooks(project, tool))?;
    }
    for tool in Tool::all() {
        tell(defer_to_borrowers(project, tool))?;
    }
    if tools.is_empty() {
        let hooked = Tool::all().filter(|tool| !tool.profile().hooks.protocols.is_empty());
        let ids: Vec<_> = hooked.map(Tool::id).collect();
        say(&format!("For hooks, name your tools: `goldsweep init --agents {}`.", ids.join(",")))?;
    }
    Ok(exit)
}

/// `init --hook`, which leaves an existing file alone.
pub(super) fn add_claude_hooks(project: &Project) -> Result<(), Failure> {
    let Some(tool) = Tool::named("claude-code") else { return Ok(()) };
    let path = usual_file(tool);
    if project.has(&path) && !missing(project, tool).is_empty() {
        return say(&format!(
            "Kept {path}. Add the hook to it yourself, or run `goldsweep init --agents`:\n{:#}",
            as_settings(project, tool, &missing(project, tool))
        ));
    }
    say(&add_hooks(project, tool)?)?;
    let deferred = defer_to_borrowers(project, tool)?;
    if deferred.is_empty() { Ok(()) } else { say(&deferred) }
}

/// A tool that reads another's folder, or a common one, needs no copy of its own.
fn skill_paths(project: &Project, tools: &[Tool]) -> Vec<String> {
    let mut tools = tools.to_vec();
    let has_own = |tool: &Tool| tool.profile().files.iter().any(|it| it.kind == Kind::Skill);
    tools.sort_by_key(|tool| (has_own(tool), tool.skill_folders().count()));
    let mut paths = Vec::new();
    for tool in &tools {
        let read: Vec<_> = tool.skill_folders().map(skill::path_in).collect();
        let there = read.iter().find(|path| paths.contains(*path) || project.has(path));
        let new = there.or(read.first()).filter(|path| !paths.contains(*path)).cloned();
        paths.extend(new);
    }
    if tools.is_empty() {
        paths.push(skill::path_in(&tools::shared().common_skills));
    }
    paths
}

/// The moments at which none of the tool's own settings runs goldsweep, though they could.
fn missing(project: &Project, tool: Tool) -> Vec<Moment> {
    let files = HookFile::all(tool, &project.root.folder);
    let is_missing = |&moment: &Moment| {
        event_of(tool, moment).is_some() && !files.iter().any(|it| it.runs_goldsweep(tool, moment))
    };
    MOMENTS.into_iter().filter(is_missing).collect()
}

fn add_hooks(project: &Project, tool: Tool) -> Result<String, Failure> {
    let (name, entry, base) = (tool.name(), &tool.profile().hooks.entry, &project.root.folder);
    if tool.profile().hooks.protocols.is_empty() {
        return Ok(format!(
            "goldsweep has no hook for {name}. Have its agent run `goldsweep check --since HEAD --format agent`."
        ));
    }
    let (moments, files) = (missing(project, tool), HookFile::all(tool, base));
    if moments.is_empty() {
        let own =
            files.iter().filter(|file| MOMENTS.iter().any(|&it| file.runs_goldsweep(tool, it)));
        let own: Vec<_> = own.map(|file| file.path.as_str()).collect();
        return Ok(format!("Kept {name}'s hooks in {}.", own.join(" and ")));
    }
    let with_hooks = |file: HookFile| {
        let old = file.bytes.clone();
        let mut file = insert::root(file)?;
        if let Some(version) = entry.version.filter(|_| file.data.get("version").is_none()) {
            file = insert::key(&file, "version", version.into())?;
        }
        for (event, item) in items(project, tool, &moments) {
            file = insert::hook(&file, event, &item)?;
        }
        Ok::<_, String>((old, file))
    };
    let path = usual_file(tool);
    let exists = project.has(&path);
    let other =
        files.into_iter().find(|file| entry.joins_others && !exists && file.has_hooks(tool));
    let usual =
        || if exists { HookFile::read(base, &path) } else { HookFile::of(&path, Vec::new()) };
    let merged =
        other.and_then(|file| with_hooks(file).ok()).map_or_else(|| with_hooks(usual()?), Ok);
    let (old, file) = merged.map_err(|cause| {
        Failure::new(
            format!("{name}'s hooks were not added to {path}: {cause}"),
            format!(
                "Mend the file and run this again, or add: {}",
                as_settings(project, tool, &moments)
            ),
        )
    })?;
    let needs = entry.needs.as_ref().map(|needs| format!(" {name} {needs}.")).unwrap_or_default();
    if project.has(&file.path) {
        store::replace(base, &base.join(&file.path), &old, Some(&file.bytes))?;
        Ok(format!("Added {name}'s hooks to {}.{needs}", file.path))
    } else {
        project.create(&file.path, &file.bytes)?;
        Ok(format!("Created {}.{needs}", file.path))
    }
}

/// Some tools run the hooks of `lender` too, but only under some settings or in some of their forms.
/// So they get their own, and the lender's step back for them.
fn defer_to_borrowers(project: &Project, lender: Tool) -> Result<String, Failure> {
    let (path, base) = (usual_file(lender), &project.root.folder);
    let borrowers = Tool::all().filter(|&tool| {
        tool.profile().hooks.also_runs.contains(&path)
            && missing(project, tool).len() < MOMENTS.len()
    });
    let borrowers = borrowers.map(Tool::name).collect::<Vec<_>>().join(" and ");
    let file = (!borrowers.is_empty()).then(|| HookFile::read(base, &path).ok()).flatten();
    let Some(file) = file else { return Ok(String::new()) };
    let mut commands = MOMENTS.map(|moment| file.commands(lender, moment)).concat();
    commands.retain(|node| node.as_str().is_some_and(|text| !text.contains(DEFER)));
    let why = format!("{borrowers} may load it too, and would check twice");
    if commands.is_empty() {
        return Ok(String::new());
    }
    // Only at the end of a plain command is the flag sure to be goldsweep's.
    let is_plain = |text: &str| text.ends_with(" hook") && !text.contains([';', '&', '|', '#']);
    let new = commands.iter().all(|node| node.as_str().is_some_and(is_plain));
    match new.then(|| insert::suffix(&file, &commands, DEFER).ok()).flatten() {
        Some(new) => {
            store::replace(base, &base.join(&path), &file.bytes, Some(&new.bytes))?;
            Ok(format!("Added `{}` to the hooks in {path}: {why}.", DEFER.trim()))
        }
        None => Ok(format!("Add `{}` to `{COMMAND}` in {path}: {why}.", DEFER.trim())),
    }
}

/// Where a tool loads a whole folder, goldsweep has a file of its own there.
fn usual_file(tool: Tool) -> String {
    tool.hook_places().next().map(|place| place.path.replace('*', "goldsweep")).unwrap_or_default()
}

fn event_of(tool: Tool, moment: Moment) -> Option<&'static str> {
    Some(tool.profile().hooks.protocols.first()?.events(moment).first()?)
}

/// Each moment's event, with the item for its list.
fn items(project: &Project, tool: Tool, moments: &[Moment]) -> Vec<(&'static str, Value)> {
    let hooks = &tool.profile().hooks;
    let command = if project.has("node_modules/goldsweep") { NPM_COMMAND } else { COMMAND };
    let item = |&moment: &Moment| {
        let mut hook = Vec::new();
        hook.extend(hooks.entry.is_typed.then(|| ("type", json!("command"))));
        hook.push(("command", json!(command)));
        if hooks.grouped {
            hook = vec![("hooks", json!([Value::from_iter(hook)]))];
        }
        let matcher = (moment == Moment::Edit).then(|| ("matcher", json!(hooks.entry.matcher)));
        Some((event_of(tool, moment)?, matcher.into_iter().chain(hook).collect::<Value>()))
    };
    moments.iter().filter_map(item).collect()
}

fn as_settings(project: &Project, tool: Tool, moments: &[Moment]) -> Value {
    let events =
        items(project, tool, moments).into_iter().map(|(event, item)| (event, json!([item])));
    json!({"hooks": events.collect::<Value>()})
}
