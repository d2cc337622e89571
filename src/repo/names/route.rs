//! Where a name leads, as far as its own file can tell.

use serde::{Deserialize, Serialize};

use crate::repo::imports::Family;

/// The name of JavaScript's default export.
pub(super) const DEFAULT: &str = "default";

/// One name can be a value, a type and a macro at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Space {
    Any,
    Value,
    /// Also modules.
    Type,
    Macro,
}

impl Space {
    pub(super) fn meets(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Start {
    /// A definition of the file, after the inline modules around it. Empty for the file itself.
    Defined(Vec<String>),
    /// A module, as an import spells it.
    Module(String),
    /// The file does not declare the path's first name. These of its globs are in scope.
    Unbound(Vec<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Route {
    pub(super) start: Start,
    /// The members that are taken from there, one of another.
    pub(super) path: Vec<String>,
}

impl Route {
    pub(super) fn module(module: impl Into<String>) -> Self {
        Self { start: Start::Module(module.into()), path: Vec::new() }
    }

    pub(super) fn defined(path: Vec<String>) -> Self {
        Self { start: Start::Defined(path), path: Vec::new() }
    }

    pub(super) fn then(mut self, members: &[impl AsRef<str>]) -> Self {
        self.path.extend(members.iter().map(|member| member.as_ref().to_owned()));
        self
    }

    /// The routes to what it passes through: `os` and `os.path` for `os.path.join`.
    pub(super) fn owners(&self, family: Family) -> Vec<Self> {
        let cut = |len| Self { start: self.start.clone(), path: self.path[..len].to_vec() };
        let mut all: Vec<_> = (0..self.path.len()).map(cut).collect();
        if let Start::Module(module) = &self.start {
            let ends = module.match_indices(family.separator());
            all.extend(ends.map(|(end, _)| Self::module(&module[..end])));
        }
        all
    }

    /// The names under which its end may be known. The file's text holds each but `default`.
    pub(super) fn last_names(&self, family: Family) -> impl Iterator<Item = &str> {
        let is_script = family == Family::JavaScript;
        let member = self.path.iter().rfind(|name| !is_script || *name != DEFAULT);
        let name = member.map(String::as_str).or_else(|| match &self.start {
            Start::Defined(path) => path.last().map(String::as_str),
            Start::Module(module) => module.rsplit(family.separator()).next(),
            Start::Unbound(_) => None,
        });
        let is_whole = matches!(self.start, Start::Module(_)) && self.path.is_empty();
        let is_default = is_whole || self.path.last().is_some_and(|last| last == DEFAULT);
        name.into_iter().chain((is_script && is_default).then_some(DEFAULT))
    }
}

/// What one use may be. It has several routes where branches bind its name differently.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub(super) routes: Vec<Route>,
    pub(super) space: Space,
}
