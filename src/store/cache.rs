//! Results keyed by everything that they depend on.
//!
//! One checksummed file per root, replaced by rename. A damaged file reads as empty, and of two
//! concurrent runs the last one wins; either way only time is lost.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::atomic::{Existing, put};
use crate::source::short_hash;

const BUILD_ID: &str = include_str!(concat!(env!("OUT_DIR"), "/build_id"));
const EXTENSION: &str = "goldsweep-cache";
const UNUSED_FILE_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Unused entries that are always kept, so that switching branches or rules stays warm.
const SPARE_ENTRIES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
pub(crate) struct CacheKey([u8; 16]);

impl CacheKey {
    pub(crate) fn bytes(self) -> [u8; 16] {
        self.0
    }

    pub(crate) fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            // Hashing each part alone keeps blake3 on its aligned, vectorised path.
            hasher.update(blake3::hash(part).as_bytes());
        }
        Self(*hasher.finalize().as_bytes().first_chunk().unwrap_or(&[0; 16]))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// `None` when caching is off.
    file: Option<PathBuf>,
    stored: OnceLock<Stored>,
    added: Mutex<Vec<(CacheKey, Vec<u8>)>>,
}

#[derive(Debug, Default)]
struct Stored {
    /// The most entries that one run has used, which sizes the file.
    working_set: usize,
    /// Most recently used first.
    entries: Vec<(CacheKey, Vec<u8>, AtomicBool)>,
    by_key: HashMap<CacheKey, usize>,
}

type Image<'a> = (usize, Vec<([u8; 16], &'a [u8])>);

impl Cache {
    pub(crate) fn off() -> Self {
        Self::default()
    }

    pub(crate) fn for_root(root: &Path) -> Self {
        let name = short_hash(root.as_os_str().as_encoded_bytes(), 32);
        Self {
            file: cache_dir().map(|dir| dir.join(format!("{name}.{EXTENSION}"))),
            ..Self::default()
        }
    }

    /// A place beside the cache for other disposable state of this root.
    pub(crate) fn companion(&self, extension: &str) -> Option<PathBuf> {
        self.file.as_ref().map(|file| file.with_extension(extension))
    }

    pub(crate) fn is_on(&self) -> bool {
        self.file.is_some()
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: CacheKey) -> Option<T> {
        let stored = self.stored();
        let (_, bytes, used) = &stored.entries[*stored.by_key.get(&key)?];
        used.store(true, Ordering::Relaxed);
        postcard::from_bytes(bytes).ok()
    }

    /// The format is not self-describing: `T` must not skip fields or use untagged enums.
    pub(crate) fn put<T: Serialize>(&self, key: CacheKey, value: &T) {
        if self.is_on()
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            self.added.lock().push((key, bytes));
        }
    }

    /// Saves what this run added. Failure is silent, because the cache is disposable.
    pub(crate) fn save(&self) {
        let added = std::mem::take(&mut *self.added.lock());
        let Some(file) = self.file.as_deref().filter(|_| !added.is_empty()) else { return };
        let stored = self.stored();
        let with_use = |wanted: bool| {
            let entries = stored.entries.iter();
            let entries =
                entries.filter(move |(_, _, used)| used.load(Ordering::Relaxed) == wanted);
            entries.map(|(key, bytes, _)| (key.0, bytes.as_slice()))
        };
        let added = added.iter().map(|(key, bytes)| (key.0, bytes.as_slice()));
        let mut entries: Vec<_> = added.chain(with_use(true)).collect();
        let working_set = stored.working_set.max(entries.len());
        entries.extend(with_use(false));
        entries.truncate(working_set + working_set.max(SPARE_ENTRIES));
        let image: Image = (working_set, entries);
        if let Ok(body) = postcard::to_stdvec(&image) {
            let _ =
                put(file, &[checksum(&body).as_slice(), &body].concat(), Existing::Replace, false);
        }
        if let Some(folder) = file.parent() {
            remove_unused_files(folder);
        }
    }

    fn stored(&self) -> &Stored {
        self.stored.get_or_init(|| self.file.as_deref().and_then(load).unwrap_or_default())
    }
}

fn load(file: &Path) -> Option<Stored> {
    let bytes = file.is_file().then(|| fs::read(file).ok())??;
    let (sum, body) = bytes.split_first_chunk()?;
    if *sum != checksum(body) {
        return None;
    }
    let (working_set, entries): Image = postcard::from_bytes(body).ok()?;
    let entries: Vec<_> = entries
        .into_iter()
        .map(|(key, bytes)| (CacheKey(key), bytes.to_vec(), AtomicBool::new(false)))
        .collect();
    Some(Stored {
        working_set,
        by_key: entries.iter().enumerate().map(|(index, entry)| (entry.0, index)).collect(),
        entries,
    })
}

/// Covers the build too, so that another build's file reads as empty.
fn checksum(body: &[u8]) -> [u8; 16] {
    CacheKey::of(&[BUILD_ID.as_bytes(), body]).0
}

fn remove_unused_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|metadata| metadata.modified()).ok();
        let is_old =
            age.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > UNUSED_FILE_LIFE);
        if is_old && entry.path().extension().is_some_and(|extension| extension == EXTENSION) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub(super) fn cache_dir() -> Option<PathBuf> {
    let var = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = || {
        let below_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        var("XDG_CACHE_HOME")
            .or_else(|| var("LOCALAPPDATA"))
            .or_else(|| Some(env::home_dir()?.join(below_home)))
    };
    var("GOLDSWEEP_CACHE_DIR").or_else(|| Some(user_cache()?.join("goldsweep")))
}
