//! Instructions that end on a date.
//!
//! The present is the day of the head commit, so that one commit always gets the same verdict.

use super::{Sentence, checked};
use crate::finding::Evidence;
use crate::matcher::Hit;
use crate::prose::{self, episode};

pub(super) fn judge(sentence: &Sentence<'_>) -> Option<Hit> {
    let deadline = episode::deadline(sentence.text).filter(|it| !sentence.illustrates(&it.span))?;
    let (span, repo) = (&deadline.span, sentence.repo());
    let is_past = || {
        let head = repo.history().head_commit(repo.cache)?;
        let written = sentence.first_commit(span).unwrap_or_else(|| head.clone());
        let day = deadline.day(written.day()).filter(|day| *day < head.day())?;
        // A date that had passed when it was written may be history, and no deadline.
        let was_ahead = written.day() <= day;
        let is_order = deadline.is_hold && prose::instructs(sentence.text);
        let evidence =
            format!("Commit {written} wrote it, and the last commit is of {}.", head.day());
        let hit =
            sentence.note(span, format!("This was meant to hold up to {day}, which has passed."));
        (was_ahead || is_order).then(|| checked(hit, Evidence::new(evidence)))
    };
    let message = "This holds for a while only, and nothing will remove it afterwards.";
    is_past().or_else(|| deadline.is_hold.then(|| sentence.note(span, message.to_owned())))
}
