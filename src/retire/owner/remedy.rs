//! What to change where a tool misses some files of a rule.

use std::collections::{BTreeMap, BTreeSet};

use super::tool::NAME;
use crate::source::path;

const MAX_PLACES_NAMED: usize = 12;

/// By the path of a file that was made up for it.
pub(super) type Origins = BTreeMap<String, String>;

/// A sentence without its full stop. `all` are the files that were tried, and `globs` what some of
/// them stand for.
pub(super) fn remedy(missed: &BTreeSet<&str>, all: &[&str], globs: &Origins) -> String {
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
    let places: BTreeSet<_> = missed
        .iter()
        .map(|file| globs.get(*file).cloned().unwrap_or_else(|| widest(file).replace(NAME, "*")))
        .collect();
    let named: Vec<_> =
        places.iter().take(MAX_PLACES_NAMED).map(|place| format!("{place:?}")).collect();
    let more = places.len().checked_sub(MAX_PLACES_NAMED).filter(|more| *more > 0);
    let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
    format!("Have it check these, or add them to the rule's `exclude`: {}{more}", named.join(", "))
}
