//! The fields that each tool documents.

use Shape::{Any, Flag, Map, Number, OneOf, Text, TextOrList};

use crate::guidance::{Kind, Role, Tool};
use crate::parse::data::{Node, Value};
use crate::source::path;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    Flag,
    Map,
    Number,
    OneOf(&'static [&'static str]),
    Text,
    TextOrList,
}

impl Shape {
    /// What `node` should have been, if it does not fit. An empty value counts as absent.
    pub(super) fn expected_of(self, node: &Node) -> Option<String> {
        let is_flag = |text: &str| {
            let words = ["true", "false", "yes", "no", "on", "off"];
            words.iter().any(|word| word.eq_ignore_ascii_case(text))
        };
        Some(match (self, &node.value) {
            (Any, _) | (_, Value::Null) | (Map, Value::Map(_)) => return None,
            (Flag, Value::Bool(_)) | (Flag | Number, Value::Number(_)) => return None,
            (Flag, Value::String(text)) if is_flag(text) => return None,
            (Number, Value::String(text)) if text.parse::<f64>().is_ok() => return None,
            (OneOf(words), Value::String(text)) if words.contains(&text.as_str()) => return None,
            (Text | TextOrList, Value::String(_) | Value::Number(_) | Value::Bool(_)) => {
                return None;
            }
            (TextOrList, Value::List(_)) => return None,
            (Flag, _) => "true or false".to_owned(),
            (Map, _) => "a map of keys to values".to_owned(),
            (Number, _) => "a number".to_owned(),
            (OneOf(words), _) => format!("one of: {}", words.join(", ")),
            (Text, _) => "text".to_owned(),
            (TextOrList, _) => "text or a list".to_owned(),
        })
    }
}

pub(super) struct Schema {
    /// Who defines it, as the subject of a sentence.
    pub(super) owner: &'static str,
    /// Whether it comes from the vendor's own text. Only then is a breach an error.
    pub(super) is_firm: bool,
    pub(super) required: &'static [&'static str],
    /// A field that is required when another has some value: that other, the value, the field.
    pub(super) required_when: &'static [(&'static str, &'static str, &'static str)],
    pub(super) fields: &'static [(&'static str, Shape)],
    /// Another tool's name for a field, and the name here.
    pub(super) false_friends: &'static [(&'static str, &'static str)],
    /// Fields whose value the tool takes as written, even when it is no YAML.
    pub(super) verbatim: &'static [&'static str],
}

const LOOSE: Schema = Schema {
    owner: "",
    is_firm: false,
    required: &[],
    required_when: &[],
    fields: &[],
    false_friends: &[],
    verbatim: &[],
};

/// The specification's six fields, then those that Claude Code and Cursor add.
const SKILL_FIELDS: &[(&str, Shape)] = &[
    ("name", Text),
    ("description", Text),
    ("license", Any),
    ("compatibility", Text),
    ("metadata", Map),
    ("allowed-tools", TextOrList),
    ("agent", Text),
    ("argument-hint", Any),
    ("arguments", Any),
    ("background", Flag),
    ("context", Any),
    ("disable-model-invocation", Flag),
    ("disallowed-tools", TextOrList),
    ("effort", Any),
    ("hooks", Map),
    ("model", Text),
    ("paths", TextOrList),
    ("shell", Text),
    ("user-invocable", Flag),
    ("when_to_use", TextOrList),
];

const SKILL: Schema = Schema {
    owner: "The Agent Skills specification",
    is_firm: true,
    required: &["name", "description"],
    fields: SKILL_FIELDS,
    false_friends: &[("tools", "allowed-tools"), ("globs", "paths")],
    ..LOOSE
};

/// Claude Code loads a skill that breaks the specification, which only other tools then refuse.
const CLAUDE_SKILL: Schema = Schema { is_firm: false, verbatim: &["argument-hint"], ..SKILL };

const CLAUDE_COMMAND: Schema = Schema {
    owner: "Claude Code",
    fields: SKILL_FIELDS,
    false_friends: &[("tools", "allowed-tools")],
    verbatim: &["argument-hint"],
    ..LOOSE
};

