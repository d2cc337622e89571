//! The uses of names in one file, and its interface.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use super::declarations::Reach;
use super::exports::Export;
use super::interface::{Glob, Interface, Member, WHOLE};
use super::mention::Mention;
use super::reader::Reader;
use super::route::{DEFAULT, Reference, Route, Space, Start};
use super::scopes::{Declaration, Lead, Meaning, Path, Scopes};
use super::templates;
use crate::parse::embedded::{Arguments, Trees};
use crate::parse::grammar::{self, Ast};
use crate::repo::imports::{self, Binding, BindingKind, Family, Reexport};
use crate::source::{Source, Span};

#[derive(Default)]
pub(crate) struct Names {
    pub(crate) interface: Interface,
    /// Sorted by their ends. Each of `a`, `a.b` and `a.b.c` is one.
    uses: Vec<Use>,
    /// For each mention, where its first name leads, and the names after that.
    chains: Vec<(Vec<Lead>, Vec<String>)>,
}

/// A name or a path that is neither a parameter nor a local, nor being defined or imported.
pub(crate) struct Use {
    pub(crate) span: Span,
    /// It is also a key, as in `{ name }`, or stands in a string, in markup or after a `$`.
    pub(crate) is_pinned: bool,
    pub(crate) name_start: usize,
    chain: usize,
    members: usize,
    space: Space,
}

impl Names {
    /// From all the trees of one file, and the arguments of its macros. `None` once `deadline` has
    /// passed.
    pub(crate) fn of(
        trees: &Trees,
        arguments: &[Arguments],
        source: &Source,
        deadline: Instant,
    ) -> Option<Self> {
        let asts = trees.asts();
        let family_of = |ast: &Ast| Family::of_language(*ast.lang());
        let Some(family) = asts.iter().find_map(family_of) else { return Some(Self::default()) };
        let asts: Vec<_> = asts.iter().filter(|ast| family_of(ast) == Some(family)).collect();
        let bindings: Vec<_> =
            asts.iter().flat_map(|ast| imports::bindings(*ast.lang(), ast, source)).collect();
        let reader = Reader::of(&asts, arguments, family, source.text());
        let mut file = File::new(reader, &bindings, family, source);
        let mut names = Self { interface: file.interface(), ..Self::default() };
        names.interface.is_partial = asts.iter().any(|ast| grammar::root_node(ast).has_error());
        for mention in &file.reader.mentions {
            grammar::in_time(deadline).continue_value()?;
            let store =
                trees.has_stores().then(|| templates::store(mention, &file.scopes, file.text));
            names.add(store.flatten().as_ref().unwrap_or(mention), &file);
        }
        for name in trees.template_names() {
            grammar::in_time(deadline).continue_value()?;
            if let Some(mention) = templates::mention(name, &file.scopes, file.text) {
                names.add(&mention, &file);
            }
        }
        names.uses.sort_by_key(|found| (found.span.end, found.span.start));
        names.uses.dedup_by_key(|found| found.span.clone());
        Some(names)
    }

    fn add(&mut self, mention: &Mention<'_>, file: &File<'_>) {
        let (first, len) = (&mention.parts[0], mention.parts.len());
        let leads = match mention.is_loaded {
            true => vec![(Route::module(first.name), false)],
            false => {
                let space = file.scopes.space_of_first(len, mention.space);
                file.scopes.leads(first.name, first.name_start, space)
            }
        };
        if leads.is_empty() || file.is_in_import(first.name_start) {
            return;
        }
        // In `exports.a = …`, a module speaks of itself.
        let is_own_exports = file.family == Family::JavaScript
            && first.name == "exports"
            && leads.iter().all(|(route, _)| matches!(route.start, Start::Unbound(_)));
        for (members, part) in mention.parts.iter().enumerate() {
            let is_last = members + 1 == len;
            let is_no_use = file.reader.defined.contains(&part.name_start)
                || (mention.is_loaded || is_own_exports) && members == 0
                || is_last && file.passed_on.contains(&mention.span)
                || file.family == Family::Rust
                    && matches!(part.name, "crate" | "$crate" | "self" | "super");
            if !is_no_use {
                self.uses.push(Use {
                    span: part.span.clone(),
                    is_pinned: mention.is_pinned,
                    name_start: part.name_start,
                    chain: self.chains.len(),
                    members,
                    space: file.scopes.space_of_first(len - members, mention.space),
                });
            }
        }
        let members = mention.parts[1..].iter().map(|part| part.name.to_owned());
        self.chains.push((leads, members.collect()));
    }

