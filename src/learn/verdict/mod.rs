//! One verdict on a draft rule: its examples, its matches, its history, overfit and overlap.

mod advice;
mod facts;
mod text;

pub(crate) use self::facts::{Judged, Verdict};
pub(crate) use self::text::text;
use crate::session::{Draft, Failure, Session, rule_named};

/// `file` is the draft's path as the user wrote it. History goes back to `since`, if that is given.
pub(crate) fn judge(
    session: &Session,
    draft: &Draft,
    file: &str,
    since: Option<&str>,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Judged, Failure> {
    let rule = rule_named(&session.set, &draft.id)?;
    let mut judged = facts::gather(session, rule, since, progress)?;
    judged.file = file.to_owned();
    (judged.verdict, judged.next) = advice::of(&judged, draft, rule);
    Ok(judged)
}
