//! The `in` key: globs that name folders, and nothing below them.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::parse::fields::Field;
use crate::source::path;

pub(super) struct Folders(GlobSet);

impl Folders {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let globs = field.one_or_more(|item| {
            let written = item.text()?;
            if written.starts_with('!') {
                return item.error("`in` takes no `!` globs", "Use the rule's `exclude`.");
            }
            let Some(folder) = path::join("", written).filter(|folder| !folder.is_empty()) else {
                return item.error(
                    format!("`{written}` is not a folder below the root"),
                    "Write it like \"packages/*\". For the root itself, leave `in` out.",
                );
            };
            let glob = GlobBuilder::new(&folder).literal_separator(true).build();
            glob.map_or_else(
                |error| {
                    let message = format!("invalid glob: {}", error.kind());
                    item.error(message, "Write it like \"packages/*\".")
                },
                Some,
            )
        })?;
        let set = globs.into_iter().fold(&mut GlobSetBuilder::new(), GlobSetBuilder::add).build();
        set.ok().map(Self).or_else(|| field.error("`in` is too large", "Use fewer globs."))
    }

    /// The one of these folders that `file` lies in.
    pub(super) fn around<'a>(&self, file: &'a str) -> Option<&'a str> {
        path::ancestors(file).find(|folder| self.is_match(folder))
    }

    pub(super) fn is_match(&self, folder: &str) -> bool {
        !folder.is_empty() && self.0.is_match(folder)
    }
}
