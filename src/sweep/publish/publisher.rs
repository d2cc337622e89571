//! Brings the forge into line with a sweep, in steps that the next run can take up after any of them.

use std::collections::{BTreeMap, HashSet};

use super::memory::{self, DashboardState, Memory, Proposal, digest};
use super::pages::{self, text};
use crate::forge::{self, Forge, ForgeError, Thread};
use crate::gate::Coverage;
use crate::git::{Branch, GitError, Remote};
use crate::source::words;
use crate::sweep::branches::BRANCH_PREFIX;
use crate::sweep::plan::Planner;
use crate::sweep::{Candidate, Sweep, Verification, quality, retirement};

#[derive(Debug, thiserror::Error)]
pub(super) enum PublishError {
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Git(#[from] GitError),
}

impl PublishError {
    /// Whether the next candidate may fare better.
    fn concerns_one_candidate(&self) -> bool {
        matches!(self, Self::Git(_) | Self::Forge(ForgeError::Refused { status: 409 | 422, .. }))
    }
}

pub(super) struct Publisher<'a> {
    pub(super) planner: &'a Planner<'a>,
    pub(super) sweep: &'a Sweep,
    pub(super) memory: &'a Memory,
    pub(super) forge: &'a Forge,
    pub(super) remote: &'a Remote,
    pub(super) branches: &'a BTreeMap<String, Branch>,
    /// The branch that pull requests go into, and the commit that was swept.
    pub(super) base: &'a str,
    pub(super) head: &'a str,

    pub(super) is_dry_run: bool,
    /// Told each write.
    pub(super) tell: &'a dyn Fn(&str),
}

/// Why a patch has no pull request.
#[derive(strum::Display)]
enum Held {
    #[strum(to_string = "it was turned down")]
    TurnedDown,
    #[strum(to_string = "its branch has someone else's commit")]
    ForeignBranch,
    #[strum(to_string = "someone is working on its findings in another pull request")]
    Claimed,
    #[strum(to_string = "it waits for an open pull request to be merged or closed")]
    Waiting,
    #[strum(to_string = "it could not be opened; the run's log says why")]
    NotOpened,
}

/// What the dashboard will list, and what went wrong.
#[derive(Default)]
struct Night {
    /// The numbers of open pull requests, oldest first. Those that a dry run would open have none.
    open: Vec<Option<u64>>,
    /// Lines of Markdown.
    held: Vec<String>,
    errors: Vec<PublishError>,
}

impl Night {
    fn hold(&mut self, candidate: &Candidate, reason: Held) {
        self.held.push(format!("{}: {reason}.", text(&candidate.title)));
    }
}

