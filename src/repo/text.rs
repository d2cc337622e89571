//! Reads a file on which an answer depends. One that is there and gives no text is an unknown.

use super::answer::{Answer, Unknown};
use super::model::Repo;
use crate::source::{RelPath, Source};
use crate::tree::{Found, Kind, ReadError, Tree};

impl Repo<'_> {
    /// The text at `path`, through any symlinks. `None` when no file is there.
    pub(crate) fn text(&self, path: &str, max_size: u64) -> Answer<Option<Source>> {
        read(self.tree, path, max_size)
    }
}

pub(super) fn read(tree: &Tree, path: &str, max_size: u64) -> Answer<Option<Source>> {
    let entry = match tree.resolve(path) {
        Found::Entry(entry) if entry.kind != Kind::Nested => entry,
        Found::OutsideRoot | Found::InsideNested if tree.get(path).is_some() => {
            let cause = "what depends on it was not checked: this symlink leaves the repository. \
                Put the file itself here.";
            return Err(Unknown::at(&RelPath::from(path), cause));
        }
        _ => return Ok(None),
    };
    tree.source(entry, max_size).map(Some).map_err(|error| {
        let path = RelPath::from(path);
        let (mut unknown, help) = match error {
            _ if entry.kind == Kind::Sparse => (Unknown::sparse(&path), "Check it out."),
            ReadError::Io(_) => (Unknown::unread(&path, &error), "Make it readable."),
            ReadError::TooLarge { .. } => (Unknown::unread(&path, &error), "Make it smaller."),
            ReadError::Encoding(_) => (Unknown::unread(&path, &error), "Save it as UTF-8."),
            ReadError::Binary | ReadError::NotAFile => {
                (Unknown::unread(&path, &error), "Put a text file in its place.")
            }
        };
        unknown.0.message += &format!(". {help}");
        unknown
    })
}
