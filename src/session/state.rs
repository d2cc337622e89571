//! What every command that scans starts from: the rules, the files and the cache.

use std::path::PathBuf;

use jiff::civil::Date;

use super::{Failure, Project, Selection};
use crate::finding::{Finding, ProblemKind};
use crate::gate::{Baseline, Gate};
use crate::repair::{self, Repairer};
use crate::retire::{self, Collector};
use crate::rule::{BASELINE_FILE, Backstop, Folder, Rule, RuleSet};
use crate::scan::{self, Outcome, Paths};
use crate::store::Cache;
use crate::tree::Tree;

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) rules: Selection,
    /// The day by which expiry is judged, if not today.
    pub(crate) today: Option<Date>,
    pub(crate) no_cache: bool,
}

/// Which version of the files a session checks.
#[derive(Clone, Copy)]
pub(crate) enum Files<'a> {
    WorkTree,
    Staged,
    Commit(&'a str),
}

impl Files<'_> {
    pub(super) fn list(self, project: &Project) -> Result<Tree, Failure> {
        match self {
            Self::WorkTree => Ok(Tree::work_tree(&project.root)),
            Self::Staged => Ok(Tree::index(project.git()?)?),
            Self::Commit(commit) => Ok(Tree::commit(project.git()?, commit)?),
        }
    }
}

pub(crate) struct Session {
    pub(crate) project: Project,
    /// The path arguments; `None` for everything.
    pub(crate) paths: Option<Paths>,
    pub(super) selection: Selection,
    pub(crate) set: RuleSet,
    /// With what `--select` left out, when a selected rule looks at other rules.
    all_rules: Option<RuleSet>,
    pub(crate) collector: Collector,
    pub(crate) tree: Tree,
    pub(crate) cache: Cache,
    pub(crate) today: Date,
}

impl Session {
    /// For the project that `paths` lie in, or the current one.
    pub(crate) fn open(
        paths: &[PathBuf],
        options: &Options,
        files: Files<'_>,
    ) -> Result<Self, Failure> {
        let (project, paths) = Project::around(paths)?;
        Self::of(project, paths, options, |project| files.list(project))
    }

    /// With the configured rules as well as the `asked` ones, since a rule is judged against all
    /// the others.
    pub(crate) fn open_for_review(options: &Options, asked: &Selection) -> Result<Self, Failure> {
        let project = Project::here()?;
        let mut options = options.clone();
        if !asked.select.is_empty() {
            options.rules =
                project.widen(asked, &project.load_from(Folder::Disk(&project.root), asked)?)?;
        }
        Self::of(project, None, &options, |project| Ok(Tree::work_tree(&project.root)))
    }

    pub(super) fn of(
        project: Project,
        paths: Option<Paths>,
        options: &Options,
        list: impl FnOnce(&Project) -> Result<Tree, Failure> + Send,
    ) -> Result<Self, Failure> {
        let selection = options.rules.clone();
        let load = || {
            let set = project.load_from(Folder::Disk(&project.root), &selection)?;
            Ok::<_, Failure>((project.absent_policy(&set), set))
        };
        let (loaded, tree) = rayon::join(load, || list(&project));
        let ((absent, mut set), mut tree) = (loaded?, tree?);
        match absent {
            Ok(None) => {}
            Ok(Some(error)) => return Err(vec![error].into()),
            Err(error) => tree.add_problem(error.into()),
        }
        let cache =
            if options.no_cache { Cache::off() } else { Cache::for_root(&project.root.folder) };
        let today = crate::ledger::day(options.today);
        let all_rules = project.reactivate(&mut set, &selection, &tree, &cache, today)?;
        let collector = Collector::default();
        Ok(Self { selection, set, all_rules, collector, tree, project, paths, cache, today })
    }

    /// Another selection of the rules, over the same files.
    pub(super) fn rules_in_force(&self, selection: &Selection) -> Result<RuleSet, Failure> {
        self.reactivated(
            self.project.load_from(Folder::Disk(&self.project.root), selection)?,
            &self.tree,
        )
    }

