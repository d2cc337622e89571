//! The stretch of history that `--since` names.

use crate::git::{Git, Logged, Walk};
use crate::session::Failure;

/// The commits behind HEAD, newest first: back to a day or a revision, else the last `recent`.
pub(super) fn commits(
    git: &Git,
    since: Option<&str>,
    recent: usize,
    first_parent: bool,
) -> Result<Vec<Logged>, Failure> {
    let head = git.commit_id("HEAD")?;
    let head = head.ok_or_else(|| Failure::new("there are no commits yet", "Commit first."))?;
    let day = since.filter(|text| text.contains('-')).and_then(|text| text.parse().ok());
    let base = since.filter(|_| day.is_none()).map(|revision| {
        git.commit_id(revision)?.map(|id| format!("^{id}")).ok_or_else(|| {
            let message = format!("`{revision}` is neither a date nor a commit of this clone");
            Failure::new(message, "Write a date like 2026-01-31, or a revision like v2.0.")
        })
    });
    let base = base.transpose()?;
    let revisions: Vec<_> = [Some(head.as_str()), base.as_deref()].into_iter().flatten().collect();
    let limit = if since.is_some() { usize::MAX } else { recent };
    let walk = Walk { first_parent, limit: Some(limit), since: day, paths: &[] };
    Ok(git.log(&revisions, walk)?)
}
