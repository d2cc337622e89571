//! Reads what an agent has left in its copy.

use std::collections::BTreeMap;

use crate::repair::Rewrite;
use crate::repair::sandbox::Sandbox;
use crate::repo::{Repo, role};
use crate::source::{RelPath, path};
use crate::sweep::patcher::Files;
use crate::sweep::untrusted::Judge;
use crate::tree::{self, Content, Kind};

/// Everything in a copy, with its kind and whether it is executable.
pub(super) struct Listing(BTreeMap<RelPath, (Kind, bool)>);

impl Listing {
    pub(super) fn of(copy: &Sandbox<'_>) -> Self {
        // A folder that cannot be listed shows as the loss of its files.
        let (folder, (entries, _)) = (copy.folder(), tree::files_on_disk(&copy.folder()));
        let listed = entries.into_iter().map(|entry| {
            let is_executable = entry.is_file() && is_executable(&entry.path.under(&folder));
            // A file's state changes with every edit, and as it ages.
            let kind = if entry.is_file() { Kind::File(Content::Disk(None)) } else { entry.kind };
            (entry.path, (kind, is_executable))
        });
        Self(listed.collect())
    }

    /// The files that differ from the tree now, or why no patch can say what was done.
    pub(super) fn changes(&self, copy: &Sandbox<'_>, judge: &Judge<'_>) -> Result<Files, String> {
        let (tree, gate) = (judge.repairer.tree, judge.repairer.gate);
        let (now, repo) = (Self::of(copy), Repo::new(tree, gate.options.cache));
        let max_size = gate.set.settings.limits.max_file_size;
        let read = |file: &RelPath, known: usize| {
            tree::read_file(&file.under(&copy.folder()), max_size.max(known as u64))
                .map_err(|error| format!("{file} cannot be read: {error}"))
        };
        let mut files = Files::new();
        for entry in tree.entries() {
            let file = &entry.path;
            match (self.0.get(file), now.0.get(file)) {
                (None, _) => continue,
                (_, None) => return Err(format!("{file} is deleted or moved")),
                (before, after) if before != after => {
                    return Err(format!("{file} has another mode, or is another kind of file"));
                }
                _ => {}
            }
            let Ok(old) = tree.read(entry, u64::MAX) else { continue };
            let new = read(file, old.len())?;
            if new != old {
                files.insert(file.clone(), Rewrite::new(old, new));
            }
        }
        for (file, (kind, is_executable)) in &now.0 {
            if self.0.contains_key(file) || is_litter(judge, &repo, file) {
                continue;
            } else if !matches!(kind, Kind::File(_)) || *is_executable {
                return Err(format!("{file} is new, and is a symlink, executable or no file"));
            }
            files.insert(file.clone(), Rewrite::new(Vec::new(), read(file, 0)?));
        }
        Ok(files)
    }
}

/// Whether a new file is what builds and tools leave about. It joins no patch, so nothing that is
/// proved can rest on it.
fn is_litter(judge: &Judge<'_>, repo: &Repo<'_>, file: &str) -> bool {
    let folders = path::ancestors(file).take_while(|folder| repo.tree.below(folder).is_empty());
    let new_folders: Vec<_> = folders.map(path::file_name).collect();
    if judge.is_guarded(file) && (new_folders.is_empty() || path::file_name(file) != ".gitignore") {
        return repo.is_ignored(path::parent(file)) == Ok(true);
    }
    file.split('/').any(|name| name.starts_with('.'))
        || new_folders.into_iter().any(role::suggests_build_output)
        || repo.is_ignored(file) == Ok(true)
}

#[cfg(unix)]
fn is_executable(file: &std::path::Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    file.symlink_metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &std::path::Path) -> bool {
    false
}
