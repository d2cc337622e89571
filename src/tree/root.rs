//! Finds the folder that all paths are relative to.

use std::path::{Path, PathBuf};

use crate::git::Repo;

pub(crate) const CONFIG_FILE: &str = "goldsweep.toml";

#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub(crate) folder: PathBuf,
    pub(crate) repo: Option<Repo>,
}

impl Root {
    /// The nearest folder with a config, no higher than git's top level; else that top level; else
    /// `start`, which must be canonical.
    pub(crate) fn find(start: &Path) -> Self {
        let repo = Repo::containing(start);
        let top = repo.as_ref().map(Repo::top);
        let configured = start
            .ancestors()
            .take_while(|folder| top.is_none_or(|top| folder.starts_with(top)))
            .find(|folder| folder.join(CONFIG_FILE).symlink_metadata().is_ok());
        let folder = configured.or(top).unwrap_or(start);
        Self { folder: folder.to_owned(), repo: Repo::containing(folder) }
    }

    /// The root's path inside its repository: empty, or ending in `/`.
    pub(crate) fn prefix(&self) -> &str {
        self.repo.as_ref().map_or("", Repo::prefix)
    }
}
