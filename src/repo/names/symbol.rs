//! A definition that is asked for by name, and whether a use refers to it.

use std::collections::HashMap;

use strum::VariantArray;

use super::interface::WHOLE;
use super::mention::{MAX_PARTS, is_identifier};
use super::places::{Place, Places, Walk};
use super::route::{DEFAULT, Reference, Space};
use crate::parse::grammar;
use crate::repo::imports::{Family, FileId};
use crate::repo::{Answer, Repo};
use crate::source::{path, words};
use crate::tree::{Entry, Found};

/// The packages of Go's standard library whose paths have one part.
const GO_STANDARD: &str = "bufio builtin bytes cmp context crypto embed encoding errors expvar flag \
    fmt hash html image io iter log maps math mime net os path plugin reflect regexp runtime slices \
    sort strconv strings structs sync syscall testing time unicode unique unsafe weak";

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    /// Each as its parts. Any of them counts.
    pub(crate) names: Vec<Vec<String>>,
    /// A package or a module as its language spells it, or a root-relative file.
    pub(crate) from: String,
}

impl Symbol {
    /// The parts of `a.b` or `a::b`, which may end in the `!` of a macro.
    pub(crate) fn parts(name: &str) -> Option<Vec<String>> {
        let parts =
            name.strip_suffix('!').unwrap_or(name).split('.').flat_map(|part| part.split("::"));
        let parts: Vec<_> = parts.map(str::to_owned).collect();
        (parts.len() < MAX_PARTS && parts.iter().all(|part| is_identifier(part))).then_some(parts)
    }

    /// The languages in which `from` can mean anything.
    pub(crate) fn families(&self) -> Vec<Family> {
        let from = self.from.as_str();
        match Family::of(from) {
            Some(family) => vec![family],
            None if from.contains("::") => vec![Family::Rust],
            None if from.starts_with(['@', '#', '~', '$']) || from.contains(':') => {
                vec![Family::JavaScript]
            }
            None if from.contains('/') => vec![Family::JavaScript, Family::Go],
            None => Family::VARIANTS.to_vec(),
        }
    }

    /// Whether a name stands for the default export of a package, as `axios` does in `axios`.
    pub(crate) fn is_default(&self, name: &str) -> bool {
        let squeezed = |text: &str| text.replace(['-', '_', '.'], "").to_lowercase();
        let last = path::file_name(&self.from);
        let first_word = last.split(['-', '.']).next().unwrap_or(last);
        let may_be_package =
            Family::of(last).is_none() || self.from == last && last.ends_with(".js");
        name == DEFAULT
            || may_be_package
                && [last, first_word].iter().any(|word| squeezed(word) == squeezed(name))
    }
}

/// A symbol in one tree.
pub(crate) struct Sought<'a> {
    pub(super) symbol: &'a Symbol,
    home: Home,
    /// A file of the Go package in a folder at the root, whose name other languages take for a module.
    go_package: Option<FileId>,
}

enum Home {
    /// One file, or those of a Go package.
    Files(Vec<FileId>),
    /// Each file looks it up as it would an import.
    Module,
    /// A file that the tree lacks. An import that ends in its name stands for it.
    Missing,
}

/// Why a symbol that names a file may have no uses.
pub(crate) struct Absence {
    pub(crate) cause: String,
    pub(crate) is_certain: bool,
}

