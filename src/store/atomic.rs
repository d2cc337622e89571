//! Writes a whole file beside its place, then renames it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::interrupt;

const PREFIX: &str = ".goldsweep-";
const SUFFIX: &str = ".tmp";
/// Another program may hold a folder's lock for purposes of its own.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) enum Existing<'a> {
    Replace,
    /// Replace it, if it still holds this.
    Holding(&'a [u8]),
    Keep,
}

/// Whether a file of this name is a write that is under way, or was killed.
pub(crate) fn is_temporary(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

pub(super) fn put(path: &Path, bytes: &[u8], existing: Existing, durable: bool) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let lock = lock(folder);
    let _whole = interrupt::postpone();
    let mut file = temporary_file(folder, lock.is_some())?;
    if let Ok(metadata) = fs::metadata(path) {
        // Only root can give a file away, and only root needs to.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    if durable {
        file.as_file().sync_all()?;
    }
    match existing {
        Existing::Holding(old) => {
            ensure_holds(path, old)?;
            file.persist(path)
        }
        Existing::Replace => file.persist(path),
        Existing::Keep => file.persist_noclobber(path),
    }?;
    Ok(())
}

pub(super) fn delete(path: &Path, old: &[u8]) -> io::Result<()> {
    let _turn = path.parent().and_then(lock);
    let _whole = interrupt::postpone();
    ensure_holds(path, old)?;
    fs::remove_file(path)
}

fn ensure_holds(path: &Path, old: &[u8]) -> io::Result<()> {
    let is_plain = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    match is_plain && fs::read(path)? == old {
        true => Ok(()),
        false => Err(io::Error::other("it has changed since it was read")),
    }
}

/// Makes the writers of one folder take turns, where the system can.
pub(super) fn lock(folder: &Path) -> Option<File> {
    let (handle, started) = (File::open(folder).ok()?, Instant::now());
    loop {
        match handle.try_lock() {
            Ok(()) => return Some(handle),
            Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(_) => return None,
        }
    }
}

/// Writers that take turns share one name, so each clears what a killed one left.
fn temporary_file(folder: &Path, has_turn: bool) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    // A temporary file is private by default; the umask should decide, as for any new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    if has_turn {
        let shared = format!("write{SUFFIX}");
        let _ = fs::remove_file(folder.join(format!("{PREFIX}{shared}")));
        if let Ok(file) = builder.clone().suffix(&shared).rand_bytes(0).tempfile_in(folder) {
            return Ok(file);
        }
    }
    builder.tempfile_in(folder)
}
