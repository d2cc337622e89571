//! One scan of many drafts: each must leave no trace of its findings, and no new one anywhere.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::draft::{Changed, Draft, Fault};
use super::rewrite::overlay;
use super::unit::{Unit, of_file};
use crate::finding::{Finding, TextHash};
use crate::gate::Gate;
use crate::rule::RuleSet;
use crate::scan::{Options, Outcome, Paths};
use crate::source::{RelPath, Span};
use crate::tree::{CONFIG_FILE, Tree};

pub(super) struct Prover<'a> {
    pub(super) gate: Gate<'a>,
    pub(super) reload: &'a (dyn Fn(&Tree) -> Option<RuleSet> + Sync),
    /// The findings before any repair, sorted.
    pub(super) original: &'a [Finding],
    /// With the repairs that have passed.
    pub(super) tree: Tree,
    /// The rule files and the config that those have edited.
    pub(super) policy: BTreeSet<RelPath>,
}

pub(super) enum Verdict {
    /// All drafts are now in the prover's tree. For each, the findings that its files have left.
    Passed(Vec<Vec<Finding>>),
    /// For each draft, what is wrong in its own files.
    Faulty(Vec<Vec<Fault>>),
    /// What is wrong elsewhere, which any of them may have caused.
    Unplaced(String),
}

impl Prover<'_> {
    pub(super) fn judge(&mut self, drafts: &[(&Unit, &Draft)]) -> Verdict {
        let files = || drafts.iter().flat_map(|(_, draft)| &draft.files);
        let tree = overlay(&self.tree, files().map(|(path, edited)| (path, &edited.rewrite)));
        let (set, mut policy) = (self.gate.set, self.policy.clone());
        let edited = files().map(|(path, _)| path);
        policy.extend(
            edited.filter(|path| set.is_policy_file(path) || path.as_str() == CONFIG_FILE).cloned(),
        );
        let reloaded = match (!policy.is_empty()).then(|| (self.reload)(&tree)) {
            Some(None) => return Verdict::Unplaced("the rules would not load".to_owned()),
            reloaded => reloaded.flatten(),
        };
        let focus = Paths(
            drafts.iter().flat_map(|(unit, _)| &unit.paths).map(RelPath::to_string).collect(),
        );
        let options = Options {
            focus: policy.is_empty().then_some(&focus),
            progress: &|_| {},
            ..self.gate.options
        };
        let outcome =
            Gate { set: reloaded.as_ref().unwrap_or(set), options, ..self.gate }.check(&tree);

        let (remaining, faults): (Vec<_>, Vec<_>) =
            drafts.iter().map(|(unit, draft)| account(unit, draft, &outcome)).unzip();
        if faults.iter().any(|faults| !faults.is_empty()) {
            return Verdict::Faulty(faults);
        }
        // Finding more is the purpose of a repair that widens a rule.
        let is_widened = |id: &str| {
            set.get(id)
                .and_then(|rule| rule.file.path.as_ref())
                .is_some_and(|path| policy.contains(path))
        };
        let files = outcome.findings.chunk_by(|a, b| a.path == b.path);
        for same_file in files.filter(|same_file| !focus.0.contains(same_file[0].path.as_str())) {
            let mut room: HashMap<&str, usize> = HashMap::new();
            of_file(self.original, &same_file[0].path)
                .iter()
                .for_each(|old| *room.entry(&old.rule).or_default() += 1);
            for new in same_file.iter().filter(|new| !is_widened(&new.rule)) {
                match room.get_mut(new.rule.as_str()).filter(|room| **room > 0) {
                    Some(room) => *room -= 1,
                    None => {
                        return Verdict::Unplaced(format!(
                            "it would break `{}` in {}",
                            new.rule, new.path
                        ));
                    }
                }
            }
        }
        (self.tree, self.policy) = (tree, policy);
        Verdict::Passed(remaining)
    }
}

