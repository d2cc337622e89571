//! Tells from a file's name alone what it is to which tool.

use super::Kind::{Command, Instructions, Review, Rule, Settings, Stray, Subagent, Template};
use super::Tool::{Claude, Cline, Codex, Copilot, Cursor, Gemini, Kiro, OpenCode, Windsurf};
use super::{Kind, Role, Tool};
use crate::source::{RelPath, path};

const TOOL_FOLDERS: &[(&str, Option<Tool>)] = &[
    (".agent", None),
    (".agents", None),
    (".claude", Some(Claude)),
    (".cline", Some(Cline)),
    (".clinerules", Some(Cline)),
    (".codex", Some(Codex)),
    (".cursor", Some(Cursor)),
    (".devin", Some(Windsurf)),
    (".gemini", Some(Gemini)),
    (".github", Some(Copilot)),
    (".gitlab", None),
    (".greptile", None),
    (".kiro", Some(Kiro)),
    (".opencode", Some(OpenCode)),
    (".specify", None),
    (".vscode", Some(Copilot)),
    (".windsurf", Some(Windsurf)),
];

/// Where people put a file, and where its tool looks.
pub(crate) const MISPLACED: &[(&str, &str)] = &[
    (".claude/mcp.json", ".mcp.json"),
    (".claude/hooks.json", ".claude/settings.json"),
    (".github/copilot_instructions.md", ".github/copilot-instructions.md"),
    ("copilot-instructions.md", ".github/copilot-instructions.md"),
    ("agents.md", "AGENTS.md"),
    ("Agents.md", "AGENTS.md"),
    ("claude.md", "CLAUDE.md"),
    ("Claude.md", "CLAUDE.md"),
    ("gemini.md", "GEMINI.md"),
];
/// `is_plugin` tells whether a folder is the root of a Claude Code plugin.
pub(super) fn role_of(name: &RelPath, is_plugin: &impl Fn(&str) -> bool) -> Option<Role> {
    let file = path::file_name(name);
    let home = tool_folder(name);
    let role = |kind, tool, base: &str| Role { kind, tool, path: name.clone(), base: base.into() };
    let plugin = || path::ancestors(name).find(|folder| is_plugin(folder));
    Some(if file == "SKILL.md" {
        match home {
            Some(home) => role(Kind::Skill, home.tool, home.base),
            None => role(Kind::Skill, plugin().and(Some(Claude)), plugin().unwrap_or_default()),
        }
    } else if MISPLACED.iter().any(|(wrong, _)| *wrong == name.as_str()) {
        role(Stray, None, "")
    } else if let Some((kind, tool)) = by_file_name(name) {
        let base = home.filter(|home| home.rest == file).map(|home| home.base);
        role(kind, tool, base.unwrap_or(path::parent(name)))
    } else if let Some(home) = home {
        role(in_tool_folder(home.folder, home.rest)?, home.tool, home.base)
    } else if is_template(name) {
        role(Template, None, "")
    } else if file.ends_with(".md") && path::ancestors(name).any(is_named("regressions")) {
        role(Kind::RegressionCase, None, "")
    } else if file.ends_with(".md") || file == "hooks.json" {
        let base = plugin()?;
        role(in_plugin(name[base.len()..].trim_start_matches('/'))?, Some(Claude), base)
    } else {
        return None;
    })
}

/// The folder whose role decides whether this guidance is the repository's own.
pub(super) fn setting_of(role: &Role) -> &str {
    match (tool_folder(&role.path), role.kind) {
        (Some(home), _) => home.base,
        // A skill may be called anything.
        (None, Kind::Skill) => path::parent(path::parent(&role.path)),
        (None, Template | Kind::RegressionCase) => path::parent(&role.path),
        (None, _) => &role.base,
    }
}

/// A test folder may have instructions and cases of its own; a whole tool set-up there is a fixture.
pub(super) fn may_live_among_tests(role: &Role) -> bool {
    tool_folder(&role.path).is_none()
        && matches!(role.kind, Instructions | Template | Kind::RegressionCase | Kind::NotAFile)
}

/// The role of a symlink that stands for one of a tool's folders, or for a skill in it.
pub(super) fn folder_role_of(name: &RelPath) -> Option<Role> {
    let inside = format!("{name}/");
    let home = tool_folder(&inside)?;
    let is_shared = matches!(home.folder, ".github" | ".gitlab" | ".vscode");
    (!is_shared || home.rest.starts_with("skills/")).then(|| Role {
        kind: Kind::NotAFile,
        tool: home.tool,
        path: name.clone(),
        base: home.base.to_owned(),
    })
}

