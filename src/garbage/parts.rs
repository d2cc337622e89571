//! The source trees of one package, which may be built and shipped apart though no manifest says so.

use super::survey::Survey;
use crate::repo::imports::{Family, FileId};
use crate::source::path;

/// That fewer files never import from a folder says nothing.
const MIN_FILES: usize = 5;
/// How many of the files that name a folder are read for an import from it.
const MAX_READ: usize = 24;

impl<'a> Survey<'a> {
    /// Whether `file` may come to import `other`, as far as the imports of its tree show.
    pub(super) fn may_reach(&self, file: FileId, other: FileId) -> bool {
        #[derive(Clone)]
        struct IsJoined(bool);
        let has_extension = |file, of: [&str; 2]| {
            path::extension(self.path(file)).is_some_and(|it| of.contains(&it))
        };
        if has_extension(file, ["cjs", "cts"]) && has_extension(other, ["mjs", "mts"]) {
            return false;
        }
        let (Some(from), Some(to)) = (self.part(file), self.part(other)) else { return true };
        if path::is_within(from, to) || self.unit(file).folder != self.unit(other).folder {
            return true;
        }
        let key = (from.to_owned(), to.to_owned(), self.family(file));
        self.memo(key, || IsJoined(self.is_joined(file, from, to))).0
    }

    /// A top folder of a JavaScript package, or an outermost Python package. Go and Rust build all
    /// of a module or a crate together.
    fn part(&self, file: FileId) -> Option<&'a str> {
        let unit = self.unit(file);
        let inside = path::ancestors(self.path(file)).take_while(|it| it.len() > unit.folder.len());
        let part = match self.family(file)? {
            Family::JavaScript => inside.last(),
            Family::Python => inside.filter(|it| self.has_file(it, "__init__.py")).last(),
            Family::Go | Family::Rust => return None,
        };
        Some(part.unwrap_or(self.folder(file)))
    }

    fn is_joined(&self, file: FileId, from: &str, to: &str) -> bool {
        let family = self.family(file);
        let own = self.repo().tree.below(from).iter().map(|entry| self.repo().file_id(entry));
        let own: Vec<_> =
            own.filter(|&it| self.family(it) == family && !self.is_test(it)).collect();
        let is_package = family == Some(Family::Python) && self.has_file(from, "__init__.py");
        let naming = own.iter().copied().filter(|&it| self.may_hold(it, path::file_name(to)));
        let imports_it = |user: FileId| {
            self.imported_files(user).into_iter().any(|it| path::is_within(self.path(it), to))
        };
        (own.len() < MIN_FILES && !is_package)
            || [file].into_iter().chain(naming.take(MAX_READ)).any(imports_it)
    }
}
