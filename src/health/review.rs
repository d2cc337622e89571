//! What a check reports, and how that becomes a finding.

use super::context::Context;
use crate::finding::{Evidence, Finding, Strength};
use crate::matcher::{Hit, Identity};
use crate::rule::{Rule, SourceFile};
use crate::scan;
use crate::source::Span;

pub(crate) struct RuleHit {
    /// The file that the hit's spans lie in: a rule file, the config, or any other.
    pub(crate) file: SourceFile,
    pub(crate) hit: Hit,
    /// The rule whose verdict this is part of.
    pub(crate) about: Option<String>,
    pub(crate) strength: Option<Strength>,
}

#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) rule: String,
    pub(crate) strength: Option<Strength>,
}

impl RuleHit {
    /// A hit that is about no one rule.
    pub(crate) fn in_file(file: SourceFile, hit: Hit) -> Self {
        Self { file, hit, about: None, strength: None }
    }

    /// A hit in the rule's own file.
    pub(crate) fn on(rule: &Rule, hit: Hit) -> Self {
        Self { file: rule.file.clone(), hit, about: Some(rule.id.clone()), strength: None }
    }

    /// The finding of `check`, unless its scope or the path arguments leave the file out.
    pub(crate) fn raise(
        self,
        check: &Rule,
        context: &Context<'_>,
    ) -> Option<(Finding, Option<Subject>)> {
        let Self { file, mut hit, about, strength } = self;
        let path = file.path.clone().unwrap_or_else(|| {
            // No report can point outside the root, so the evidence does.
            let line = file.source.position(hit.span.start).line;
            hit.evidence.push(Evidence::new(format!("The rule is at {}:{line}.", file.name)));
            let text = match &hit.identity {
                Identity::Text(text) => text,
                _ => file.source.slice(hit.span.clone()),
            };
            hit.identity = Identity::Text(format!("{} {text}", about.as_deref().unwrap_or("")));
            (hit.span, hit.repair) = (0..0, None);
            scan::anchor(context.tree, check)
        });
        let paths = context.gate.options.paths;
        (check.scope.names(&path) && paths.is_none_or(|paths| paths.covers(&path))).then(|| {
            let finding = scan::finding_of(check, &path, &file.source, hit);
            (finding, about.map(|rule| Subject { rule, strength }))
        })
    }
}

/// The line of the rule's file that sets `key` or opens a table of that name; else the whole file.
pub(crate) fn line_of(rule: &Rule, key: &str) -> Span {
    let member = rule.definition.document().members().iter().find(|member| member.key == key);
    member.map_or(0..0, |member| rule.file.source.lines_around(member.key_span.clone()))
}
