//! `[retirement]`: who took a rule over, and what that rested on.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::status::Status;
use crate::finding::Evidence;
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
    pub(crate) evidence: Vec<String>,
    /// A digest of each thing that the proof rested on.
    pub(crate) watch: BTreeMap<String, String>,
    /// What has changed since. Once it holds anything, the rule runs again.
    pub(crate) lost: Vec<Evidence>,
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
    let was =
        table.read("was", |it| it.choice(&[("trial", Status::Trial), ("active", Status::Active)]));
    let watch = table.read("watch", Field::entries).unwrap_or_default();
    let watch = watch.iter().filter_map(|it| Some((it.key.to_owned(), it.string()?.to_owned())));
    let (watch, evidence) = (watch.collect(), strings("evidence"));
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
    })
}
