//! The folders and owners that get a grade.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::census::Census;
use super::grade::Tally;
use crate::repo::codeowners::CodeOwners;
use crate::source::path;

const MAX_AUTOMATIC_DEPTH: usize = 3;
/// A smaller folder is graded whole, however much of the repository it is.
const MIN_LINES_TO_SPLIT: usize = 2000;
// Names of areas are hashed into the stamp of a saved report.
pub(super) const OVERALL: &str = "all";
pub(super) const ROOT: &str = "(root)";
const NO_OWNER: &str = "(no owner)";

#[derive(Serialize)]
pub(super) struct Area {
    pub(super) name: String,
    pub(super) is_package: bool,
    pub(super) grade: Option<char>,
    pub(super) score: Option<usize>,
    #[serde(flatten)]
    pub(super) tally: Tally,
    /// Its score at each point of the trend, where it had files.
    pub(super) earlier_scores: Vec<Option<usize>>,
}

impl Area {
    pub(super) fn new(name: String, tally: Tally, earlier_scores: Vec<Option<usize>>) -> Self {
        Self {
            name,
            is_package: false,
            grade: tally.grade(),
            score: tally.score(),
            tally,
            earlier_scores,
        }
    }

    /// Since the start of the trend; `None` if it is newer than that.
    pub(super) fn change(&self) -> Option<isize> {
        self.score?.checked_signed_diff((*self.earlier_scores.first()?)?)
    }

    /// Its name for people, and a remark where the name alone would seem to cover more.
    pub(super) fn shown_name(&self) -> (&str, Option<&'static str>) {
        match self.name.strip_suffix('*').filter(|folder| folder.ends_with('/')) {
            Some(folder) => (folder, Some("(without subfolders)")),
            None => (&self.name, None),
        }
    }

    /// Its letter, with a mark if some of its files could not be checked.
    pub(super) fn shown_grade(&self) -> String {
        format!("{}{}", self.grade.unwrap_or('–'), if self.tally.unchecked > 0 { "?" } else { "" })
    }
}

/// The `packages`, and for the other files the top-level folders. A folder gives way to those in it
/// if it holds a package, or over a quarter of all lines.
pub(super) fn folders(
    now: &Census,
    earlier: &[&Census],
    depth: Option<usize>,
    packages: &HashSet<&str>,
) -> Vec<Area> {
    let mut lines: HashMap<&str, usize> = HashMap::new();
    for (file, tally) in &now.files {
        path::ancestors(file).for_each(|folder| *lines.entry(folder).or_default() += tally.lines);
    }
    let limit = (now.total().lines / 4).max(MIN_LINES_TO_SPLIT);
    let is_split = |(folder, lines): &(&str, usize)| {
        let level = folder.split('/').count();
        depth.map_or(level < MAX_AUTOMATIC_DEPTH && *lines > limit, |depth| level < depth)
    };
    let large = lines.into_iter().filter(is_split).map(|(folder, _)| folder);
    let split: HashSet<_> =
        large.chain(packages.iter().flat_map(|it| path::ancestors(it))).collect();
    let mut areas = by_name(now, earlier, |file| {
        if let Some(package) = path::ancestors(file).find(|folder| packages.contains(folder)) {
            return vec![format!("{package}/")];
        }
        let outermost_whole = path::ancestors(file)
            .filter(|folder| !folder.is_empty() && !split.contains(folder))
            .last();
        vec![match (outermost_whole, path::parent(file)) {
            (Some(folder), _) => format!("{folder}/"),
            (None, "") => ROOT.to_owned(),
            (None, folder) => format!("{folder}/*"),
        }]
    });
    for area in &mut areas {
        area.is_package = area.name.strip_suffix('/').is_some_and(|it| packages.contains(it));
    }
    areas
}

/// A file counts in full for each of its owners. Empty if no file has any.
pub(super) fn owners(now: &Census, earlier: &[&Census], code_owners: &CodeOwners) -> Vec<Area> {
    let mut known: HashMap<String, Vec<String>> = HashMap::new();
    let look_up = |file: &str| {
        let line = code_owners.of(file).unwrap_or_default();
        let mut owners: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
        owners.sort();
        owners.dedup();
        if owners.is_empty() { vec![NO_OWNER.to_owned()] } else { owners }
    };
    let mut areas = by_name(now, earlier, |file| {
        known.entry(file.to_owned()).or_insert_with(|| look_up(file)).clone()
    });
    if areas.iter().all(|area| area.name == NO_OWNER) {
        areas.clear();
    }
    areas
}

/// Worst first.
fn by_name(
    now: &Census,
    earlier: &[&Census],
    mut names_of: impl FnMut(&str) -> Vec<String>,
) -> Vec<Area> {
    let mut tallies = |census: &Census| {
        let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
        for (file, tally) in &census.files {
            names_of(file).into_iter().for_each(|name| tallies.entry(name).or_default().add(tally));
        }
        tallies
    };
    let before: Vec<_> = earlier.iter().map(|census| tallies(census)).collect();
    let area = |(name, tally): (String, Tally)| {
        let scores = before.iter().map(|then| then.get(&name).and_then(Tally::score)).collect();
        Area::new(name, tally, scores)
    };
    let mut areas: Vec<_> = tallies(now).into_iter().map(area).collect();
    areas.sort_by_key(|area| area.score);
    areas
}

#[cfg(test)]
mod tests {
    use super::{Census, HashSet, Tally, folders};

    #[test]
    fn a_folder_that_is_too_much_of_the_whole_is_graded_by_its_parts() {
        for (files, depth, expected) in [
            (&[("a/x/1", 900), ("a/2", 900), ("3", 1)][..], None, "(root) a/"),
            (&[("a/x/1", 1900), ("a/2", 900), ("b/y/3", 1)], None, "a/* a/x/ b/"),
            (&[("a/b/c/d/1", 2000), ("a/b/c/e/2", 2000)], None, "a/b/c/"),
            (&[("a/x/1", 2000), ("a/y/2", 2000)], Some(1), "a/"),
            (&[("a/x/1", 1), ("a/y/z/2", 1)], Some(2), "a/x/ a/y/"),
        ] {
            let file = |&(path, lines): &(&str, usize)| {
                (path.into(), Tally { files: 1, lines, ..Tally::default() })
            };
            let census = Census { files: files.iter().map(file).collect(), ..Census::default() };
            let names: Vec<_> = folders(&census, &[], depth, &HashSet::new())
                .into_iter()
                .map(|area| area.name)
                .collect();
            assert_eq!(names.join(" "), expected);
        }
    }
}
