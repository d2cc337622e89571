//! Cuts the findings of one rule and one owner into batches that can be reviewed at a glance.

use std::collections::BTreeMap;

use crate::finding::Finding;
use crate::rule::SweepSettings;

pub(super) struct Batch<'a> {
    pub(super) folder: String,
    /// Its first file, if the folder's own files need several batches.
    pub(super) part: &'a str,
    pub(super) findings: Vec<&'a Finding>,
}

/// Each batch is the highest folder that fits. A file is never split, so that patches never meet.
pub(super) fn cut<'a>(findings: Vec<&'a Finding>, caps: &SweepSettings) -> Vec<Batch<'a>> {
    let fits = |findings: &[&Finding]| {
        findings.len() <= caps.max_findings
            && findings.chunk_by(|a, b| a.path == b.path).count() <= caps.max_files
    };
    let mut batches = Vec::new();
    let mut pending = vec![(String::new(), findings)];
    while let Some((folder, findings)) = pending.pop() {
        let mut own = Vec::new();
        let mut below: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        let is_small = fits(&findings);
        for finding in findings {
            let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
            match finding.path[start..].find('/').filter(|_| !is_small) {
                Some(len) => below.entry(&finding.path[..start + len]).or_default().push(finding),
                None => own.push(finding),
            }
        }
        pending.extend(below.into_iter().map(|(folder, findings)| (folder.to_owned(), findings)));
        let mut parts: Vec<Vec<&Finding>> = Vec::new();
        for same_file in own.chunk_by(|a, b| a.path == b.path) {
            match parts.last_mut().filter(|last| fits(&[last, same_file].concat())) {
                Some(last) => last.extend(same_file),
                None => parts.push(same_file.to_vec()),
            }
        }
        let is_split = parts.len() > 1;
        batches.extend(parts.into_iter().map(|findings| {
            let part =
                findings.first().filter(|_| is_split).map_or("", |finding| finding.path.as_str());
            Batch { folder: folder.clone(), part, findings }
        }));
    }
    batches
}
