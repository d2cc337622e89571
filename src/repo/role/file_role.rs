//! A role, and what it rests on.

use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileRole {
    pub(crate) kind: RoleKind,
    pub(crate) basis: Basis,
    /// The path that decides: an attributes file, a manifest, the file itself, or a folder above it.
    pub(crate) source: Arc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub(crate) enum RoleKind {
    #[default]
    #[strum(to_string = "the project's own work")]
    Product,
    #[strum(to_string = "an example")]
    Example,
    #[strum(to_string = "tests")]
    Test,
    #[strum(to_string = "test data")]
    Fixture,
    #[strum(to_string = "vendored code")]
    Vendored,
    #[strum(to_string = "build output")]
    BuildOutput,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Basis {
    /// A line of `.gitattributes`.
    Attribute,
    Manifest,
    /// A folder that a language or its tools give a meaning, as Go does `testdata`.
    Convention,
    /// The like for a file, such as `a_test.go`.
    FileName,
    /// Only what a folder is called.
    FolderName,
    /// Nothing says otherwise.
    #[default]
    Default,
}

impl FileRole {
    pub(super) fn new(kind: RoleKind, basis: Basis, source: &str) -> Self {
        Self { kind, basis, source: source.into() }
    }

    /// Whoever skips a file on a guess must say so.
    pub(crate) fn is_guess(&self) -> bool {
        self.basis == Basis::FolderName
    }

    pub(crate) fn is_fixture_or_vendored(&self) -> bool {
        matches!(self.kind, RoleKind::Fixture | RoleKind::Vendored)
    }

    /// Why the file has this role, as part of a sentence.
    pub(crate) fn reason(&self) -> String {
        let Self { kind, source, .. } = self;
        match self.basis {
            Basis::Attribute | Basis::Manifest => format!("`{source}` marks it as {kind}"),
            Basis::Convention | Basis::FileName => {
                format!("by convention, `{source}` holds {kind}")
            }
            Basis::FolderName => format!("the folder name `{source}` suggests {kind}"),
            Basis::Default => format!("it counts as {kind}"),
        }
    }
}
