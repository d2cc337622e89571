//! A pattern, with what it matched before and after the fix.

use std::collections::HashSet;

use super::shapes::{Cluster, Form, Site, is_distinctive};
use crate::source::Span;

/// A cluster whose pattern has been tried.
pub(super) struct Tried {
    pub(super) cluster: Cluster,
    /// Where it matches in the old files: each pair's index, and the span.
    pub(super) caught: Vec<(usize, Span)>,
    /// Where it matches in lines that the fix wrote.
    pub(super) on_corrected: Vec<(usize, Span)>,
    /// Where it matches in the rest of the fixed files.
    pub(super) left: Vec<(usize, Span)>,
}

impl Tried {
    pub(super) fn files(&self) -> usize {
        self.cluster.sites.iter().map(|site| site.pair).collect::<HashSet<_>>().len()
    }

    pub(super) fn edits(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cluster.sites.iter().flat_map(edits_of)
    }

    pub(super) fn leaves_many(&self) -> bool {
        self.left.len() * 2 > self.cluster.sites.len()
    }

    /// Why the pattern cannot be a rule.
    pub(super) fn obstacle(&self) -> Option<&'static str> {
        let shape = &self.cluster.shape;
        let is_vague =
            shape.is_nameless() || (shape.form == Form::Rename && !is_distinctive(&shape.shown));
        if !self.on_corrected.is_empty() {
            Some("every pattern for it also matches code that the fix wrote")
        } else if is_vague && self.leaves_many() {
            Some("every pattern for it also matches much that the fix left as it was")
        } else {
            None
        }
    }
}

pub(super) fn edits_of(site: &Site) -> impl Iterator<Item = (usize, usize)> {
    site.edits.iter().map(|&edit| (site.pair, edit))
}
