//! The names that imports bind.

use serde::{Deserialize, Serialize};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Binding {
    /// As written, without quotes. In Rust, the path before the imported name.
    pub(crate) module: String,
    pub(crate) kind: BindingKind,
    /// The name that the module gives it, for [`BindingKind::Named`].
    pub(crate) imported: Option<Name>,
    /// The name under which it arrives. Python's `import a.b` binds `a`.
    pub(crate) local: Option<Name>,
    pub(crate) reexport: Reexport,
    /// In Go, one line of the declaration.
    pub(crate) statement: Span,
    /// Its import's index among those that `read` gives for the file.
    pub(crate) import: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Name {
    pub(crate) text: String,
    /// Where it is written; for a name that is only implied, what implies it.
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum BindingKind {
    /// JavaScript's default export.
    Default,
    /// One member, which in Rust and Python may be a submodule.
    Named,
    /// The module as a whole.
    Namespace,
    /// All that the module exports.
    Glob,
    /// The module is loaded, and no name is taken.
    SideEffect,
}

/// Whether the statement passes the name on. Python has no such statement: whatever a module
/// binds can be imported from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reexport {
    No,
    /// `pub use`: the file can use the name too.
    Also,
    /// `export … from`: the name means nothing in the file.
    Only,
}

impl Binding {
    /// The reader's caller fills in the statement and the import.
    pub(super) fn new(module: &str, kind: BindingKind, local: Option<Name>) -> Self {
        let (module, reexport) = (module.to_owned(), Reexport::No);
        Self { module, kind, imported: None, local, reexport, statement: 0..0, import: 0 }
    }

    pub(super) fn named(module: &str, imported: Name, local: Option<Name>) -> Self {
        Self { imported: Some(imported), ..Self::new(module, BindingKind::Named, local) }
    }

    /// Whether its spelling alone shows that the module is the project's own.
    pub(crate) fn is_relative(&self) -> bool {
        let first = self.module.split("::").next();
        self.module.starts_with(['.', '~', '#'])
            || self.module.starts_with("@/")
            || matches!(first, Some("crate" | "super" | "self"))
    }
}

impl Name {
    pub(super) fn new(text: &str, span: Span) -> Self {
        Self { text: text.to_owned(), span }
    }
}