    pub(crate) fn family(&self) -> Option<Family> {
        self.interface.family
    }

    pub(crate) fn uses(&self) -> &[Use] {
        &self.uses
    }

    /// The use that the code at `span` is, or whose last name it is. Type arguments may follow.
    pub(crate) fn use_at(&self, span: &Span, source: &Source) -> Option<&Use> {
        let code = source.slice(span.clone());
        let cuts = code.match_indices(['<', '[']).map(|(at, _)| at).take(2);
        let cuts = cuts.filter(|_| match self.family() {
            Some(Family::Go) => code.ends_with(']'),
            _ => code.ends_with('>'),
        });
        std::iter::once(code.len()).chain(cuts).find_map(|len| {
            let end = span.start + code[..len].trim_end_matches([':', ' ']).len();
            let found = self.uses.get(self.uses.partition_point(|found| found.span.end < end))?;
            let starts = [found.span.start, found.name_start];
            (found.span.end == end && starts.contains(&span.start)).then_some(found)
        })
    }

    pub(crate) fn reference(&self, found: &Use) -> Reference {
        let (leads, members) = &self.chains[found.chain];
        let leads = leads.iter().filter(|(_, is_copy)| !is_copy || found.members > 0);
        let routes = leads.map(|(route, _)| route.clone().then(&members[..found.members]));
        Reference { routes: routes.collect(), space: found.space }
    }

    /// For a name that may be imported out of one of `names`, as `join` is out of `os.path`, a
    /// reference that leads to that as well. No other use shows such an owner.
    pub(crate) fn with_owner(&self, found: &Use, names: &[Vec<String>]) -> Option<Reference> {
        let family = self.family().filter(|it| matches!(it, Family::Python | Family::Rust))?;
        let is_named = |route: &Route| {
            let lasts = || names.iter().filter_map(|parts| parts.last());
            route.last_names(family).any(|name| lasts().any(|last| last == name))
        };
        let mut routes = (found.members == 0).then(|| self.reference(found).routes)?;
        let owners = routes.iter().flat_map(|route| route.owners(family));
        let owners: Vec<_> = owners.filter(is_named).collect();
        (!owners.is_empty() && !routes.iter().any(is_named)).then_some(())?;
        routes.extend(owners);
        Some(Reference { routes, space: Space::Any })
    }
}

/// A file whose scopes are known.
pub(super) struct File<'a> {
    family: Family,
    text: &'a str,
    pub(super) reader: Reader<'a>,
    bindings: &'a [Binding],
    pub(super) scopes: Scopes<'a>,
    /// Each mention's position, by its span.
    by_span: HashMap<Span, usize>,
    /// The mentions that an export only passes on.
    passed_on: HashSet<Span>,
}

