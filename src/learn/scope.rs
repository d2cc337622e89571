//! Gives a draft the scope that its edits had: tests, library code, a package or some folders.

use std::collections::BTreeSet;

use super::candidate::RuleCandidate;
use super::lesson::Spot;
use super::pair::Pair;
use super::shapes::Form;
use crate::repo::Repo;
use crate::repo::role::{RoleKind, glob_of_tooling};
use crate::source::path;

/// A folder with this many other occurrences for each edit has a habit of its own.
const MAX_SIBLINGS_PER_EDIT: usize = 5;
/// One file, which a program may have written, is no folder's habit.
const MAX_PER_FILE: usize = 5;
const NAMED_REACH: usize = 4;
const MAX_FOLDERS: usize = 3;

/// Sets the candidate's `files`, and drops the siblings outside them.
pub(super) fn confine(repo: &Repo<'_>, changed: &[Pair], candidate: &mut RuleCandidate) {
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
    // Where only tests were left to correct, the other code keeps to it already.
    let is_kept_to =
        candidate.suits_any_code && siblings.iter().all(|it| role(it) == RoleKind::Test);
    if !is_universal && !is_kept_to && roles.iter().all(|&role| role == RoleKind::Test) {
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
    let is_habit = is_habit(siblings.iter().filter(|it| is_other(it)).count(), edits.len());
    let apart = siblings.extract_if(.., |spot| is_habit && is_other(spot));
    let mut apart: BTreeSet<_> = apart.map(|spot| format!("!{}", glob(&spot))).collect();
    let tooling = |spot: &Spot| glob_of_tooling(&spot.path);
    if !is_universal && edits.iter().all(|edit| tooling(edit).is_none()) {
        let tools = siblings.extract_if(.., |spot| tooling(spot).is_some());
        apart.extend(tools.filter_map(|spot| Some(format!("!{}", tooling(&spot)?))));
    }
    let packages: BTreeSet<_> = edits.iter().map(|spot| repo.package_of(&spot.path)).collect();
    let count = |folder: &str| habit(siblings, folder);
    let covers = |folder: &Result<String, String>, file: &str| match folder {
        Ok(folder) => path::is_within(file, folder),
        Err(folder) => path::parent(file) == folder,
    };
    // The widest folders around the edits with at most `budget` others each, and `most` in all.
    let around = |budget: usize, most: usize| {
        let widest = |spot: &'_ Spot| {
            let quiet = path::ancestors(&spot.path).take_while(|folder| count(folder) <= budget);
            quiet.last().map(str::to_owned).ok_or_else(|| path::parent(&spot.path).to_owned())
        };
        let folders: BTreeSet<_> = edits.iter().map(widest).collect();
        let inside = |it: &&Spot| folders.iter().any(|folder| covers(folder, &it.path));
        (folders.len() <= MAX_FOLDERS && siblings.iter().filter(inside).count() <= most)
            .then_some(folders)
    };
    // Several files that leave their folders nearly clean, and most of the tree as it was, mark a border.
    let is_spread = edits.iter().any(|edit| edit.path != edits[0].path);
    // If the fix mostly worked elsewhere, these edits lie together by chance.
    let holds_the_fix = |folders: &BTreeSet<_>| {
        let inside =
            changed.iter().filter(|it| folders.iter().any(|folder| covers(folder, &it.path)));
        folders.len() < MAX_FOLDERS && inside.count() * 2 > changed.len()
    };
    let cleaned = || {
        around(edits.len() / 2, edits.len() / 2)
            .filter(|folders| holds_the_fix(folders) && is_spread && count("") >= 2 * edits.len())
    };
    // What the message asks for reaches further, and an option that it asks for is needed everywhere.
    let budget = if candidate.is_named { NAMED_REACH * budget } else { budget };
    let quiet = || around(budget, siblings.len() / 2).filter(|_| count("") > budget);
    let is_needed = is_universal || candidate.is_named && candidate.form == Form::AddedArgument;
    let mut folders = cleaned().or_else(quiet).filter(|_| !is_needed).unwrap_or_default();
    let (is_contested, mut files) = (!folders.is_empty(), BTreeSet::new());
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
    if is_contested {
        candidate.depends_on_context();
    }
}

/// How many of the spots lie in the folder, counting only a few of each file.
pub(super) fn habit(spots: &[Spot], folder: &str) -> usize {
    let by_file = spots.chunk_by(|a, b| a.path == b.path);
    let within = by_file.filter(|spots| path::is_within(&spots[0].path, folder));
    within.map(|spots| spots.len().min(MAX_PER_FILE)).sum()
}

/// Whether this many matches in another kind of file are how that kind is written. Fewer are oversights.
pub(super) fn is_habit(matches: usize, edits: usize) -> bool {
    matches >= edits.clamp(1, MAX_PER_FILE)
}

/// A glob for the files that have the same role as this one: its whole folder, if that has the role.
fn glob_of_kind(repo: &Repo<'_>, file: &str) -> String {
    let own = repo.role(file).unwrap_or_default();
    let folder = repo.folder_role(path::parent(file)).ok().filter(|role| role.kind == own.kind);
    folder.unwrap_or(own).glob_of_kin(file)
}
