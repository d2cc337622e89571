//! What earlier nights did. A fresh clone remembers nothing, so it is kept in comments on the forge.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::finding::{Finding, TextHash};
use crate::forge::{Forge, ForgeError, FoundIssue, MEMORY_OPENER as OPENER, Thread};
use crate::source::{short_hash, words};
use crate::sweep::batch::Kept;
use crate::sweep::branches::BRANCH_PREFIX;
use crate::sweep::{Candidate, Trace, Verification};
use crate::tree::Tree;

const FORMAT_VERSION: u64 = 1;
const CLOSER: &str = " -->";
const FINGERPRINT_LEN: usize = 12;
pub(super) const DIGEST_LEN: usize = 10;
/// A body holds 65,536 characters.
const MAX_FINGERPRINTS: usize = 1000;
const MAX_REMEMBERED_TRACES: usize = 40;
const MAX_TRACE_BYTES: usize = 1200;
/// A bot that closes every pull request must not get a new one each night.
const MAX_LAPSES: usize = 3;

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
    /// Only of a patch that is formatted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) repair_hash: Option<String>,
    /// What its text says of verification, unless that passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) verdict: Option<Verification>,
    pub(super) findings: Vec<String>,
    /// For each finding, what outlasts a move of its file and a new id for its rule.
    pub(super) marks: Vec<String>,
    /// A title that differs from the one with this hash is a person's.
    pub(super) title_hash: String,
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
            repair_hash: candidate.repair_hash.clone().filter(|_| candidate.formatted),
            verdict: Some(candidate.verification).filter(|own| *own != Verification::Passed),
            findings: candidate
                .findings
                .iter()
                .take(MAX_FINGERPRINTS)
                .map(|finding| short(finding).to_owned())
                .collect(),
            marks: candidate
                .findings
                .iter()
                .take(MAX_FINGERPRINTS)
                .map(|finding| digest(&finding.path) + &portable_mark(finding))
                .collect(),
            title_hash: digest(&super::pages::plain(&candidate.title)),
            is_ready: candidate.is_ready(),
            is_withdrawn: false,
        }
    }

    /// Whether this is an agent's patch for `task`, which still has all of its findings.
    pub(super) fn is_work_on(&self, task: &Candidate) -> bool {
        let stands = |own: &String| task.findings.iter().flat_map(shorts).any(|it| it == own);
        self.id == task.id
            && self.rule_version == task.rule_version
            && self.findings.iter().all(stands)
    }

    /// Whether this is the repair of `candidate`, with the formatter's edits that this run lacks.
    pub(super) fn is_formatted_twin_of(&self, candidate: &Candidate) -> bool {
        candidate.awaits_format()
            && candidate.verification != Verification::Failed
            && self.repair_hash == candidate.repair_hash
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
    /// Nothing masks or cuts a memory on its way out, so its free text is made fit here.
    pub(super) fn new(root: &str, all: &[Trace], forge: &Forge) -> Self {
        let tidy = |text: &str| words::one_line(&forge.mask(text), 120);
        let mut traces: Vec<Trace> = Vec::new();
        for trace in all.iter().filter(|trace| !trace.at.is_empty()) {
            // Two failures of one patch say all that more would.
            if traces.len() < MAX_REMEMBERED_TRACES
                && traces.iter().filter(|kept| kept.patch_hash == trace.patch_hash).count() < 2
            {
                let short = Trace {
                    output: String::new(),
                    reason: tidy(&trace.reason),
                    stage: tidy(&trace.stage),
                    strategy: tidy(&trace.strategy),
                    ..trace.clone()
                };
                traces.extend(Some(short).filter(|short| marker(short).len() <= MAX_TRACE_BYTES));
            }
        }
        Self { v: FORMAT_VERSION, dashboard: Some(root.to_owned()), traces }
    }
}

pub(super) struct Memory {
    /// The root, and the base branch unless it is the default one.
    pub(super) scope: String,
    /// Oldest first.
    pub(super) pulls: Vec<(Thread, Proposal)>,
    /// The numbers of those that a bot closed, which is no rejection.
    lapsed: HashSet<u64>,
    pub(super) dashboard: FoundIssue,
    pub(super) traces: Vec<Trace>,
    /// Each finding with the version of the rule under which it was turned down.
    /// The third part is the hash of its path, or empty if that path is gone.
    rejected: HashSet<(String, String, String)>,
}

impl Memory {
    pub(super) fn recall(forge: &Forge, root: &str, tree: &Tree) -> Result<Self, ForgeError> {
        let proposal = |pull: Thread| {
            Some((
                read::<Proposal>(&pull.body)
                    .filter(|proposal| proposal.root == root && !proposal.id.is_empty())?,
                pull,
            ))
        };
        let pulls = forge.pulls_with_memory(BRANCH_PREFIX)?.into_iter();
        let pulls: Vec<_> = pulls.filter_map(proposal).map(|(a, b)| (b, a)).collect();
        if let Some((pull, _)) = pulls.iter().find(|(_, proposal)| proposal.v > FORMAT_VERSION) {
            return Err(ForgeError::Failed(format!(
                "pull request {} was made by a later goldsweep",
                pull.number
            )));
        }
        let state = |issue: &Thread| {
            read::<DashboardState>(&issue.body)
                .filter(|state| state.dashboard.as_deref() == Some(root))
        };
        let mut lapsed = HashSet::new();
        for (pull, _) in pulls.iter().filter(|(pull, proposal)| is_dropped(pull, proposal)) {
            lapsed.extend(forge.was_closed_by_bot(pull)?.then_some(pull.number));
        }
        let author = pulls.last().and_then(|(pull, _)| pull.author.as_deref());
        let dashboard = forge.find_issue(author, |issue| state(issue).is_some())?;
        let traces = match &dashboard {
            FoundIssue::Some(issue) => state(issue).unwrap_or_default().traces,
            FoundIssue::None | FoundIssue::SwitchedOff => Vec::new(),
        };
        let scope = root.to_owned();
        let mut memory = Self { scope, pulls, lapsed, dashboard, traces, rejected: HashSet::new() };
        let paths: HashSet<_> = tree.entries().iter().map(|entry| digest(&entry.path)).collect();
        let marks = memory.rejections().flat_map(|(_, proposal)| {
            proposal.marks.iter().map(move |mark| (mark, &proposal.rule_version))
        });
        let rejected = marks.filter_map(|(mark, version)| {
            let (path, rest) = mark.split_at_checked(DIGEST_LEN)?;
            Some((rest.to_owned(), version.clone(), paths.get(path).cloned().unwrap_or_default()))
        });
        memory.rejected = rejected.collect();
        Ok(memory)
    }

