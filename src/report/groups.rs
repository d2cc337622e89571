//! Findings by rule and by message, cut to a length that a person will read.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::finding::{Finding, Severity};

/// About how many findings of one rule are listed, of those that fail the run and of the others.
const MAX_FAILING: usize = 20;
const MAX_OTHERS: usize = 8;
/// However many messages a rule has, each lists this many of its places.
const MIN_PLACES: usize = 3;

/// The findings of one rule.
pub(super) struct Group<'a> {
    /// The most severe first.
    pub(super) entries: Vec<Entry<'a>>,
    /// Those whose messages found no room.
    pub(super) left_out: Vec<&'a Finding>,
}

/// One message, with its places.
pub(super) struct Entry<'a> {
    pub(super) first: &'a Finding,
    pub(super) others: Vec<&'a Finding>,
    pub(super) left_out: Vec<&'a Finding>,
}

/// How many of `count` things to list. A line that says "1 more" might as well name it.
pub(super) fn listed(count: usize, limit: usize) -> usize {
    if count <= limit + 1 { count } else { limit }
}

/// Each rule's findings. The rules with errors come last, where a terminal leaves them in view.
pub(super) fn by_rule<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut rules: BTreeMap<_, Vec<_>> = BTreeMap::new();
    findings.for_each(|finding| rules.entry(&finding.rule).or_default().push(finding));
    let mut rules: Vec<_> = rules.into_values().collect();
    rules.iter_mut().for_each(|findings| findings.sort_by_key(|it| Reverse(it.severity)));
    rules.sort_by_key(|findings| findings.first().map(|it| (it.rank > 0, !it.trial, it.severity)));
    rules
}

impl<'a> Group<'a> {
    /// An entry for each finding.
    pub(super) fn in_full(findings: Vec<&'a Finding>) -> Self {
        let entry = |first| Entry { first, others: Vec::new(), left_out: Vec::new() };
        Self { entries: findings.into_iter().map(entry).collect(), left_out: Vec::new() }
    }

    /// An entry for each message, as far as there is room.
    pub(super) fn shortened(findings: Vec<&'a Finding>, fails_from: Severity) -> Self {
        let mut positions = BTreeMap::new();
        let mut messages: Vec<Vec<&Finding>> = Vec::new();
        for finding in findings {
            let at = *positions.entry((finding.severity, &finding.message)).or_insert_with(|| {
                messages.push(Vec::new());
                messages.len() - 1
            });
            messages[at].push(finding);
        }
        let (failing, others): (Vec<_>, Vec<_>) =
            messages.into_iter().partition(|places| places[0].fails(fails_from));
        let mut group = Self { entries: Vec::new(), left_out: Vec::new() };
        for (mut messages, limit) in [(failing, MAX_FAILING), (others, MAX_OTHERS)] {
            let room = (limit / messages.len().max(1)).max(MIN_PLACES);
            group.left_out.extend(messages.split_off(listed(messages.len(), limit)).concat());
            for mut places in messages {
                let left_out = places.split_off(listed(places.len(), room));
                group.entries.push(Entry { first: places.remove(0), others: places, left_out });
            }
        }
        group
    }
}
