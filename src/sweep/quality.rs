//! The candidate that keeps `QUALITY_SCORE.md` current.

use std::collections::BTreeMap;

use super::candidate::{Candidate, Plan};
use super::plan::Planner;
use super::priority::Risk;
use crate::repair::Rewrite;
use crate::report::quality::{QUALITY_FILE, Quality, Subject, markdown};
use crate::source::{Source, short_hash};

pub(super) const CATEGORY: &str = "quality-score";

impl Planner<'_> {
    /// `None` unless the file holds a report whose grades or findings are no longer true. A scan of
    /// some rules, or one that missed files, would flatter them.
    pub(super) fn regrading(&self) -> Option<Candidate> {
        let (gate, tree) = (self.gate, self.repairer.tree);
        let entry =
            tree.get(QUALITY_FILE).filter(|_| !self.is_partial && !self.outcome.is_incomplete())?;
        let old = tree.read(entry, gate.set.settings.limits.max_file_size).ok()?;
        let saved = markdown::saved_stamp(&Source::decode(old.clone())?)?;
        let subject = Subject {
            gate,
            tree,
            outcome: self.outcome,
            baseline: self.baseline,
            ledger: self.ledger,
        };
        let stamp = Some(markdown::stamp(&Quality::without_trend(&subject)))
            .filter(|stamp| *stamp != saved)?;
        let new = markdown::update(&old, &Quality::with_trend(&subject))?;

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
        let hash = short_hash([&old, stamp.as_bytes()].concat(), 16);
        let files = BTreeMap::from([(QUALITY_FILE.into(), Rewrite { old, new })]);
        let candidate = candidate.with_patch(files, self.root.prefix(), Risk::Low);
        Some(Candidate { patch_hash: Some(hash), ..candidate })
    }
}
