//! One manifest of the tree, read when it is first asked for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::RwLock;

use super::settings::invalid;
use crate::parse::data::DataError;
use crate::parse::manifest::{Manifest, ManifestFormat, Runner, Subject};
use crate::repo::{Answer, Repo};
use crate::source::{RelPath, Source, path, secrets};
use crate::store::CacheKey;
use crate::tree::limits;

pub(crate) struct ManifestFile {
    pub(crate) path: RelPath,
    pub(crate) source: Source,
    manifest: Manifest,
}

impl ManifestFile {
    pub(crate) fn folder(&self) -> &str {
        path::parent(&self.path)
    }
}

impl std::ops::Deref for ManifestFile {
    type Target = Manifest;

    fn deref(&self) -> &Manifest {
        &self.manifest
    }
}

/// The answer for each path that has been asked about.
#[derive(Default)]
struct Loaded(RwLock<HashMap<String, Answer<Option<Arc<ManifestFile>>>>>);

impl Repo<'_> {
    /// `None` when there is no such file, or no manifest has that name.
    pub(crate) fn manifest(&self, path: &str) -> Answer<Option<Arc<ManifestFile>>> {
        let loaded = self.memo(Loaded::default);
        if let Some(answer) = loaded.0.read().get(path) {
            return answer.clone();
        }
        let answer = self.load_manifest(path);
        loaded.0.write().entry(path.to_owned()).or_insert(answer).clone()
    }

    /// The manifest that `runner` reads in this very folder.
    pub(crate) fn manifest_in(
        &self,
        folder: &str,
        runner: Runner,
    ) -> Answer<Option<Arc<ManifestFile>>> {
        self.manifests_in(folder, |format| format.runner == Some(runner)).next().transpose()
    }

    /// The nearest folder above `file` that has a manifest, else the root.
    pub(crate) fn package_of<'p>(&self, file: &'p str) -> &'p str {
        path::ancestors(file).find(|folder| self.is_package_root(folder)).unwrap_or_default()
    }

    /// Whether the folder has a file such as package.json or go.mod. Nothing is read.
    pub(crate) fn is_package_root(&self, folder: &str) -> bool {
        ManifestFormat::file_names(|format| matches!(format.subject, Subject::Package(_)))
            .filter_map(|name| path::join(folder, name))
            .any(|file| self.tree.get(&file).is_some())
    }

    /// What `text` declares as the manifest `path`, recalled by content. Includes are not followed.
    pub(crate) fn parse_manifest(
        &self,
        format: &ManifestFormat,
        path: &str,
        text: &str,
    ) -> Result<Manifest, DataError> {
        // Every run loads the whole cache, so a huge file is better parsed again.
        // A credential, as in a dependency's URL, must not reach the cache.
        let is_cached =
            self.cache.is_on() && text.len() as u64 <= limits::SETTINGS && !secrets::holds(text);
        let key = is_cached.then(|| CacheKey::of(&[b"manifest", path.as_bytes(), text.as_bytes()]));
        if let Some(recalled) = key.and_then(|key| self.cache.get(key)) {
            return Ok(recalled);
        }
        let manifest = format.parse(path, text)?;
        key.inspect(|&key| self.cache.put(key, &manifest));
        Ok(manifest)
    }

    /// Reads each only when the iterator gets there.
    pub(super) fn manifests_in(
        &self,
        folder: &str,
        wanted: impl Fn(&ManifestFormat) -> bool,
    ) -> impl Iterator<Item = Answer<Arc<ManifestFile>>> {
        ManifestFormat::file_names(wanted)
            .filter_map(move |name| self.manifest(&path::join(folder, name)?).transpose())
    }

    fn load_manifest(&self, path: &str) -> Answer<Option<Arc<ManifestFile>>> {
        let Some(format) = ManifestFormat::of(path) else { return Ok(None) };
        let Some((source, mut manifest)) = self.read_as(format, path)? else { return Ok(None) };
        if format.subject == Subject::Commands {
            self.add_included_commands(format, path, &mut manifest)?;
        }
        Ok(Some(Arc::new(ManifestFile { path: path.into(), source, manifest })))
    }

    fn read_as(&self, format: &ManifestFormat, path: &str) -> Answer<Option<(Source, Manifest)>> {
        let Some(source) = self.text(path, limits::CHECKED_FILE)? else { return Ok(None) };
        let parsed = self.parse_manifest(format, path, source.text());
        let manifest = parsed.map_err(|error| invalid(path, format.title(), &error, &source))?;
        Ok(Some((source, manifest)))
    }

    fn add_included_commands(
        &self,
        format: &ManifestFormat,
        path: &str,
        manifest: &mut Manifest,
    ) -> Answer<()> {
        let mut pending = manifest.includes.clone();
        let mut seen = HashSet::from([Some(path.to_owned())]);
        while let Some(written) = pending.pop() {
            let file = path::join(path::parent(path), &written);
            if !seen.insert(file.clone()) {
                continue;
            }
            match file.map_or(Ok(None), |file| self.read_as(format, &file))? {
                Some((_, included)) => {
                    pending.extend(included.includes);
                    manifest.commands.include(included.commands);
                }
                // Its name is computed, or the build makes it.
                None => manifest.commands.is_open = true,
            }
        }
        Ok(())
    }
}
