//! The files as they were when the baseline was last committed.
//!
//! Its lines were true then, so that commit knows what they do not say. Where a clone lacks it, a
//! line has only its own words to go by.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::debt::Key;
use super::site::Site;
use crate::git::Walk;
use crate::rule::{BASELINE_FILE, RuleSet};
use crate::scan::{self, Options, Paths};
use crate::store::Cache;
use crate::tree::Tree;

pub(super) struct Origin<'a> {
    now: &'a Tree,
    then: OnceCell<Option<Tree>>,
}

impl<'a> Origin<'a> {
    /// Git is asked only when a question needs it.
    pub(super) fn of(now: &'a Tree) -> Self {
        Self { now, then: OnceCell::new() }
    }

    fn tree(&self) -> Option<&Tree> {
        let read = || {
            let (git, revision) = self.now.history()?;
            let walk =
                Walk { limit: Some(1), paths: &[BASELINE_FILE.to_owned()], ..Walk::default() };
            Tree::commit(git, &git.log(&[revision], walk).ok()?.pop()?.commit.id).ok()
        };
        self.then.get_or_init(read).as_ref()
    }

    /// Of two files that stood side by side, neither is the other renamed.
    pub(super) fn had_both(&self, one: &str, other: &str) -> bool {
        self.tree().is_some_and(|tree| tree.get(one).is_some() && tree.get(other).is_some())
    }

    /// Fills in the site that each of these lines had.
    pub(super) fn find_sites(&self, set: &RuleSet, lines: Vec<(Key<'_>, &mut Option<Site>)>) {
        let ids: BTreeSet<_> = lines.iter().map(|(key, _)| key.rule).collect();
        let rules: Vec<_> = ids.into_iter().filter_map(|id| set.get(id)).collect();
        let Some(tree) = (!rules.is_empty()).then(|| self.tree()).flatten() else { return };
        let (paths, cache) =
            (Paths(lines.iter().map(|(key, _)| key.path.to_owned()).collect()), Cache::off());
        let options = Options { paths: Some(&paths), ignore_scope: true, ..Options::new(&cache) };
        let findings = scan::scan_with(tree, set, &rules, options).findings;
        let findings: Vec<_> = findings.iter().collect();
        let mut sites: HashMap<_, Vec<_>> = HashMap::new();
        for (finding, site) in findings.iter().zip(Site::of_all(set, tree, &findings)).rev() {
            sites.entry(Key::of(finding)).or_default().push(site);
        }
        for (key, site) in lines {
            *site = sites.get_mut(&key).and_then(Vec::pop).flatten();
        }
    }
}
