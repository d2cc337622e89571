//! The AI layer: the files that instruct a coding agent.

use crate::source::path;

pub(crate) fn is_ai_layer(file: &str) -> bool {
    matches!(path::file_name(file), "AGENTS.md" | "CLAUDE.md" | "GEMINI.md" | "SKILL.md")
}
