//! What the ledger still holds against a rule.

use std::collections::{HashMap, HashSet};

use super::vocabulary::FALSE_ALARM;
use super::{Event, Ledger};

impl Ledger {
    /// The ids of findings that a person judged to be no fault.
    pub(crate) fn overridden(&self) -> HashSet<&str> {
        let outcomes = self
            .of_kind("outcome")
            .filter_map(|event| event.text("finding").zip(event.text("outcome")));
        let latest: HashMap<_, _> = outcomes.collect();
        let overridden = latest.into_iter().filter(|(_, outcome)| *outcome == "overridden");
        overridden.map(|(finding, _)| finding).collect()
    }

    /// Those that were not overridden.
    pub(crate) fn false_alarms(&self) -> Vec<&Event> {
        let overridden = self.overridden();
        let stands = |finding: &&Event| {
            finding.text("category") == Some(FALSE_ALARM) && !overridden.contains(finding.id())
        };
        self.of_kind("finding").filter(stands).collect()
    }
}
