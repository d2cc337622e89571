//! One proposal of a sweep, as `candidates.json` holds it.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::claim::Claim;
use super::patcher::{Files, Patcher};
use super::priority::{Factors, Risk, Standing};
use crate::finding::Finding;

use crate::rule::Rule;
use crate::source::words::shell_word;
use crate::source::{RelPath, path, short_hash, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verification {
    NotRun,
    Passed,
    Failed,
}

#[derive(Clone, Copy, Default, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Action {
    /// A brief that a person or an agent carries out.
    #[default]
    Task,
    ApplyPatch,
}

/// Who wrote a patch that is not goldsweep's own.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Author {
    Agent,
}

/// Ends the id of a task, also once an agent has given it a patch.
pub(super) const TASK_SUFFIX: &str = "-task";

/// Something that a candidate's proof leaves open.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Caveat {
    NotVerified,
    VerificationFailed(String),
    RepairRefused(String),
    NoGrammar(RelPath),
    NotSafe,
    NotAlone,
    NotFormatted,
    /// The formatter fails on some of its files, also without the patch.
    FormatterDeclines(String),
    BeyondLayout(String),
    PatchRefused(String),
    PackedOtherwise,
    NotUnderstood,
    WorkRefused(String),
    /// In the words of the check that raised it.
    Stated(String),
}

impl fmt::Display for Caveat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotVerified => out.write_str("No build or test was run."),
            Self::VerificationFailed(reason) => write!(out, "Verification failed: {reason}."),
            Self::RepairRefused(reason) => write!(out, "The rule's repair was refused: {reason}."),
            Self::NoGrammar(path) => {
                write!(out, "No grammar reads {path}, so its syntax was not checked.")
            }
            Self::NotSafe => out.write_str(
                "The rule does not call this repair safe, so it may change the meaning.",
            ),
            Self::NotAlone => out.write_str(
"Rules that span files saw this patch only together with the rule's other patches."),
Self::NotFormatted => out.write_str("The formatter's edits are not in this patch."),
Self::FormatterDeclines(reason) => write!(out, "Some files are not formatted: even without the patch, {reason}."),
Self::BeyondLayout(why) => write!(out, "Publishing will leave the formatter's edits out: {why}."),
Self::PatchRefused(why) => write!(out, "The verifying run's patch was refused: {why}."),
Self::PackedOtherwise => out.write_str(
"The verifying run had no patch of just these findings. The next one will, if its clone has this branch."),
Self::NotUnderstood => out.write_str("No check shows that the patch does what the rule means, or keeps the code's behaviour."),
Self::WorkRefused(why) => write!(out, "The agent's work was refused: {why}."),
Self::Stated(text) => out.write_str(text),
        }
    }
}

impl Serialize for Caveat {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) author: Option<Author>,
    /// Stands for a task's findings and the agent's line, where there is an agent.
    #[serde(skip)]
    pub(super) task_hash: Option<String>,
    /// Changes with the patch's lines, and not with their numbers.
    pub(crate) patch_hash: Option<String>,
    /// Stands for the repair and the formatter's line, where there is a formatter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repair_hash: Option<String>,
    /// The formatter has run on the patch.
    pub(crate) formatted: bool,
    pub(crate) rule_version: String,
    pub(crate) proof: Vec<String>,
    pub(crate) unproved: Vec<Caveat>,
    pub(crate) verification: Verification,
    pub(crate) trace_adjusted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) retirement: Option<Claim>,
    #[serde(skip)]
    pub(crate) files: Files,
    /// The end of what a failed command printed.
    #[serde(skip)]
    pub(crate) output: String,
    /// Its files are those of an open pull request.
    #[serde(skip)]
    pub(super) is_kept: bool,
    #[serde(skip)]
    pub(crate) patch_bytes: Vec<u8>,
    #[serde(skip)]
    pub(super) standing: Standing,
}

#[derive(Default, Serialize)]
pub(crate) struct Plan {
    pub(crate) action: Action,
    pub(crate) principle: String,
    pub(crate) rationale: Option<String>,
    pub(crate) guidance: Option<String>,
    pub(crate) places: Vec<String>,
    pub(crate) good_example: Option<String>,
    /// The command that exits with 0 once it is done.
    pub(crate) done_when: String,
}

impl Candidate {
    /// A task, until [`Candidate::with_patch`] gives it more.
    pub(super) fn new(id: String, rule: &Rule, findings: Vec<Finding>) -> Self {
        let mut paths: Vec<_> = findings.iter().map(|finding| finding.path.as_str()).collect();
        paths.dedup();
        let location = describe(&paths);
        let arguments: Vec<_> = paths.iter().map(|path| shell_word(path)).collect();
        let good = rule
            .examples
            .iter()
            .filter(|example| !example.is_bad)
            .find_map(|example| example.input.files.first());
        let plan = Plan {
            action: Action::Task,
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
            author: None,
            task_hash: None,
            patch_hash: None,
            repair_hash: None,
            formatted: false,
            rule_version: String::new(),
            proof: Vec::new(),
            unproved: Vec::new(),
            verification: Verification::NotRun,
            trace_adjusted: false,
            retirement: None,
            files: Files::new(),
            output: String::new(),
            is_kept: false,
            patch_bytes: Vec::new(),
            standing: Standing::default(),
        }
    }

    pub(super) fn with_patch(mut self, files: Files, patcher: &Patcher<'_>, risk: Risk) -> Self {
        self.set_files(files, patcher);
        self.execution_plan.action = Action::ApplyPatch;
        self.unproved.push(Caveat::NotVerified);
        Self { patch: Some(format!("{}.patch", self.id)), risk_level: risk, ..self }
    }

