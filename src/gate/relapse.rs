//! The baseline's lines whose findings were repaired before a change, and so accept nothing in it.

use std::collections::HashSet;

use super::debt::{self, Key};
use super::origin::Origin;
use super::{Baseline, Change};
use crate::finding::Finding;
use crate::matcher::Matcher;
use crate::rule::{Folder, RuleSet};
use crate::tree::Tree;

impl Change<'_> {
    /// Those of the `wanted` among the head's `lines` that the base had too, for committed code.
    /// If such a line's finding is not in the base, it was repaired.
    pub(super) fn inherited_lines(
        &self,
        set: &RuleSet,
        lines: &[Key<'_>],
        wanted: &[usize],
        findings: &[Finding],
    ) -> HashSet<usize> {
        if wanted.is_empty() {
            return HashSet::new();
        }
        let baseline = baseline_of(&self.base);
        let (written, new_paths) = (baseline.keys(set), self.new_paths());
        let mut known = baseline.keys_for(set, findings);
        known.iter_mut().for_each(|key| key.path = new_paths.get(key.path).unwrap_or(&key.path));
        let pairs = debt::pair(&known, lines);
        let inherited = wanted.iter().filter_map(|&line| Some((line, pairs[line]?)));
        let mut inherited: Vec<_> = inherited.collect();
        if !inherited.is_empty() {
            _ = self.drop_early_lines(set, &written, &mut inherited);
        }
        inherited.into_iter().map(|(line, _)| line).collect()
    }

    /// `baseline` reads the work tree, so a line can be committed before its code. It is then among
    /// the latest lines, and its file has not changed since. Without history, none is dropped.
    fn drop_early_lines(
        &self,
        set: &RuleSet,
        written: &[Key<'_>],
        inherited: &mut Vec<(usize, usize)>,
    ) -> Option<()> {
        let (git, base) = self.base.history()?;
        let commit = Origin::of(&self.base).last_written()?;
        let earlier = match git.commit_id(&format!("{commit}^")).ok()? {
            Some(parent) => baseline_of(&Tree::commit(git, &parent).ok()?),
            None if git.is_shallow().ok()? => return None,
            None => Baseline::default(),
        };
        let is_older = debt::pair(&earlier.keys(set), written);
        let is_early = |key: &Key<'_>| {
            let path = format!("{}{}", git.prefix(), key.path);
            let (then, now) =
                (git.object_at(&commit, &path).ok()?, git.object_at(base, &path).ok()?);
            // A verdict that spans files can be repaired in another one.
            let is_local = matches!(set.get(key.rule)?.matcher, Matcher::PerFile(_));
            Some(then == now && (is_local || now.is_none() && self.head.get(key.path).is_some()))
        };
        inherited
            .retain(|&(_, old)| is_older[old].is_some() || is_early(&written[old]) != Some(true));
        Some(())
    }
}

/// One that does not load has no lines.
fn baseline_of(tree: &Tree) -> Baseline {
    Baseline::load(Folder::Stored(tree)).unwrap_or_default()
}
