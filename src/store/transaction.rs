//! Writes many files so that, if the process is killed between them, the next one can settle it.
//!
//! The journal holds each file's old and new bytes, and a mark for each write that was made. Its
//! content is written into the work tree unchecked, so it lies outside the repository, in a folder
//! that only the user can write.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::atomic::{Existing, put};
use super::{WriteError, cache, ensure_inside, failed, replace};
use crate::git::Git;
use crate::source::{RelPath, short_hash};

const EXTENSION: &str = "journal-1";

pub(crate) struct FileWrite<'a> {
    pub(crate) path: &'a RelPath,
    pub(crate) old: &'a [u8],
    /// `None` deletes the file.
    pub(crate) new: Option<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    /// Of the files that are not written, on which the proof of the others rested.
    rest: [u8; 32],
    /// The files of a group change together or not at all.
    groups: Vec<Vec<Record>>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    path: Vec<u8>,
    old: Vec<u8>,
    new: Option<Vec<u8>>,
    /// Tells a file that was left alone from one that a user has put back.
    modified: Option<SystemTime>,
    mode: Option<u32>,
}

/// What was done about runs that were killed.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Recovery {
    pub(crate) completed: usize,
    pub(crate) rolled_back: usize,
}

/// The writes in one root.
pub(crate) struct Transactions<'a> {
    root: &'a Path,
    /// `None` if the user has no place for journals outside the repository.
    folder: Option<PathBuf>,
    /// All files of the tree.
    files: Vec<&'a RelPath>,
}

impl<'a> Transactions<'a> {
    pub(crate) fn new(root: &'a Path, files: Vec<&'a RelPath>) -> Self {
        let top = Git::containing(root).map_or_else(|| root.to_owned(), |git| git.top().to_owned());
        let state =
            std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
        let places =
            state.map(|state| state.join("goldsweep")).into_iter().chain(cache::cache_dir());
        let is_outside = |folder: &PathBuf| {
            let real = folder.ancestors().filter_map(|above| above.canonicalize().ok());
            folder.is_absolute() && !real.into_iter().any(|real| real.starts_with(&top))
        };
        let folder = places
            .map(|place| place.join("journals"))
            .filter(is_outside)
            .find(|folder| can_hold(folder));
        Self { root, folder, files }
    }

