//! The files that repairs tie together, most often one, and how far their repairs have come.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::draft::{Draft, Drafter, Fault};
use super::rewrite::Rewrite;
use crate::finding::Finding;
use crate::source::{RelPath, Span};

/// Finding a faulty repair by halves parses its file again and again. So that the time stays in
/// proportion, a file gets this many drafts, and a small one as many as parse [`SPARE_BYTES`].
const DRAFTS: usize = 64;
const SPARE_BYTES: usize = 32 << 20;

pub(super) struct Unit {
    pub(super) paths: BTreeSet<RelPath>,
    /// Those that the files have now, sorted, each with the fingerprint that it first had.
    pub(super) findings: Vec<Finding>,
    pub(super) files: BTreeMap<RelPath, Rewrite>,
    /// The reason for each fingerprint.
    pub(super) refused: HashMap<String, String>,
    /// How many repairs are tried together. A fault that no one of them can be blamed for halves it.
    limit: usize,
    drafts_left: usize,
}

impl Unit {
    /// One for each set of files that the repairs of `wanted` findings span. `all` is sorted.
    pub(super) fn all(all: &[Finding], wanted: &[&Finding], drafter: &Drafter<'_>) -> Vec<Self> {
        let spans: Vec<Vec<_>> = wanted
            .iter()
            .map(|it| it.parts().map(|(path, _)| path).chain([it.path.clone()]).collect())
            .collect();
        let paths = Vec::from_iter(spans.iter().flatten().collect::<BTreeSet<_>>());
        let index = |path: &RelPath| paths.partition_point(|other| *other < path);
        let mut sets = petgraph::unionfind::UnionFind::new(paths.len());
        for pair in spans.iter().flat_map(|span| span.windows(2)) {
            sets.union(index(&pair[0]), index(&pair[1]));
        }
        let mut units: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (path, set) in paths.iter().zip(sets.into_labeling()) {
            units.entry(set).or_default().insert(RelPath::clone(path));
        }
        let unit = |paths: BTreeSet<RelPath>| {
            let sizes =
                paths.iter().filter_map(|path| drafter.tree.size(drafter.tree.get(path)?).ok());
            let size = usize::try_from(sizes.sum::<u64>()).unwrap_or(usize::MAX);
            Self {
                findings: paths.iter().flat_map(|path| of_file(all, path)).cloned().collect(),
                paths,
                files: BTreeMap::new(),
                refused: HashMap::new(),
                limit: usize::MAX,
                drafts_left: DRAFTS + SPARE_BYTES / size.max(1),
            }
        };
        units.into_values().map(unit).collect()
    }

    /// The next repairs that the syntax bears. `None` once all are made or refused.
    pub(super) fn draft(
        &mut self,
        drafter: &Drafter<'_>,
        is_wanted: &(dyn Fn(&Finding) -> bool + Sync),
    ) -> Option<Draft> {
        loop {
            let chosen = Some(self.choose(is_wanted)).filter(|chosen| !chosen.is_empty())?;
            let mut faults = match self.attempt(drafter, &chosen) {
                Ok(draft) => return Some(draft),
                Err(faults) => faults,
            };
            let known = self.refused.len();
            while let Some(Fault { suspects, reason }) = faults.pop() {
                if let [only] = suspects[..] {
                    self.refuse(only, reason);
                    continue;
                }
                let halves = suspects.chunks(suspects.len().div_ceil(2).max(1));
                faults
                    .extend(halves.filter_map(|half| self.attempt(drafter, half).err()).flatten());
            }
            if self.refused.len() == known {
                self.limit = chosen.len() / 2;
            }
        }
    }

    fn attempt(&mut self, drafter: &Drafter<'_>, chosen: &[usize]) -> Result<Draft, Vec<Fault>> {
        let Some(left) = self.drafts_left.checked_sub(1) else {
            let reason = "so many repairs in this file fail that it was not reached";
            return Err(chosen.iter().map(|&index| Fault::new([index], reason)).collect());
        };
        self.drafts_left = left;
        drafter.draft(&self.files, &self.findings, chosen)
    }

    /// The first repairs that neither overlap nor start together. The others go round again.
    fn choose(&mut self, is_wanted: &dyn Fn(&Finding) -> bool) -> Vec<usize> {
        let is_due = |finding: &Finding| {
            finding.repair.is_some()
                && is_wanted(finding)
                && !self.refused.contains_key(&finding.fingerprint)
        };
        let mut due: Vec<_> =
            (0..self.findings.len()).filter(|&index| is_due(&self.findings[index])).collect();
        due.sort_by_cached_key(|&index| {
            let first = self.findings[index].parts().next();
            first.map(|(path, part)| (path, part.span().start, Reverse(part.span().end)))
        });
        // For each file, the end of what is taken from each start.
        let mut taken: HashMap<RelPath, BTreeMap<usize, usize>> = HashMap::new();
        let (mut chosen, mut strays) = (Vec::new(), Vec::new());
        for index in due {
            let parts: Vec<_> =
                self.findings[index].parts().map(|(path, part)| (path, part.span())).collect();
            let clashes = |(path, span): &(RelPath, Span)| {
                let before = taken
                    .get(path)
                    .and_then(|taken| taken.range(..span.end.max(span.start + 1)).next_back());
                before.is_some_and(|(&start, &end)| end > span.start || start == span.start)
            };
            if parts.is_empty() || parts.iter().any(|(path, _)| !self.paths.contains(path)) {
                strays.push(index);
            } else if chosen.len() < self.limit && !parts.iter().any(clashes) {
                chosen.push(index);
                parts.into_iter().for_each(|(path, span)| {
                    _ = taken.entry(path).or_default().insert(span.start, span.end)
                });
            }
        }
        strays.into_iter().for_each(|index| {
            self.refuse(index, "other repairs have changed what it would edit".to_owned())
        });
        chosen
    }

    fn refuse(&mut self, index: usize, reason: String) {
        self.refused.entry(self.findings[index].fingerprint.clone()).or_insert(reason);
    }

    /// Takes note of why `draft` was not kept.
    pub(super) fn reject(&mut self, draft: &Draft, faults: Vec<Fault>) {
        let known = self.refused.len();
        for Fault { suspects, reason } in faults {
            if let [only] = suspects[..] {
                self.refuse(only, reason);
            }
        }
        if self.refused.len() == known {
            self.limit = draft.chosen.len() / 2;
        }
    }

    /// Keeps `draft`, which leaves the `remaining` findings. Gives the fingerprints of the repaired.
    pub(super) fn keep(&mut self, draft: Draft, remaining: Vec<Finding>) -> Vec<String> {
        let repaired = draft.chosen.iter().map(|&index| self.findings[index].fingerprint.clone());
        let repaired = repaired.collect();
        self.files.extend(draft.files.into_iter().map(|(path, edited)| (path, edited.rewrite)));
        (self.findings, self.limit) = (remaining, self.limit.saturating_mul(2));
        repaired
    }
}

pub(super) fn of_file<'a>(sorted: &'a [Finding], path: &RelPath) -> &'a [Finding] {
    let start = sorted.partition_point(|finding| finding.path < *path);
    &sorted[start..start + sorted[start..].partition_point(|finding| finding.path == *path)]
}
