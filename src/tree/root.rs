//! Finds the folder that all paths are relative to.

use std::path::{Path, PathBuf};

use crate::git::Git;

pub(crate) const CONFIG_FILE: &str = "goldsweep.toml";

#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub(crate) folder: PathBuf,
    pub(crate) git: Option<Git>,
}

impl Root {
    /// The nearest folder with a config, no higher than git's top level; else that top level; else
    /// `start`, which must be canonical.
    pub(crate) fn find(start: &Path) -> Self {
        let git = Git::containing(start);
        let top = git.as_ref().map(Git::top);
        let configured = start
            .ancestors()
            .take_while(|folder| top.is_none_or(|top| folder.starts_with(top)))
            .find(|folder| folder.join(CONFIG_FILE).symlink_metadata().is_ok());
        let folder = configured.or(top).unwrap_or(start);
        Self { folder: folder.to_owned(), git: Git::containing(folder) }
    }

    /// The root's path inside its repository: empty, or ending in `/`.
    pub(crate) fn prefix(&self) -> &str {
        self.git.as_ref().map_or("", Git::prefix)
    }
}
