//! `[retirement]`: who took a rule over, and what that rested on.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::civil::Date;

use super::status::Status;
use crate::finding::{Basis, Evidence, Finding, Problem};
use crate::parse::fields::Field;
use crate::tree::Tree;

const KEYS: &[&str] = &[
    "date", "rule", "tool", "checks", "deleted", "obsolete", "word", "was", "findings", "steps",
    "evidence", "watch",
];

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
    /// The reason of someone who retired it to a tool without a test.
    pub(crate) word: Option<String>,
    /// How many violations it had that the tool was not told to allow. The first release kept no count.
    pub(crate) findings: Option<u64>,
    /// A digest of each CI step that ran the tool and blocked.
    pub(crate) steps: Vec<String>,
    pub(crate) backstop: Backstop,
    /// A digest of each thing that the proof rested on.
    pub(crate) watch: BTreeMap<String, String>,
    /// What has changed since. Once it holds anything, the rule runs again.
    pub(crate) lost: Vec<Evidence>,
    /// What could not be read while that was looked for.
    pub(crate) problems: Vec<Problem>,
    /// Set while a rule that retired to a linter runs again.
    pub(crate) excuses: Option<Excuses>,
}

type Sieve = dyn Fn(&mut Vec<Finding>, &Tree) + Send + Sync;

/// Takes out the findings that the owner's own comment for one line covers.
#[derive(Clone)]
pub(crate) struct Excuses(pub(crate) Arc<Sieve>);

impl fmt::Debug for Excuses {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Excuses")
    }
}

/// What the quiet scan of a rule that retired to a tool has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backstop {
    Quiet,
    /// The files at hand hold a violation.
    Alert,
    /// The owner let one through, and `lost` says where.
    Tripped,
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
    // Records of the first release hold warnings. These openings are the stored form of a kind. They never change.
    const WARNING: &str = "Warning: ";
    const NOT_IN_CI: &str = "No CI file seems to run ";

    pub(crate) fn proof(text: String) -> Self {
        Self { kind: RemarkKind::Proof, text }
    }

    pub(crate) fn warning(text: &str) -> Self {
        Self::stored(format!("{}{text}", Self::WARNING))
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
    pub(crate) fn new(date: Date, successor: Successor, was: Status) -> Self {
        Self {
            date,
            successor,
            was,
            evidence: Vec::new(),
            word: None,
            findings: None,
            steps: Vec::new(),
            backstop: Backstop::Quiet,
            watch: BTreeMap::new(),
            lost: Vec::new(),
            problems: Vec::new(),
            excuses: None,
        }
    }

    /// Whether both rest on the same, and let the same violations stand.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        // The violations that stand are those of the commit that last changed the record.
        let is_reset = self.findings != Some(0)
            && self.successor.tool().is_some()
            && (self.date, &self.evidence) != (other.date, &other.evidence);
        (&self.successor, &self.watch, &self.word, self.findings, &self.steps)
            == (&other.successor, &other.watch, &other.word, other.findings, &other.steps)
            && !is_reset
    }

    pub(crate) fn basis(&self) -> Option<Basis> {
        match self.successor {
            Successor::Obsolete(_) => None,
            Successor::Rule(_) => Some(Basis::Proof),
            _ if self.word.is_some() => Some(Basis::Word),
            _ => Some(Basis::Test),
        }
    }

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
            Self::Tool { name, checks } if checks.is_empty() => name.clone(),
            Self::Tool { name, checks } => format!("{name} ({})", checks.join(", ")),
            Self::Build { tool, .. } => format!("the build ({tool})"),
            Self::Obsolete(_) => "nothing".to_owned(),
        }
    }

    pub(crate) fn checks(&self) -> &[String] {
        if let Self::Tool { checks, .. } = self { checks } else { &[] }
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
    let word = table.read("word", Field::text).map(str::to_owned);
    let (findings, steps) = (table.read("findings", Field::number), strings("steps"));
    let (checks, symbols) = (strings("checks"), strings("deleted"));
    let successor = table.exactly_one(&["rule", "tool", "obsolete"])?;
    let name = successor.text()?.to_owned();
    let successor = match successor.key {
        "rule" => Successor::Rule(name),
        "obsolete" => Successor::Obsolete(name),
        _ if symbols.is_empty() => Successor::Tool { name, checks },
        _ => Successor::Build { tool: name, symbols },
    };
    let record = Retirement::new(date?, successor, was.unwrap_or_default());
    Some(Retirement { evidence, word, findings, steps, watch, ..record })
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
                watch: [("rule".to_owned(), "0f".to_owned())].into(),
                ..Retirement::new(jiff::civil::date(2027, 1, 1), successor, Status::Active)
            };
            assert_eq!(record.identity(), format!(r#"{expected} {{"rule": "0f"}}"#));
        }
    }
}
