//! One proposal of a sweep, as `candidates.json` holds it.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::claim::Claim;
use super::standing::Standing;
use crate::finding::{Finding, Severity};
use crate::repair::{self, Rewrite};
use crate::rule::Rule;
use crate::source::{RelPath, short_hash, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Risk {
    /// Every repair is one that its rule calls safe.
    Low,
    Medium,
    /// It needs judgment.
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verification {
    NotRun,
    Passed,
    Failed,
}

#[derive(Serialize)]
pub(crate) struct Candidate {
    pub(crate) id: String,
    pub(crate) title: String,
    /// `None` for the baseline's own candidate.
    pub(crate) rule: Option<String>,
    /// What a trace speaks of: the rule's id, or `baseline`.
    pub(crate) category: String,
    pub(crate) owner: Option<String>,
    pub(crate) folder: String,
    pub(crate) risk_level: Risk,
    pub(crate) priority_score: f64,
    pub(crate) priority_reasons: Vec<String>,
    pub(crate) execution_plan: Plan,
    #[serde(serialize_with = "crate::report::json::write_findings")]
    pub(crate) findings: Vec<Finding>,
    /// The name of the patch's file.
    pub(crate) patch: Option<String>,
    /// Changes with the patch's lines, and not with their numbers.
    pub(crate) patch_hash: Option<String>,
    pub(crate) rule_version: String,
    pub(crate) proof: Vec<String>,
    pub(crate) unproved: Vec<String>,
    pub(crate) verification: Verification,
    pub(crate) trace_adjusted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) retirement: Option<Claim>,
    #[serde(skip)]
    pub(crate) files: BTreeMap<RelPath, Rewrite>,
    #[serde(skip)]
    pub(crate) patch_bytes: Vec<u8>,
    #[serde(skip)]
    pub(super) standing: Standing,
}

#[derive(Serialize)]
pub(crate) struct Plan {
    /// `apply-patch`, or `task` for a brief that a person or an agent carries out.
    pub(crate) action: &'static str,
    pub(crate) principle: String,
    pub(crate) rationale: Option<String>,
    pub(crate) guidance: Option<String>,
    pub(crate) places: Vec<String>,
    pub(crate) good_example: Option<String>,
    /// The command that exits with 0 once it is done.
    pub(crate) done_when: String,
}

const NOT_VERIFIED: &str = "No build or test was run.";

impl Candidate {
    /// A task, until [`Candidate::with_patch`] gives it more.
    pub(super) fn new(id: String, rule: &Rule, findings: Vec<Finding>) -> Self {
        let mut paths: Vec<_> = findings.iter().map(|finding| finding.path.as_str()).collect();
        paths.dedup();
        let location = match paths[..] {
            [only] => only.to_owned(),
            _ => {
                let mut folders = crate::source::path::ancestors(paths.first().unwrap_or(&""));
                let shared = folders.find(|folder| {
                    paths.iter().all(|path| crate::source::path::is_within(path, folder))
                });
                shared
                    .filter(|folder| !folder.is_empty())
                    .map_or(words::count(paths.len(), "file"), |folder| format!("{folder}/"))
            }
        };
        let arguments: Vec<_> = paths.iter().map(|path| shell_word(path)).collect();
        let good = rule
            .examples
            .iter()
            .filter(|example| !example.is_bad)
            .find_map(|example| example.input.files.first());
        let plan = Plan {
            action: "task",
            principle: rule.message.summary(),
            rationale: rule.rationale.clone(),
            guidance: rule.repair.guidance.clone(),
            places: findings
                .iter()
                .map(|finding| format!("{}:{}", finding.path, finding.location.start.line))
                .collect(),
            good_example: good.map(|(_, code)| code.clone()).filter(|code| !code.is_empty()),
            done_when: format!(
                "goldsweep check --no-baseline --fail-on note --select {} -- {}",
                rule.id,
                arguments.join(" ")
            ),
        };
        let title = format!(
            "Repair {} of {} in {location}",
            words::count(findings.len(), "finding"),
            rule.id
        );
        Self {
            rule: Some(rule.id.clone()),
            rule_version: rule.version(),
            findings,
            ..Self::blank(id, title, &rule.id, plan)
        }
    }

    pub(super) fn blank(id: String, title: String, category: &str, execution_plan: Plan) -> Self {
        Self {
            id,
            title,
            rule: None,
            category: category.to_owned(),
            owner: None,
            folder: String::new(),
            risk_level: Risk::High,
            priority_score: 0.0,
            priority_reasons: Vec::new(),
            execution_plan,
            findings: Vec::new(),
            patch: None,
            patch_hash: None,
            rule_version: String::new(),
            proof: Vec::new(),
            unproved: Vec::new(),
            verification: Verification::NotRun,
            trace_adjusted: false,
            retirement: None,
            files: BTreeMap::new(),
            patch_bytes: Vec::new(),
            standing: Standing::default(),
        }
    }

    pub(super) fn with_patch(
        mut self,
        files: BTreeMap<RelPath, Rewrite>,
        prefix: &str,
        risk: Risk,
    ) -> Self {
        self.patch_bytes = repair::patch(&files, prefix);

        let lines = self.patch_bytes.split_inclusive(|&byte| byte == b'\n');
        let lines: Vec<_> = lines.filter(|line| !line.starts_with(b"@@")).collect();
        self.patch_hash = Some(short_hash(lines.concat(), 16));
        self.execution_plan.action = "apply-patch";
        self.unproved.push(NOT_VERIFIED.to_owned());
        Self { patch: Some(format!("{}.patch", self.id)), files, risk_level: risk, ..self }
    }

    /// Records what the verify commands showed.
    pub(crate) fn verified(&mut self, verdict: Result<&[String], &str>) {
        self.unproved.retain(|line| line != NOT_VERIFIED);
        match verdict {
            Ok(commands) => {
                self.proof.extend(commands.iter().map(|command| {
                    format!("`{command}` passes with the patch, as it does without.")
                }))
            }
            Err(reason) => self.unproved.push(format!("Verification failed: {reason}.")),
        }
        self.verification =
            if verdict.is_ok() { Verification::Passed } else { Verification::Failed };
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.risk_level == Risk::Low && self.verification == Verification::Passed
    }

    /// Each failure in its category halves the score.
    pub(super) fn score(&mut self, failures: usize) {
        let gravest = self
            .findings
            .iter()
            .filter(|finding| !finding.trial)
            .map(|finding| finding.severity)
            .max();
        let count = self.findings.len();
        let terms = [
            match gravest {
                Some(Severity::Error) => (0.35, "errors".to_owned()),
                Some(Severity::Warning) => (0.2, "warnings".to_owned()),
                _ => (0.05, "nothing that fails a run".to_owned()),
            },
            match self.risk_level {
                Risk::Low => (0.4, "a safe repair".to_owned()),
                Risk::Medium => (0.25, "a repair that needs review".to_owned()),
                Risk::High => (0.0, "no mechanical repair".to_owned()),
            },
            (0.15 * count as f64 / (count as f64 + 5.0), words::count(count, "finding")),
            if self.verification == Verification::Passed {
                (0.1, "verified".to_owned())
            } else {
                (0.0, "not verified".to_owned())
            },
        ];
        self.priority_reasons =
            terms.iter().map(|(points, why)| format!("+{points:.2} {why}")).collect();
        let score =
            self.standing.adjust(terms.iter().map(|term| term.0).sum(), &mut self.priority_reasons);
        let score = score * 0.5_f64.powi(failures.min(8) as i32);
        self.priority_score = (score * 1000.0).round() / 1000.0;
        self.trace_adjusted = failures > 0;
        self.priority_reasons.extend(self.trace_adjusted.then(|| {
            format!("halved for each of {} in its category", words::count(failures, "failure"))
        }));
    }
}

fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
