//! The only file writes, and the cache.

mod atomic;
mod cache;
mod folders;
mod interrupt;
mod journal;
mod scratch;
mod table;
mod transaction;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use atomic::is_temporary;
use atomic::{Existing, put};
pub(crate) use cache::{Cache, CacheKey};
pub(crate) use folders::{FileEdit, Folders};
pub(crate) use interrupt::{OnInterrupt, survive_size_limit};
pub(crate) use journal::Journal;
pub(crate) use scratch::Scratch;
pub(crate) use transaction::{FileWrite, Recovery, Transactions};

use crate::git::{self, Git};

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub(crate) struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// Replaces or creates a file, so that a reader or a crash sees it wholly old or wholly new.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    // Standard output may lead to a log, which others are writing too.
    if ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|stream| path.starts_with(stream))
    {
        return append(path, bytes);
    }
    ensure_not_diverted(path)?;
    let result = match fs::metadata(path) {
        // Renaming over a pipe would destroy it.
        Ok(metadata) if !metadata.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|real| put(&real, bytes, Existing::Replace, true)),
        Err(_) => put(path, bytes, Existing::Replace, true),
    };
    result.map_err(|cause| failed(path, cause))
}

/// Replaces a file inside `root` with `new`, or else deletes it, if it still holds `old`.
pub(crate) fn replace(
    root: &Path,
    path: &Path,
    old: &[u8],
    new: Option<&[u8]>,
) -> Result<(), WriteError> {
    ensure_inside(root, path)?;
    let replaced = match new {
        Some(new) => {
            fs::canonicalize(path).and_then(|real| put(&real, new, Existing::Holding(old), true))
        }
        None => atomic::delete(path, old),
    };
    replaced.map_err(|cause| failed(path, cause))
}

/// Removes a file that goldsweep made. One that will not go does no harm.
pub(crate) fn remove(path: &Path) {
    if ensure_not_diverted(path).is_ok() {
        let _ = fs::remove_file(path);
    }
}

/// Creates a file, and fails if the name is taken.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    ensure_not_diverted(path)?;
    put(path, bytes, Existing::Keep, true).map_err(|cause| failed(path, cause))
}

/// Adds to the end of a file in one write, so that concurrent writers do not interleave.
pub(crate) fn append(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    let file = fs::OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).map_err(|cause| failed(path, cause))
}

/// Fails if a symlink would lead a write to `path` out of `root`, or into git's own files.
pub(crate) fn ensure_inside(root: &Path, path: &Path) -> Result<(), WriteError> {
    let real = path.ancestors().find_map(|ancestor| fs::canonicalize(ancestor).ok());
    if real.is_some_and(|real| git::is_in_work_tree(root, &real)) {
        Ok(())
    } else {
        Err(failed(path, io::Error::other("a symlink leads it outside the root, or into .git")))
    }
}

fn failed(path: &Path, cause: io::Error) -> WriteError {
    WriteError { path: path.to_owned(), cause }
}

/// A workflow names its output, such as `goldsweep.sarif`, and the repository may have put a symlink
/// there. Such a link must stay in that repository, or else in the current folder.
fn ensure_not_diverted(path: &Path) -> Result<(), WriteError> {
    let current = std::env::current_dir().and_then(fs::canonicalize).ok();
    for link in path.ancestors().filter(|ancestor| ancestor.is_symlink()) {
        let Ok(folder) = Path::new(".").join(link.parent().unwrap_or(link)).canonicalize() else {
            continue;
        };
        let git = Git::containing(&folder);
        let owner = git.as_ref().map(Git::top).or(current.as_deref());
        // A home folder, and what lies above it, holds the user's own links.
        let is_foreign = |owner: &&Path| {
            folder.starts_with(owner)
                && !std::env::home_dir().is_some_and(|home| home.starts_with(owner))
        };
        if let Some(owner) = owner.filter(is_foreign) {
            ensure_inside(owner, path)?;
        }
    }
    Ok(())
}
