//! Looks at the tracked files folder by folder, which also shows where untracked ones may be.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use rayon::prelude::*;

use crate::git::Listed;
use crate::source::{RelPath, path};

#[derive(Default)]
pub(super) struct Sighted<'a> {
    /// In the order of the index.
    pub(super) files: Vec<(&'a Listed, io::Result<Metadata>)>,
    /// Every untracked file is one of these, or below one.
    pub(super) others: Vec<RelPath>,
}

/// Each tracked folder's files, with their places in the index.
type Folders<'a> = HashMap<&'a str, Vec<(usize, &'a Listed)>>;

pub(super) fn look_for<'a>(root: &Path, tracked: &'a [Listed]) -> Sighted<'a> {
    let mut folders = Folders::from([("", Vec::new())]);
    let mut entered = HashSet::new();
    for (place, file) in tracked.iter().enumerate() {
        folders.entry(path::parent(&file.path)).or_default().push((place, file));
        for folder in path::ancestors(&file.path).take_while(|folder| entered.insert(*folder)) {
            folders.entry(folder).or_default();
        }
    }
    let looks: Vec<_> =
        folders.par_iter().map(|(folder, files)| look(root, folder, files, &folders)).collect();
    // Git still lists the files of a tracked folder that has become a symlink, to anywhere.
    let seen: HashSet<_> = looks.iter().flat_map(|look| &look.folders).collect();
    let is_linked = |folder: &&&str| {
        !folder.is_empty() && !seen.contains(*folder) && root.join(folder).is_symlink()
    };
    let linked: Vec<&str> = folders.keys().filter(is_linked).copied().collect();
    let (mut found, mut others) = (Vec::from_iter(tracked.iter().map(|_| None)), Vec::new());
    for look in looks {
        if !linked.iter().any(|folder| path::is_within(look.folder, folder)) {
            look.files.into_iter().for_each(|(place, metadata)| found[place] = Some(metadata));
            others.extend(look.others);
        }
    }
    let files = tracked.iter().zip(found).filter_map(|(file, found)| Some((file, found?)));
    Sighted { files: files.collect(), others }
}

#[derive(Default)]
struct Look<'a> {
    folder: &'a str,
    files: Vec<(usize, io::Result<Metadata>)>,
    /// The tracked folders in it that are real ones.
    folders: Vec<&'a str>,
    others: Vec<RelPath>,
}

fn look<'a>(
    root: &Path,
    folder: &'a str,
    files: &[(usize, &Listed)],
    all: &Folders<'a>,
) -> Look<'a> {
    let mut look = Look { folder, ..Look::default() };
    let mut is_seen = vec![false; files.len()];
    let mut name = if folder.is_empty() { Vec::new() } else { format!("{folder}/").into_bytes() };
    let start = name.len();
    let read = fs::read_dir(root.join(folder)).and_then(|mut items| {
        items.try_for_each(|item| {
            let item = item?;
            name.truncate(start);
            name.extend_from_slice(item.file_name().as_encoded_bytes());
            let is_folder = item.file_type()?.is_dir();
            let tracked = str::from_utf8(&name).ok().and_then(|name| all.get_key_value(name));
            match (files.binary_search_by(|(_, file)| file.path.as_bytes().cmp(&name)), tracked) {
                // Windows updates what a folder says of its files lazily.
                (Ok(_), _) if !is_folder && cfg!(windows) => {}
                (Ok(at), _) if !is_folder => {
                    is_seen[at] = true;
                    look.files.push((files[at].0, item.metadata()));
                }
                (Err(_), Some((tracked, _))) if is_folder => look.folders.push(tracked),
                _ if &name[start..] == b".git" => {}
                _ => look.others.push(RelPath::from_bytes(&name)),
            }
            Ok(())
        })
    });
    if read.is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
        look.others.push(folder.into());
    }
    // The file system may spell a name otherwise than git does, or refuse only the listing.
    let unseen = files.iter().zip(is_seen).filter(|(_, is_seen)| !is_seen);
    look.files.extend(
        unseen.map(|((place, file), _)| (*place, file.path.under(root).symlink_metadata())),
    );
    look
}
