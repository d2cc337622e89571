//! Tries each replacement in its file, with as few brackets as make it fit.

use std::collections::VecDeque;

use super::change::{Change, Misfit, near_old};
use super::kinds::Sort;
use super::nodes::Nodes;
use super::proof;
use super::site::Site;
use crate::matcher::file::{CheckError, File};
use crate::matcher::hit::{Hit, Replacement};
use crate::source::{Source, Span};

/// Each round parses the file once more, with many replacements made at once. What these limits
/// leave untried is offered as it is, and `fix` still has to prove it.
const MAX_ROUNDS: usize = 128;
const MAX_PARSED_BYTES: usize = 4 << 20;
/// Matches that are nested deeper are tried once those around them are repaired.
const MAX_NESTING: usize = 4;
/// Of more places than this, only all are bracketed together.
const MAX_PLACES: usize = 4;

struct Trial<'a> {
    span: Span,
    plain: Replacement,
    verdict: &'a mut Result<Replacement, String>,
    /// The parts of the text that are in brackets in this round.
    brackets: Vec<Span>,
    /// The choices that are left, the last first. `None` until the plain text has failed.
    choices: Option<Vec<Vec<Span>>>,
}

/// Gives the replacements of one rule's hits the brackets that they need, or a reason to refuse.
/// The top level of a file that `is_excerpt`, such as an example, may be the inside of any function.
pub(crate) fn settle<'a>(
    file: &File<'_>,
    is_excerpt: bool,
    hits: impl Iterator<Item = &'a mut Hit>,
) {
    if file.languages().is_empty() {
        return;
    }
    let trial = |hit: &'a mut Hit| {
        // What spans two cells is refused in any case.
        let is_in_cell = file
            .notebook()
            .is_none_or(|(cells, saved)| cells.spell(saved, &hit.span, "", &[]).is_some());
        let verdict = hit.replacement.as_mut().filter(|_| is_in_cell)?;
        let plain = verdict.as_ref().ok()?.clone();
        Some(Trial { span: hit.span.clone(), plain, verdict, brackets: Vec::new(), choices: None })
    };
    let mut trials: Vec<_> = hits.filter_map(trial).collect();
    trials.sort_by_key(|trial| (trial.span.start, std::cmp::Reverse(trial.span.end)));
    let mut batches = disjoint_batches(&trials);
    for _ in 0..MAX_ROUNDS.min(MAX_PARSED_BYTES / file.text().len().max(1)) {
        let Some(batch) = batches.pop_front() else { return };
        let Ok(next) = round(file, is_excerpt, &mut trials, &batch) else { return };
        batches.extend(next.into_iter().filter(|batch| !batch.is_empty()));
    }
}

