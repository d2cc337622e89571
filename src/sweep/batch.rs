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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Batch, cut};
    use crate::rule::{Definition, RuleSet, SweepSettings};
    use crate::scan::Snippets;

    #[test]
    fn a_batch_is_the_highest_folder_within_the_caps() {
        let rule = Definition::new("r", "text", json!({"regex": "x"})).compile(&[]).ok().unwrap();
        let caps = SweepSettings { max_findings: 3, max_files: 2, ..SweepSettings::default() };
        // Each x is a finding. A batch is shown as its folder, its part and its size.
        for (files, expected) in [
            ("", ""),
            ("a/1=x b/2=xx", "::3"),
            ("a/1=xx b/2=xx", "a::2 b::2"),
            ("1=x a/2=x a/b/3=x", "::1 a::2"),
            ("a/1=x a/2=x a/3=x", "a:a/1:2 a:a/3:1"),
            ("a/b/1=xxxxx", "a/b::5"),
            ("é/1=xx é/ü/2=xx", "é/ü::2 é::2"),
        ] {
            let snippets = Snippets::new(files.split(' ').filter_map(|file| file.split_once('=')));
            let findings = snippets.findings(&RuleSet::default(), &rule);
            let show = |batch: &Batch<'_>| {
                format!("{}:{}:{}", batch.folder, batch.part, batch.findings.len())
            };
            let mut batches: Vec<_> =
                cut(findings.iter().collect(), &caps).iter().map(show).collect();
            batches.sort();
            assert_eq!(batches.join(" "), expected, "{files}");
        }
    }
}
