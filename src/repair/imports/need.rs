//! Whether a file has a name that a repair needs, and if not, which import gives it.

use std::cell::RefCell;
use std::collections::HashMap;

use super::code::Code;
use super::context::{Refusable, doubted};
use super::cycles::Load;
use super::language::{Import, Language, Place};
use crate::finding::{Edit, Need};
use crate::repo::imports::{Binding, BindingKind, Cause, Family, FileId, Target};
use crate::repo::names::{Space, Symbol};
use crate::source::{path, words};

/// Answers for one file. Most are the same for each of its findings.
pub(super) struct Needs<'a> {
    code: &'a Code<'a>,
    language: &'a dyn Language,
    imports: RefCell<HashMap<Need, Refusable<Option<Import>>>>,
    /// By the scope too.
    additions: RefCell<HashMap<(Need, usize), Refusable<Addition>>>,
}

#[derive(Clone)]
pub(super) struct Addition {
    pub(super) import: Import,
    pub(super) load: Option<Load>,
}

pub(super) fn symbol(need: &Need, name: &str) -> Symbol {
    Symbol { names: vec![vec![name.to_owned()]], from: need.from.clone() }
}

impl<'a> Needs<'a> {
    pub(super) fn new(code: &'a Code<'a>, language: &'a dyn Language) -> Self {
        Self { code, language, imports: RefCell::default(), additions: RefCell::default() }
    }

    /// What must be bound, if anything. Its module is not spelt yet.
    pub(super) fn import(&self, need: &Need) -> Refusable<Option<Import>> {
        let find = || {
            let home = self.home(need)?;
            if home == [self.code.id] && self.code.family != Family::Go {
                return Err(format!(
                    "`{}` is defined in this very file, and might come to call itself",
                    need.name
                ));
            }
            self.language.import(self.code, need, home)
        };
        self.imports.borrow_mut().entry(need.clone()).or_insert_with(find).clone()
    }

    fn home(&self, need: &Need) -> Refusable<Vec<FileId>> {
        let (code, symbol) = (self.code, symbol(need, &need.name));
        let (repo, from) = (&code.context.repo, &need.from);
        let sought = repo.seek(&symbol);
        if sought.is_in_file() {
            return sought
                .files()
                .map(<[_]>::to_vec)
                .ok_or_else(|| format!("there is no file {from}"));
        }
        let found = repo.module(code.family, code.id, from);
        if let Some(unknown) = found.unknown.clone() {
            return Err(doubted(unknown));
        }
        let doubt = found.import.as_ref().and_then(|import| import.doubt.as_ref());
        match found.import.as_ref().map(|import| &import.target) {
            // The package is in the tree, and the source of its entry is not.
            Some(Target::Files(_)) if doubt.is_some_and(|it| it.cause == Cause::Entry) => {
                Ok(Vec::new())
            }
            Some(Target::Files(files)) => Ok(files.clone()),
            Some(Target::Outside) => Ok(Vec::new()),
            _ if code.context.is_example => Ok(Vec::new()),
            _ => Err(format!("`{from}` leads to no file from here")),
        }
    }

    /// What to add so that the name of `import` means `need` at `site`, and where. `edits` are those
    /// of the same repair.
    pub(super) fn addition(
        &self,
        need: &Need,
        import: &Import,
        site: usize,
        edits: &[Edit],
    ) -> Refusable<Option<(Addition, Place)>> {
        let (code, name) = (self.code, import.local.as_str());
        let taken = |at: usize| {
            format!("the name `{name}` is taken, on line {}", code.source.position(at).line)
        };
        let edit_at = |at: usize| edits.iter().find(|edit| edit.location.span.contains(&at));
        let lasting = |at: usize| {
            let mut found = code.scope.declarations(name, at, import.space);
            let count = found.len();
            let frees = |edit: &Edit| {
                edit.text.trim().is_empty() || need.is_vouched && edit.text.starts_with("export {")
            };
            found.retain(|&at| !edit_at(at).is_some_and(frees));
            (found.len() < count, found)
        };
        let binding_at = |at: usize| {
            code.bindings
                .iter()
                .find(|it| it.local.as_ref().is_some_and(|local| local.span.start == at))
        };
        let place = self.language.place(code, site);
        let (is_freed, mut declared) = lasting(site);
        declared.retain(|&at| {
            !binding_at(at).is_some_and(|binding| is_other_submodule(code, binding, import))
        });
        for &at in &declared {
            let binding = binding_at(at).filter(|binding| {
                edit_at(at).is_none()
                    && (self.is_same(binding, import) || self.means(need, import, site))
            });
            self.language.serves(code, binding.ok_or_else(|| taken(at))?, import, site)?;
        }
        if !declared.is_empty() {
            return Ok(None);
        }
        let mut unbound = code.scope.mentions(name, import.space).filter(|it| it.1.is_empty());
        let unbound = unbound.next().map(|mention| mention.0);
        // Whether an exported macro is in scope depends on the order of modules.
        let is_known = import.space != Space::Macro || unbound.is_some();
        let is_undeclared = code.scope.declarations(name, site, import.space).is_empty();
        if !is_freed
            && is_known
            && is_undeclared
            && code.family != Family::Go
            && self.means(need, import, site)
        {
            return Ok(None);
        }
        let later = (code.family == Family::Python).then(|| lasting(code.text.len()).1);
        let mut later = later.into_iter().flatten();
        let later = later
            .find(|&at| !binding_at(at).is_some_and(|it| is_other_submodule(code, it, import)));
        if let Some(at) = unbound.or(later) {
            return Err(taken(at));
        }
        if code.is_partial && words::has_word(code.text, name) {
            return Err(format!("a syntax error hides whether the name `{name}` is taken"));
        }
        let place = place?;
        let mut additions = self.additions.borrow_mut();
        let addition = additions.entry((need.clone(), place.scope)).or_insert_with(|| {
            let module = self.language.spell(code, need, import, &place)?;
            let import = Import { module, ..import.clone() };
            let load = self.load(&import);
            load.as_ref().map(|load| code.context.ensure_no_cycle(load)).transpose()?;
            Ok(Addition { import, load })
        });
        let addition = addition.clone()?;
        let place = self.language.narrow(code, &addition.import, place)?;
        Ok(Some((addition, place)))
    }

