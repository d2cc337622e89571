//! Results keyed by everything that they depend on.
//!
//! Each root has a main file, and a small one for the latest results, so that a run after an edit
//! writes little. Both are replaced by rename. Of two concurrent runs the last one wins, and only
//! time is lost.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, fs};

use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::atomic::{Existing, put};
use super::table::{Key, Table};
use crate::source::short_hash;

const EXTENSION: &str = "goldsweep-cache";
const UNUSED_FILE_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Unused entries that are always kept, so that switching branches or rules stays warm.
const SPARE_ENTRIES: usize = 20_000;
/// Past this many bytes, and past a share of the main file, the latest results move there.
const MAX_LATEST: u64 = 512 << 10;
const MAIN_SHARE: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
pub(crate) struct CacheKey([u8; 16]);

impl CacheKey {
    pub(crate) fn bytes(self) -> [u8; 16] {
        self.0
    }

    /// `value` must not hold a map or a set of no fixed order.
    pub(crate) fn of_value(value: &impl Serialize) -> Self {
        Self::of(&[&postcard::to_stdvec(value).unwrap_or_default()])
    }

    pub(crate) fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes());
            // Hashing a long part alone keeps blake3 on its aligned, vectorised path.
            match part.len() > blake3::CHUNK_LEN {
                true => hasher.update(blake3::hash(part).as_bytes()),
                false => hasher.update(part),
            };
        }
        Self(*hasher.finalize().as_bytes().first_chunk().unwrap_or(&[0; 16]))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// `None` when caching is off.
    file: Option<PathBuf>,
    /// The latest results, and the main file.
    stored: OnceLock<[Option<Table>; 2]>,
    added: RwLock<Added>,
    /// How many stored entries this run has used.
    hits: AtomicUsize,
}

#[derive(Debug, Default)]
struct Added {
    /// What was made together is read together, so the order is kept.
    entries: Vec<(Key, Vec<u8>)>,
    by_key: HashMap<Key, usize>,
}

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
        if !self.is_on() {
            return None;
        }
        let added = self.added.read();
        if let Some(&at) = added.by_key.get(&key.0) {
            return postcard::from_bytes(&added.entries[at].1).ok();
        }
        drop(added);
        let bytes = self.stored().iter().flatten().find_map(|table| table.get(&key.0))?;
        self.hits.fetch_add(1, Relaxed);
        postcard::from_bytes(bytes).ok()
    }

    /// The format is not self-describing: `T` must not skip fields or use untagged enums.
    pub(crate) fn put<T: Serialize>(&self, key: CacheKey, value: &T) {
        if self.is_on()
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            let Added { entries, by_key } = &mut *self.added.write();
            match by_key.get(&key.0) {
                Some(&at) => entries[at].1 = bytes,
                None => {
                    by_key.insert(key.0, entries.len());
                    entries.push((key.0, bytes));
                }
            }
        }
    }

    /// Saves what this run added. Failure is silent, because the cache is disposable.
    pub(crate) fn save(&self) {
        let added = self.added.read();
        let Some(file) = self.file.as_deref().filter(|_| !added.entries.is_empty()) else { return };
        let [latest, main] = self.stored();
        let mut entries: Vec<_> = added.entries.iter().map(|it| (it.0, &it.1[..])).collect();
        entries.extend(latest.iter().flat_map(Table::entries).flatten());
        let size: usize = entries.iter().map(|(key, value)| key.len() + value.len()).sum();
        let write = |file: &Path, working_set: usize, mut entries: Vec<(Key, &[u8])>| {
            let mut seen = HashSet::new();
            entries.retain(|entry| seen.insert(entry.0));
            entries.truncate(working_set + working_set.max(SPARE_ENTRIES));
            let bytes = Table::render(working_set, &entries);
            bytes.is_some_and(|bytes| put(file, &bytes, Existing::Replace, false).is_ok())
        };
        if main.as_ref().is_some_and(|it| size as u64 <= MAX_LATEST.max(it.size() / MAIN_SHARE)) {
            write(&latest_file(file), entries.len(), entries);
            return;
        }
        let [used, unused] = main.as_ref().map(Table::entries).unwrap_or_default();
        let known = main.as_ref().map_or(0, |main| main.working_set);
        let working_set = known.max(entries.len() + used.len().min(self.hits.load(Relaxed)));
        if write(file, working_set, [entries, used, unused].concat()) {
            let _ = fs::remove_file(latest_file(file));
        }
        if let Some(folder) = file.parent() {
            remove_unused_files(folder);
        }
    }

    fn stored(&self) -> &[Option<Table>; 2] {
        let open = |file: &Path| [Table::open(&latest_file(file)), Table::open(file)];
        self.stored.get_or_init(|| self.file.as_deref().map(open).unwrap_or_default())
    }
}

fn latest_file(main: &Path) -> PathBuf {
    main.with_extension(format!("latest.{EXTENSION}"))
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
