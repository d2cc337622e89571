//! Follows a route through the modules of a tree, to the places where it ends.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::interface::{Interface, WHOLE};
use super::route::{DEFAULT, Route, Space, Start};
use super::store::Store;
use crate::repo::imports::{Family, FileId, Target};
use crate::repo::{Repo, Unknown};
use crate::source::{RelPath, path};

const MAX_DEPTH: usize = 256;
const RUST_PRELUDE: &[(&str, &[&str])] = &[
    ("boxed", &["Box"]),
    ("clone", &["Clone"]),
    ("convert", &["AsMut", "AsRef", "From", "Into", "TryFrom", "TryInto"]),
    ("default", &["Default"]),
    ("marker", &["Copy", "Send", "Sized", "Sync", "Unpin"]),
    ("mem", &["align_of", "drop", "size_of", "size_of_val"]),
    ("ops", &["Drop", "Fn", "FnMut", "FnOnce"]),
    ("option", &["Option"]),
    ("result", &["Result"]),
    ("string", &["String", "ToString"]),
    ("vec", &["Vec"]),
];

/// Two uses refer to the same thing if they share a place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    /// A file of the tree, or something that it defines.
    Item(FileId, Vec<String>),
    /// The same in a Go package, by its folder.
    Package(String, Vec<String>),
    /// By the parts of its full name, which is all that is known of what lies outside the tree.
    Named(Vec<String>),
    /// A module without a file, as `from` spells it. Its submodules may have files.
    Prefix { from: FileId, module: String, is_lost: bool },
}

pub(super) type Places = BTreeSet<Place>;

#[derive(Clone, Default)]
pub(super) struct Lookup {
    pub(super) places: Places,
    /// Otherwise the places are those that a glob from outside the tree may supply.
    pub(super) is_found: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Question {
    Member(FileId, Vec<String>, Space, bool),
    Glob(FileId, usize),
    Whole(FileId),
}

/// One question's way through the tree.
pub(super) struct Walk<'a> {
    repo: &'a Repo<'a>,
    store: Arc<Store>,
    family: Family,
    /// A question that is still open has the empty answer, which ends cycles.
    answers: HashMap<Question, Lookup>,
    depth: usize,
    /// The module of a glob is being looked up.
    is_in_glob: bool,
    /// The first reason why there may be more places.
    pub(super) doubt: Option<Unknown>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(repo: &'a Repo<'a>, family: Family) -> Self {
        let store = repo.memo(Store::default);
        Self {
            repo,
            store,
            family,
            answers: HashMap::new(),
            depth: 0,
            is_in_glob: false,
            doubt: None,
        }
    }

