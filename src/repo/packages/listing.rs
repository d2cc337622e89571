//! All the manifests of a tree. Kept apart, since roles are built on the other questions.

use std::sync::Arc;

use super::file::ManifestFile;
use crate::parse::manifest::{Ecosystem, ManifestFormat, Runner};
use crate::repo::{Answer, Repo};
use crate::source::{RelPath, path};

/// One that cannot be read stays in the list, since it may be the nearest.
pub(super) type Listed<'a> = (&'a RelPath, Answer<Arc<ManifestFile>>);

impl<'a> Repo<'a> {
    /// Every manifest of `runner` outside fixtures and vendored code, sorted by path.
    pub(crate) fn manifests(&self, runner: Runner) -> Vec<Listed<'a>> {
        let names: Vec<_> =
            ManifestFormat::file_names(|format| format.runner == Some(runner)).collect();
        let files = self.tree.entries().iter().map(|entry| &entry.path);
        let own = |file: &str| match self.is_fixture_or_vendored(file)? {
            true => Ok(None),
            false => self.manifest(file),
        };
        files
            .filter(|file| names.contains(&path::file_name(file)))
            .filter_map(|file| Some((file, own(file).transpose()?)))
            .collect()
    }

    /// The readable manifests outside fixtures and vendored code that can list dependencies.
    pub(crate) fn dependency_lists(&self) -> Answer<Vec<(Ecosystem, Arc<ManifestFile>)>> {
        let mut all = Vec::new();
        for file in self.tree.entries().iter().map(|entry| &entry.path) {
            if let Some(ecosystem) =
                ManifestFormat::of(file).and_then(|it| it.dependency_ecosystem())
                && !self.is_fixture_or_vendored(file)?
                && let Ok(Some(manifest)) = self.manifest(file)
            {
                all.push((ecosystem, manifest));
            }
        }
        Ok(all)
    }
}
