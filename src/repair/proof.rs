//! One attempt: the edits must leave no new syntax error, no trace of their findings, and no new one.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::{Repairer, Rewrite, identity, of_file, overlay, syntax};
use crate::finding::Finding;
use crate::gate::Gate;
use crate::scan::{Options, Paths};
use crate::source::{RelPath, Span};
use crate::tree::CONFIG_FILE;

/// The repairs to try in one file.
pub(super) struct Draft<'a> {
    pub(super) path: &'a RelPath,
    pub(super) all: &'a [Finding],
    /// In the order of their edits.
    pub(super) chosen: Vec<&'a Finding>,
}

/// With the indexes of the draft and of the repair to blame, where those are known.
pub(super) struct Rejection {
    pub(super) draft: Option<usize>,
    pub(super) repair: Option<usize>,
    pub(super) reason: String,
}

/// Each file rewritten, with the findings that it has left.
type Proved = Vec<(RelPath, Rewrite, Vec<Finding>)>;

pub(super) fn attempt(
    repairer: &Repairer<'_>,
    original: &[Finding],
    done: &BTreeMap<RelPath, Rewrite>,
    drafts: &[Draft<'_>],
) -> Result<Proved, Vec<Rejection>> {
    let edit = |(index, draft): (usize, &Draft<'_>)| {
        rewrite(repairer, done.get(draft.path), draft).map_err(|reason| Rejection {
            draft: Some(index),
            repair: None,
            reason,
        })
    };
    let (rewrites, rejections): (Vec<_>, Vec<_>) =
        drafts.par_iter().enumerate().map(edit).partition_map(|result| match result {
            Ok(rewrite) => rayon::iter::Either::Left(rewrite),
            Err(rejection) => rayon::iter::Either::Right(rejection),
        });
    if !rejections.is_empty() {
        return Err(rejections);
    }
    let files = done.iter().chain(drafts.iter().map(|draft| draft.path).zip(&rewrites));
    let edited: BTreeMap<_, _> = files.collect();
    let tree = overlay(repairer.tree, edited.iter().map(|(path, rewrite)| (*path, *rewrite)));
    let unplaced = |reason: String| Rejection { draft: None, repair: None, reason };

    let set = repairer.gate.set;
    let edits_rules =
        edited.keys().any(|path| set.is_policy_file(path) || path.as_str() == CONFIG_FILE);
    let reloaded = edits_rules.then(|| {
        (repairer.reload)(&tree)
            .ok_or_else(|| vec![unplaced("the rules would not load".to_owned())])
    });
    let reloaded = reloaded.transpose()?;
    let focus = Paths(drafts.iter().map(|draft| draft.path.to_string()).collect());
    let options = Options {
        focus: (!edits_rules).then_some(&focus),
        progress: &|_| {},
        ..repairer.gate.options
    };
    let outcome =
        Gate { set: reloaded.as_ref().unwrap_or(set), options, ..repairer.gate }.check(&tree);

    let is_edited = |id: &str| {
        set.get(id)
            .and_then(|rule| rule.file.path.as_ref())
            .is_some_and(|path| edited.contains_key(path))
    };
    let mut rejections = Vec::new();
    let mut proved = Vec::new();
    for (index, (draft, rewrite)) in drafts.iter().zip(&rewrites).enumerate() {
        let failed = outcome
            .problems
            .iter()
            .find(|problem| problem.kind.fails_run() && problem.path.as_ref() == Some(draft.path));
        rejections.extend(failed.map(|problem| Rejection {
            draft: Some(index),
            repair: None,
            reason: format!("the result was {}", problem.message),
        }));
        let remaining =
            account_for(draft, of_file(&outcome.findings, draft.path), |repair, reason| {
                rejections.push(Rejection { draft: Some(index), repair, reason });
            });
        proved.push((draft.path.clone(), rewrite.clone(), remaining));
    }
    let elsewhere = outcome
        .findings
        .chunk_by(|a, b| a.path == b.path)
        .filter(|same_file| !focus.0.contains(same_file[0].path.as_str()));
    for same_file in elsewhere {
        let count = |findings: &[Finding], rule: &str| {
            findings.iter().filter(|finding| finding.rule == rule).count()
        };
        let before = of_file(original, &same_file[0].path);
        let mut rules: Vec<_> = same_file.iter().map(|finding| finding.rule.as_str()).collect();
        rules.sort_unstable();
        rules.dedup();
        // Finding more is the purpose of a repair that widens a rule.
        rules.retain(|id| !is_edited(id));
        let grown = rules.into_iter().find(|rule| count(same_file, rule) > count(before, rule));
        rejections.extend(
            grown.map(|rule| unplaced(format!("it would break `{rule}` in {}", same_file[0].path))),
        );
    }
    if rejections.is_empty() { Ok(proved) } else { Err(rejections) }
}

fn rewrite(
    repairer: &Repairer<'_>,
    earlier: Option<&Rewrite>,
    draft: &Draft<'_>,
) -> Result<Rewrite, String> {
    let limits = repairer.gate.set.settings.limits;
    let entry = repairer.tree.get(draft.path).ok_or("the file is not in the file set")?;
    let Rewrite { old, new: current } = match earlier {
        Some(rewrite) => rewrite.clone(),
        None => {
            let bytes = repairer
                .tree
                .read(entry, limits.max_file_size)
                .map_err(|error| error.to_string())?;
            Rewrite::new(bytes.clone(), bytes)
        }
    };
    let current = current.ok_or("the file is deleted")?;

    let edits = draft
        .chosen
        .iter()
        .filter_map(|finding| finding.repair.as_ref())
        .flat_map(|repair| &repair.edits);
    let mut edits: Vec<_> = edits.collect();
    edits.sort_by_key(|edit| edit.location.span.start);
    let new = syntax::apply(entry, &current, &edits, &limits)
        .map_err(|misfits| misfits.into_iter().next().map(|one| one.reason).unwrap_or_default())?;
    Ok(Rewrite::new(old, new))
}

/// Shows each of `after` to be one that the file had and that was not repaired, and gives it that
/// one's fingerprint. `blame` is told of any other.
fn account_for(
    draft: &Draft<'_>,
    after: &[Finding],
    mut blame: impl FnMut(Option<usize>, String),
) -> Vec<Finding> {
    let chosen: std::collections::HashSet<_> =
        draft.chosen.iter().map(|finding| &finding.fingerprint).collect();
    let mut left: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in draft.all.iter().rev().filter(|finding| !chosen.contains(&finding.fingerprint)) {
        left.entry(identity(finding)).or_default().push(finding);
    }
    let same: Vec<_> =
        after.iter().map(|finding| left.get_mut(&identity(finding)).and_then(Vec::pop)).collect();
    // An edit changes the text, and so the identity, of the findings around it and inside it.
    let edited_lines = |finding: &Finding| Some(finding.repair.as_ref()?.lines());
    let is_beside_an_edit = |finding: &&Finding| {
        let mut edited = draft.chosen.iter().filter_map(|chosen| edited_lines(chosen));
        edited.any(|lines| {
            finding.location.start.line <= *lines.end()
                && *lines.start() <= finding.location.end.line
        })
    };
    let mut altered: Vec<_> = left.into_values().flatten().filter(is_beside_an_edit).collect();
    altered.sort_by_key(|finding| (finding.location.start, finding.location.end));
    let placed = new_spans(&draft.chosen);
    let mut remaining = Vec::new();
    for (finding, same) in after.iter().zip(same) {
        let successor =
            || Some(altered.remove(altered.iter().position(|old| old.rule == finding.rule)?));
        if let Some(old) = same.or_else(successor) {
            remaining.push(Finding { fingerprint: old.fingerprint.clone(), ..finding.clone() });
            continue;
        }
        let span = &finding.location.span;
        let mut touching = (0..placed.len())
            .filter(|&index| placed[index].start <= span.end && span.start <= placed[index].end);
        let culprit = touching.next().filter(|_| touching.next().is_none());
        blame(
            culprit,
            match draft.chosen[culprit.unwrap_or(0)].rule == finding.rule {
                true => "the finding would still be there".to_owned(),
                false => format!("it would break `{}`", finding.rule),
            },
        );
    }
    remaining
}

/// Where the text of each repair stands once all are made.
fn new_spans(chosen: &[&Finding]) -> Vec<Span> {
    let mut shift = 0_isize;
    let new_span = |repair: &crate::finding::Repair| {
        let old = repair.span().unwrap_or(0..0);
        let start = old.start.saturating_add_signed(shift);
        shift += repair
            .edits
            .iter()
            .map(|edit| edit.text.len() as isize - edit.location.span.len() as isize)
            .sum::<isize>();
        start..old.end.saturating_add_signed(shift)
    };
    chosen.iter().filter_map(|finding| finding.repair.as_ref()).map(new_span).collect()
}
