//! What a name in guidance may mean in the code that the guidance is for.

use std::time::Instant;

use lazy_regex::{regex_captures, regex_is_match};
use rayon::prelude::*;

use super::area::Area;
use super::fragment;
use super::packages::{Packages, Source};
use super::thing::{Thing, ThingKind};
use crate::matcher::Limits;
use crate::parse::grammar;
use crate::prose::prohibition::Prohibition;
use crate::repo::imports::{self, Binding, BindingKind, Family};
use crate::repo::names::Symbol;
use crate::repo::symbols::{Definition, Scope};
use crate::repo::{Answer, Repo};
use crate::source::words::{self, is_among};
use crate::source::{RelPath, path};
use crate::tree::limits;

/// How many of the files that hold a name are asked where they take it from.
const MAX_WITNESSES: usize = 60;
const FAMILIES: [Family; 4] = [Family::JavaScript, Family::Python, Family::Go, Family::Rust];
/// A word alone is about a language with this share of the files, and not about a few scripts.
const MAIN_SHARE: usize = 20;
/// With this share, a language that has the same keyword makes it unclear which is meant.
const MINOR_SHARE: usize = 5;
/// Without a path, one of these is more likely syntax or a command than a module.
const NO_MODULES: &str = "any assert async enum type types string unsafe test tests testing go \
    build cmd code copy select context error errors main pip venv node npm";

/// What needs no import. Those of the second list are banned only for one of their members.
fn built_ins(family: Family) -> (&'static str, &'static str) {
    match family {
        Family::JavaScript => (
            "console fetch eval alert confirm setTimeout setInterval localStorage sessionStorage \
             __dirname __filename XMLHttpRequest Buffer parseInt parseFloat isNaN atob btoa",
            "process window document navigator JSON Math Date Object Array Promise Reflect Bun Deno",
        ),
        Family::Python => {
            ("print eval exec breakpoint getattr setattr hasattr isinstance open input", "")
        }
        Family::Go => ("panic println recover", ""),
        Family::Rust => {
            ("println eprintln print eprint dbg panic todo unimplemented unreachable", "")
        }
    }
}

/// One way to read a name.
pub(super) struct Reading {
    pub(super) thing: Thing,
    /// The name means this even if nothing uses it.
    pub(super) is_sure: bool,
}

/// The ways of the test frameworks to replace a module.
pub(super) fn mocks() -> Vec<(String, Reading)> {
    use {Family::JavaScript as Js, ThingKind::Member};
    let all = [
        ("vi.mock", Thing::new(Js, Member, "vitest", "vi.mock")),
        ("vi.mock", Thing::built_in(Js, "vi.mock")),
        ("jest.mock", Thing::new(Js, Member, "@jest/globals", "jest.mock")),
        ("jest.mock", Thing::built_in(Js, "jest.mock")),
        ("mock.module", Thing::new(Js, Member, "bun:test", "mock.module")),
        ("unittest.mock", Thing::new(Family::Python, ThingKind::Package, "unittest.mock", "")),
    ];
    all.map(|(name, thing)| (name.to_owned(), Reading { thing, is_sure: false })).into()
}

pub(super) struct Resolver<'a> {
    pub(super) repo: &'a Repo<'a>,
    pub(super) packages: &'a Packages,
    pub(super) area: &'a Area,
    /// The source files of the area.
    pub(super) files: Vec<(&'a str, Family)>,
}

/// The name without the `()`, `.*` or `::` after it, and whether it had the brackets.
pub(super) fn bare(written: &str) -> (&str, bool) {
    let call = ["()", "(...)", "(…)"].iter().find_map(|end| written.strip_suffix(end));
    let name = call.unwrap_or(written);
    let whole = [".*", "::*", "::"].iter().find_map(|end| name.strip_suffix(end));
    (whole.unwrap_or(name), call.is_some())
}

