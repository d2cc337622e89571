//! A name that a file defines.

use serde::{Deserialize, Serialize};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) kind: DefinitionKind,
    pub(crate) scope: Scope,
    /// Marked for use elsewhere: by `export`, `pub`, Go's capital, or no `_` in Python.
    pub(crate) is_exported: bool,
    /// The whole definition. Where only words are read, its first line.
    pub(crate) span: Span,
    pub(crate) name_span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DefinitionKind {
    /// Also a method or a macro.
    Function,
    /// Also a class, an interface or a trait.
    Type,
    Module,
    /// Also a constant.
    Variable,
    /// Also a variant of an enum.
    Field,
    Parameter,
    /// A name for something that is defined elsewhere, as by `declare`, `require` or `extern`.
    External,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Scope {
    #[default]
    Module,
    /// In a type, an `impl` block or an object.
    Member,
    /// At any depth in a function or a block.
    Local,
}

impl Definition {
    /// Whether the file itself provides it. A private variable may only rename what a package has.
    pub(crate) fn is_own(&self) -> bool {
        match self.kind {
            DefinitionKind::Function | DefinitionKind::Type => self.scope != Scope::Local,
            DefinitionKind::Variable => self.is_exported,
            _ => false,
        }
    }

    /// Whether it is a function, a type, or a variable outside any function.
    pub(crate) fn is_item(&self) -> bool {
        match self.kind {
            DefinitionKind::Function | DefinitionKind::Type => true,
            DefinitionKind::Variable => self.scope != Scope::Local,
            _ => false,
        }
    }

    /// Whether it is a parameter, or a variable of a function or a block.
    pub(crate) fn is_local_variable(&self) -> bool {
        matches!(self.kind, DefinitionKind::Variable | DefinitionKind::Parameter)
            && self.scope == Scope::Local
    }
}
