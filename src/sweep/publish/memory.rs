//! What earlier nights did. A fresh clone remembers nothing, so it is kept in comments on the forge.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::forge::{Forge, ForgeError, Thread};
use crate::sweep::{Candidate, Trace};

const FORMAT_VERSION: u64 = 1;
const OPENER: &str = "<!-- goldsweep ";
const CLOSER: &str = " -->";
const FINGERPRINT_LEN: usize = 12;
/// A body holds 65,536 characters.
const MAX_FINGERPRINTS: usize = 3000;

/// What a pull request proposes.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Proposal {
    pub(super) v: u64,
    pub(super) root: String,
    pub(super) id: String,
    pub(super) category: String,
    pub(super) rule_version: String,
    pub(super) patch_hash: String,
    pub(super) findings: Vec<String>,
    pub(super) is_ready: bool,
    /// goldsweep closed it, which is no rejection.
    pub(super) is_withdrawn: bool,
}

impl Proposal {
    pub(super) fn of(candidate: &Candidate, root: &str) -> Self {
        Self {
            v: FORMAT_VERSION,
            root: root.to_owned(),
            id: candidate.id.clone(),
            category: candidate.category.clone(),
            rule_version: candidate.rule_version.clone(),
            patch_hash: candidate.patch_hash.clone().unwrap_or_default(),
            findings: candidate
                .findings
                .iter()
                .take(MAX_FINGERPRINTS)
                .map(|it| short(it).to_owned())
                .collect(),
            is_ready: candidate.is_ready(),
            is_withdrawn: false,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct DashboardState {
    v: u64,
    /// The root that it reports on.
    dashboard: Option<String>,
    traces: Vec<Trace>,
}

impl DashboardState {
    pub(super) fn new(root: &str, traces: Vec<Trace>) -> Self {
        Self { v: FORMAT_VERSION, dashboard: Some(root.to_owned()), traces }
    }
}

pub(crate) struct Memory {
    /// Oldest first.
    pub(super) pulls: Vec<(Thread, Proposal)>,
    pub(super) dashboard: Option<Thread>,
    pub(crate) traces: Vec<Trace>,
    /// Each finding with the version of the rule under which it was turned down.
    rejected: HashSet<(String, String)>,
}

impl Memory {
    pub(crate) fn recall(forge: &Forge, root: &str) -> Result<Self, ForgeError> {
        let proposal = |pull: Thread| {
            Some((
                read::<Proposal>(&pull.body).filter(|it| it.root == root && !it.id.is_empty())?,
                pull,
            ))
        };
        let mut pulls: Vec<_> =
            forge.pulls()?.into_iter().filter_map(proposal).map(|(a, b)| (b, a)).collect();
        pulls.sort_by_key(|(pull, _)| pull.number);
        pulls.dedup_by_key(|(pull, _)| pull.number);
        if let Some((pull, _)) = pulls.iter().find(|(_, it)| it.v > FORMAT_VERSION) {
            return Err(ForgeError::Failed(format!(
                "pull request {} was made by a later goldsweep",
                pull.number
            )));
        }
        let state = |issue: &Thread| {
            read::<DashboardState>(&issue.body).filter(|it| it.dashboard.as_deref() == Some(root))
        };
        let dashboard = match forge.find_issue(|issue| state(issue).is_some()) {
            // Issues are switched off.
            Err(ForgeError::Refused { status: 404 | 410, .. }) => None,
            found => found?,
        };
        let traces = dashboard.as_ref().and_then(state).unwrap_or_default().traces;
        let mut memory = Self { pulls, dashboard, traces, rejected: HashSet::new() };
        let findings = memory
            .rejections()
            .flat_map(|(_, it)| it.findings.iter().map(|id| (id.clone(), it.rule_version.clone())));
        memory.rejected = findings.collect();
        Ok(memory)
    }

    pub(super) fn rejections(&self) -> impl Iterator<Item = &(Thread, Proposal)> {
        self.pulls.iter().filter(|(pull, it)| !pull.is_open && !pull.is_merged && !it.is_withdrawn)
    }

    pub(crate) fn has_rejected(&self, rule_version: String, finding: &Finding) -> bool {
        self.rejected.contains(&(short(finding).to_owned(), rule_version))
    }
}

pub(super) fn short(finding: &Finding) -> &str {
    finding.fingerprint.get(..FINGERPRINT_LEN).unwrap_or_default()
}

/// The comment that ends a body. Its JSON can neither close it nor mention anyone.
pub(super) fn marker(state: &impl Serialize) -> String {
    let json = serde_json::to_string(state).unwrap_or_default();
    let escape = |text: String, c: char| text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    format!("{OPENER}{}{CLOSER}", ['<', '>', '@', '#'].into_iter().fold(json, escape))
}

/// `body` with `state` in its comment.
pub(super) fn with_marker(body: &str, state: &impl Serialize) -> String {
    format!("{}\n\n{}", body.rsplit_once(OPENER).map_or(body, |it| it.0).trim_end(), marker(state))
}

pub(super) fn read<T: DeserializeOwned>(body: &str) -> Option<T> {
    serde_json::from_str(body.rsplit_once(OPENER)?.1.split_once(CLOSER)?.0).ok()
}