    /// Writes each of `groups` whole or not at all. Gives the files that were left, with the cause.
    pub(crate) fn write(&self, groups: &[Vec<FileWrite<'_>>]) -> Vec<(RelPath, String)> {
        self.write_until(groups, usize::MAX)
    }

    /// Stops after `writes` of them as a kill would, which only tests ask for.
    fn write_until(
        &self,
        groups: &[Vec<FileWrite<'_>>],
        mut writes: usize,
    ) -> Vec<(RelPath, String)> {
        let record = |write: &FileWrite<'_>| {
            let metadata = write.path.under(self.root).metadata().ok();
            Record {
                path: write.path.as_bytes().to_vec(),
                old: write.old.to_vec(),
                new: write.new.map(<[u8]>::to_vec),
                modified: metadata.as_ref().and_then(|metadata| metadata.modified().ok()),
                mode: metadata.as_ref().and_then(mode_of),
            }
        };
        let mut groups: Vec<Vec<_>> =
            groups.iter().map(|group| group.iter().map(record).collect()).collect();
        // Until the rest is written, something may still need a file that is to go.
        groups.iter_mut().for_each(|group| group.sort_by_key(|record| record.new.is_none()));
        let is_one_write = groups.iter().flatten().nth(1).is_none();
        let journal =
            Journal { rest: if is_one_write { [0; 32] } else { self.stamp(&groups) }, groups };
        let mut saved = (!is_one_write).then(|| self.save(&journal));
        let (mut left, mut number, mut is_settled) = (Vec::new(), 0_u64, true);
        for group in &journal.groups {
            // One file is written atomically, and the next run makes anew what this one did not reach.
            let unsaved =
                saved.as_ref().and_then(|saved| saved.as_ref().err()).filter(|_| group.len() > 1);
            let (mut failure, mut done) = (unsaved.map(WriteError::to_string), 0);
            while let Some(record) = group.get(done).filter(|_| failure.is_none()) {
                let Some(fewer) = writes.checked_sub(1) else { return left };
                writes = fewer;
                failure = self.redo(record).err().map(|error| error.to_string());
                if let (None, Some(Ok((file, _)))) = (&failure, &mut saved) {
                    let _ = file.write_all(&(number + done as u64).to_le_bytes());
                }
                done += usize::from(failure.is_none());
            }
            if let Some(cause) = failure {
                group[..done]
                    .iter()
                    .rev()
                    .for_each(|record| is_settled &= self.undo(record).is_ok());
                left.extend(
                    group.iter().map(|record| (RelPath::from_bytes(&record.path), cause.clone())),
                );
            }
            number += group.len() as u64;
        }
        if let Some(Ok((_lock, path))) = saved.filter(|_| is_settled) {
            let _ = fs::remove_file(path);
        }
        left
    }

    /// Settles what killed runs have left. A file that anyone has changed since is never written.
    pub(crate) fn recover(&self) -> Result<Recovery, WriteError> {
        let mut recovery = Recovery::default();
        let entries =
            self.folder.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        for path in entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&self.prefix()))
            .map(|entry| entry.path())
        {
            // A run that is alive holds its lock.
            let Some(mut file) = File::open(&path).ok().filter(|file| file.try_lock().is_ok())
            else {
                continue;
            };
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(|cause| failed(&path, cause))?;
            // One that is cut short was never acted on.
            if let Ok((journal, marks)) = postcard::take_from_bytes::<Journal>(&bytes) {
                let marks = marks.as_chunks().0.iter().map(|mark| u64::from_le_bytes(*mark));
                self.settle(&journal, &marks.collect::<Vec<_>>(), &mut recovery)?;
            }
            let _ = fs::remove_file(&path);
        }
        Ok(recovery)
    }

    /// `marks` are the ascending numbers of the records that were written.
    fn settle(
        &self,
        journal: &Journal,
        marks: &[u64],
        recovery: &mut Recovery,
    ) -> Result<(), WriteError> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Untouched,
            Written,
            /// A user has gone on from the new text.
            BuiltOn,
            /// A user has changed the old text, or has put it back.
            Contested,
        }
        let mut number = 0;
        let mut state = |record: &Record| {
            let (path, is_marked) = (self.path(record), marks.binary_search(&number).is_ok());
            number += 1;
            let metadata = path.symlink_metadata().ok();
            let content =
                metadata.as_ref().map(|it| it.is_file().then(|| fs::read(&path).ok()).flatten());
            let is_old = content.as_ref().is_some_and(|it| it.as_ref() == Some(&record.old));
            match is_marked {
                _ if content == record.new.clone().map(Some) => State::Written,
                true if !is_old && content.is_some() && record.new.is_some() => State::BuiltOn,
                false
                    if is_old && metadata.and_then(|it| it.modified().ok()) == record.modified =>
                {
                    State::Untouched
                }
                _ => State::Contested,
            }
        };
        let states: Vec<Vec<_>> =
            journal.groups.iter().map(|group| group.iter().map(&mut state).collect()).collect();
        let is_as_left =
            states.iter().flatten().all(|state| matches!(state, State::Untouched | State::Written))
                && states.iter().flatten().any(|state| *state == State::Written)
                && journal.rest == self.stamp(&journal.groups);
        for (group, states) in journal.groups.iter().zip(&states) {
            let those = |wanted: State| {
                group.iter().zip(states).filter(move |it| *it.1 == wanted).map(|it| it.0)
            };
            if states.contains(&State::Contested) {
                for record in those(State::Written).rev() {
                    self.undo(record)?;
                    recovery.rolled_back += 1;
                }
            // A group that was not begun is only as good as its proof.
            } else if is_as_left || states.iter().any(|state| *state != State::Untouched) {
                for record in those(State::Untouched) {
                    self.redo(record)?;
                    recovery.completed += 1;
                }
            }
        }
        Ok(())
    }

    fn path(&self, record: &Record) -> PathBuf {
        RelPath::from_bytes(&record.path).under(self.root)
    }

    fn redo(&self, record: &Record) -> Result<(), WriteError> {
        replace(self.root, &self.path(record), &record.old, record.new.as_deref())
    }

    fn undo(&self, record: &Record) -> Result<(), WriteError> {
        let path = self.path(record);
        if let Some(new) = &record.new {
            return replace(self.root, &path, new, Some(&record.old));
        }
        ensure_inside(self.root, &path)?;
        put(&path, &record.old, Existing::Keep, true)
            .and_then(|()| set_mode(&path, record.mode))
            .map_err(|cause| failed(&path, cause))
    }

    /// Changes with any file but those of `groups`.
    fn stamp(&self, groups: &[Vec<Record>]) -> [u8; 32] {
        let written: std::collections::HashSet<_> =
            groups.iter().flatten().map(|record| record.path.as_slice()).collect();
        let mut hasher = blake3::Hasher::new();
        for path in self.files.iter().filter(|path| !written.contains(path.as_bytes())) {
            let state = path
                .under(self.root)
                .symlink_metadata()
                .ok()
                .map(|it| (it.len(), it.modified().ok()));
            hasher.update(format!("{:?}{state:?}", path.as_str()).as_bytes());
        }
        *hasher.finalize().as_bytes()
    }

    fn prefix(&self) -> String {
        format!("{}-", short_hash(self.root.as_os_str().as_encoded_bytes(), 32))
    }

    /// The file is locked for as long as it is open.
    fn save(&self, journal: &Journal) -> Result<(File, PathBuf), WriteError> {
        let nowhere = || {
            failed(
                Path::new("a journal"),
                io::Error::other("set XDG_STATE_HOME to a folder outside the repository"),
            )
        };
        let folder = self.folder.as_deref().ok_or_else(nowhere)?;
        let save = || {
            create_private(folder)?;
            let mut file = tempfile::Builder::new()
                .prefix(&self.prefix())
                .suffix(&format!(".{EXTENSION}"))
                .tempfile_in(folder)?;
            let _ = file.as_file().lock();
            file.write_all(&postcard::to_stdvec(journal).map_err(io::Error::other)?)?;
            file.as_file().sync_all()?;
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
            file.keep().map_err(|error| error.error)
        };
        save().map_err(|cause| failed(folder, cause))
    }
}

