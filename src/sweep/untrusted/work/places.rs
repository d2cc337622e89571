//! Code that a rule objects to in some place really leaves it: a helper or another loop is no way out.

use lazy_regex::regex_is_match;
use tree_sitter::Node;

use super::callers::uses;
use super::rewriting::{Rewriting, Written};
use super::version::{Token, Version};
use crate::repo::symbols::DefinitionKind;
use crate::source::words::is_among;

/// `remnant` is the flagged name in the new text.
pub(super) fn check(work: &Rewriting<'_>, remnant: Option<Written<'_>>) -> Result<(), String> {
    let (patch, old, new) = (work.patch, &work.file.old, &work.file.new);
    // What `await` and `defer` do depends on the function that they are in.
    let first = old.within(&work.site.span).first().filter(|it| !is_among("await defer", &it.text));
    let Some(first) = first.filter(|_| !patch.banned_places.is_empty()) else { return Ok(()) };
    let again = || work.reply().into_iter().find(|(_, it)| it.text == first.text);
    let Some((file, token)) = remnant.or_else(again) else { return Ok(()) };
    let mut helpers = file.fresh().filter(|it| it.kind == DefinitionKind::Function);
    let helper = helpers.find(|it| it.span.contains(&token.start));
    let calls: Vec<_> = helper.into_iter().flat_map(|it| uses(new, &it.name)).collect();
    let why = if patch.banned_places.iter().any(|kind| is_loop(kind)) {
        let around = calls.iter().map(|it| loops(new, it)).max().unwrap_or(0);
        let is_shown = |good: &Version| uses(good, &token.text).any(|it| loops(good, it) > 0);
        let is_repeated = loops(&file.new, token) + around >= loops(old, first).max(1)
            && !patch.advice.good.iter().any(is_shown)
            && !work.added().iter().any(|(_, it)| {
                is_among("all gather join_all", &it.text) && patch.advice.mentions(&it.text)
            });
        is_repeated.then_some("still runs once for each item. Run it once, outside the loop")
    } else {
        let is_in_place = calls.iter().any(|it| {
            work.to.contains(&it.start) && new.beside(it, 1) == "(" && new.beside(it, -1) != "await"
        });
        (is_in_place && !patch.advice.wishes.extraction)
            .then_some("only runs the flagged code for its old place. Do what the rule advises")
    };
    why.map_or(Ok(()), |why| file.refuse_new(token.start, why))
}

fn is_loop(kind: &str) -> bool {
    regex_is_match!(
        r"\A(?:for|while|loop|do)_\w*(?:statement|expression)\z|comprehension|generator_e",
        kind
    )
}

/// How many loops, and callbacks that stand for one, repeat the token.
fn loops(version: &Version, token: &Token) -> usize {
    let repeats = |node: &Node<'_>| {
        let part = |field| node.child_by_field_name(field).map(|it| it.byte_range());
        let is_in = |field| part(field).is_some_and(|it| it.contains(&token.start));
        let callee = part("function").map_or("", |it| version.text(&it));
        is_loop(node.kind()) && is_in("body")
            || regex_is_match!(r"\b(?:forEach|for_each|map|flatMap|filter|reduce)\z", callee)
                && is_in("arguments")
    };
    version.ancestors(token).filter(repeats).count()
}
