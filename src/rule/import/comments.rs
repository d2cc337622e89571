//! Finds the `ast-grep-ignore` comments, which silence nothing here.

use lazy_regex::regex;
use rayon::prelude::*;

use super::loss::Loss;
use crate::rule::model::Rule;
use crate::tree::{Entry, Tree, limits};

/// One loss for each such comment in a file that one of `rules` reads.
pub(super) fn find(tree: &Tree, rules: &[Rule]) -> Vec<Loss> {
    let is_read = |entry: &&Entry| {
        let reads =
            |rule: &Rule| rule.matcher.check().reads(&entry.path) && rule.scope.names(&entry.path);
        entry.is_file() && rules.iter().any(reads)
    };
    let in_file = |entry: &Entry| {
        let source = tree.text_of(&entry.path, limits::CHECKED_FILE);
        let comments = regex!(
            r"[#/*-][^\w\n]*ast-grep-ignore\b(?:[ \t]*:[ \t]*([\w./-]+(?:,[ \t]*[\w./-]+)*))?"
        );
        let loss = |found: regex::Captures<'_>| {
            let line = source.position(found.get_match().start()).line;
            let ids = found.get(1).map_or("RULE", |ids| ids.as_str());
            let message = format!(
                "`ast-grep-ignore` silences nothing here. Write `goldsweep: allow {ids} -- REASON`, or run `goldsweep baseline`"
            );
            Loss::detail(format!("{}:{line}", entry.path), message)
        };
        comments.captures_iter(source.text()).map(loss).collect::<Vec<_>>()
    };
    tree.entries().par_iter().filter(is_read).flat_map_iter(in_file).collect()
}
