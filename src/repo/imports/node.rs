//! Resolves JavaScript and TypeScript imports in a checkout that is neither installed nor built.

use super::files::Files;
use super::model::{FileId, Import, Target, Written};
use super::node_packages::{Package, Workspaces};
use super::tsconfig::Aliases;
use crate::parse::manifest::npm_exports;
use crate::source::path;

const EXTENSIONS: &[&str] =
    &["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs", "d.ts", "json", "vue", "svelte"];
/// The extensions of compiled files, and those of their sources.
const COMPILED: &[(&str, &[&str])] = &[
    (".js", &["ts", "tsx", "js", "jsx", "d.ts"]),
    (".jsx", &["tsx", "jsx"]),
    (".mjs", &["mts", "mjs", "d.mts"]),
    (".cjs", &["cts", "cjs", "d.cts"]),
];
const BUILD_FOLDERS: &[&str] = &["dist", "lib", "build", "out", "esm", "cjs", "types"];

pub(super) fn resolve(
    files: &Files<'_>,
    workspaces: &Workspaces,
    from: &str,
    written: &[Written],
) -> Vec<Import> {
    let importer =
        Importer { files, workspaces, from, aliases: Aliases::of(files, workspaces, from) };
    let resolve = |written: &Written| {
        // Bundlers take options after `?`.
        let name = written.name.split('?').next().unwrap_or_default();
        if name.is_empty() || name.starts_with('/') {
            written.leading_to(Target::Unresolved)
        } else if matches!(name.split('/').next(), Some("." | "..")) {
            written.leading_to(Target::file_or_unresolved(importer.relative(name)))
        } else {
            let package = name.strip_prefix("node:").unwrap_or(name).to_owned();
            Import { packages: vec![package], ..written.leading_to(importer.bare(name)) }
        }
    };
    written.iter().map(resolve).collect()
}

struct Importer<'a> {
    files: &'a Files<'a>,
    workspaces: &'a Workspaces,
    from: &'a str,
    aliases: Aliases,
}

impl Importer<'_> {
    fn relative(&self, name: &str) -> Option<FileId> {
        let location = path::join(path::parent(self.from), name)?;
        if matches!(path::file_name(name), "" | "." | "..") {
            self.folder(&location)
        } else {
            self.module(&location)
        }
    }

    fn bare(&self, name: &str) -> Target {
        let alias = self.aliases.expand(self.files, name);
        let candidates = alias.iter().flat_map(|alias| &alias.1);
        let from_base = self.aliases.base_url.as_ref().and_then(|base| path::join(base, name));
        if let Some(file) =
            candidates.clone().chain(&from_base).find_map(|location| self.module(location))
        {
            return Target::Files(vec![file]);
        }
        if name.starts_with('#') {
            return self.private(name);
        }
        if let Some((package, subpath)) = self.workspaces.find(self.files, self.from, name) {
            return Target::Files(vec![self.entry(&package, subpath)]);
        }
        let is_aliased = alias.as_ref().is_some_and(|alias| alias.0 != "*")
            && !candidates.into_iter().any(|location| location.contains("node_modules/"));
        // No package has such a name, so it is an alias that only a bundler's settings define.
        let is_unknown_alias = name.starts_with("@/") || name.starts_with(['~', '$', '.']);
        if is_aliased || is_unknown_alias { Target::Unresolved } else { Target::Outside }
    }

    /// A `#name` from the `imports` of the nearest package.json.
    fn private(&self, name: &str) -> Target {
        let manifest =
            path::ancestors(self.from).find_map(|folder| self.files.find(folder, "package.json"));
        let Some(package) = manifest.map(|manifest| Package::new(self.files, manifest)) else {
            return Target::Unresolved;
        };
        let targets = self
            .files
            .manifest(package.manifest)
            .map(|manifest| npm_exports::imported(&manifest, name));
        let (local, outside): (Vec<_>, Vec<_>) =
            targets.into_iter().flatten().partition(|target| target.starts_with('.'));
        let candidates: Vec<_> =
            local.iter().filter_map(|target| path::join(&package.folder, target)).collect();
        match self.first_source(&package, &candidates) {
            None if !outside.is_empty() => Target::Outside,
            file => Target::file_or_unresolved(file),
        }
    }

    /// When the entry's source cannot be told, the manifest stands for the package.
    fn entry(&self, package: &Package, subpath: &str) -> FileId {
        let mut candidates = package.entries(self.files, subpath);
        let plain = if subpath.is_empty() { "index" } else { subpath };
        candidates.extend(path::join(&package.folder, plain));
        self.first_source(package, &candidates).unwrap_or(package.manifest)
    }

    fn first_source(&self, package: &Package, candidates: &[String]) -> Option<FileId> {
        let present = candidates.iter().find_map(|location| self.module(location));
        present.or_else(|| {
            candidates.iter().find_map(|location| self.source_of_built(package, location))
        })
    }

    /// `dist/esm/a.js` is built from `src/a.ts`.
    fn source_of_built(&self, package: &Package, built: &str) -> Option<FileId> {
        let config = self
            .files
            .find(&package.folder, "tsconfig.json")
            .and_then(|file| self.files.settings(file));
        let option = |key| path::join("", config.as_deref()?.text_at(&["compilerOptions", key])?);
        let within = built.strip_prefix(&package.folder)?.trim_start_matches('/');
        let mut rest = option("outDir")
            .and_then(|out| within.strip_prefix(&format!("{out}/")))
            .unwrap_or(within);
        while let Some((_, below)) =
            rest.split_once('/').filter(|(top, _)| BUILD_FOLDERS.contains(top))
        {
            rest = below;
        }
        let stem = rest.rsplit_once('.').map_or(rest, |(stem, _)| stem).trim_end_matches(".d");
        let roots = option("rootDir").into_iter().chain(["src".to_owned(), String::new()]);
        roots
            .filter(|_| rest != within)
            .find_map(|root| self.module(&path::join(&package.folder, &format!("{root}/{stem}"))?))
    }

    /// The file that `location` names, with or without an extension, or the entry of that folder.
    fn module(&self, location: &str) -> Option<FileId> {
        self.file(location).or_else(|| self.folder(location))
    }

    fn file(&self, location: &str) -> Option<FileId> {
        let with = |stem: &str, extensions: &[&str]| {
            extensions
                .iter()
                .find_map(|extension| self.files.find("", &format!("{stem}.{extension}")))
        };
        let source =
            COMPILED.iter().find_map(|(end, sources)| with(location.strip_suffix(end)?, sources));
        source.or_else(|| self.files.find("", location)).or_else(|| with(location, EXTENSIONS))
    }

    fn folder(&self, location: &str) -> Option<FileId> {
        let manifest = self.files.find(location, "package.json");
        let entries =
            manifest.map(|manifest| Package::new(self.files, manifest).entries(self.files, ""));
        let mut entries = entries.into_iter().flatten().chain(path::join(location, "index"));
        entries.find_map(|entry| self.file(&entry))
    }
}
