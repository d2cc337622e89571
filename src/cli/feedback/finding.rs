//! `goldsweep feedback finding`, `false-alarm` and `resolve`.

use super::text;
use crate::cli::ledger::read_ledger;
use crate::cli::output;
use crate::learn::feedback::{NewFinding, Recorder, UnknownSkill};
use crate::ledger::Event;
use crate::ledger::vocabulary::{CATEGORIES, OUTCOMES, SEVERITIES};
use crate::session::Failure;
use crate::source::words;

/// Record a fault that a review, a user or an incident showed. Prints its id
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    goldsweep feedback finding 'Refunds are not idempotent' --found-by incident --severity high \\\n    \
    --path src/refund.ts --skill payments --category gap --run pull/212")]
pub(super) struct FindingArgs {
    /// What was wrong
    #[arg(value_name = "TEXT", value_parser = text)]
    finding: String,

    /// Who found it. `user`, `acceptance` and `incident` come after the checks, and make it an escape
    #[arg(long, value_name = "WHO", default_value = "review", value_parser = text)]
    found_by: String,

    /// How much it matters
    #[arg(long, default_value = "medium", value_parser = SEVERITIES.to_vec())]
    severity: String,

    /// The kind of fault
    #[arg(long, value_parser = CATEGORIES.to_vec())]
    category: Option<String>,

    /// Where it is
    #[arg(long, alias = "artifact", value_name = "PATH[:LINE]", value_parser = text)]
    path: Option<String>,

    /// Why it happened, or why it matters
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,

    /// The guidance that should have prevented it: a skill's name, or a file of the AI layer
    #[arg(long, value_name = "NAME", value_parser = text)]
    skill: Option<String>,

    /// The rule that should have caught it
    #[arg(long, value_name = "ID")]
    rule: Option<String>,

    /// The task, session or pull request that it came from
    #[arg(long, value_name = "NAME", env = "GOLDSWEEP_RUN")]
    run: Option<String>,

    /// The agent or role whose work it was
    #[arg(long, value_name = "NAME")]
    role: Option<String>,

    /// The model that did the work
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl FindingArgs {
    pub(super) fn event(&self, recorder: &Recorder) -> Result<Event, Failure> {
        let (event, unknown_skill) = recorder.finding(&NewFinding {
            text: &self.finding,
            found_by: &self.found_by,
            severity: &self.severity,
            category: self.category.as_deref(),
            location: self.path.as_deref(),
            why: self.why.as_deref(),
            skill: self.skill.as_deref(),
            rule: self.rule.as_deref(),
            run: self.run.as_deref(),
            role: self.role.as_deref(),
            model: self.model.as_deref(),
        })?;
        if let Some(UnknownSkill { name, closest }) = unknown_skill {
            let hint =
                closest.map(|closest| format!(" Did you mean `{closest}`?")).unwrap_or_default();
            output::note(&words::printable_line(&format!(
                "note: this repository has no guidance `{name}`, so its length is not recorded.{hint}"
            )));
        }
        Ok(event)
    }
}

/// Record that a rule flagged something that is right. The sweep then leaves that finding alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    goldsweep feedback false-alarm src/cli.ts:14 --why 'The CLI prints for people'")]
pub(super) struct FalseAlarmArgs {
    /// The finding: its place, or its fingerprint
    #[arg(value_name = "PATH[:LINE]|FINGERPRINT", value_parser = text)]
    finding: String,

    /// Why it is right as it is
    #[arg(long, value_name = "TEXT", value_parser = text)]
    why: String,

    /// The rule, where several flag that place
    #[arg(long, value_name = "ID")]
    rule: Option<String>,

    /// The task, session or pull request that met it
    #[arg(long, value_name = "NAME", env = "GOLDSWEEP_RUN")]
    run: Option<String>,
}

impl FalseAlarmArgs {
    pub(super) fn event(&self, recorder: &Recorder) -> Result<Event, Failure> {
        recorder.false_alarm(&self.finding, self.rule.as_deref(), &self.why, self.run.as_deref())
    }
}

/// Record what became of a finding
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback resolve f-3fa9c2d1e4b5 fixed")]
pub(super) struct ResolveArgs {
    /// The finding's id
    id: String,

    /// An overridden finding supports no proposal
    #[arg(value_parser = OUTCOMES.to_vec())]
    outcome: String,

    /// What a later reader should know
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl ResolveArgs {
    pub(super) fn event(&self, recorder: &Recorder) -> Result<Event, Failure> {
        let ledger = read_ledger(&recorder.project)?;
        recorder.resolve(&ledger, &self.id, &self.outcome, self.note.as_deref())
    }
}
