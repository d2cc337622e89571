//! Commits, tickets and pull requests without which the instruction would not stand.

use super::Sentence;
use crate::finding::Evidence;
use crate::matcher::Hit;
use crate::prose::reference::{self, Dependence};

pub(super) fn judge(sentence: &Sentence<'_>) -> Option<Hit> {
    let mut references = reference::depended_on(sentence.text).into_iter();
    let (span, dependence) = references.find(|(span, _)| !sentence.illustrates(span))?;
    let written = &sentence.text[span.clone()];
    let Dependence::Awaits(number) = dependence else {
        let message = format!("This instruction is about {written} alone, and will outlive it.");
        return Some(sentence.hit(&span, message));
    };
    let cache = sentence.tree_context.repo.cache;
    let Some(commit) = number.and_then(|number| sentence.history.of_merge(cache, number)) else {
        let message = format!(
            "This instruction holds only until {written} is settled, and nothing will remove it then."
        );
        return Some(sentence.hit(&span, message));
    };
    let message = format!("This instruction waits for {written}, which is already merged.");
    let evidence = vec![Evidence::new(format!("Commit {commit} merged it."))];
    Some(Hit { ceiling: None, evidence, ..sentence.hit(&span, message) })
}