impl<'a> Repo<'a> {
    pub(crate) fn seek<'s>(&self, symbol: &'s Symbol) -> Sought<'s> {
        let from = symbol.from.as_str();
        let file = |path: &str| match self.tree.resolve(path) {
            Found::Entry(entry) => Some(vec![self.file_id(entry)]),
            _ => None,
        };
        let without_extension = || {
            let ends = [".ts", ".tsx", ".js", ".jsx", "/index.ts", "/index.js"];
            ends.iter().find_map(|end| file(&format!("{from}{end}")))
        };
        let go_folder = || {
            let files = self.tree.below(from).iter().filter(|entry| {
                path::parent(&entry.path) == from
                    && entry.path.ends_with(".go")
                    && !entry.path.ends_with("_test.go")
            });
            Some(files.map(|entry| self.file_id(entry)).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        let home = match Family::of(from) {
            Some(_) if let Some(files) = file(from) => Home::Files(files),
            Some(_) if self.is_package_name(from) => Home::Module,
            Some(_) => Home::Missing,
            None if from.contains('/') => {
                without_extension().or_else(go_folder).map_or(Home::Module, Home::Files)
            }
            None => Home::Module,
        };
        let is_bare = matches!(home, Home::Module) && !words::is_among(GO_STANDARD, from);
        let go_package = is_bare.then(go_folder).flatten().map(|files| files[0]);
        Sought { symbol, home, go_package }
    }

    /// Whether a name with the extension of a file is that of a package, as `chart.js` and
    /// `example.com/nats.go` are.
    fn is_package_name(&self, name: &str) -> bool {
        let first = name.split('/').next().unwrap_or(name);
        let is_declared = |entry: &Entry| {
            let manifest = self.manifest(&entry.path).ok().flatten();
            manifest
                .is_some_and(|found| found.dependencies.iter().any(|listed| listed.key == first))
        };
        let mut manifests = self.tree.entries().iter();
        match Family::of(name) {
            Some(Family::Go) => first != name && first.contains('.'),
            Some(Family::JavaScript) => {
                name.starts_with(['@', '#', '~', '$'])
                    || manifests.any(|entry| {
                        path::file_name(&entry.path) == "package.json" && is_declared(entry)
                    })
            }
            _ => false,
        }
    }

    /// What is wrong with a symbol that names a file: the file is missing, or lacks a name.
    pub(crate) fn absence(&'a self, sought: &Sought<'_>) -> Option<Absence> {
        let Symbol { names, from } = sought.symbol;
        let files = match &sought.home {
            Home::Module => return None,
            Home::Files(files) => files,
            Home::Missing => {
                let may_be_package = from.ends_with(".js") && !from.contains('/');
                let cause = match may_be_package {
                    true => format!("`{from}` is neither a file nor a declared dependency"),
                    false => format!("there is no file `{from}`"),
                };
                return Some(Absence { cause, is_certain: !may_be_package });
            }
        };
        let family = Family::of(&self.tree.entries()[files[0]].path)?;
        let mut walk = Walk::new(self, family);
        let is_there = |name: &str, file: FileId, walk: &mut Walk<'_>| {
            let (interface, lookup) =
                (walk.interface(file), walk.member(file, &[], name, Space::Any, false));
            let is_whole = interface.exports.contains_key(WHOLE);
            // A component's file has a default export without saying so.
            let is_implied = name == DEFAULT && grammar::language_of(from).is_none();
            lookup.is_found
                || !lookup.places.is_empty()
                || is_whole
                || is_implied
                || interface.members.contains_key(&vec![name.to_owned()])
        };
        let mut firsts = names.iter().filter_map(|parts| parts.first());
        let name =
            firsts.find(|name| !files.iter().any(|&file| is_there(name, file, &mut walk)))?;
        let interface = walk.interface(files[0]);
        let known = interface.members.keys().filter_map(|path| path.first());
        let known = known.chain(interface.exports.keys()).map(String::as_str);
        let hint = words::closest(name, known).map(|other| format!(", but has `{other}`"));
        // A macro can define what no syntax shows.
        let is_written = family == Family::Rust
            && self.code(&self.tree.entries()[files[0]]).is_ok_and(|code| {
                code.text().lines().any(|line| line.contains('!') && words::has_word(line, name))
            });
        Some(Absence {
            cause: format!("`{from}` has no `{name}`{}", hint.unwrap_or_default()),
            is_certain: !interface.is_partial && walk.doubt.is_none() && !is_written,
        })
    }

    /// For each reference in `file`, whether it is a use of `sought`. The answer is unknown only for
    /// one that ends in the symbol's own name, since any import that is not found could rename it.
    pub(crate) fn refers_to(
        &'a self,
        file: FileId,
        family: Family,
        sought: &Sought<'_>,
    ) -> impl FnMut(&Reference) -> Answer<bool> {
        let homes = sought.places(&mut Walk::new(self, family), self, file, family);
        let mut answers = HashMap::new();
        move |reference| {
            if let Some(known) = answers.get(reference) {
                return Answer::clone(known);
            }
            let mut walk = Walk::new(self, family);
            let places = walk.follow(file, &reference.routes, reference.space);
            let is_it = !places.is_disjoint(&homes)
                || places.iter().any(|place| sought.is_spelt_by(place, family));
            for place in &places {
                if let Place::Prefix { from, module, is_lost: true } = place {
                    let outer = module.rsplit_once(family.separator()).map(|halves| halves.0);
                    walk.doubt_module(
                        *from,
                        outer.filter(|outer| !outer.is_empty()).unwrap_or(module),
                    );
                }
            }
            let mut written = reference.routes.iter().flat_map(|route| route.last_names(family));
            let lasts = || sought.symbol.names.iter().filter_map(|parts| parts.last());
            let is_like = written.any(|name| lasts().any(|last| last == name));
            let answer = walk.doubt.filter(|_| is_like && !is_it).map_or(Ok(is_it), Err);
            answers.insert(reference.clone(), answer.clone());
            answer
        }
    }
}

