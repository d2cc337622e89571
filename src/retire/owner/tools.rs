//! The tools of one run, each set up and made ready only when first needed.

use std::sync::OnceLock;

use super::runner::ToolRunner;
use super::setup::Setup;
use super::tool::Tool;
use crate::repo::Repo;
use crate::rule::RuleSet;
use crate::store::Cache;
use crate::tree::Tree;

pub(in crate::retire) struct Tools<'a> {
    set: &'a RuleSet,
    repo: Repo<'a>,
    setups: OnceLock<Vec<Setup>>,
    runner: OnceLock<Result<ToolRunner<'a>, String>>,
}

impl<'a> Tools<'a> {
    pub(in crate::retire) fn new(set: &'a RuleSet, tree: &'a Tree, cache: &'a Cache) -> Self {
        Self { set, repo: Repo::new(tree, cache), setups: OnceLock::new(), runner: OnceLock::new() }
    }

    /// Every tool that can own a rule, as the repository has set it up.
    pub(in crate::retire) fn all(&self) -> &[Setup] {
        self.setups.get_or_init(|| {
            let git = self.repo.tree.history().map(|history| history.0);
            let branch = git.and_then(|git| git.mainline().ok()?).unwrap_or("main".to_owned());
            Tool::all(self.set).map(|tool| Setup::of(tool, &self.repo, Some(&branch))).collect()
        })
    }

    pub(in crate::retire) fn named(&self, name: &str) -> Option<&Setup> {
        self.all().iter().find(|setup| setup.tool.name.eq_ignore_ascii_case(name))
    }

    /// The scratch copy in which tools run. Making it runs the config's `sweep.setup`.
    pub(super) fn runner(&self) -> Result<&ToolRunner<'a>, String> {
        let new = || ToolRunner::new(self.repo.tree, &self.set.settings.sweep);
        self.runner.get_or_init(new).as_ref().map_err(Clone::clone)
    }
}
