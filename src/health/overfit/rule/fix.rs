//! The fix that a rule was written for: a small change, made with the rule or shortly before it, that
//! removed the rule's instances from the one file that had any.

use std::collections::HashSet;

use super::occasion;
use super::trial::Trial;
use crate::finding::Evidence;
use crate::repo::Answer;
use crate::repo::history::FileEdit;
use crate::rule::Rule;
use crate::scan::Snippets;

/// How many commits before its rule a fix may lie.
const MAX_COMMITS_BEFORE: usize = 8;
/// Uncommitted work in more files than this is about no one place.
const MAX_EDITED: usize = 12;

pub(super) struct Fix {
    pub(super) evidence: Evidence,
    pub(super) path: String,
    /// The file as it was.
    pub(super) before: String,
    /// The lines that the fix took out of the file, and those that it put in.
    pub(super) removed: String,
    pub(super) added: String,
    /// All the files that it edited.
    edits: Vec<FileEdit>,
}

impl Fix {
    /// `may_match` is a quick test of a file's text.
    pub(super) fn of(trial: &Trial<'_>, may_match: &dyn Fn(&str) -> bool) -> Answer<Option<Self>> {
        let repo = trial.repo;
        let file = trial.rule.file.path.as_deref().filter(|file| repo.tree.get(file).is_some());
        let Some(file) = file.filter(|_| trial.flagged_files().len() < 2) else { return Ok(None) };
        let history = repo.history();
        let age = history.age_of_file(repo.cache, file);
        if age.is_none() {
            let tell = |path: &str| {
                Evidence::new(format!("Uncommitted work removes an instance from `{path}`."))
            };
            if let Some(fix) = Self::among(trial, uncommitted(trial)?, may_match, tell) {
                return Ok(Some(fix));
            }
        }
        Ok((age.unwrap_or(0)..).take(MAX_COMMITS_BEFORE + 1).find_map(|age| {
            let mut change = history.small_commit(repo.cache, age)?;
            let edits = std::mem::take(&mut change.edits);
            let tell = |path: &str| occasion::evidence(&change, "removed an instance from", path);
            Self::among(trial, edits, may_match, tell)
        }))
    }

    fn among(
        trial: &Trial<'_>,
        edits: Vec<FileEdit>,
        may_match: &dyn Fn(&str) -> bool,
        tell: impl Fn(&str) -> Evidence,
    ) -> Option<Self> {
        let rule = trial.rule;
        let is_fixed = |edit: &&FileEdit| {
            rule.scope.names(&edit.path)
                && may_match(&edit.before)
                && removals(trial, rule, std::slice::from_ref(*edit)) > 0
        };
        // What several files spelt alike was not copied from one of them.
        let [edit] = edits.iter().filter(is_fixed).collect::<Vec<_>>()[..] else { return None };
        if trial.flagged_files().iter().any(|file| *file != edit.path) {
            return None;
        }
        let (path, before) = (edit.path.clone(), edit.before.clone());
        let (removed, added) = (only_in(&before, &edit.after), only_in(&edit.after, &before));
        Some(Self { evidence: tell(&path), path, before, removed, added, edits })
    }

    /// Whether the fix also removed something that only `general` finds.
    pub(super) fn went_further(&self, trial: &Trial<'_>, general: &Rule) -> bool {
        removals(trial, general, &self.edits) > removals(trial, trial.rule, &self.edits)
    }
}

fn uncommitted(trial: &Trial<'_>) -> Answer<Vec<FileEdit>> {
    let Some(versions) = trial.repo.versions()? else { return Ok(Vec::new()) };
    let paths = versions.edited(trial.repo.tree)?;
    let edits = paths.iter().filter(|_| paths.len() <= MAX_EDITED).filter_map(|path| {
        trial.repo.tree.get(path)?;
        let before = versions.text("HEAD", path)?.text().to_owned();
        let after = trial.source(path).text().to_owned();
        Some(FileEdit { path: path.to_string(), before, after })
    });
    Ok(edits.collect())
}

/// How many fewer instances of `rule` there are after `edits`.
fn removals(trial: &Trial<'_>, rule: &Rule, edits: &[FileEdit]) -> usize {
    let count = |files: Vec<(&String, &String)>| {
        Snippets::over(trial.repo.tree, files).findings(trial.gate.set, rule).len()
    };
    let before = count(edits.iter().map(|edit| (&edit.path, &edit.before)).collect());
    before.saturating_sub(count(edits.iter().map(|edit| (&edit.path, &edit.after)).collect()))
}

/// The lines of `text` that `other` lacks.
fn only_in(text: &str, other: &str) -> String {
    let known: HashSet<_> = other.lines().collect();
    text.lines().filter(|line| !known.contains(line)).collect::<Vec<_>>().join("\n")
}
