//! Packs the findings of one rule into batches that can be reviewed at a glance.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::finding::Finding;
use crate::rule::SweepSettings;
use crate::source::{RelPath, path};

/// The files of a pull request that is open.
pub(super) struct Kept {
    pub(super) id: String,
    pub(super) rule: String,
    pub(super) files: BTreeSet<RelPath>,
}

/// What a run knows of the batches that exist already.
#[derive(Default)]
pub(super) struct Packing {
    /// The first that names a file has it.
    pub(super) kept: Vec<Kept>,
    /// By fingerprint: the number and the size of the batch in which the verifying run had it.
    pub(super) verified: HashMap<String, (usize, usize)>,
}

pub(super) struct Batch<'a> {
    /// The id of the pull request whose files these are.
    pub(super) id: Option<&'a str>,
    /// Sorted.
    pub(super) findings: Vec<&'a Finding>,
}

/// Packs sorted findings. Only files of one `lot` share a batch, unless a pull request has them
/// both. A file is never split, so that patches never meet.
pub(super) fn pack<'a, L: Ord>(
    findings: &[&'a Finding],
    kept: &[&'a Kept],
    verified: &HashMap<String, (usize, usize)>,
    lot: impl Fn(&RelPath) -> L,
    caps: &SweepSettings,
) -> Vec<Batch<'a>> {
    let files = findings.chunk_by(|a, b| a.path == b.path);
    let mut loose: BTreeMap<_, _> = files.map(|file| (&file[0].path, file)).collect();
    let mut batches = Vec::new();
    for Kept { id, files, .. } in kept.iter().copied() {
        let findings: Vec<_> =
            files.iter().filter_map(|path| loose.remove(path)).flatten().copied().collect();
        batches.extend((!findings.is_empty()).then_some(Batch { id: Some(id), findings }));
    }

    let fits = |findings: usize, files: usize| {
        files == 1 || findings <= caps.max_findings && files <= caps.max_files
    };
    // A verdict is for a whole batch, so one that is still whole stays so.
    let mut earlier: BTreeMap<_, Vec<&[&Finding]>> = BTreeMap::new();
    for (&path, &file) in &loose {
        let batch = verified.get(&file[0].fingerprint);
        if let Some(batch) = batch
            && file.iter().all(|finding| verified.get(&finding.fingerprint) == Some(batch))
        {
            earlier.entry((*batch, lot(path))).or_default().push(file);
        }
    }
    for (((_, size), _), files) in earlier {
        let findings = files.concat();
        if findings.len() == size && fits(size, files.len()) {
            files.iter().for_each(|file| _ = loose.remove(&file[0].path));
            batches.push(Batch { id: None, findings });
        }
    }

    // In the order of paths, so that neighbours stay together.
    let mut filling: BTreeMap<L, (usize, usize)> = BTreeMap::new();
    for (path, file) in loose {
        let (index, count) = filling.entry(lot(path)).or_insert((usize::MAX, 0));
        match batches.get_mut(*index) {
            Some(batch) if fits(batch.findings.len() + file.len(), *count + 1) => {
                batch.findings.extend(file);
                *count += 1;
            }
            _ => {
                (*index, *count) = (batches.len(), 1);
                batches.push(Batch { id: None, findings: file.to_vec() });
            }
        }
    }
    batches
}