    fn is_same(&self, binding: &Binding, import: &Import) -> bool {
        let is_whole = |kind| matches!(kind, BindingKind::Default | BindingKind::Namespace);
        let is_same_kind = match &binding.imported {
            Some(name) => import.kind == BindingKind::Named && name.text == import.local,
            // A package's default export is often the module itself.
            None => binding.kind == import.kind || is_whole(import.kind) && import.home.is_empty(),
        };
        let plain = |module: &str| module.trim_start_matches("node:").to_owned();
        is_same_kind
            && (plain(&binding.module) == plain(&import.module)
                || !import.home.is_empty()
                    && self.code.locate(&binding.module).contains(&import.home[0]))
    }

    /// Whether the text of the repair would reach `need` as the file stands, through any re-exports.
    fn means(&self, need: &Need, import: &Import, site: usize) -> bool {
        let (code, mut names) =
            (self.code, Vec::from_iter(need.qualifier.iter().map(String::as_str)));
        names.push(&need.name);
        let space = if need.is_macro { Space::Macro } else { Space::Any };
        let is_it = |names: Vec<&str>| {
            let symbol = symbol(need, names.last().copied().unwrap_or_default());
            let (repo, reference) = (&code.context.repo, code.scope.reference(names, site, space));
            repo.refers_to(code.id, code.family, &repo.seek(&symbol))(&reference) == Ok(true)
        };
        // A module is known by what is taken from it.
        let is_module = need.qualifier.is_empty() && import.kind != BindingKind::Default;
        let longer = need
            .member
            .as_deref()
            .filter(|_| is_module)
            .map(|member| vec![need.name.as_str(), member]);
        is_it(names) || longer.is_some_and(is_it)
    }

    fn load(&self, import: &Import) -> Option<Load> {
        let (code, mut to) = (self.code, import.home.clone());
        let (repo, family) = (&code.context.repo, code.family);
        match family {
            _ if to.is_empty() || import.is_type => return None,
            Family::Rust => return None,
            Family::Go
                if repo.interface(code.id).is_ok_and(|it| it.package().ends_with("_test")) =>
            {
                return None;
            }
            Family::Go => to = code.locate(&import.module),
            Family::JavaScript => {
                to = code.locate(&import.module);
                let own = code.context.imports(code.id).ok()?;
                let resolved = repo.resolve_imports(family, code.path, &own.written);
                let is_loaded = |it: &crate::repo::imports::Import| {
                    it.site.usage.is_empty()
                        && matches!(&it.target, Target::Files(files) if *files == to)
                };
                if resolved.imports.iter().any(is_loaded) {
                    return None;
                }
            }
            // The packages around the module run first, unless they are around the file too.
            Family::Python => {
                let packages = path::ancestors(code.context.path(to[0]))
                    .take_while(|it| !path::is_within(code.path, it));
                let files =
                    packages.filter_map(|folder| repo.tree.get(&format!("{folder}/__init__.py")));
                to.extend(files.map(|entry| repo.file_id(entry)));
            }
        }
        Some(Load { from: code.id, to, family })
    }
}

/// Python's `import a.b` and `import a.c` both bind `a`, and both are needed.
fn is_other_submodule(code: &Code<'_>, binding: &Binding, import: &Import) -> bool {
    let is_plain = |module: &str| module.split('.').next() == Some(&import.local);
    code.family == Family::Python
        && [binding.kind, import.kind] == [BindingKind::Namespace; 2]
        && is_plain(&binding.module)
        && import.module.contains('.')
        && is_plain(&import.module)
        && !format!("{}.", binding.module).starts_with(&format!("{}.", import.module))
        && import.module != "os.path"
}
