//! What a tool loads for a folder, against that tool's limits.

use super::check::{self, Hits, hit};
use super::tag::Tag;
use crate::finding::{Evidence, Severity};
use crate::guidance::{AiLayer, Document, Kind, Role, Tool};
use crate::matcher::{Hit, Matcher, TreeContext};
use crate::parse::data::Value;
use crate::parse::fields::Field;

const CODEX_BYTES: usize = 32 << 10;
const CLAUDE_BYTES: usize = 4 << 20;
const CLAUDE_ADVISED_LINES: usize = 200;
const ADVISED_LINES: usize = 500;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, run)
}

fn run(tree_context: &TreeContext) -> Hits {
    let layer = tree_context.ai_layer();
    check::each_document(tree_context, |document| {
        let of_role = |role| {
            [
                codex_chain(tree_context, document, role),
                claude_load(layer, document, role),
                own_size(layer, document, role),
            ]
        };
        let mut hits: Vec<_> = document.roles.iter().flat_map(of_role).flatten().collect();
        hits.sort_by(|a, b| a.message.cmp(&b.message));
        hits.dedup_by(|a, b| a.message == b.message);
        hits
    })
}

/// The identity leaves the size out, so that a baselined file may still be edited.
fn over(
    limit: Tag,
    offset: usize,
    document: &Document,
    severity: Severity,
    message: String,
) -> Hit {
    let line = document.source.as_ref().map(|source| source.lines_around(offset..offset));
    Hit { identity: limit.identity(), ..hit(line.unwrap_or(0..0), severity, message) }
}

/// Reported on the file in which the cut falls.
fn codex_chain(tree_context: &TreeContext, document: &Document, role: &Role) -> Option<Hit> {
    if role.kind != Kind::Instructions {
        return None;
    }
    let layer = tree_context.ai_layer();
    let settings =
        tree_context.known(layer.get(".codex/config.toml").map_or(Ok(None), Document::settings))?;
    let limit = settings.and_then(|settings| match &settings.get("project_doc_max_bytes")?.value {
        Value::Number(bytes) => usize::try_from(bytes.as_u64()?).ok(),
        _ => None,
    });
    let limit = limit.unwrap_or(CODEX_BYTES);
    let chain = layer.chain(Tool::Codex, &role.base);
    let ((_, last), above) = chain.split_last()?;
    let before: usize = above.iter().map(|(outer, _)| outer.text().len()).sum();
    let total = before + document.text().len();
    if *last != role || before > limit || total <= limit {
        return None;
    }
    let message = format!(
        "Codex reads {limit} bytes of instructions, and this folder has {total}: it never sees the text from here on."
    );
    let severity =
        if layer.shows_use_of(Tool::Codex) { Severity::Error } else { Severity::Warning };
    let size = |(outer, _): &(&Document, _)| {
        Evidence::new(format!("`{}` takes {} bytes first.", outer.path, outer.text().len()))
    };
    Some(Hit {
        evidence: above.iter().map(size).collect(),
        ..over(Tag::CodexBytes, limit - before, document, severity, message)
    })
}

fn claude_load(layer: &AiLayer, document: &Document, role: &Role) -> Option<Hit> {
    if (role.kind, role.tool) != (Kind::Instructions, Some(Tool::Claude)) {
        return None;
    }
    if document.text().len() > CLAUDE_BYTES {
        let message = "Claude Code skips an instruction file of more than 4 MiB.".to_owned();
        return Some(over(Tag::ClaudeBytes, 0, document, Severity::Error, message));
    }
    let lines_of = |root: &Document| -> usize {
        layer.with_imports(root).iter().map(|(loaded, _)| loaded.text().lines().count()).sum()
    };
    let own = lines_of(document);
    let all: usize =
        layer.chain(Tool::Claude, &role.base).iter().map(|(loaded, _)| lines_of(loaded)).sum();
    let message = format!(
        "With its imports this has {own} lines, and Claude Code advises {CLAUDE_ADVISED_LINES}. It loads {all} for this folder."
    );
    (own > CLAUDE_ADVISED_LINES)
        .then(|| over(Tag::ClaudeLines, 0, document, Severity::Note, message))
}

fn own_size(layer: &AiLayer, document: &Document, role: &Role) -> Option<Hit> {
    let text = document.text();
    let body = &text[document.front_matter.as_ref().map_or(0, |front| front.body_start)..];
    let (what, limit, severity) = match (role.kind, role.tool) {
        (Kind::Subagent, Some(Tool::Copilot)) => {
            ("GitHub Copilot allows an agent's prompt", 30_000, Severity::Error)
        }
        (Kind::Rule | Kind::Command, Some(Tool::Windsurf)) => {
            ("Windsurf allows a rule or a workflow", 12_000, Severity::Warning)
        }
        (Kind::Instructions, None) if layer.shows_use_of(Tool::Kiro) => {
            ("Kiro keeps of AGENTS.md", 50_000, Severity::Warning)
        }
        (Kind::Skill, _) | (Kind::Rule, Some(Tool::Cursor)) => {
            let lines = text.lines().count();
            let message = format!(
                "This has {lines} lines, and {ADVISED_LINES} are advised. All of it is loaded at once."
            );
            return (lines > ADVISED_LINES)
                .then(|| over(Tag::Lines, 0, document, Severity::Note, message));
        }
        _ => return None,
    };
    let (cut, _) = body.char_indices().nth(limit)?;
    let message = format!("{what} {limit} characters, and this has {}.", body.chars().count());
    Some(over(Tag::Characters, text.len() - body.len() + cut, document, severity, message))
}
