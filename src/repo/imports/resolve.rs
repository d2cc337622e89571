//! Looks a file's imports up in the tree.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::files::{Files, Index};
use super::model::{Family, Import, Written};
use super::tsconfig::Configs;
use super::{cargo, go, node, node_packages, python_roots};
use crate::repo::{Repo, Unknown};

/// Where one file's imports lead, as far as that can be told.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Resolved {
    pub(crate) imports: Vec<Import>,
    unknowns: Vec<Unknown>,
}

impl Resolved {
    /// The manifests and settings that were needed and could not be read. Imports that depend on
    /// them may lead elsewhere than `imports` says.
    pub(crate) fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        self.unknowns.iter()
    }
}

#[derive(Default)]
struct Indexes {
    node_packages: OnceLock<Index<node_packages::Workspaces>>,
    python_projects: OnceLock<Index<python_roots::Projects>>,
    go_modules: OnceLock<Index<go::Modules>>,
}

impl Repo<'_> {
    /// The text of one of the `compilerOptions` that apply to the file `from`.
    pub(crate) fn compiler_option(&self, from: &str, key: &str) -> Option<String> {
        let (files, indexes) = (Files::new(self), self.memo(Indexes::default));
        let index =
            indexes.node_packages.get_or_init(|| Index::of(self, node_packages::Workspaces::of));
        let configs = Configs { files: &files, workspaces: &index.value }.of(from);
        configs.iter().find_map(|config| Some(config.option(key)?.1.as_str()?.to_owned()))
    }

    /// Looks up the imports that are written in the file `from`.
    pub(crate) fn resolve_imports(
        &self,
        family: Family,
        from: &str,
        written: &[Written],
    ) -> Resolved {
        let (files, indexes) = (Files::new(self), self.memo(Indexes::default));
        let (imports, shared_unknowns) = match family {
            Family::JavaScript => {
                let index = indexes
                    .node_packages
                    .get_or_init(|| Index::of(self, node_packages::Workspaces::of));
                (node::resolve(&files, &index.value, from, written), index.unknowns.clone())
            }
            Family::Python => {
                let index = indexes
                    .python_projects
                    .get_or_init(|| Index::of(self, python_roots::Projects::of));
                (python_roots::resolve(&files, &index.value, from, written), index.unknowns.clone())
            }
            Family::Rust => (cargo::resolve(&files, from, written), Arc::default()),
            Family::Go => {
                let index = indexes.go_modules.get_or_init(|| Index::of(self, go::Modules::of));
                (index.value.resolve(&files, from, written), index.unknowns.clone())
            }
        };
        Resolved { imports, unknowns: [&files.into_unknowns()[..], &shared_unknowns].concat() }
    }
}
