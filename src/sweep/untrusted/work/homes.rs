//! Flagged code may move to the file that its rule names for it, and must arrive there.

use lazy_regex::regex;

use super::patch::{Edited, Patch};
use super::rewriting::Rewriting;
use super::version::{Token, is_list};
use crate::rule::Rule;
use crate::source::words::is_among;
use crate::source::{Span, holds, path};

/// Whether the message or the guidance names the file, other than as a place to import from or to read.
pub(super) fn is_named(rule: &Rule, file: &str) -> bool {
    let text = [rule.message.summary(), rule.repair.guidance.clone().unwrap_or_default()].join(" ");
    let names = regex!(r"(?i)(?:only from |\b(from|see) )?`?([\w.@/-]*\w\.\w+)");
    let mut places = names.captures_iter(&text).filter(|it| it.get(1).is_none());
    places.any(|it| path::ends_with(file, it[2].trim_start_matches("./")))
}

/// The fields and methods that a file without a finding gains, and that the repair uses.
pub(super) fn members(patch: &Patch<'_>, file: &Edited<'_>) -> Vec<Span> {
    let (new, is_home) = (&file.new, is_named(patch.rule, file.path));
    let is_used = |name: &Token| {
        let is_owner = |owner: &str| {
            new.definitions.iter().any(|it| it.name == owner && it.span.contains(&name.start))
        };
        patch.files.iter().filter(|user| !user.sites.is_empty()).any(|user| {
            user.hunks.iter().flat_map(|(_, to)| user.new.within(to)).any(|it| {
                it.is_name()
                    && it.text == name.text
                    && (is_home || user.new.is_member(it) && is_owner(user.new.beside(it, -2)))
            })
        })
    };
    let member = |name: &Token, lines: &Span| {
        let mut node = new.ancestors(name).next()?;
        while let Some(parent) = node.parent().filter(|it| {
            let lead = new.within(&(it.start_byte()..name.start));
            !is_list(*it)
                && it.parent().is_some()
                && holds(lines, &it.byte_range())
                && lead.iter().all(|it| is_among("pub readonly static self this .", &it.text))
        }) {
            node = parent;
        }
        Some(node.byte_range())
    };
    let written =
        file.hunks.iter().flat_map(|(_, to)| new.within(to).iter().map(move |it| (it, to)));
    written
        .filter(|(it, _)| it.is_name() && file.old.places(&it.text).next().is_none() && is_used(it))
        .filter(|(it, _)| file.fresh().all(|own| !own.is_item() || !own.span.contains(&it.start)))
        .filter_map(|(it, lines)| member(it, lines))
        .collect()
}

/// What the flagged code read is still read, in its old place or in the file that took it over.
pub(super) fn check(work: &Rewriting<'_>) -> Result<(), String> {
    let (patch, old) = (work.patch, &work.file.old);
    let takes_over = |file: &&Edited<'_>| {
        file.sites.is_empty()
            && !file.is_test
            && (is_named(patch.rule, file.path) || !members(patch, file).is_empty())
    };
    let homes: Vec<_> = patch.files.iter().filter(takes_over).collect();
    let Some(first) = homes.first() else { return Ok(()) };
    let result = work.result();
    let is_lost = |token: &&Token| {
        let is_same = |it: &Token| it.text == token.text && it.region == token.region;
        token.is_word()
            && !patch.spelt.contains(&token.text)
            && !old.is_keyword(token)
            && !result.iter().any(|(_, it)| is_same(it))
            && !homes.iter().any(|home| home.new.tokens.iter().any(is_same))
    };
    match old.within(&work.site.span).iter().find(is_lost) {
        Some(lost) => work.refuse(&format!(
            "no longer uses `{}`, and neither does {}. Keep what the flagged code does",
            lost.text, first.path
        )),
        None => Ok(()),
    }
}
