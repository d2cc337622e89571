//! Replaces whole folders, together with the file that describes them.
//!
//! All is written beside its place first. What is then left to do is one rename for each folder and
//! one for the file, which an interrupt waits for and a failure takes back.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{WriteError, atomic, ensure_inside, failed, interrupt};

const STAGE: &str = ".goldsweep-folders.tmp";
/// Where an old folder waits, on a system that cannot exchange two.
const ASIDE: &str = "aside";

/// `None` stands for no file.
pub(crate) struct FileEdit {
    /// Below its folder.
    pub(crate) path: String,
    pub(crate) old: Option<Vec<u8>>,
    pub(crate) new: Option<Vec<u8>>,
}

/// The folders in `parent`, and the file in `home` that describes them.
pub(crate) struct Folders<'a> {
    pub(crate) root: &'a Path,
    pub(crate) home: PathBuf,
    pub(crate) parent: PathBuf,
}

impl Folders<'_> {
    /// Puts back a folder that a killed run had moved aside.
    pub(crate) fn recover(&self) {
        let (stage, _turn) = (self.home.join(STAGE), atomic::lock(&self.home));
        let aside = stage.join(ASIDE);
        // A repository may have put links here.
        let is_inside =
            [&aside, &self.parent].iter().all(|it| ensure_inside(self.root, it).is_ok());
        if is_inside && !stage.is_symlink() && !aside.is_symlink() {
            for entry in aside.read_dir().into_iter().flatten().flatten() {
                let place = self.parent.join(entry.file_name());
                if place.symlink_metadata().is_err() {
                    let _ = fs::rename(entry.path(), place);
                }
            }
        }
    }

    /// Makes all edits or none. A folder keeps its other files, and goes if it has none.
    pub(crate) fn write(
        &self,
        folders: &[(&str, &[FileEdit])],
        description: &FileEdit,
    ) -> Result<(), WriteError> {
        [&self.home, &self.parent].iter().try_for_each(|path| ensure_inside(self.root, path))?;
        let new_folders: Vec<_> = self.parent.ancestors().take_while(|it| !it.exists()).collect();
        fs::create_dir_all(&self.parent).map_err(|cause| failed(&self.parent, cause))?;
        let (stage, _turn) = (self.home.join(STAGE), atomic::lock(&self.home));
        let _whole = interrupt::postpone();
        let _ = fs::remove_dir_all(&stage).or_else(|_| fs::remove_file(&stage));
        let result = self.stage(&stage, folders, description);
        let result = result.and_then(|()| self.commit(&stage, folders, description));
        // What could not be put back waits there for `recover`.
        if !stage.join(ASIDE).read_dir().is_ok_and(|mut left| left.next().is_some()) {
            let _ = fs::remove_dir_all(&stage);
        }
        new_folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
        result
    }

    fn stage(
        &self,
        stage: &Path,
        folders: &[(&str, &[FileEdit])],
        description: &FileEdit,
    ) -> Result<(), WriteError> {
        // A kill leaves the stage behind, and neither git nor a scan should see it.
        let made =
            put(&stage.join(".gitignore"), b"*\n").and_then(|()| fs::create_dir(stage.join(ASIDE)));
        made.map_err(|cause| failed(stage, cause))?;
        for (name, edits) in folders {
            let (place, staged) = (self.parent.join(name), stage.join("new").join(name));
            let edited: Vec<_> = edits.iter().map(|edit| place.join(&edit.path)).collect();
            fs::create_dir_all(&staged).map_err(|cause| failed(&staged, cause))?;
            copy_others(&place, &staged, &edited)?;
            edits.iter().try_for_each(|edit| edit.stage(&place, &staged))?;
        }
        description.stage(&self.home, stage)
    }

    fn commit(
        &self,
        stage: &Path,
        folders: &[(&str, &[FileEdit])],
        description: &FileEdit,
    ) -> Result<(), WriteError> {
        let exchange = |name: &str| {
            let place = self.parent.join(name);
            let [staged, aside] = ["new", ASIDE].map(|folder| stage.join(folder).join(name));
            exchange(&staged, &place, &aside).map_err(|cause| failed(&place, cause))
        };
        let mut done = 0;
        let result = folders.iter().try_for_each(|(name, _)| exchange(name).map(|()| done += 1));
        let result = result.and_then(|()| {
            let file = self.home.join(&description.path);
            let written = match description.new {
                Some(_) => fs::rename(stage.join(&description.path), &file),
                None => fs::remove_file(&file),
            };
            written.map_err(|cause| failed(&file, cause))
        });
        for (name, _) in &folders[..done] {
            match result {
                Ok(()) => _ = fs::remove_dir(self.parent.join(name)),
                Err(_) => _ = exchange(name),
            }
        }
        result
    }
}

impl FileEdit {
    fn stage(&self, folder: &Path, staged: &Path) -> Result<(), WriteError> {
        let (path, copy) = (folder.join(&self.path), staged.join(&self.path));
        let is_as_read = match &self.old {
            Some(old) => fs::read(&path).is_ok_and(|now| now == *old),
            // By its exact name: where case is ignored, it may replace a file that differs only in that.
            None => {
                let mut beside =
                    path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
                !beside.any(|entry| entry.path() == path)
            }
        };
        let written = match &self.new {
            _ if !is_as_read => Err(io::Error::other("it has changed since it was read")),
            Some(new) => put(&copy, new),
            None => Ok(()),
        };
        written.map_err(|cause| failed(&path, cause))
    }
}

fn put(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Copies what is at `from`, except the files that are `left_out`.
fn copy_others(from: &Path, to: &Path, left_out: &[PathBuf]) -> Result<(), WriteError> {
    let copied = match from.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(metadata) if metadata.is_dir() => {
            for entry in from.read_dir().map_err(|cause| failed(from, cause))? {
                let name = entry.map_err(|cause| failed(from, cause))?.file_name();
                copy_others(&from.join(&name), &to.join(&name), left_out)?;
            }
            Ok(())
        }
        Ok(_) if left_out.iter().any(|path| path == from) => Ok(()),
        Ok(metadata) if metadata.is_file() => {
            let folder = to.parent().map_or(Ok(()), fs::create_dir_all);
            // A link keeps the file's times, and what an editor writes meanwhile.
            folder.and_then(|()| fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)))
        }
        Ok(_) => Err(io::Error::other("it is not a regular file")),
    };
    copied.map_err(|cause| failed(from, cause))
}

/// Each takes the other's place. One of them may be absent.
fn exchange(staged: &Path, place: &Path, aside: &Path) -> io::Result<()> {
    match (staged.exists(), place.exists()) {
        (true, true) => {}
        (true, false) => return fs::rename(staged, place),
        (false, _) => return fs::rename(place, staged),
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staged, CWD, place, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    fs::rename(place, aside)?;
    fs::rename(staged, place).inspect_err(|_| _ = fs::rename(aside, place))?;
    let _ = fs::rename(aside, staged);
    Ok(())
}
