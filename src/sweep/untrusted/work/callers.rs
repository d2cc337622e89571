//! A repair may change how a function is called or how it fails, and its callers must follow.

use std::collections::HashSet;

use super::patch::{Edited, Patch, Site};
use super::version::{Token, Version};
use crate::source::{Span, holds};

/// Finds the `callers` of each file. A failure may pass through callers that stay as they are.
pub(super) fn note(files: &mut [Edited<'_>]) {
    let holders = files.iter().flat_map(|file| file.sites.iter().map(move |it| (file, &it.holder)));
    let mut pending: Vec<_> = holders.map(|(file, span)| (file, span.clone())).collect();
    let (mut seen, mut found) = (HashSet::new(), vec![Vec::new(); files.len()]);
    while let Some((home, span)) = pending.pop() {
        let Some(function) = home.old.function_at(&span) else { continue };
        if !seen.insert((home.path, span.start)) {
            continue;
        }
        // A test is free only as far as it would no longer build.
        let is_reshaped = headers(home, &span).is_some_and(|[old, new]| old != new);
        for (file, found) in files.iter().zip(&mut found) {
            for call in uses(&file.old, &function.name) {
                let (old, new) = file.counterpart(&file.old.statement_around(&call.span()));
                let caller = file.old.holder_of(&call.span());
                let is_test = file.is_test || file.old.is_in_test(call.start);
                if file.old.text(&old) != file.new.text(&new) && (is_reshaped || !is_test) {
                    found.push(caller.clone());
                }
                pending.push((file, caller));
            }
        }
    }
    // The way from an exit up to `main` may lead through files that the patch does not have.
    let has_exit = files.iter().any(|file| file.sites.iter().any(|site| is_exit(file, site)));
    for (file, found) in files.iter_mut().zip(found) {
        file.callers = found;
        file.callers.extend(file.old.entry_points().filter(|_| has_exit));
        file.callers.retain(|it| file.sites.iter().all(|site| site.holder != *it));
    }
}

/// A function that now returns an error has no caller that drops it.
pub(super) fn check(patch: &Patch<'_>) -> Result<(), String> {
    for home in &patch.files {
        for span in home.sites.iter().map(|site| &site.holder).chain(&home.callers) {
            let errs = |header: &[&str]| header.contains(&"error") || header.contains(&"Result");
            let now_errs = headers(home, span).is_some_and(|[old, new]| !errs(&old) && errs(&new));
            let Some(function) = home.old.function_at(span).filter(|_| now_errs) else { continue };
            for file in patch.files.iter().filter(|file| !file.is_test) {
                let mut calls = uses(&file.new, &function.name);
                let is_dropped =
                    |it: &&Token| file.new.is_discarded(it) && !file.new.is_in_test(it.start);
                if let Some(call) = calls.find(is_dropped) {
                    let why = format!(
                        "drops the error that `{}` now returns. Pass it on, or report it",
                        call.text
                    );
                    return file.refuse_new(call.start, &why);
                }
            }
        }
    }
    Ok(())
}

/// Whether the patch has changed a caller of the function that holds `site`.
pub(super) fn follow(patch: &Patch<'_>, home: &Edited<'_>, site: &Site) -> bool {
    home.old.function_at(&site.holder).is_some_and(|function| {
        patch.files.iter().any(|file| {
            let is_edited = |span: &&Span| file.hunks.iter().any(|(from, _)| holds(span, from));
            let edited: Vec<_> = file.callers.iter().filter(is_edited).cloned().collect();
            uses(&file.old, &function.name).any(|it| it.is_in(&edited))
        })
    })
}

pub(super) fn is_exit(file: &Edited<'_>, site: &Site) -> bool {
    file.old.within(&site.span).iter().any(|it| file.old.halts(it))
}

/// The places in the new text that may end the program: `main`, and functions that did so already.
pub(super) fn exits(file: &Edited<'_>) -> Vec<Span> {
    let old = &file.old;
    let ending = old.tokens.iter().filter(|it| old.halts(it)).map(|it| old.holder_of(&it.span()));
    let is_flagged =
        |span: &Span| file.sites.iter().any(|it| holds(span, &it.span) && is_exit(file, it));
    let places = old.entry_points().chain(ending).filter(|it| !is_flagged(it));
    places.map(|it| file.counterpart(&it).1).chain(file.housed[1].iter().cloned()).collect()
}

/// The words before the body of the old function at `span`, and those of its namesake.
fn headers<'f>(file: &'f Edited<'_>, span: &Span) -> Option<[Vec<&'f str>; 2]> {
    let old = file.old.function_at(span)?;
    let lines = file.counterpart(span).1;
    let mut namesakes = file.new.definitions.iter().filter(|it| it.name == old.name);
    let new = namesakes.find(|it| lines.contains(&it.name_span.start))?;
    Some([(&file.old, old), (&file.new, new)].map(|(version, it)| {
        let header = version.within(&version.statement_around(&it.name_span));
        header.iter().filter(|it| it.is_word()).map(|it| it.text.as_str()).collect()
    }))
}

pub(super) fn uses<'v>(version: &'v Version, name: &'v str) -> impl Iterator<Item = &'v Token> {
    version.tokens.iter().filter(move |it| {
        it.text == name
            && it.is_name()
            && !it.is_in(&version.links)
            && version.definitions.iter().all(|own| own.name_span.start != it.start)
    })
}
