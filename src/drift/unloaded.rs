//! Guidance that its tool will never load.

use super::check::{self, Hits, hit};
use super::search;
use super::tag::Tag;
use crate::finding::Severity;
use crate::guidance::{AiLayer, Document, DocumentKind, Kind, MISPLACED, Role, Tool};
use crate::matcher::{Hit, Matcher, TreeContext};
use crate::parse::data::Value;
use crate::parse::fields::Field;
use crate::source::{path, words};

const CLAUDE_IMPORT_HOPS: usize = 4;
pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, run)
}

fn run(tree_context: &TreeContext) -> Hits {
    let layer = tree_context.ai_layer();
    check::each_document(tree_context, |document| {
        let reasons: Option<Vec<_>> =
            document.roles.iter().map(|role| why_not(layer, document, role)).collect();
        let reason = reasons
            .and_then(|all| all.into_iter().next())
            .filter(|_| !may_be_pointed_to(tree_context, &document.path));
        let whole = reason.map(|(severity, message)| whole_file(severity, message));
        whole
            .into_iter()
            .chain(broken_settings(document))
            .chain(shadowed(layer, document))
            .collect()
    })
}

fn whole_file(severity: Severity, message: String) -> Hit {
    Hit { identity: Tag::Misplaced.identity(), ..hit(0..0, severity, message) }
}

/// Other guidance, or a workflow, may send the agent to a file that no tool loads by itself.
fn may_be_pointed_to(tree_context: &TreeContext, file: &str) -> bool {
    let name = path::file_name(file);
    let name = if name.eq_ignore_ascii_case("skill.md") {
        path::file_name(path::parent(file))
    } else {
        name
    };
    let mut others = tree_context.ai_layer().documents().iter();
    if others.any(|other| *other.path != *file && other.text().contains(name)) {
        return true;
    }
    let workflows = tree_context.repo.tree.below(".github/workflows");
    let left = search::unmentioned_in(tree_context, workflows, vec![name], |_, text, name| {
        text.contains(name)
    });
    tree_context.known(left).is_none_or(|left| left.is_empty())
}

fn why_not(layer: &AiLayer, document: &Document, role: &Role) -> Option<(Severity, String)> {
    let (local, name) = (role.local_path(), path::file_name(&role.path));
    let said = |severity, message: &str| Some((severity, message.to_owned()));
    if words::is_among("README.md index.md LICENSE.md CHANGELOG.md", name) {
        return None;
    }
    if let Some((wrong, right)) = MISPLACED.iter().find(|pair| pair.0 == &*role.path) {
        let is_superseded = layer.get(right).is_some() && !wrong.ends_with(".json");
        let message = format!("No tool looks for `{wrong}`. It belongs in `{right}`.");
        return (!is_superseded).then_some((Severity::Warning, message));
    }
    match (role.kind, role.tool) {
        (Kind::Rule, Some(Tool::Cursor)) if name.ends_with(".md") && name != "RULE.md" => {
            said(Severity::Warning, "Cursor loads a rule only if its name ends in `.mdc`.")
        }
        (Kind::Rule, Some(Tool::Claude)) if name.ends_with(".mdc") => {
            said(Severity::Error, "Claude Code loads a rule only if its name ends in `.md`.")
        }
        (Kind::Rule, Some(Tool::Copilot)) if !name.ends_with(".instructions.md") => said(
            Severity::Error,
            "GitHub Copilot loads these only if their names end in `.instructions.md`.",
        ),
        (Kind::Rule, Some(Tool::Cline)) => {
            let paths = document.front_matter.as_ref()?.fields.get("paths")?;
            said(Severity::Error, "Cline never loads a rule whose `paths` is empty.")
                .filter(|_| paths.value == Value::List(Vec::new()))
        }
        (Kind::Command | Kind::Subagent, Some(Tool::Claude))
            if local.starts_with(".claude/command/") || local.starts_with(".claude/agent/") =>
        {
            said(
                Severity::Error,
                "Claude Code looks in `.claude/commands` and `.claude/agents`, with an `s`.",
            )
        }
        (Kind::Stray, _) if name.eq_ignore_ascii_case("skill.md") => {
            said(Severity::Warning, "A skill's file must be called `SKILL.md`, in capitals.")
        }
        (Kind::Stray, _)
            if path::parent(local).ends_with("/skills") && document.front_matter.is_some() =>
        {
            said(
                Severity::Error,
                "A skill must be a folder with a `SKILL.md`; a file beside those is not loaded.",
            )
        }
        (Kind::Imported, Some(Tool::Claude)) => {
            let roots = layer
                .documents()
                .iter()
                .filter(|root| matches!(root.kind(), Kind::Instructions | Kind::Rule));
            let hops = roots
                .flat_map(|root| layer.with_imports(root))
                .filter(|(imported, _)| imported.path == document.path);
            let hops =
                hops.map(|(_, hops)| hops).min().filter(|&hops| hops > CLAUDE_IMPORT_HOPS)?;
            said(
                Severity::Error,
                &format!(
                    "This is {hops} imports deep, and Claude Code follows {CLAUDE_IMPORT_HOPS}."
                ),
            )
        }
        _ => None,
    }
}

fn broken_settings(document: &Document) -> Option<Hit> {
    let is_settings = document.is(Kind::Settings)
        && document.format != DocumentKind::Markdown
        && !document.text().trim().is_empty();
    let (span, message) = match document.data().filter(|_| is_settings)? {
        Err(error) if !error.over_limit => {
            (error.span, format!("No tool can load these settings: {}.", error.message))
        }
        Ok(settings)
            if document.role().local_path() == ".vscode/mcp.json"
                && settings.get("servers").is_none() =>
        {
            let member = settings.members().iter().find(|member| member.key == "mcpServers")?;
            (
                member.key_span.clone(),
                "VS Code reads MCP servers from `servers`, not `mcpServers`.".to_owned(),
            )
        }
        _ => return None,
    };
    Some(Hit { identity: Tag::BrokenSettings.identity(), ..hit(span, Severity::Error, message) })
}

/// An AGENTS.md that one of its tools drops for the file beside it.
fn shadowed(layer: &AiLayer, document: &Document) -> Option<Hit> {
    let [role] = &document.roles[..] else { return None };
    let beside =
        |name| layer.get(&path::join(&role.base, name)?).filter(|other| other.source.is_some());
    if (role.kind, role.tool) != (Kind::Instructions, None) {
        return None;
    }
    let leaves_it_out = |other: &&Document| {
        !other.text().contains("AGENTS.md") && !super::duplicate::is_copy(document, other)
    };
    let message = if beside("AGENTS.override.md").filter(leaves_it_out).is_some() {
        "Codex reads `AGENTS.override.md` in place of this file."
    } else {
        beside("CLAUDE.md").filter(leaves_it_out)?;
        "Claude Code does not read this file: the `CLAUDE.md` beside it lacks `@AGENTS.md`."
    };
    Some(Hit { identity: Tag::Shadowed.identity(), ..hit(0..0, Severity::Note, message) })
}
