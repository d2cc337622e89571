//! What the tree's own `.gitignore` files leave out: build output and local files.

use std::collections::HashMap;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use parking_lot::RwLock;

use super::{Answer, Repo, Unknown};
use crate::source::path;
use crate::tree::{Entry, Kind, Tree, limits};

const FILE_NAME: &str = ".gitignore";

/// The ignore files that have been asked so far, by path.
#[derive(Default)]
struct Compiled(RwLock<HashMap<String, Answer<Arc<Gitignore>>>>);

/// Every folder that has an ignore file.
struct Homes(Vec<String>);

impl Repo<'_> {
    /// Whether git would ignore a file or a folder at `path`, or all that such a folder holds.
    pub(crate) fn is_ignored(&self, path: &str) -> Answer<bool> {
        let content = path::extension(path).is_none().then(|| format!("{path}/\u{1}"));
        let names = [path].into_iter().chain(content.as_deref()).chain(path::ancestors(path));
        any(names.filter(|name| !name.is_empty()), |name| self.ignore_files_match(name))
    }

    /// As [`Repo::is_ignored`], unless `file` is tracked in spite of the same ignored folder: what it
    /// names there would have been added too.
    pub(crate) fn is_ignored_apart_from(&self, path: &str, file: &str) -> Answer<bool> {
        let shared = path::ancestors(path)
            .filter(|folder| !folder.is_empty() && path::is_within(file, folder));
        Ok(self.is_ignored(path)? && !any(shared, |folder| self.ignore_files_match(folder))?)
    }

    /// Whether `relative` is ignored below some folder that has an ignore file and the path's parent.
    pub(crate) fn is_ignored_in_a_package(&self, relative: &str) -> Answer<bool> {
        let Some((top, _)) = relative.split_once('/') else { return Ok(false) };
        let homes = self.memo(|| {
            let files = self.tree.entries().iter().map(|entry| entry.path.as_str());
            let files = files.filter(|file| path::file_name(file) == FILE_NAME);
            Homes(files.map(|file| path::parent(file).to_owned()).collect())
        });
        let homes =
            homes.0.iter().filter(|home| !self.tree.below(&format!("{home}/{top}")).is_empty());
        any(homes, |home| self.is_ignored(&format!("{home}/{relative}")))
    }

    /// The verdict of the nearest ignore file that has one for this very path.
    fn ignore_files_match(&self, path: &str) -> Answer<bool> {
        let is_folder = path::extension(path).is_none() || !self.tree.below(path).is_empty();
        let compiled = self.memo(Compiled::default);
        for folder in path::ancestors(path) {
            let file = path::join(folder, FILE_NAME);
            let Some(entry) = file.and_then(|file| self.tree.get(&file)) else { continue };
            let known = compiled.0.read().get(entry.path.as_str()).cloned();
            let rules = known.unwrap_or_else(|| {
                let rules = read(self.tree, entry).map(Arc::new);
                compiled.0.write().insert(entry.path.to_string(), rules.clone());
                rules
            })?;
            match rules.matched(path[folder.len()..].trim_start_matches('/'), is_folder) {
                Match::None => {}
                found => return Ok(found.is_ignore()),
            }
        }
        Ok(false)
    }
}

/// One yes settles it, whatever else is unknown.
fn any<T>(items: impl Iterator<Item = T>, holds: impl Fn(T) -> Answer<bool>) -> Answer<bool> {
    let mut answer = Ok(false);
    for item in items {
        match holds(item) {
            Ok(true) => return Ok(true),
            other => answer = answer.and(other),
        }
    }
    answer
}

fn read(tree: &Tree, entry: &Entry) -> Answer<Gitignore> {
    let source = match entry.kind {
        Kind::File(_) => tree.source(entry, limits::SETTINGS),
        Kind::Sparse => return Err(Unknown::sparse(&entry.path)),
        // Git does not follow a symlink here either.
        _ => return Ok(Gitignore::empty()),
    };
    let mut builder = GitignoreBuilder::new(".");
    for line in source.map_err(|error| Unknown::unread(&entry.path, &error))?.text().lines() {
        // Git, too, skips a line that is no glob.
        let _ = builder.add_line(None, line);
    }
    let unknown = |error| Unknown::at(&entry.path, format!("what it ignores is unknown: {error}"));
    builder.build().map_err(unknown)
}
