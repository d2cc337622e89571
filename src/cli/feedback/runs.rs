//! `goldsweep feedback cost`, `run` and `retro`.

use jiff::Timestamp;

use super::text;
use crate::ledger::Event;

/// Record what one phase of a run took
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  goldsweep feedback cost --run pull/212 --role engineer --rounds 2 --tokens 84000"
)]
pub(super) struct CostArgs {
    /// The task, session or pull request
    #[arg(long, value_name = "NAME", env = "GOLDSWEEP_RUN", value_parser = text)]
    run: String,

    /// The agent or role that did the work
    #[arg(long, value_name = "NAME", value_parser = text)]
    role: String,

    /// The phase's number in its run
    #[arg(long, value_name = "N")]
    phase: Option<u64>,

    /// How often the work was sent back
    #[arg(long, value_name = "N", default_value_t = 0)]
    rounds: u64,

    /// The tokens that it used
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
}

impl CostArgs {
    pub(super) fn event(&self, at: Timestamp) -> Event {
        let event = Event::new("cost", at).with("run", &*self.run).with("phase", self.phase);
        event.with("role", &*self.role).with("rounds", self.rounds).with("tokens", self.tokens)
    }
}

/// Record that a run has ended. Changes are judged by the runs before and after them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback run pull/212 --outcome merged")]
pub(super) struct RunArgs {
    /// The task, session or pull request
    #[arg(value_name = "NAME", env = "GOLDSWEEP_RUN", value_parser = text)]
    run: String,

    /// The kind of work, such as `bug-fix`
    #[arg(long, value_name = "NAME")]
    flow: Option<String>,

    /// How it ended
    #[arg(long, value_name = "TEXT", default_value = "done")]
    outcome: String,
}

impl RunArgs {
    pub(super) fn event(&self, at: Timestamp) -> Event {
        let event = Event::new("run", at).with("run", &*self.run);
        event.with("flow", self.flow.clone()).with("outcome", &*self.outcome)
    }
}

/// Record a retrospective. `coach` then counts recent events from this point
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep feedback retro --note 'One rule added'")]
pub(super) struct RetroArgs {
    /// What came of it
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl RetroArgs {
    pub(super) fn event(&self, at: Timestamp) -> Event {
        Event::new("retro", at).with("note", self.note.clone())
    }
}
