//! What a check of the rules returns, and how that becomes findings.

use super::context::Context;
use crate::finding::{Evidence, Finding, Problem, Strength};
use crate::matcher::{Hit, Identity};
use crate::rule::{Retirement, Rule, SourceFile};
use crate::scan;
use crate::source::Span;

#[derive(Default)]
pub(crate) struct Review {
    pub(crate) hits: Vec<RuleHit>,
    /// What was learnt about a rule, by its id, short of a finding. Only an audit shows these.
    pub(crate) notes: Vec<(String, Evidence)>,
    /// What could not be checked.
    pub(crate) problems: Vec<Problem>,
}

impl Review {
    pub(crate) fn note(&mut self, rule: &Rule, message: impl Into<String>) {
        self.notes.push((rule.id.clone(), Evidence::new(message)));
    }
}

impl From<Vec<RuleHit>> for Review {
    fn from(hits: Vec<RuleHit>) -> Self {
        Self { hits, ..Self::default() }
    }
}

pub(crate) struct RuleHit {
    /// The file that the hit's spans lie in: a rule file, the config, or any other.
    file: SourceFile,
    hit: Hit,
    pub(crate) subject: Option<Subject>,
    rank: usize,
}

/// The rule whose verdict a finding is part of.
pub(crate) struct Subject {
    pub(crate) rule: String,
    pub(crate) strength: Option<Strength>,
    /// The record of its retirement, if the finding proves that it can go.
    pub(crate) retirement: Option<Retirement>,
}

impl RuleHit {
    /// A hit that is about no one rule.
    pub(crate) fn in_file(file: SourceFile, hit: Hit) -> Self {
        Self { file, hit, subject: None, rank: 0 }
    }

    /// A hit in the rule's own file.
    pub(crate) fn on(rule: &Rule, hit: Hit) -> Self {
        let subject = Subject { rule: rule.id.clone(), strength: None, retirement: None };
        Self { file: rule.file.clone(), hit, subject: Some(subject), rank: 0 }
    }

    /// With its place among the findings of its check, counted from 1.
    pub(crate) fn ranked(self, rank: usize) -> Self {
        Self { rank, ..self }
    }

    pub(crate) fn with_strength(self, strength: Option<Strength>) -> Self {
        Self { subject: self.subject.map(|subject| Subject { strength, ..subject }), ..self }
    }

    pub(crate) fn proposing(self, record: Retirement) -> Self {
        let retirement = Some(record);
        Self { subject: self.subject.map(|subject| Subject { retirement, ..subject }), ..self }
    }

    /// The finding of `check`, unless its scope or the path arguments leave the file out.
    pub(crate) fn into_finding(
        self,
        check: &Rule,
        context: &Context<'_>,
    ) -> Option<(Finding, Option<Subject>)> {
        let Self { file, mut hit, subject, rank } = self;
        let path = file.path.clone().unwrap_or_else(|| {
            // No report can point outside the root, so the evidence does.
            let line = file.source.position(hit.span.start).line;
            hit.evidence.push(Evidence::new(format!("The rule is at {}:{line}.", file.name)));
            let text = match &hit.identity {
                Identity::Text(text) => text,
                _ => file.source.slice(hit.span.clone()),
            };
            let id = subject.as_ref().map_or("", |subject| &subject.rule);
            hit.identity = Identity::Text(format!("{id} {text}"));
            (hit.span, hit.repair) = (0..0, None);
            scan::anchor(context.tree, check)
        });
        let paths = context.gate.options.paths;
        (check.scope.names(&path) && paths.is_none_or(|paths| paths.covers(&path))).then(|| {
            (Finding { rank, ..scan::finding_of(check, &path, &file.source, hit) }, subject)
        })
    }
}

/// The line of the rule's file that sets `key` or opens a table of that name; else the whole file.
pub(crate) fn line_of(rule: &Rule, key: &str) -> Span {
    let member = rule.definition.document().members().iter().find(|member| member.key == key);
    member.map_or(0..0, |member| rule.file.source.lines_around(member.key_span.clone()))
}
