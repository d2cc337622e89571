//! Imports of files that exist, and that a tool fails to load all the same.

use std::collections::HashMap;

use crate::drift::check::hit;
use crate::drift::tag::Tag;
use crate::finding::Severity;
use crate::guidance::{AiLayer, Document, Kind, Slip, Tool};
use crate::matcher::Hit;
use crate::parse::markdown;
use crate::source::RelPath;

/// For each tool that follows `@path`, how far it goes and how many imports lead to each document.
pub(super) struct Imports<'a>(Vec<(Tool, usize, Reached<'a>)>);

type Reached<'a> = HashMap<&'a RelPath, (&'a Document, usize)>;

impl<'a> Imports<'a> {
    pub(super) fn of(layer: &'a AiLayer) -> Self {
        let of_tool = |tool: Tool| {
            let limit = tool.profile().imports.hops?;
            let roots = layer.documents().iter().filter(|document| {
                let mut roles = document.roles.iter().filter(|role| role.tool == Some(tool));
                roles.any(|role| {
                    matches!(role.kind, Kind::Instructions | Kind::Rule)
                        && role.place().is_some_and(|place| place.is_loaded())
                })
            });
            Some((tool, limit, layer.with_imports(roots)))
        };
        Self(Tool::all().filter_map(of_tool).collect())
    }

    pub(super) fn check(&self, document: &Document) -> Vec<Hit> {
        let mut hits: Vec<_> = self.too_deep(document).into_iter().collect();
        for import in &document.imports {
            let Some((target, slip)) = import.target.as_ref().zip(import.slip) else { continue };
            // Another import may bring the file in after all.
            let misses = |(_, _, reached): &&(Tool, usize, Reached<'_>)| {
                reached.contains_key(&document.path) && !reached.contains_key(target)
            };
            let Some((tool, ..)) = self.0.iter().find(misses) else { continue };
            let (fault, advice) = match slip {
                Slip::Punctuation(mark) => (
                    format!("takes the `{mark}` for part of the path"),
                    "Put a space after the path.",
                ),
                Slip::Space if tool.profile().imports.escapes_spaces => {
                    ("ends the path at its first space".to_owned(), "Write `\\ ` for each space.")
                }
                Slip::Space => ("ends the path at its first space".to_owned(), "Rename the file."),
            };
            // A source file in a sentence may be only a mention.
            let is_meant = slip == Slip::Space || markdown::is_markdown(target);
            let severity = if is_meant { Severity::Warning } else { Severity::Note };
            let message =
                format!("{} {fault}, so it does not load `{target}`. {advice}", tool.name());
            let identity = Tag::MissedImport.identity_of_field(target);
            hits.push(Hit { identity, ..hit(import.span.clone(), severity, message) });
        }
        hits
    }

    /// Only the first file out of reach is named.
    fn too_deep(&self, document: &Document) -> Option<Hit> {
        let is_beyond = |(_, limit, reached): &&(Tool, usize, Reached<'_>)| {
            reached.get(&document.path).is_some_and(|(_, hops)| *hops == limit + 1)
        };
        let (tool, limit, _) = self.0.iter().find(is_beyond)?;
        let message =
            format!("This is {} imports deep, and {} follows {limit}.", limit + 1, tool.name());
        Some(Hit { identity: Tag::Misplaced.identity(), ..hit(0..0, Severity::Error, message) })
    }
}
