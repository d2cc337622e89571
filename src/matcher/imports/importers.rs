//! Where the imports of each file lead, from the cache while that cannot have changed.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::matcher::{CheckError, File, TreeContext};
use crate::repo::imports::{self, Family, FileId, Resolved, Written};
use crate::repo::{Repo, Witness};
use crate::store::CacheKey;
use crate::tree::Entry;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Importer {
    /// A script's or a notebook's is told by its content.
    pub(super) family: Option<Family>,
    pub(super) resolved: Resolved,
}

/// The files that the rules of this scan have resolved so far.
#[derive(Default)]
struct Known(Mutex<HashMap<FileId, Arc<Importer>>>);

pub(super) struct Importers<'a> {
    tree_context: &'a TreeContext<'a>,
    /// Its watch sees only what look-ups read, such as manifests, and not the importers themselves.
    resolver: Repo<'a>,
    known: Arc<Known>,
    unkept: Mutex<Vec<(CacheKey, Arc<Importer>)>>,
}

impl Importers<'_> {
    pub(super) fn with(tree_context: &TreeContext<'_>, work: impl FnOnce(&Importers<'_>)) {
        let Repo { tree, cache, .. } = tree_context.repo;
        let tree = tree.watched();
        let (resolver, known) = (Repo::new(&tree, cache), tree_context.repo.memo(Known::default));
        let importers = Importers { tree_context, resolver, known, unkept: Mutex::default() };
        work(&importers);
        let unkept = importers.unkept.into_inner();
        if let Some(witness) = unkept.first().and_then(|_| importers.resolver.witness()) {
            unkept.iter().for_each(|(key, importer)| cache.put(*key, &(witness, &**importer)));
        }
    }

    /// Those of `files` that are known already, or that `can_read` accepts.
    pub(super) fn read(
        &self,
        files: &[FileId],
        can_read: &(dyn Fn(FileId) -> bool + Sync),
    ) -> Vec<(FileId, Arc<Importer>)> {
        let read = |&file: &FileId| {
            if let Some(importer) = self.known.0.lock().get(&file) {
                return Some((file, importer.clone()));
            }
            let entry = &self.tree_context.repo.tree.entries()[file];
            let key = self.key(entry);
            let recalled = key.and_then(|key| self.resolver.cache.get::<(Witness, Importer)>(key));
            let importer = match recalled.filter(|(witness, _)| self.resolver.holds(*witness)) {
                Some((_, importer)) => Arc::new(importer),
                None => can_read(file).then(|| self.resolve(entry, key))?,
            };
            self.known.0.lock().insert(file, importer.clone());
            Some((file, importer))
        };
        files.par_iter().filter_map(read).collect()
    }

    fn key(&self, entry: &Entry) -> Option<CacheKey> {
        let TreeContext { shared, .. } = self.tree_context;
        let recipe = [&b"importer"[..], &shared.limits.max_file_size.to_le_bytes()].concat();
        shared.key(&recipe, entry, &shared.repo.tree.mark(entry)?)
    }

    fn resolve(&self, entry: &Entry, key: Option<CacheKey>) -> Arc<Importer> {
        let Some(written) = self.tree_context.fact("imports", entry, written_in) else {
            return Arc::default();
        };
        let importer = Arc::new(written.map_or_else(Importer::default, |(family, written)| {
            let resolved = self.resolver.resolve_imports(family, &entry.path, &written);
            Importer { family: Some(family), resolved }
        }));
        // A file with a syntax error or an allow must be read each time, to say so again.
        if let Some(key) = key.filter(|_| !self.tree_context.has_remarks_on(&entry.path)) {
            self.unkept.lock().push((key, importer.clone()));
        }
        importer
    }
}

/// The imports in all of a file's code, in source order. `None` if its language has no reader.
fn written_in(file: &File) -> Result<Option<(Family, Vec<Written>)>, CheckError> {
    let family = match (file.notebook(), file.host()) {
        (Some((notebook, _)), _) => notebook.kernel.and_then(Family::of_language),
        (None, Some(_)) => Some(Family::JavaScript),
        (None, None) => file.language().and_then(Family::of_language),
    };
    let Some(family) = family else { return Ok(None) };
    let words: &[&str] = match family {
        Family::JavaScript => &["import", "require", "from"],
        Family::Python | Family::Go => &["import"],
        Family::Rust => &["use", "::", "crate", "mod"],
    };
    file.needs_words(words);
    let mut written = Vec::new();
    for &language in file.languages() {
        if Family::of_language(language) == Some(family) {
            let asts = file.asts_in(language)?.into_iter();
            written.extend(asts.flat_map(|ast| imports::read(family, ast, file.source)));
        }
    }
    if file.host().is_some() {
        written.sort_by_key(|import| import.site.span.start);
        for import in &mut written {
            import.site.line = file.saved_line(import.site.span.start);
        }
    }
    Ok(Some((family, written)))
}
