//! Compares the trees outside the replaced nodes.

use std::ops::Range;

use super::change::{Change, moved, near_new, near_old};
use super::kinds::Sort;
use super::nodes::{Node, Nodes};
use super::site::Site;
use crate::source::{Span, holds};

/// For each node that is lost or new though no edit replaces it, the edits that touch it.
/// `zones` are the spans of the new text in which nodes may be new.
pub(super) fn differences(
    [old, new]: [&Nodes<'_>; 2],
    changes: &[Change],
    sites: &[Site<'_>],
    zones: &[Span],
) -> Vec<Range<usize>> {
    let is_compared = |node: &Node<'_>| {
        node.is_code() && !node.span.is_empty() && !node.is_wrapper() && node.sort() != Sort::Text
    };
    let place = |span: &Span| (span.start, span.end);
    let mut found: Vec<_> = new.all().filter(is_compared).map(|node| (node, false)).collect();
    found.sort_by_key(|(node, _)| place(&node.span));

    let (mut differences, mut is_replaced) = (Vec::new(), Vec::new());
    for node in old.all() {
        // A statement's semicolon may stand apart from the edit.
        let near = near_old(changes, &node.span);
        let sites = &sites[near.start.saturating_sub(1).min(near.end)..near.end];
        is_replaced.push(sites.iter().any(|site| site.replaces(node)));
        if is_replaced[node.index] || !is_compared(&node) {
            continue;
        }
        // What a replaced node held outside the edit stays whole, but may be named for its new parent.
        let is_adopted = node.parent().is_some_and(|parent| is_replaced[parent.index]);
        let span = new.core(&moved(changes, &node.span));
        let first = found.partition_point(|(other, _)| place(&other.span) < place(&span));
        let same_place = found[first..].iter_mut().take_while(|(other, _)| other.span == span);
        let mut is_found = false;
        for (other, is_known) in same_place {
            let is_same = is_adopted || other.common_kind() == node.common_kind();
            (is_found, *is_known) = (is_found || is_same, *is_known || is_same);
        }
        differences.extend((!is_found).then_some(near));
    }

    let mut zones = zones.to_vec();
    zones.sort_by_key(|zone| (zone.start, std::cmp::Reverse(zone.end)));
    zones.dedup_by(|next, kept| holds(kept, next));
    for (node, _) in found.iter().filter(|(_, is_known)| !is_known) {
        let zone = zones[..zones.partition_point(|zone| zone.start <= node.span.start)].last();
        if !zone.is_some_and(|zone| holds(zone, &node.span)) {
            differences.push(near_new(changes, &node.span));
        }
    }
    differences
}
