//! Tells that files are unchanged without reading them, as git's index does.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Content, Entry, Kind, ReadError, Tree};

/// Stands for some content, and changes whenever that does.
pub(crate) type Mark = [u8; 16];

/// The coarsest file systems count in two seconds.
const COARSE_TICK: Duration = Duration::from_secs(3);
/// Those that count in fractions follow the system's clock, which ticks every 16 ms at most.
const FINE_TICK: Duration = Duration::from_millis(100);
/// No rule reads more of a file.
const MAX_HASHED: u64 = 1 << 30;

/// What the file system says of a file. On Unix that includes the time of the last change, which
/// cannot be set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct State {
    mark: Mark,
    pub(super) len: u64,
}

impl State {
    pub(crate) fn at(file: &Path) -> Option<Self> {
        Self::of(&file.symlink_metadata().ok()?)
    }

    /// `None` for a file so young that it could be written again within one tick of the clock.
    pub(super) fn of(file: &Metadata) -> Option<Self> {
        let since_epoch = |time: SystemTime| time.duration_since(UNIX_EPOCH).ok();
        let modified = since_epoch(file.modified().ok()?)?;
        #[cfg(unix)]
        let (changed, id) = {
            use std::os::unix::fs::MetadataExt;
            let nanoseconds = file.ctime_nsec().try_into().ok()?;
            (Duration::new(file.ctime().try_into().ok()?, nanoseconds), u128::from(file.ino()))
        };
        #[cfg(not(unix))]
        let (changed, id) = (modified, since_epoch(file.created().ok()?)?.as_nanos());
        let numbers = [changed.as_nanos(), modified.as_nanos(), id, file.len().into()];
        let mark = mark_of(b'd', numbers.map(u128::to_le_bytes).as_flattened());
        let age = since_epoch(SystemTime::now())?.checked_sub(changed)?;
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        (age > tick).then_some(Self { mark, len: file.len() })
    }
}

impl Tree {
    /// Changes whenever the name or the content of any of `entries` does.
    pub(crate) fn stamp(&self, entries: &[&Entry]) -> [u8; 32] {
        let mut bytes = Vec::new();
        for entry in entries {
            let mark = self.mark_or_hash(entry);
            self.note_file(entry, || mark);
            bytes.extend([entry.path.as_bytes(), &[0], &mark].into_iter().flatten());
        }
        blake3::hash(&bytes).into()
    }

    /// The file's mark. `None` if only reading it can tell.
    pub(crate) fn mark(&self, entry: &Entry) -> Option<Mark> {
        entry.mark().inspect(|&mark| self.note_file(entry, || mark))
    }

    /// The file's mark, or else the hash of its content. A watch does not see this.
    pub(crate) fn mark_or_hash(&self, entry: &Entry) -> Mark {
        entry.mark().unwrap_or_else(|| match self.read_unnoted(entry, MAX_HASHED) {
            Ok(bytes) => mark_of(b'c', &bytes),
            Err(ReadError::NotAFile) => Mark::default(),
            Err(error) => mark_of(b'e', error.to_string().as_bytes()),
        })
    }

    /// Changes whenever a file comes or goes, or changes its kind, or a symlink its target.
    pub(crate) fn listing(&self) -> Mark {
        *self.listing.get_or_init(|| {
            let mut bytes = Vec::new();
            for entry in self.entries() {
                let (kind, target) = match &entry.kind {
                    Kind::File(_) => (b'f', ""),
                    Kind::Link(target) => (b'l', target.as_str()),
                    Kind::Nested => (b'n', ""),
                    Kind::Special => (b's', ""),
                    Kind::Sparse => (b'a', ""),
                };
                for part in [entry.path.as_bytes(), &[0, kind], target.as_bytes(), &[0]] {
                    bytes.extend_from_slice(part);
                }
            }
            mark_of(b'l', &bytes)
        })
    }
}

impl Entry {
    /// A watch does not see this.
    pub(crate) fn mark(&self) -> Option<Mark> {
        match &self.kind {
            Kind::File(Content::Blob(object)) => Some(mark_of(b'b', object.as_bytes())),
            Kind::File(Content::Disk(state)) => state.map(|state| state.mark),
            _ => None,
        }
    }
}

/// `source` keeps the marks of states, objects and contents apart.
fn mark_of(source: u8, bytes: &[u8]) -> Mark {
    let mut mark = [source; 16];
    mark[1..].copy_from_slice(&blake3::hash(bytes).as_bytes()[..15]);
    mark
}
