//! The `paths` and `baseUrl` that apply to a file, after `extends` and `references`.

use super::files::Files;
use super::model::FileId;
use super::node_packages::Workspaces;
use crate::parse::manifest::npm_exports;
use crate::repo::Unknown;
use crate::source::path;

/// Bounds the work on settings that extend each other in a loop.
const MAX_CONFIGS: usize = 32;

#[derive(Default)]
pub(super) struct Aliases {
    pub(super) base_url: Option<String>,
    /// The settings file that holds `paths`.
    paths: Option<FileId>,
    /// What `${configDir}` stands for.
    folder: String,
}

impl Aliases {
    pub(super) fn of(files: &Files<'_>, workspaces: &Workspaces, from: &str) -> Self {
        let nearest = path::ancestors(from).find_map(|folder| {
            files.find(folder, "tsconfig.json").or_else(|| files.find(folder, "jsconfig.json"))
        });
        let Some(config) = nearest else { return Self::default() };
        // A file that only lists references leaves the settings to those beside it.
        let folder = path::parent(files.path(config));
        let document = files.settings(config);
        let references = document.iter().filter_map(|document| document.get("references"));
        let beside = references
            .flat_map(|list| list.items())
            .filter_map(|reference| files.find(folder, reference.get("path")?.as_str()?))
            .filter(|&other| path::parent(files.path(other)) == folder);
        std::iter::once(config)
            .chain(beside)
            .map(|config| Self::read(files, workspaces, config))
            .find(|aliases| aliases.paths.is_some() || aliases.base_url.is_some())
            .unwrap_or_default()
    }

    fn read(files: &Files<'_>, workspaces: &Workspaces, config: FileId) -> Self {
        let folder = path::parent(files.path(config)).to_owned();
        let mut aliases = Self { folder, ..Self::default() };
        // A file overrides its bases, and a later base an earlier one.
        let mut pending = vec![config];
        for _ in 0..MAX_CONFIGS {
            let Some(config) = pending.pop() else { break };
            let Some(document) = files.settings(config) else { continue };
            let option = |key| document.at(&["compilerOptions", key]);
            let folder = path::parent(files.path(config));
            if aliases.base_url.is_none() {
                aliases.base_url =
                    option("baseUrl").and_then(|url| aliases.join(folder, url.as_str()?));
            }
            aliases.paths = aliases.paths.or(option("paths").map(|_| config));
            let bases = document.texts_at(&["extends"]);
            pending.extend(bases.filter_map(|base| find_base(files, workspaces, config, base)));
        }
        aliases
    }

    fn join(&self, folder: &str, written: &str) -> Option<String> {
        match written.strip_prefix("${configDir}") {
            Some(rest) => path::join(&self.folder, rest),
            None => path::join(folder, written),
        }
    }

    /// The best key of `paths` for `name`, and the paths that it gives.
    pub(super) fn expand(&self, files: &Files<'_>, name: &str) -> Option<(String, Vec<String>)> {
        let config = self.paths?;
        let document = files.settings(config)?;
        let (member, star) =
            npm_exports::best_key(document.at(&["compilerOptions", "paths"])?, name)?;
        let base = self.base_url.as_deref().unwrap_or_else(|| path::parent(files.path(config)));
        let candidates = member.node.texts_at(&[]);
        let candidates =
            candidates.filter_map(|location| self.join(base, &location.replacen('*', star, 1)));
        Some((member.key.clone(), candidates.collect()))
    }
}

/// A base in a package that is not in the tree is skipped: it cannot know this tree's folders.
fn find_base(
    files: &Files<'_>,
    workspaces: &Workspaces,
    config: FileId,
    base: &str,
) -> Option<FileId> {
    let from = files.path(config);
    let is_relative = base.starts_with('.') && !base.contains("node_modules/");
    let candidates = if is_relative {
        path::join(path::parent(from), base).into_iter().collect()
    } else {
        let (package, subpath) = workspaces.find(files, from, base)?;
        let mut candidates = package.entries(files, subpath);
        candidates.extend(path::join(&package.folder, subpath));
        candidates
    };
    let spellings =
        |location: &String| ["", ".json", "/tsconfig.json"].map(|end| format!("{location}{end}"));
    let found =
        candidates.iter().flat_map(spellings).find_map(|location| files.find("", &location));
    if found.is_none() && is_relative {
        let cause = format!(
            "what depends on it was not checked: it extends `{base}`, which is not among the files. Add that file, or correct the path."
        );
        files.note(Unknown::at(&from.into(), cause));
    }
    found
}
