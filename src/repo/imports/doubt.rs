//! Where an import may lead when no file can be told for it.

use super::model::{Family, FileId, Places};
use crate::repo::Repo;
use crate::repo::paths::{self, Names};
use crate::source::path;

impl Repo<'_> {
    /// The files of the tree that are among `places`, for an import written in `family`.
    pub(crate) fn candidates(&self, family: Family, places: &Places) -> Vec<FileId> {
        let entries = self.tree.entries();
        let position = |file: &str| entries.partition_point(|entry| entry.path.as_str() < file);
        match places {
            Places::At(files) => {
                let present = files.iter().filter(|file| self.tree.get(file).is_some());
                present.map(|file| position(file)).collect()
            }
            Places::Starting { start, extension } => {
                let is_meant = |file: &str| match extension {
                    Some(extension) => path::extension(file) == Some(extension),
                    None => Family::of(file) == Some(family),
                };
                (position(start)..entries.len())
                    .take_while(|&file| entries[file].path.starts_with(start.as_str()))
                    .filter(|&file| is_meant(&entries[file].path))
                    .collect()
            }
            Places::Ending(tail) => {
                self.modules_ending(family, tail).iter().map(|file| position(file)).collect()
            }
        }
    }

    fn modules_ending(&self, family: Family, tail: &str) -> Vec<String> {
        let names = self.memo(|| Names::of(self.tree));
        let folder = path::parent(tail);
        let is_named = |found: &&String| {
            paths::is_spelling_of(found, tail, false)
                && (folder.is_empty() || path::ends_with(path::parent(found), folder))
        };
        // What lies inside a Python package cannot be imported as a top-level name.
        let is_importable = |found: &&String| {
            let root = path::ancestors(found).nth(tail.matches('/').count()).unwrap_or_default();
            family != Family::Python
                || path::join(root, "__init__.py").is_none_or(|init| self.tree.get(&init).is_none())
        };
        let mut files = Vec::new();
        for found in names.like(tail).iter().filter(is_named).filter(is_importable) {
            if self.tree.get(found).is_some() {
                let is_whole = path::extension(tail).is_some() && path::ends_with(found, tail);
                files
                    .extend((is_whole || Family::of(found) == Some(family)).then(|| found.clone()));
                continue;
            }
            let entries = paths::children(self.tree, found).filter(|name| {
                Family::of(name) == Some(family)
                    && matches!(name.split('.').next(), Some("index" | "__init__"))
            });
            files.extend(entries.map(|name| format!("{found}/{name}")));
        }
        files.retain(|file| self.tree.get(file).is_some());
        files
    }
}
