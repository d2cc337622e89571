//! The candidate that keeps `QUALITY_SCORE.md` current.

use std::collections::BTreeMap;

use super::candidate::{Candidate, Plan};
use super::plan::Planner;
use super::priority::Risk;
use crate::repair::Rewrite;
use crate::repo::{Answer, Unknown};
use crate::report::quality::{QUALITY_FILE, Quality, Subject, markdown};
use crate::source::{Source, short_hash};

pub(super) const CATEGORY: &str = "quality-score";

impl Planner<'_> {
    /// `None` unless the file holds a report whose grades or findings are no longer true. A scan of
    /// some rules, or one that missed files, would flatter them.
    pub(super) fn regrading(&self) -> Answer<Option<Candidate>> {
        let (gate, tree) = (self.gate, self.repairer.tree);
        let is_full_scan = !self.is_partial && !self.outcome.is_incomplete();
        let Some(entry) = tree.get(QUALITY_FILE).filter(|entry| is_full_scan && entry.is_file())
        else {
            return Ok(None);
        };
        let old = self.read(entry, gate.set.settings.limits.max_file_size)?;
        let Some(saved) = Source::decode(old.clone()).as_ref().and_then(markdown::saved_stamp)
        else {
            return Ok(None);
        };
        let subject = Subject {
            gate,
            tree,
            outcome: self.outcome,
            baseline: self.baseline,
            ledger: self.ledger,
        };
        let stamp = markdown::stamp(&Quality::without_trend(&subject));
        if stamp == saved {
            return Ok(None);
        }
        let quality = Quality::with_trend(&subject);
        if let Some(problem) = quality.problems.iter().find(|problem| problem.kind.fails_run()) {
            return Err(Unknown(problem.clone()));
        }
        let new = markdown::update(&old, &quality).ok_or_else(|| {
            Unknown::at(
                &entry.path,
                "not updated: its encoding cannot hold the report. Save it as UTF-8",
            )
        })?;
        let plan = Plan {
            principle: format!("{QUALITY_FILE} shows today's grades."),
            rationale: Some(
                "Its grades or findings have changed. Delete the file to end these updates."
                    .to_owned(),
            ),

            places: vec![QUALITY_FILE.to_owned()],

            done_when: "goldsweep report --check".to_owned(),
            ..Plan::default()
        };
        let id = format!("{CATEGORY}-{}", short_hash(self.root.prefix(), 10));
        let mut candidate = Candidate::blank(id, format!("Update {QUALITY_FILE}"), CATEGORY, plan);
        candidate.proof.push("The grades come from a full scan with every rule.".to_owned());
        // Line counts move with every commit, which is no reason to push again or to ask again.

        let files = BTreeMap::from([(QUALITY_FILE.into(), Rewrite::new(old, new))]);
        let stored = self.patcher.stored(&files).into_owned();
        let old = stored.into_values().flat_map(|file| file.old);
        let hash = short_hash(old.chain(stamp.bytes()).collect::<Vec<_>>(), 16);
        let candidate = candidate.with_patch(files, &self.patcher, Risk::Low);
        Ok(Some(Candidate { patch_hash: Some(hash), ..candidate }))
    }
}
