//! A change, and the findings that it introduced.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use similar::{DiffTag, TextDiff};

use super::debt::{self, Key};
use super::{Baseline, Gate, renames};
use crate::finding::{Finding, Problem, ProblemKind};
use crate::git::{Git, GitError};
use crate::rule::RuleSet;
use crate::scan::{Options, Outcome, Paths};
use crate::source::{RelPath, Source};
use crate::tree::{Kind, Tree, limits};

pub(crate) struct Change<'a> {
    pub(crate) base: Tree,
    pub(super) head: &'a Tree,
    /// Sorted: what was added, edited or deleted.
    pub(super) changed: Vec<RelPath>,
    /// The old path of each renamed file, by its new path.
    pub(super) renames: BTreeMap<RelPath, RelPath>,
}

impl<'a> Change<'a> {
    /// From `base` to `head`. Before the first commit there is no base.
    pub(crate) fn new(git: &Git, base: Option<&str>, head: &'a Tree) -> Result<Self, GitError> {
        let old = base.map(|commit| Tree::commit(git, commit)).transpose()?.unwrap_or_default();
        let suspects = match base.filter(|_| head.folder().is_some()) {
            Some(commit) => git.possibly_changed(commit)?,
            None => head.entries().iter().map(|entry| entry.path.clone()).collect(),
        };
        let mut changed: BTreeSet<_> =
            suspects.into_par_iter().filter(|path| differs(&old, head, path)).collect();
        for (tree, other) in [(&old, head), (head, &old)] {
            let paths = tree.entries().iter().map(|entry| &entry.path);
            changed.extend(paths.filter(|path| other.get(path).is_none()).cloned());
        }
        let changed: Vec<_> = changed.into_iter().collect();
        let renames = renames::find(&old, head, &changed);
        Ok(Self { base: old.borrowing(head, &changed), head, changed, renames })
    }

    /// The path that a file of the head had in the base.
    pub(super) fn old_path<'p>(&'p self, path: &'p RelPath) -> &'p RelPath {
        self.renames.get(path).unwrap_or(path)
    }

    /// The findings that neither the base nor the baseline has. Both sides are judged by today's
    /// rules, so that editing a rule does not make its old findings new. To the checks of the rules
    /// themselves, rule files are content: at the base those see `base_rules`.
    pub(crate) fn introduced(
        &self,
        gate: Gate<'_>,
        baseline: &Baseline,
        base_rules: Option<&RuleSet>,
    ) -> Outcome {
        let focus = Paths(self.changed.iter().map(RelPath::to_string).collect());
        let options = Options { focus: Some(&focus), changed: Some(&self.changed), ..gate.options };
        let mut outcome = Gate { options, ..gate }.check(self.head);
        let mut before = Outcome::default();
        if !outcome.findings.is_empty() {
            // Path arguments name files of the head, which may have had other names.
            let options = Options { changed: Some(&[]), paths: None, progress: &|_| {}, ..options };
            let reviewed = base_rules.or(gate.reviewed);
            before = Gate { options, reviewed, ..gate }.check(&self.base);
        }
        let unread = before.problems.iter().filter(|it| it.kind == ProblemKind::Unreadable);
        outcome.add_problems(unread.map(|problem| Problem {
            message: format!("at the base, {}", problem.message),
            ..problem.clone()
        }));

        self.put_untouched_first(&mut outcome.findings);
        let new_paths: HashMap<_, _> = self.renames.iter().map(|(new, old)| (old, new)).collect();
        let known = before.findings.iter().map(|finding| Key {
            path: new_paths.get(&finding.path).copied().unwrap_or(&finding.path),
            ..Key::of(finding)
        });
        let found: Vec<_> = outcome.findings.iter().map(Key::of).collect();
        let in_base = debt::pair(
            &known.collect::<Vec<_>>(),
            &found,
            |path| self.head.get(path).is_none(),
            |path| self.base.get(path).is_none(),
        );
        let in_baseline = baseline.pair(gate.set, self.head, &found);
        let verdicts = in_baseline.iter().zip(&in_base).map(|(a, b)| (a.is_some(), b.is_some()));
        let verdicts: Vec<_> = verdicts.collect();
        let baselined = verdicts.iter().filter(|verdict| verdict.0).count();
        let existing = verdicts.iter().filter(|&&verdict| verdict == (false, true)).count();
        let mut verdicts = verdicts.into_iter();
        outcome.findings.retain(|_| verdicts.next() == Some((false, false)));
        Finding::sort(&mut outcome.findings);
        outcome.summary.extend([
            ("baselined", baselined),
            ("existing", existing),
            ("changed_files", self.changed.len()),
        ]);
        outcome
    }

    /// Of equal findings the first count as old, so those on added lines go last.
    fn put_untouched_first(&self, findings: &mut [Finding]) {
        findings.par_chunk_by_mut(|a, b| a.path == b.path).for_each(|same_file| {
            let mut seen = HashSet::new();
            if same_file.iter().all(|finding| seen.insert((&finding.rule, finding.text_hash))) {
                return;
            }
            let path = &same_file[0].path;
            let old = self.base.text_of(self.old_path(path), limits::DIFFED_FILE);
            let new = self.head.text_of(path, limits::DIFFED_FILE);
            let diff = TextDiff::from_lines(old.text(), new.text());
            let added = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
            let added: HashSet<_> = added.flat_map(|op| op.new_range()).collect();
            same_file.sort_by_key(|finding| added.contains(&(finding.location.start.line - 1)));
        });
    }
}

fn differs(base: &Tree, head: &Tree, path: &str) -> bool {
    let (Some(old), Some(new)) = (base.get(path), head.get(path)) else { return true };
    if old.kind == new.kind || new.kind == Kind::Sparse {
        return false;
    }
    let limit = crate::matcher::Limits::default().max_file_size;
    match (base.read(old, limit), head.read(new, limit)) {
        (Ok(old), Ok(new)) if old == new => false,
        // Git may check a file out with other line ends.
        (Ok(old), Ok(new)) => match (Source::decode(old), Source::decode(new)) {
            (Some(old), Some(new)) => old.text() != new.text(),
            _ => true,
        },
        _ => true,
    }
}
