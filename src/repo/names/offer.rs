//! What an import that is not written yet would get from a module.

use std::sync::Arc;

use super::interface::{Interface, WHOLE};
use super::places::{Place, Walk};
use super::route::{DEFAULT, Reference, Route, Space};
use super::store::{Module, Store};
use super::symbol::Symbol;
use crate::parse::grammar;
use crate::repo::imports::{Family, FileId};
use crate::repo::{Answer, Repo};
use crate::source::path;

/// How a file gives a name to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    Member,
    /// A member that only the type checker knows.
    Type,
    /// JavaScript's default export, or all of `module.exports`.
    Default,
    /// It is defined, and not exported.
    Private,
    Missing,
}

impl<'a> Repo<'a> {
    /// Where an import of `module` in the file `from` would lead.
    pub(crate) fn module(&self, family: Family, from: FileId, module: &str) -> Arc<Module> {
        self.memo(Store::default).module(self, family, from, module)
    }

    pub(crate) fn interface(&self, file: FileId) -> Answer<Arc<Interface>> {
        self.memo(Store::default).interface(self, file)
    }

    pub(crate) fn offer(&'a self, family: Family, file: FileId, name: &str) -> Answer<Offer> {
        let (interface, mut walk) = (self.interface(file)?, Walk::new(self, family));
        let found = walk.member(file, &[], name, Space::Any, false);
        if found.is_found || !found.places.is_empty() {
            let mut is_type = |place: &Place| {
                let Place::Item(home, path) = place else { return false };
                let members = walk.interface(*home).members.get(path).cloned();
                members.is_some_and(|all| all.iter().all(|member| member.space == Space::Type))
            };
            let mut items = found.places.iter().filter(|place| matches!(place, Place::Item(..)));
            let is_type = family == Family::JavaScript
                && items.clone().next().is_some()
                && items.all(&mut is_type);
            return Ok(if is_type { Offer::Type } else { Offer::Member });
        }
        let path = self.tree.entries()[file].path.as_str();
        let stem = path::stem(path);
        let is_named_so = Symbol { names: Vec::new(), from: stem.to_owned() }.is_default(name);
        let is_defined = interface.members.contains_key(&vec![name.to_owned()]);
        let is_default = match [DEFAULT, WHOLE].iter().find_map(|key| interface.exports.get(*key)) {
            Some(routes) => {
                routes.iter().any(|route| route.last_names(family).any(|last| last == name))
                    || !is_defined && (is_named_so || interface.exports.len() == 1)
            }
            // A component's file has a default export without saying so.
            None => family == Family::JavaScript && grammar::language_of(path).is_none(),
        };
        match walk.doubt {
            _ if is_default => Ok(Offer::Default),
            _ if is_defined => Ok(Offer::Private),
            Some(unknown) => Err(unknown),
            None => Ok(Offer::Missing),
        }
    }

    /// Whether `name`, imported from `module` in the file `from`, would be `symbol`.
    pub(crate) fn passes_on(
        &'a self,
        family: Family,
        from: FileId,
        (module, name): (&str, &str),
        symbol: &Symbol,
    ) -> bool {
        let routes = vec![Route::module(module).then(&[name])];
        let sought = self.seek(symbol);
        self.refers_to(from, family, &sought)(&Reference { routes, space: Space::Any }) == Ok(true)
    }
}

impl Interface {
    /// The name in Go's `package` clause.
    pub(crate) fn package(&self) -> &str {
        &self.package
    }

    /// The names that it defines at the top. Imports are left out.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &str> {
        let own = self.members.iter().filter(|(path, members)| {
            let route = Route::defined(Vec::clone(path));
            path.len() == 1 && members.iter().any(|member| member.route == route)
        });
        own.map(|(path, _)| path[0].as_str())
    }
}
