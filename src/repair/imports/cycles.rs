//! Whether a new import would make a module load itself.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::context::{Context, Refusable};
use crate::repo::imports::{Family, FileId, Target};
use crate::source::path;

/// That a file is to load others. Rust has none: the modules of a crate may use each other, and
/// Cargo refuses a cycle of crates before any `use` could close it.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Load {
    pub(super) from: FileId,
    pub(super) to: Vec<FileId>,
    pub(super) family: Family,
}

/// What some files load, at once or through others. Go's packages count by their folders.
struct Reach {
    files: HashSet<FileId>,
    folders: HashSet<String>,
}

impl Context<'_> {
    pub(super) fn ensure_no_cycle(&self, load: &Load) -> Refusable<()> {
        let reach =
            self.memo(load.to.clone(), || self.reach(load, &HashMap::new()).map(Arc::new))?;
        self.ensure_unreached(load, &reach)
    }

    /// For each of `new`, whether it closes a cycle with the `earlier` ones and those that pass.
    pub(super) fn ensure_no_cycles(&self, earlier: &[Load], new: &[&Load]) -> Vec<Refusable<()>> {
        let mut added: HashMap<_, Vec<_>> = HashMap::new();
        earlier.iter().for_each(|load| added.entry(load.from).or_default().extend(&load.to));
        let mut by_target: BTreeMap<_, Vec<_>> = BTreeMap::new();
        new.iter()
            .enumerate()
            .for_each(|(index, load)| by_target.entry(&load.to).or_default().push(index));
        let mut answers = vec![Ok(()); new.len()];
        // Imports of one target do not change what that target reaches.
        for same in by_target.into_values() {
            let reach = self.reach(new[same[0]], &added);
            for index in same {
                let load = new[index];
                answers[index] = reach
                    .as_ref()
                    .map_err(String::clone)
                    .and_then(|reach| self.ensure_unreached(load, reach));
                if answers[index].is_ok() {
                    added.entry(load.from).or_default().extend(&load.to);
                }
            }
        }
        answers
    }

    fn ensure_unreached(&self, load: &Load, reach: &Reach) -> Refusable<()> {
        let is_reached = match load.family {
            Family::Go => reach.folders.contains(path::parent(self.path(load.from))),
            _ => reach.files.contains(&load.from),
        };
        match load.to.first().filter(|_| is_reached) {
            Some(&to) => Err(format!("an import of {} would close a cycle", self.path(to))),
            None => Ok(()),
        }
    }

    fn reach(&self, load: &Load, added: &HashMap<FileId, Vec<FileId>>) -> Refusable<Reach> {
        let (mut files, mut pending) = (HashSet::new(), load.to.clone());
        while let Some(file) = pending.pop() {
            if files.insert(file) && Family::of(self.path(file)) == Some(load.family) {
                pending.extend(self.loaded_by(file, load.family)?.iter());
                pending.extend(added.get(&file).into_iter().flatten());
            }
        }
        let folders = files.iter().map(|&file| path::parent(self.path(file)).to_owned()).collect();
        Ok(Reach { files, folders })
    }

    /// What runs when `file` is loaded: not types, nor what a function imports.
    fn loaded_by(&self, file: FileId, family: Family) -> Refusable<Arc<[FileId]>> {
        self.memo(file, || {
            let resolved =
                self.repo.resolve_imports(family, self.path(file), &self.imports(file)?.written);
            let at_once = resolved.imports.iter().filter(|import| import.site.usage.is_empty());
            let files = at_once.flat_map(|import| match &import.target {
                Target::Files(files) => files.clone(),
                Target::Outside | Target::Unresolved => Vec::new(),
            });
            Ok(files.collect())
        })
    }
}
