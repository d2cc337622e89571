//! The files and folders that a layout rule is about, and the parts of their paths.

use regex::Regex;

use crate::matcher::{Captures, Hit, TreeContext};
use crate::source::path;
use crate::tree::Entry;

pub(super) const PATH_CAPTURES: &[&str] = &["PATH", "NAME", "STEM", "FOLDER"];

/// The files that are in scope by their own names. A symlink's name says nothing about its target's.
pub(super) fn named_files<'a>(tree_context: &TreeContext<'a>) -> Vec<&'a Entry> {
    let files = tree_context.files.iter().copied();
    files.filter(|entry| entry.aliases.is_empty() || tree_context.covers(&entry.path)).collect()
}

pub(super) fn path_captures(pattern: Option<&Regex>) -> Captures {
    let mut captures = Captures::upper_case(PATH_CAPTURES);
    if let Some(pattern) = pattern {
        captures.names.extend(pattern.capture_names().flatten().map(str::to_owned));
        captures.any_case = true;
    }
    captures
}

/// A file or folder that a demand is made of.
pub(super) struct Subject<'a> {
    pub(super) path: &'a str,
    pub(super) groups: Option<regex::Captures<'a>>,
}

impl Subject<'_> {
    pub(super) fn group(&self, name: &str) -> Option<regex::Match<'_>> {
        self.groups.as_ref()?.name(name)
    }

    pub(super) fn capture(&self, name: &str) -> &str {
        let file_name = path::file_name(self.path);
        match (self.group(name), name) {
            (Some(group), _) => group.as_str(),
            (None, "PATH") => self.path,
            (None, "NAME") => file_name,
            (None, "STEM") => path::extension(file_name)
                .map_or(file_name, |extension| &file_name[..file_name.len() - extension.len() - 1]),
            (None, "FOLDER") => path::file_name(path::parent(self.path)),
            _ => "",
        }
    }

    pub(super) fn hit(&self, captures: &Captures) -> Hit {
        let add = |hit: Hit, name: &String| hit.capturing(name, self.capture(name));
        captures.names.iter().fold(Hit::at(0..0), add)
    }
}
