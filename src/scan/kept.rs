//! Keeps the verdict of a rule that spans files, for as long as nothing that it read has changed.

use serde::{Deserialize, Serialize};

use super::Scan;
use super::located::Located;
use crate::matcher::{Matcher, Remarks, Used};
use crate::rule::Rule;
use crate::source::RelPath;
use crate::store::CacheKey;

/// What one rule made of the tree.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub(super) found: Vec<(RelPath, Located)>,
    /// Indexes into [`Scan::entries`].
    pub(super) in_scope: Vec<usize>,
    /// Those that it would have read, if they were files.
    pub(super) unread: Vec<usize>,
    pub(super) remarks: Remarks,
}

/// Stands for all that the verdicts of such rules take from the rules and the settings.
pub(super) fn policy_of(scan: &Scan<'_>) -> CacheKey {
    let spans_files = |rule: &&Rule| matches!(rule.matcher, Matcher::WholeTree(_));
    let rules = scan.set.digest_with(scan.set.rules.iter().filter(spans_files));
    CacheKey::of(&[&rules.bytes(), &[u8::from(scan.options.ignore_scope)]])
}

impl Scan<'_> {
    /// `work` gives the verdict, and whether it may be kept.
    pub(super) fn recall_or(
        &self,
        key: Option<CacheKey>,
        work: impl FnOnce() -> (Verdict, bool),
    ) -> Verdict {
        let repo = &self.shared.repo;
        key.and_then(|key| repo.recall(key, |used| self.inputs(used))).unwrap_or_else(|| {
            let (value, is_lasting) = work();
            let used = self.shared.used();
            if let Some(key) = key.filter(|_| is_lasting) {
                repo.keep(key, (used, self.inputs(used)), &value);
            }
            value
        })
    }

    fn inputs(&self, used: u8) -> CacheKey {
        let (options, is_used) = (&self.options, |input: Used| used & input as u8 != 0);
        let inputs = (
            is_used(Used::Paths).then(|| options.paths.map(|paths| &paths.0)),
            is_used(Used::Diff).then_some((options.changed, options.added)),
            is_used(Used::Since).then(|| options.since.map(|since| (since.commit, since.paths))),
        );
        CacheKey::of_value(&inputs)
    }
}