/// Shows each finding that the files of `unit` have now to be one that they had and that was not
/// repaired, and gives it that one's fingerprint. Any other is a fault.
fn account(unit: &Unit, draft: &Draft, outcome: &Outcome) -> (Vec<Finding>, Vec<Fault>) {
    let (mut remaining, mut faults) = (Vec::new(), Vec::new());
    let chosen: HashSet<_> =
        draft.chosen.iter().map(|&index| &unit.findings[index].fingerprint).collect();
    let reason = |index: usize, new: &Finding| match unit.findings[index].rule == new.rule {
        true => "the finding would still be there".to_owned(),
        false => format!("it would break `{}`", new.rule),
    };
    // One is enough to have the repairs tried by halves.
    let mut unplaced = None;
    for path in &unit.paths {
        let first = outcome.problems.partition_point(|problem| problem.path.as_ref() < Some(path));
        let mut problems = outcome.problems[first..]
            .iter()
            .take_while(|problem| problem.path.as_ref() == Some(path));
        let failed = problems.find(|problem| problem.kind.fails_run());
        unplaced = unplaced.or(failed.map(|problem| format!("the result was {}", problem.message)));

        let changes = draft.files.get(path).map_or(&[][..], |edited| &edited.changes);
        let before =
            of_file(&unit.findings, path).iter().filter(|old| !chosen.contains(&old.fingerprint));
        let after = of_file(&outcome.findings, path);
        for (new, old) in after.iter().zip(predecessors(before, after, changes)) {
            match (old, makers(changes, &new.location.span)) {
                (Some(old), _) => {
                    remaining.push(Finding { fingerprint: old.fingerprint.clone(), ..new.clone() })
                }
                (None, []) => {
                    unplaced = unplaced.or_else(|| Some(reason(*draft.chosen.first()?, new)))
                }
                (None, makers) => faults
                    .extend(makers.iter().map(|&index| Fault::new([index], reason(index, new)))),
            }
        }
    }
    faults.extend(unplaced.map(|reason| Fault::new(draft.chosen.iter().copied(), reason)));
    (remaining, faults)
}

/// For each of `after`, the one of `before` that it is.
fn predecessors<'a>(
    before: impl Iterator<Item = &'a Finding>,
    after: &[Finding],
    changes: &[Changed],
) -> Vec<Option<&'a Finding>> {
    let mut left: HashMap<(String, TextHash), VecDeque<&Finding>> = HashMap::new();
    before
        .for_each(|old| left.entry((old.rule.clone(), old.text_hash)).or_default().push_back(old));
    let same: Vec<_> = after
        .iter()
        .map(|new| left.get_mut(&(new.rule.clone(), new.text_hash))?.pop_front())
        .collect();
    // An edit changes the text, and so the identity, of the findings around it and inside it.
    let is_beside_an_edit = |old: &&Finding| {
        let next =
            changes.partition_point(|changed| *changed.lines.end() < old.location.start.line);
        changes.get(next).is_some_and(|changed| *changed.lines.start() <= old.location.end.line)
    };
    let mut altered: Vec<_> = left.into_values().flatten().filter(is_beside_an_edit).collect();
    altered.sort_by_key(|old| (old.location.start, old.location.end));
    let mut by_rule: HashMap<&str, VecDeque<_>> = HashMap::new();
    altered.into_iter().for_each(|old| by_rule.entry(&old.rule).or_default().push_back(old));
    let successor = |(new, same): (&Finding, Option<&'a Finding>)| {
        same.or_else(|| by_rule.get_mut(new.rule.as_str())?.pop_front())
    };
    after.iter().zip(same).map(successor).collect()
}

/// The repairs that are to blame for a new finding at `span`. None unless that is plain.
fn makers<'a>(changes: &'a [Changed], span: &Span) -> &'a [usize] {
    let first = changes.partition_point(|changed| changed.span.end < span.start);
    let touching = &changes
        [first..first + changes[first..].partition_point(|changed| changed.span.start <= span.end)];
    // The lines of an import end where the next code starts.
    let overlaps = |changed: &&Changed| {
        touching.len() == 1 || changed.span.start < span.end && span.start < changed.span.end
    };
    let mut makers = touching.iter().filter(overlaps).map(|changed| changed.makers.as_slice());
    // A finding about the whole file has no place.
    makers
        .next()
        .filter(|first| *span != (0..0) && makers.all(|other| other == *first))
        .unwrap_or_default()
}
