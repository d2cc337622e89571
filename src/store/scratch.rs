//! A temporary folder outside the work tree.

use std::fs;
use std::path::{Path, PathBuf};

use super::{OnInterrupt, WriteError, failed, interrupt};

pub(crate) struct Scratch {
    folder: tempfile::TempDir,
    _removal: OnInterrupt,
}

impl Scratch {
    pub(crate) fn new() -> Result<Self, WriteError> {
        let folder = tempfile::Builder::new().prefix("goldsweep-").tempdir();
        let folder = folder.map_err(|cause| failed(&std::env::temp_dir(), cause))?;
        let path = folder.path().to_owned();
        Ok(Self { folder, _removal: OnInterrupt::new(move || _ = fs::remove_dir_all(&path)) })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Gives `path` this content, unless it has it: build tools go by the time of the last write.
    pub(crate) fn put(
        &self,
        path: &Path,
        bytes: &[u8],
        like: Option<&Path>,
    ) -> Result<(), WriteError> {
        let is_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if is_file && fs::read(path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        let permissions = like
            .and_then(|original| fs::metadata(original).ok())
            .map(|metadata| metadata.permissions());
        let _whole = interrupt::postpone();
        let written = make_room(path).and_then(|()| fs::write(path, bytes));
        written
            .and_then(|()| {
                permissions.map_or(Ok(()), |permissions| fs::set_permissions(path, permissions))
            })
            .map_err(|cause| failed(path, cause))
    }

    pub(crate) fn link(&self, path: &Path, target: &str) -> Result<(), WriteError> {
        #[cfg(unix)]
        let link = |target: &str| std::os::unix::fs::symlink(target, path);
        // As git does where symlinks need privileges.
        #[cfg(not(unix))]
        let link = |target: &str| fs::write(path, target);
        let _whole = interrupt::postpone();
        make_room(path).and_then(|()| link(target)).map_err(|cause| failed(path, cause))
    }

    /// Removes a file or a folder, unless a symlink above it leads out of here.
    pub(crate) fn remove(&self, path: &Path) {
        let [own, parent] = [Some(self.path()), path.parent()].map(|at| at?.canonicalize().ok());
        if own.zip(parent).is_some_and(|(own, parent)| parent.starts_with(own)) {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }

    /// Makes a folder, unless it is there.
    pub(crate) fn make_folder(&self, path: &Path) -> Result<(), WriteError> {
        fs::create_dir_all(path).map_err(|cause| failed(path, cause))
    }

    /// A new, empty file for a program's output.
    pub(crate) fn log(&self) -> Result<(fs::File, PathBuf), WriteError> {
        let path = self.path().join("output.log");
        Ok((fs::File::create(&path).map_err(|cause| failed(&path, cause))?, path))
    }
}

fn make_room(path: &Path) -> std::io::Result<()> {
    let _ = fs::remove_file(path);
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
