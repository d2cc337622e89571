//! Gets a manifest from the repository, with what it inherits, and names what could not be checked.

use crate::finding::{Problem, ProblemKind};
use crate::matcher::TreeContext;
use crate::matcher::data::unparsed;
use crate::parse::manifest::{Dependency, Ecosystem, Manifest, ManifestFormat};
use crate::source::{RelPath, path};
use crate::tree::Entry;

pub(super) struct Loaded {
    pub(super) ecosystem: Ecosystem,
    pub(super) manifest: Manifest,
    /// For each dependency, whether its supply is known.
    pub(super) is_resolved: Vec<bool>,
}

/// The ecosystem of the dependencies that a file of this name lists.
pub(super) fn ecosystem_of(file: &str) -> Option<Ecosystem> {
    ManifestFormat::of(file)?.dependency_ecosystem()
}

/// Whatever could not be read is recorded as a problem.
pub(super) fn load(entry: &Entry, tree_context: &TreeContext<'_>) -> Option<Loaded> {
    let (name, ecosystem) = entry.names().find_map(|name| Some((name, ecosystem_of(name)?)))?;
    let (format, repo) = (ManifestFormat::of(name)?, &tree_context.repo);
    // Here the manifest is the file under check, so the scan's limits apply and a failure is its own.
    let source = tree_context.source(entry)?;
    let report = |kind, message| tree_context.problem(Problem::at(&entry.path, kind, message));
    let mut manifest = repo
        .parse_manifest(format, name, source.text())
        .map_err(|error| {
            tree_context.problem(unparsed(format.title(), &error, &source).at(&entry.path))
        })
        .ok()?;
    if let Some(span) = manifest.unread.first() {
        let line = source.position(span.start).line;
        let message =
            format!("line {line} names no package that can be read; the rest was checked");
        report(ProblemKind::SyntaxError, message);
        manifest.is_complete = false;
    }
    for included in &manifest.includes {
        if !is_read_anyway(name, included, tree_context) {
            let message =
                format!("`{included}` was not checked: it is no requirements file by name");
            report(ProblemKind::NotFollowed, message);
        }
    }
    let mut dependencies = std::mem::take(&mut manifest.dependencies);
    let resolve = |dependency: &mut Dependency| {
        if dependency.inherits.is_none() {
            return true;
        }
        match tree_context.known(repo.inherited(name, &manifest, ecosystem, dependency)) {
            Some(Some((resolved, _))) => {
                *dependency = resolved;
                return true;
            }
            Some(None) => report(
                ProblemKind::NotFollowed,
                format!(
                    "no workspace defines `{}`, so only that name was checked",
                    dependency.name
                ),
            ),
            None => {}
        }
        false
    };
    let is_resolved = dependencies.iter_mut().map(resolve).collect();
    manifest.dependencies = dependencies;
    Some(Loaded { ecosystem, manifest, is_resolved })
}

fn is_read_anyway(from: &RelPath, included: &str, tree_context: &TreeContext<'_>) -> bool {
    path::join(path::parent(from), included).is_some_and(|file| {
        ecosystem_of(&file).is_some() && tree_context.repo.tree.get(&file).is_some()
    })
}
