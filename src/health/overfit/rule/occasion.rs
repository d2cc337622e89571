//! Whether history ties a place that a rule names to the one commit that it was written for.

use lazy_regex::regex;

use super::trial::Trial;
use crate::finding::Evidence;
use crate::prose::commit::{self, Intent};
use crate::repo::history::Occasion;
use crate::scan::Snippets;
use crate::source::words;

/// The commit, if the last change of `place` before the rule came is what the rule was written for.
pub(super) fn of(trial: &Trial<'_>, place: &str) -> Option<Evidence> {
    let (change, rule) = (last_change(trial, place)?, trial.rule);
    let sources = rule.provenance.iter().chain(&rule.rationale);
    let mut cited = sources.flat_map(|text| regex!(r"\b[0-9a-f]{7,}\b").find_iter(text));
    let (before, after) = instances(trial, &change);
    let tie = if before > after {
        "removed an instance from"
    } else if change.is_joint && commit::says(&change.subject, Intent::Bug, usize::MAX) {
        "added the rule with a fix to"
    } else if cited.any(|id| change.commit.id.starts_with(id.as_str())) {
        "is cited by the rule, and changed"
    } else {
        return None;
    };
    Some(evidence(&change, tie, place))
}

/// The commit that added the rule, if it also put an instance in `file`, which the rule excludes.
pub(super) fn of_exclusion(trial: &Trial<'_>, file: &str) -> Option<Evidence> {
    let change = last_change(trial, file).filter(|change| change.is_joint)?;
    let (before, after) = instances(trial, &change);
    (before < after).then(|| evidence(&change, "added the rule, and an instance to", file))
}

fn last_change(trial: &Trial<'_>, place: &str) -> Option<Occasion> {
    trial.repo.history().last_change(trial.repo.cache, place, trial.rule.file.path.as_deref())
}

/// How many the edited files had before the commit, and after it.
fn instances(trial: &Trial<'_>, change: &Occasion) -> (usize, usize) {
    let count = |files: Vec<(&String, &String)>| {
        Snippets::over(trial.repo.tree, files).findings(trial.gate.set, trial.rule).len()
    };
    let edits = change.edits.iter();
    let before = count(edits.clone().map(|edit| (&edit.path, &edit.before)).collect());
    (before, count(edits.map(|edit| (&edit.path, &edit.after)).collect()))
}

pub(super) fn evidence(change: &Occasion, tie: &str, place: &str) -> Evidence {
    let subject = words::one_line(&change.subject, 80);
    Evidence::new(format!("Commit {}, \"{subject}\", {tie} `{place}`.", change.commit))
}
