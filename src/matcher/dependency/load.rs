//! Reads manifests from the tree, and looks up what they inherit.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::finding::{Problem, ProblemKind};
use crate::matcher::TreeContext;
use crate::matcher::data::unparsed;
use crate::parse::data::{DataFormat, Node};
use crate::parse::manifest::{self, Dependency, Manifest, ManifestKind};
use crate::source::{RelPath, path};
use crate::tree::{Entry, Found};

/// The workspace files that one scan has parsed, by path.
#[derive(Default)]
pub(super) struct Workspaces(Mutex<HashMap<String, Option<Arc<Node>>>>);

pub(super) struct Loaded {
    pub(super) kind: ManifestKind,
    pub(super) manifest: Manifest,
    /// For each dependency, whether its [`manifest::Supply`] is known.
    pub(super) is_resolved: Vec<bool>,
}

/// Whatever could not be read is recorded as a problem.
pub(super) fn load(
    entry: &Entry,
    tree_context: &TreeContext<'_>,
    workspaces: &Workspaces,
) -> Option<Loaded> {
    let (name, kind) = entry.names().find_map(|name| Some((name, ManifestKind::of(name)?)))?;
    let source = tree_context.source(entry)?;
    let report = |kind, message| tree_context.problem(Problem::at(&entry.path, kind, message));
    let format = DataFormat::of(name).map_or("text", DataFormat::title);
    let parsed = kind.parse(name, source.text());
    let mut manifest = parsed
        .map_err(|error| tree_context.problem(unparsed(format, &error, &source).at(&entry.path)))
        .ok()?;
    if let Some(span) = manifest.unread.first() {
        let line = source.position(span.start).line;
        let message =
            format!("line {line} names no package that can be read; the rest was checked");
        report(ProblemKind::SyntaxError, message);
        manifest.is_complete = false;
    }
    for included in
        manifest.includes.iter().filter(|included| !is_read_anyway(name, included, tree_context))
    {
        let message = format!("`{included}` was not checked: it is no requirements file by name");
        report(ProblemKind::NotFollowed, message);
    }
    let files = manifest::workspace_files(name, &manifest);
    let resolve = |dependency: &mut Dependency| {
        if dependency.inherits.is_none() {
            return true;
        }
        let mut documents = files.iter().filter_map(|file| workspaces.get(file, tree_context));
        match documents
            .find_map(|document| manifest::inherit(kind.ecosystem(), dependency, &document))
        {
            Some(resolved) => *dependency = resolved,
            None => {
                let message = format!(
                    "no workspace defines `{}`, so only that name was checked",
                    dependency.name
                );
                report(ProblemKind::NotFollowed, message);
                return false;
            }
        }
        true
    };
    let is_resolved = manifest.dependencies.iter_mut().map(resolve).collect();
    Some(Loaded { kind, manifest, is_resolved })
}

fn is_read_anyway(from: &RelPath, included: &str, tree_context: &TreeContext<'_>) -> bool {
    path::join(path::parent(from), included).is_some_and(|file| {
        ManifestKind::of(&file).is_some() && tree_context.repo.tree.get(&file).is_some()
    })
}

impl Workspaces {
    /// A workspace file counts whether or not it is in the rule's scope.
    fn get(&self, file: &str, tree_context: &TreeContext<'_>) -> Option<Arc<Node>> {
        let parse = || {
            let Found::Entry(entry) = tree_context.repo.tree.resolve(file) else { return None };
            let source =
                tree_context.repo.tree.source(entry, tree_context.limits.max_file_size).ok()?;
            DataFormat::of(file)?.parse(source.text()).ok()?.pop().map(Arc::new)
        };
        let mut parsed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        parsed.entry(file.to_owned()).or_insert_with(parse).clone()
    }
}