impl<'a> File<'a> {
    pub(super) fn new(
        mut reader: Reader<'a>,
        bindings: &'a [Binding],
        family: Family,
        source: &'a Source,
    ) -> Self {
        let globs = bindings.iter().filter(|binding| binding.kind == BindingKind::Glob);
        let globs = globs.filter(|glob| glob.reexport != Reexport::Only);
        let globs: Vec<_> = globs.map(|glob| glob.statement.start).collect();
        let scopes = Scopes::new(family, std::mem::take(&mut reader.blocks), &globs);
        let spans = reader.mentions.iter().map(|mention| mention.span.clone());
        let (by_span, passed_on) = (spans.zip(0..).collect(), HashSet::new());
        let mut file =
            Self { family, text: source.text(), reader, bindings, scopes, by_span, passed_on };
        let mut imported: Vec<_> =
            bindings.iter().filter_map(|binding| file.imported(binding)).collect();
        let starts: HashSet<_> = imported.iter().map(|declaration| declaration.start).collect();
        let mut declarations = std::mem::take(&mut file.reader.declarations);
        // The parameter of `import("a").then(…)` reaches no further than any other.
        for own in declarations.iter().filter(|own| starts.contains(&own.start)) {
            if let Reach::Within(span) = &own.reach
                && let Some(import) = imported.iter_mut().find(|it| it.start == own.start)
            {
                import.reach = Reach::Within(span.clone());
            }
        }
        let outer_names = file.reader.outer_names.iter();
        let outer_names: HashSet<_> =
            outer_names.map(|&(name, at)| (name, file.scopes.frame_at(at))).collect();
        declarations.retain(|own| {
            !starts.contains(&own.start)
                && (file.scopes.is_top(own.start)
                    || !outer_names.contains(&(own.name, file.scopes.frame_at(own.start))))
        });
        for declaration in &mut declarations {
            if let Some(meaning) = file.meaning(declaration) {
                declaration.meaning = meaning;
            }
        }
        let names =
            bindings.iter().flat_map(|binding| binding.imported.iter().chain(&binding.local));
        file.reader.defined.extend(names.map(|name| name.span.start));
        file.scopes.declare(declarations.into_iter().chain(imported));
        file
    }

    /// A `use` can stand among the tokens of a macro.
    fn is_in_import(&self, at: usize) -> bool {
        let before = self.bindings.partition_point(|binding| binding.statement.start <= at);
        self.family == Family::Rust
            && self.bindings[..before].last().is_some_and(|binding| binding.statement.contains(&at))
    }