    /// `set`, with the retired rules in force again whose owner has changed in `tree`.
    fn reactivated(&self, mut set: RuleSet, tree: &Tree) -> Result<RuleSet, Failure> {
        retire::reactivate(&mut [&mut set], tree, &self.cache, self.today)?;
        retire::backstop(&mut [&mut set], tree, &self.cache, self.today, None);
        Ok(set)
    }

    /// Puts the retired rules back in force whose owner has let a violation into the base of a change.
    pub(super) fn look_at_base(&mut self, since: &str) {
        let is_alert =
            |rule: &Rule| rule.tombstone().is_some_and(|record| record.backstop == Backstop::Alert);
        let git = self.project.root.git.as_ref().filter(|_| {
            self.set
                .rules
                .iter()
                .chain(self.all_rules.iter().flat_map(|all| &all.rules))
                .any(is_alert)
        });
        // Without a base, the check of the change says why.
        if let Some(base) = git.and_then(|git| git.merge_base(since).ok()) {
            let mut sets: Vec<_> = self.all_rules.iter_mut().chain([&mut self.set]).collect();
            retire::backstop(&mut sets, &self.tree, &self.cache, self.today, Some(&base));
        }
    }

    /// Nothing is written on the strength of a file list that git could not confirm.
    pub(super) fn ensure_listed(&self) -> Result<(), Failure> {
        let failure =
            self.tree.problems().iter().find(|problem| problem.kind == ProblemKind::GitUnavailable);
        failure
            .map_or(Ok(()), |problem| Err(Failure::new(&problem.message, "Nothing was written.")))
    }

    /// Whether `--select` left rules out.
    pub(crate) fn has_selection(&self) -> bool {
        !self.selection.select.is_empty()
    }

    /// Whether the arguments left rules or files out.
    pub(crate) fn is_partial(&self) -> bool {
        self.paths.is_some() || self.has_selection()
    }

    pub(crate) fn gate(&self) -> Gate<'_> {
        let options =
            scan::Options { paths: self.paths.as_ref(), ..scan::Options::new(&self.cache) };
        let (reviewed, reviewer) = (self.all_rules.as_ref(), &self.collector);
        Gate { set: &self.set, reviewed, reviewer, options, today: self.today }
    }

    pub(crate) fn baseline(&self) -> Result<Baseline, Failure> {
        let is_stored = self.tree.commit_id().is_some()
            || (self.tree.folder().is_none() && self.tree.get(BASELINE_FILE).is_some());
        let folder =
            if is_stored { Folder::Stored(&self.tree) } else { Folder::Disk(&self.project.root) };
        Ok(Baseline::load(folder)?)
    }

    /// Plans the imports of the repairs that need some, and declines those that cannot have them.
    /// Where edits are to be shown, the other repairs also learn which imports they leave unused.
    pub(crate) fn complete_repairs(&self, outcome: &mut Outcome, shows_edits: bool) {
        let is_wanted = |finding: &Finding| shows_edits || finding.needs_imports();
        repair::complete(
            &self.tree,
            &self.cache,
            self.set.settings.limits,
            &mut outcome.findings,
            is_wanted,
        );
    }

    /// Gives `work` a repairer that knows every rule and file, and all their findings. `outcome` is
    /// what the arguments selected of those.
    pub(crate) fn with_repairer<T>(
        &self,
        outcome: &Outcome,
        work: impl FnOnce(Repairer<'_>, &Outcome) -> T,
    ) -> Result<T, Failure> {
        let all_rules = self.project.widen(&self.selection, &self.set)?;
        let full_set = self.has_selection().then(|| self.rules_in_force(&all_rules)).transpose()?;
        let set = full_set.as_ref().unwrap_or(&self.set);
        let options = scan::Options::new(&self.cache);
        let gate = Gate { set, reviewed: None, options, ..self.gate() };
        let mut all = self.is_partial().then(|| gate.check(&self.tree));
        all.iter_mut().for_each(|all| self.complete_repairs(all, false));
        let reload = |tree: &Tree| {
            let set = self.project.load_from(Folder::Stored(tree), &all_rules).ok()?;
            self.reactivated(set, tree).ok()
        };
        let repairer = Repairer { gate, tree: &self.tree, reload: &reload };
        Ok(work(repairer, all.as_ref().unwrap_or(outcome)))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.cache.save();
    }
}
