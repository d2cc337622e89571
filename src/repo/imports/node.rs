//! Resolves JavaScript and TypeScript imports in a checkout that is neither installed nor built.

use std::cell::OnceCell;
use std::sync::Arc;

use lazy_regex::{regex_captures, regex_is_match};

use super::files::Files;
use super::model::{
    Cause, Family, FileId, Import, Lead, Outline, PLATFORMS, Places, Target, Written,
};
use super::node_files::{Finder, or};
use super::node_frameworks::{FRAMEWORKS, Framework};
use super::node_packages::{Package, Workspaces, split_name};
use super::tsconfig::{Configs, SharedConfig};
use super::{node_bundlers, node_import_map};
use crate::parse::manifest::{Dependency, Ecosystem, npm_exports};
use crate::repo::packages::ManifestFile;
use crate::source::path;
use crate::source::words::is_listed;

pub(super) const BUILT_IN: &str = include_str!("node_builtins.txt");
/// Stands for the computed part of a name.
const HOLE: &str = "\u{1}";

pub(super) fn resolve(
    files: &Files<'_>,
    workspaces: &Workspaces,
    from: &str,
    written: &[Written],
) -> Vec<Import> {
    let importer = Importer::new(Configs { files, workspaces }, from);
    written.iter().map(|written| importer.resolve(written)).collect()
}

struct Importer<'a> {
    files: &'a Files<'a>,
    from: &'a str,
    finder: Finder<'a>,
    configs: Vec<SharedConfig>,
    further_config: OnceCell<Option<SharedConfig>>,
    /// The nearest one.
    package: Option<Package>,
    /// Each package.json around the file, the nearest first.
    manifests: Vec<Arc<ManifestFile>>,
    frameworks: Vec<&'static Framework>,
}

impl<'a> Importer<'a> {
    fn new(configs: Configs<'a>, from: &'a str) -> Self {
        let files = configs.files;
        let around = path::ancestors(from).filter_map(|folder| files.find(folder, "package.json"));
        let around: Vec<_> = around.collect();
        let mut importer = Self {
            files,
            from,
            finder: Finder { configs, suffixes: Vec::new() },
            configs: configs.of(from),
            further_config: OnceCell::new(),
            package: around.first().map(|&manifest| Package::new(files, manifest)),
            manifests: around.iter().filter_map(|&manifest| files.manifest(manifest)).collect(),
            frameworks: Vec::new(),
        };
        importer.frameworks =
            FRAMEWORKS.iter().filter(|known| importer.declared(known.package).is_some()).collect();
        importer.finder.suffixes = importer.suffixes();
        importer
    }

    fn suffixes(&self) -> Vec<String> {
        let mut listed = self.configs.iter().map(|config| config.module_suffixes());
        let mut suffixes = listed.find(|suffixes| !suffixes.is_empty()).unwrap_or_default();
        if self.frameworks.iter().any(|framework| framework.has_platforms) {
            suffixes.extend(PLATFORMS.iter().map(|platform| format!(".{platform}")));
        }
        // One platform's file is never built with another's.
        let stem = self.from.rsplit_once('.').map_or(self.from, |(stem, _)| stem);
        let is_own = |suffix: &&String| !suffix.is_empty() && stem.ends_with(*suffix);
        if let Some(own) = suffixes.iter().find(is_own).cloned() {
            let is_shared = |suffix: &str| match own.as_str() {
                ".native" => suffix != ".web",
                ".web" => false,
                _ => suffix == ".native",
            };
            suffixes.retain(|suffix| *suffix == own || is_shared(suffix));
        }
        suffixes
    }

    fn declared(&self, key: &str) -> Option<(&ManifestFile, &Dependency)> {
        self.manifests.iter().find_map(|manifest| {
            Some((&**manifest, manifest.dependencies.iter().find(|listed| listed.key == key)?))
        })
    }

    fn resolve(&self, written: &Written) -> Import {
        if let Some(outline) = &written.outline {
            return self.computed(written, outline);
        }
        // Bundlers take loaders before `!`, and options after `?`.
        let name = written.name.rsplit('!').next().filter(|name| !name.is_empty());
        let name = name.unwrap_or(&written.name).split('?').next().unwrap_or_default();
        if name.is_empty() {
            return written.leading_to(Target::Unresolved);
        }
        if is_relative(name) {
            return written.with(self.relative(name));
        }
        let mut packages = Vec::from_iter((!name.starts_with('/')).then(|| package_name(name)));
        let lead = self.bare(name, &mut packages);
        packages.dedup();
        Import { packages, ..written.with(lead) }
    }