    fn imported(&self, binding: &'a Binding) -> Option<Declaration<'a>> {
        let local = binding.local.as_ref().filter(|_| binding.reexport != Reexport::Only)?;
        let reach = if self.family == Family::Python { Reach::Function } else { Reach::Block };
        Some(Declaration {
            meaning: self.source_of(binding),
            is_public: binding.reexport == Reexport::Also,
            ..Declaration::new(&local.text, local.span.start, reach, Space::Any)
        })
    }

    fn source_of(&self, binding: &'a Binding) -> Meaning<'a> {
        let (module, at) = (binding.module.as_str(), binding.statement.start);
        let member = match binding.kind {
            BindingKind::Default => Some(DEFAULT),
            _ => binding.imported.as_ref().map(|name| name.text.as_str()),
        };
        if self.family == Family::Rust {
            let names: Vec<_> = module.split("::").chain(member).collect();
            return match &names[..] {
                ["", first, rest @ ..] => Meaning::Import(Route::module(*first).then(rest)),
                [only] if self.text[at..].starts_with("extern") => {
                    Meaning::Import(Route::module(*only))
                }
                _ => Meaning::Alias(Path { names, at }),
            };
        }
        let module = match &binding.local {
            // Python's `import a.b` binds `a`.
            Some(local)
                if self.family == Family::Python
                    && binding.kind == BindingKind::Namespace
                    && self.text[local.span.end..].trim_start().starts_with('.') =>
            {
                &local.text
            }
            _ => module,
        };
        Meaning::Import(Route::module(module).then(member.as_slice()))
    }

    fn meaning(&self, declaration: &Declaration<'a>) -> Option<Meaning<'a>> {
        if self.reader.submodules.contains(&declaration.start) {
            let mut path = vec!["self".to_owned()];
            path.extend(self.scopes.modules_at(declaration.start));
            path.push(declaration.name.to_owned());
            return Some(Meaning::Import(Route::module(path.join("::"))));
        }
        let assigned = self.reader.assigned.get(&declaration.start)?;
        let (mut path, is_loaded) = self.path_at(&assigned.value)?;
        path.names.extend(&assigned.keys);
        Some(match (is_loaded, assigned.keys.is_empty()) {
            (true, false) => Meaning::Import(Route::module(path.names[0]).then(&path.names[1..])),
            (true, true) => return None,
            (false, false) => Meaning::Alias(path),
            (false, true) => Meaning::Copy(path),
        })
    }

    /// The path that the expression at `span` is, and whether it starts with a `require()`.
    fn path_at(&self, span: &Span) -> Option<(Path<'a>, bool)> {
        let mention = &self.reader.mentions[*self.by_span.get(span)?];
        let names = mention.parts.iter().map(|part| part.name).collect();
        Some((Path { names, at: mention.parts[0].name_start }, mention.is_loaded))
    }

    /// Where the expression at `span` leads, if it is a path that an export passes on.
    fn pass_on(&mut self, span: &Span) -> Vec<Route> {
        let routes = match self.path_at(span) {
            Some((path, true)) => vec![Route::module(path.names[0]).then(&path.names[1..])],
            Some((path, false)) => self.scopes.routes(&path, Space::Any),
            None => Vec::new(),
        };
        self.passed_on.extend((!routes.is_empty()).then(|| span.clone()));
        routes
    }

    fn routes(&self, binding: &'a Binding) -> Vec<Route> {
        match self.source_of(binding) {
            Meaning::Import(route) => vec![route],
            Meaning::Alias(path) => self.scopes.routes(&path, Space::Type),
            Meaning::Definition | Meaning::Copy(_) => Vec::new(),
        }
    }

    fn interface(&mut self) -> Interface {
        let listed: Option<Vec<_>> = std::mem::take(&mut self.reader.listed).into_iter().collect();
        let mut interface = Interface {
            family: Some(self.family),
            listed: listed.filter(|lists| !lists.is_empty()).map(|lists| lists.concat()),
            package: self.reader.package.to_owned(),
            ..Interface::default()
        };
        for (path, placed) in self.scopes.members() {
            let Declaration { space, is_public, .. } = placed.declaration;
            let routes = self.scopes.routes_of(placed).into_iter();
            let members = routes.map(|route| Member { route, space, is_public });
            interface.members.entry(path).or_default().extend(members);
        }
        for binding in self.bindings {
            self.add_import(binding, &mut interface);
        }
        interface.modules.sort_unstable();
        interface.modules.dedup();
        for export in std::mem::take(&mut self.reader.exports) {
            let (name, mut routes) = match export {
                Export::Local { name, local, at } => {
                    (name, self.scopes.routes(&Path { names: vec![local], at }, Space::Any))
                }
                Export::Value { name, value } => (name, self.pass_on(&value)),
                Export::Spread(value) => {
                    let routes = self.pass_on(&value);
                    interface.globs.push(Glob {
                        routes,
                        module: Some(Vec::new()),
                        is_public: true,
                    });
                    continue;
                }
            };
            if routes.is_empty() {
                routes
                    .push(Route::defined(vec![if name == WHOLE { DEFAULT } else { name }.into()]));
            }
            interface.exports.entry(name.to_owned()).or_default().extend(routes);
        }
        interface
    }

    fn add_import(&self, binding: &'a Binding, interface: &mut Interface) {
        let at = binding.statement.start;
        match (self.family, &binding.local) {
            (Family::Python | Family::Go, _) => interface.modules.push(binding.module.clone()),
            (Family::JavaScript, Some(local)) if binding.reexport == Reexport::Only => {
                interface
                    .exports
                    .entry(local.text.clone())
                    .or_default()
                    .extend(self.routes(binding));
            }
            (Family::Rust, _) if self.text[at..].starts_with("extern") => {
                let attributes = self.text[..at].rsplit([';', '}']).next().unwrap_or_default();
                if attributes.contains("#[macro_use") {
                    interface.macro_crates.push(binding.module.clone());
                }
            }
            _ => {}
        }
        if binding.kind == BindingKind::Glob {
            interface.globs.push(Glob {
                routes: self.routes(binding),
                module: self.scopes.is_top(at).then(|| self.scopes.modules_at(at)),
                is_public: self.family == Family::Python || binding.reexport != Reexport::No,
            });
        }
    }
}
