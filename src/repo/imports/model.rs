//! An import as it is written, and as it is resolved.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::binding::Binding;
use crate::parse::grammar::Language;
use crate::source::{Span, path};

/// An index into the tree's entries.
pub(crate) type FileId = usize;

/// The languages that share one way to name and find modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
pub(crate) enum Family {
    JavaScript,
    Python,
    Rust,
    Go,
}

impl Family {
    pub(crate) fn of(file: &str) -> Option<Self> {
        Some(match path::extension(file)? {
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "vue" | "svelte" | "astro" | "html" | "htm" | "xhtml" => Self::JavaScript,
            "py" | "pyi" | "ipynb" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
            _ => return None,
        })
    }

    pub(crate) fn of_language(language: Language) -> Option<Self> {
        Some(match language {
            Language::JavaScript | Language::TypeScript | Language::Tsx => Self::JavaScript,
            Language::Python => Self::Python,
            Language::Rust => Self::Rust,
            Language::Go => Self::Go,
            _ => return None,
        })
    }

    /// What stands between the parts of a module's name.
    pub(crate) fn separator(self) -> &'static str {
        match self {
            Self::JavaScript | Self::Go => "/",
            Self::Python => ".",
            Self::Rust => "::",
        }
    }
}

/// The circumstances of an import that a rule may choose to overlook.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Usage {
    /// Only the type checker sees it.
    Types,
    /// It happens when a function runs, not when the module loads.
    Lazy,
    /// It is compiled for tests alone.
    Tests,
}

/// Where and how an import is written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Site {
    pub(crate) span: Span,
    pub(crate) line: usize,
    /// The start of the statement, which may import several things.
    pub(crate) statement: usize,
    pub(crate) usage: Vec<Usage>,
    /// A path that goes on from a name which another statement has imported.
    pub(crate) continues_import: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Written {
    pub(crate) site: Site,
    /// Empty when the name is computed at run time.
    pub(super) name: String,
    /// What Python's `from name import member` takes, which may be a module or not.
    pub(super) member: Option<String>,
}

impl Written {
    pub(in crate::repo) fn new(name: impl Into<String>, span: Span) -> Self {
        let site = Site { statement: span.start, span, ..Site::default() };
        Self { site, name: name.into(), member: None }
    }

    pub(super) fn leading_to(&self, target: Target) -> Import {
        Import { site: self.site.clone(), name: self.name.clone(), packages: Vec::new(), target }
    }
}

#[derive(Debug)]
pub(crate) struct Import {
    pub(crate) site: Site,
    /// The module's name, without the item that is taken from it where that can be told.
    pub(crate) name: String,
    /// The full names by which it is known from anywhere; none for a relative path.
    pub(crate) packages: Vec<String>,
    pub(crate) target: Target,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// One file, or all those of a Go package.
    Files(Vec<FileId>),
    /// A package that is not in the tree.
    Outside,
    /// It should be in the tree and is not, or its name is computed.
    Unresolved,
}

impl Target {
    pub(super) fn file_or_unresolved(file: Option<FileId>) -> Self {
        file.map_or(Self::Unresolved, |file| Self::Files(vec![file]))
    }
}

/// What a language's reader finds in one file.
pub(super) struct Reading {
    pub(super) imports: Vec<Written>,
    /// `None` when they are not asked for, which spares `[imports]` rules the work.
    pub(super) bindings: Option<Vec<Binding>>,
}

impl Reading {
    pub(super) fn add<B: IntoIterator<Item = Binding>>(
        &mut self,
        written: Written,
        bind: impl FnOnce() -> B,
    ) {
        if let Some(bindings) = &mut self.bindings {
            let (statement, import) = (&written.site.span, self.imports.len());
            let place = |binding| Binding { statement: statement.clone(), import, ..binding };
            bindings.extend(bind().into_iter().map(place));
        }
        self.imports.push(written);
    }
}
