//! One document as one tool reads it, and what its faults mean there.

use crate::drift::check::hit;
use crate::drift::tag::Tag;
use crate::finding::Severity;
use crate::guidance::tools::format::{Effect, Format};
use crate::guidance::{AiLayer, Document, Role, Tool, tools};
use crate::matcher::Hit;
use crate::source::{Span, path};

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub(super) document: &'a Document,
    pub(super) role: &'a Role,
    /// `None` for a validator of the specification.
    pub(super) tool: Option<Tool>,
    pub(super) format: &'static Format,
    ceiling: Severity,
}

impl<'a> Reading<'a> {
    pub(super) fn all(layer: &AiLayer, document: &'a Document) -> Vec<Self> {
        let loaders = layer.loaders(document);
        let by_tools = loaders.iter().filter(|loader| loader.is_used()).filter_map(|loader| {
            let (role, tool, ceiling) = (loader.role, Some(loader.tool), loader.ceiling);
            Some(Self { document, role, tool, format: loader.format()?, ceiling })
        });
        let by_validators = document.roles.iter().filter_map(|role| {
            let format = tools::shared().formats.get(<&str>::from(role.kind))?;
            let is_published = role.is_published() && !is_part_of_a_skill(layer, role);
            let ceiling = if is_published { Severity::Warning } else { Severity::Note };
            Some(Self { document, role, tool: None, format, ceiling })
        });
        by_tools.chain(by_validators).collect()
    }

    /// The same, in the other format that such a file may have.
    pub(super) fn variant(&self) -> Option<Self> {
        let format = self.tool?.profile().formats.get(&self.format.variant.as_ref()?.format)?;
        Some(Self { format, ..*self })
    }

    /// `fault` is a clause. The identity is its kind and field, so that rewording a value keeps its
    /// baseline entry.
    pub(super) fn hit(&self, name: (Tag, &str), span: Span, effect: Effect, fault: &str) -> Hit {
        let noun: &str = self.role.kind.into();
        let tool = self.tool.map_or("a tool", Tool::name);
        let outcome = match effect {
            Effect::Refused if self.tool.is_none() && self.ceiling > Severity::Note => {
                format!("strict validators refuse this published {noun}")
            }
            Effect::Refused => format!("strict validators refuse this {noun}"),
            Effect::Ignored => format!("{tool} ignores it"),
            Effect::Misread => format!("{tool} misreads it"),
            Effect::Cut => format!("{tool} never sees the rest"),
            Effect::Dropped => format!("{tool} ignores the whole front matter"),
            Effect::Unlisted => format!("{tool} never picks this {noun} by itself"),
            Effect::Skipped => format!("{tool} skips this {noun}"),
        };
        let severity = match effect {
            Effect::Skipped => Severity::Error,
            Effect::Refused if self.tool.is_some() => Severity::Note,
            _ => Severity::Warning,
        };
        let found = hit(span, severity.min(self.ceiling), format!("{fault}, so {outcome}."));
        Hit { identity: name.0.identity_of_field(name.1), ..found }
    }

    pub(super) fn first_line(&self) -> Span {
        0..self.document.text().lines().next().map_or(0, str::len)
    }
}

/// What is installed is the outer skill, which sends the reader to this one.
fn is_part_of_a_skill(layer: &AiLayer, role: &Role) -> bool {
    let mut above =
        path::ancestors(&role.path).skip(1).filter(|folder| folder.len() > role.base.len());
    above.any(|folder| layer.get(&format!("{folder}/SKILL.md")).is_some())
}

pub(super) fn advise(hit: Hit, advice: &str) -> Hit {
    Hit { message: hit.message.map(|message| format!("{message} {advice}")), ..hit }
}

pub(super) fn as_note(hit: Hit) -> Hit {
    Hit { ceiling: Some(Severity::Note), ..hit }
}
