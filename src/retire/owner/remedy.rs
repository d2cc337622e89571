//! What to change where a tool misses some files of a rule.

use std::collections::{BTreeMap, BTreeSet};

use super::tool::NAME;
use crate::source::path;

const MAX_PLACES_NAMED: usize = 12;

/// By the path of a file that was made up for it.
pub(super) type Origins = BTreeMap<String, String>;

/// What a tool let through in one file. Both are sentences without their full stop.
pub(super) struct Miss {
    pub(super) what: String,
    /// With what to change.
    pub(super) cause: Option<String>,
}

impl Miss {
    /// `all` are the files that were tried, and `globs` what some of them stand for.
    pub(super) fn tell(&self, missed: &BTreeSet<&str>, all: &[&str], globs: &Origins) -> String {
        let what = &self.what;
        match (&self.cause, places(missed, all, globs)) {
            (None, None) => format!("{what}. Make a check for it fail the step, or keep the rule"),
            (None, Some(places)) => {
                format!(
                    "{what}. Have it check these, or add them to the rule's `exclude`: {places}"
                )
            }
            (Some(cause), None) => format!("{what}. The likely cause: {cause}"),
            (Some(cause), Some(places)) => format!(
                "{what}. The likely cause: {cause}. Or add to the rule's `exclude`: {places}"
            ),
        }
    }
}

/// Globs for the missed files, unless that is all of them.
fn places(missed: &BTreeSet<&str>, all: &[&str], globs: &Origins) -> Option<String> {
    let covered = all.iter().filter(|file| !missed.contains(*file));
    let mixed: BTreeSet<_> = covered.flat_map(|file| path::ancestors(file)).collect();
    if mixed.is_empty() {
        return None;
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
    Some(format!("{}{more}", named.join(", ")))
}
