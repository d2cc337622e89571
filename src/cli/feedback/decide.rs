//! `goldsweep feedback propose` and `decide`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::text;
use crate::cli::ledger::read_ledger;
use crate::learn::feedback::{self, Recorder};
use crate::ledger::vocabulary::{DECISIONS, PROPOSAL_KINDS};
use crate::ledger::{self, Event, Status};
use crate::session::Failure;

/// Propose a change to rules or guidance, or record one that was made. Prints its id
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    goldsweep feedback propose 'Say that refunds need a key' --kind concept --target payments --landed")]
pub(super) struct ProposeArgs {
    /// The change, in a sentence
    #[arg(value_name = "SUMMARY", value_parser = text)]
    summary: String,

    /// concept: shared guidance. tool: a rule or a test. project: local guidance. trial: lighter
    /// review or a cheaper model. removal: less guidance. restore: an undoing
    #[arg(long, value_parser = PROPOSAL_KINDS.to_vec())]
    kind: String,

    /// The rule, skill, path or role that it changes
    #[arg(long, value_name = "NAME", value_parser = text)]
    target: String,

    /// The events that call for it (repeatable, or separated by commas)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    evidence: Vec<String>,

    /// The role that it concerns
    #[arg(long, value_name = "NAME", required_if_eq_any = [("kind", "trial"), ("kind", "restore")])]
    role: Option<String>,

    /// What it makes unnecessary
    #[arg(long, value_name = "TEXT")]
    replaces: Option<String>,

    /// It has been made already: record it as accepted
    #[arg(long)]
    landed: bool,
}

impl ProposeArgs {
    pub(super) fn events(&self, recorder: &Recorder) -> Result<Vec<Event>, Failure> {
        feedback::check_ids(&read_ledger(&recorder.project)?, &self.evidence)?;
        let proposal = ledger::proposal(recorder.at, &self.kind, &self.target, &self.summary)
            .with("evidence", self.evidence.clone())
            .with("role", self.role.clone())
            .with("replaces", self.replaces.clone());
        Ok(if self.landed { ledger::landed_change(proposal, None) } else { vec![proposal] })
    }
}

/// Accept or reject a proposal; later, keep or revert the change
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  goldsweep feedback decide p-5d41402a rejected --note 'The type checker covers it'"
)]
pub(super) struct DecideArgs {
    /// The proposal's id, from `goldsweep coach` or `feedback propose`
    id: String,

    /// Accept a proposal when its change lands, since the comparison starts then
    #[arg(value_parser = PossibleValuesParser::new(DECISIONS).try_map(|name| name.parse::<Status>()))]
    decision: Status,

    /// The reason, which is shown if the matter comes up again
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl DecideArgs {
    pub(super) fn events(&self, recorder: &Recorder) -> Result<Vec<Event>, Failure> {
        let ledger = read_ledger(&recorder.project)?;
        recorder.decide(&ledger, &self.id, self.decision, self.note.as_deref())
    }
}
