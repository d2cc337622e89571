//! Reads the ledger: signals, the proposals that follow from them, and whether changes helped.
//!
//! The coach only reads. A proposal enters the ledger when a person decides on it.

mod carried_out;
mod comparison;
mod drafts;
mod proposal;
mod signals;
pub(crate) mod text;
mod topic;

use std::collections::HashSet;

use serde::Serialize;

use self::carried_out::CarriedOut;
use self::comparison::Comparison;
use self::proposal::Proposal;
use self::signals::Signal;
use crate::ledger::{self, Event, Ledger};
use crate::rule::{Rule, Thresholds};

#[derive(Serialize)]
pub(crate) struct Advice<'a> {
    /// Most urgent first.
    signals: Vec<Signal<'a>>,
    /// Best first.
    pub(crate) proposals: Vec<Proposal<'a>>,
    /// How many more were left out.
    more_proposals: usize,
    /// The changes that have landed and are neither kept nor reverted yet.
    changes: Vec<Comparison<'a>>,
    /// The recent findings that rules have answered.
    carried_out: Vec<CarriedOut<'a>>,
}

impl Advice<'_> {
    pub(crate) fn keep_best(&mut self, count: usize) {
        self.more_proposals = self.proposals.len().saturating_sub(count);
        self.proposals.truncate(count);
    }
}

pub(crate) struct Coach<'a> {
    ledger: &'a Ledger,
    thresholds: &'a Thresholds,
    rules: &'a [Rule],
    /// The events that no retro has closed.
    recent: Vec<&'a Event>,
    recorded: Vec<ledger::Proposal<'a>>,
    /// The ids of findings that a person judged to be no fault.
    overridden: HashSet<&'a str>,
}

impl<'a> Coach<'a> {
    pub(crate) fn new(ledger: &'a Ledger, thresholds: &'a Thresholds, rules: &'a [Rule]) -> Self {
        let overridden = ledger.overridden();
        Self {
            ledger,
            thresholds,
            rules,
            recent: recent(ledger),
            recorded: ledger.proposals(),
            overridden,
        }
    }

    pub(crate) fn advise(&self) -> Advice<'a> {
        let changes = self.comparisons();
        let carried_out = self.carried_out();
        let answered = carried_out.iter().flat_map(|answer| &answer.evidence);
        let answered: HashSet<_> = answered.map(|&finding| std::ptr::from_ref(finding)).collect();
        let mut open = self.recent_of("finding");
        open.retain(|&finding| !answered.contains(&std::ptr::from_ref(finding)));
        let signals = self.signals(&open, &changes);
        let proposals = self.proposals(self.drafts(open, &signals, &changes));
        Advice { signals, proposals, more_proposals: 0, changes, carried_out }
    }

    fn recent_of(&self, kind: &str) -> Vec<&'a Event> {
        self.recent.iter().copied().filter(|event| event.kind() == kind).collect()
    }

    fn counts(&self, finding: &Event) -> bool {
        !self.overridden.contains(finding.id())
    }

    /// The events before `event`, which is one of the ledger's, and those after it.
    fn around(&self, event: &Event) -> (&'a [Event], &'a [Event]) {
        let events = &self.ledger.events[..];
        let index = events.element_offset(event);
        index.map_or((events, &[]), |index| (&events[..index], &events[index + 1..]))
    }
}

/// An imported retro closes the events that came with it, and the project's own closes all.
fn recent(ledger: &Ledger) -> Vec<&Event> {
    let mut closed = HashSet::new();
    let mut events = Vec::new();
    for event in ledger.events.iter().rev() {
        match (event.kind(), event.text("origin")) {
            ("retro", None) => break,
            ("retro", origin) => _ = closed.insert(origin),
            (_, origin) => events.extend((!closed.contains(&origin)).then_some(event)),
        }
    }
    events.reverse();
    events
}

fn as_ids<S: serde::Serializer>(events: &[&Event], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(events.iter().map(|event| event.id()))
}