impl Publisher<'_> {
    /// One candidate's failure does not stop the others, so there may be several errors.
    pub(super) fn publish(&self) -> Vec<PublishError> {
        let mut night = Night::default();
        let patches: Vec<_> =
            self.sweep.candidates.iter().filter(|candidate| candidate.patch.is_some()).collect();
        let (mut served, mut claimed) = (HashSet::new(), HashSet::new());
        for (pull, proposal) in self.memory.pulls.iter().filter(|(pull, _)| pull.is_open) {
            let candidate = patches.iter().copied().find(|candidate| candidate.id == proposal.id);
            match self.tend(pull, proposal, candidate, &mut night) {
                Ok(false) => continue,
                Ok(true) => {}
                Err(error) => night.errors.push(error),
            }
            night.open.push(Some(pull.number));
            served.insert(&proposal.id);
            if self.is_foreign(&proposal.id) {
                claimed.extend(proposal.findings.iter().map(String::as_str));
            }
        }
        let max_open = self.planner.gate.set.settings.sweep.max_open;
        for candidate in patches.iter().filter(|candidate| !served.contains(&candidate.id)) {
            if let Some(reason) = self.reason_to_hold(candidate, &claimed, night.open.len()) {
                night.hold(candidate, reason);
                continue;
            }
            match self.open(candidate) {
                Ok(number) => night.open.push(number),
                Err(error) => {
                    let is_fatal = !error.concerns_one_candidate();
                    night.errors.push(error);
                    if is_fatal || night.errors.len() > max_open {
                        return night.errors;
                    }
                    night.hold(candidate, Held::NotOpened);
                }
            }
        }
        night.errors.extend(self.delete_leftovers(&served, &patches).err());
        if !self.planner.is_partial {
            night.errors.extend(self.update_dashboard(&night.open, night.held).err());
        }
        night.errors
    }

    /// `claimed` are the findings of pull requests that someone has taken over.
    fn reason_to_hold(
        &self,
        candidate: &Candidate,
        claimed: &HashSet<&str>,
        open: usize,
    ) -> Option<Held> {
        let is_same_patch = |(_, proposal): &(Thread, Proposal)| {
            proposal.findings.is_empty()
                && Some(&proposal.patch_hash) == candidate.patch_hash.as_ref()
        };
        if self.memory.rejections().any(is_same_patch) {
            Some(Held::TurnedDown)
        } else if self.is_foreign(&candidate.id) {
            Some(Held::ForeignBranch)
        } else if candidate.findings.iter().any(|finding| claimed.contains(memory::short(finding)))
        {
            Some(Held::Claimed)
        } else {
            let is_full = open >= self.planner.gate.set.settings.sweep.max_open;
            (is_full && candidate.category != quality::CATEGORY).then_some(Held::Waiting)
        }
    }

    fn branch(&self, id: &str) -> (String, Option<&Branch>) {
        let name = format!("{BRANCH_PREFIX}{id}");
        let branch = self.branches.get(&name);
        (name, branch)
    }

    fn is_foreign(&self, id: &str) -> bool {
        self.branch(id).1.is_some_and(|branch| !branch.is_ours)
    }

    /// Says what is about to be written, and writes it unless this is a dry run.
    fn write<T, E: Into<PublishError>>(
        &self,
        what: &str,
        write: impl FnOnce() -> Result<T, E>,
    ) -> Result<Option<T>, PublishError> {
        let done = (!self.is_dry_run).then(write).transpose().map_err(Into::into)?;
        (self.tell)(&format!("{}{what}", if self.is_dry_run { "would " } else { "" }));
        Ok(done)
    }

    /// Updates or withdraws an open pull request. Returns whether it stays open.
    fn tend(
        &self,
        pull: &Thread,
        old: &Proposal,
        candidate: Option<&Candidate>,
        night: &mut Night,
    ) -> Result<bool, PublishError> {
        if self.is_foreign(&old.id) {
            night
                .held
                .push(format!("#{} has someone else's commit, and is left to them.", pull.number));
            return Ok(true);
        }
        let Some(candidate) = candidate else {
            let has_failed = self.sweep.skipped.iter().any(|skipped| skipped.id == old.id);
            let why = if has_failed { "failing verification" } else { "obsolete" };
            let is_obsolete = self.was_checked(&old.category);
            return if is_obsolete {
                self.withdraw(pull, old, why).map(|()| false)
            } else {
                Ok(true)
            };
        };
        if old.is_formatted_twin_of(candidate) {
            return Ok(true);
        }
        let new = Proposal::of(candidate, &self.memory.scope);
        // A run without verification takes nothing back from an earlier one.
        let is_news = candidate.verification != Verification::NotRun
            && (new.is_ready, new.has_failed) != (old.is_ready, old.has_failed);
        if !is_news
            && (Proposal { is_ready: old.is_ready, has_failed: old.has_failed, ..new.clone() })
                == *old
        {
            return self.push(candidate).map(|()| true);
        }
        // GitHub's REST API cannot turn a pull request back into a draft.
        if old.is_ready && !new.is_ready && self.forge.kind == forge::Kind::Github {
            return self.withdraw(pull, old, "replaced by a draft").map(|()| false);
        }
        self.push(candidate)?;
        let own = self.forge.title("", !old.is_ready);
        let title = match pull
            .title
            .strip_prefix(&own)
            .is_some_and(|title| digest(title) == old.title_hash)
        {
            true => self.forge.title(&pages::plain(&candidate.title), !new.is_ready),
            false => pull.title.clone(),
        };
        let body = memory::with_marker(&pages::pull_request(candidate), &new);
        self.write(&format!("update #{}", pull.number), || {
            self.forge.edit_pull(pull.number, &title, &body, false)
        })?;
        Ok(true)
    }

    /// Whether this run would have made a candidate of the category, had there been cause for one.
    fn was_checked(&self, category: &str) -> bool {
        let gate = &self.planner.gate;
        match gate.set.get(category) {
            _ if category == retirement::TO_TOOL => self.planner.proposals.has_answers,
            Some(rule) if rule.status != crate::rule::Status::Retired => {
                Coverage::new(gate, &self.planner.outcome.problems).of_all(rule)
            }
            _ => !self.planner.is_partial && !self.sweep.is_incomplete(),
        }
    }

    /// The mark and the closing go in one request, so that no crash can leave a seeming rejection.
    fn withdraw(&self, pull: &Thread, old: &Proposal, why: &str) -> Result<(), PublishError> {
        let body = memory::with_marker(&pull.body, &Proposal { is_withdrawn: true, ..old.clone() });
        let title = format!("{} (closed by goldsweep: {why})", words::one_line(&pull.title, 200));
        self.write(&format!("close #{} as {why}", pull.number), || {
            self.forge.edit_pull(pull.number, &title, &body, true)
        })
        .map(drop)
    }

    fn push(&self, candidate: &Candidate) -> Result<(), PublishError> {
        let (name, branch) = self.branch(&candidate.id);
        let trailer =
            format!("Goldsweep-Patch: {}", candidate.patch_hash.as_deref().unwrap_or_default());
        if branch.is_some_and(|branch| branch.message.contains(&trailer)) {
            return Ok(());
        }
        let [title, why] =
            [&candidate.title, &candidate.execution_plan.principle].map(|text| pages::plain(text));
        let commit = self.remote.commit(
            self.head,
            &candidate.patch_bytes,
            &format!("{title}\n\n{why}\n\n{trailer}\n"),
        )?;
        self.write(&format!("push {name}"), || {
            self.remote.push(&name, branch.map(|branch| &*branch.tip), Some(&commit))
        })
        .map(drop)
    }

    fn open(&self, candidate: &Candidate) -> Result<Option<u64>, PublishError> {
        self.push(candidate)?;
        let proposal = Proposal::of(candidate, &self.memory.scope);
        let (title, body) = (
            pages::plain(&candidate.title),
            memory::with_marker(&pages::pull_request(candidate), &proposal),
        );
        let what = format!(
            "open {}: {title}",
            if proposal.is_ready { "a pull request" } else { "a draft" }
        );
        self.write(&what, || {
            self.forge.open_pull(
                [&self.branch(&candidate.id).0, self.base],
                &title,
                &body,
                !proposal.is_ready,
            )
        })
    }

    /// The branch of a rejected pull request stays, so that a person can reopen it.
    fn delete_leftovers(
        &self,
        served: &HashSet<&String>,
        patches: &[&Candidate],
    ) -> Result<(), PublishError> {
        let latest: BTreeMap<_, _> = self
            .memory
            .pulls
            .iter()
            .map(|(pull, proposal)| (&proposal.id, (pull, proposal)))
            .collect();
        for (id, (pull, proposal)) in latest {
            let is_over = (pull.is_open || proposal.is_withdrawn)
                && !served.contains(id)
                && patches.iter().all(|candidate| candidate.id != *id);
            if let (name, Some(branch)) = self.branch(id)
                && is_over
                && branch.is_ours
            {
                self.write(&format!("delete {name}"), || {
                    self.remote.push(&name, Some(&branch.tip), None)
                })?;
            }
        }
        Ok(())
    }

    fn update_dashboard(
        &self,
        open: &[Option<u64>],
        mut held: Vec<String>,
    ) -> Result<(), PublishError> {
        let Planner { gate, repairer, outcome, baseline, .. } = self.planner;
        let (set, findings) = (gate.set, &outcome.findings);

        held.extend(
            self.sweep
                .skipped
                .iter()
                .map(|skipped| text(&format!("{}: {}.", skipped.title, skipped.reason))),
        );
        let is_rejected = |finding: &&crate::finding::Finding| {
            set.get(&finding.rule)
                .is_some_and(|rule| self.memory.has_rejected(rule.version(), finding))
        };
        let rejected: HashSet<_> =
            findings.iter().filter(is_rejected).map(memory::portable_mark).collect();
        for (pull, proposal) in self.memory.rejections() {
            let count = proposal
                .marks
                .iter()
                .filter(|mark| {
                    mark.get(memory::DIGEST_LEN..)
                        .is_some_and(|portable| rejected.contains(portable))
                })
                .count();
            held.extend((count > 0).then(|| {
                format!("{} turned down in #{}.", words::count(count, "finding"), pull.number)
            }));
        }
        held.sort();
        let open: Vec<_> = open.iter().map(|number| format!("#{}", number.unwrap_or(0))).collect();
        let page = pages::dashboard(
            self.sweep,
            findings,
            &baseline.accepts(set, repairer.tree, findings),
            &open,
            &held,
        );
        let body = memory::with_marker(
            &page,
            &DashboardState::new(&self.memory.scope, &self.sweep.traces),
        );
        let title = pages::plain(&format!("goldsweep dashboard {}", self.memory.scope));
        match &self.memory.dashboard {
            Some(issue) if issue.body.trim() == body => Ok(()),
            Some(issue) => self
                .write("update the dashboard", || self.forge.edit_issue(issue.number, &body))
                .map(drop),
            None if findings.is_empty() && open.is_empty() && !outcome.is_incomplete() => Ok(()),
            None => match self.write("open the dashboard", || self.forge.open_issue(&title, &body))
            {
                Err(PublishError::Forge(ForgeError::Refused { status: 404 | 410, .. })) => {
                    (self.tell)("no dashboard: issues are switched off");
                    Ok(())
                }
                result => result.map(drop),
            },
        }
    }
}
