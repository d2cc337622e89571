//! Finds files and folders from an inexact path.

use std::collections::HashMap;

use crate::source::path;
use crate::tree::{Found, Tree};

/// Every file and folder, by its name up to the first dot.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, Vec<String>>);

impl Names {
    pub(crate) fn of(tree: &Tree) -> Self {
        let mut names = Self::default();
        let mut previous = "";
        for entry in tree.entries() {
            let new_folders = path::ancestors(&entry.path)
                .take_while(|folder| !path::is_within(previous, folder));
            for name in new_folders.chain(entry.names().map(|name| name.as_str())) {
                names.add(name);
            }
            previous = &entry.path;
        }
        names
    }

    pub(super) fn add(&mut self, path: &str) {
        self.0.entry(stem(path).to_owned()).or_default().push(path.to_owned());
    }

    /// The paths whose last name is that of `written`, perhaps with another extension.
    pub(crate) fn like(&self, written: &str) -> &[String] {
        self.0.get(stem(written)).map_or(&[], Vec::as_slice)
    }
}

fn stem(path: &str) -> &str {
    let name = path::file_name(path);
    name.char_indices().skip(1).find(|(_, c)| *c == '.').map_or(name, |(dot, _)| &name[..dot])
}

/// The path that differs from `missing` only in letter case.
pub(crate) fn in_other_case(tree: &Tree, missing: &str) -> Option<String> {
    let mut found = String::new();
    for part in missing.split('/') {
        let exact = path::join(&found, part)?;
        if !matches!(tree.resolve(&exact), Found::Missing) {
            found = exact;
            continue;
        }
        let Found::Folder(folder) = tree.resolve(&found) else { return None };
        let part = part.to_lowercase();
        let name = children(tree, &folder).find(|name| name.to_lowercase() == part)?;
        found = path::join(&found, name)?;
    }
    (found != missing).then_some(found)
}

/// The names of the files and folders directly in `folder`.
pub(crate) fn children<'a>(tree: &'a Tree, folder: &str) -> impl Iterator<Item = &'a str> {
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let mut rest = tree.below(folder);
    std::iter::from_fn(move || {
        let first = &rest.first()?.path;
        let (name, taken) = match first[start..].split_once('/') {
            Some((name, _)) => (name, tree.below(&first[..start + name.len()]).len()),
            None => (&first[start..], 1),
        };
        rest = rest.get(taken.max(1)..)?;
        Some(name)
    })
}

/// The way from `folder` to `target`.
pub(crate) fn relative(folder: &str, target: &str) -> String {
    let mut shared = std::iter::once(folder).chain(path::ancestors(folder));
    let shared = shared.find(|above| path::is_within(target, above)).unwrap_or_default();
    let steps_up = folder[shared.len()..].split('/').filter(|part| !part.is_empty()).count();
    "../".repeat(steps_up) + target[shared.len()..].trim_start_matches('/')
}

/// Whether `written` names `real` as an import would: without its extension, or as the `.js` that it
/// compiles to. Unless `is_whole`, only the last names are compared.
pub(crate) fn is_spelling_of(real: &str, written: &str, is_whole: bool) -> bool {
    let (real, written) =
        if is_whole { (real, written) } else { (path::file_name(real), path::file_name(written)) };
    let source = written.strip_suffix("js").is_some_and(|stem| {
        real.strip_prefix(stem).is_some_and(|ending| matches!(ending, "ts" | "tsx"))
    });
    source
        || real.strip_prefix(written).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