    fn path(&self, file: FileId) -> &'a RelPath {
        &self.repo.tree.entries()[file].path
    }

    pub(super) fn interface(&mut self, file: FileId) -> Arc<Interface> {
        self.store.interface(self.repo, file).unwrap_or_else(|unknown| {
            self.doubt.get_or_insert(unknown);
            Arc::default()
        })
    }

    pub(super) fn doubt_module(&mut self, from: FileId, module: &str) {
        let cause = format!("names were not followed through `{module}`: its source was not found");
        self.doubt.get_or_insert(Unknown::at(self.path(from), cause));
    }

    fn ask(
        &mut self,
        question: impl Fn() -> Question,
        file: FileId,
        answer: impl FnOnce(&mut Self) -> Lookup,
    ) -> Lookup {
        if let Some(known) = self.answers.get(&question()) {
            return known.clone();
        }
        if self.depth == MAX_DEPTH {
            let cause = format!("a name was not followed through more than {MAX_DEPTH} re-exports");
            self.doubt.get_or_insert(Unknown::at(self.path(file), cause));
            return Lookup::default();
        }
        self.answers.insert(question(), Lookup::default());
        self.depth += 1;
        let found = answer(self);
        self.depth -= 1;
        self.answers.insert(question(), found.clone());
        found
    }

    /// Where the routes of `file` end.
    pub(super) fn follow(&mut self, file: FileId, routes: &[Route], space: Space) -> Places {
        let mut ends = Places::new();
        for route in routes {
            let (start, rest) = match (&route.start, &route.path[..]) {
                (Start::Defined(path), rest) => {
                    (Places::from([self.own(file, path.clone())]), rest)
                }
                (Start::Module(module), rest) => (self.module(file, module), rest),
                (Start::Unbound(globs), [name, rest @ ..]) => {
                    let space = if rest.is_empty() { space } else { Space::Type };
                    (self.unbound(file, globs, name, space), rest)
                }
                (Start::Unbound(_), []) => continue,
            };
            ends.extend(self.descend(start, rest, space));
        }
        ends
    }

    pub(super) fn descend(&mut self, mut places: Places, path: &[String], space: Space) -> Places {
        for (index, name) in path.iter().enumerate() {
            let space = if index + 1 == path.len() { space } else { Space::Type };
            places = places.iter().flat_map(|place| self.step(place, name, space)).collect();
        }
        places
    }

    pub(super) fn own(&mut self, file: FileId, path: Vec<String>) -> Place {
        if self.family != Family::Go {
            return Place::Item(file, path);
        }
        // These can share a folder with the package that others import.
        let (folder, package) = (path::parent(self.path(file)), &self.interface(file).package);
        match package == "main" || package.ends_with("_test") {
            true => Place::Package(format!("{folder}:{package}"), path),
            false => Place::Package(folder.to_owned(), path),
        }
    }

    pub(super) fn module(&mut self, from: FileId, module: &str) -> Places {
        let (found, separator) =
            (self.store.module(self.repo, self.family, from, module), self.family.separator());
        self.doubt = self.doubt.take().or_else(|| found.unknown.clone());
        let Some(import) = &found.import else { return Places::new() };
        let named = |name: &str| {
            let is_standard = self.family == Family::Rust && matches!(name, "core" | "alloc");
            let name = if is_standard { "std" } else { name };
            Place::Named(name.split(separator).map(str::to_owned).collect())
        };
        let mut places: Places = import.packages.iter().map(|name| named(name)).collect();
        // Rust's resolver stops at the deepest module that has a file.
        let is_whole = self.family != Family::Rust
            || import.name.matches(separator).count() == module.matches(separator).count();
        let prefix = |is_lost| Place::Prefix { from, module: module.to_owned(), is_lost };
        match (&import.target, self.family) {
            (Target::Files(files), Family::Go) => {
                let folder = files.first().map(|&file| path::parent(self.path(file)));
                places.extend(folder.map(|folder| Place::Package(folder.to_owned(), Vec::new())));
            }
            (Target::Files(files), _) if files.is_empty() => places.extend([prefix(false)]),
            (Target::Files(files), _) if is_whole => {
                for &file in files {
                    if path::file_name(self.path(file)) == "package.json" {
                        self.doubt_module(from, module);
                    }
                    places.extend(self.enter(file));
                }
            }
            (Target::Outside, _) => {}
            (_, Family::Python | Family::Rust) => places.extend([prefix(true)]),
            (_, Family::Go) => {}
            (_, Family::JavaScript) => {
                places.insert(named(module));
                self.doubt_module(from, module);
            }
        }
        places
    }

    /// A file as a module, and what it exports in its own place.
    pub(super) fn enter(&mut self, file: FileId) -> Places {
        let whole = |walk: &mut Self| {
            let interface = (walk.family == Family::JavaScript).then(|| walk.interface(file));
            let routes = interface.as_ref().and_then(|interface| interface.exports.get(WHOLE));
            let places = walk.follow(file, routes.map_or(&[], Vec::as_slice), Space::Any);
            Lookup { places, is_found: true }
        };
        let mut places = self.ask(|| Question::Whole(file), file, whole).places;
        places.insert(Place::Item(file, Vec::new()));
        places
    }

    fn step(&mut self, place: &Place, name: &str, space: Space) -> Places {
        let longer = |path: &[String]| [path, &[name.to_owned()]].concat();
        let is_default = self.family == Family::JavaScript && name == DEFAULT;
        Places::from([match place {
            // What is outside the tree may be CommonJS, whose default export is the module.
            Place::Named(_) if is_default => place.clone(),
            Place::Named(path) => Place::Named(longer(path)),
            Place::Package(folder, path) => Place::Package(folder.clone(), longer(path)),
            Place::Prefix { from, module, .. } => {
                let separator = if module.ends_with('.') { "" } else { self.family.separator() };
                return self.module(*from, &format!("{module}{separator}{name}"));
            }
            Place::Item(file, path) if self.family == Family::Rust && name == "super" => {
                match path.split_last() {
                    Some((_, outer)) => Place::Item(*file, outer.to_vec()),
                    None => return self.module(*file, name),
                }
            }
            Place::Item(file, path) => {
                let Lookup { mut places, is_found } = self.member(*file, path, name, space, false);
                if !is_found && is_default && path.is_empty() {
                    places.extend(self.enter(*file));
                }
                places.extend((!is_found).then(|| Place::Item(*file, longer(path))));
                return places;
            }
        }])
    }

    /// What the module `module` of `file` has under `name`. A glob takes only what `is_public`.
    pub(super) fn member(
        &mut self,
        file: FileId,
        module: &[String],
        name: &str,
        space: Space,
        is_public: bool,
    ) -> Lookup {
        if !module.is_empty() && self.family != Family::Rust {
            return Lookup::default();
        }
        let key = [module, &[name.to_owned()]].concat();
        let bound = |walk: &mut Self| {
            let interface = walk.interface(file);
            let routes = walk.bound(&interface, &key, space, is_public);
            let places = walk.follow(file, &routes, space);
            if !places.is_empty() {
                return Lookup { places, is_found: true };
            }
            let globs = interface.globs.iter().enumerate().filter(|(_, glob)| {
                glob.module.as_deref() == Some(module) && (glob.is_public || !is_public)
            });
            let takes_it = walk.family != Family::JavaScript || name != DEFAULT;
            let globs: Vec<_> = globs.map(|glob| glob.0).filter(|_| takes_it).collect();
            walk.through_globs(file, &globs, name, space)
        };
        if is_public && self.family == Family::Python {
            let listed = &self.interface(file).listed;
            let is_listed = |listed: &Vec<String>| listed.iter().any(|other| other == name);
            if !listed.as_ref().map_or(!name.starts_with('_'), is_listed) {
                return Lookup::default();
            }
        }
        let found = self.ask(|| Question::Member(file, key.clone(), space, is_public), file, bound);
        if found.is_found || is_public {
            return found;
        }
        // Python's submodules need no declaration, and Rust's may have one that a macro hides.
        let submodule = match self.family {
            Family::Python if path::file_name(self.path(file)).starts_with("__init__.") => {
                format!(".{name}")
            }
            Family::Rust if space == Space::Type => format!("self::{}", key.join("::")),
            _ => return found,
        };
        let places = self.module(file, &submodule);
        let is_lost = |place: &Place| matches!(place, Place::Prefix { is_lost: true, .. });
        if places.iter().any(is_lost) { found } else { Lookup { places, is_found: true } }
    }

    fn bound(
        &self,
        interface: &Interface,
        key: &[String],
        space: Space,
        is_public: bool,
    ) -> Vec<Route> {
        if self.family == Family::JavaScript {
            return key
                .last()
                .and_then(|name| interface.exports.get(name))
                .cloned()
                .unwrap_or_default();
        }
        let mut members: Vec<_> = interface.members.get(key).into_iter().flatten().collect();
        members.retain(|member| {
            member.space.meets(space)
                && (member.is_public || !is_public || self.family != Family::Rust)
        });
        // An import cannot tell its space, and would clash if it shared this one.
        if space != Space::Any && members.iter().any(|member| member.space == space) {
            members.retain(|member| member.space == space);
        }
        members.into_iter().map(|member| member.route.clone()).collect()
    }

    fn through_globs(&mut self, file: FileId, globs: &[usize], name: &str, space: Space) -> Lookup {
        let (mut found, mut possible) = (Places::new(), Places::new());
        for &index in globs {
            let source = |walk: &mut Self| {
                let interface = walk.interface(file);
                let routes = interface.globs.get(index).map_or(&[][..], |glob| &glob.routes);
                let was_in_glob = std::mem::replace(&mut walk.is_in_glob, true);
                let places = walk.follow(file, routes, Space::Type);
                walk.is_in_glob = was_in_glob;
                Lookup { places, is_found: true }
            };
            let modules = self.ask(|| Question::Glob(file, index), file, source).places;
            let is_known = modules.iter().any(|place| matches!(place, Place::Item(..)));
            for module in &modules {
                let Place::Item(other, path) = module else {
                    if !is_known {
                        possible.extend(self.step(module, name, space));
                    }
                    continue;
                };
                let lookup = self.member(*other, path, name, space, !self.is_within(file, *other));
                if lookup.is_found {
                    found.extend(lookup.places);
                } else {
                    possible.extend(lookup.places);
                    // The variants of an enum are not among the members.
                    let variant = Place::Item(*other, [path, &[name.to_owned()][..]].concat());
                    possible.extend((!path.is_empty()).then_some(variant));
                }
            }
        }
        let is_found = !found.is_empty();
        Lookup { places: if is_found { found } else { possible }, is_found }
    }

    /// Whether `file` is, or is a submodule of, the Rust module `other`, and sees what is private there.
    fn is_within(&self, file: FileId, other: FileId) -> bool {
        let module = self.path(other);
        let folder = match path::file_name(module) {
            "mod.rs" | "lib.rs" | "main.rs" => path::parent(module),
            _ => module.trim_end_matches(".rs"),
        };
        self.family == Family::Rust && (file == other || path::is_within(self.path(file), folder))
    }

    /// A name that the file does not declare.
    fn unbound(&mut self, file: FileId, globs: &[usize], name: &str, space: Space) -> Places {
        let Lookup { mut places, is_found } = self.through_globs(file, globs, name, space);
        // If each glob might supply the module of each other, the places would double with each.
        if self.is_in_glob && !is_found {
            places.clear();
        }
        let named =
            |path: &[&str]| Place::Named(path.iter().map(|&part| part.to_owned()).collect());
        match (self.family, name) {
            _ if is_found => {}
            (Family::JavaScript, "exports") => places.extend([Place::Item(file, Vec::new())]),
            (Family::JavaScript, "globalThis" | "global" | "self" | "window") => {
                places.insert(named(&["globalThis"]));
            }
            (Family::JavaScript, _) => places.extend([named(&["globalThis", name])]),
            (Family::Python, _) => places.extend([named(&["builtins", name])]),
            (Family::Go, _) => {
                places.extend([self.own(file, vec![name.to_owned()]), named(&["builtin", name])]);
                if space == Space::Type {
                    places.extend(self.go_package(file, name));
                }
            }
            (Family::Rust, _) if space == Space::Macro => {
                places.insert(named(&["std", name]));
                // An exported macro belongs to the crate's root, which also takes those of others.
                for root in self.crate_roots(file) {
                    places.insert(Place::Item(root, vec![name.to_owned()]));
                    for other in &self.interface(root).macro_crates {
                        let other = self.module(root, other);
                        places.extend(self.descend(other, &[name.to_owned()], space));
                    }
                }
            }
            (Family::Rust, _) => match RUST_PRELUDE.iter().find(|row| row.1.contains(&name)) {
                Some((module, _)) => places.extend([named(&["std", module, name])]),
                None if space != Space::Value => places.extend(self.module(file, name)),
                None => {}
            },
        }
        places
    }

    pub(super) fn crate_roots(&self, file: FileId) -> Vec<FileId> {
        let found = self.store.module(self.repo, Family::Rust, file, "crate");
        match found.import.as_ref().map(|import| &import.target) {
            Some(Target::Files(files)) => files.clone(),
            _ => vec![file],
        }
    }

    /// The name by which a package's tests, examples and programs know its library.
    pub(super) fn library_name(&self, file: FileId) -> Option<String> {
        let manifest = path::ancestors(self.path(file))
            .find_map(|folder| self.repo.manifest(&path::join(folder, "Cargo.toml")?).ok()?)?;
        Some(manifest.library_name.as_ref().or(manifest.name.as_ref())?.replace('-', "_"))
    }

    /// Whether some file of the Go package that `file` is in declares `name`.
    pub(super) fn is_in_go_package(&mut self, file: FileId, name: &str) -> bool {
        let (repo, own, key) = (self.repo, self.interface(file), [name.to_owned()]);
        let (folder, is_test) =
            (path::parent(self.path(file)), self.path(file).ends_with("_test.go"));
        let mut siblings = repo.tree.below(folder).iter().filter(|entry| {
            path::parent(&entry.path) == folder
                && entry.path.ends_with(".go")
                && (is_test || !entry.path.ends_with("_test.go"))
        });
        let definition = Route::defined(key.to_vec());
        siblings.any(|entry| {
            let other = self.interface(repo.file_id(entry));
            let mut members = other.members.get(&key[..]).into_iter().flatten();
            other.package == own.package && members.any(|member| member.route == definition)
        })
    }

    /// An imported package whose `name` is not the one that its path suggests.
    fn go_package(&mut self, file: FileId, name: &str) -> Places {
        for module in &self.interface(file).modules {
            let found = self.store.module(self.repo, Family::Go, file, module);
            let is_it = match found.import.as_ref().map(|import| &import.target) {
                Some(Target::Files(files)) => {
                    files.first().is_some_and(|&first| self.interface(first).package == name)
                }
                _ => {
                    let last = path::file_name(module);
                    last == name && last.starts_with('v')
                        || last.replace('-', "") == name && last != name
                }
            };
            if is_it {
                return self.module(file, module);
            }
        }
        Places::new()
    }
}
