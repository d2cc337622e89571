//! The sweep's branches in the clone, by which a run without a token knows the open pull requests.

use std::collections::HashMap;

use lazy_regex::regex_captures;

use super::batch::Kept;
use super::candidate::rule_part;
use crate::git::{Git, GitError, PATCH_TRAILER, Walk};
use crate::rule::RuleSet;
use crate::source::short_hash;

pub(super) const BRANCH_PREFIX: &str = "goldsweep/";
/// Each costs a call of git, and those of closed pull requests pile up.
const MAX_BRANCHES: usize = 100;
const MAX_COMMITS: usize = 50;

/// Ends the ids of the pull requests into a branch other than the default one.
pub(super) fn base_suffix(base: &str) -> String {
    format!("-{}", short_hash(format!("({base})"), 10))
}

/// The files that each unmerged branch repairs, newest first. Some of their pull requests may be
/// closed, which only the run that publishes can tell.
pub(super) fn kept(git: &Git, head: &str, set: &RuleSet) -> Result<Vec<Kept>, GitError> {
    let mut branches = git.pending_branches(BRANCH_PREFIX)?;
    if branches.is_empty() {
        return Ok(Vec::new());
    }
    let suffix = git.current_branch()?.map(|base| base_suffix(&base));
    if let Some(suffix) = suffix.filter(|end| branches.iter().any(|(id, _)| id.ends_with(end))) {
        let of_base = |(id, tip): (String, _)| Some((id.strip_suffix(&suffix)?.to_owned(), tip));
        branches = branches.into_iter().filter_map(of_base).collect();
    }
    let names = set.known_ids.iter().filter_map(|name| Some((rule_part(name), set.get(name)?)));
    let rules: HashMap<_, _> = names.collect();
    let branches = branches.iter().filter_map(|(id, tip)| {
        Some((id, tip, rules.get(regex_captures!("^(.*)-[0-9a-f]{10}(?:-task)?$", id)?.1)?))
    });
    let mut kept = Vec::new();
    for (id, tip, rule) in branches.take(MAX_BRANCHES) {
        let walk = Walk { limit: Some(MAX_COMMITS), ..Walk::default() };
        let commits = git.log(&[tip, &format!("^{head}")], walk)?;
        // The oldest commit of a shallow clone seems to add every file.
        let own = commits
            .iter()
            .find(|commit| commit.parent.is_some() && commit.message.contains(PATCH_TRAILER));
        kept.extend(own.map(|commit| Kept {
            id: id.clone(),
            rule: rule.id.clone(),
            files: commit.paths().cloned().collect(),
        }));
    }
    Ok(kept)
}
