//! What a name would mean at some place of a file, for code that is about to be written there.

use std::collections::HashMap;

use super::exports::Export;
use super::reader::Reader;
use super::route::{Reference, Space};
use super::scopes::Path;
use super::uses::File;
use crate::parse::embedded::Arguments;
use crate::parse::grammar::Ast;
use crate::repo::imports::{Binding, Family};
use crate::source::Source;

/// A declaration is known by the offset of its name.
pub(crate) struct InScope<'a> {
    file: File<'a>,
    mentions: HashMap<&'a str, Vec<(usize, Space)>>,
}

impl<'a> InScope<'a> {
    /// `bindings` are those of `asts`, which are all of `family`.
    pub(crate) fn of(
        asts: &[&Ast],
        arguments: &[Arguments],
        bindings: &'a [Binding],
        family: Family,
        source: &'a Source,
    ) -> Self {
        let reader = Reader::of(asts, arguments, family, source.text());
        let file = File::new(reader, bindings, family, source);
        let mut mentions: HashMap<_, Vec<_>> = HashMap::new();
        for mention in file.reader.mentions.iter().filter(|mention| !mention.is_loaded) {
            let first = &mention.parts[0];
            let space = file.scopes.space_of_first(mention.parts.len(), mention.space);
            if !file.reader.defined.contains(&first.name_start) {
                mentions.entry(first.name).or_default().push((first.name_start, space));
            }
        }
        for export in &file.reader.exports {
            if let Export::Local { local, at, .. } = export {
                mentions.entry(*local).or_default().push((*at, Space::Any));
            }
        }
        Self { file, mentions }
    }

    /// The declarations that `name` may mean at `at`. None for a global, or what a glob brings.
    pub(crate) fn declarations(&self, name: &str, at: usize, space: Space) -> Vec<usize> {
        let visible = self.file.scopes.visible(name, at, space, None);
        visible.iter().map(|placed| placed.declaration.start).collect()
    }

    /// Each place where `name` stands alone or starts a path, with the declarations that it means.
    pub(crate) fn mentions(
        &self,
        name: &str,
        space: Space,
    ) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let mentions = self.mentions.get(name).into_iter().flatten();
        let mentions = mentions.filter(move |mention| mention.1.meets(space));
        mentions.map(move |&(at, space)| (at, self.declarations(name, at, space)))
    }

    /// Where the path of `names` would lead from `at`.
    pub(crate) fn reference(&self, names: Vec<&str>, at: usize, space: Space) -> Reference {
        Reference { routes: self.file.scopes.routes(&Path { names, at }, space), space }
    }
}
