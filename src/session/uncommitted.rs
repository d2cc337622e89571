//! Checks what an agent has committed in its turn and all that is not yet committed, when it means to stop.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::change::ChangeRequest;
use super::check::CheckRequest;
use super::project::canonical;
use super::{Failure, Options, Project, Session};
use crate::finding::Severity;
use crate::git::Git;
use crate::scan::Outcome;
use crate::source::path;
use crate::tree::{CONFIG_FILE, Root, Tree};

type Checked = Result<(Session, Outcome), Failure>;

/// An agent's work in one repository, which no gate has seen yet.
#[derive(Default)]
pub(crate) struct Unfinished {
    /// Those that may have changed.
    pub(crate) files: Vec<PathBuf>,
    roots: BTreeSet<PathBuf>,
    /// Without it, the change is from all the parents of the next commit, or from none.
    since: Option<String>,
}

impl Unfinished {
    /// In the repository around `folder`, since `base` or else the last commit.
    pub(crate) fn find(folder: &Path, base: Option<String>) -> Result<Self, Failure> {
        let here = Project::at(&canonical(folder)?);
        let top = here.git()?.top();
        let Some(git) = Git::containing(top) else { return Ok(Self::default()) };
        let base = base.map_or_else(|| git.commit_id("HEAD"), |base| Ok(Some(base)))?;
        let tracked = || match &base {
            Some(base) => git.possibly_changed(base),
            None => Ok(git.index_files()?.into_iter().map(|file| file.path).collect()),
        };
        let (tracked, untracked) = rayon::join(tracked, || git.untracked_files());
        let changed = [tracked?, untracked?].concat();
        if changed.is_empty() {
            return Ok(Self::default());
        }
        let folders: BTreeSet<_> = changed.iter().map(|file| path::parent(file)).collect();
        let roots = folders.iter().map(|folder| Root::find(&top.join(folder)).folder);
        let own = here.has(CONFIG_FILE).then(|| here.root.folder.clone());
        let is_merging = base.is_some() && !git.merge_heads()?.is_empty();
        Ok(Self {
            files: changed.iter().map(|file| file.under(top)).collect(),
            roots: roots.chain(own).collect(),
            since: base.filter(|_| !is_merging),
        })
    }

    /// One outcome for each root with a change. Notes are left out.
    pub(crate) fn check(&self, options: &Options) -> Vec<Checked> {
        let change =
            Some(ChangeRequest { since: self.since.as_deref(), accepts_policy_change: false });
        let request = CheckRequest { change, no_baseline: false, exhaustive: false };
        let check = |root: &Path| {
            let list = |project: &Project| Ok(Tree::work_tree(&project.root));
            let mut session = Session::of(Project::at(root), None, options, list)?;
            let mut outcome = session.check(request, &|_| {})?;
            outcome.findings.retain(|finding| finding.severity > Severity::Note);
            session.spare_unmerged(&mut outcome);
            Ok((session, outcome))
        };
        // Joining an empty name leaves a final separator.
        self.roots.iter().map(|root| check(root.components().as_path())).collect()
    }
}
