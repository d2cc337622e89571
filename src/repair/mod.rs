//! Tries repairs on an overlay, and keeps those that prove themselves there.

pub(crate) mod environment;
mod exposure;
mod job;
mod patch;
mod proof;
mod rewrite;
pub(crate) mod sandbox;
mod syntax;

use std::collections::{BTreeMap, HashMap};

pub(crate) use self::exposure::shows_credential;
pub(crate) use self::patch::patch;
use self::proof::{Draft, Rejection};
pub(crate) use self::rewrite::{Rewrite, overlay};
pub(crate) use self::syntax::has_parser;
use crate::finding::{Finding, TextHash};
use crate::gate::Gate;
use crate::rule::RuleSet;
use crate::source::RelPath;
use crate::tree::Tree;

/// Every attempt repairs a finding, refuses one or halves a batch, so this only bounds the time.
const MAX_ATTEMPTS: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Repairer<'a> {
    pub(crate) gate: Gate<'a>,
    pub(crate) tree: &'a Tree,
    /// Loads the rules of a tree in which a rule file or the config was edited.
    pub(crate) reload: &'a (dyn Fn(&Tree) -> Option<RuleSet> + Sync),
}

type Identity = (RelPath, String, TextHash);

#[derive(Default)]
pub(crate) struct Repaired {
    pub(crate) files: BTreeMap<RelPath, Rewrite>,
    /// As first reported, before any edit moved them.
    pub(crate) repaired: Vec<Finding>,
    refused: HashMap<Identity, String>,
}

impl Repaired {
    /// Why the repair of this finding was not made, if it was tried.
    pub(crate) fn refusal(&self, finding: &Finding) -> Option<&str> {
        self.refused.get(&identity(finding)).map(String::as_str)
    }
}

fn identity(finding: &Finding) -> Identity {
    (finding.path.clone(), finding.rule.clone(), finding.text_hash)
}

impl Repairer<'_> {
    /// Repairs those of `findings` that are `wanted`. `findings` is all that the tree has.
    pub(crate) fn repair_all(
        &self,
        findings: &[Finding],
        wanted: impl Fn(&Finding) -> bool,
    ) -> Repaired {
        let originals: HashMap<_, _> = findings
            .iter()
            .filter(|finding| wanted(finding))
            .map(|finding| (&finding.fingerprint, finding))
            .collect();
        let mut open: BTreeMap<RelPath, Vec<Finding>> = BTreeMap::new();
        for finding in originals.values().filter(|finding| finding.repair.is_some()) {
            let same_file = || of_file(findings, &finding.path).to_vec();
            open.entry(finding.path.clone()).or_insert_with(same_file);
        }
        let mut repaired = Repaired::default();
        // A rejection that no one repair can be blamed for halves what is tried together.
        let (mut per_file, mut file_count) = (HashMap::new(), usize::MAX);
        let mut repaired_at_last_retry = 0;
        for _ in 0..MAX_ATTEMPTS {
            let is_due = |finding: &&Finding| {
                originals.contains_key(&finding.fingerprint) && repaired.refusal(finding).is_none()
            };
            let batches = open.iter().map(|(path, all)| {
                (
                    path,
                    all,
                    disjoint(
                        all.iter().filter(is_due),
                        per_file.get(path).copied().unwrap_or(usize::MAX),
                    ),
                )
            });
            let batches: Vec<_> =
                batches.filter(|batch| !batch.2.is_empty()).take(file_count).collect();
            if batches.is_empty() {
                // What was refused may pass after other repairs, and a second run must find nothing to do.
                if repaired.refused.is_empty() || repaired_at_last_retry == repaired.repaired.len()
                {
                    return repaired;
                }
                repaired_at_last_retry = repaired.repaired.len();
                repaired.refused.clear();
                continue;
            }
            let drafts = batches.into_iter().map(|(path, all, chosen)| Draft { path, all, chosen });
            let drafts: Vec<_> = drafts.collect();
            match proof::attempt(self, findings, &repaired.files, &drafts) {
                Ok(proved) => {
                    let chosen = drafts.iter().flat_map(|draft| &draft.chosen);
                    repaired.repaired.extend(chosen.filter_map(|finding| {
                        Some((*originals.get(&finding.fingerprint)?).clone())
                    }));
                    for (path, rewrite, remaining) in proved {
                        repaired.files.insert(path.clone(), rewrite);
                        open.insert(path, remaining);
                    }
                    per_file
                        .values_mut()
                        .chain([&mut file_count])
                        .for_each(|limit| *limit = limit.saturating_mul(2));
                }
                Err(rejections) => {
                    for Rejection { draft, repair, reason } in rejections {
                        let Some(draft) =
                            draft.or((drafts.len() == 1).then_some(0)).map(|index| &drafts[index])
                        else {
                            file_count = drafts.len() / 2;
                            continue;
                        };
                        match repair.or((draft.chosen.len() == 1).then_some(0)) {
                            Some(index) => {
                                _ = repaired
                                    .refused
                                    .entry(identity(draft.chosen[index]))
                                    .or_insert(reason)
                            }
                            None => _ = per_file.insert(draft.path.clone(), draft.chosen.len() / 2),
                        }
                    }
                }
            }
        }
        for finding in open.values().flatten().filter(|finding| {
            finding.repair.is_some() && originals.contains_key(&finding.fingerprint)
        }) {
            repaired
                .refused
                .entry(identity(finding))
                .or_insert(format!("it was not reached in {MAX_ATTEMPTS} rounds"));
        }
        repaired
    }
}

fn of_file<'a>(sorted: &'a [Finding], path: &RelPath) -> &'a [Finding] {
    let start = sorted.partition_point(|finding| finding.path < *path);
    &sorted[start..start + sorted[start..].partition_point(|finding| finding.path == *path)]
}

/// The first repairs that neither overlap nor touch. The others go round again.
fn disjoint<'a>(findings: impl Iterator<Item = &'a Finding>, limit: usize) -> Vec<&'a Finding> {
    let mut spans: Vec<_> =
        findings.filter_map(|finding| Some((finding.repair.as_ref()?.span()?, finding))).collect();
    spans.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|next, kept| next.0.start < kept.0.end || next.0.start == kept.0.start);
    spans.into_iter().map(|(_, finding)| finding).take(limit).collect()
}
