//! Limits on a file's size. The identity leaves the size out, so that accepted debt may be edited.

use rayon::prelude::*;

use super::subject::{PATH_CAPTURES, Subject};
use crate::finding::Oversize;
use crate::matcher::prefilter::Sightings;
use crate::matcher::{
    Captures, Check, CheckError, File, FileMatcher, Hit, Matcher, TreeContext, TreeMatcher,
};
use crate::parse::fields::Field;
use crate::source::RelPath;

/// A number of lines as a [`FileMatcher`], and of bytes as a [`TreeMatcher`], which alone sees
/// binary files.
struct Limit(u64);

pub(super) fn compile_lines(field: Field<'_>) -> Option<Matcher> {
    Some(Matcher::PerFile(Box::new(Limit(field.number()?))))
}

pub(super) fn compile_bytes(field: Field<'_>) -> Option<Matcher> {
    Some(Matcher::WholeTree(Box::new(Limit(field.byte_size()?))))
}

impl Limit {
    fn check(&self, path: &str, size: u64) -> Option<Hit> {
        (size > self.0).then(|| {
            let hit = Subject { path, groups: None }.hit(&Captures::upper_case(PATH_CAPTURES));
            let hit = Hit { oversize: Some(Oversize { size, limit: self.0 }), ..hit };
            hit.capturing("SIZE", size.to_string()).capturing("LIMIT", self.0.to_string())
        })
    }
}

impl Check for Limit {
    fn reads(&self, _path: &str) -> bool {
        true
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&[PATH_CAPTURES, &["SIZE", "LIMIT"]].concat())
    }

    fn example_path(&self) -> Option<String> {
        Some("example.txt".to_owned())
    }
}

impl FileMatcher for Limit {
    fn run(&self, file: &File, _: &Sightings) -> Result<Vec<Hit>, CheckError> {
        let text = file.text();
        let has_open_line = !text.is_empty() && !text.ends_with('\n');
        let lines =
            memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(has_open_line);
        Ok(self.check(&file.entry.path, lines as u64).into_iter().collect())
    }
}

impl TreeMatcher for Limit {
    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let hits = tree_context.files.par_iter().filter_map(|entry| {
            match tree_context.repo.tree.size(entry) {
                Ok(size) => self.check(&entry.path, size).map(|hit| (entry.path.clone(), hit)),
                Err(error) => {
                    tree_context.problem(CheckError::of_read(&error)?.at(&entry.path));
                    None
                }
            }
        });
        hits.collect()
    }
}
