//! Root-relative paths, spelt with `/` on every platform.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) const MAX_WRITTEN_LEN: usize = 1024;
const MAX_WRITTEN_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RelPath {
    text: Arc<str>,
    /// The real name, when it is not UTF-8 and `text` only approximates it.
    raw: Option<Arc<[u8]>>,
}

impl RelPath {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => Self { text: String::from_utf8_lossy(bytes).into(), raw: Some(bytes.into()) },
        }
    }

    pub(crate) fn from_native(relative: &Path) -> Self {
        let parts: Vec<_> = relative.iter().map(|part| part.as_encoded_bytes()).collect();
        Self::from_bytes(&parts.join(&b'/'))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub(crate) fn under(&self, root: &Path) -> PathBuf {
        #[cfg(unix)]
        return root
            .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(self.as_bytes()));
        #[cfg(not(unix))]
        return self.text.split('/').fold(root.to_owned(), |path, part| path.join(part));
    }
}

impl From<&str> for RelPath {
    fn from(text: &str) -> Self {
        Self { text: text.into(), raw: None }
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Serialize for RelPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_str(&self.text),
            false => serializer.serialize_bytes(self.as_bytes()),
        }
    }
}

/// Only the cache is read back.
impl<'de> Deserialize<'de> for RelPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self::from_bytes)
    }
}

/// Whether a word in a text is short enough to be meant as a path or a glob.
pub(crate) fn is_plausible(written: &str) -> bool {
    written.len() <= MAX_WRITTEN_LEN && written.matches('/').count() <= MAX_WRITTEN_DEPTH
}

pub(crate) fn file_name(path: &str) -> &str {
    last_slash(path).map_or(path, |at| &path[at + 1..])
}

/// The folder that holds `path`; the root is `""`.
pub(crate) fn parent(path: &str) -> &str {
    last_slash(path).map_or("", |at| &path[..at])
}

/// Each rule asks this of each file, and for so few bytes a plain loop beats `rfind`.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// The file's name up to its first dot.
pub(crate) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub(crate) fn extension(path: &str) -> Option<&str> {
    let at = path.bytes().rposition(|byte| matches!(byte, b'.' | b'/'))?;
    let has_stem = path.as_bytes()[..at].last().is_some_and(|byte| *byte != b'/');
    (has_stem && path.as_bytes()[at] == b'.').then(|| &path[at + 1..])
}

/// The folders above `path`, nearest first, ending with the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// Whether `path` is `folder` or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// How many names, counted from the end, two paths have in common.
pub(crate) fn shared_tail(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}

/// Joins and resolves `.` and `..` by name alone. Leaving the root gives `None`.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut joined = String::with_capacity(folder.len() + relative.len() + 1);
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            name if joined.is_empty() => joined.push_str(name),
            name => joined.extend(["/", name]),
        }
    }
    Some(joined)
}

/// Whether the last names of `path` are `tail`.
pub(crate) fn ends_with(path: &str, tail: &str) -> bool {
    above(path, tail).is_some()
}

/// The folder from which `tail` leads to `path`.
pub(crate) fn above<'a>(path: &'a str, tail: &str) -> Option<&'a str> {
    let rest = path.strip_suffix(tail)?;
    rest.strip_suffix('/').or(rest.is_empty().then_some(rest))
}
