//! Files that only grow, and that several processes may use at once.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use super::{WriteError, ensure_inside, failed, interrupt};

const MAX_SIZE: u64 = 128 << 20;

/// A file under an exclusive lock, which ends when this is dropped or the process dies.
pub(crate) struct Journal<'a> {
    path: &'a Path,
    file: File,
    pub(crate) content: Vec<u8>,
}

impl<'a> Journal<'a> {
    /// Waits for the file, which is inside `root`, and creates it if there is none.
    pub(crate) fn lock(root: &Path, path: &'a Path) -> Result<Self, WriteError> {
        ensure_inside(root, path)?;
        let open = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            // Opening would create the target of a dangling symlink, or wait for a pipe.
            if path.symlink_metadata().is_ok() && !path.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let mut file = OpenOptions::new().create(true).read(true).append(true).open(path)?;
            // Where a file system has no locks, one write in append mode still keeps lines whole.
            let _ = file.lock();
            let content = read_all(&mut file)?;
            Ok(Self { path, file, content })
        };
        open().map_err(|cause| failed(path, cause))
    }

    /// What the file holds between writes.
    pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::open(path)?;
        let _ = file.lock_shared();
        read_all(&mut file)
    }

    pub(crate) fn append(mut self, bytes: &[u8]) -> Result<(), WriteError> {
        let _whole = interrupt::postpone();
        let written = self.file.write_all(bytes).and_then(|()| self.file.sync_data());
        written.map_err(|cause| {
            // A full disk takes part of a write.
            let _ = self.file.set_len(self.content.len() as u64);
            failed(self.path, cause)
        })
    }
}

fn read_all(file: &mut File) -> io::Result<Vec<u8>> {
    let size = file.metadata()?.len();
    if size > MAX_SIZE {
        return Err(io::Error::other(format!("it has {size} bytes, and the limit is {MAX_SIZE}")));
    }
    let mut content = Vec::new();
    file.read_to_end(&mut content)?;
    Ok(content)
}
