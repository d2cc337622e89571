//! The kinds of weakening, each with its identity and its words.

use crate::finding::{Basis, Evidence, Severity};
use crate::rule::Status;
use crate::source::{RelPath, Span, words};

pub(super) struct Weakening {
    /// `None` when no file of the head shows it.
    pub(super) location: Option<(RelPath, Span)>,
    pub(super) kind: Kind,
    pub(super) evidence: Vec<Evidence>,
}

impl Weakening {
    pub(super) fn new(location: Option<(RelPath, Span)>, kind: Kind) -> Self {
        Self { location, kind, evidence: Vec::new() }
    }
}

pub(super) enum Kind {
    RootMoved {
        from: String,
    },
    Excluded {
        glob: String,
    },
    NowGuidance {
        glob: String,
    },
    NoLongerGuidance {
        name: String,
    },
    SwitchedOff {
        rule: String,
    },
    Deleted {
        rule: String,
    },
    /// The rules that the base had in this folder cannot be compared with today's.
    UnreadFolder {
        folder: String,
    },
    BaselineGrew {
        rule: String,
        count: usize,
    },
    AllowProlonged {
        rule: String,
    },
    AllowedInFile {
        rule: String,
    },
    Rule {
        id: String,
        edit: RuleEdit,
    },
}

pub(super) enum RuleEdit {
    Severity(Severity, Severity),
    Status(Status, Status),
    TakesAllows,
    Uncovered(String),
    Layer,
    Excludes(String),
    Exempts(String),
    ExemptsLonger(String),
    LostFinding,
    Retired {
        is_renewal: bool,
        successor: String,
        basis: Basis,
    },
    /// A file with a violation left its scope.
    ViolationLeft(RelPath),
    /// So many files left its scope, and none remains.
    ScopeEmptied(usize),
}

impl Kind {
    /// Fingerprints hash this, and code scanning has stored them, so none of it may change. To
    /// reword a kind, give it an arm in [`Kind::message`].
    pub(super) fn identity(&self) -> String {
        match self {
            Self::RootMoved { from } => {
                format!("The root has moved, so the rules of `{from}/` no longer apply.")
            }
            Self::Excluded { glob } => format!("`{glob}` is now excluded from every rule."),
            Self::NowGuidance { glob } => {
                format!("`{glob}` is now guidance, which rules for code skip.")
            }
            Self::NoLongerGuidance { name } => {
                format!("`{name}` is no longer checked as guidance.")
            }
            Self::SwitchedOff { rule } => format!("The rule `{rule}` was switched off."),
            Self::Deleted { rule } => format!("The rule `{rule}` was deleted."),
            Self::UnreadFolder { folder } => format!("unread-folder {folder}"),
            Self::BaselineGrew { rule, count } => {
                let plural = if *count == 1 { "" } else { "s" };
                format!("The baseline accepts {count} more finding{plural} of `{rule}`.")
            }
            Self::AllowProlonged { rule } => format!("The allow of `{rule}` now lasts longer."),
            Self::AllowedInFile { rule } => format!("`{rule}` is now allowed in this whole file."),
            Self::Rule { id, edit } => format!("`{id}` {}.", edit.identity()),
        }
    }

    pub(super) fn message(&self) -> String {
        match self {
            Self::UnreadFolder { folder } => {
                format!(
                    "The rules that the base had in `{folder}` cannot be read, so the change may have weakened them."
                )
            }
            Self::Rule { id, edit: RuleEdit::TakesAllows } => {
                format!("`{id}` now takes inline allows.")
            }
            Self::Rule { id, edit: RuleEdit::ViolationLeft(path) } => {
                format!("`{id}` no longer covers `{path}`, which holds a violation of it.")
            }
            Self::Rule { id, edit: RuleEdit::ScopeEmptied(count) } => {
                format!(
                    "`{id}` no longer covers any file: {} left its scope.",
                    words::count(*count, "file")
                )
            }
            Self::Rule { id, edit: RuleEdit::Retired { is_renewal, successor, basis } }
                if *basis != Basis::Proof =>
            {
                let anew = if *is_renewal { "anew " } else { "" };
                let how = if *basis == Basis::Word {
                    "on someone's word"
                } else {
                    "which this run did not test"
                };
                format!("`{id}` was retired {anew}to {successor}, {how}.")
            }
            _ => self.identity(),
        }
    }
}

impl RuleEdit {
    fn identity(&self) -> String {
        match self {
            Self::Severity(from, to) => {
                format!("was lowered from {} to {}", from.name(), to.name())
            }
            Self::Status(from, to) => format!("went from {} to {}", from.name(), to.name()),
            Self::TakesAllows => "takes-allows".to_owned(),
            Self::Uncovered(name) => format!("no longer covers `{name}`"),
            Self::Layer => "is confined to another layer".to_owned(),
            Self::Excludes(glob) => format!("now excludes `{glob}`"),
            Self::Exempts(glob) => format!("has a new exemption for `{glob}`"),
            Self::ExemptsLonger(glob) => format!("exempts `{glob}` for longer"),
            Self::LostFinding => "no longer finds what it did".to_owned(),
            Self::Retired { is_renewal, successor, .. } => {
                let anew = if *is_renewal { "anew " } else { "" };
                format!("was retired {anew}to {successor}, which this run did not prove")
            }
            Self::ViolationLeft(_) => "violation-left".to_owned(),
            Self::ScopeEmptied(_) => "scope-emptied".to_owned(),
        }
    }

    /// The text that marks its place in a rule file or the config.
    pub(super) fn marker(&self) -> &str {
        match self {
            Self::Severity(..) => "severity",
            Self::Status(..) | Self::Retired { .. } => "status",
            Self::TakesAllows => "allow",
            Self::Uncovered(_) | Self::ScopeEmptied(_) | Self::ViolationLeft(_) => "files",
            Self::Layer => "layer",
            Self::Excludes(glob) | Self::Exempts(glob) | Self::ExemptsLonger(glob) => glob,
            Self::LostFinding => "",
        }
    }
}
