//! What to change where a tool misses some files of a rule.

use std::collections::BTreeSet;

use super::tool::NAME;
use crate::source::path;

const MAX_PLACES_NAMED: usize = 12;

/// A sentence without its full stop. `all` are the files that were tried.
pub(super) fn remedy(missed: &BTreeSet<&str>, all: &[&str]) -> String {
    let covered = all.iter().filter(|file| !missed.contains(*file));
    let mixed: BTreeSet<_> = covered.flat_map(|file| path::ancestors(file)).collect();
    if mixed.is_empty() {
        return "Make a check for it fail the step, or keep the rule".to_owned();
    }
    let widest = |file: &&str| match path::ancestors(file)
        .take_while(|folder| !mixed.contains(folder))
        .last()
    {
        Some(folder) => format!("{folder}/**"),
        None => (*file).to_owned(),
    };
    let places: BTreeSet<_> =
        missed.iter().map(widest).map(|place| place.replace(NAME, "*")).collect();
    let named: Vec<_> =
        places.iter().take(MAX_PLACES_NAMED).map(|place| format!("{place:?}")).collect();
    let more = places.len().checked_sub(MAX_PLACES_NAMED).filter(|more| *more > 0);
    let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
    format!("Have it check these, or add them to the rule's `exclude`: {}{more}", named.join(", "))
}
