//! Finds files and folders from an inexact path.

use crate::source::path;
use crate::tree::{Found, Tree};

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
