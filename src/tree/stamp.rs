//! Tells that files are unchanged without reading them, as git's index does.

use std::path::Path;
use std::time::Duration;

use super::{Content, Entry, Kind, Tree};

/// A file this young could be written again within one tick of a coarse clock, unseen.
const SETTLING_TIME: Duration = Duration::from_secs(3);

impl Tree {
    /// A hash that changes whenever the name or the content of any of `entries` does.
    pub(crate) fn stamp(&self, entries: &[&Entry]) -> [u8; 32] {
        let mut hasher = blake3::Hasher::new();
        for entry in entries {
            let mark =
                self.mark(entry).unwrap_or_else(|| self.read(entry, 64 << 20).unwrap_or_default());
            for part in [entry.path.as_bytes(), &mark] {
                hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
            }
        }
        hasher.finalize().into()
    }

    /// Bytes that change whenever the file's content does. `None` if only reading it can tell.
    pub(crate) fn mark(&self, entry: &Entry) -> Option<Vec<u8>> {
        match &entry.kind {
            Kind::File(Content::Blob(object)) => Some(object.as_bytes().to_vec()),
            Kind::File(Content::Disk) => settled_state(&entry.path.under(self.folder.as_ref()?)),
            _ => None,
        }
    }
}

/// Bytes that change whenever `file` does, unless it is too young to tell. Unlike the time of
/// modification, that of the last change cannot be set back.
#[cfg(unix)]
pub(crate) fn settled_state(file: &Path) -> Option<Vec<u8>> {
    use std::os::unix::fs::MetadataExt;

    let state = file.symlink_metadata().ok()?;
    let changed = std::time::UNIX_EPOCH + Duration::from_secs(state.ctime().try_into().ok()?);
    let times = [state.ctime(), state.ctime_nsec(), state.mtime(), state.mtime_nsec()];
    let numbers = times.map(i64::cast_unsigned).into_iter().chain([state.ino(), state.len()]);
    (changed.elapsed().ok()? > SETTLING_TIME).then(|| numbers.flat_map(u64::to_le_bytes).collect())
}

#[cfg(not(unix))]
pub(crate) fn settled_state(_: &Path) -> Option<Vec<u8>> {
    None
}