/// Whether `folder` is the user's alone, or can be made so. Nothing is created.
#[cfg(unix)]
fn can_hold(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    match folder.metadata() {
        Ok(metadata) => metadata.uid() == user && metadata.mode() & 0o022 == 0,
        Err(_) => {
            let nearest = folder.ancestors().find_map(|above| above.metadata().ok());
            nearest.is_some_and(|it| {
                it.is_dir()
                    && (it.uid() == user && it.mode() & 0o200 != 0 || it.mode() & 0o002 != 0)
            })
        }
    }
}

#[cfg(not(unix))]
fn can_hold(_: &Path) -> bool {
    true
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

#[cfg(unix)]
fn mode_of(metadata: &fs::Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata))
}

#[cfg(not(unix))]
fn mode_of(_: &fs::Metadata) -> Option<u32> {
    None
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "there are no modes"))]
fn set_mode(path: &Path, mode: Option<u32>) -> io::Result<()> {
    match mode {
        #[cfg(unix)]
        Some(mode) => fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{FileWrite, Recovery, Transactions};
    use crate::source::RelPath;

    /// One repair deletes `a` and edits `b` and `c`. Another edits `d`. `e` is left alone.
    /// After `writes` and the user's `edits`, gives what a recovery leaves.
    fn outcome(writes: usize, edits: &[(&str, &str)], is_killed: bool) -> (String, usize) {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("root");
        fs::create_dir(&root).unwrap();
        let paths = ["a", "b", "c", "d", "e"].map(RelPath::from);
        paths.iter().for_each(|path| fs::write(path.under(&root), "old").unwrap());
        let folder = Some(scratch.path().join("journals"));
        let transactions = Transactions { root: &root, folder, files: paths.iter().collect() };
        let write = |at: usize, new| FileWrite { path: &paths[at], old: b"old", new };
        let new = Some(&b"new"[..]);
        let groups = [vec![write(0, None), write(1, new), write(2, new)], vec![write(3, new)]];
        let edit =
            || edits.iter().for_each(|(path, text)| fs::write(root.join(path), text).unwrap());
        if !is_killed {
            edit();
        }
        let left = transactions.write_until(&groups, writes).len();
        if is_killed {
            edit();
        }
        transactions.recover().unwrap();
        assert_eq!(transactions.recover().unwrap(), Recovery::default());
        assert_eq!(fs::read_dir(scratch.path().join("journals")).unwrap().count(), 0);
        let read = |path: &RelPath| fs::read_to_string(path.under(&root)).unwrap_or("-".into());
        (paths.each_ref().map(read).join(" "), left)
    }

    #[test]
    fn a_killed_run_is_completed_or_rolled_back_around_what_a_user_changed() {
        for (writes, edits, expected) in [
            (0, &[][..], "old old old old old"),
            (1, &[], "- new new new old"),
            (2, &[], "- new new new old"),
            (3, &[], "- new new new old"),
            (1, &[("c", "mine")], "old old mine old old"),
            (2, &[("a", "mine")], "mine old old old old"),
            (1, &[("b", "mine")], "- mine new old old"),
            (2, &[("b", "old")], "old old old old old"),
            (3, &[("c", "old")], "old old old old old"),
            (3, &[("a", "mine")], "mine old old old old"),
            (1, &[("e", "mine")], "- new new old mine"),
            (3, &[("d", "mine")], "- new new mine old"),
        ] {
            assert_eq!(outcome(writes, edits, true).0, expected, "{writes} {edits:?}");
        }
    }

    #[test]
    fn a_write_that_fails_takes_back_its_group_and_no_other() {
        assert_eq!(outcome(9, &[], false), ("- new new new old".into(), 0));
        assert_eq!(outcome(9, &[("a", "mine")], false), ("mine old old new old".into(), 3));
        assert_eq!(outcome(9, &[("d", "mine")], false), ("- new new mine old".into(), 1));
    }
}