fn disjoint_batches(trials: &[Trial<'_>]) -> VecDeque<Vec<usize>> {
    let mut batches = vec![Vec::<usize>::new(); MAX_NESTING];
    for (index, trial) in trials.iter().enumerate() {
        let has_room = |batch: &&mut Vec<usize>| {
            batch.last().is_none_or(|&last| trials[last].span.end <= trial.span.start)
        };
        batches.iter_mut().find(has_room).into_iter().for_each(|batch| batch.push(index));
    }
    batches.into_iter().filter(|batch| !batch.is_empty()).collect()
}

/// Tries `batch`, and gives the batches of those that need another round.
fn round(
    file: &File<'_>,
    is_excerpt: bool,
    trials: &mut [Trial<'_>],
    batch: &[usize],
) -> Result<[Vec<usize>; 2], CheckError> {
    let texts: Vec<_> =
        batch.iter().map(|&at| bracketed(&trials[at].plain, &trials[at].brackets)).collect();
    let edits = batch.iter().zip(&texts);
    let mut changes = Change::all(
        edits.map(|(&at, (new, _))| (trials[at].span.clone(), new.text.as_str(), &new.copied[..])),
    );
    for (change, (_, groups)) in changes.iter_mut().zip(&texts) {
        let start = change.after.start;
        change.bracketed = groups.iter().map(|span| start + span.start..start + span.end).collect();
    }
    let edits: Vec<_> = changes
        .iter()
        .zip(&texts)
        .map(|(change, (new, _))| (change.before.clone(), &*new.text))
        .collect();
    let misfits =
        with_edits(file, &edits, |new| proof::misfits([file, new], &changes, is_excerpt))?;

    let outcomes = outcomes(batch.len(), misfits);
    let is_first_failure = |(&at, outcome): (&usize, &Outcome)| {
        matches!(outcome, Outcome::Misfit(_)) && trials[at].choices.is_none()
    };
    let needs_places = batch.iter().zip(&outcomes).any(is_first_failure);
    let wanted = |span: &Span| needs_places && !near_old(&changes, span).is_empty();
    let (arguments, trees) = (proof::arguments(file, wanted)?, file.trees()?);
    let old = needs_places.then(|| Nodes::new(file.source, trees, &arguments));

    let mut next = [Vec::new(), Vec::new()];
    for ((&at, outcome), (text, _)) in batch.iter().zip(outcomes).zip(texts) {
        let trial = &mut trials[at];
        match outcome {
            Outcome::Fits => *trial.verdict = Ok(text),
            Outcome::Again(half) => next[half].push(at),
            Outcome::Misfit(reason) => {
                if let Some(old) = old.as_ref().filter(|_| trial.choices.is_none()) {
                    *trial.verdict = Err(reason);
                    trial.choices = Some(choices(&places(old, &trial.span, &trial.plain)));
                }
                if let Some(brackets) = trial.choices.as_mut().and_then(Vec::pop) {
                    trial.brackets = brackets;
                    next[0].push(at);
                }
            }
        }
    }
    Ok(next)
}

/// Runs `work` on the code that `edits` make of `file`.
fn with_edits<T>(
    file: &File<'_>,
    edits: &[(Span, &str)],
    work: impl FnOnce(&File<'_>) -> Result<T, CheckError>,
) -> Result<T, CheckError> {
    let saved = file.notebook().map_or(file.source, |(_, saved)| saved);
    let (mut text, mut copied) = (String::new(), 0);
    for (span, new) in edits {
        let place = file.saved_span(span);
        text += saved.slice(copied..place.start);
        match file.notebook() {
            Some((notebook, _)) => {
                text += &notebook.spell(saved, span, new, &[]).unwrap_or_default().0;
            }
            None => text += new,
        }
        copied = place.end;
    }
    let source = Source::new(text + saved.slice(copied..saved.text().len()));
    let lengths: Vec<_> = edits.iter().map(|(span, new)| (span.clone(), new.len())).collect();
    file.edited(&source, &lengths).with_code(work)
}

#[derive(Clone)]
enum Outcome {
    Fits,
    Misfit(String),
    /// It is one of several suspects, and is tried again in the first or the second half of them.
    Again(usize),
}

fn outcomes(count: usize, mut misfits: Vec<Misfit>) -> Vec<Outcome> {
    let mut outcomes = vec![Outcome::Fits; count];
    misfits.sort_by_key(|misfit| misfit.edits.len());
    for Misfit { edits, reason } in misfits {
        let suspects = &mut outcomes[edits];
        // A fault shows in the nodes around it too, so a narrower one may be all there is to it.
        let is_explained = suspects.iter().any(|outcome| !matches!(outcome, Outcome::Fits));
        let count = suspects.len();
        for (index, outcome) in suspects.iter_mut().enumerate() {
            *outcome = match outcome {
                Outcome::Fits if count == 1 => Outcome::Misfit(reason.clone()),
                Outcome::Fits => Outcome::Again(usize::from(!is_explained && index >= count / 2)),
                _ => continue,
            };
        }
    }
    outcomes
}

/// The parts of a replacement that may be put in brackets: expressions that were captured, then all.
fn places(old: &Nodes<'_>, matched: &Span, new: &Replacement) -> Vec<Span> {
    let is_compound = |from: &Span| match old.run(&old.core(from)).as_deref() {
        Some([node]) => {
            let node = node.innermost();
            node.sort() == Sort::Expression
                && !node.kind.ends_with("identifier")
                && !node.is_group()
        }
        _ => false,
    };
    let captures = new.copied.iter().filter(|copy| copy.is_capture && is_compound(&copy.from));
    let mut places: Vec<_> = captures.map(|copy| copy.to.clone()).collect();
    // In place of the name in `f(x)`, `await g` is more likely the start of a call than its callee.
    let expression = Site::find(old, matched, true).expression();
    let is_value = expression.is_some_and(|node| {
        node.is(&["call", "call_expression"]) || !["function", "constructor"].contains(&node.field)
    });
    let whole = new.text.len() - new.text.trim_start().len()..new.text.trim_end().len();
    if is_value && !whole.is_empty() && !places.contains(&whole) {
        places.push(whole);
    }
    places
}

/// The sets of `places` to try, with the smallest last.
fn choices(places: &[Span]) -> Vec<Vec<Span>> {
    if places.len() > MAX_PLACES {
        return vec![
            places.to_vec(),
            places[..places.len() - 1].to_vec(),
            places[places.len() - 1..].to_vec(),
        ];
    }
    let mut sets: Vec<_> = (1_u32..1 << places.len()).collect();
    sets.sort_by_key(|set| std::cmp::Reverse((set.count_ones(), *set)));
    let members = |set: u32| {
        let chosen = places.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
        chosen.map(|(_, place)| place.clone()).collect()
    };
    sets.into_iter().map(members).collect()
}

/// `plain` with brackets around each of `places`, and where those are then, with their brackets.
fn bracketed(plain: &Replacement, places: &[Span]) -> (Replacement, Vec<Span>) {
    let count =
        |is_before: &dyn Fn(&Span) -> bool| places.iter().filter(|one| is_before(one)).count();
    // Inside all the brackets that start or end with it.
    let inside = |span: &Span| {
        let start = count(&|one| one.start <= span.start) + count(&|one| one.end <= span.start);
        let end = count(&|one| one.start < span.end) + count(&|one| one.end < span.end);
        span.start + start..span.end + end
    };
    let mut marks: Vec<_> =
        places.iter().flat_map(|one| [(one.start, '('), (one.end, ')')]).collect();
    marks.sort_by_key(|&(at, mark)| (at, mark == '('));
    let mut new = plain.clone();
    marks.iter().rev().for_each(|&(at, mark)| new.text.insert(at, mark));
    new.copied.iter_mut().for_each(|copy| copy.to = inside(&copy.to));
    let with_brackets = |place: &Span| {
        let opened = count(&|one| one.start == place.start && one.end <= place.end);
        let closed = count(&|one| one.end == place.end && one.start >= place.start);
        inside(place).start - opened..inside(place).end + closed
    };
    let groups = places.iter().map(with_brackets).collect();
    (new, groups)
}
