//! Lists the work tree.

use std::fs::{self, FileType, Metadata};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::mpsc;

use ignore::WalkBuilder;
use rayon::prelude::*;

use super::tracked::{self, Sighted};
use super::{Content, Entry, Kind, Root, State};
use crate::finding::{Problem, ProblemKind};
use crate::git::{self, Git, GitError, Listed, Mode};
use crate::source::{RelPath, path};
use crate::store::is_temporary;

/// An ignored file stays out even if a symlink leads to it, since it may hold credentials.
pub(super) fn list(root: &Root) -> (Vec<Entry>, Vec<Problem>) {
    let folder = &root.folder;
    match root.git.as_ref().map(|git| list_with_git(folder, git)) {
        Some(Ok(entries)) => (entries, Vec::new()),
        // A walk misses files that are both tracked and ignored, so the run stays incomplete.
        Some(Err(error)) => {
            let (entries, mut problems) = walk(folder, true);
            problems.push(error.into());
            (entries, problems)
        }
        None => walk(folder, true),
    }
}

/// Everything below `folder`, relative to it, whatever ignore files say.
pub(crate) fn files_on_disk(folder: &Path) -> (Vec<Entry>, Vec<Problem>) {
    let (mut entries, problems) = walk(folder, false);
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    (entries, problems)
}

/// Git is asked for untracked files only where the folders of the tracked ones hold other names.
fn list_with_git(root: &Path, git: &Git) -> Result<Vec<Entry>, GitError> {
    let tracked = git.index_files()?;
    let Sighted { files, others } = tracked::look_for(root, &tracked);
    let mut entries: Vec<_> = files
        .into_par_iter()
        .filter_map(|(file, metadata)| tracked_entry(root, file, metadata))
        .collect();
    let untracked = git.untracked_files_at(&others)?;
    let untracked = untracked.into_par_iter().filter(|file| !is_temporary(path::file_name(file)));
    entries.par_extend(untracked.filter_map(|path| {
        let metadata = path.under(root).symlink_metadata().ok()?;
        Some(entry(root, path, metadata.file_type(), Some(&metadata)))
    }));
    Ok(entries)
}

fn tracked_entry(root: &Path, file: &Listed, metadata: io::Result<Metadata>) -> Option<Entry> {
    let path = file.path.clone();
    let kind = match metadata {
        _ if file.mode == Mode::Submodule => Kind::Nested,
        Ok(metadata) if metadata.is_dir() => return None,
        // Where symlinks are unsupported, git writes the target into a plain file.
        Ok(metadata) if metadata.is_file() && file.mode == Mode::Symlink => {
            let bytes = super::read_file(&path.under(root), super::MAX_LINK_TARGET_LEN);
            match bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
                Some(target) if !target.contains('\n') => Kind::Link(target),
                _ => Kind::File(Content::Disk(State::of(&metadata))),
            }
        }
        Ok(metadata) => {
            let state = Some(&metadata).filter(|_| !file.is_overlooked);
            return Some(entry(root, path, metadata.file_type(), state));
        }
        Err(_) if file.sparse => Kind::Sparse,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return None;
        }
        // Reading it will report the cause, if a rule wants the file.
        Err(_) => Kind::File(Content::Disk(None)),
    };
    Some(Entry::new(path, kind))
}

fn entry(root: &Path, path: RelPath, file_type: FileType, metadata: Option<&Metadata>) -> Entry {
    let kind = if file_type.is_file() {
        Kind::File(Content::Disk(metadata.and_then(State::of)))
    } else if file_type.is_dir() {
        Kind::Nested
    } else if let Ok(target) = fs::read_link(path.under(root)) {
        Kind::Link(match target.strip_prefix(root) {
            Ok(inside) => "../".repeat(path.matches('/').count()) + &RelPath::from_native(inside),
            Err(_) => target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        })
    } else {
        Kind::Special
    };
    Entry::new(path, kind)
}

fn walk(root: &Path, obey_ignore_files: bool) -> (Vec<Entry>, Vec<Problem>) {
    if let Some(problem) = obey_ignore_files.then(|| unsafe_ignore_file(root, root)).flatten() {
        return (Vec::new(), vec![problem]);
    }
    let ((refuse, refused), (note_nested, nested)) = (mpsc::channel(), mpsc::channel());
    let top = root.to_owned();
    let mut walker = WalkBuilder::new(root);
    walker.standard_filters(false).require_git(false);
    walker.git_ignore(obey_ignore_files).ignore(obey_ignore_files);
    walker.filter_entry(move |item| {
        let is_folder = item.file_type().is_some_and(|kind| kind.is_dir());
        if obey_ignore_files
            && is_folder
            && let Some(problem) = unsafe_ignore_file(&top, item.path())
        {
            let _ = refuse.send(problem);
            return false;
        }
        let is_nested = obey_ignore_files && is_folder && git::is_top_level(item.path());
        if is_nested {
            let _ = note_nested.send(item.path().to_owned());
        }
        !is_nested
            && item.file_name() != ".git"
            && !item.file_name().to_str().is_some_and(is_temporary)
    });
    let relative = |path: &Path| RelPath::from_native(path.strip_prefix(root).unwrap_or(path));
    let (mut entries, mut problems) = (Vec::new(), Vec::new());
    for item in walker.build() {
        match item {
            Ok(item) => {
                let file_type = item.file_type().filter(|kind| !kind.is_dir());
                entries.extend(file_type.map(|kind| {
                    entry(root, relative(item.path()), kind, item.metadata().ok().as_ref())
                }));
            }
            Err(error) => {
                let message =
                    format!("cannot list a folder: {error}. Fix its permissions, or ignore it.");
                problems.push(Problem::general(ProblemKind::Unreadable, message));
            }
        }
    }
    problems.extend(refused.try_iter());

    entries.extend(nested.try_iter().map(|folder| Entry::new(relative(&folder), Kind::Nested)));
    (entries, problems)
}

/// The walker would open an ignore file wherever it leads, and wait for a pipe.
fn unsafe_ignore_file(root: &Path, folder: &Path) -> Option<Problem> {
    let is_unsafe = |file: &std::path::PathBuf| {
        file.exists()
            && !file.canonicalize().is_ok_and(|real| real.is_file() && real.starts_with(root))
    };
    let file =
        [".gitignore", ".ignore"].map(|name| folder.join(name)).into_iter().find(is_unsafe)?;
    let message =
        "its folder was not checked: this is no regular file inside the root. Replace it with one.";
    Some(Problem::at(
        &RelPath::from_native(file.strip_prefix(root).ok()?),
        ProblemKind::Unreadable,
        message,
    ))
}
