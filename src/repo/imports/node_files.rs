//! The files that a place stands for in JavaScript: with an extension, as a folder's entry, or as
//! the source from which it is built.

use super::model::FileId;
use super::node_packages::Package;
use super::tsconfig::Configs;
use crate::source::path;

const EXTENSIONS: &[&str] =
    &["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs", "d.ts", "json", "vue", "svelte"];
/// The extensions of compiled files, and those of their sources.
const COMPILED: &[(&str, &[&str])] = &[
    (".js", &["ts", "tsx", "js", "jsx", "d.ts"]),
    (".jsx", &["tsx", "ts", "jsx", "js", "d.ts"]),
    (".mjs", &["mts", "mjs", "d.mts"]),
    (".cjs", &["cts", "cjs", "d.cts"]),
];
const BUILD_FOLDERS: &[&str] =
    &["dist", "lib", "build", "out", "esm", "es", "cjs", "commonjs", "types", "dts"];

/// Each answer is empty when nothing is there, and has several files when builds differ.
pub(super) struct Finder<'a> {
    pub(super) configs: Configs<'a>,
    /// What may stand before the extension, such as `.ios`. The plain name is tried after them.
    pub(super) suffixes: Vec<String>,
}

impl Finder<'_> {
    /// The first of `locations` that is there, or else that a tsconfig.json says how to build.
    pub(super) fn first(&self, locations: &[String]) -> Vec<FileId> {
        let present = first(locations.iter().map(|location| self.module(location)));
        or(present, || first(locations.iter().map(|location| self.source_of_output(location))))
    }

    /// What a package gives for `subpath`.
    pub(super) fn entry(&self, package: &Package, subpath: &str) -> Vec<FileId> {
        let files = self.configs.files;
        let exports = package.exports(files, subpath);
        let mut entries = package.entries(files, subpath);
        entries.extend(path::join(
            &package.folder,
            if subpath.is_empty() { "index" } else { subpath },
        ));
        let present = or(self.each(&exports, |location| self.module(location)), || {
            first(entries.iter().map(|location| self.module(location)))
        });
        let built = |location: &str| self.source_of_built(package, location);
        or(or(present, || self.each(&exports, built)), || {
            first(entries.iter().map(|location| built(location)))
        })
    }

    /// What a package gives for one name under any of its conditions.
    pub(super) fn conditional(&self, package: &Package, locations: &[String]) -> Vec<FileId> {
        or(self.each(locations, |location| self.module(location)), || {
            self.each(locations, |location| self.source_of_built(package, location))
        })
    }

    fn each(&self, locations: &[String], find: impl Fn(&str) -> Vec<FileId>) -> Vec<FileId> {
        let mut found = distinct(locations.iter().flat_map(|location| find(location)));
        // A declaration only describes the code.
        let is_code = |&file: &FileId| !is_declaration(self.configs.files.path(file));
        if found.iter().any(is_code) {
            found.retain(is_code);
        }
        found
    }

    /// The source of a file in the `outDir` or `declarationDir` of the settings around it.
    fn source_of_output(&self, built: &str) -> Vec<FileId> {
        let Some(config) = self.configs.around(built).next() else { return Vec::new() };
        let mut outputs =
            ["outDir", "declarationDir"].into_iter().flat_map(|key| config.folder_of(key));
        let Some(output) = outputs.find(|out| !out.is_empty() && path::is_within(built, out))
        else {
            return Vec::new();
        };
        self.source_below(&config.source_roots(), &built[output.len()..])
    }

    /// `dist/esm/a.js` is built from `src/a.ts`, whichever tool does it.
    fn source_of_built(&self, package: &Package, built: &str) -> Vec<FileId> {
        or(self.source_of_output(built), || {
            let config = self.configs.around(built).next();
            let output = config.as_ref().and_then(|config| config.folder_of("outDir"));
            let within = built.strip_prefix(&package.folder).unwrap_or_default();
            let within = within.trim_start_matches('/');
            let below_output = output.and_then(|out| built.strip_prefix(&format!("{out}/")));
            let mut rest = below_output.unwrap_or(within);
            while let Some((_, below)) =
                rest.split_once('/').filter(|(top, _)| BUILD_FOLDERS.contains(top))
            {
                rest = below;
            }
            if rest == within {
                return Vec::new();
            }
            let declared = config.and_then(|config| config.folder_of("rootDir"));
            let declared = declared.filter(|root| path::is_within(root, &package.folder));
            let manifest = self.configs.files.manifest(package.manifest);
            let mut tools = manifest.iter().flat_map(|manifest| &manifest.dependencies);
            let library = tools.any(|tool| tool.name == "@sveltejs/package").then_some("src/lib");
            let usual = library.into_iter().chain(["src", ""]);
            let usual = usual.filter_map(|root| path::join(&package.folder, root));
            self.source_below(&Vec::from_iter(declared.into_iter().chain(usual)), rest)
        })
    }

    fn source_below(&self, roots: &[String], built: &str) -> Vec<FileId> {
        let stem = match built.rsplit_once('.') {
            Some((stem, extension)) if EXTENSIONS.contains(&extension) => stem,
            _ => built,
        };
        let stem = stem.trim_end_matches(".d");
        let locations = roots.iter().filter_map(|root| path::join(root, stem));
        first(locations.map(|location| self.module(&location)))
    }

    /// The file that `location` names, with or without an extension, or the entry of that folder.
    pub(super) fn module(&self, location: &str) -> Vec<FileId> {
        or(self.variants(location), || self.folder(location))
    }

    pub(super) fn folder(&self, location: &str) -> Vec<FileId> {
        let files = self.configs.files;
        let package = files.find(location, "package.json").map(|file| Package::new(files, file));
        let entries = package.iter().flat_map(|package| {
            package.exports(files, "").into_iter().chain(package.entries(files, ""))
        });
        first(entries.chain(path::join(location, "index")).map(|entry| self.variants(&entry)))
    }

    fn variants(&self, location: &str) -> Vec<FileId> {
        let suffixes = self.suffixes.iter().map(String::as_str).chain([""]);
        distinct(suffixes.filter_map(|suffix| self.file(location, suffix)))
    }

    fn file(&self, location: &str, suffix: &str) -> Option<FileId> {
        let files = self.configs.files;
        let with = |stem: &str, extensions: &[&str]| {
            let mut names = extensions.iter().map(|end| format!("{stem}{suffix}.{end}"));
            names.find_map(|name| files.find("", &name))
        };
        let source =
            COMPILED.iter().find_map(|(end, sources)| with(location.strip_suffix(end)?, sources));
        let exact = || match location.rsplit_once('.') {
            _ if suffix.is_empty() => files.find("", location),
            Some((stem, extension)) if !extension.contains('/') => with(stem, &[extension]),
            _ => None,
        };
        source.or_else(exact).or_else(|| with(location, EXTENSIONS))
    }
}

fn is_declaration(file: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"].iter().any(|end| file.ends_with(end))
}

fn distinct(files: impl Iterator<Item = FileId>) -> Vec<FileId> {
    let mut seen = std::collections::BTreeSet::new();
    files.filter(|&file| seen.insert(file)).collect()
}

fn first(mut answers: impl Iterator<Item = Vec<FileId>>) -> Vec<FileId> {
    answers.find(|files| !files.is_empty()).unwrap_or_default()
}

pub(super) fn or(files: Vec<FileId>, other: impl FnOnce() -> Vec<FileId>) -> Vec<FileId> {
    if files.is_empty() { other() } else { files }
}
