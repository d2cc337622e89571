//! What the tree's own `.gitignore` files leave out: build output and local files.

use std::collections::HashMap;
use std::sync::OnceLock;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::source::path;
use crate::tree::{Tree, limits};

pub(crate) struct Ignored {
    /// By folder. Each file is compiled when first asked.
    files: HashMap<String, OnceLock<Option<Gitignore>>>,
}

impl Ignored {
    pub(crate) fn of(tree: &Tree) -> Self {
        let files =
            tree.entries().iter().filter(|entry| path::file_name(&entry.path) == ".gitignore");
        let folders = files.map(|entry| (path::parent(&entry.path).to_owned(), OnceLock::new()));
        Self { files: folders.collect() }
    }

    /// Whether git would ignore a file or a folder at `path`, or all that such a folder holds.
    pub(crate) fn covers(&self, tree: &Tree, path: &str) -> bool {
        let has_ignored_content =
            || path::extension(path).is_none() && self.matches(tree, &format!("{path}/\u{1}"));
        self.matches(tree, path)
            || has_ignored_content()
            || path::ancestors(path).any(|folder| !folder.is_empty() && self.matches(tree, folder))
    }

    /// As [`Ignored::covers`], unless `file` is tracked in spite of the same ignored folder: what it
    /// names there would have been added too.
    pub(crate) fn covers_apart_from(&self, tree: &Tree, path: &str, file: &str) -> bool {
        let is_forced = |folder: &str| {
            !folder.is_empty() && path::is_within(file, folder) && self.matches(tree, folder)
        };
        self.covers(tree, path) && !path::ancestors(path).any(is_forced)
    }

    /// Whether `relative` is ignored below some folder that has an ignore file and the path's parent.
    pub(crate) fn covers_in_a_package(&self, tree: &Tree, relative: &str) -> bool {
        let top = relative.split_once('/').map(|(top, _)| top);
        self.files.keys().any(|folder| {
            top.is_some_and(|top| !tree.below(&format!("{folder}/{top}")).is_empty())
                && self.covers(tree, &format!("{folder}/{relative}"))
        })
    }

    fn matches(&self, tree: &Tree, path: &str) -> bool {
        let is_folder = path::extension(path).is_none() || !tree.below(path).is_empty();
        let verdict = path::ancestors(path).find_map(|folder| {
            let rules = self.files.get(folder)?.get_or_init(|| compile(tree, folder)).as_ref()?;
            match rules.matched(path[folder.len()..].trim_start_matches('/'), is_folder) {
                Match::None => None,
                found => Some(found.is_ignore()),
            }
        });
        verdict.unwrap_or(false)
    }
}

fn compile(tree: &Tree, folder: &str) -> Option<Gitignore> {
    let source =
        tree.source(tree.get(&path::join(folder, ".gitignore")?)?, limits::SETTINGS).ok()?;
    let mut builder = GitignoreBuilder::new(".");
    for line in source.text().lines() {
        // Git, too, skips a line that is no glob.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
