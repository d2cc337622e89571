//! The files that a tool's own walk skips, though it would check them if they were named.

use std::collections::HashMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::tool::Tool;
use crate::source::path;
use crate::tree::{Tree, limits};

/// For each name of an ignore file, strongest first: the path and the patterns of each, by folder.
pub(super) struct Ignored(Vec<HashMap<String, (String, Gitignore)>>);

impl Ignored {
    pub(super) fn of(tool: &Tool, tree: &Tree) -> Self {
        let read = |file: &str| {
            let mut builder = GitignoreBuilder::new(".");
            for line in tree.text_of(file, limits::SETTINGS).text().lines() {
                // The tools skip a line that is no glob, too.
                builder.add_line(None, line).ok();
            }
            Some((path::parent(file).to_owned(), (file.to_owned(), builder.build().ok()?)))
        };
        let named = |name: &String| {
            let files = tree.entries().iter().map(|entry| entry.path.as_str());
            files.filter(|file| path::file_name(file) == name).filter_map(read).collect()
        };
        Self(tool.ignore_files.iter().map(named).collect())
    }

    /// The ignore file that hides `file`, or a folder above it.
    pub(super) fn by(&self, file: &str) -> Option<&str> {
        let folders = file.match_indices('/').map(|(at, _)| (&file[..at], true));
        folders.chain([(file, false)]).find_map(|(location, is_folder)| {
            let nearest_first = self.0.iter().flat_map(|files| {
                path::ancestors(location).filter_map(|folder| files.get_key_value(folder))
            });
            let mut answers = nearest_first.map(|(folder, (name, patterns))| {
                (
                    name,
                    patterns.matched(location[folder.len()..].trim_start_matches('/'), is_folder),
                )
            });
            let (name, answer) = answers.find(|answer| !answer.1.is_none())?;
            answer.is_ignore().then_some(name.as_str())
        })
    }
}
