//! What one manifest declares.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::commands::Commands;
use super::dependency::Dependency;
use crate::parse::data::Node;
use crate::source::Span;

/// Paths are as written, from the manifest's own folder. A format fills in what it has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The package's or the module's own name.
    pub(crate) name: Option<String>,
    /// Globs for the folders of its workspace. One with `!` takes back earlier ones.
    pub(crate) members: Vec<String>,
    /// The root of its workspace, where it does not leave that to a search upwards.
    pub(crate) workspace_folder: Option<String>,
    /// What its members may inherit, by catalog and key.
    pub(super) catalogs: BTreeMap<String, BTreeMap<String, Dependency>>,
    pub(crate) dependencies: Vec<Dependency>,
    /// Whether it lists all of a package's dependencies, so that one can be said to be missing.
    pub(crate) is_complete: bool,
    pub(crate) package_manager: Option<String>,
    pub(crate) commands: Commands,
    /// The name that code imports, where it is not the package's.
    pub(crate) library_name: Option<String>,
    pub(crate) library_path: Option<String>,
    /// The root files of its programs, tests, examples and benchmarks.
    pub(crate) entry_points: Vec<String>,
    /// The folders that it puts on the import path.
    pub(crate) source_roots: Vec<String>,
    /// Each package or module that it puts in a folder of its choice, and that folder.
    pub(crate) redirects: Vec<(String, String)>,
    /// The files and folders that it declares to be tests.
    pub(crate) test_paths: Vec<String>,
    /// The files of the same format that it includes.
    pub(crate) includes: Vec<String>,
    /// The entries that could not be understood.
    pub(crate) unread: Vec<Span>,
    /// The whole file, when it is JSON, TOML or YAML.
    pub(crate) document: Option<Node>,
}

impl Manifest {
    pub(super) fn offer(&mut self, catalog: &str, entry: Dependency) {
        self.catalogs.entry(catalog.to_owned()).or_default().insert(entry.key.clone(), entry);
    }

    /// What a member's `dependency` really is, if it inherits and this workspace says.
    pub(crate) fn inherited(&self, dependency: &Dependency) -> Option<Dependency> {
        let entry = self.catalogs.get(dependency.inherits.as_deref()?)?.get(&dependency.name)?;
        Some(Dependency {
            name: entry.name.clone(),
            supply: entry.supply.clone(),
            ..dependency.clone()
        })
    }
}
