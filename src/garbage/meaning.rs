//! What a free name means, as a number that is the same wherever the meaning is.

use std::collections::HashMap;
use std::sync::Arc;

use super::detail::HERE;
use super::outline::Kind;
use super::survey::{Def, Survey};
use crate::repo::imports::{BindingKind, Family, FileId};
use crate::source::quick_hash as hash;

/// How many calls deep the copies that a copy uses are compared.
const MAX_DEPTH: usize = 4;

/// How many items have each shape.
struct Shapes(HashMap<u64, usize>);

impl Survey<'_> {
    pub(super) fn is_repeated(&self, shape: u64) -> bool {
        self.shapes().0.get(&shape).is_some_and(|count| *count > 1)
    }

    fn shapes(&self) -> Arc<Shapes> {
        self.repo().memo(|| {
            let mut counts = HashMap::new();
            let items = self.index.facts.iter().flat_map(|facts| &facts.outline.items);
            items
                .filter(|it| it.shape != 0)
                .for_each(|it| *counts.entry(it.shape).or_default() += 1);
            Shapes(counts)
        })
    }

    /// The same for two definitions only if they are copies.
    pub(super) fn identity(&self, def: Def) -> u64 {
        self.identity_at(def, 0)
    }

    pub(super) fn meaning(&self, file: FileId, name: &str) -> u64 {
        self.meaning_at(file, name, 0)
    }

    fn identity_at(&self, def: Def, depth: usize) -> u64 {
        let item = self.item(def);
        let is_compared =
            depth < MAX_DEPTH && self.is_repeated(item.shape) && !self.is_variant(def.0);
        let Some(detail) = is_compared.then(|| self.detail(def.0)).flatten() else {
            return hash(def);
        };
        let Some(body) = detail.bodies.get(def.1) else { return hash(def) };
        self.memo((def, depth), || {
            let meaning = |name: &String| {
                if **name == *item.name { 0 } else { self.meaning_at(def.0, name, depth + 1) }
            };
            hash((
                item.kind == Kind::Function,
                body.print,
                body.free.iter().map(meaning).collect::<Vec<_>>(),
            ))
        })
    }

    fn meaning_at(&self, file: FileId, name: &str, depth: usize) -> u64 {
        let own = hash((file, name));
        let (Some(detail), Some(family)) = (self.detail(file), self.family(file)) else {
            return own;
        };
        if name == HERE {
            return own;
        } else if let Some(binding) = detail.binding(name) {
            let taken = binding.imported.as_ref().map(|it| it.text.as_str());
            let module = binding.module.trim_start_matches("node:");
            return match self.target(file, binding).as_deref() {
                Some(&[home]) if let Some(def) = taken.and_then(|it| self.def_named(home, it)) => {
                    self.identity_at(def, depth)
                }
                Some(files @ [_, ..]) => hash((files, taken, binding.kind as u8)),
                _ if binding.is_relative() => hash((self.folder(file), module, taken)),
                _ => hash((module, taken, binding.kind as u8)),
            };
        } else if let Some(def) = self.def_named(file, name) {
            return self.identity_at(def, depth);
        } else if detail.top.contains(name) {
            return own;
        }
        if family == Family::Go {
            let siblings = self.siblings(file);
            let holders = || siblings.iter().copied().filter(|&it| self.may_hold(it, name));
            if let Some(def) = holders().find_map(|it| self.def_named(it, name)) {
                return self.identity_at(def, depth);
            }
            // Generated files have no outline.
            let defines = |it: FileId| {
                self.index.facts[it].is_generated
                    && self.detail(it).is_none_or(|it| it.top.contains(name))
            };
            if let Some(home) = holders().find(|&it| defines(it)) {
                return hash((home, name));
            }
        }
        let globs = detail
            .bindings
            .iter()
            .filter(|it| it.kind == BindingKind::Glob && family != Family::JavaScript);
        let mut sources = Vec::new();
        for glob in
            globs.filter(|glob| self.source(file).indentation(glob.statement.start).is_empty())
        {
            match self.target(file, glob).as_deref() {
                Some(&[home]) if let Some(def) = self.def_named(home, name) => {
                    return self.identity_at(def, depth);
                }
                Some(files @ [_, ..]) => sources.push(hash(files)),
                Some([]) => sources.push(hash(&glob.module)),
                None => return own,
            }
        }
        hash((name, sources))
    }
}
