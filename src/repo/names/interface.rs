//! What other files can take from a file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::route::{DEFAULT, Route, Space};
use crate::repo::imports::Family;

/// The key of `exports` for `module.exports = …` and `export = …`.
pub(super) const WHOLE: &str = "";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Interface {
    /// `None` for a file without code.
    pub(super) family: Option<Family>,
    /// What is bound at the top, by the inline modules around it and its name.
    pub(super) members: BTreeMap<Vec<String>, Vec<Member>>,
    /// JavaScript's, whose names are apart from those that the file binds.
    pub(super) exports: BTreeMap<String, Vec<Route>>,
    pub(super) globs: Vec<Glob>,
    /// Python's `__all__`.
    pub(super) listed: Option<Vec<String>>,
    /// The modules that it imports.
    pub(super) modules: Vec<String>,
    /// Rust's `#[macro_use] extern crate`.
    pub(super) macro_crates: Vec<String>,
    /// Go's `package` clause.
    pub(super) package: String,
    /// A syntax error may hide more.
    pub(super) is_partial: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) route: Route,
    pub(super) space: Space,
    pub(super) is_public: bool,
}

/// An import of all that a module has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Glob {
    pub(super) routes: Vec<Route>,
    /// The inline modules around it; `None` in a function.
    pub(super) module: Option<Vec<String>>,
    pub(super) is_public: bool,
}

impl Interface {
    pub(crate) fn family(&self) -> Option<Family> {
        self.family
    }

    /// Each name that the file passes on for something of another name, with that name.
    pub(super) fn renames(&self) -> Vec<(String, String)> {
        let Some(family) = self.family else { return Vec::new() };
        let exports = self.exports.iter().flat_map(|(name, routes)| {
            let name = if name == WHOLE { DEFAULT } else { name };
            routes.iter().map(move |route| (name, route))
        });
        // What a JavaScript file binds stays in it.
        let members = self.members.iter().filter(|_| family != Family::JavaScript).flat_map(
            |(path, members)| {
                members.iter().filter_map(|member| Some((path.last()?.as_str(), &member.route)))
            },
        );
        let pairs = exports.chain(members).flat_map(|(new, route)| {
            let others = route.last_names(family).filter(move |old| *old != new);
            others.map(move |old| (new.to_owned(), old.to_owned()))
        });
        pairs.collect()
    }
}
