//! The files that a tool's own walk skips, though it would check them if they were named.

use std::collections::HashMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::tool::Tool;
use crate::repo::{Repo, Unknown};
use crate::source::path;
use crate::tree::limits;

pub(super) struct Ignored {
    /// For each name of an ignore file, strongest first: the path and the patterns of each, by folder.
    files: Vec<HashMap<String, (String, Gitignore)>>,
    /// The ignore files that may hide more, by path.
    pub(super) unknown: Vec<(String, Unknown)>,
}

impl Ignored {
    pub(super) fn of(tool: &Tool, repo: &Repo<'_>) -> Self {
        let read = |file: &str| {
            let mut builder = GitignoreBuilder::new(".");
            for line in repo.text(file, limits::SETTINGS)?.unwrap_or_default().text().lines() {
                // The tools skip a line that is no glob, too.
                builder.add_line(None, line).ok();
            }
            let too_large =
                |error| Unknown::at(&file.into(), format!("what it hides is unknown: {error}"));
            builder.build().map_err(too_large)
        };
        let (mut files, mut unknown) = (Vec::new(), Vec::new());
        for name in &tool.ignore_files {
            let mut by_folder = HashMap::new();
            let paths = repo.tree.entries().iter().map(|entry| entry.path.as_str());
            for file in paths.filter(|file| path::file_name(file) == name) {
                match read(file) {
                    Ok(patterns) => {
                        by_folder
                            .insert(path::parent(file).to_owned(), (file.to_owned(), patterns));
                    }
                    Err(cause) => unknown.push((file.to_owned(), cause)),
                }
            }
            files.push(by_folder);
        }
        Self { files, unknown }
    }

    /// The ignore file that hides `file`, or a folder above it.
    pub(super) fn by(&self, file: &str) -> Option<&str> {
        let folders = file.match_indices('/').map(|(at, _)| (&file[..at], true));
        folders.chain([(file, false)]).find_map(|(location, is_folder)| {
            let nearest_first = self.files.iter().flat_map(|files| {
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
