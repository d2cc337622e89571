//! Learns rules from the commits that corrected code, and tries rules on history.
//!
//! `syntax` finds the edits, `shapes` proposes patterns for them, `choose` keeps those that tell
//! the old code from the new, `relevance` sets aside what was incidental, and `study` says of each
//! lesson where it belongs.

mod brief;
mod candidate;
mod choose;
mod companion;
mod context;
mod correction;
mod dependency;
mod draft;
mod examples;
mod lesson;
mod linters;
mod mine;
mod namesakes;
mod narrow;
mod one_off;
mod pair;
mod placement;
mod prior;
mod prose;
mod reason;
mod recent;
mod relevance;
pub(crate) mod replay;
mod shapes;
mod study;
mod survey;
mod syntax;
pub(crate) mod text;
mod transcript;
mod tried;
mod wording;

pub(crate) use self::context::Context;
pub(crate) use self::correction::Correction;
pub(crate) use self::lesson::{Lesson, Study, Written};
pub(crate) use self::mine::mine;
pub(crate) use self::study::{Request, study};
pub(crate) use self::transcript::Transcript;
use crate::git::{Git, GitError, Logged, Walk};

/// Where drafts wait for a person, unless `--out` names another folder.
pub(crate) use crate::rule::DRAFT_DIR;

/// Why there is nothing to learn from.
pub(crate) struct Refusal {
    pub(crate) message: String,
    pub(crate) help: String,
}

impl Refusal {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

impl From<GitError> for Refusal {
    fn from(error: GitError) -> Self {
        Self::new(error.to_string(), error.help())
    }
}

/// The last `limit` commits behind HEAD, newest first, back to a day or a revision.
fn history(
    git: &Git,
    since: Option<&str>,
    limit: usize,
    first_parent: bool,
) -> Result<Vec<Logged>, Refusal> {
    let head = git.commit_id("HEAD")?;
    let head = head.ok_or_else(|| Refusal::new("there are no commits yet", "Commit first."))?;
    let day = since.filter(|text| text.contains('-')).and_then(|text| text.parse().ok());
    let base = since.filter(|_| day.is_none()).map(|revision| {
        git.commit_id(revision)?.map(|id| format!("^{id}")).ok_or_else(|| {
            let message = format!("`{revision}` is neither a date nor a commit of this clone");
            Refusal::new(message, "Write a date like 2026-01-31, or a revision like v2.0.")
        })
    });
    let base = base.transpose()?;
    let revisions: Vec<_> = [Some(head.as_str()), base.as_deref()].into_iter().flatten().collect();
    let walk = Walk { first_parent, limit: Some(limit), since: day, paths: &[] };
    Ok(git.log(&revisions, walk)?)
}
