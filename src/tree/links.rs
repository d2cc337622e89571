//! Follows symlinks inside a tree, by name alone, so that a commit behaves like the disk.

use super::{Entry, Kind, Tree};
use crate::source::{RelPath, path};

/// Linux gives up after as many.
const MAX_LINK_HOPS: usize = 40;
/// How many linked folders one name may pass through.
const MAX_LINKED_FOLDER_DEPTH: usize = 3;
/// Linked folders multiply names, and scope needs only a few.
const MAX_ALIASES: usize = 32;

/// Where a path leads.
#[derive(Debug)]
pub(crate) enum Found<'a> {
    /// Never a symlink.
    Entry(&'a Entry),
    /// A folder, by its real path.
    Folder(String),
    /// The path enters a nested repository, whose files are unknown.
    InsideNested,
    OutsideRoot,
    /// Nothing is there, or the symlinks form a loop.
    Missing,
}

impl Tree {
    /// Follows `path`, which may hold `.`, `..` and symlinks.
    pub(crate) fn resolve<'a>(&'a self, path: &str) -> Found<'a> {
        if path.len() as u64 > super::MAX_LINK_TARGET_LEN {
            return Found::Missing;
        }
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut current = String::new();
        let mut hops = 0;
        while let Some(part) = pending.pop() {
            let folder = current;
            let Some(next) = path::join(&folder, part) else { return Found::OutsideRoot };
            current = next;
            let Some(entry) = self.get(&current) else { continue };
            match &entry.kind {
                Kind::Link(target) if target.starts_with('/') => return Found::OutsideRoot,
                Kind::Link(target) if hops < MAX_LINK_HOPS => {
                    hops += 1;
                    pending.extend(target.rsplit('/'));
                    current = folder;
                }
                Kind::Link(_) => return Found::Missing,
                _ if pending.is_empty() => return Found::Entry(entry),
                Kind::Nested => return Found::InsideNested,
                _ => return Found::Missing,
            }
        }
        if current.is_empty() || !self.below(&current).is_empty() {
            Found::Folder(current)
        } else {
            Found::Missing
        }
    }

    /// Gives each file the names that symlinks give it, so that it is scanned once for all of them.
    pub(super) fn attach_aliases(&mut self) {
        let mut names = Vec::new();
        for entry in self.entries.iter().filter(|entry| matches!(entry.kind, Kind::Link(_))) {
            self.collect_aliases(entry, entry.path.as_bytes(), 1, &mut names);
        }
        for (index, alias) in names {
            let aliases = &mut self.entries_mut()[index].aliases;
            if aliases.len() < MAX_ALIASES {
                aliases.push(alias);
            }
        }
    }

    fn collect_aliases(
        &self,
        link: &Entry,
        name: &[u8],
        depth: usize,
        names: &mut Vec<(usize, RelPath)>,
    ) {
        match self.resolve(&link.path) {
            Found::Entry(target) => {
                let index = self.entries.partition_point(|entry| entry.path < target.path);
                names.push((index, RelPath::from_bytes(name)));
            }
            // A link to a folder above itself is a loop, and names nothing new.
            Found::Folder(folder) if !path::is_within(&link.path, &folder) => {
                for index in self.range_below(&folder) {
                    if names.len() > self.entries.len() * MAX_ALIASES {
                        return;
                    }
                    let entry = &self.entries[index];
                    let alias =
                        [name, entry.path.as_bytes().get(folder.len()..).unwrap_or_default()]
                            .concat();
                    if !matches!(entry.kind, Kind::Link(_)) {
                        names.push((index, RelPath::from_bytes(&alias)));
                    } else if depth < MAX_LINKED_FOLDER_DEPTH {
                        self.collect_aliases(entry, &alias, depth + 1, names);
                    }
                }
            }
            _ => {}
        }
    }
}
