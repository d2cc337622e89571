//! Proves an agent's work on a task, and runs nothing.
//!
//! A finding vanishes as readily by a trick as by a repair. So each file here says what is known
//! to be acceptable in one respect, and whatever else a patch does refuses it.

mod advice;
mod arguments;
mod behaviour;
mod callers;
mod disguise;
mod failures;
mod files;
mod homes;
mod inert;
mod patch;
mod places;
mod reach;
mod remarks;
mod rewriting;
mod stand_ins;
mod subject;
mod substance;
mod suite;
mod version;

pub(in crate::sweep) use self::advice::may_remove;
pub(in crate::sweep) use self::files::MAX_NEW_LINES;
use self::patch::Patch;
use self::rewriting::Rewriting;
use super::Judge;
use crate::finding::Finding;
use crate::repair;
use crate::repo::Repo;
use crate::rule::Rule;
use crate::sweep::patcher::Files;

impl Judge<'_> {
    /// A refusal is worded so that the agent can do better.
    pub(in crate::sweep) fn prove_work(
        &self,
        rule: &Rule,
        findings: &[Finding],
        files: &Files,
    ) -> Result<(), String> {
        let (tree, cache) = (self.repairer.tree, self.repairer.gate.options.cache);
        files::admit_all(self, findings, files)?;
        let patched = repair::overlay(tree, files);
        let [before, after] = [tree, &patched].map(|tree| Repo::new(tree, cache));
        let mut patch = Patch::read(self, [&before, &after], rule, findings, files)?;
        callers::note(&mut patch.files);
        files::keep_their_standing(self, [&before, &after], &patch)?;
        self.rescan(files, findings)?;
        remarks::check(&patch)?;
        suite::check(&patch)?;
        disguise::check(self, [&before, &after], &mut patch)?;
        inert::check(&patch)?;
        let works = Rewriting::all(&patch);
        substance::check(&after, &patch, &works)?;
        reach::check(&patch)?;
        callers::check(&patch)?;
        works.iter().try_for_each(|work| {
            behaviour::check(work)?;
            subject::check(work)?;
            homes::check(work)?;
            arguments::check(self, work)
        })
    }
}
