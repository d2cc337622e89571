//! Keeps the dashboard issue current.

use std::collections::HashSet;

use super::memory::{self, DashboardState};
use super::night::{Night, PublishError};
use super::pages::{self, text};
use super::publisher::Publisher;
use crate::finding::Finding;
use crate::forge::{ForgeError, FoundIssue};
use crate::source::words;
use crate::sweep::plan::Planner;

impl Publisher<'_> {
    pub(super) fn update_dashboard(&self, night: &Night) -> Result<(), PublishError> {
        let (forge, outcome) = (self.forge, self.planner.outcome);
        let is_idle =
            outcome.findings.is_empty() && night.open.is_empty() && !outcome.is_incomplete();
        let body = self.dashboard(night);
        let switched_off = || (self.tell)("no dashboard: issues are switched off");
        let written = match &self.memory.dashboard {
            FoundIssue::Some(issue) => {
                // A person who closes it has had enough of it. A stale bot has only found it quiet.
                let reopens = !issue.is_open && !is_idle && forge.was_closed_by_bot(issue)?;
                if !reopens && forge.has_body(issue, &body) {
                    return Ok(());
                }
                let what = if reopens { "reopen the dashboard" } else { "update the dashboard" };
                self.write(what, || forge.edit_issue(issue.number, &body, reopens)).map(drop)
            }
            _ if is_idle => Ok(()),
            // Gitea would take an administrator's issue all the same, and never list it.
            FoundIssue::SwitchedOff => {
                switched_off();
                Ok(())
            }
            FoundIssue::None => {
                let title = pages::plain(&format!("goldsweep dashboard {}", self.memory.scope));
                self.write("open the dashboard", || forge.open_issue(&title, &body)).map(drop)
            }
        };
        match written {
            Err(PublishError::Forge(ForgeError::Refused { status: 410, .. })) => {
                switched_off();
                Ok(())
            }
            written => written,
        }
    }

    fn dashboard(&self, night: &Night) -> String {
        let Planner { gate, repairer, outcome, baseline, .. } = self.planner;
        let (set, findings) = (gate.set, &outcome.findings);
        let skipped = self.sweep.skipped.iter();
        let skipped = skipped.map(|it| text(&format!("{}: {}.", it.title, it.reason)));
        let mut held: Vec<_> =
            night.held.iter().cloned().chain(skipped).chain(self.turned_down()).collect();
        held.sort();
        let open: Vec<_> =
            night.open.iter().map(|number| format!("#{}", number.unwrap_or(0))).collect();
        let accepted = baseline.accepts(set, repairer.tree, findings);
        let page = pages::dashboard(self.sweep, findings, &accepted, &open, &held);
        let state = DashboardState::new(&self.memory.scope, &self.sweep.traces, self.forge);
        memory::with_marker(&page, &state)
    }

    /// A line for each rejection that still holds findings back.
    fn turned_down(&self) -> Vec<String> {
        let is_rejected = |finding: &&Finding| {
            let rule = self.planner.gate.set.get(&finding.rule);
            rule.is_some_and(|rule| self.memory.has_rejected(rule.version(), finding))
        };
        let findings = self.planner.outcome.findings.iter();
        let rejected: HashSet<_> =
            findings.filter(is_rejected).map(memory::portable_mark).collect();
        let holds = |mark: &&String| {
            mark.get(memory::DIGEST_LEN..).is_some_and(|portable| rejected.contains(portable))
        };
        let lines = self.memory.rejections().filter_map(|(pull, proposal)| {
            let count = proposal.marks.iter().filter(holds).count();
            (count > 0).then(|| {
                format!("{} turned down in #{}.", words::count(count, "finding"), pull.number)
            })
        });
        lines.collect()
    }
}
