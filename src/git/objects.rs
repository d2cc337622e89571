//! Reads the folders and files of any commit, and remembers the folders.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{BlobError, Blobs, Git, GitError};

/// An object that this clone lacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Absent;

impl Git {
    /// Only a partial clone may lack objects. In any other, a missing one is damage.
    pub(crate) fn may_lack_objects(&self) -> Result<(), GitError> {
        match self.is_partial()? {
            true => Ok(()),
            false => Err(GitError::Unreadable("an object of this repository".to_owned())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item {
    pub(crate) name: Box<str>,
    pub(crate) id: Arc<str>,
    pub(crate) is_folder: bool,
}

/// Sorted by name.
type Items = Arc<[Item]>;

pub(crate) struct Objects {
    blobs: Blobs,
    prefix: String,
    folders: Mutex<HashMap<Arc<str>, Items>>,
}

impl Objects {
    pub(crate) fn new(git: &Git) -> Self {
        Self { blobs: Blobs::new(git), prefix: git.prefix.clone(), folders: Mutex::default() }
    }

    /// What `commit` has at this root-relative path.
    pub(crate) fn find(&self, commit: &str, path: &str) -> Result<Option<Item>, Absent> {
        let mut item =
            Item { name: "".into(), id: format!("{commit}^{{tree}}").into(), is_folder: true };
        for name in self.prefix.split('/').chain(path.split('/')).filter(|name| !name.is_empty()) {
            let items = self.items(Some(&item))?;
            match items.binary_search_by(|item| (*item.name).cmp(name)) {
                Ok(index) => item = items[index].clone(),
                Err(_) => return Ok(None),
            }
        }
        Ok(Some(item))
    }

    /// `None` for a file that is larger than `max_size`.
    pub(crate) fn content(&self, id: &str, max_size: u64) -> Result<Option<Vec<u8>>, Absent> {
        match self.blobs.read(id, max_size) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(BlobError::TooLarge { .. }) => Ok(None),
            Err(BlobError::Io(_)) => Err(Absent),
        }
    }

    /// The files below `folder` in `commit` that `other` lacks or has with other content: each
    /// with its path, its object, and whether `other` lacks it.
    pub(crate) fn differences(
        &self,
        commit: &str,
        other: &str,
        folder: &str,
    ) -> Result<Vec<(String, Arc<str>, bool)>, Absent> {
        let mut found = Vec::new();
        let Some(start) = self.find(commit, folder)? else { return Ok(found) };
        let mut pending = vec![(folder.to_owned(), start, self.find(other, folder)?)];
        while let Some((path, own, theirs)) = pending.pop() {
            if !own.is_folder {
                found.push((path, own.id, theirs.is_none()));
                continue;
            }
            let their_items = self.items(theirs.as_ref())?;
            for item in self.items(Some(&own))?.iter() {
                let twin = their_items.binary_search_by(|other| other.name.cmp(&item.name));
                let twin = twin.ok().map(|index| &their_items[index]);
                if twin != Some(item) {
                    let slash = if path.is_empty() { "" } else { "/" };
                    pending.push((
                        format!("{path}{slash}{}", item.name),
                        item.clone(),
                        twin.cloned(),
                    ));
                }
            }
        }
        found.sort();
        Ok(found)
    }

    fn items(&self, folder: Option<&Item>) -> Result<Items, Absent> {
        let Some(Item { id, .. }) = folder.filter(|item| item.is_folder) else {
            return Ok(Arc::default());
        };
        let lock = || self.folders.lock();
        if let Some(items) = lock().get(id) {
            return Ok(Arc::clone(items));
        }
        let id_len = id.find('^').unwrap_or(id.len()) / 2;
        let items = parse_tree(&self.content(id, u64::MAX)?.unwrap_or_default(), id_len);
        lock().insert(Arc::clone(id), Arc::clone(&items));
        Ok(items)
    }
}

/// Each record is a mode, a space, a name, NUL and the raw id.
fn parse_tree(mut bytes: &[u8], id_len: usize) -> Items {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut items = Vec::new();
    while let Some(end) = memchr::memchr(0, bytes)
        && let Some(raw_id) = bytes.get(end + 1..end + 1 + id_len)
    {
        let record = String::from_utf8_lossy(&bytes[..end]);
        let (mode, name) = record.split_once(' ').unwrap_or_default();
        let digits = raw_id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        let id: String = digits.map(|digit| char::from(DIGITS[usize::from(digit)])).collect();
        items.push(Item { name: name.into(), id: id.into(), is_folder: mode == "40000" });
        bytes = &bytes[end + 1 + id_len..];
    }
    items.sort_by(|a, b| a.name.cmp(&b.name));
    items.into()
}
