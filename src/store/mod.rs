//! The only file writes, and the cache.

mod cache;
mod journal;
mod scratch;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use cache::{Cache, CacheKey};
pub(crate) use journal::Journal;
pub(crate) use scratch::Scratch;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub(crate) struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Existing {
    Replace,
    Keep,
}

/// Replaces or creates a file, so that a reader or a crash sees it wholly old or wholly new.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    // Standard output may lead to a log, which others are writing too.
    if ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|it| path.starts_with(it))
    {
        return append(path, bytes);
    }
    let result = match fs::metadata(path) {
        // Renaming over a pipe would destroy it.
        Ok(metadata) if !metadata.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|real| put(&real, bytes, Existing::Replace, true)),
        Err(_) => put(path, bytes, Existing::Replace, true),
    };
    result.map_err(|cause| failed(path, cause))
}

/// Replaces a file inside `root`, if it still holds `old`.
pub(crate) fn replace(root: &Path, path: &Path, old: &[u8], new: &[u8]) -> Result<(), WriteError> {
    ensure_inside(root, path)?;
    if !path.is_file() || fs::read(path).map_err(|cause| failed(path, cause))? != old {
        return Err(failed(path, io::Error::other("it has changed since it was read")));
    }
    write(path, new)
}

/// Removes a file that goldsweep made. One that will not go does no harm.
pub(crate) fn remove(path: &Path) {
    let _ = fs::remove_file(path);
}

/// Creates a file, and fails if the name is taken.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    put(path, bytes, Existing::Keep, true).map_err(|cause| failed(path, cause))
}

/// Adds to the end of a file in one write, so that concurrent writers do not interleave.
pub(crate) fn append(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    let file = fs::OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).map_err(|cause| failed(path, cause))
}

/// Fails if a symlink would lead a write to `path` out of `root`.
pub(crate) fn ensure_inside(root: &Path, path: &Path) -> Result<(), WriteError> {
    let real = path.ancestors().find_map(|ancestor| fs::canonicalize(ancestor).ok());
    if real.is_some_and(|real| real.starts_with(root)) {
        Ok(())
    } else {
        Err(failed(path, io::Error::other("a symlink leads it outside the root")))
    }
}

fn failed(path: &Path, cause: io::Error) -> WriteError {
    WriteError { path: path.to_owned(), cause }
}

fn put(path: &Path, bytes: &[u8], existing: Existing, durable: bool) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".goldsweep-").suffix(".tmp");
    // A temporary file is private by default; the umask should decide, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    if let Ok(metadata) = fs::metadata(path) {
        // Only root can give a file away, and only root needs to.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    if durable {
        file.as_file().sync_all()?;
    }
    match existing {
        Existing::Replace => file.persist(path),
        Existing::Keep => file.persist_noclobber(path),
    }?;
    Ok(())
}
