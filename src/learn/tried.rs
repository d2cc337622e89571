//! A pattern, with what it matched before and after the fix.

use std::collections::HashSet;

use super::pair::Pair;
use super::shapes::{Cluster, Site};
use crate::source::{Span, overlap};

/// A cluster whose pattern has been tried.
pub(super) struct Tried {
    pub(super) cluster: Cluster,
    /// Where it matches in the old files: each pair's index, and the span.
    pub(super) caught: Vec<(usize, Span)>,
    /// Where it matches in lines that the fix wrote.
    pub(super) on_corrected: Vec<(usize, Span)>,
    /// Where it matches in the rest of the files that it was corrected in.
    pub(super) left: Vec<(usize, Span)>,
}

impl Tried {
    pub(super) fn files(&self) -> usize {
        self.cluster.sites.iter().map(|site| site.pair).collect::<HashSet<_>>().len()
    }

    pub(super) fn edits(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cluster.sites.iter().flat_map(edits_of)
    }

    pub(super) fn catches(&self, pairs: &[Pair], sites: &[Site]) -> bool {
        sites.iter().all(|site| {
            let span = &pairs[site.pair].old[site.old].span;
            self.caught.iter().any(|(pair, hit)| *pair == site.pair && overlap(span, hit))
        })
    }

    pub(super) fn leaves_many(&self) -> bool {
        self.left.len() * 2 > self.cluster.sites.len()
    }

    /// How many matches beside the edits may be oversights. More are what the authors accept.
    pub(super) fn tolerated(&self) -> usize {
        let (shape, sites) = (&self.cluster.shape, self.cluster.sites.len());
        sites / if shape.is_stated { 2 } else { 5 }
    }

    /// Whether the fix only put a path before a call that it writes without one elsewhere.
    pub(super) fn only_spells_out(&self) -> bool {
        let (shown, after) = (&self.cluster.shape.shown, self.cluster.after().unwrap_or_default());
        let is_path = |path: &str| lazy_regex::regex_is_match!(r"^(\w+(::|\.))+$", path);
        self.on_corrected.len() >= self.cluster.sites.len()
            && shown.ends_with(')')
            && self.cluster.shape.names.len() == 1
            && after.strip_suffix(shown.as_str()).is_some_and(is_path)
    }

    /// Why the pattern cannot be a rule.
    pub(super) fn obstacle(&self) -> Option<&'static str> {
        if !self.on_corrected.is_empty() {
            Some("every pattern for it also matches code that the fix wrote")
        } else if self.left.len() > self.tolerated() {
            Some(
                "every pattern for it also matches code that the fix left as it was, in the same files",
            )
        } else {
            None
        }
    }
}

pub(super) fn edits_of(site: &Site) -> impl Iterator<Item = (usize, usize)> {
    site.edits.iter().map(|&edit| (site.pair, edit))
}
