//! Proves that edits change the syntax of a file only as they were meant to.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::change::{Change, Misfit, moved, near_new, near_old};
use super::languages::{self, NO_SCOPE, Objection, SYNTAX_ERROR};
use super::nodes::Nodes;
use super::site::{REREAD, Site};
use super::{captures, evaluation, surroundings};
use crate::matcher::file::{CheckError, File};
use crate::parse::embedded::Arguments;
use crate::parse::grammar::Language;
use crate::source::{Span, holds};

/// All that is wrong with `changes`, which make `new` of `old`. An edit that none names is proved.
pub(crate) fn prove(
    old: &File<'_>,
    new: &File<'_>,
    changes: &[Change],
) -> Result<Vec<Misfit>, CheckError> {
    misfits([old, new], changes, false)
}

/// Like [`prove`]. If the file `is_excerpt`, its top level may be the inside of any function.
pub(super) fn misfits(
    files: [&File<'_>; 2],
    changes: &[Change],
    is_excerpt: bool,
) -> Result<Vec<Misfit>, CheckError> {
    let [old_file, new_file] = files;
    // A component or a notebook wraps its code in a function of its own.
    let is_excerpt = is_excerpt || old_file.host().is_some();
    if old_file.language() == Some(Language::Markdown) {
        return Ok(Vec::new());
    }
    let old_arguments = arguments(old_file, |span| !near_old(changes, span).is_empty())?;
    let new_arguments = arguments(new_file, |span| !near_new(changes, span).is_empty())?;
    let old = Nodes::new(old_file.source, old_file.trees()?, &old_arguments);
    let new = Nodes::new(new_file.source, new_file.trees()?, &new_arguments);
    let mut found = Misfits { count: changes.len(), reasons: BTreeMap::new() };

    for (index, change) in changes.iter().enumerate() {
        if old_file.trees()?.is_in_shorthand(&change.before) {
            found.add(index..index + 1, "the value is also the name of its attribute");
        }
        if leaves_its_host(files, change)? {
            found.add(
                index..index + 1,
                "it would end or empty the script or the attribute that holds it",
            );
        }
    }
    let objections = new_objections([&old, &new], changes, is_excerpt);
    let errors = objections.iter().filter(|objection| objection.reason == SYNTAX_ERROR);
    let errors: Vec<_> = errors.map(|error| near_new(changes, &error.span)).collect();
    errors.iter().for_each(|edits| found.add(edits.clone(), SYNTAX_ERROR));
    let foreign = |file: &File<'_>| {
        Ok::<_, CheckError>(file.trees()?.flaws().iter().filter(|flaw| flaw.is_foreign).count())
    };
    if old_file.host().is_some() && foreign(new_file)? > foreign(old_file)? {
        found.add(0..0, SYNTAX_ERROR);
    }

    let (mut sites, mut zones) = (Vec::new(), Vec::new());
    for (index, change) in changes.iter().enumerate() {
        new_file.may_go_on(0)?;
        let site = Site::find(&old, &change.before, !new.core(&change.after).is_empty());
        let zone = site.new_zone(&new, changes, index);
        let is_group =
            |span: &Span| new.around(span).is_some_and(|one| one.span == *span && one.is_group());
        let verdict = captures::check([&old, &new], change)
            .and_then(|()| site.admit(&new, change, &zone))
            .and_then(|()| {
                change.bracketed.iter().all(is_group).then_some(()).ok_or(REREAD.to_owned())
            })
            .and_then(|()| evaluation::check([&old, &new], change));
        verdict.err().into_iter().for_each(|reason| found.add(index..index + 1, &reason));
        sites.push(site);
        zones.push(zone);
    }
    objections.iter().for_each(|one| found.add(near_new(changes, &one.span), one.reason));
    let differences = surroundings::differences([&old, &new], changes, &sites, &zones);
    differences.into_iter().for_each(|edits| found.add(edits, REREAD));
    Ok(found.finish(&errors))
}

/// The parsed arguments of the macros that are `wanted`.
pub(super) fn arguments(
    file: &File<'_>,
    wanted: impl Fn(&Span) -> bool,
) -> Result<Vec<Arguments>, CheckError> {
    let mut all = Vec::new();
    for ast in file.asts()? {
        all.extend(file.macro_arguments(ast, &wanted)?);
    }
    Ok(all)
}

fn leaves_its_host([old, new]: [&File<'_>; 2], change: &Change) -> Result<bool, CheckError> {
    let is_embedded = |file: &File<'_>, span: &Span| {
        let part = file.trees()?.part_around(span.start);
        Ok::<_, CheckError>(part.is_some_and(|part| holds(&part, span)))
    };
    // In a notebook, JSON's escapes keep any text within its cell.
    Ok(old.notebook().is_none()
        && is_embedded(old, &change.before)?
        && !is_embedded(new, &change.after)?)
}

/// The objections to the new code, without those that the old code had in the same place.
fn new_objections(
    [old, new]: [&Nodes<'_>; 2],
    changes: &[Change],
    is_excerpt: bool,
) -> Vec<Objection> {
    // At an edit, or else at an offset.
    let place = |edits: Range<usize>, offset: usize| edits.min().ok_or(offset);
    let mut known = HashMap::new();
    for Objection { span, reason } in languages::objections(old, is_excerpt) {
        let place = place(near_old(changes, &span), moved(changes, &span).start);
        *known.entry((reason, place)).or_insert(0_isize) += 1;
    }
    // A file that awaits at its top level is run in a way that allows it.
    let is_excerpt = is_excerpt || known.keys().any(|(reason, _)| *reason == NO_SCOPE);
    let mut objections = languages::objections(new, is_excerpt);
    objections.retain(|Objection { span, reason }| {
        let left = known.entry((*reason, place(near_new(changes, span), span.start))).or_insert(0);
        *left -= 1;
        *left < 0
    });
    objections
}

/// The first reason that was given for each range of edits.
struct Misfits {
    count: usize,
    reasons: BTreeMap<(usize, usize), String>,
}

impl Misfits {
    /// What no edit touches may be the work of any.
    fn add(&mut self, edits: Range<usize>, reason: &str) {
        let edits = if edits.is_empty() { 0..self.count } else { edits };
        self.reasons.entry((edits.start, edits.end)).or_insert_with(|| reason.to_owned());
    }

    /// Inside a syntax error that spans several edits, the tree says nothing about any one of them.
    fn finish(self, errors: &[Range<usize>]) -> Vec<Misfit> {
        let mut is_obscured = vec![false; self.count];
        for edits in errors.iter().filter(|edits| edits.len() > 1) {
            is_obscured[edits.clone()].fill(true);
        }
        let misfits = self.reasons.into_iter();
        let misfits = misfits.map(|((start, end), reason)| Misfit { edits: start..end, reason });
        misfits.filter(|one| one.edits.len() != 1 || !is_obscured[one.edits.start]).collect()
    }
}
