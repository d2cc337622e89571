//! Whether new globs leave out what the old ones covered. Files and sample paths are the witnesses.

use super::weakening::RuleEdit;
use crate::gate::Change;
use crate::rule::{Layer, Rule};
use crate::source::{Globs, RelPath};

/// How the rule's reach shrank.
pub(super) fn of_rule(change: &Change<'_>, old: &Rule, new: &Rule) -> Vec<RuleEdit> {
    let mut found = Vec::new();
    let files = Some(&new.scope.files).filter(|files| !files.is_empty());
    if files.is_some()
        && let Some(name) =
            shrunk(change, &old.scope.files, files, |path| old.matcher.check().reads(path))
    {
        found.push(RuleEdit::Uncovered(name));
    }
    if new.scope.layer != old.scope.layer && new.scope.layer != Layer::Any {
        found.push(RuleEdit::Layer);
    }
    let was_in_scope = |path: &str| old.scope.names(path);
    let [before, after] = [old, new].map(|rule| rule.scope.exclude.iter().collect::<Vec<_>>());
    if let Some(glob) = grown(change, &before, &after, was_in_scope) {
        found.push(RuleEdit::Excludes(glob));
    }
    for exemption in &new.exemptions {
        let lasts = |end| exemption.expires <= end;
        let earlier = |only_lasting: bool| -> Vec<_> {
            let all =
                old.exemptions.iter().filter(|earlier| !only_lasting || lasts(earlier.expires));
            all.map(|earlier| &earlier.files).collect()
        };
        let growth =
            |earlier: Vec<&Globs>| grown(change, &earlier, &[&exemption.files], was_in_scope);
        if let Some(glob) = growth(earlier(false)) {
            found.push(RuleEdit::Exempts(glob));
        } else if let Some(glob) = growth(earlier(true)) {
            found.push(RuleEdit::ExemptsLonger(glob));
        }
    }
    found
}

fn patterns<'a>(lists: &[&'a Globs]) -> Vec<&'a String> {
    lists.iter().flat_map(|globs| globs.patterns()).collect()
}

fn head_files<'a>(change: &'a Change<'_>) -> impl Iterator<Item = &'a RelPath> {
    change.head.entries().iter().map(|entry| &entry.path)
}

/// A glob of `after`, else a file, that leaves out more than `before` did.
pub(super) fn grown(
    change: &Change<'_>,
    before: &[&Globs],
    after: &[&Globs],
    was_in_scope: impl Fn(&str) -> bool,
) -> Option<String> {
    let (old, new) = (patterns(before), patterns(after));
    if old == new {
        return None;
    }
    let matches = |lists: &[&Globs], path: &str| lists.iter().any(|globs| globs.is_match(path));
    let lost = head_files(change).find(|path| {
        let old_path = change.old_path(path);
        matches(after, path) && !matches(before, old_path) && was_in_scope(old_path)
    });
    let is_growth = |pattern: &&&String| {
        let Ok(glob) = Globs::new([pattern]) else { return false };
        let follows_a_rename = || {
            let mut moved = change.renames.iter();
            moved.any(|(new, old)| {
                glob.is_match(new)
                    && !glob.is_match(old)
                    && matches(before, old)
                    && !matches(after, old)
            })
        };
        let is_wider = || glob.samples().iter().any(|sample| !matches(before, sample));
        lost.is_some_and(|path| glob.is_match(path)) || (is_wider() && !follows_a_rename())
    };
    let added = new
        .iter()
        .filter(|pattern| !old.contains(pattern) && !pattern.starts_with('!'))
        .find(is_growth);
    added.map(|pattern| pattern.to_string()).or(lost.map(RelPath::to_string))
}

/// A file, else a glob, that `before` covers and `after` does not. An empty `before` covers all.
pub(super) fn shrunk(
    change: &Change<'_>,
    before: &Globs,
    after: Option<&Globs>,
    is_read: impl Fn(&str) -> bool,
) -> Option<String> {
    let after = after.filter(|after| after.patterns() != before.patterns())?;
    let covered = |path: &str| before.is_empty() || before.is_match(path);
    let lost =
        head_files(change).filter(|path| covered(change.old_path(path)) && !after.is_match(path));
    // A reviewer would wave through the loss of a file that the rule never read.
    if let Some(lost) = lost.min_by_key(|path| !is_read(path)) {
        return Some(lost.to_string());
    }
    let everything = ["**".to_owned()];
    let old = if before.is_empty() { &everything } else { before.patterns() };
    let is_lost = |pattern: &&String| {
        let Ok(glob) = Globs::new([pattern.trim_start_matches('!')]) else { return false };
        let was_vacated = || {
            change.base.entries().iter().any(|entry| glob.is_match(&entry.path))
                && !head_files(change).any(|path| glob.is_match(path))
        };
        glob.samples().iter().any(|sample| covered(sample) && !after.is_match(sample))
            && !was_vacated()
    };
    let taken_back = after.patterns().iter().filter(|pattern| pattern.starts_with('!'));
    old.iter()
        .chain(taken_back)
        .find(is_lost)
        .map(|pattern| pattern.trim_start_matches('!').to_owned())
}
