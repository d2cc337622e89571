//! Which tools load a document, and which documents they load together without being asked.

use std::collections::{HashMap, HashSet, VecDeque};

use super::tools::Place;
use super::tools::format::Format;
use super::{AiLayer, Document, Kind, Role, Tool};
use crate::finding::Severity;
use crate::source::{RelPath, path};
use crate::tree::{Found, Tree};

/// The tools that a repository shows itself to use.
#[derive(Default)]
pub(super) struct Uses {
    /// The folders that hold a tool's own files.
    set_up: HashMap<Tool, HashSet<String>>,
    /// Those that it ships a plugin for, or has another sign of.
    likely: HashSet<Tool>,
}

impl Uses {
    pub(super) fn of(tree: &Tree, documents: &[Document]) -> Self {
        let mut uses = Self::default();
        let is_there = |sign: &String| !matches!(tree.resolve(sign), Found::Missing);
        uses.likely.extend(Tool::all().filter(|tool| tool.profile().signs.iter().any(is_there)));
        for role in documents.iter().flat_map(|document| &document.roles) {
            match (role.tool, role.kind) {
                (None, _) | (_, Kind::Stray | Kind::SkillFile | Kind::Imported | Kind::Linked) => {}
                (Some(tool), _) if role.is_in_plugin() => _ = uses.likely.insert(tool),
                (Some(tool), _) => {
                    _ = uses.set_up.entry(tool).or_default().insert(role.base.clone())
                }
            }
        }
        uses
    }

    /// How much it matters that `tool` fails on a file in this role.
    fn ceiling(&self, tool: Tool, role: &Role) -> Severity {
        let is_above =
            |bases: &HashSet<String>| path::ancestors(&role.path).any(|it| bases.contains(it));
        let is_set_up = self.set_up.get(&tool).is_some_and(is_above);
        let is_meant = role.tool.map_or(is_set_up, |own| own == tool);
        if is_meant && !tool.profile().second_hand {
            Severity::Error
        } else if is_meant || is_set_up || self.likely.contains(&tool) {
            Severity::Warning
        } else {
            Severity::Note
        }
    }
}

/// One tool as it finds one document.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) tool: Tool,
    pub(crate) role: &'a Role,
    pub(crate) place: &'static Place,
    /// The most that its failing can be. A note means that nothing shows the tool in use.
    pub(crate) ceiling: Severity,
}

impl Loader<'_> {
    pub(crate) fn is_used(&self) -> bool {
        self.ceiling > Severity::Note
    }

    pub(crate) fn format(&self) -> Option<&'static Format> {
        self.tool.profile().formats.get(self.place.format())
    }
}

impl AiLayer {
    /// Every tool that would load `document`, the most telling first.
    pub(crate) fn loaders<'a>(&self, document: &'a Document) -> Vec<Loader<'a>> {
        let mut loaders = Vec::new();
        for role in &document.roles {
            loaders.extend(Tool::all().filter_map(|tool| {
                let place = tool.place_of(role).filter(|place| place.is_loaded())?;
                Some(Loader { tool, role, place, ceiling: self.uses.ceiling(tool, role) })
            }));
        }
        loaders.sort_by_key(|loader| std::cmp::Reverse(loader.ceiling));
        loaders
    }

    /// Whether a tool in use loads a file that lies where the others do not look.
    pub(crate) fn takes_stray(&self, role: &Role) -> bool {
        let others = Tool::all().filter(|&tool| role.tool != Some(tool));
        others
            .filter(|tool| tool.place_of(role).is_some())
            .any(|tool| self.uses.ceiling(tool, role) > Severity::Note)
    }

    /// The instruction files that `tool` reads for work in `folder`, outermost first.
    pub(crate) fn chain(&self, tool: Tool, folder: &str) -> Vec<(&Document, &Role)> {
        let mut chain: Vec<_> = self.of_kind(Kind::Instructions).collect();
        chain.retain(|(_, role)| {
            path::is_within(folder, &role.base) && tool.place_of(role).is_some()
        });
        chain.sort_by_key(|(_, role)| (role.base.len(), role.tool.is_none()));
        if tool.profile().instructions.one_per_folder {
            chain.dedup_by_key(|(_, role)| &role.base);
        }
        chain
    }

    /// `roots`, and all that they import, each with the fewest imports that lead there.
    pub(crate) fn with_imports<'a>(
        &'a self,
        roots: impl IntoIterator<Item = &'a Document>,
    ) -> HashMap<&'a RelPath, (&'a Document, usize)> {
        let mut pending: VecDeque<_> = roots.into_iter().map(|root| (root, 0)).collect();
        let mut found = HashMap::new();
        while let Some((document, hops)) = pending.pop_front() {
            if found.contains_key(&document.path) {
                continue;
            }
            found.insert(&document.path, (document, hops));
            let sound = document.imports.iter().filter(|import| import.slip.is_none());
            let imported = sound.filter_map(|import| self.get(import.target.as_ref()?));
            pending.extend(imported.map(|imported| (imported, hops + 1)));
        }
        found
    }

    /// Whether a tool loads `document` for all work on the files that it covers.
    pub(crate) fn is_loaded_unasked(&self, document: &Document) -> bool {
        let fields = document.front_matter.as_ref().map(|front| &front.fields);
        let waits = |loader: &Loader<'_>| {
            loader.place.on_demand || loader.format().is_some_and(|it| it.is_on_demand(fields))
        };
        match document.kind() {
            Kind::Instructions | Kind::Rule => !self.loaders(document).iter().all(waits),
            Kind::Imported => document.role().tool.is_some_and(Tool::expands_imports),
            _ => false,
        }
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
