//! What every command that scans starts from: the rules, the files and the cache.

use std::path::PathBuf;

use jiff::civil::Date;

use super::output::Failure;
use super::project::{Project, RuleArgs};
use crate::collect::{self, Collector};
use crate::gate::{Baseline, Gate};
use crate::git::Git;
use crate::repair::Repairer;
use crate::rule::{BASELINE_FILE, Folder, RuleSet};
use crate::scan::{Options, Outcome, Paths};
use crate::store::Cache;
use crate::tree::Tree;

#[derive(Clone, Default, clap::Args)]
pub(super) struct ScanArgs {
    #[command(flatten)]
    pub(super) rules: RuleArgs,

    /// Judge expiry dates as on this day [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,

    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

pub(super) struct Workspace {
    pub(super) project: Project,
    /// The path arguments; `None` for everything.
    pub(super) paths: Option<Paths>,
    pub(super) set: RuleSet,
    /// With what `--select` left out, when a selected rule looks at other rules.
    all_rules: Option<RuleSet>,
    pub(super) collector: Collector,
    pub(super) tree: Tree,
    pub(super) cache: Cache,
    pub(super) today: Date,
}

impl Workspace {
    pub(super) fn open(paths: &[PathBuf], args: &ScanArgs) -> Result<Self, Failure> {
        let (project, paths) = Project::around(paths)?;
        Self::of(project, paths, args, |project| Ok(Tree::work_tree(&project.root)))
    }

    /// With the index's files in place of the work tree's.
    pub(super) fn open_staged(paths: &[PathBuf], args: &ScanArgs) -> Result<Self, Failure> {
        let (project, paths) = Project::around(paths)?;
        Self::of(project, paths, args, |project| Ok(Tree::index(project.git()?)?))
    }

    pub(super) fn of(
        project: Project,
        paths: Option<Paths>,
        args: &ScanArgs,
        list: impl FnOnce(&Project) -> Result<Tree, Failure> + Send,
    ) -> Result<Self, Failure> {
        let (set, tree) = rayon::join(|| project.load(&args.rules), || list(&project));
        let cache =
            if args.no_cache { Cache::off() } else { Cache::for_root(&project.root.folder) };
        let today = || jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
        let today = args.today.unwrap_or_else(today);
        let (mut set, tree, collector) = (set?, tree?, Collector::default());
        let is_part = !args.rules.select.is_empty() && collect::needs_all_rules(&set);
        let all_rules = is_part.then(|| project.load(&project.widen(&args.rules, &set)?));
        let mut all_rules = all_rules.transpose()?;
        let mut sets: Vec<_> = all_rules.iter_mut().chain([&mut set]).collect();
        collect::reactivate(&mut sets, &tree, &cache, today)?;
        Ok(Self { set, all_rules, collector, tree, project, paths, cache, today })
    }

    /// `set`, with the retired rules in force again whose owner has changed in `tree`.
    pub(super) fn reactivated(&self, mut set: RuleSet, tree: &Tree) -> Result<RuleSet, Failure> {
        collect::reactivate(&mut [&mut set], tree, &self.cache, self.today)?;
        Ok(set)
    }

    pub(super) fn gate(&self) -> Gate<'_> {
        let options = Options { paths: self.paths.as_ref(), ..Options::new(&self.cache) };
        let (reviewed, reviewer) = (self.all_rules.as_ref(), &self.collector);
        Gate { set: &self.set, reviewed, reviewer, options, today: self.today }
    }

    pub(super) fn baseline(&self) -> Result<Baseline, Failure> {
        let is_staged = self.tree.folder().is_none() && self.tree.get(BASELINE_FILE).is_some();
        let folder =
            if is_staged { Folder::Stored(&self.tree) } else { Folder::Disk(&self.project.root) };
        Ok(Baseline::load(folder)?)
    }

    /// Gives `work` a mender that knows every rule and file, and all their findings. `outcome` is
    /// what the arguments selected of those.
    pub(super) fn with_repairer<T>(
        &self,
        rules: &RuleArgs,
        outcome: &Outcome,
        work: impl FnOnce(Repairer<'_>, &Outcome) -> T,
    ) -> Result<T, Failure> {
        let all_rules = self.project.widen(rules, &self.set)?;
        let full_set = (!rules.select.is_empty()).then(|| self.project.load(&all_rules));
        let full_set = full_set.map(|set| self.reactivated(set?, &self.tree)).transpose()?;
        let set = full_set.as_ref().unwrap_or(&self.set);
        let gate = Gate { set, reviewed: None, options: Options::new(&self.cache), ..self.gate() };
        let all = (full_set.is_some() || self.paths.is_some()).then(|| gate.check(&self.tree));
        let reload = |tree: &Tree| {
            let set = self.project.load_from(Folder::Stored(tree), &all_rules).ok()?;
            self.reactivated(set, tree).ok()
        };
        Ok(work(
            Repairer { gate, tree: &self.tree, reload: &reload },
            all.as_ref().unwrap_or(outcome),
        ))
    }

    pub(super) fn git(&self) -> Result<&Git, Failure> {
        self.project.git()
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.cache.save();
    }
}
