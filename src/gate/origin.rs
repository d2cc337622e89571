//! What history knows of a baseline line's finding.
//!
//! Where a clone lacks that history, a line has only its own words to go by.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::debt::Key;
use super::site::Site;
use crate::git::{Git, Logged, Objects, Version, Walk};
use crate::rule::{BASELINE_FILE, RuleSet};
use crate::scan::Snippets;
use crate::source::Source;
use crate::tree::{Tree, limits};

/// How many versions of a file are tried. A line that is older than those has been stale for long.
const MAX_VERSIONS: usize = 8;
/// With more files than this in question, the lines' own sites must do.
const MAX_FILES: usize = 200;

pub(super) struct Origin<'a> {
    now: &'a Tree,
    /// The commit that last changed the baseline.
    written: OnceCell<Option<Tree>>,
}

impl<'a> Origin<'a> {
    /// Git is asked only when a question needs it.
    pub(super) fn of(now: &'a Tree) -> Self {
        Self { now, written: OnceCell::new() }
    }

    fn log(&self, paths: &[String], limit: usize) -> Option<(&'a Git, Vec<Logged>)> {
        let (git, revision) = self.now.history()?;
        let walk = Walk { first_parent: true, limit: Some(limit), paths, ..Walk::default() };
        Some((git, git.log(&[revision], walk).ok()?))
    }

    /// The commit that last changed the baseline.
    pub(super) fn last_written(&self) -> Option<String> {
        let (_, commits) = self.log(&[BASELINE_FILE.to_owned()], 1)?;
        Some(commits.first()?.commit.id.clone())
    }

    /// Of two files that stood side by side, neither is the other renamed.
    pub(super) fn had_both(&self, one: &str, other: &str) -> bool {
        let tree = self
            .written
            .get_or_init(|| Tree::commit(self.now.history()?.0, &self.last_written()?).ok());
        tree.as_ref().is_some_and(|tree| tree.get(one).is_some() && tree.get(other).is_some())
    }

    /// Gives each of these lines its site in the last version of its file that had its finding. The
    /// function may have changed a lot since the line was written.
    pub(super) fn update_sites(&self, set: &RuleSet, lines: Vec<(Key<'_>, &mut Option<Site>)>) {
        let mut files: BTreeMap<&str, HashMap<Key<'_>, Vec<&mut Option<Site>>>> = BTreeMap::new();
        for (key, site) in lines {
            files.entry(key.path).or_default().entry(key).or_default().push(site);
        }
        let paths: Vec<_> = files.keys().map(|&path| path.to_owned()).collect();
        let log = (1..=MAX_FILES)
            .contains(&paths.len())
            .then(|| self.log(&paths, MAX_VERSIONS * paths.len()));
        let Some((git, commits)) = log.flatten() else { return };
        let (objects, mut tried) = (Objects::new(git), HashMap::<&str, Vec<&str>>::new());
        let changes = commits.iter().flat_map(|commit| &commit.files);
        for Version { path, object } in changes.flat_map(|file| file.new.iter().chain(&file.old)) {
            let tried = tried.entry(path).or_default();
            let Some(open) = files.get_mut(path.as_str()).filter(|open| !open.is_empty()) else {
                continue;
            };
            if tried.len() == MAX_VERSIONS || tried.contains(&object.as_str()) {
                continue;
            }
            tried.push(object);
            let bytes = objects.content(object, limits::HANDWRITTEN_CODE).ok().flatten();
            if let Some(source) = bytes.and_then(Source::decode) {
                settle(set, Snippets::new([(path.as_str(), source.text())]), open);
            }
        }
    }
}

/// Takes out of `open` the lines whose findings are all in this version of their file.
fn settle(set: &RuleSet, version: Snippets, open: &mut HashMap<Key<'_>, Vec<&mut Option<Site>>>) {
    let ids: BTreeSet<_> = open.keys().map(|key| key.rule).collect();
    let rules: Vec<_> = ids.into_iter().filter_map(|id| set.get(id)).collect();
    let findings = version.scan(set, &rules).findings;
    let findings: Vec<_> = findings.iter().collect();
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for (finding, site) in findings.iter().zip(Site::of_all(set, &version.into_tree(), &findings)) {
        found.entry((finding.rule.as_str(), finding.text_hash)).or_default().push(site);
    }
    open.retain(|key, lines| {
        let Some(sites) =
            found.get(&(key.rule, key.hash)).filter(|sites| sites.len() >= lines.len())
        else {
            return true;
        };
        // With more findings than lines, which of them were accepted is for the lines to say.
        if sites.len() == lines.len() || lines.iter().all(|line| line.is_none()) {
            lines.iter_mut().zip(sites).for_each(|(line, site)| line.clone_from(site));
        }
        false
    });
}
