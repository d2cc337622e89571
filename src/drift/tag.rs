//! What tells apart the findings of one check in one file, where their text does not.

use crate::matcher::Identity;

/// Baselines store a hash of each spelling. They are never shown, and must never change.
#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(super) enum Tag {
    #[strum(serialize = "place")]
    Misplaced,
    #[strum(serialize = "settings")]
    BrokenSettings,
    #[strum(serialize = "passed over")]
    Shadowed,
    #[strum(serialize = "symlink")]
    Symlink,
    #[strum(serialize = "import")]
    MissedImport,
    #[strum(serialize = "event")]
    UnknownEvent,
    #[strum(serialize = "hook")]
    MalformedHook,
    #[strum(serialize = "unmentioned")]
    Unmentioned,

    #[strum(serialize = "codex")]
    ChainBytes,
    #[strum(serialize = "claude-bytes")]
    Bytes,
    #[strum(serialize = "claude-lines")]
    LinesWithImports,
    #[strum(serialize = "lines")]
    Lines,
    #[strum(serialize = "characters")]
    Characters,

    #[strum(serialize = "absent")]
    NoFrontMatter,
    #[strum(serialize = "syntax")]
    Syntax,
    #[strum(serialize = "twice")]
    RepeatedField,
    #[strum(serialize = "missing")]
    MissingField,
    #[strum(serialize = "unknown")]
    UnknownField,
    #[strum(serialize = "value")]
    WrongValue,
    #[strum(serialize = "length")]
    LongValue,
    #[strum(serialize = "comment")]
    CutValue,

    #[strum(serialize = "title")]
    CaseTitle,
    #[strum(serialize = "Prompt fragment")]
    CasePrompt,
    #[strum(serialize = "Expected behavior")]
    CaseExpectation,
    #[strum(serialize = "Framework hook")]
    CaseHook,
}

impl Tag {
    pub(super) fn identity(self) -> Identity {
        Identity::Text(<&str>::from(self).to_owned())
    }

    /// For a field of front matter; `key` is empty for the whole.
    pub(super) fn identity_of_field(self, key: &str) -> Identity {
        Identity::Text(format!("{} {key}", <&str>::from(self)))
    }
}