    /// Makes a task a patch, which an agent wrote and which has been proved.
    pub(super) fn take_work(&mut self, files: Files, patcher: &Patcher<'_>) {
        self.set_files(files, patcher);
        (self.patch, self.author) = (Some(format!("{}.patch", self.id)), Some(Author::Agent));
        self.execution_plan.action = Action::ApplyPatch;
        self.proof = Vec::from(
            [
                "The findings are gone, and no rule has a new one.",
                "It edits only the flagged code, what uses that, and what that needs.",
                "It adds no allow, directive or syntax error, and takes no file or test away.",
            ]
            .map(str::to_owned),
        );
        self.unproved = vec![Caveat::NotUnderstood, Caveat::NotVerified];
    }

    fn set_files(&mut self, files: Files, patcher: &Patcher<'_>) {
        self.patch_bytes = patcher.patch(&files);
        let lines = self.patch_bytes.split_inclusive(|&byte| byte == b'\n');
        let lines: Vec<_> = lines.filter(|line| !line.starts_with(b"@@")).collect();
        self.patch_hash = Some(short_hash(lines.concat(), 16));
        self.files = files;
    }

    /// Whether its patch is a rule's repair, and not the upkeep of goldsweep's own files.
    pub(super) fn is_repair(&self) -> bool {
        self.patch.is_some() && self.rule.as_ref() == Some(&self.category)
    }

    pub(super) fn await_format(&mut self, line: &str) {
        let hash = self.patch_hash.as_deref().unwrap_or_default();
        self.repair_hash = Some(short_hash(format!("{hash}{line}"), 16));
        self.unproved.push(Caveat::NotFormatted);
    }

    pub(crate) fn awaits_format(&self) -> bool {
        self.repair_hash.is_some() && !self.formatted
    }

    /// Takes its files as the formatter left them.
    pub(super) fn formatted(&mut self, files: Files, patcher: &Patcher<'_>) {
        self.unproved.retain(|caveat| *caveat != Caveat::NotFormatted);
        self.set_files(files, patcher);
        self.formatted = true;
    }

    /// The hash that a trace names, which is known before the formatter has run.
    pub(super) fn traced_hash(&self) -> &str {
        let hashes = [&self.task_hash, &self.repair_hash, &self.patch_hash];
        hashes.into_iter().find_map(Option::as_deref).unwrap_or_default()
    }

    pub(super) fn passed(&mut self, commands: &[String]) {
        self.unproved.retain(|caveat| *caveat != Caveat::NotVerified);
        let proof = |command| format!("`{command}` passes with the patch, as it does without.");
        self.proof.extend(commands.iter().map(proof));
        self.verification = Verification::Passed;
    }

    pub(super) fn failed(&mut self, reason: &str, output: &str) {
        self.unproved.retain(|caveat| *caveat != Caveat::NotVerified);
        self.unproved.push(Caveat::VerificationFailed(words::one_line(reason, 600)));
        output.clone_into(&mut self.output);
        self.verification = Verification::Failed;
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.risk_level == Risk::Low
            && self.verification == Verification::Passed
            && !self.awaits_format()
            && !self.unproved.contains(&Caveat::NotAlone)
    }

    /// `failures` are those in its category.
    pub(super) fn score(&mut self, failures: usize) {
        let counted = self.findings.iter().filter(|finding| !finding.trial);
        let factors = Factors {
            gravest: counted.map(|finding| finding.severity).max(),
            risk: self.risk_level,
            findings: self.findings.len(),
            is_verified: self.verification == Verification::Passed,
            standing: &self.standing,
            failures,
        };
        (self.priority_score, self.priority_reasons) = factors.score();
        self.trace_adjusted = failures > 0;
    }
}

/// The only file, else the folder that holds them all, else their number.
fn describe(files: &[&str]) -> String {
    let holds_all = |folder: &&str| files.iter().all(|file| path::is_within(file, folder));
    match (files, files.first().and_then(|first| path::ancestors(first).find(holds_all))) {
        ([only], _) => (*only).to_owned(),
        (_, None | Some("")) => words::count(files.len(), "file"),
        (_, Some(folder)) => format!("{folder}/"),
    }
}

/// A rule's id as part of a candidate's id, and so of a branch's name.
pub(super) fn id_part(rule: &str) -> String {
    rule.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
}

/// How the ids of a rule's own candidates start.
pub(super) fn rule_part(rule: &str) -> String {
    id_part(rule).trim_start_matches('-').to_owned()
}

#[cfg(test)]
mod tests {
    use super::{describe, id_part, shell_word};

    #[test]
    fn a_title_names_the_narrowest_place() {
        for (files, expected) in [
            (&["src/a.ts"][..], "src/a.ts"),
            (&["src/x/a.ts", "src/x/b.ts"], "src/x/"),
            (&["src/x/a.ts", "src/xy/b.ts"], "src/"),
            (&["src/a.ts", "lib/b.ts"], "2 files"),
        ] {
            assert_eq!(describe(files), expected);
        }
    }

    #[test]
    fn names_are_safe_in_a_branch_and_in_a_shell() {
        assert_eq!(id_part("team/no_é.x"), "team-no---x");
        assert_eq!(id_part(&"a".repeat(99)).len(), 60);
        for (path, word) in
            [("src/a.ts", "src/a.ts"), ("a b", "'a b'"), ("it's", r"'it'\''s'"), ("$(x)", "'$(x)'")]
        {
            assert_eq!(shell_word(path), word);
        }
    }
}
