//! Workspaces: their members, and what those inherit.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;

use super::file::ManifestFile;
use super::settings::unknown;
use crate::parse::manifest::{Dependency, Ecosystem, Manifest, ManifestFormat};
use crate::repo::{Answer, Repo};
use crate::source::{Globs, path};

/// Stands for a member's manifest, since a glob that names a folder would cover all below it.
const MANIFEST: &str = "\u{1}";

/// The folders that one manifest lists as its workspace.
pub(in crate::repo) struct Members {
    root: String,
    globs: Globs,
}

impl Members {
    pub(in crate::repo) fn of(file: &ManifestFile) -> Answer<Self> {
        let glob = |written: &String| {
            let (sign, folder) =
                written.strip_prefix('!').map_or(("", &**written), |rest| ("!", rest));
            Some(format!("{sign}/{}", path::join(folder, MANIFEST)?))
        };
        let globs = Globs::new(file.members.iter().filter_map(glob)).map_err(|error| {
            let cause =
                format!("a member of its workspace is no valid glob: {}. Fix it.", error.kind());
            unknown(&file.path, &cause)
        })?;
        Ok(Self { root: file.folder().to_owned(), globs })
    }

    pub(in crate::repo) fn contains(&self, folder: &str) -> bool {
        path::is_within(folder, &self.root)
            && path::join(&folder[self.root.len()..], MANIFEST)
                .is_some_and(|manifest| self.globs.is_match(&manifest))
    }
}

/// What the manifests of one folder say about it and the folders below.
#[derive(Default)]
pub(crate) struct Layout {
    /// A manifest here names a package or a module.
    pub(crate) is_package: bool,
    /// The files and folders that are declared to be tests, from the root.
    pub(crate) test_paths: Vec<String>,
    workspaces: Vec<Members>,
}

impl Layout {
    /// Whether a workspace here lists `folder`, which need not hold a package.
    pub(crate) fn has_member(&self, folder: &str) -> bool {
        self.workspaces.iter().any(|members| members.contains(folder))
    }
}

#[derive(Default)]
struct Layouts(RwLock<HashMap<String, Answer<Arc<Layout>>>>);

impl Repo<'_> {
    /// Reads only the manifests directly in `folder`.
    pub(crate) fn layout(&self, folder: &str) -> Answer<Arc<Layout>> {
        let layouts = self.memo(Layouts::default);
        if let Some(answer) = layouts.0.read().get(folder) {
            return answer.clone();
        }
        let answer = self.read_layout(folder).map(Arc::new);
        layouts.0.write().entry(folder.to_owned()).or_insert(answer).clone()
    }

    fn read_layout(&self, folder: &str) -> Answer<Layout> {
        let mut layout = Layout::default();
        for file in self.manifests_in(folder, |format| format.workspace_ecosystem().is_some()) {
            let file = file?;
            layout.is_package |= file.name.is_some();
            layout
                .test_paths
                .extend(file.test_paths.iter().filter_map(|test| path::join(folder, test)));
            if !file.members.is_empty() {
                layout.workspaces.push(Members::of(&file)?);
            }
        }
        Ok(layout)
    }

    /// What a `dependency` of the manifest at `path` really is, and the workspace that says so.
    /// `None` when it inherits nothing, or no workspace defines it.
    pub(crate) fn inherited(
        &self,
        path: &str,
        manifest: &Manifest,
        ecosystem: Ecosystem,
        dependency: &Dependency,
    ) -> Answer<Option<(Dependency, Arc<ManifestFile>)>> {
        if dependency.inherits.is_none() {
            return Ok(None);
        }
        let folders: Vec<String> = match &manifest.workspace_folder {
            Some(root) => Vec::from_iter(path::join(path::parent(path), root)),
            None => path::ancestors(path).map(str::to_owned).collect(),
        };
        let wanted = |format: &ManifestFormat| format.workspace_ecosystem() == Some(ecosystem);
        for workspace in folders.iter().flat_map(|folder| self.manifests_in(folder, wanted)) {
            let workspace = workspace?;
            if let Some(resolved) = workspace.inherited(dependency) {
                return Ok(Some((resolved, workspace)));
            }
        }
        Ok(None)
    }
}
