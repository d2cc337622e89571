//! What a reviewer is told of the old findings that a change refactors.

use std::collections::HashSet;

use rayon::prelude::*;

use super::debt::Key;
use super::{Baseline, Change, site};
use crate::finding::{Evidence, Finding, Notice, TextHash};
use crate::rule::RuleSet;
use crate::source::Source;
use crate::tree::Tree;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    Existing,
    New,
    /// Old, but edited where that cannot be taken on trust.
    Renewed,
}

impl Age {
    /// Of a finding, by the one at the base that it was paired with.
    pub(super) fn of(pair: &Option<usize>) -> Self {
        if pair.is_some() { Self::Existing } else { Self::New }
    }
}

impl Change<'_> {
    /// The findings that the baseline accepted at the base, and that a full check would now report.
    pub(super) fn lost_by_baseline(
        &self,
        set: &RuleSet,
        baseline: &Baseline,
        (before, findings): (&[Finding], &[Finding]),
        pairs: &[Option<usize>],
    ) -> Vec<Notice> {
        let lines: HashSet<_> =
            baseline.keys_for(set, findings).into_iter().map(Key::without_credential).collect();
        let lacks_line = |(finding, pair): (&Finding, &Option<usize>)| {
            pair.is_some() && !lines.contains(&Key::of(finding).without_credential())
        };
        if lines.is_empty() || !findings.iter().zip(pairs).any(lacks_line) {
            return Vec::new();
        }
        let [then, now] = [(&self.base, before), (self.head, findings)]
            .map(|(tree, findings)| baseline.accepts(set, tree, findings));
        let lost = findings.iter().zip(pairs).zip(now).filter(|((finding, pair), is_accepted)| {
            !is_accepted
                && pair.is_some_and(|old| then[old])
                && set.get(&finding.rule).is_some_and(|rule| rule.takes_allows)
        });
        let notice = |finding: &Finding| Notice {
            path: finding.path.clone(),
            line: finding.location.start.line,
            kind: "stale-baseline",
            message: format!(
                "The baseline no longer recognises this old finding of `{}`. Run `goldsweep baseline`.",
                finding.rule
            ),
        };
        lost.map(|((finding, _), _)| notice(finding)).collect()
    }

    /// Lists each file that was over a size limit and has grown. It counts as new if the change adds
    /// more than the limit, which a new file could not hold either.
    pub(super) fn review_growth(
        &self,
        before: &[Finding],
        pairs: &[Option<usize>],
        findings: &mut [Finding],
        ages: &mut [Age],
        notices: &mut Vec<Notice>,
    ) {
        for ((finding, age), pair) in findings.iter_mut().zip(ages).zip(pairs) {
            let sizes = pair.and_then(|old| before[old].oversize).zip(finding.oversize);
            let Some((old, new)) = sizes.filter(|_| self.touches(&finding.path)) else { continue };
            let growth =
                format!("from {} to {}, with a limit of {}", old.size, new.size, new.limit);
            if new.size.saturating_sub(old.size) > new.limit {
                *age = Age::Renewed;
                finding.evidence.push(Evidence::new(format!(
                    "It was too large before, but this change adds more than the limit itself: it grew {growth}."
                )));
            } else if new.size > old.size {
                notices.push(Notice {
                    path: finding.path.clone(),
                    line: 1,
                    kind: "grown-file",
                    message: format!(
                        "This file was already too large for `{}`, and grew {growth}.",
                        finding.rule
                    ),
                });
            }
        }
    }

    /// Lists each old match of several lines whose text the change edited. With a credential in it, or
    /// under a rule that takes no allows, it counts as new.
    pub(super) fn review_edits(
        &self,
        set: &RuleSet,
        before: &[Finding],
        findings: &mut [Finding],
        ages: &mut [Age],
        notices: &mut Vec<Notice>,
    ) {
        let old_texts = self.long_matches(set, &self.base, before);
        let old_texts: HashSet<_> = before
            .iter()
            .zip(old_texts)
            .filter_map(|(finding, text)| Some((&finding.rule, text?.0)))
            .collect();
        let texts = self.long_matches(set, self.head, findings);
        for ((finding, age), text) in findings.iter_mut().zip(ages).zip(texts) {
            let Some((hash, holds_credential)) = text.filter(|_| *age == Age::Existing) else {
                continue;
            };
            if old_texts.contains(&(&finding.rule, hash)) {
                continue;
            }
            if holds_credential || set.get(&finding.rule).is_some_and(|rule| !rule.takes_allows) {
                *age = Age::Renewed;
                finding
                    .evidence
                    .push(Evidence::new("The base has this finding, but an edit makes it new: it holds a credential, or its rule has `allow = false`."));
            } else {
                notices.push(Notice {
                    path: finding.path.clone(),
                    line: finding.location.start.line,
                    kind: "edited-finding",
                    message: format!(
                        "An old finding of `{}` was edited, and stays accepted.",
                        finding.rule
                    ),
                });
            }
        }
        notices.sort();
    }

    /// For each match of several lines in a changed file: its text, and whether that holds a credential.
    fn long_matches(
        &self,
        set: &RuleSet,
        tree: &Tree,
        findings: &[Finding],
    ) -> Vec<Option<(TextHash, bool)>> {
        let is_long = |finding: &Finding| {
            finding.location.end.line > finding.location.start.line
                && self.touches(&finding.path)
                && site::has_site(set, finding)
        };
        let of_file = |same_file: &[Finding]| {
            let source = match same_file.iter().any(is_long) {
                true => tree.text_of(&same_file[0].path, set.settings.limits.max_file_size),
                false => Source::default(),
            };
            let text = |finding: &Finding| {
                let span = &finding.location.span;
                is_long(finding).then(|| {
                    (
                        TextHash::of(source.slice(span.clone())),
                        site::holds_credential(&source, span),
                    )
                })
            };
            same_file.iter().map(text).collect::<Vec<_>>()
        };
        findings.par_chunk_by(|a, b| a.path == b.path).flat_map_iter(of_file).collect()
    }
}
