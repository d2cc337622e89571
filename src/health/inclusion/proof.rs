//! What an attempt at a proof can come to.

use serde::{Deserialize, Serialize};

use super::automaton::Answer;
use crate::source::words;

pub(super) enum Proof {
    Holds,
    /// Not shown, and perhaps false: with a counterexample, if one was found.
    Fails(Option<String>),
    TooLarge,
}

impl Proof {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails(None) }
    }

    pub(super) fn and(self, next: impl FnOnce() -> Self) -> Self {
        if let Self::Holds = self { next() } else { self }
    }
}

impl From<Answer> for Proof {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::NoString => Self::Holds,
            Answer::Found(text) => Self::Fails(Some(text)),
            Answer::TooLarge => Self::TooLarge,
        }
    }
}

/// Why one rule is not proved to cover another.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Gap {
    Severity,
    /// It takes inline allows, which the narrow rule refuses.
    Allows,
    /// With a path that only the narrow rule applies to.
    Scope(Option<String>),
    /// With a text that only the narrow rule matches.
    Matcher(Option<String>),
    TooLarge,
}

impl Gap {
    /// What follows the wider rule's name in a sentence.
    pub(crate) fn describe(&self) -> String {
        let shown = |text: &str| words::one_line(&format!("{text:?}"), 120);
        match self {
            Self::Severity => "has a lower severity".to_owned(),
            Self::Allows => "takes inline allows, which this rule refuses".to_owned(),
            Self::Scope(Some(path)) => format!("does not apply to a file such as {}", shown(path)),
            Self::Scope(None) => "applies to other files".to_owned(),
            Self::Matcher(Some(text)) => format!("is not proved to report {}", shown(text)),
            Self::Matcher(None) => "is not proved to match all that this rule does".to_owned(),
            Self::TooLarge => "is too large to compare with this rule".to_owned(),
        }
    }
}
