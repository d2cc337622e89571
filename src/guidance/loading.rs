//! Which documents a tool loads together, without being asked.

use super::{AiLayer, Document, Kind, Role, Tool};
use crate::source::path;

impl AiLayer {
    /// The instruction files that `tool` reads for work in `folder`, outermost first.
    pub(crate) fn chain(&self, tool: Tool, folder: &str) -> Vec<(&Document, &Role)> {
        let mut chain: Vec<_> = self.of_kind(Kind::Instructions).collect();
        chain.retain(|(_, role)| {
            let is_read =
                role.tool.map_or(!matches!(tool, Tool::Claude | Tool::Gemini), |own| own == tool);
            is_read && path::is_within(folder, &role.base)
        });
        chain.sort_by_key(|(_, role)| (role.base.len(), role.tool.is_none()));
        if tool == Tool::Codex {
            // It takes one file a folder, and the override first.
            chain.dedup_by_key(|(_, role)| &role.base);
        }
        chain
    }

    /// `document`, then all that it imports, each with the number of imports that lead there.
    pub(crate) fn with_imports<'a>(&'a self, document: &'a Document) -> Vec<(&'a Document, usize)> {
        let mut found = vec![(document, 0)];
        let mut next = 0;
        while let Some(&(importer, hops)) = found.get(next) {
            next += 1;
            for imported in
                importer.imports.iter().filter_map(|import| self.get(import.target.as_ref()?))
            {
                if found.iter().all(|(other, _)| other.path != imported.path) {
                    found.push((imported, hops + 1));
                }
            }
        }
        found
    }

    pub(crate) fn shows_use_of(&self, tool: Tool) -> bool {
        self.documents()
            .iter()
            .flat_map(|document| &document.roles)
            .any(|role| role.tool == Some(tool))
    }
}

impl Document {
    /// Whether it speaks for all work in its folder, as opposed to one task.
    pub(crate) fn is_standing(&self) -> bool {
        matches!(self.kind(), Kind::Instructions | Kind::Rule | Kind::Imported)
    }

    /// Whether some file falls under both documents, as far as their places and globs show.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.role().base, &other.role().base);
        let [own, theirs] = [self, other]
            .map(|document| document.globs().into_iter().map(|glob| glob.0).collect::<Vec<_>>());
        let is_shared = match (own.is_empty(), theirs.is_empty()) {
            (false, false) => own.iter().any(|glob| theirs.contains(glob)),
            (true, false) => path::is_within(b, a),
            (false, true) => path::is_within(a, b),
            (true, true) => true,
        };
        self.is_standing()
            && other.is_standing()
            && is_shared
            && (path::is_within(a, b) || path::is_within(b, a))
    }

    /// Whether one tool reads both.
    pub(crate) fn shares_a_tool_with(&self, other: &Self) -> bool {
        self.roles.iter().any(|own| other.roles.iter().any(|theirs| own.tool == theirs.tool))
    }
}
