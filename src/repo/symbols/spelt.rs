//! Which paths the product's code spells out. Those are files that it reads or makes as it runs.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;

use super::census::searched_bytes;
use super::usage::{is_in_comment, line_around};
use crate::repo::ci::is_ci_file;
use crate::repo::question::Sought;
use crate::repo::role::{self, RoleKind};
use crate::repo::{Answer, Repo};
use crate::source::words::is_word_byte;
use crate::tree::{Entry, Tree};

impl Repo<'_> {
    /// Those of `paths` that begin a string or follow a slash in one, and the hidden names that CI handles.
    pub(crate) fn spelt_in_code<'p>(&self, paths: &BTreeSet<&'p str>) -> Answer<BTreeSet<&'p str>> {
        let paths = Vec::from_iter(paths.iter().copied());
        let Some(finder) = finder_of(&paths) else { return Ok(BTreeSet::new()) };
        let sought = Sought::Paths(paths.iter().map(|&path| path.to_owned()).collect());
        let (found, unread) =
            self.search_code(sought, |tree, entry| spelt_in(tree, &paths, &finder, entry));
        let mut spelt = BTreeSet::new();
        for (entry, places) in found {
            if is_ci_file(&entry.path) || self.role(&entry.path)?.kind == RoleKind::Product {
                spelt.extend(places.into_iter().map(|place| paths[place]));
            }
        }
        unread.filter(|_| spelt.len() < paths.len()).map_or(Ok(spelt), Err)
    }
}

pub(super) fn finder_of(paths: &[&str]) -> Option<AhoCorasick> {
    AhoCorasick::new(paths).ok().filter(|_| !paths.is_empty())
}

/// The places of those of `paths` that the file spells out.
pub(super) fn spelt_in(
    tree: &Tree,
    paths: &[&str],
    finder: &AhoCorasick,
    entry: &Entry,
) -> Answer<BTreeSet<usize>> {
    let mut spelt = BTreeSet::new();
    let is_ci = is_ci_file(&entry.path);
    if !is_ci && !role::may_hold_own_names(&entry.path) {
        return Ok(spelt);
    }
    let text = searched_bytes(tree, entry)?;
    for found in finder.find_overlapping_iter(&text) {
        let line = line_around(&text, &found.range());
        let (before, after) = (&text[line.start..found.start()], &text[found.end()..line.end]);
        // A workflow names source files too, and may be as stale as the text.
        let is_named = match is_ci {
            true => {
                let is_whole = before.last().is_none_or(|byte| b" \"'".contains(byte));
                let path = paths[found.pattern().as_usize()];
                is_whole && path.starts_with('.') && !path.contains('/')
            }
            false => before.last().is_some_and(|byte| b"\"'`/".contains(byte)),
        };
        if is_named
            && !after.first().is_some_and(|&byte| is_word_byte(byte) || byte == b'.')
            && !is_in_comment(before, after)
        {
            spelt.insert(found.pattern().as_usize());
        }
    }
    Ok(spelt)
}
