//! `--since` and `--staged`: what a change introduced, and whether it weakened the gate.

use std::collections::HashSet;

use super::base::BasePolicy;
use super::{Failure, Session};
use crate::gate::{Baseline, Change, Gate, Introduced, Policy, WEAKENED};
use crate::git::{BaseError, Git};
use crate::ledger::LEDGER_FILE;
use crate::retire::Retirer;
use crate::rule::{self, Rule};
use crate::scan::Outcome;
use crate::tree::CONFIG_FILE;

#[derive(Clone, Copy)]
pub(crate) struct ChangeRequest<'a> {
    /// The revision that HEAD left. Without it, the change is what is staged.
    pub(crate) since: Option<&'a str>,
    /// A reviewer has agreed to the weakenings.
    pub(crate) accepts_policy_change: bool,
}

impl ChangeRequest<'_> {
    /// Forges send an id of zeros as the commit before a branch's first push.
    pub(super) fn is_first_push(&self) -> bool {
        self.since.is_some_and(|id| id.len() >= 40 && id.bytes().all(|digit| digit == b'0'))
    }
}

impl Session {
    /// The commit at which HEAD left the default branch, if it is known and HEAD has left it.
    pub(super) fn fork_point(&self) -> Result<Option<String>, Failure> {
        let git = self.project.git()?;
        let tip = git.default_branch()?.map(|name| git.branch_tip(&name)).transpose()?.flatten();
        let head = git.commit_id("HEAD")?;
        match tip.map(|tip| git.merge_base(&tip)) {
            Some(Err(BaseError::Git(error))) => Err(error.into()),
            Some(Ok(base)) if Some(&base) != head.as_ref() => Ok(Some(base)),
            _ => Ok(None),
        }
    }

    /// What the change introduced, and the base's rule that reviewed its policy, if one did.
    pub(super) fn check_change(
        &self,
        gate: Gate<'_>,
        baseline: &Baseline,
        request: ChangeRequest<'_>,
    ) -> Result<(Outcome, Option<Rule>), Failure> {
        let git = self.project.git()?;
        let Some(revision) = request.since else {
            return Ok((self.check_staged(git, gate, baseline)?, None));
        };
        let commit = git.merge_base(revision).map_err(|error| missing(git, error))?;
        let change = Change::of(git, Some(&commit), &self.tree, &self.cache)?;
        let base = self.changed_policy(&change)?;
        let base_set = base.as_ref().map_or(gate.set, |base| &base.set);
        let Introduced { mut outcome, baselined } =
            change.introduced(gate, baseline, Some(base_set));

        let is_asked_for = |rule: &&Rule| {
            !self.has_selection() || rule::is_selected_by(&self.selection.select, rule)
        };
        let Some(rule) = base_set.review(WEAKENED).filter(is_asked_for) else {
            return Ok((outcome, None));
        };
        let is_policy = |path: &str| {
            path == CONFIG_FILE || (base_set.is_policy_file(path) && path != LEDGER_FILE)
        };
        let unread = change.unreadable(is_policy);
        if !unread.is_empty() {
            outcome
                .add_problems(unread.into_iter().map(|path| change.lacks_old_content(path, false)));
            return Ok((outcome, None));
        }
        outcome.add_problems(base.iter().flat_map(|base| &base.problems).cloned());
        let former_root = self.former_root(git, &commit)?;
        let full_set =
            self.has_selection().then(|| self.rules_in_force(&self.selection.configured()));
        let full_set = full_set.transpose()?;
        let head = Gate { set: full_set.as_ref().unwrap_or(gate.set), reviewed: None, ..gate };
        // `--no-baseline` leaves it out of the findings, and not out of the review.
        let stored = (!baseline.exists()).then(|| self.baseline()).transpose()?;
        let (nothing, head_baseline) = (Outcome::default(), stored.as_ref().unwrap_or(baseline));
        let base_baseline = base.as_ref().and_then(|base| base.baseline.as_ref());
        let retirer = Retirer::new(&self.collector, &head, &self.tree, &nothing);
        let policy = Policy {
            change: &change,
            base: base_set,
            base_baseline: base_baseline.unwrap_or(head_baseline),
            head,
            confirm: &|rule| retirer.confirm(rule),
            head_baseline,
            baselined: &baselined,
            moved_out: &change.moved_out(git)?,
            unread_folders: base.as_ref().map_or(&[], |base| &base.unread_folders),
            is_adoption: former_root.is_none() && base.as_ref().is_some_and(BasePolicy::is_empty),
            former_root,
        };
        policy.review(rule, request.accepts_policy_change, &mut outcome);
        let id = rule.id.clone();
        Ok((outcome, base.and_then(|base| base.set.rules.into_iter().find(|rule| rule.id == id))))
    }

    /// The next commit introduces only what none of its parents has.
    fn check_staged(
        &self,
        git: &Git,
        gate: Gate<'_>,
        baseline: &Baseline,
    ) -> Result<Outcome, Failure> {
        let since = |parent: Option<&str>| -> Result<Outcome, Failure> {
            let change = Change::of(git, parent, &self.tree, &self.cache)?;
            let base = self.changed_policy(&change)?;
            let base_set = base.as_ref().map_or(gate.set, |base| &base.set);
            Ok(change.introduced(gate, baseline, Some(base_set)).outcome)
        };
        let mut outcome = since(self.tree.head_commit()?.map(|(_, id)| id))?;
        self.spare_unmerged(&mut outcome);
        for parent in git.merge_heads()? {
            let other = since(Some(&parent))?;
            let new: HashSet<_> =
                other.findings.iter().map(|finding| &finding.fingerprint).collect();
            let merged =
                outcome.findings.extract_if(.., |finding| !new.contains(&finding.fingerprint));
            *outcome.summary.entry("existing").or_default() += merged.count();
            outcome.notices.retain(|notice| other.notices.contains(notice));
            outcome
                .problems
                .retain(|problem| problem.kind.fails_run() || other.problems.contains(problem));
            outcome.add_problems(
                other.problems.into_iter().filter(|problem| problem.kind.fails_run()),
            );
        }
        Ok(outcome)
    }
}

fn missing(git: &Git, error: BaseError) -> Failure {
    let deepen = if matches!(git.is_shallow(), Ok(true)) { " --unshallow" } else { "" };
    let help = match &error {
        BaseError::Git(error) => error.help().to_owned(),
        BaseError::Unrelated(_) => "Name the branch that this one will be merged into.".to_owned(),
        BaseError::Unknown(name) | BaseError::Shallow(name) => {
            let what = match name.strip_prefix("origin/") {
                Some(branch) => format!(" {branch}:refs/remotes/origin/{branch}"),
                None if matches!(error, BaseError::Shallow(_)) || name.contains(['~', '^']) => {
                    String::new()
                }
                None if name.len() >= 40 => format!(" {name}"),
                None => format!(" {name}:{name}"),
            };
            format!(
                "Run `git fetch{deepen} origin{what}`. In GitHub Actions, check out with `fetch-depth: 0`."
            )
        }
    };
    Failure::new(error.to_string(), help)
}
