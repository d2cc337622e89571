//! A compiled rule.

use std::sync::LazyLock;

use super::definition::Definition;
use super::discover::SourceFile;
use super::example::Example;
use super::exemption::Exemption;
use super::retirement::{Retirement, Successor};
use super::scope::Scope;
use super::status::Status;
use crate::finding::{Need, Safety, Severity};
use crate::ledger::Event;
use crate::matcher::{Matcher, Template};
use crate::parse::data::{self, Node};
use crate::source::short_hash;
use crate::store::CacheKey;

static RELEASED: LazyLock<Option<Node>> =
    LazyLock::new(|| data::parse_toml(include_str!("released.toml")).ok());

pub(crate) struct Rule {
    pub(crate) id: String,
    /// Earlier ids, which still name this rule.
    pub(crate) aliases: Vec<String>,
    pub(crate) message: Template,
    pub(crate) rationale: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) severity: Severity,
    pub(crate) status: Status,
    pub(crate) scope: Scope,
    /// Whether an inline allow may cover its findings.
    pub(crate) takes_allows: bool,
    pub(crate) team: Option<String>,
    pub(crate) provenance: Vec<String>,
    /// The name of the matcher's table.
    pub(crate) table: String,
    pub(crate) matcher: Matcher,
    pub(crate) definition: Definition,
    pub(crate) repair: RepairSpec,
    pub(crate) examples: Vec<Example>,
    pub(crate) exemptions: Vec<Exemption>,
    pub(crate) owners: Vec<Owner>,
    pub(crate) retirement: Option<Retirement>,
    pub(crate) file: SourceFile,
    /// Changes whenever the rule's findings in a file could.
    pub(crate) digest: u128,
}

impl Rule {
    /// Changes with what the rule finds, says and writes; not with its comments, scope or exemptions.
    pub(crate) fn version(&self) -> String {
        let spell = |template: &Template| template.render("", |name| format!("${name}"));
        let replace = self.repair.replace.as_ref().map(spell).unwrap_or_default();
        let mut parts = vec![self.stored_matcher(), spell(&self.message), replace];
        for Need { name, from, kind, .. } in &self.repair.imports {
            parts.push(format!("{name} {from} {}", kind.map_or("", <&str>::from)));
        }
        short_hash(parts.join("\0"), 12)
    }

    /// Also changes with what the config or a reactivation makes of the rule.
    pub(crate) fn full_digest(&self) -> CacheKey {
        let Scope { files, exclude, layer } = &self.scope;
        let globs: Vec<_> = [files].into_iter().chain(exclude).map(|it| it.patterns()).collect();
        let standing = (self.status as u8, self.severity, self.tombstone().is_some());
        CacheKey::of_value(&(&self.id, self.digest, &self.file.name, globs, *layer as u8, standing))
    }

    /// The text that stands for the matcher in stored hashes: for a built-in rule, as first released.
    pub(crate) fn stored_matcher(&self) -> String {
        let released = self.file.is_built_in.then(|| RELEASED.as_ref()?.get(&self.id)).flatten();
        released.cloned().map_or(self.definition.clone(), Definition::of_document).to_string()
    }

    /// Whether an event of the ledger is about this rule as it is now.
    pub(crate) fn is_named_in(&self, event: &Event) -> bool {
        event.text("rule").is_some_and(|id| self.answers_to(id))
            && event.text("rule_version").is_none_or(|version| version == self.version())
    }

    pub(crate) fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.aliases.iter().any(|alias| alias == id)
    }

    /// The record of a rule that its file retires, even if it was reactivated since.
    pub(crate) fn tombstone(&self) -> Option<&Retirement> {
        self.retirement
            .as_ref()
            .filter(|record| self.status == Status::Retired || !record.lost.is_empty())
    }

    pub(crate) fn is_retired_to(&self, other: &Self) -> bool {
        self.tombstone().is_some_and(
            |record| matches!(&record.successor, Successor::Rule(id) if other.answers_to(id)),
        )
    }
}

#[derive(Default)]
pub(crate) struct RepairSpec {
    pub(crate) replace: Option<Template>,
    /// What `replace` needs.
    pub(crate) imports: Vec<Need>,
    pub(crate) safety: Safety,
    pub(crate) guidance: Option<String>,
}

/// A tool that may enforce the same principle.
pub(crate) struct Owner {
    pub(crate) tool: String,
    pub(crate) check: String,
}