fn is_named(name: &str) -> impl Fn(&str) -> bool {
    move |folder| path::file_name(folder) == name
}

#[derive(Clone, Copy)]
struct Home<'a> {
    base: &'a str,
    folder: &'static str,
    tool: Option<Tool>,
    rest: &'a str,
}

/// Splits `name` at its outermost tool folder.
fn tool_folder(name: &str) -> Option<Home<'_>> {
    let mut start: usize = 0;
    for part in name.split_inclusive('/') {
        let folder = part.strip_suffix('/').filter(|folder| folder.starts_with('.'));
        let known = folder.and_then(|folder| TOOL_FOLDERS.iter().find(|known| known.0 == folder));
        if let Some(&(folder, tool)) = known {
            let (base, rest) = (&name[..start.saturating_sub(1)], &name[start + part.len()..]);
            return Some(Home { base, folder, tool, rest });
        }
        start += part.len();
    }
    None
}

fn by_file_name(name: &str) -> Option<(Kind, Option<Tool>)> {
    Some(match path::file_name(name) {
        "AGENTS.md" => (Instructions, None),
        "AGENTS.override.md" => (Instructions, Some(Codex)),
        "CLAUDE.md" | "CLAUDE.local.md" => (Instructions, Some(Claude)),
        "GEMINI.md" => (Instructions, Some(Gemini)),
        ".cursorrules" => (Instructions, Some(Cursor)),
        ".windsurfrules" => (Instructions, Some(Windsurf)),
        ".clinerules" => (Instructions, Some(Cline)),
        ".mcp.json" => (Settings, Some(Claude)),
        "opencode.json" | "opencode.jsonc" => (Settings, Some(OpenCode)),
        ".coderabbit.yaml" | ".coderabbit.yml" | "greptile.json" => (Review, None),
        "REVIEW.md" if name == "REVIEW.md" => (Review, Some(Claude)),
        _ => return None,
    })
}

fn in_tool_folder(folder: &str, rest: &str) -> Option<Kind> {
    let section = rest.split_once('/').map_or("", |(section, _)| section);
    let is_shared = matches!(folder, ".github" | ".gitlab" | ".vscode");
    Some(match (folder, section, path::extension(rest)?) {
        (".github", "", _) if rest == "copilot-instructions.md" => Instructions,
        (".cursor", "", _) if rest == "BUGBOT.md" => Review,
        (".gemini", "", _) if rest == "styleguide.md" => Review,
        (".greptile", "", "md") => Review,
        (_, "", _) if is_settings(folder, rest) => Settings,
        (".kiro", "settings" | "hooks" | "agents", "json" | "hook") => Settings,
        (".github", "hooks", "json") | (".codex", "environments", "toml") => Settings,
        (_, "skills", "md") => Stray,
        (".github", "instructions", "md") | (".kiro", "steering", "md") => Rule,
        (".github", "prompts", "md") if rest.ends_with(".prompt.md") => Command,
        (".github", "agents" | "chatmodes", "md") => Subagent,
        (".github", "PULL_REQUEST_TEMPLATE", "md") => Template,
        (".gitlab", "merge_request_templates", "md") => Template,
        (_, _, "md") if is_template(rest) => Template,
        _ if is_shared => return None,
        (_, "rules", "md" | "mdc") => Rule,
        (".gemini", "commands", "toml") => Command,
        (_, "commands" | "command" | "prompts" | "workflows", "md") => Command,
        (_, "agents" | "agent", "md") | (".codex", "agents", "toml") => Subagent,
        (_, "templates", "md") => Template,
        (_, "regressions", "md") => Kind::RegressionCase,
        (".clinerules", _, "md" | "txt") if section != "hooks" => Rule,
        _ => return None,
    })
}

fn is_settings(folder: &str, file: &str) -> bool {
    match file {
        "mcp.json" | "hooks.json" => true,
        "settings.json" | "settings.local.json" => matches!(folder, ".claude" | ".gemini"),
        "config.toml" => folder == ".codex",
        _ => false,
    }
}

fn in_plugin(rest: &str) -> Option<Kind> {
    match rest.split_once('/')? {
        ("hooks", "hooks.json") => Some(Settings),
        ("commands", file) if file.ends_with(".md") => Some(Command),
        ("agents", file) if file.ends_with(".md") => Some(Subagent),
        _ => None,
    }
}

fn is_template(name: &str) -> bool {
    let Some(stem) = path::file_name(name).strip_suffix(".md") else { return false };
    let stem = stem.to_ascii_lowercase().replace(['-', '.'], "_");
    let is_listed = matches!(&*stem, "pull_request_template" | "plan_template" | "prd_template");
    is_listed || name.starts_with("PRPs/templates/")
}
