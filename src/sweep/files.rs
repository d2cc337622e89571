//! The files that one run leaves for the next: `candidates.json`, patches and traces.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::candidate::Author;
use super::{Candidate, Sweep, Trace, Verification};
use crate::session::Failure;
use crate::source::{Source, secrets};
use crate::store::{self, Cache};
use crate::tree;

const MAX_PATCH_BYTES: u64 = 256 << 20;
const CANDIDATES_FILE: &str = "candidates.json";
const TRACES_FILE: &str = "traces.jsonl";

impl Sweep {
    /// The list goes last, so that it never names a patch that is not there.
    pub(crate) fn save(&self, folder: &Path) -> Result<(), Failure> {
        let list = folder.join(CANDIDATES_FILE);
        let earlier =
            read_text(&list).ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
        if !folder.exists() {
            // Inside a checkout, the next scan would otherwise read the patches.
            store::create(&folder.join(".gitignore"), b"*\n")?;
        }
        let mut written = std::collections::HashSet::new();
        for (name, bytes) in self
            .candidates
            .iter()
            .filter_map(|candidate| Some((candidate.patch.as_deref()?, &candidate.patch_bytes)))
        {
            store::write(&folder.join(name), bytes)?;
            written.insert(name);
        }
        let json = format!("{:#}\n", serde_json::json!(self));
        store::write(&list, secrets::mask_json(&json).as_bytes())?;
        let old_patches = earlier
            .iter()
            .filter_map(|list| list["candidates"].as_array())
            .flatten()
            .filter_map(|candidate| candidate["patch"].as_str());
        for name in old_patches.filter(|name| {
            !written.contains(name) && name.ends_with(".patch") && !name.contains(['/', '\\'])
        }) {
            store::remove(&folder.join(name));
        }
        Ok(())
    }
}

/// The `candidates.json` of a run that executed the repository's code, and so is not to be trusted.
pub(super) struct EarlierRun {
    pub(super) document: Value,
    pub(super) failures: Vec<Trace>,
    /// Its candidates that have a patch.
    pub(super) offers: Vec<Offer>,
    /// By fingerprint: the index of the offer that repairs it, and how many findings that has.
    pub(super) batches: HashMap<String, (usize, usize)>,
    folder: PathBuf,
}

#[derive(Deserialize)]
pub(super) struct Offer {
    patch: String,
    findings: Vec<Named>,
    pub(super) patch_hash: Option<String>,
    pub(super) verification: Verification,
    #[serde(default)]
    pub(super) formatted: bool,
    pub(super) author: Option<Author>,
}

#[derive(Deserialize)]
struct Named {
    fingerprint: String,
}

impl EarlierRun {
    fn new(folder: &Path, document: Value, failures: Vec<Trace>) -> Self {
        let candidates = document["candidates"].as_array().into_iter().flatten();
        let offers: Vec<_> = candidates.filter_map(|item| Offer::deserialize(item).ok()).collect();
        let mut batches = HashMap::new();
        for (index, Offer { findings, .. }) in offers.iter().enumerate() {
            let batch = (index, findings.len());
            batches.extend(findings.iter().map(|finding| (finding.fingerprint.clone(), batch)));
        }
        Self { document, failures, offers, batches, folder: folder.to_owned() }
    }

    /// The index of the offer that has just the findings of `candidate`.
    pub(super) fn twin(&self, candidate: &Candidate) -> Option<usize> {
        let mut batches =
            candidate.findings.iter().map(|found| self.batches.get(&found.fingerprint));
        let first @ &(index, size) = batches.next()??;
        (size == candidate.findings.len() && batches.all(|batch| batch == Some(first)))
            .then_some(index)
    }

    pub(super) fn patch_of(&self, offer: &Offer) -> Result<Vec<u8>, String> {
        let file = self.folder.join(&offer.patch);
        if Path::new(&offer.patch).file_name() != Some(offer.patch.as_ref()) || file.is_symlink() {
            return Err("it is no file of that run's folder".to_owned());
        }
        tree::read_file(&file, MAX_PATCH_BYTES)
            .map_err(|error| format!("it cannot be read: {error}"))
    }
}

pub(super) fn read_earlier_run(folder: &Path, head: &str) -> Result<EarlierRun, Failure> {
    let file = folder.join(CANDIDATES_FILE);
    let failed = |cause: &str| {
        Failure::new(
            format!("cannot use {}: {cause}", file.display()),
            "Make it with `goldsweep sweep --run-commands --out DIR` on this commit.",
        )
    };
    let document: Value =
        serde_json::from_str(&read_text(&file)?).map_err(|error| failed(&error.to_string()))?;
    match (document["version"].as_u64(), document["commit"].as_str()) {
        (Some(1), Some(commit)) if commit == head => {
            let failures = Option::<Vec<Trace>>::deserialize(&document["failures"])
                .map_err(|error| failed(&format!("its `failures` are damaged: {error}")))?;
            Ok(EarlierRun::new(folder, document, failures.unwrap_or_default()))
        }
        (Some(1), _) => Err(failed("it is for another commit")),
        _ => Err(failed("it is not of format version 1")),
    }
}

pub(super) fn read_traces(file: &Path) -> Result<Vec<Trace>, Failure> {
    Trace::read_all(&read_text(file)?).map_err(|cause| {
        Failure::new(
            format!("cannot use {}: {cause}", file.display()),
            "Write a trace like {\"category\": \"RULE\", \"reason\": \"…\"}.",
        )
    })
}

/// The failures of earlier runs on this machine. Like the cache, they may be lost.
pub(super) fn recall_traces(cache: &Cache) -> Vec<Trace> {
    cache.companion(TRACES_FILE).and_then(|file| read_traces(&file).ok()).unwrap_or_default()
}

pub(super) fn remember_traces(cache: &Cache, traces: &[Trace]) {
    let Some(file) = cache.companion(TRACES_FILE) else { return };
    let own = traces.iter().filter(|trace| !trace.at.is_empty());
    let lines: Vec<_> = own.filter_map(|trace| serde_json::to_string(trace).ok()).collect();
    let _ = store::write(&file, secrets::mask_json(&lines.join("\n")).as_bytes());
}

fn read_text(file: &Path) -> Result<String, Failure> {
    let failed = |cause: String| {
        Failure::new(format!("cannot read {}: {cause}", file.display()), "Check the path.")
    };
    let bytes = tree::read_file(file, 1 << 30).map_err(|error| failed(error.to_string()))?;
    Ok(Source::decode(bytes).ok_or_else(|| failed("it is not text".to_owned()))?.text().to_owned())
}
