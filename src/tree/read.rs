//! Reads one file, within a size limit, and never opens anything but a regular file.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use super::{Content, Entry, Kind, Tree, limits};
use crate::git::BlobError;
use crate::parse::{gaps, grammar};
use crate::source::{self, NotText, SNIFF_LEN, Source};

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("it is not text")]
    Binary,
    #[error("it is saved as {0}, which goldsweep does not read")]
    Encoding(&'static str),
    #[error("it has {size} bytes, and the limit is {limit}")]
    TooLarge { size: u64, limit: u64 },
    #[error("it is not a regular file")]
    NotAFile,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<NotText> for ReadError {
    fn from(cause: NotText) -> Self {
        match cause {
            NotText::Binary => Self::Binary,
            NotText::Unsupported(name) => Self::Encoding(name),
        }
    }
}

/// Fails for what is binary, or in an encoding that is not read. It looks only at the first bytes.
pub(crate) fn ensure_text(bytes: &[u8]) -> Result<(), ReadError> {
    Ok(source::sniff(bytes)?)
}

impl Entry {
    /// The text of this file's `bytes`, with the lines that its language sees.
    pub(crate) fn decode(&self, bytes: Vec<u8>) -> Result<Source, ReadError> {
        let source = Source::try_decode(bytes)?;
        let language = self.names().find_map(|name| grammar::language_of(name));
        Ok(match language.is_some_and(gaps::ends_lines_at_cr) {
            true => source.with_cr_line_ends(),
            false => source,
        })
    }
}

impl Tree {
    pub(crate) fn read(&self, entry: &Entry, max_size: u64) -> Result<Vec<u8>, ReadError> {
        self.reading(entry, || self.read_unnoted(entry, max_size))
    }

    pub(super) fn read_unnoted(&self, entry: &Entry, max_size: u64) -> Result<Vec<u8>, ReadError> {
        match (&entry.kind, &self.folder, &self.blobs) {
            (Kind::File(Content::Memory(bytes)), ..) if bytes.len() as u64 > max_size => {
                Err(refuse(bytes, bytes.len() as u64, max_size))
            }
            (Kind::File(Content::Memory(bytes)), ..) => Ok(bytes.to_vec()),
            (Kind::File(Content::Disk(_)), Some(folder), _) => {
                read_listed(&entry.path.under(folder), max_size)
            }
            (Kind::File(Content::Blob(object)), _, Some(blobs)) => {
                blobs.read(object, max_size).map_err(|error| match error {
                    BlobError::TooLarge { size, head } => refuse(&head, size, max_size),
                    BlobError::Io(error) => error.into(),
                })
            }
            _ => Err(ReadError::NotAFile),
        }
    }

    /// The first bytes of a file of any size: `len` of them, and at most [`SNIFF_LEN`].
    pub(crate) fn head(&self, entry: &Entry, len: usize) -> Result<Vec<u8>, ReadError> {
        self.reading(entry, || self.head_unnoted(entry, len.min(SNIFF_LEN)))
    }

    fn head_unnoted(&self, entry: &Entry, len: usize) -> Result<Vec<u8>, ReadError> {
        let mut bytes = match (&entry.kind, &self.folder, &self.blobs) {
            (Kind::File(Content::Disk(_)), Some(folder), _) => {
                let mut bytes = Vec::new();
                open_listed(&entry.path.under(folder))?
                    .0
                    .take(len as u64)
                    .read_to_end(&mut bytes)?;
                bytes
            }
            // Giving up on a blob costs a git process, so only large ones are cut short.
            (Kind::File(Content::Blob(object)), _, Some(blobs)) => {
                match blobs.read(object, limits::CONTEXT) {
                    Ok(bytes) | Err(BlobError::TooLarge { head: bytes, .. }) => bytes,
                    Err(BlobError::Io(error)) => return Err(error.into()),
                }
            }
            _ => self.read(entry, u64::MAX)?,
        };
        bytes.truncate(len);
        Ok(bytes)
    }

    pub(crate) fn source(&self, entry: &Entry, max_size: u64) -> Result<Source, ReadError> {
        entry.decode(self.read(entry, max_size)?)
    }

    /// The text at `path`, for showing or placing a finding. Empty where there is none.
    pub(crate) fn text_of(&self, path: &str, max_size: u64) -> Source {
        self.get(path).and_then(|entry| self.source(entry, max_size).ok()).unwrap_or_default()
    }

    /// The file's size in bytes, whatever its content.
    pub(crate) fn size(&self, entry: &Entry) -> Result<u64, ReadError> {
        self.reading(entry, || match (&entry.kind, &self.folder, &self.blobs) {
            (Kind::File(Content::Disk(Some(state))), ..) => Ok(state.len),
            (Kind::File(Content::Disk(_)), Some(folder), _) => {
                Ok(entry.path.under(folder).symlink_metadata()?.len())
            }
            (Kind::File(Content::Blob(object)), _, Some(blobs)) => {
                match blobs.read(object, limits::CONTEXT) {
                    Ok(bytes) => Ok(bytes.len() as u64),
                    Err(BlobError::TooLarge { size, .. }) => Ok(size),
                    Err(BlobError::Io(error)) => Err(error.into()),
                }
            }
            _ => Ok(self.read(entry, u64::MAX)?.len() as u64),
        })
    }
}

/// Reads a file that the user named, following symlinks.
pub(crate) fn read_file(path: &Path, max_size: u64) -> Result<Vec<u8>, ReadError> {
    let real = path.canonicalize()?;
    if !real.is_file() {
        return Err(ReadError::NotAFile);
    }
    read_listed(&real, max_size)
}

/// The file and its size.
fn open_listed(path: &Path) -> Result<(File, u64), ReadError> {
    let mut options = OpenOptions::new();
    options.read(true);
    // The file may have become a symlink or a FIFO since it was listed.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    Ok((file, metadata.len()))
}

fn read_listed(path: &Path, max_size: u64) -> Result<Vec<u8>, ReadError> {
    let (file, size) = open_listed(path)?;
    let wanted = if size > max_size { size.min(SNIFF_LEN as u64) } else { size };
    let mut bytes = Vec::with_capacity(usize::try_from(wanted).unwrap_or_default());
    file.take(wanted).read_to_end(&mut bytes)?;
    if size > max_size { Err(refuse(&bytes, size, max_size)) } else { Ok(bytes) }
}

/// A large binary file is only binary: no rule would have read it.
fn refuse(head: &[u8], size: u64, limit: u64) -> ReadError {
    if source::is_binary(head) { ReadError::Binary } else { ReadError::TooLarge { size, limit } }
}
