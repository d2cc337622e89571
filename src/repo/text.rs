//! Reads a file on which an answer depends.

use super::answer::{Answer, Unknown};
use super::model::Repo;
use crate::source::Source;
use crate::tree::{Found, ReadError};

impl Repo<'_> {
    /// The text at `path`, through symlinks. `None` only where there is known to be no file.
    pub(crate) fn text(&self, path: &str, max_size: u64) -> Answer<Option<Source>> {
        self.read_text(path, max_size).map_err(|error| Unknown::unread(&path.into(), &error))
    }

    pub(super) fn read_text(&self, path: &str, max_size: u64) -> Result<Option<Source>, ReadError> {
        match self.tree.resolve(path) {
            Found::Entry(entry) => self.tree.source(entry, max_size).map(Some),
            Found::Folder(_) | Found::Missing => Ok(None),
            Found::OutsideRoot | Found::InsideNested => Err(ReadError::NotAFile),
        }
    }
}
