//! How a check of the whole repository ends: how much was guidance, and what to run next.

use std::collections::BTreeMap;

use crate::finding::Severity;
use crate::guidance::AiLayer;
use crate::matcher::Matcher;
use crate::rule::{BASELINE_FILE, Status};
use crate::scan::Outcome;
use crate::session::Session;
use crate::source::words::{count, printable_line};

/// Up to this many errors are better repaired than accepted.
const FEW_ERRORS: usize = 20;

pub(crate) struct Overview {
    /// How many of the checked files are guidance for agents.
    pub(super) guidance_files: usize,
    /// A sentence that names one command.
    pub(super) next: Option<String>,
}

impl Overview {
    pub(crate) fn of(session: &Session, outcome: &Outcome) -> Self {
        let guidance_files = guidance_files(session);
        // What could not be checked comes first, and its problem says what to do.
        let next = (!outcome.is_incomplete()).then(|| {
            let (command, purpose) = next_command(session, outcome, guidance_files);
            printable_line(&format!("Next: run `goldsweep {command}` to {purpose}."))
        });
        Self { guidance_files, next }
    }
}

fn guidance_files(Session { set, tree, cache, .. }: &Session) -> usize {
    let rules = set.rules.iter().filter(|rule| rule.status != Status::Retired);
    let rules: Vec<_> = rules.filter(|rule| !matches!(rule.matcher, Matcher::Review(_))).collect();
    let settings = &set.settings;
    let layer = &AiLayer::outline(tree, cache, &settings.guidance, settings.limits.max_file_size);
    let entries = layer.documents.keys().filter_map(|path| tree.get(path));
    entries
        .filter(|entry| entry.is_file() && !settings.exclude.is_match(&entry.path))
        .filter(|entry| rules.iter().any(|rule| rule.covers(tree, entry, || layer)))
        .count()
}

/// The command, and what it is for.
fn next_command(session: &Session, outcome: &Outcome, guidance_files: usize) -> (String, String) {
    let (set, findings) = (&session.set, &outcome.findings);
    let has_own_rules = set.rules.iter().any(|rule| !rule.file.is_built_in);
    let safe = findings.iter().filter(|finding| finding.has_safe_repair()).count();
    let repairs = findings.iter().filter(|finding| finding.repair.is_some()).count();
    let accepted = outcome.summary.get("baselined").copied().unwrap_or(0);
    let mut errors: BTreeMap<&str, usize> = BTreeMap::new();
    for error in findings.iter().filter(|finding| finding.fails(Severity::Error)) {
        *errors.entry(&error.rule).or_default() += 1;
    }
    let step = |command: &str, purpose: &str| (command.to_owned(), purpose.to_owned());
    if safe > 0 {
        step("fix", &format!("apply {}", count(safe, "safe repair")))
    } else if set.settings.file.is_none() && !has_own_rules {
        step("init", "switch on rules for your code and set up the check in CI")
    } else if errors.values().sum::<usize>() > FEW_ERRORS && !session.project.has(BASELINE_FILE) {
        step("baseline", "accept today's findings, so that only new ones fail")
    } else if repairs > 0 {
        step("fix --review --diff", &format!("preview {}", count(repairs, "suggested repair")))
    } else if let Some((rule, _)) = errors.iter().max_by_key(|(_, errors)| **errors) {
        step(&format!("explain {rule}"), "read more about the rule with the most errors")
    } else if findings.len() + accepted > 0 {
        let all = count(findings.len() + accepted, "remaining finding");
        step("sweep", &format!("turn the {all} into small, ranked changes"))
    } else if has_own_rules {
        step("audit", "see whether your rules still work and are still needed")
    } else if guidance_files > 0 {
        step("audit", "find the bans in your agent guidance that nothing enforces")
    } else {
        step("new ID", "write a rule of your own")
    }
}
