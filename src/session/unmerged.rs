//! Files that only a branch has are not yet `immutable`.

use super::Session;
use crate::finding::Finding;
use crate::git::{Git, Landed};
use crate::matcher::Needs;
use crate::scan::Outcome;

impl Session {
    /// For a change whose base is the branch's own work, such as the last commit. Where the default
    /// branch is unknown, every committed file stays as it is.
    pub(super) fn spare_unmerged(&self, outcome: &mut Outcome) {
        let guards_file = |finding: &Finding| {
            let rule = self.set.get(&finding.rule);
            rule.is_some_and(|it| it.table == "layout" && it.matcher.check().needs() == Needs::Diff)
        };
        let git =
            self.project.root.git.as_ref().filter(|_| outcome.findings.iter().any(guards_file));
        let Some((git, commits)) = git.and_then(|git| Some((git, merged_commits(git)?))) else {
            return;
        };
        outcome.findings.retain(|finding| {
            let file =
                format!("{}{}", git.prefix(), finding.subject.as_ref().unwrap_or(&finding.path));
            !guards_file(finding)
                || !commits.iter().all(|it| matches!(git.object_at(it, &file), Ok(None)))
        });
    }
}

/// The tips of the default branch, and where HEAD left them.
fn merged_commits(git: &Git) -> Option<Vec<String>> {
    let Ok(Landed::At(tips)) = git.landed() else { return None };
    let forks = tips.iter().map(|tip| git.merge_base(tip).ok()).collect::<Option<Vec<_>>>()?;
    (!tips.is_empty()).then(|| [tips, forks].concat())
}
