//! Brings the forge into line with a sweep, in steps that the next run can take up after any of them.

use std::collections::{BTreeMap, HashSet};

use super::memory::{self, Memory, Proposal, digest};
use super::night::{Held, Night, PublishError};
use super::pages;
use crate::forge::{self, Forge, ForgeError, Thread, Title};
use crate::gate::Coverage;
use crate::git::{Branch, Remote};
use crate::source::words;
use crate::sweep::branches::BRANCH_PREFIX;
use crate::sweep::plan::Planner;
use crate::sweep::{Candidate, Sweep, Verification, quality, retirement};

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

impl Publisher<'_> {
    /// One candidate's failure does not stop the others, so there may be several errors.
    pub(super) fn publish(&self) -> Night {
        let mut night = Night::default();
        let patches: Vec<_> =
            self.sweep.candidates.iter().filter(|candidate| candidate.patch.is_some()).collect();
        let (mut served, mut claimed) = (HashSet::new(), HashSet::new());
        for (pull, proposal) in self.memory.pulls.iter().filter(|(pull, _)| pull.is_open) {
            let candidate = patches.iter().copied().find(|candidate| candidate.id == proposal.id);
            match self.tend(pull, proposal, candidate, &mut night) {
                Ok(false) => continue,
                Ok(true) => {}
                Err(error) if error.is_about_workflows() => {
                    let line =
                        format!("#{} is out of date: {}.", pull.number, Held::NeedsWorkflowRights);
                    (self.tell)(&line);
                    night.held.push(line);
                }
                Err(error) => night.errors.push(error),
            }
            if night.is_rate_limited() {
                return night;
            }
            night.open.push(Some(pull.number));
            served.insert(&proposal.id);
            if self.is_foreign(&proposal.id) {
                claimed.extend(proposal.findings.iter().map(String::as_str));
            }
        }
        let max_open = self.planner.gate.set.settings.sweep.max_open;
        // What one refusal says of all that would follow.
        let mut obstacle = None;
        for candidate in patches.iter().filter(|candidate| !served.contains(&candidate.id)) {
            if let Some(reason) =
                self.reason_to_hold(candidate, &claimed, night.open.len()).or(obstacle)
            {
                night.hold(candidate, reason);
                continue;
            }
            match self.open(candidate) {
                Ok(number) => night.open.push(number),
                Err(error) if error.is_about_workflows() => {
                    (self.tell)(&format!("hold {}: {}", candidate.id, Held::NeedsWorkflowRights));
                    night.hold(candidate, Held::NeedsWorkflowRights);
                }
                Err(error) => {
                    let reason = match error {
                        PublishError::NotPermitted(_, reason) => reason,
                        _ => Held::NotOpened,
                    };
                    if !error.concerns_one_candidate() || night.errors.len() >= max_open {
                        obstacle = Some(reason);
                    }
                    night.errors.push(error);
                    night.hold(candidate, reason);
                }
            }
        }
        if !night.is_rate_limited() {
            night.errors.extend(self.delete_leftovers(&served, &patches).err());
        }
        night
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
        } else if self.memory.keeps_lapsing(candidate) {
            Some(Held::ClosedByBots)
        } else if self.is_foreign(&candidate.id) {
            Some(Held::ForeignBranch)
        } else if candidate.findings.iter().flat_map(memory::shorts).any(|it| claimed.contains(it))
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
    pub(super) fn write<T, E: Into<PublishError>>(
        &self,
        what: &str,
        write: impl FnOnce() -> Result<T, E>,
    ) -> Result<Option<T>, PublishError> {
        let done = (!self.is_dry_run).then(write).transpose().map_err(Into::into)?;
        self.announce(what);
        Ok(done)
    }

    fn announce(&self, what: &str) {
        (self.tell)(&format!("{}{what}", if self.is_dry_run { "would " } else { "" }));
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
            // An agent's patch cannot be made anew, so it stands while its findings do.
            if self.sweep.candidates.iter().any(|task| old.is_work_on(task)) {
                return Ok(true);
            }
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
            && (new.is_ready, new.verdict) != (old.is_ready, old.verdict);
        if !is_news
            && (Proposal { is_ready: old.is_ready, verdict: old.verdict, ..new.clone() }) == *old
        {
            return self.push(candidate).map(|_| true);
        }
        self.update(pull, old, candidate, new, night).map(|()| true)
    }

    /// Only a change of the sweep's own verdict changes the draft state, so a person's choice stands.
    /// It turns into a draft before the push and out of one after it, and the memory is written last.
    fn update(
        &self,
        pull: &Thread,
        old: &Proposal,
        candidate: &Candidate,
        mut new: Proposal,
        night: &mut Night,
    ) -> Result<(), PublishError> {
        let (number, is_draft) = (pull.number, self.forge.is_real_draft(pull));
        let (mut title, own_words) = (Title::parse(&pull.title), pages::plain(&candidate.title));
        if digest(title.words) == old.title_hash {
            title.words = &own_words;
        }
        if old.is_ready && !new.is_ready && !is_draft && !self.set_draft(pull, true)? {
            title.has_draft_mark = true;
        }
        self.push(candidate)?;
        if new.is_ready && !old.is_ready {
            title.has_draft_mark = false;
            if is_draft && !self.set_draft(pull, false)? {
                night.held.push(format!(
                    "#{number} passed verification, but the token may not mark it ready for review."
                ));
                // So that the next run tries again.
                new.is_ready = false;
            }
        }
        let title = title.to_string();
        let body = memory::with_marker(&pages::pull_request(candidate), &new);
        if title == pull.title && self.forge.has_body(pull, &body) {
            return Ok(());
        }
        self.write(&format!("update #{number}"), || {
            self.forge.edit_pull(number, &title, &body, false)
        })
        .map(drop)
    }

    /// Whether the forge did it. A dry run takes that for granted.
    fn set_draft(&self, pull: &Thread, is_draft: bool) -> Result<bool, PublishError> {
        let is_done = self.is_dry_run || self.forge.set_draft(pull, is_draft)?;
        if is_done {
            let state = if is_draft { "a draft" } else { "ready for review" };
            self.announce(&format!("mark #{} as {state}", pull.number));
        }
        Ok(is_done)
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

    /// Returns the commit, if it made a new branch.
    fn push(&self, candidate: &Candidate) -> Result<Option<String>, PublishError> {
        let (name, branch) = self.branch(&candidate.id);
        if branch.is_some_and(|branch| branch.patch_hash == candidate.patch_hash) {
            return Ok(None);
        }
        let [title, why] = [&candidate.title, &candidate.execution_plan.principle]
            .map(|text| pages::plain(&self.forge.mask(text)));
        let hash = candidate.patch_hash.as_deref().unwrap_or_default();
        let author = candidate.author.map(|_| format!("\n\n{}", pages::AGENT_NOTICE));
        let commit = self.remote.commit(
            self.head,
            &candidate.patch_bytes,
            hash,
            &format!("{title}\n\n{why}{}", author.unwrap_or_default()),
        )?;
        self.write(&format!("push {name}"), || {
            self.remote.push(&name, branch.map(|branch| &*branch.tip), Some(&commit))
        })?;
        Ok(branch.is_none().then_some(commit))
    }

    fn open(&self, candidate: &Candidate) -> Result<Option<u64>, PublishError> {
        let (name, new_tip) = (self.branch(&candidate.id).0, self.push(candidate)?);
        let proposal = Proposal::of(candidate, &self.memory.scope);
        let (title, body) = (
            pages::plain(&candidate.title),
            memory::with_marker(&pages::pull_request(candidate), &proposal),
        );
        let what = format!(
            "open {}: {title}",
            if proposal.is_ready { "a pull request" } else { "a draft" }
        );
        let open = || self.forge.open_pull([&name, self.base], &title, &body, !proposal.is_ready);
        match self.write(&what, open) {
            Err(PublishError::Forge(error @ ForgeError::Refused { status: 403, .. })) => {
                // No pull request will remember this branch. If it stays, the next run can still use it.
                if let Some(tip) = &new_tip {
                    _ = self.write(&format!("delete {name}"), || {
                        self.remote.push(&name, Some(tip), None)
                    });
                }
                let reason = match self.forge.kind {
                    forge::Kind::Github => Held::NeedsActionsSetting,
                    forge::Kind::Gitea => Held::NeedsPullRights,
                };
                Err(PublishError::NotPermitted(error, reason))
            }
            opened => opened,
        }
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
            let is_over = (pull.is_open || proposal.is_withdrawn || self.memory.has_lapsed(pull))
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
}
