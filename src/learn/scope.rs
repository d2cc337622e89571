//! Gives a draft the scope that its edits had: tests, library code, a package or some folders.

use std::collections::BTreeSet;

use super::candidate::RuleCandidate;
use super::lesson::Spot;
use super::shapes::Form;
use crate::repo::Repo;
use crate::repo::role::RoleKind;
use crate::source::path;

/// A folder with this many other occurrences for each edit has a habit of its own.
const MAX_SIBLINGS_PER_EDIT: usize = 5;
/// One file, which a program may have written, is no folder's habit.
const MAX_PER_FILE: usize = 5;
const MAX_FOLDERS: usize = 3;

/// Sets the candidate's `files`, and drops the siblings outside them.
pub(super) fn confine(repo: &Repo<'_>, candidate: &mut RuleCandidate) {
    let Some(siblings) = candidate.siblings.as_mut() else { return };
    let edits = &candidate.instances;
    // The survey has reported the files whose roles are unknown.
    let role = |spot: &Spot| repo.role(&spot.path).map(|role| role.kind).unwrap_or_default();
    let glob = |spot: &Spot| glob_of_kind(repo, &spot.path);
    let roles: Vec<_> = edits.iter().map(role).collect();
    // A name that is gone or has moved is wrong wherever it stands.
    let budget = MAX_SIBLINGS_PER_EDIT * edits.len();
    let is_universal = candidate.changes_definition
        || matches!(candidate.form, Form::Rename | Form::Import) && siblings.len() <= budget;
    let mut files = BTreeSet::new();
    if !is_universal && roles.iter().all(|&role| role == RoleKind::Test) {
        siblings.retain(|spot| role(spot) == RoleKind::Test);
        let globs: BTreeSet<_> = edits.iter().chain(&*siblings).map(glob).collect();
        candidate.files = Some(Vec::from_iter(globs));
        return;
    }
    let is_other = |spot: &Spot| match role(spot) {
        RoleKind::Product => false,
        RoleKind::Test | RoleKind::Example | RoleKind::Fixture if is_universal => false,
        other => !roles.contains(&other) && edits.iter().all(|edit| glob(edit) != glob(spot)),
    };
    // A stray match among them is an oversight.
    let is_habit =
        siblings.iter().filter(|it| is_other(it)).count() >= edits.len().min(MAX_PER_FILE);
    let apart = siblings.extract_if(.., |spot| is_habit && is_other(spot));
    let apart: BTreeSet<_> = apart.map(|spot| format!("!{}", glob(&spot))).collect();
    let packages: BTreeSet<_> = edits.iter().map(|spot| repo.package_of(&spot.path)).collect();
    let count = |folder: &str| habit(siblings, folder);
    let mut folders = BTreeSet::new();
    if !is_universal && count("") > budget {
        let widest = |spot: &'_ Spot| {
            let quiet = path::ancestors(&spot.path).take_while(|folder| count(folder) <= budget);
            quiet.last().map(str::to_owned).ok_or_else(|| path::parent(&spot.path).to_owned())
        };
        folders.extend(edits.iter().map(widest));
    }
    let covers = |folder: &Result<String, String>, file: &str| match folder {
        Ok(folder) => path::is_within(file, folder),
        Err(folder) => path::parent(file) == folder,
    };
    let inside = |it: &&Spot| folders.iter().any(|folder| covers(folder, &it.path));
    if folders.len() > MAX_FOLDERS || siblings.iter().filter(inside).count() * 2 > siblings.len() {
        folders.clear();
    }
    // What a package defines for itself is of no use to the others.
    if folders.is_empty() && candidate.is_own && packages.len() == 1 {
        let is_crate = candidate.replace.as_ref().is_some_and(|it| it.contains("crate::"));
        let folder =
            packages.first().and_then(|it| path::join(it, if is_crate { "src" } else { "" }));
        let holds_all = |folder: &String| edits.iter().all(|it| path::is_within(&it.path, folder));
        folders.extend(folder.filter(|folder| !folder.is_empty() && holds_all(folder)).map(Ok));
    }
    if !folders.is_empty() {
        siblings.retain(|spot| folders.iter().any(|folder| covers(folder, &spot.path)));
        files.extend(folders.iter().map(|folder| match folder {
            Ok(folder) => format!("{}/**", globset::escape(folder)),
            Err(folder) => format!("{}/*", globset::escape(folder)),
        }));
    }
    let globs: Vec<_> = files.into_iter().chain(apart).collect();
    candidate.files = (!globs.is_empty()).then_some(globs);
}

/// How many of the spots lie in the folder, counting only a few of each file.
pub(super) fn habit(spots: &[Spot], folder: &str) -> usize {
    let by_file = spots.chunk_by(|a, b| a.path == b.path);
    let within = by_file.filter(|spots| path::is_within(&spots[0].path, folder));
    within.map(|spots| spots.len().min(MAX_PER_FILE)).sum()
}

/// A glob for the files that have their role for the same reason as this one.
fn glob_of_kind(repo: &Repo<'_>, file: &str) -> String {
    let kind = |role: crate::repo::Answer<crate::repo::role::FileRole>| role.ok().map(|it| it.kind);
    let own = kind(repo.role(file));
    let folders = path::ancestors(file).filter(|folder| !folder.is_empty());
    match folders.filter(|folder| kind(repo.folder_role(folder)) == own).last() {
        Some(folder) => format!("**/{}/**", globset::escape(path::file_name(folder))),
        None => glob_of_name(path::file_name(file)),
    }
}

fn glob_of_name(name: &str) -> String {
    let marked = lazy_regex::regex_captures!(
        r"^(?:(test_).*(\.\w+)|.*?((?:_tests?|_spec|Tests?)\.\w+)|[^.]+(\.[\w-]+\.)\w+)$",
        name
    );
    match marked {
        Some((_, "", "", "", part)) => format!("*{part}*"),
        Some((_, "", "", ending, _)) => format!("*{ending}"),
        Some((_, start, extension, ..)) => format!("{start}*{extension}"),
        None => globset::escape(name),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_is_known_by_the_mark_in_its_name() {
        for (name, expected) in [
            ("a_test.go", "*_test.go"),
            ("test_a.py", "test_*.py"),
            ("a.test.tsx", "*.test.*"),
            ("a.stories.ts", "*.stories.*"),
            ("CartTest.java", "*Test.java"),
            ("conftest.py", "conftest.py"),
        ] {
            assert_eq!(super::glob_of_name(name), expected);
        }
    }
}