impl<'a> Batch<'a> {
    /// What tells it from other batches of the sorted files `all`: the highest folder that it has to
    /// itself, or else the lowest that holds it, and its first file.
    pub(super) fn place(&self, all: &[&str]) -> (&'a str, &'a str) {
        let (Some(&first), Some(last)) = (self.findings.first(), self.findings.last()) else {
            return ("", "");
        };
        let own = self.findings.chunk_by(|a, b| a.path == b.path).count();
        let is_its_own = |folder: &&str| {
            let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let below = &all[all.partition_point(|file| **file < *start)..];
            below.partition_point(|file| file.starts_with(&start)) == own
        };
        let above =
            || path::ancestors(&first.path).filter(|folder| path::is_within(&last.path, folder));
        match above().take_while(is_its_own).last() {
            Some(folder) => (folder, ""),
            None => (above().next().unwrap_or_default(), first.path.as_str()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use serde_json::json;

    use super::{Batch, Kept, pack};
    use crate::finding::Finding;
    use crate::rule::{Definition, RuleSet, SweepSettings};
    use crate::scan::Snippets;

    /// Each x in `files` is a finding. Those that end in `!` are a lot of their own.
    fn packed(
        files: &str,
        kept: &str,
        verified: &str,
        show: fn(&Batch<'_>, &[&str]) -> String,
    ) -> String {
        let rule = Definition::new("r", "text", json!({"regex": "x"})).compile(&[]).ok().unwrap();
        let caps = SweepSettings { max_findings: 3, max_files: 2, ..SweepSettings::default() };
        let snippets = Snippets::new(files.split(' ').filter_map(|file| file.split_once('=')));
        let findings = snippets.findings(&RuleSet::default(), &rule);
        let findings: Vec<_> = findings.iter().collect();
        let files = kept.split(' ').map(Into::into).collect();
        let kept = Kept { id: "open".to_owned(), rule: "r".to_owned(), files };
        let is_verified =
            |finding: &&&Finding| verified.split(' ').any(|path| *path == *finding.path);
        let tried: Vec<_> = findings.iter().filter(is_verified).collect();
        let verified: HashMap<_, _> =
            tried.iter().map(|finding| (finding.fingerprint.clone(), (0, tried.len()))).collect();
        let mut all: Vec<_> = findings.iter().map(|finding| finding.path.as_str()).collect();
        all.dedup();
        let batches = pack(&findings, &[&kept], &verified, |path| path.ends_with('!'), &caps);
        batches.iter().map(|batch| show(batch, &all)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn batches_are_filled_around_those_that_exist() {
        for (files, kept, verified, expected) in [
            ("", "", "", ""),
            ("a/1=x b/2=x c/3=x", "", "", "a/1+b/2 c/3"),
            ("1=xx 2=xx 3=x", "", "", "1+1 2+2+3"),
            ("1=xxxx 2=x", "", "", "1+1+1+1 2"),
            ("1=x 2!=x 3=x", "", "", "1+3 2!"),
            ("1=x 2=x 3=x", "2", "", "open2 1+3"),
            ("1=xx 2!=x 3=x", "1 2! 3 gone", "", "open1+1+2!+3"),
            ("1=x 2=x 3=x 4=x", "", "2 3", "2+3 1+4"),
            ("1=x 2=x 3=x 4=x", "3", "2 3", "open3 1+2 4"),
            ("1=x 2=x 3=x", "", "1 2 3", "1+2 3"),
            ("1=x 2!=x", "", "1 2!", "1 2!"),
        ] {
            let show = |batch: &Batch<'_>, _: &[&str]| {
                let paths: Vec<_> =
                    batch.findings.iter().map(|found| found.path.as_str()).collect();
                batch.id.unwrap_or_default().to_owned() + &paths.join("+")
            };
            assert_eq!(packed(files, kept, verified, show), expected, "{files}");
        }
    }

    #[test]
    fn a_batch_is_named_after_the_highest_folder_that_is_its_own() {
        for (files, expected) in [
            ("a/1=x b/2=xx", ":"),
            ("a/b/1=xx c/2=xx", "a: c:"),
            ("a/1=x a/2=x a/3=x", "a:a/1 a:a/3"),
            ("a/1=x b/2=x c/3=x", ":a/1 c:"),
            ("a-b/1=xx a/1=xx é/ü/2=xx", "a-b: a: é:"),
        ] {
            let show = |batch: &Batch<'_>, all: &[&str]| {
                let (folder, part) = batch.place(all);
                format!("{folder}:{part}")
            };
            assert_eq!(packed(files, "", "", show), expected, "{files}");
        }
    }
}
