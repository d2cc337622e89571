//! The packages of a monorepo, each of which gets one grade.

use std::collections::{BTreeSet, HashSet};

use super::census::Census;
use crate::finding::Problem;
use crate::repo::{Answer, Repo};
use crate::source::path;

/// Their folders, without the root. With fewer than two, this is no monorepo and there are none.
/// A folder that cannot be judged counts by its manifest alone, and the cause joins `problems`.
pub(super) fn of<'a>(
    repo: &Repo<'_>,
    census: &'a Census,
    problems: &mut Vec<Problem>,
) -> HashSet<&'a str> {
    // Sorted, so that a package comes before those inside it.
    let folders: BTreeSet<_> = census.files.keys().flat_map(|file| path::ancestors(file)).collect();
    let mut packages = HashSet::new();
    for folder in folders.into_iter().filter(|it| !it.is_empty() && repo.is_package_root(it)) {
        let is_inner = path::ancestors(folder).any(|above| packages.contains(above));
        let counts = stands_alone(repo, folder, is_inner).unwrap_or_else(|unknown| {
            if !problems.contains(&unknown.0) {
                problems.push(unknown.0);
            }
            true
        });
        packages.extend(counts.then_some(folder));
    }
    if packages.len() < 2 {
        packages.clear();
    }
    packages
}

/// A manifest inside another package is a template or an example, unless a workspace lists it.
fn stands_alone(repo: &Repo<'_>, folder: &str, is_inner: bool) -> Answer<bool> {
    if repo.folder_role(folder)?.is_fixture_or_vendored() {
        return Ok(false);
    }
    for above in path::ancestors(folder).filter(|_| is_inner) {
        if repo.layout(above)?.has_member(folder) {
            return Ok(true);
        }
    }
    Ok(!is_inner)
}