impl Resolver<'_> {
    /// What the language itself gives a meaning goes first, then what imports and definitions
    /// do. Any other name can only be matched as it is spelt.
    pub(super) fn readings(&self, written: &str, ban: &Prohibition) -> Answer<Vec<Reading>> {
        let is_method = fragment::method_of_a_type(written).is_some();
        let mut named = if is_method { Vec::new() } else { self.as_name(written, ban)? };
        let is_built_in = named.iter().any(|it| it.thing.kind == ThingKind::BuiltIn);
        if is_built_in || ban.module.is_some() || ban.is_import && !written.contains([' ', '(']) {
            return Ok(named);
        }
        let mut code = Vec::new();
        for family in FAMILIES.into_iter().filter(|&family| self.share(family) > 0) {
            code.extend(fragment::read(family, written).into_iter().map(|fragment| Reading {
                is_sure: fragment.is_sure(),
                thing: Thing::code(family, written, fragment),
            }));
        }
        // A file that cannot hold it, such as plain JavaScript for a type, makes no ban.
        code.retain(|it| {
            let languages = it.thing.languages();
            languages.len() > 1
                || self.files.iter().filter_map(|file| grammar::language_of(file.0)).any(|own| {
                    languages.contains(&own)
                        || own == grammar::Language::Tsx && it.thing.family == Family::JavaScript
                })
        });
        if !code.iter().any(|it| it.is_sure) {
            return Ok(if named.is_empty() { code } else { named });
        }
        code.retain(|it| it.is_sure);
        if code.len() > 1 {
            code.retain(|it| self.share(it.thing.family) >= MINOR_SHARE);
        }
        let is_word = regex_is_match!(r"^[a-z]+$", written) && !is_among("any unsafe", written);
        match &code[..] {
            [only] if is_word && self.share(only.thing.family) < MAIN_SHARE => {}
            [_] => named = code,
            _ => named.clear(),
        }
        Ok(named)
    }

    /// How many in a hundred of the area's files are of `family`, rounded up.
    fn share(&self, family: Family) -> usize {
        let count = self.files.iter().filter(|file| file.1 == family).count();
        (count * 100).div_ceil(self.files.len().max(1))
    }

    fn as_name(&self, written: &str, ban: &Prohibition) -> Answer<Vec<Reading>> {
        let statement =
            regex_captures!(r#"^import \{ ?(\w+) ?\} from ["']([^"']+)["'];?$"#, written)
                .map(|(_, name, module)| (name, module))
                .or(regex_captures!(r"^from ([\w.]+) import (\w+)$", written)
                    .map(|it| (it.2, it.1)))
                .filter(|(_, module)| *module != "__future__");
        let (written, module) = statement
            .map_or((written, ban.module.as_deref()), |(name, module)| (name, Some(module)));
        let mut all = Vec::new();
        for family in FAMILIES {
            let is_word = regex_is_match!(r"^[a-z]+$", written) && module.is_none();
            if self.share(family) < if is_word { MAIN_SHARE } else { 1 } {
                continue;
            }
            all.extend(match module {
                Some(module) => self.member(family, module, bare(written).0).into_iter().collect(),
                None => self.in_family(family, written, ban)?,
            });
        }
        Ok(all)
    }

    fn member(&self, family: Family, module: &str, name: &str) -> Option<Reading> {
        self.packages.source(family, module)?;
        Symbol::parts(name)?;
        Some(Reading { thing: Thing::new(family, ThingKind::Member, module, name), is_sure: true })
    }

    fn in_family(&self, family: Family, written: &str, ban: &Prohibition) -> Answer<Vec<Reading>> {
        let (name, is_call) = bare(written);
        let parts = Symbol::parts(name).unwrap_or_default();
        let is_spelt_so = match family {
            Family::Rust => !name.contains('.'),
            _ => !name.contains(['!', ':']),
        };
        let package = self.package(family, name, ban).filter(|_| !is_call);
        let (Some(head), true) = (parts.first(), is_spelt_so) else {
            return Ok(package.into_iter().collect());
        };
        let (alone, with_member) = built_ins(family);
        let is_built_in = match (family, parts.len()) {
            (Family::Rust, 1) => {
                is_among(alone, head) && (name.ends_with('!') || head.ends_with("ln"))
            }
            (_, 1) => is_among(alone, head),
            (Family::JavaScript, _) => is_among(alone, head) || is_among(with_member, head),
            _ => false,
        };
        // These are also tools and plain verbs.
        let is_vague = is_among("open input exec recover", name) && !is_call;
        if is_built_in && !ban.is_import && !is_vague {
            return Ok(vec![Reading {
                thing: Thing::built_in(family, &parts.join(".")),
                is_sure: true,
            }]);
        }
        let is_no_module = is_among(NO_MODULES, head) && head.starts_with(char::is_lowercase);
        if ban.is_global || parts.len() == 1 && is_no_module && !ban.is_import {
            return Ok(Vec::new());
        }
        if parts.len() == 1 && package.is_some() || ban.is_import && package.is_some() {
            return Ok(package.into_iter().collect());
        }
        let mut things = Vec::new();
        let separator = if family == Family::Rust { "::" } else { "." };
        let rest = parts[1..].join(separator);
        // A word alone may be anything, so a package must have been its home.
        let source = self.packages.source(family, head).filter(|_| !rest.is_empty());
        let is_path = source.is_some() && family != Family::JavaScript;
        things.extend(is_path.then(|| Thing::new(family, ThingKind::Member, head, &rest)));
        for binding in self.bindings(family, head) {
            let is_foreign =
                self.packages.source(family, &binding.module).is_some_and(|it| it != Source::Own);
            let name = match (binding.kind, &binding.imported) {
                (BindingKind::Named, Some(name)) if rest.is_empty() => name.text.clone(),
                (BindingKind::Named, Some(name)) => format!("{}{separator}{rest}", name.text),
                _ => rest.clone(),
            };
            let is_dotted_import = family == Family::Python && binding.imported.is_none();
            let from = if is_dotted_import && binding.module.starts_with(head) {
                head
            } else {
                &binding.module
            };
            let thing = match name.is_empty() {
                true => Thing::new(family, ThingKind::Package, from, ""),
                false => Thing::new(family, ThingKind::Member, from, &name),
            };
            let is_meant = !name.is_empty() || !is_call && family == Family::Go;
            if is_foreign && is_meant && !binding.is_relative() && !things.contains(&thing) {
                things.push(thing);
            }
        }
        let is_sure = things.len() == 1
            && source == Some(Source::Standard)
            && (is_call || family == Family::Go);
        let mut all: Vec<_> = things.into_iter().map(|thing| Reading { thing, is_sure }).collect();
        // In Python and Rust, a dotted name may be a module too.
        let is_module = matches!(family, Family::Python | Family::Rust);
        all.extend(package.filter(|_| is_module).map(|it| Reading { is_sure: false, ..it }));
        // A plain word may be the name of something here by chance.
        if all.is_empty() && (is_call || words::is_compound(name)) {
            let is_qualified = family == Family::Go && parts.len() == 2;
            let name = if is_qualified { rest } else { parts.join(separator) };
            let home = self.definition(family, name.split(['.', ':']).next().unwrap_or(head))?;
            let home = home
                .filter(|(file, _)| !is_qualified || path::file_name(path::parent(file)) == head);
            let thing = home.map(|(file, _)| Thing::new(family, ThingKind::Own, &file, &name));
            all.extend(thing.map(|thing| Reading { thing, is_sure: false }));
        }
        Ok(all)
    }

    fn package(&self, family: Family, name: &str, ban: &Prohibition) -> Option<Reading> {
        let is_name = match family {
            Family::JavaScript => {
                regex_is_match!(r"^(?:node:|@[\w.-]+/)?[a-z][\w-]*(?:/[\w.-]+)*$", name)
            }
            Family::Go => regex_is_match!(r"^(?:[a-z]+|[a-z][\w.-]*(?:/[\w.-]+)+)$", name),
            Family::Python => regex_is_match!(r"^[a-z]\w*(?:\.[a-z_]+)*$", name),
            Family::Rust => regex_is_match!(r"^[a-z][\w-]*(?:::[a-z_]+)*$", name),
        };
        let source = self.packages.source(family, name).filter(|_| is_name)?;
        let is_path = name.contains(['/', ':']);
        // "Use `uv run pytest`, not `pytest`" is about commands.
        let is_among_commands =
            ban.instead.iter().any(|it| regex_is_match!(r"^[\w./-]+ [\w-]", it));
        let is_imported =
            ban.is_import || is_path || source >= Source::Dependency && !is_among_commands;
        let name = if family == Family::Rust { name.replace('-', "_") } else { name.to_owned() };
        let thing = Thing::new(family, ThingKind::Package, &name, "");
        let is_sure = ban.is_import
            || name.starts_with('@')
            || source == Source::Standard && family == Family::Go;
        is_imported.then_some(Reading { thing, is_sure })
    }

    /// The imports that bind `name`, in some of the files that hold it.
    fn bindings(&self, family: Family, name: &str) -> Vec<Binding> {
        let text = |file: &str| self.repo.tree.text_of(file, limits::HANDWRITTEN_CODE);
        let files = self.files.par_iter().filter(|file| file.1 == family).map(|file| file.0);
        let files: Vec<_> = files.filter(|file| words::has_word(text(file).text(), name)).collect();
        let stride = files.len().div_ceil(MAX_WITNESSES).max(1);
        let read = |file: &&str| {
            let (source, language) = (text(file), grammar::language_of(file)?);
            let deadline = Instant::now() + Limits::default().time_per_file;
            Some(imports::bindings(
                language,
                &grammar::parse(language, source.text(), deadline)?,
                &source,
            ))
        };
        let all = files.par_iter().step_by(stride).filter_map(read).flatten_iter();
        all.filter(|binding| binding.local.as_ref().is_some_and(|local| local.text == name))
            .collect()
    }

    /// The one exported definition of `name`: in the area's folder, or else in the repository.
    pub(super) fn definition(
        &self,
        family: Family,
        name: &str,
    ) -> Answer<Option<(RelPath, Definition)>> {
        let is_shared =
            |it: &Definition| it.is_exported && it.is_item() && it.scope == Scope::Module;
        for folder in [self.area.folder.as_str(), ""] {
            let find = |other_than: &str| {
                let is_searched = |file: &str| {
                    Family::of(file) == Some(family)
                        && file != other_than
                        && path::is_within(file, folder)
                        && self.repo.role(file).is_ok_and(|role| role.kind == Default::default())
                };
                self.repo.find_definition(name, is_searched, is_shared)
            };
            if let Some(file) = find("")? {
                let source = self.repo.tree.text_of(&file, limits::SEARCHED_CODE);
                let definition = self
                    .repo
                    .definitions_named(&file, source.text(), name)?
                    .into_iter()
                    .find(is_shared);
                let is_only = find(&file)?.is_none();
                return Ok(definition.filter(|_| is_only).map(|definition| (file, definition)));
            }
            if folder.is_empty() {
                break;
            }
        }
        Ok(None)
    }
}
