//! Identifiers that history never had. It takes a relative in the code to show that one was meant.

use super::reader::Reader;
use crate::drift::check::hit;
use crate::finding::{Evidence, Safety, Severity};
use crate::guidance::Kind;
use crate::guidance::claims::{Setting, Shape, SymbolClaim};
use crate::matcher::Hit;
use crate::prose::sentence::joins_a_list;
use crate::repo::symbols::Census;
use crate::source::words::{self, has_word};

/// How many names on each side of one are its neighbours at most.
const REACH: usize = 8;

/// The shortest name that the code defines and that is nearly `name`, with its file.
pub(super) fn near_name<'c>(
    reader: &Reader<'_>,
    name: &str,
    census: &'c Census,
) -> Option<(&'c str, &'c str)> {
    let mut near: Vec<_> = census.near.get(name)?.iter().collect();
    near.sort_by_key(|(other, _)| other.len());
    let is_defined = |(other, file): &&(String, String)| {
        reader.tree_context.known(reader.repo().has_own_item(file, other)) == Some(true)
    };
    near.into_iter().find(is_defined).map(|(other, file)| (other.as_str(), file.as_str()))
}

pub(super) fn never_defined(
    reader: &Reader<'_>,
    claim: &SymbolClaim,
    census: &Census,
) -> Option<Hit> {
    let name = reader.text(&claim.at.span);
    let is_span = claim.setting == Setting::Span;
    // In prose, only a bold word that opens its item may be a name in other capitals.
    let is_label = reader.document.text()[..claim.at.span.start].ends_with("- **")
        && name.bytes().take(4).all(|byte| byte.is_ascii_uppercase());
    if reader.needs_proof || !(is_span || is_label) {
        return None;
    }
    let near = || near_name(reader, name, census).filter(|it| is_span || it.0.len() == name.len());
    let sibling = is_span.then(|| sibling(reader, claim, census)).flatten();
    if sibling.is_none() && !census.near.contains_key(name) {
        return None;
    }
    let cues = reader.cues(&claim.at);
    let mut blocks =
        reader.claims().passages.iter().filter(|it| matches!(it.shape, Shape::Code(_)));
    if cues.is_absent
        || reader.is_in_a_record(&claim.at)
        || blocks.any(|block| has_word(reader.text(&block.span), name))
    {
        return None;
    }
    let near = reader.is_local().then(near).flatten();
    let sibling = sibling.filter(|_| !cues.is_example && !cues.is_made);
    let (other, file) = near.or(sibling)?;
    // Names of values are made of common words, which a longer name shares by chance.
    let is_type = name.starts_with(char::is_uppercase) && !name.contains('_');
    let is_likely = (is_type || sibling.is_some()) && reader.document.kind() != Kind::Linked;
    let message = format!("The code has `{other}`.");
    Some(Hit {
        evidence: vec![Evidence { message, path: Some(file.to_owned()), line: None }],
        repair: near
            .map(|(other, _)| (Safety::Review, vec![(claim.at.span.clone(), other.to_owned())])),
        ..hit(
            claim.at.span.clone(),
            if is_likely { Severity::Warning } else { Severity::Note },
            format!("`{name}` is not in the code."),
        )
    })
}

/// A name of the same list or table and of the same family, which the code defines.
fn sibling<'c>(
    reader: &Reader<'c>,
    claim: &SymbolClaim,
    census: &'c Census,
) -> Option<(&'c str, &'c str)> {
    let (claims, name) = (reader.claims(), reader.text(&claim.at.span));
    let own = &claims.passages[claim.at.passage?];
    let place = claims.symbols.partition_point(|other| other.at.passage < claim.at.passage);
    let around = claims.symbols[place.saturating_sub(REACH)..].iter().take(3 * REACH);
    let is_beside = |other: &&SymbolClaim| {
        let theirs = other.at.passage.map(|index| &claims.passages[index]);
        let is_in_the_table =
            own.shape == Shape::Row && theirs.is_some_and(|it| it.lead == own.lead);
        let (theirs, own) = (&other.at.span, &claim.at.span);
        let between = theirs.end.min(own.end)..theirs.start.max(own.start);
        let is_listed = other.at.passage == claim.at.passage && joins_a_list(reader.text(&between));
        other.setting == Setting::Span && (is_listed || is_in_the_table)
    };
    let parts: Vec<_> = words::of_name(name).collect();
    let mut family = Vec::new();
    for other in around.filter(is_beside).map(|other| reader.text(&other.at.span)) {
        let shared = words::of_name(other).filter(|word| parts.contains(word)).count();
        if words::of_name(other).next() == parts.first().copied()
            && let Some(file) = census.homes.get(other).and_then(|homes| homes.first())
        {
            family.push((shared, other, file.as_str()));
        }
    }
    family.sort_unstable();
    family.dedup();
    let &(shared, other, file) = family.last()?;
    (parts.len() > 2 && (shared > 1 || family.len() > 1 || own.shape == Shape::Row))
        .then_some((other, file))
}
