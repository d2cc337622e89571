//! Publishes a sweep: which commit and base it is for, and one run against the forge.

mod dashboard;
mod memory;
mod night;
mod outcomes;
mod pages;
mod publisher;

use std::path::Path;

use self::memory::Memory;
use self::night::PublishError;
pub(crate) use self::outcomes::sweep_event;
use self::publisher::Publisher;
use super::batch::Packing;
use super::branches::{BRANCH_PREFIX, base_suffix};
use super::files::{self, EarlierRun};
use super::plan::Planner;
use super::{Sweep, Trace};
use crate::forge::Forge;
use crate::git::{Git, Remote};
use crate::session::{Failure, Project};
use crate::store::Scratch;

pub(crate) struct Publication<'a> {
    pub(crate) forge: Forge,
    /// The commit that is swept, from [`publishable_head`].
    pub(crate) head: String,
    /// The branch that pull requests go into, if not the forge's default one.
    pub(crate) base: Option<&'a str>,
    /// The folder that a run with commands wrote.
    pub(crate) verdicts_from: Option<&'a Path>,
    pub(crate) is_dry_run: bool,
}

pub(crate) fn publishable_head(project: &Project) -> Result<String, Failure> {
    let git = project.git()?;
    if git.is_shallow()? {
        let help =
            "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`.";
        return Err(Failure::new(
            "--publish needs the whole history, and this clone is shallow",
            help,
        ));
    }
    git.commit_id("HEAD")?
        .ok_or_else(|| Failure::new("--publish needs a commit", "Commit and push first."))
}

impl Publication<'_> {
    pub(super) fn earlier_run(&self) -> Result<Option<EarlierRun>, Failure> {
        self.verdicts_from.map(|folder| files::read_earlier_run(folder, &self.head)).transpose()
    }

    /// The sweep that was published, and the writes that failed. `tell` is told each other one, and
    /// `sum_up` where they have left things.
    pub(super) fn run(
        &self,
        git: &Git,
        planner: &Planner<'_>,
        traces: Vec<Trace>,
        earlier: Option<&EarlierRun>,
        [tell, sum_up]: [&dyn Fn(&str); 2],
    ) -> Result<(Sweep, Vec<Failure>), Failure> {
        let Self { forge, head, is_dry_run, .. } = self;
        let default = forge.default_branch()?;
        let base = self.base.unwrap_or(&default);
        // Each base branch has pull requests and a dashboard of its own.
        let apart = (base != default).then(|| format!("({base})"));
        let scope = git.prefix().to_owned() + apart.as_deref().unwrap_or_default();
        let memory = Memory::recall(forge, &scope, planner.repairer.tree)?;
        let traces = [memory.traces.clone(), traces].concat();
        let suffix = apart.as_ref().map(|_| base_suffix(base)).unwrap_or_default();
        let packing = Packing {
            kept: memory.kept(planner.repairer.tree, &suffix),
            verified: earlier.map(|earlier| earlier.batches.clone()).unwrap_or_default(),
        };
        let mut sweep = Sweep::plan(planner, traces, &packing, &|rule, finding| {
            memory.has_rejected(rule.version(), finding)
        });
        sweep.candidates.iter_mut().for_each(|candidate| candidate.id += &suffix);
        if let Some(earlier) = earlier {
            sweep.adopt(planner, earlier);
        }

        let scratch = Scratch::new()?;
        let remote = Remote::new(git, scratch.path(), &forge.git_url, &forge.token)?;
        let branches = remote.branches(base, head, BRANCH_PREFIX)?.ok_or_else(|| {
            Failure::new(
                format!("the checked-out commit is not on the forge's `{base}`"),
                "Check that branch out, or name another with --base.",
            )
        })?;
        let publisher = Publisher {
            planner,
            sweep: &sweep,
            memory: &memory,
            forge,
            remote: &remote,
            branches: &branches,
            base,
            head,
            is_dry_run: *is_dry_run,
            tell,
        };
        let mut night = publisher.publish();
        if !planner.is_partial && !night.is_rate_limited() {
            night.errors.extend(publisher.update_dashboard(&night).err());
        }
        if !is_dry_run && !night.is_rate_limited() {
            sum_up(&night.summary());
        }
        let failure =
            |error: &PublishError| Failure::new(forge.mask(&error.to_string()), error.help());
        let failures = night.errors.iter().map(failure).collect();
        Ok((sweep, failures))
    }
}
