//! `[retirement]`: who took a rule over, and what that rested on.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::status::Status;
use crate::finding::{Evidence, Problem};
use crate::parse::fields::Field;

const KEYS: &[&str] =
    &["date", "rule", "tool", "checks", "deleted", "obsolete", "was", "evidence", "watch"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Successor {
    Rule(String),
    Tool {
        name: String,
        checks: Vec<String>,
    },
    /// The compiler rejects these symbols, which the repository has deleted.
    Build {
        tool: String,
        symbols: Vec<String>,
    },
    /// Nobody, for this reason.
    Obsolete(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Retirement {
    pub(crate) date: Date,
    pub(crate) successor: Successor,
    /// The status at which the rule runs again.
    pub(crate) was: Status,
    pub(crate) evidence: Vec<Remark>,
    /// A digest of each thing that the proof rested on.
    pub(crate) watch: BTreeMap<String, String>,
    /// What has changed since. Once it holds anything, the rule runs again.
    pub(crate) lost: Vec<Evidence>,
    /// What could not be read while that was looked for.
    pub(crate) problems: Vec<Problem>,
}

/// One sentence of a record's evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Remark {
    pub(crate) kind: RemarkKind,
    pub(crate) text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RemarkKind {
    Proof,
    Warning,
    /// The warning that no blocking step of CI runs the tool.
    NotInCi,
}

impl Remark {
    // Records hold only text, so these openings are the stored form of a kind. They never change.
    const WARNING: &str = "Warning: ";
    const NOT_IN_CI: &str = "No CI file seems to run ";

    pub(crate) fn proof(text: String) -> Self {
        Self { kind: RemarkKind::Proof, text }
    }

    pub(crate) fn warning(sentence: &str) -> Self {
        Self { kind: RemarkKind::Warning, text: [Self::WARNING, sentence].concat() }
    }

    /// `what` is the tool's name and the rest of the sentence.
    pub(crate) fn not_in_ci(what: &str) -> Self {
        Self { kind: RemarkKind::NotInCi, text: [Self::WARNING, Self::NOT_IN_CI, what].concat() }
    }

    /// A sentence that an earlier run wrote down.
    pub(crate) fn stored(text: String) -> Self {
        let kind = match text.strip_prefix(Self::WARNING) {
            Some(rest) if rest.starts_with(Self::NOT_IN_CI) => RemarkKind::NotInCi,
            Some(_) => RemarkKind::Warning,
            None => RemarkKind::Proof,
        };
        Self { kind, text }
    }

    pub(crate) fn is_warning(&self) -> bool {
        self.kind != RemarkKind::Proof
    }
}

impl Retirement {
    /// The record without its date and its wording. The sweep's memory holds hashes of this text,
    /// so its form must never change.
    pub(crate) fn identity(&self) -> String {
        let successor = match &self.successor {
            Successor::Rule(id) => format!("Rule({id:?})"),
            Successor::Tool { name, checks } => {
                format!("Tool {{ name: {name:?}, checks: {checks:?} }}")
            }
            Successor::Build { tool, symbols } => {
                format!("Build {{ tool: {tool:?}, symbols: {symbols:?} }}")
            }
            Successor::Obsolete(reason) => format!("Obsolete({reason:?})"),
        };
        format!("{successor} {:?}", self.watch)
    }
}

impl Successor {
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Rule(id) => format!("`{id}`"),
            Self::Tool { name, checks } => format!("{name} ({})", checks.join(", ")),
            Self::Build { tool, .. } => format!("the build ({tool})"),
            Self::Obsolete(_) => "nothing".to_owned(),
        }
    }

    pub(crate) fn tool(&self) -> Option<&str> {
        match self {
            Self::Tool { name, .. } | Self::Build { tool: name, .. } => Some(name),
            Self::Rule(_) | Self::Obsolete(_) => None,
        }
    }
}

pub(super) fn read(field: Field<'_>) -> Option<Retirement> {
    let table = field.table(KEYS)?;
    let strings = |key| table.read(key, Field::strings).unwrap_or_default();
    let date = table.require("date").and_then(Field::date);
    let was = table
        .read("was", |field| field.choice(&[("trial", Status::Trial), ("active", Status::Active)]));
    let watch = table.read("watch", Field::entries).unwrap_or_default();
    let watch =
        watch.iter().filter_map(|entry| Some((entry.key.to_owned(), entry.string()?.to_owned())));
    let (watch, evidence) =
        (watch.collect(), strings("evidence").into_iter().map(Remark::stored).collect());
    let (checks, symbols) = (strings("checks"), strings("deleted"));
    let successor = table.exactly_one(&["rule", "tool", "obsolete"])?;
    let name = successor.text()?.to_owned();
    let successor = match successor.key {
        "rule" => Successor::Rule(name),
        "obsolete" => Successor::Obsolete(name),
        _ if symbols.is_empty() => Successor::Tool { name, checks },
        _ => Successor::Build { tool: name, symbols },
    };
    Some(Retirement {
        date: date?,
        successor,
        was: was.unwrap_or_default(),
        evidence,
        watch,
        lost: Vec::new(),
        problems: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::{Remark, RemarkKind, Retirement, Status, Successor};

    #[test]
    fn a_stored_sentence_keeps_its_kind() {
        for (text, kind) in [
            ("ruff failed 1 bad example by T201, in 2 places.", RemarkKind::Proof),
            ("Caution: the rule leaves arguments open.", RemarkKind::Proof),
            (
                "Warning: The step that runs clippy in ci.yml checks only some packages.",
                RemarkKind::Warning,
            ),
            ("Warning: No CI file seems to run ruff as a blocking step.", RemarkKind::NotInCi),
        ] {
            assert_eq!(Remark::stored(text.to_owned()).kind, kind, "{text}");
        }
        for remark in [Remark::warning("It is slow."), Remark::not_in_ci("ruff.")] {
            assert_eq!(Remark::stored(remark.text.clone()), remark);
        }
    }

    #[test]
    fn the_identity_of_a_record_is_frozen() {
        let names = || vec!["a".to_owned(), "b".to_owned()];
        for (successor, expected) in [
            (Successor::Rule("wide".into()), r#"Rule("wide")"#),
            (
                Successor::Tool { name: "t".into(), checks: names() },
                r#"Tool { name: "t", checks: ["a", "b"] }"#,
            ),
            (
                Successor::Build { tool: "t".into(), symbols: names() },
                r#"Build { tool: "t", symbols: ["a", "b"] }"#,
            ),
        ] {
            let record = Retirement {
                date: jiff::civil::date(2027, 1, 1),
                successor,
                was: Status::Active,
                evidence: Vec::new(),
                watch: [("rule".to_owned(), "0f".to_owned())].into(),
                lost: Vec::new(),
                problems: Vec::new(),
            };
            assert_eq!(record.identity(), format!(r#"{expected} {{"rule": "0f"}}"#));
        }
    }
}
