//! What the ledger says about a candidate: where people find faults, and what they have turned down.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use super::priority::Standing;
use super::{Candidate, Skipped};
use crate::finding::Finding;
use crate::ledger::vocabulary::FALSE_ALARM;
use crate::ledger::{Event, Ledger};
use crate::rule::{Rule, RuleSet};

const HOT_DAYS: i32 = 90;
const HOT_FINDINGS: usize = 2;
pub(super) struct Feedback<'a> {
    /// Recent findings, by file.
    heat: HashMap<&'a str, usize>,
    by_rule: HashMap<&'a str, Standing>,
    /// The fingerprints of false alarms.
    disputed: HashSet<&'a str>,
}

impl<'a> Feedback<'a> {
    pub(super) fn new(ledger: &'a Ledger, set: &'a RuleSet, today: Date) -> Self {
        let overridden = ledger.overridden();
        let is_hot = |event: &&Event| {
            event.text("category") != Some(FALSE_ALARM)
                && !overridden.contains(event.id())
                && event
                    .day()
                    .until(today)
                    .is_ok_and(|age| (0..=HOT_DAYS).contains(&age.get_days()))
        };
        let mut heat = HashMap::new();
        for path in
            ledger.of_kind("finding").filter(is_hot).filter_map(|event| event.text("artifact"))
        {
            *heat.entry(path).or_default() += 1;
        }
        let (false_alarms, outcomes): (_, Vec<_>) =
            (ledger.false_alarms(), ledger.of_kind("sweep").collect());
        let standing = |rule: &'a Rule| {
            let false_alarms = false_alarms.iter().filter(|alarm| rule.is_named_in(alarm)).count();
            (
                &*rule.id,
                Standing { hot_spot: None, rejections: rejections(&outcomes, rule), false_alarms },
            )
        };
        let disputed = false_alarms.iter().filter_map(|alarm| alarm.text("fingerprint")).collect();
        Self { heat, by_rule: set.rules.iter().map(standing).collect(), disputed }
    }

    /// Whether someone has called this very finding a false alarm.
    pub(super) fn disputes(&self, finding: &Finding) -> bool {
        finding.fingerprints().any(|fingerprint| self.disputed.contains(fingerprint))
    }

    pub(super) fn skipped(&self, findings: &[Finding]) -> Vec<Skipped> {
        let skipped = |finding: &Finding| Skipped {
            id: finding.fingerprint.clone(),
            title: format!("{} in {}", finding.rule, finding.path),
            reason: format!(
                "the ledger calls this finding of {} in {} a false alarm",
                finding.rule, finding.path
            ),
        };
        findings.iter().filter(|finding| self.disputes(finding)).map(skipped).collect()
    }

    pub(super) fn standing(&self, candidate: &Candidate) -> Standing {
        let heat = |finding: &Finding| {
            Some((*self.heat.get(finding.path.as_str())?, finding.path.to_string()))
        };
        let hot_spot = candidate
            .findings
            .iter()
            .filter_map(heat)
            .max()
            .filter(|(findings, _)| *findings >= HOT_FINDINGS);
        let of_rule = candidate.rule.as_deref().and_then(|id| self.by_rule.get(id));
        Standing { hot_spot, ..of_rule.cloned().unwrap_or_default() }
    }
}

/// Those since the last merge, which shows that people want the rule's repairs after all.
fn rejections(outcomes: &[&Event], rule: &Rule) -> usize {
    let mut rejected = HashSet::new();
    for event in outcomes.iter().filter(|event| rule.is_named_in(event)) {
        match event.text("outcome") {
            Some("rejected") => _ = rejected.insert(event.number("pull")),
            Some("merged") => rejected.clear(),
            _ => _ = rejected.remove(&event.number("pull")),
        }
    }
    rejected.len()
}
