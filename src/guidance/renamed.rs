//! Instruction files under names that a tool's settings give.

use super::{Kind, Role, Tool};
use crate::parse::data::{parse_json, parse_toml};
use crate::source::{RelPath, path};
use crate::tree::{Entry, Tree};

pub(super) struct Renamed<'a> {
    tree: &'a Tree,
    /// A tool, the folder that its settings speak for, and the names in their order.
    names: Vec<(Tool, &'a str, Vec<String>)>,
}

impl<'a> Renamed<'a> {
    /// Settings that cannot be read are themselves guidance, and are reported as that.
    pub(super) fn of(tree: &'a Tree, max_size: u64) -> Self {
        let mut names = Vec::new();
        for tool in Tool::all() {
            let Some(setting) = &tool.profile().instructions.names else { continue };
            let parse = if setting.file.ends_with(".toml") { parse_toml } else { parse_json };
            let read = |entry: &'a Entry| {
                let base = entry.names().find_map(|name| path::above(name, &setting.file))?;
                let settings = parse(tree.source(entry, max_size).ok()?.text()).ok()?;
                let given = settings.texts_at(&setting.keys());
                let given = given.filter_map(|name| path::join("", name.trim()));
                Some((tool, base, given.filter(|name| !name.is_empty()).collect()))
            };
            names.extend(tree.entries().iter().filter_map(read));
        }
        Self { tree, names }
    }

    pub(super) fn roles_of(&self, name: &RelPath) -> impl Iterator<Item = Role> {
        self.names.iter().filter_map(move |(tool, scope, names)| {
            let mut bases = names.iter().map(|given| path::above(name, given)).enumerate();
            let (rank, base) = bases.find_map(|(rank, base)| Some((rank, base?)))?;
            let profile = tool.profile();
            let usual = profile.files.iter().chain(&profile.also_reads);
            let usual = usual.filter(|place| place.kind == Kind::Instructions);
            let mut earlier = usual.map(|place| &place.path).chain(&names[..rank]);
            let is_there = |other: &String| {
                path::join(base, other).is_some_and(|it| self.tree.get(&it).is_some())
            };
            let is_passed_over = profile.instructions.one_per_folder && earlier.any(is_there);
            (path::is_within(base, scope) && !is_passed_over).then(|| Role {
                kind: Kind::Instructions,
                tool: Some(*tool),
                path: name.clone(),
                base: base.to_owned(),
            })
        })
    }
}
