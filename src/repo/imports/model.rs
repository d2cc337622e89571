//! An import as it is written, and as it is resolved.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::binding::Binding;
use crate::parse::grammar::Language;
use crate::source::{Span, path};

/// An index into the tree's entries.
pub(crate) type FileId = usize;

/// What stands before the extension in the files of one JavaScript module for several platforms.
pub(crate) const PLATFORMS: &[&str] = &["ios", "android", "native", "web"];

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
            "py" | "pyi" | "pyw" | "ipynb" => Self::Python,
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
    /// Set when the name is computed.
    pub(super) outline: Option<Outline>,
}

/// What is written out of a computed name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Outline {
    pub(super) start: String,
    pub(super) end: String,
}

impl Written {
    pub(in crate::repo) fn new(name: impl Into<String>, span: Span) -> Self {
        let site = Site { statement: span.start, span, ..Site::default() };
        Self { site, name: name.into(), member: None, outline: None }
    }

    /// Empty when the name is computed.
    pub(crate) fn module(&self) -> &str {
        &self.name
    }

    pub(super) fn leading_to(&self, target: Target) -> Import {
        self.with(target.into())
    }

    pub(super) fn with(&self, Lead { target, doubt }: Lead) -> Import {
        let (site, name) = (self.site.clone(), self.name.clone());
        Import { site, name, packages: Vec::new(), target, doubt }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Import {
    pub(crate) site: Site,
    /// The module's name, without the item that is taken from it where that can be told.
    pub(crate) name: String,
    /// The full names by which it is known from anywhere; none for a relative path.
    pub(crate) packages: Vec<String>,
    pub(crate) target: Target,
    /// Set when it may lead elsewhere than `target` says.
    pub(crate) doubt: Option<Doubt>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Doubt {
    pub(crate) cause: Cause,
    pub(crate) places: Places,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// No manifest or settings that can be read say what the name stands for.
    Unknown,
    /// Its place is known, and no file is there.
    Missing,
    /// Its package is known, but not the source of that entry.
    Entry,
    Computed,
}

/// Where an import may lead.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Places {
    /// These files, which need not exist.
    At(Vec<String>),
    /// The modules whose paths end with these names.
    Ending(String),
    /// The files whose paths start so. Without an extension, those of the importer's language.
    Starting { start: String, extension: Option<String> },
}

impl Places {
    /// The paths that go on with `start` from `folder`, for a name that ends with `end`.
    pub(super) fn starting(folder: &str, start: &str, end: &str) -> Self {
        let extension = end.rsplit_once('.').map(|(_, extension)| extension);
        let is_asset = |extension: &&str| {
            !extension.is_empty()
                && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && Family::of(&format!("a.{extension}")).is_none()
        };
        Self::Starting {
            start: format!("{folder}{start}").trim_start_matches('/').to_owned(),
            extension: extension.filter(is_asset).map(str::to_owned),
        }
    }
}

/// What a resolver makes of a name.
pub(super) struct Lead {
    pub(super) target: Target,
    pub(super) doubt: Option<Doubt>,
}

impl Lead {
    pub(super) fn doubted(target: Target, cause: Cause, places: Places) -> Self {
        Self { target, doubt: Some(Doubt { cause, places }) }
    }

    pub(super) fn missing(files: impl IntoIterator<Item = String>) -> Self {
        Self::doubted(Target::Unresolved, Cause::Missing, Places::At(files.into_iter().collect()))
    }
}

impl From<Target> for Lead {
    fn from(target: Target) -> Self {
        Self { target, doubt: None }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Target {
    /// One file; all those of a Go package; or one for each platform or condition, the toolchain's
    /// first choice first. None for a Python namespace package.
    Files(Vec<FileId>),
    /// A package that is not in the tree.
    Outside,
    /// It should be in the tree and is not, or its name is computed.
    Unresolved,
}

/// What a language's reader finds in one file.
pub(super) struct Reading {
    pub(super) imports: Vec<Written>,
    /// `None` when they are not asked for, which spares `[imports]` rules the work.
    pub(super) bindings: Option<Vec<Binding>>,
    /// The compiler takes types from JSDoc only in JavaScript.
    pub(super) reads_jsdoc: bool,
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
