//! What a file is to the tool that reads it.

use crate::source::RelPath;

/// One of the files under `rules/agents/`, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tool(pub(super) usize);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Kind {
    /// AGENTS.md and its kin, which are loaded whole for their folder.
    Instructions,
    /// An editor rule, which front matter may confine to some files.
    Rule,
    /// A SKILL.md.
    Skill,
    /// A slash command, prompt file or workflow.
    Command,
    Subagent,
    /// Instructions for a review bot.
    Review,
    /// A template for plans, requirements or pull requests.
    Template,
    RegressionCase,
    /// Hooks and MCP servers.
    Settings,
    /// Any other file in a skill's folder.
    SkillFile,
    /// A file that instructions pull in, as with `@path`.
    Imported,
    /// Named by `guidance` in goldsweep.toml.
    Configured,
    /// A document that guidance points to, for reading on demand.
    Linked,
    /// Guidance in a place where no tool looks.
    Stray,
    /// A symlink, or another entry that is no file, in a place of guidance.
    NotAFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Role {
    pub(crate) kind: Kind,
    /// `None` for what many tools read, such as AGENTS.md and `.agents/skills`.
    pub(crate) tool: Option<Tool>,
    /// The name under which the tool finds the file, which may lead through symlinks.
    pub(crate) path: RelPath,
    /// The folder that it speaks for: the one that holds AGENTS.md, or `.claude`, or the plugin.
    pub(crate) base: String,
}

impl Role {
    /// The path below [`Role::base`], such as `.claude/rules/api.md`.
    pub(crate) fn local_path(&self) -> &str {
        self.path.strip_prefix(&self.base).unwrap_or(&self.path).trim_start_matches('/')
    }
}