    pub(super) fn rejections(&self) -> impl Iterator<Item = &(Thread, Proposal)> {
        self.pulls
            .iter()
            .filter(|(pull, proposal)| is_dropped(pull, proposal) && !self.has_lapsed(pull))
    }

    pub(super) fn has_lapsed(&self, pull: &Thread) -> bool {
        self.lapsed.contains(&pull.number)
    }

    /// Whether bots have closed this very patch so often that one more try is noise.
    pub(super) fn keeps_lapsing(&self, candidate: &Candidate) -> bool {
        let is_same = |(pull, proposal): &&(Thread, Proposal)| {
            self.has_lapsed(pull) && Some(&proposal.patch_hash) == candidate.patch_hash.as_ref()
        };
        self.lapsed.len() >= MAX_LAPSES && self.pulls.iter().filter(is_same).count() >= MAX_LAPSES
    }

    pub(super) fn has_rejected(&self, rule_version: String, finding: &Finding) -> bool {
        finding.text_hashes().any(|hash| {
            let key = |path| (mark_of(finding, hash), rule_version.clone(), path);
            [digest(&finding.path), String::new()]
                .into_iter()
                .any(|path| self.rejected.contains(&key(path)))
        })
    }

    /// The files of each open pull request, oldest first. `suffix` is taken off its id.
    pub(super) fn kept(&self, tree: &Tree, suffix: &str) -> Vec<Kept> {
        let paths = tree.entries().iter().map(|entry| (digest(&entry.path), &entry.path));
        let paths: std::collections::HashMap<_, _> = paths.collect();
        let path = |mark: &String| Some((*paths.get(mark.get(..DIGEST_LEN)?)?).clone());
        let open = self.pulls.iter().filter(|(pull, _)| pull.is_open);
        open.map(|(_, Proposal { id, category, marks, .. })| Kept {
            id: id.strip_suffix(suffix).unwrap_or(id).to_owned(),
            rule: category.clone(),
            files: marks.iter().filter_map(path).collect(),
        })
        .collect()
    }
}

/// Whether someone other than goldsweep closed it unmerged.
fn is_dropped(pull: &Thread, proposal: &Proposal) -> bool {
    !pull.is_open && !pull.is_merged && !proposal.is_withdrawn
}

pub(super) fn digest(text: &str) -> String {
    short_hash(text, DIGEST_LEN)
}

pub(super) fn portable_mark(finding: &Finding) -> String {
    mark_of(finding, finding.text_hash)
}

fn mark_of(finding: &Finding, hash: TextHash) -> String {
    digest(&format!("{} {}", crate::source::path::file_name(&finding.path), hash.0))
}

/// Each form of [`short`] under which it may have been stored.
pub(super) fn shorts(finding: &Finding) -> impl Iterator<Item = &str> {
    finding.fingerprints().filter_map(|fingerprint| fingerprint.get(..FINGERPRINT_LEN))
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
    format!(
        "{}\n\n{}",
        body.rsplit_once(OPENER).map_or(body, |(text, _)| text).trim_end(),
        marker(state)
    )
}

pub(super) fn read<T: DeserializeOwned>(body: &str) -> Option<T> {
    serde_json::from_str(body.rsplit_once(OPENER)?.1.split_once(CLOSER)?.0).ok()
}

#[cfg(test)]
mod tests {
    use super::{Proposal, read, with_marker};

    fn with_id(id: &str) -> Proposal {
        Proposal { id: id.to_owned(), ..Proposal::default() }
    }

    #[test]
    fn only_the_last_whole_marker_of_a_body_counts() {
        for (body, id) in [
            (r#"Text <!-- goldsweep {"v":1,"id":"a"} -->"#, Some("a")),
            (r#"<!-- goldsweep {"id":"a"} --> <!-- goldsweep {"id":"b"} --> Thanks"#, Some("b")),
            (r#"<!-- goldsweep {"id":"a","of_a_later_version":1} -->"#, Some("a")),
            (r#"<!-- goldsweep {"id":"a"}"#, None),
            ("<!-- goldsweep no JSON -->", None),
            ("", None),
        ] {
            assert_eq!(read::<Proposal>(body).map(|proposal| proposal.id).as_deref(), id, "{body}");
        }
    }

    #[test]
    fn a_marker_takes_the_place_of_the_old_one_and_stays_inert() {
        for id in ["plain", "a --> b", "<!-- goldsweep {} -->", "@someone #1"] {
            let body = with_marker(&with_marker("Text", &with_id("old")), &with_id(id));
            assert!(read::<Proposal>(&body) == Some(with_id(id)), "{body}");
            assert_eq!(
                ["<!--", "-->", "@", "#"].map(|sign| body.matches(sign).count()),
                [1, 1, 0, 0]
            );
            assert!(body.starts_with("Text\n\n<!-- goldsweep {"), "{body}");
        }
    }
}
