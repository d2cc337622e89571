//! Where a tool looks for a kind of file.

use serde::Deserialize;

use crate::guidance::role::Kind;
use crate::source::path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Place {
    /// A bare name at any depth, a path from the root if it starts with `/`, and else a path from
    /// the folder that the file speaks for.
    pub(crate) path: String,
    pub(crate) kind: Kind,
    except: Option<String>,
    /// Its table under `formats` or `settings`, if that is not named after the kind.
    format: Option<String>,
    /// The tool passes it over, and the author means it to.
    #[serde(default)]
    pub(crate) ignored: bool,
    /// Why the tool passes it over, to follow the tool's name.
    pub(crate) unloaded: Option<String>,
    /// Where the tool would have found this stray.
    pub(crate) belongs: Option<String>,
    /// The file beside it that the tool then leaves unread.
    pub(crate) hides: Option<String>,
    /// It is loaded for some work only.
    #[serde(default)]
    pub(crate) on_demand: bool,
    /// The file may not be a symlink, though a folder above it may.
    #[serde(default)]
    pub(crate) skips_symlinks: bool,
    /// A command's name keeps its extension.
    #[serde(default)]
    pub(crate) called_by_file_name: bool,
}

impl Place {
    pub(crate) fn format(&self) -> &str {
        self.format.as_deref().unwrap_or(self.kind.into())
    }

    pub(crate) fn is_loaded(&self) -> bool {
        !self.ignored && self.unloaded.is_none() && self.kind != Kind::Stray
    }

    /// The folder that the path starts with, unless it is a bare name or starts at the root.
    pub(crate) fn folder(&self) -> Option<&str> {
        Some(self.path.split_once('/')?.0).filter(|folder| !folder.is_empty())
    }

    /// `local` is the part of `name` below the folder that it speaks for.
    pub(crate) fn fits(&self, name: &str, local: &str) -> bool {
        match self.path.strip_prefix('/') {
            Some(whole) => whole == name,
            None if self.path.contains('/') => self.matches(local),
            None => self.matches(path::file_name(name)),
        }
    }

    /// Whether the path, taken as it stands, is `local`.
    pub(crate) fn matches(&self, local: &str) -> bool {
        matches(&self.path, local) && !self.except.as_ref().is_some_and(|not| matches(not, local))
    }

    /// What follows the last wildcard, such as `.prompt.md`.
    pub(crate) fn suffix(&self) -> Option<&str> {
        Some(self.path.rsplit_once('*')?.1)
    }
}

/// `**/` stands for any folders, and one `*` in a name for any part of it. Compiling a hundred real
/// globs would take longer than a hook's whole run.
fn matches(pattern: &str, path: &str) -> bool {
    if let Some(rest) = pattern.strip_prefix("**/") {
        let mut tails = std::iter::successors(Some(path), |tail| Some(tail.split_once('/')?.1));
        return tails.any(|tail| matches(rest, tail));
    }
    let is_name = |pattern: &str, name: &str| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    };
    match (pattern.split_once('/'), path.split_once('/')) {
        (Some((first, rest)), Some((name, below))) => is_name(first, name) && matches(rest, below),
        (None, None) => is_name(pattern, path),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wildcard_stays_in_its_name() {
        for (pattern, path, expected) in [
            ("a/*.md", "a/b.md", true),
            ("a/*.md", "a/b/c.md", false),
            ("a/**/*.md", "a/b.md", true),
            ("a/**/*.md", "a/b/c/d.md", true),
            ("a/**/*.md", "a/b.mdc", false),
            ("a/**/*.md", "b/a/c.md", false),
            ("a-*/**/*", "a-b/c", true),
            ("a-*/**/*", "a-b", false),
            ("ab*ba", "aba", false),
        ] {
            assert_eq!(super::matches(pattern, path), expected, "{pattern} on {path}");
        }
    }
}