    fn relative(&self, name: &str) -> Lead {
        let Some(location) = path::join(path::parent(self.from), name) else {
            return Target::Unresolved.into();
        };
        let found = if matches!(path::file_name(name), "" | "." | "..") {
            self.finder.folder(&location)
        } else {
            self.finder.module(&location)
        };
        if !found.is_empty() {
            return Target::Files(found).into();
        }
        let twins = self.configs.iter().flat_map(|config| config.twins(&location));
        let locations: Vec<_> = twins.chain([location.clone()]).collect();
        match self.finder.first(&locations) {
            found if !found.is_empty() => Target::Files(found).into(),
            _ if self.is_provided(name) => Target::Outside.into(),
            _ => missing(&[location]),
        }
    }

    /// Adds to `packages` the names of other packages for which `name` stands.
    fn bare(&self, name: &str, packages: &mut Vec<String>) -> Lead {
        let mut alias = None;
        for config in &self.configs {
            if let Some(found) = self.by_config(config, name, &mut alias) {
                return Target::Files(found).into();
            }
        }
        let installed = alias.iter().flatten().filter_map(|one| one.rsplit_once("node_modules/"));
        let installed: Vec<_> = installed.map(|(_, package)| package.to_owned()).collect();
        if !installed.is_empty() {
            return self.first_package(&installed, packages);
        }
        if let Some((folder, target)) = node_import_map::expand(self.files, self.from, name) {
            return match path::join(folder, &target).filter(|_| is_relative(&target)) {
                Some(location) => self.found_or_missing(&[location]),
                None => self.first_package(&[target], packages),
            };
        }
        if let Some(lead) = self.private(name, packages) {
            return lead;
        }
        let implied = self.finder.first(&self.implied(name));
        if !implied.is_empty() {
            return Target::Files(implied).into();
        }
        if let Some(lead) = self.package(name, packages) {
            return lead;
        }
        let further = self.further_config.get_or_init(|| self.finder.configs.further(self.from));
        match further.as_ref().and_then(|config| self.by_config(config, name, &mut alias)) {
            Some(found) => Target::Files(found).into(),
            None => alias.map_or_else(|| self.unknown(name), |locations| missing(&locations)),
        }
    }

    /// Leaves in `alias` where the first key of `paths` that is meant for `name` points.
    fn by_config(
        &self,
        config: &SharedConfig,
        name: &str,
        alias: &mut Option<Vec<String>>,
    ) -> Option<Vec<FileId>> {
        let (key, locations) = config.expand(name).unwrap_or(("*", Vec::new()));
        let found = or(self.finder.first(&locations), || {
            let base = config.folder_of("baseUrl").filter(|_| !name.starts_with('/'));
            let location = base.and_then(|base| path::join(&base, name));
            location.map(|location| self.finder.module(&location)).unwrap_or_default()
        });
        if key != "*" {
            alias.get_or_insert(locations);
        }
        Some(found).filter(|found| !found.is_empty())
    }

    /// Where frameworks look for `name`, and dev servers for one that starts with `/`.
    fn implied(&self, name: &str) -> Vec<String> {
        let folder = self.package.as_ref().map_or("", |package| &package.folder);
        let served = name.strip_prefix('/').into_iter().flat_map(|rest| {
            [path::join(folder, rest), path::join(folder, &format!("public/{rest}"))]
        });
        let aliased = self.frameworks.iter().flat_map(|framework| framework.expand(folder, name));
        served.flatten().chain(aliased).collect()
    }

    fn is_provided(&self, name: &str) -> bool {
        self.frameworks.iter().any(|framework| framework.provides(name))
    }

    /// A `#name` from the `imports` of the nearest package.json.
    fn private(&self, name: &str, packages: &mut Vec<String>) -> Option<Lead> {
        let package = self.package.as_ref().filter(|_| name.starts_with('#'))?;
        let targets = npm_exports::imported(&*self.files.manifest(package.manifest)?, name);
        let (local, others): (Vec<_>, Vec<_>) =
            targets.into_iter().partition(|target| target.starts_with('.'));
        let locations: Vec<_> =
            local.iter().filter_map(|target| path::join(&package.folder, target)).collect();
        let other = (!others.is_empty()).then(|| self.first_package(&others, packages));
        let mut found = self.finder.conditional(package, &locations);
        if found.is_empty() {
            return other.or_else(|| (!locations.is_empty()).then(|| missing(&locations)));
        }
        if let Some(Lead { target: Target::Files(more), .. }) = other {
            found.extend(more);
        }
        Some(Target::Files(found).into())
    }

    /// Of packages that a name stands for, the first that is in the tree.
    fn first_package(&self, names: &[String], packages: &mut Vec<String>) -> Lead {
        packages.extend(names.iter().map(|name| package_name(name)));
        let leads: Vec<_> = names.iter().filter_map(|name| self.package(name, packages)).collect();
        let own = leads.into_iter().find(|lead| lead.target != Target::Outside);
        own.unwrap_or_else(|| Target::Outside.into())
    }

