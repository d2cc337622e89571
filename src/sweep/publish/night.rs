//! What one night has left open, held back, and failed to do.

use super::pages::text;
use crate::forge::ForgeError;
use crate::git::GitError;
use crate::sweep::Candidate;

#[derive(Debug, thiserror::Error)]
pub(super) enum PublishError {
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Git(#[from] GitError),
    /// The forge would not open a pull request, and which right is missing.
    #[error("{0}")]
    NotPermitted(ForgeError, Held),
}

impl PublishError {
    /// Whether the next candidate may fare better.
    pub(super) fn concerns_one_candidate(&self) -> bool {
        matches!(self, Self::Git(_) | Self::Forge(ForgeError::Refused { status: 409 | 422, .. }))
    }

    /// GitHub says so only when the push comes, in the same words for each kind of token.
    pub(super) fn is_about_workflows(&self) -> bool {
        matches!(self, Self::Git(GitError::Failed { stderr, .. })
            if stderr.contains("refusing to allow") && stderr.contains("workflow"))
    }

    pub(super) fn help(&self) -> String {
        match self {
            Self::NotPermitted(_, why) => format!("Nothing was opened, since {why}."),
            _ => "The next run takes up what is left.".to_owned(),
        }
    }
}

/// Why a patch has no pull request.
#[derive(Clone, Copy, Debug, strum::Display)]
pub(super) enum Held {
    #[strum(to_string = "it was turned down")]
    TurnedDown,
    #[strum(to_string = "bots keep closing it, so it waits for a person to reopen it")]
    ClosedByBots,
    #[strum(to_string = "its branch has someone else's commit")]
    ForeignBranch,
    #[strum(to_string = "someone is working on its findings in another pull request")]
    Claimed,
    #[strum(to_string = "it waits for an open pull request to be merged or closed")]
    Waiting,
    #[strum(to_string = "it changes a workflow, which takes a token with the `workflows` \
        permission (a classic token: the `workflow` scope) in GOLDSWEEP_TOKEN")]
    NeedsWorkflowRights,
    #[strum(to_string = "the token may not open pull requests")]
    NeedsPullRights,
    #[strum(to_string = "the token may not open pull requests. A workflow's own needs \
        `pull-requests: write`, and the setting \"Allow GitHub Actions to create and approve pull \
        requests\" under Settings, Actions, General")]
    NeedsActionsSetting,
    #[strum(to_string = "it could not be opened; the run's log says why")]
    NotOpened,
}

#[derive(Default)]
pub(super) struct Night {
    /// The numbers of open pull requests, oldest first. Those that a dry run would open have none.
    pub(super) open: Vec<Option<u64>>,
    /// Lines of Markdown.
    pub(super) held: Vec<String>,
    pub(super) errors: Vec<PublishError>,
}

impl Night {
    pub(super) fn hold(&mut self, candidate: &Candidate, reason: Held) {
        self.held.push(format!("{}: {reason}.", text(&candidate.title)));
    }

    /// Where the night has left things, so that a night without writes says something too.
    pub(super) fn summary(&self) -> String {
        let numbers: Vec<_> = self.open.iter().flatten().map(|it| format!("#{it}")).collect();
        let open = match numbers.is_empty() {
            true => "No pull request of the sweep is open.".to_owned(),
            false => format!("Open: {}.", numbers.join(", ")),
        };
        match self.held.len() {
            0 => open,
            held => format!("{open} Held back: {held}; the dashboard says why."),
        }
    }

    /// Whether the forge has asked for a longer pause than a run waits out.
    pub(super) fn is_rate_limited(&self) -> bool {
        matches!(self.errors.last(), Some(PublishError::Forge(ForgeError::RateLimited { .. })))
    }
}
