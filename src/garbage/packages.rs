//! What ships together, and what ships apart.

use std::sync::Arc;

use lazy_regex::regex_is_match;

use super::survey::Survey;
use crate::parse::manifest::{Ecosystem, Purpose};
use crate::repo::imports::{Family, FileId, PLATFORMS};
use crate::repo::packages::ManifestFile;
use crate::repo::paths;
use crate::source::path;
use crate::source::words::is_among;

const SYSTEMS: &str = "linux darwin macos mac windows win win32 unix posix freebsd openbsd netbsd \
    solaris plan9 aix wasm wasip1 js amd64 arm64 arm 386 x86 x86_64 aarch64 browser deno";

/// A package, a skill, or one version of an interface. Its files can import each other.
pub(super) struct Unit {
    pub(super) folder: String,
    /// That of the package which it is, or is part of.
    pub(super) manifest: Option<Arc<ManifestFile>>,
    /// Empty unless other packages can depend on it.
    pub(super) name: String,
    pub(super) dependencies: Vec<String>,
}

impl Unit {
    pub(super) fn can_import(&self, other: &Self) -> bool {
        self.folder == other.folder || self.dependencies.binary_search(&other.name).is_ok()
    }
}

impl Survey<'_> {
    pub(super) fn has_file(&self, folder: &str, name: &str) -> bool {
        path::join(folder, name).is_some_and(|file| self.repo().tree.get(&file).is_some())
    }

    pub(super) fn unit(&self, file: FileId) -> Arc<Unit> {
        self.unit_of(self.folder(file), self.family(file).unwrap_or(Family::JavaScript))
    }

    fn unit_of(&self, folder: &str, family: Family) -> Arc<Unit> {
        let (name, ecosystem) = match family {
            Family::JavaScript => ("package.json", Ecosystem::Npm),
            Family::Python => ("pyproject.toml", Ecosystem::Python),
            Family::Go => ("go.mod", Ecosystem::Go),
            Family::Rust => ("Cargo.toml", Ecosystem::Cargo),
        };
        let apart = |manifest| {
            Arc::new(Unit {
                folder: folder.to_owned(),
                manifest,
                name: String::new(),
                dependencies: Vec::new(),
            })
        };
        self.memo((folder.to_owned(), family), || {
            let manifest = path::join(folder, name).map(|file| self.repo().manifest(&file));
            let Some(manifest) = self.context.known(manifest.unwrap_or(Ok(None))) else {
                return apart(None);
            };
            if let Some(manifest) =
                manifest.filter(|it| it.name.is_some() || !it.dependencies.is_empty())
            {
                let needed = manifest
                    .dependencies
                    .iter()
                    .filter(|it| matches!(it.purpose, Purpose::Runtime | Purpose::Peer));
                let mut dependencies: Vec<_> =
                    needed.map(|it| ecosystem.normalise(&it.name)).collect();
                dependencies.sort_unstable();
                let name = ecosystem.normalise(manifest.name.as_deref().unwrap_or_default());
                return Arc::new(Unit {
                    folder: folder.to_owned(),
                    manifest: Some(manifest),
                    name,
                    dependencies,
                });
            }
            let marks: &[&str] = match family {
                Family::JavaScript => &["SKILL.md", "deno.json"],
                Family::Python => &["SKILL.md", "setup.py", "requirements.txt"],
                Family::Go | Family::Rust => &["SKILL.md"],
            };
            if folder.is_empty() || marks.iter().any(|mark| self.has_file(folder, mark)) {
                return apart(None);
            }
            let outer = self.unit_of(path::parent(folder), family);
            let name = path::file_name(folder);
            let is_version = |name: &str| regex_is_match!(r"\Av[0-9]", name);
            let has_other_version = || {
                paths::children(self.repo().tree, path::parent(folder))
                    .any(|it| it != name && is_version(it))
            };
            match name.starts_with('.')
                || name == "scripts"
                || is_version(name) && has_other_version()
            {
                true => apart(outer.manifest.clone()),
                false => outer,
            }
        })
    }

    /// Whether the file is for one of several platforms or builds.
    pub(super) fn is_variant(&self, file: FileId) -> bool {
        let stem = path::file_name(self.path(file)).rsplit_once('.').map_or("", |(stem, _)| stem);
        let last = stem.rsplit(['.', '_', '-']).next().unwrap_or_default();
        let folder = path::file_name(self.folder(file));
        self.outline(file).is_conditional
            || is_among(SYSTEMS, last)
            || stem.contains('.') && PLATFORMS.contains(&last)
            || self.family(file) == Some(Family::Rust)
                && (is_among(SYSTEMS, folder) || self.is_behind_cfg(file))
    }

    /// Whether the `mod` line of a Rust module, or of one above it, has a condition.
    fn is_behind_cfg(&self, file: FileId) -> bool {
        #[derive(Clone)]
        struct IsBehindCfg(bool);
        let own = self.path(file).trim_end_matches(".rs");
        let declarations =
            lazy_regex::regex!(r"#\[cfg\([^;{}]*\]\s*(?:pub(?:\([\w :]+\))?\s+)?mod (\w+);");
        let is_conditional = |module: &str| {
            let folder = path::parent(module);
            let parents =
                ["/mod.rs", "/lib.rs", "/main.rs", ".rs"].map(|end| format!("{folder}{end}"));
            parents.iter().filter_map(|it| self.repo().tree.get(it)).any(|parent| {
                let source = self.source(self.repo().file_id(parent));
                declarations
                    .captures_iter(source.text())
                    .any(|it| it[1] == *path::file_name(module))
            })
        };
        let find = || [own].into_iter().chain(path::ancestors(own)).any(is_conditional);
        self.memo(file, || IsBehindCfg(find())).0
    }

    /// Whether the file is a JavaScript or Python program that nothing imports.
    pub(super) fn is_script(&self, file: FileId) -> bool {
        self.outline(file).is_program && !self.is_imported(file)
    }

    /// Whether the file is a script that is meant to run by itself.
    pub(super) fn stands_alone(&self, file: FileId) -> bool {
        match self.family(file) {
            Some(Family::Rust) => path::file_name(self.path(file)) == "build.rs",
            Some(Family::Go) | None => false,
            _ => {
                let is_script = self.outline(file).is_program
                    || self.family(file) == Some(Family::Python)
                        && !self.has_file(self.folder(file), "__init__.py");
                is_script && self.imported_files(file).is_empty() && !self.is_imported(file)
            }
        }
    }

    /// Whether a registry's tool has copied the file in, as shadcn's does.
    pub(super) fn is_from_registry(&self, file: FileId) -> bool {
        let is_listed = |above: &str| {
            let Some(settings) = path::join(above, "components.json") else { return false };
            let text = self.repo().tree.text_of(&settings, crate::tree::limits::SETTINGS);
            let alias = lazy_regex::regex_captures!(r#""ui"\s*:\s*"[^"/]*/([^"]+)""#, text.text());
            let folder = alias.map_or("ui", |(_, folder)| folder);
            !text.text().is_empty()
                && path::ancestors(self.path(file)).any(|it| path::ends_with(it, folder))
        };
        self.family(file) == Some(Family::JavaScript)
            && path::ancestors(self.path(file)).any(is_listed)
    }
}
