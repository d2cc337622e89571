//! Pull requests, tickets and branches without which the instruction would not stand.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{Sentence, checked};
use crate::finding::Evidence;
use crate::git::{Commit, Merged};
use crate::matcher::Hit;
use crate::prose::episode;
use crate::prose::reference::{self, Dependence};
use crate::repo::Repo;
use crate::source::{RelPath, Span};

/// A piece of work that a sentence hangs on.
struct Question<'a> {
    sentence: &'a Sentence<'a>,
    span: Span,
    /// What history may have merged.
    work: Option<Merged>,
    /// What can be said if it has not.
    note: Option<String>,
}

pub(super) fn judge(repo: &Repo<'_>, sentences: &[Sentence<'_>]) -> Vec<(RelPath, Hit)> {
    let questions: Vec<_> =
        sentences.par_iter().filter_map(|it| of_reference(it).or_else(|| of_branch(it))).collect();
    let wanted: BTreeSet<_> = questions.iter().filter_map(|it| it.work.clone()).collect();
    let merges =
        if wanted.is_empty() { Vec::new() } else { repo.history().merges(repo.cache, &wanted) };
    let answer = |question: Question<'_>| {
        let Question { sentence, span, work, note } = &question;
        let merge = merges.iter().find(|(merged, _)| Some(merged) == work.as_ref());
        let warning = merge.and_then(|(work, commit)| outlived(sentence, span, work, commit));
        let hit = warning.or_else(|| Some(sentence.note(span, note.clone()?)))?;
        Some((sentence.document.path.clone(), hit))
    };
    questions.into_iter().filter_map(answer).collect()
}

fn of_reference<'a>(sentence: &'a Sentence<'a>) -> Option<Question<'a>> {
    let mut references = reference::depended_on(sentence.text).into_iter();
    let (span, dependence) =
        references.find(|(span, _)| !sentence.is_code() && !sentence.illustrates(span))?;
    let written = &sentence.text[span.clone()];
    let (work, note) = match dependence {
        Dependence::Awaits(number) => (
            number.map(Merged::PullRequest),
            format!(
                "This instruction holds only until {written} is settled, and nothing will remove it then."
            ),
        ),
        Dependence::IsAbout => {
            (None, format!("This instruction is about {written} alone, and will outlive it."))
        }
    };
    Some(Question { sentence, span, work, note: Some(note) })
}

fn of_branch<'a>(sentence: &'a Sentence<'a>) -> Option<Question<'a>> {
    let (span, is_work) =
        episode::branch(sentence.text).filter(|it| !sentence.illustrates(&it.0))?;
    let work = Some(Merged::Branch(sentence.text[span.clone()].to_owned()));
    let note = "This names the branch of one piece of work.".to_owned();
    Some(Question { sentence, span, work, note: (is_work && !sentence.is_code()).then_some(note) })
}

/// The warning, if the work ended after the sentence was written. A later sentence means something else.
fn outlived(sentence: &Sentence<'_>, span: &Span, work: &Merged, merge: &Commit) -> Option<Hit> {
    if sentence.first_commit(span).is_some_and(|written| written.seconds > merge.seconds) {
        return None;
    }
    let message = match work {
        Merged::PullRequest(_) => {
            let written = &sentence.text[span.clone()];
            format!("This instruction waits for {written}, which is already merged.")
        }
        Merged::Branch(name) => {
            let branches = sentence.inquest.branches.get_or_init(|| sentence.repo().branches());
            if branches.as_ref()?.contains(name) {
                return None;
            }
            format!("The branch `{name}` was merged, and is gone.")
        }
    };
    Some(checked(sentence.note(span, message), Evidence::new(format!("Commit {merge} merged it."))))
}
