//! Checks all that is not yet committed, when an agent means to stop.

use std::collections::BTreeSet;
use std::path::Path;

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

impl Session {
    /// One outcome for each root with a change, in the repository around `folder`. Notes are left out.
    pub(crate) fn check_uncommitted(
        folder: &Path,
        options: &Options,
    ) -> Result<Vec<Checked>, Failure> {
        let here = Project::at(&canonical(folder)?);
        let top = here.git()?.top();
        let Some(git) = Git::containing(top) else { return Ok(Vec::new()) };
        let head = git.commit_id("HEAD")?;
        let tracked = || match &head {
            Some(head) => git.possibly_changed(head),
            None => Ok(git.index_files()?.into_iter().map(|file| file.path).collect()),
        };
        let (tracked, untracked) = rayon::join(tracked, || git.untracked_files());
        let changed = [tracked?, untracked?].concat();
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        let folders: BTreeSet<_> = changed.iter().map(|file| path::parent(file)).collect();
        let roots = folders.iter().map(|folder| Root::find(&top.join(folder)).folder);
        let own = here.has(CONFIG_FILE).then(|| here.root.folder.clone());
        let roots: BTreeSet<_> = roots.chain(own).collect();

        // Without a revision, the change is from all the parents of the next commit, or from none.
        let since = (head.is_some() && git.merge_heads()?.is_empty()).then_some("HEAD");
        let change = Some(ChangeRequest { since, accepts_policy_change: false });
        let request = CheckRequest { change, no_baseline: false, exhaustive: false };
        let check = |root: &Path| {
            let list = |project: &Project| Ok(Tree::work_tree(&project.root));
            let mut session = Self::of(Project::at(root), None, options, list)?;
            let mut outcome = session.check(request, &|_| {})?;
            outcome.findings.retain(|finding| finding.severity > Severity::Note);
            Ok((session, outcome))
        };
        // Joining an empty name leaves a final separator.
        Ok(roots.iter().map(|root| check(root.components().as_path())).collect())
    }
}
