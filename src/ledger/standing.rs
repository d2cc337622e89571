//! What the ledger still holds against a rule.

use std::collections::{HashMap, HashSet};

use super::vocabulary::FALSE_ALARM;
use super::{Event, Ledger};

impl Ledger {
    /// The ids of findings that a person judged to be no fault.
    pub(crate) fn overridden(&self) -> HashSet<&str> {
        let outcomes =
            self.of_kind("outcome").filter_map(|it| it.text("finding").zip(it.text("outcome")));
        let latest: HashMap<_, _> = outcomes.collect();
        latest.into_iter().filter(|it| it.1 == "overridden").map(|it| it.0).collect()
    }

    /// Those that were not overridden.
    pub(crate) fn false_alarms(&self) -> Vec<&Event> {
        let overridden = self.overridden();
        let stands =
            |it: &&Event| it.text("category") == Some(FALSE_ALARM) && !overridden.contains(it.id());
        self.of_kind("finding").filter(stands).collect()
    }
}
