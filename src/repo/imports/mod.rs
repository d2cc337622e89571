//! What each source file imports, and where those imports lead.
//!
//! Reading a file gives [`Written`] imports, which depend on its content alone and can be cached.
//! A [`Resolver`] then looks them up in one tree.

mod cargo;
mod files;
mod go;
mod javascript;
mod node;
mod node_packages;
mod python;
mod python_roots;
mod rust;
mod tokens;
mod tsconfig;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub(crate) use self::files::FileId;
use self::files::Files;
use crate::finding::Problem;
use crate::parse::grammar::{self, Ast};
use crate::source::{Source, Span, path};
use crate::tree::Tree;

/// The languages that share one way to name and find modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    JavaScript,
    Python,
    Rust,
    Go,
}

impl Family {
    pub(crate) const ALL: [Self; 4] = [Self::JavaScript, Self::Python, Self::Rust, Self::Go];

    pub(crate) fn of(file: &str) -> Option<Self> {
        Some(match path::extension(file)? {
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    site: Site,
    /// Empty when the name is computed at run time.
    name: String,
    /// What Python's `from name import member` takes, which may be a module or not.
    member: Option<String>,
}

impl Written {
    fn new(name: impl Into<String>, span: Span) -> Self {
        let site = Site { statement: span.start, span, ..Site::default() };
        Self { site, name: name.into(), member: None }
    }

    fn leading_to(&self, target: Target) -> Import {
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
    fn file_or_unresolved(file: Option<FileId>) -> Self {
        file.map_or(Self::Unresolved, |file| Self::Files(vec![file]))
    }
}

/// The imports of one parsed file, in source order.
pub(crate) fn read(family: Family, ast: &Ast, source: &Source) -> Vec<Written> {
    let (root, text) = (grammar::root_node(ast), source.text());
    let mut imports = match family {
        Family::JavaScript => javascript::read(root, text),
        Family::Python => python::read(root, text),
        Family::Rust => rust::read(root, text),
        Family::Go => go::read(root, text),
    };
    for import in &mut imports {
        import.site.line = source.position(import.site.span.start).line;
    }
    imports
}

pub(crate) struct Resolver<'a> {
    files: Files<'a>,
    node_packages: OnceLock<node_packages::Workspaces>,
    python_projects: OnceLock<python_roots::Projects>,
    go_modules: OnceLock<go::Modules>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(tree: &'a Tree, max_file_size: u64) -> Self {
        Self {
            files: Files::new(tree, max_file_size),
            node_packages: OnceLock::new(),
            python_projects: OnceLock::new(),
            go_modules: OnceLock::new(),
        }
    }

    /// Looks up the imports that are written in the file `from`.
    pub(crate) fn resolve(&self, family: Family, from: &str, written: &[Written]) -> Vec<Import> {
        let files = &self.files;
        match family {
            Family::JavaScript => {
                let workspaces =
                    self.node_packages.get_or_init(|| node_packages::Workspaces::of(files));
                node::resolve(files, workspaces, from, written)
            }
            Family::Python => {
                let projects =
                    self.python_projects.get_or_init(|| python_roots::Projects::of(files));
                python_roots::resolve(files, projects, from, written)
            }
            Family::Rust => cargo::resolve(files, from, written),
            Family::Go => {
                self.go_modules.get_or_init(|| go::Modules::of(files)).resolve(files, from, written)
            }
        }
    }

    /// The manifests and settings that were needed and could not be read.
    pub(crate) fn into_problems(self) -> Vec<Problem> {
        self.files.into_problems()
    }
}