impl Sought<'_> {
    pub(crate) fn is_in_file(&self) -> bool {
        !matches!(self.home, Home::Module)
    }

    /// The names under which a JavaScript file imports what the symbol names there. No export tells
    /// those.
    pub(super) fn imported_names(&self, repo: &Repo<'_>) -> Vec<String> {
        let Home::Files(files) = &self.home else { return Vec::new() };
        let interface = Walk::new(repo, Family::JavaScript).interface(files[0]);
        let bound = self.symbol.names.iter().filter_map(|parts| interface.members.get(parts));
        let names = bound.flatten().flat_map(|member| member.route.last_names(Family::JavaScript));
        names.map(str::to_owned).collect()
    }

    /// The file that defines it, or those of its Go package, if it names them and they are there.
    pub(crate) fn files(&self) -> Option<&[FileId]> {
        if let Home::Files(files) = &self.home { Some(files) } else { None }
    }

    /// Where the symbol is, as `file` sees it.
    fn places(&self, walk: &mut Walk<'_>, repo: &Repo<'_>, file: FileId, family: Family) -> Places {
        let mut places = Places::new();
        for parts in &self.symbol.names {
            match &self.home {
                Home::Files(files)
                    if Family::of(&repo.tree.entries()[files[0]].path) == Some(family) =>
                {
                    places.extend(in_file(walk, files[0], parts, family));
                }
                Home::Files(_) => {}
                _ if family == Family::Go
                    && let Some(home) = self.go_package =>
                {
                    places.extend(in_file(walk, home, parts, family));
                }
                _ if family == Family::Go
                    && self.symbol.from == "builtin"
                    && walk.is_in_go_package(file, &parts[0]) => {}
                Home::Module | Home::Missing => {
                    places.extend(self.in_module(walk, file, parts, family))
                }
            }
        }
        for place in places.clone().iter().filter(|_| family == Family::Rust) {
            if let Place::Item(home, path) = place
                && let Some(members) = walk.interface(*home).members.get(path)
                && members.iter().any(|member| member.space == Space::Macro)
            {
                let name = Vec::from_iter(path.last().cloned());
                let roots = walk.crate_roots(*home).into_iter();
                places.extend(roots.map(|root| Place::Item(root, name.clone())));
            }
        }
        places
    }

    fn in_module(
        &self,
        walk: &mut Walk<'_>,
        file: FileId,
        parts: &[String],
        family: Family,
    ) -> Places {
        let from = self.symbol.from.as_str();
        let mut modules = from.split("::").map(str::to_owned);
        let first = modules.next().filter(|_| family == Family::Rust);
        let start = walk.module(file, first.as_deref().unwrap_or(from));
        let path: Vec<_> = modules.chain(parts.iter().cloned()).collect();
        let mut places = walk.descend(start.clone(), &path, Space::Any);
        if first.as_deref() == Some("crate")
            && let Some(library) = walk.library_name(file)
        {
            let mut root = walk.module(file, &library);
            root.retain(|place| matches!(place, Place::Item(..)));
            places.extend(walk.descend(root, &path, Space::Any));
        }
        let is_outside = start.iter().all(|place| matches!(place, Place::Named(_)));
        if family == Family::JavaScript && is_outside && self.symbol.is_default(&parts[0]) {
            places.extend(walk.descend(start, &parts[1..], Space::Any));
        }
        // In the tree, the files say better than the names what is the same.
        if !is_outside && places.iter().any(|place| matches!(place, Place::Item(..))) {
            let own: Vec<_> = from.split(family.separator()).map(str::to_owned).collect();
            places.retain(|place| !matches!(place, Place::Named(path) if path.starts_with(&own)));
        }
        places
    }

    /// Whether the symbol's file is missing, and `place` ends in that file's name and the symbol's.
    fn is_spelt_by(&self, place: &Place, family: Family) -> bool {
        if !matches!(self.home, Home::Missing) {
            return false;
        }
        let stem = |name: &'_ str| name.split('.').next().unwrap_or_default().to_owned();
        let from = self.symbol.from.as_str();
        let (own, folder) = (stem(path::file_name(from)), path::file_name(path::parent(from)));
        let is_folder =
            family == Family::Go || matches!(own.as_str(), "index" | "__init__" | "mod");
        let written: Vec<_> = match place {
            Place::Named(path) | Place::Item(_, path) => {
                path.iter().map(|name| stem(name)).collect()
            }
            Place::Prefix { module, .. } => module.split(family.separator()).map(stem).collect(),
            Place::Package(..) => return false,
        };
        self.symbol.names.iter().any(|parts| {
            let parts = parts.strip_prefix(&[DEFAULT.to_owned()]).unwrap_or(parts);
            let module = written.strip_suffix(parts).and_then(<[_]>::last);
            module.is_some_and(|module| *module == own || is_folder && module == folder)
        })
    }
}

fn in_file(walk: &mut Walk<'_>, file: FileId, parts: &[String], family: Family) -> Places {
    let interface = walk.interface(file);
    // What JavaScript exports under no name, or under another, is known by its own.
    if family == Family::JavaScript
        && !interface.exports.contains_key(&parts[0])
        && let Some(members) = interface.members.get(&parts[..1])
    {
        let routes: Vec<_> =
            members.iter().map(|member| member.route.clone().then(&parts[1..])).collect();
        return walk.follow(file, &routes, Space::Any);
    }
    let start =
        if family == Family::Go { [walk.own(file, Vec::new())].into() } else { walk.enter(file) };
    walk.descend(start, parts, Space::Any)
}