const PERMISSION_MODES: &[&str] =
    &["default", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan", "manual"];

const CLAUDE_SUBAGENT: Schema = Schema {
    owner: "Claude Code",
    is_firm: true,
    required: &["name", "description"],
    fields: &[
        ("name", Text),
        ("description", Text),
        ("background", Flag),
        ("color", Any),
        ("disallowedTools", TextOrList),
        ("effort", Any),
        ("hooks", Map),
        ("initialPrompt", Text),
        ("isolation", Text),
        ("maxTurns", Number),
        ("mcpServers", Any),
        ("memory", OneOf(&["user", "project", "local"])),
        ("model", Text),
        ("permissionMode", OneOf(PERMISSION_MODES)),
        ("skills", TextOrList),
        ("tools", TextOrList),
    ],
    false_friends: &[("allowed-tools", "tools"), ("allowedTools", "tools")],
    verbatim: &["argument-hint"],
    ..LOOSE
};

/// A plugin's subagent loads under its file name, whatever its front matter.
const PLUGIN_SUBAGENT: Schema = Schema { is_firm: false, required: &[], ..CLAUDE_SUBAGENT };

const CLAUDE_RULE: Schema = Schema {
    owner: "Claude Code",
    fields: &[("paths", TextOrList)],
    false_friends: &[("globs", "paths"), ("applyTo", "paths")],
    verbatim: &["paths"],
    ..LOOSE
};

const CLINE_RULE: Schema = Schema { owner: "Cline", verbatim: &[], ..CLAUDE_RULE };

const CURSOR_RULE: Schema = Schema {
    owner: "Cursor",
    fields: &[("description", Any), ("globs", TextOrList), ("alwaysApply", Flag)],
    false_friends: &[("paths", "globs"), ("applyTo", "globs")],
    verbatim: &["description", "globs"],
    ..LOOSE
};

const COPILOT_RULE: Schema = Schema {
    owner: "GitHub Copilot",
    fields: &[
        ("applyTo", TextOrList),
        ("description", Text),
        ("excludeAgent", TextOrList),
        ("name", Text),
    ],
    false_friends: &[("globs", "applyTo"), ("paths", "applyTo")],
    ..LOOSE
};

const COPILOT_AGENT: Schema = Schema {
    owner: "GitHub Copilot",
    is_firm: true,
    required: &["description"],
    fields: &[
        ("description", Text),
        ("disable-model-invocation", Flag),
        ("mcp-servers", Any),
        ("metadata", Map),
        ("model", TextOrList),
        ("name", Text),
        ("target", Text),
        ("tools", TextOrList),
        ("user-invocable", Flag),
    ],
    ..LOOSE
};

const GEMINI_SUBAGENT: Schema = Schema {
    owner: "Gemini CLI",
    is_firm: true,
    required: &["name", "description"],
    fields: &[
        ("name", Text),
        ("description", Text),
        ("kind", Text),
        ("max_turns", Number),
        ("mcpServers", Any),
        ("model", Text),
        ("temperature", Number),
        ("timeout_mins", Number),
        ("tools", TextOrList),
    ],
    ..LOOSE
};

const GEMINI_COMMAND: Schema = Schema {
    owner: "Gemini CLI",
    is_firm: true,
    required: &["prompt"],
    fields: &[("prompt", Text), ("description", Text)],
    ..LOOSE
};

const WINDSURF_RULE: Schema = Schema {
    owner: "Windsurf",
    required_when: &[("trigger", "glob", "globs"), ("trigger", "model_decision", "description")],
    fields: &[
        ("trigger", OneOf(&["always_on", "glob", "model_decision", "manual"])),
        ("description", Any),
        ("globs", TextOrList),
    ],
    verbatim: &["description", "globs"],
    ..LOOSE
};

const KIRO_RULE: Schema = Schema {
    owner: "Kiro",
    required_when: &[
        ("inclusion", "fileMatch", "fileMatchPattern"),
        ("inclusion", "auto", "name"),
        ("inclusion", "auto", "description"),
    ],
    fields: &[
        ("inclusion", OneOf(&["always", "fileMatch", "manual", "auto"])),
        ("description", Text),
        ("fileMatchPattern", TextOrList),
        ("name", Text),
    ],
    ..LOOSE
};

const OPENCODE_AGENT: Schema = Schema {
    owner: "OpenCode",
    fields: &[("description", Text), ("mode", OneOf(&["primary", "subagent", "all"]))],
    ..LOOSE
};

/// `None` when the file's fields are unknown, or no tool reads any.
pub(super) fn of(role: &Role) -> Option<&'static Schema> {
    let is_in_plugin = !role.local_path().starts_with('.');
    let is_markdown = path::extension(&role.path) == Some("md");
    Some(match (role.kind, role.tool) {
        (Kind::Skill, Some(Tool::Claude)) => &CLAUDE_SKILL,
        (Kind::Skill, _) => &SKILL,
        (Kind::Command, Some(Tool::Claude)) => &CLAUDE_COMMAND,
        (Kind::Command, Some(Tool::Gemini)) if !is_markdown => &GEMINI_COMMAND,
        (Kind::Subagent, Some(Tool::Claude)) if is_in_plugin => &PLUGIN_SUBAGENT,
        (Kind::Subagent, Some(Tool::Claude)) => &CLAUDE_SUBAGENT,
        (Kind::Subagent, Some(Tool::Copilot)) if role.path.contains("/agents/") => &COPILOT_AGENT,
        (Kind::Subagent, Some(Tool::Gemini)) => &GEMINI_SUBAGENT,
        (Kind::Subagent, Some(Tool::OpenCode)) => &OPENCODE_AGENT,
        (Kind::Rule, Some(Tool::Claude)) if is_markdown => &CLAUDE_RULE,
        (Kind::Rule, Some(Tool::Cline)) => &CLINE_RULE,
        (Kind::Rule, Some(Tool::Copilot)) => &COPILOT_RULE,
        (Kind::Rule, Some(Tool::Cursor)) if !is_markdown => &CURSOR_RULE,
        (Kind::Rule, Some(Tool::Kiro)) => &KIRO_RULE,
        (Kind::Rule, Some(Tool::Windsurf)) => &WINDSURF_RULE,
        _ => return None,
    })
}