    /// `None` unless `name` is known to be in a package, of the tree or not.
    fn package(&self, name: &str, packages: &mut Vec<String>) -> Option<Lead> {
        let workspaces = self.finder.configs.workspaces;
        if let Some((package, subpath)) = workspaces.find(self.files, self.from, name) {
            let found = self.finder.entry(&package, subpath);
            if !found.is_empty() {
                return Some(Target::Files(found).into());
            }
            // When the entry's source cannot be told, the manifest stands for the package.
            let places = Places::starting(&package.folder, "/", "");
            return Some(Lead::doubted(
                Target::Files(vec![package.manifest]),
                Cause::Entry,
                places,
            ));
        }
        let (key, subpath) = split_name(name);
        if let Some((manifest, listed)) = self.declared(key) {
            let inherited =
                self.files.repo.inherited(&manifest.path, manifest, Ecosystem::Npm, listed);
            let inherited = self.files.known(inherited).flatten();
            let real = inherited.as_ref().map_or(&listed.name, |(real, _)| &real.name);
            packages.extend((real != key).then(|| format!("{real}{subpath}")));
            return Some(Target::Outside.into());
        }
        let types = format!("@types/{}", key.trim_start_matches('@').replace('/', "__"));
        let is_known = is_listed(BUILT_IN, key)
            || regex_is_match!(r"^([a-z][\w+.-]*:|//)", name)
            || self.declared(&types).is_some()
            || self.is_provided(name);
        is_known.then(|| Target::Outside.into())
    }

    /// An undeclared package, or an alias that only a bundler's settings define. An alias replaces
    /// the start of a name, so the rest still tells where it can lead.
    fn unknown(&self, name: &str) -> Lead {
        let (head, tail) = name.trim_start_matches('/').split_once('/').unwrap_or((name, ""));
        let is_no_package = name.starts_with(['~', '$', '.', '#', '/'])
            || head == "@"
            || name.starts_with('@') && tail.is_empty();
        let mention =
            |name, is_start| node_bundlers::mention(self.files, self.from, name, is_start);
        let places = if tail.is_empty() && name.starts_with('/') {
            Places::Ending(name.trim_start_matches('/').to_owned())
        } else if tail.is_empty() && is_no_package || mention(name, false) {
            Places::starting("", "", "")
        } else if is_no_package || tail.contains('/') || !tail.is_empty() && mention(head, true) {
            Places::Ending(tail.trim_start_matches("../").trim_end_matches('/').to_owned())
        } else {
            Places::Ending(name.trim_start_matches('@').to_owned())
        };
        let target = if is_no_package { Target::Unresolved } else { Target::Outside };
        Lead::doubted(target, Cause::Unknown, places)
    }

    fn found_or_missing(&self, locations: &[String]) -> Lead {
        match self.finder.first(locations) {
            found if found.is_empty() => missing(locations),
            found => Target::Files(found).into(),
        }
    }

    fn computed(&self, written: &Written, Outline { start, end }: &Outline) -> Import {
        let name = format!("{start}{HOLE}");
        let location = if is_relative(&name) {
            path::join(path::parent(self.from), &name)
        } else {
            let expanded = self.configs.iter().filter_map(|config| config.expand(&name));
            let mut aliased = expanded.filter(|alias| alias.0 != "*").flat_map(|alias| alias.1);
            aliased.next().or_else(|| self.implied(&name).into_iter().next())
        };
        let folder = path::parent(start);
        let mut packages = Vec::from_iter((!folder.is_empty()).then(|| package_name(folder)));
        let is_in_package = location.is_none()
            && !start.starts_with("file:")
            && (start.contains(':') || !split_name(start).1.is_empty())
            && self
                .package(if start.contains(':') { start } else { folder }, &mut packages)
                .is_some_and(|lead| lead.target == Target::Outside);
        if is_in_package {
            return Import {
                name: folder.to_owned(),
                packages,
                ..written.leading_to(Target::Outside)
            };
        }
        let known = location.as_deref().and_then(|location| location.split(HOLE).next());
        let places = Places::starting("", known.unwrap_or_default(), end);
        written.with(Lead::doubted(Target::Unresolved, Cause::Computed, places))
    }
}

fn is_relative(name: &str) -> bool {
    matches!(name.split('/').next(), Some("." | ".."))
}

/// The name without `node:`, and without the registry and the version that Deno writes into one.
fn package_name(name: &str) -> String {
    match regex_captures!(r"^(?:npm|jsr):/?((?:@[^/]+/)?[^/@]+)(?:@[^/]*)?(.*)$", name) {
        Some((_, package, subpath)) => format!("{package}{subpath}"),
        None => name.strip_prefix("node:").unwrap_or(name).to_owned(),
    }
}

fn missing(locations: &[String]) -> Lead {
    Lead::missing(locations.iter().map(|location| match Family::of(location) {
        Some(_) => location.clone(),
        None => format!("{location}.ts"),
    }))
}
