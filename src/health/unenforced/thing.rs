//! Something that can be banned, as a matcher and as examples of code.

use serde_json::{Value, json};

use super::area::Area;
use super::fragment::{self, Fragment};
use crate::parse::grammar::{self, Language};
use crate::repo::imports::Family;
use crate::source::{path, words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Thing {
    pub(crate) family: Family,
    pub(crate) kind: ThingKind,
    /// The module; for [`ThingKind::Own`], the file.
    pub(crate) from: String,
    /// Its path in the module. Empty for a package; for code, as it is written.
    pub(crate) name: String,
    /// For [`ThingKind::Code`].
    pub(crate) fragment: Option<Fragment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThingKind {
    Package,
    /// It needs no import.
    BuiltIn,
    Member,
    /// The repository defines it.
    Own,
    /// It is known by its syntax, and comes from nowhere.
    Code,
}

impl Thing {
    pub(super) fn new(family: Family, kind: ThingKind, from: &str, name: &str) -> Self {
        Self { family, kind, from: from.to_owned(), name: name.to_owned(), fragment: None }
    }

    pub(super) fn code(family: Family, written: &str, fragment: Fragment) -> Self {
        Self { fragment: Some(fragment), ..Self::new(family, ThingKind::Code, "", written) }
    }

    /// Whether one rule for both would find a use twice, as for `any` and `as any`.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.kind == ThingKind::Code
            && (words::has_word(&self.name, &other.name)
                || words::has_word(&other.name, &self.name))
    }

    /// The languages that can hold it.
    pub(super) fn languages(&self) -> Vec<Language> {
        let fits = |language| self.fragment.as_ref().is_none_or(|it| it.fits(language));
        let is_plain = self.family == Family::JavaScript && fits(Language::JavaScript);
        let is_markup = is_plain && !fits(Language::TypeScript);
        let own = if is_markup { Language::Tsx } else { fragment::language(self.family) };
        [own].into_iter().chain(is_plain.then_some(Language::JavaScript)).collect()
    }

    pub(super) fn built_in(family: Family, name: &str) -> Self {
        let from = match family {
            Family::JavaScript => "globalThis",
            Family::Python => "builtins",
            Family::Go => "builtin",
            Family::Rust => "std",
        };
        Self::new(family, ThingKind::BuiltIn, from, name)
    }

    /// The package that it is part of. Two readings with the same are two spellings of one thing.
    pub(super) fn root(&self) -> &str {
        match (self.kind, self.family) {
            (ThingKind::Code, _) => self.fragment.as_ref().map_or("", |it| &it.spelling),
            (ThingKind::Own, _) | (_, Family::Go) => &self.from,
            (_, Family::JavaScript) => self.from.trim_start_matches("node:"),
            (_, family) => self.from.split(family.separator()).next().unwrap_or_default(),
        }
    }

    /// The table and its keys for `things`, which differ only in their names, or are all packages
    /// or all code. `None` if no table can hold them to the area.
    pub(super) fn matcher(things: &[Self], area: &Area) -> Option<(&'static str, Value)> {
        let first = things.first()?;
        let has_inner_tests = area.part.is_some() && first.family == Family::Rust;
        // A use of `console.log` is one of `console` already.
        let is_part = |name: &&str| {
            let mut rests = things.iter().filter_map(|it| name.strip_prefix(it.name.as_str()));
            rests.any(|rest| rest.starts_with(['.', ':']))
        };
        let names: Vec<_> =
            things.iter().map(|thing| thing.name.as_str()).filter(|it| !is_part(it)).collect();
        let name = if let [only] = names[..] { json!(only) } else { json!(names) };
        let languages: Vec<_> = first.languages().into_iter().map(grammar::name_of).collect();
        let language = if let [only] = languages[..] { json!(only) } else { json!(languages) };
        let mut confines = Vec::new();
        if has_inner_tests {
            let attribute = json!({
                "kind": "attribute_item",
                "regex": r"^#\[(cfg\((all\()?test\b|(\w+::)*(rs)?test\b)",
                "stopBy": {"not": {"any": [{"kind": "attribute_item"}, {"kind": "line_comment"}]}},
            });
            confines.push(json!({"not": {"inside": {"stopBy": "end", "follows": attribute}}}));
        }
        if area.is_in_handlers {
            let kind = match first.family {
                Family::JavaScript => "catch_clause",
                Family::Python => "except_clause",
                Family::Go | Family::Rust => return None,
            };
            confines.push(json!({"inside": {"kind": kind, "stopBy": "end"}}));
        }
        let confined = |mut rules: Vec<Value>| {
            let rule = if rules.len() == 1 { rules.remove(0) } else { json!({"any": rules}) };
            let all = [std::slice::from_ref(&rule), &confines[..]].concat();
            if confines.is_empty() { rule } else { json!({"all": all}) }
        };
        Some(match first.kind {
            ThingKind::Package if area.is_in_handlers => return None,
            ThingKind::Package => {
                // In Go's library, `log/slog` is no part of `log`.
                let is_alone =
                    |it: &&Self| it.family == Family::Go && it.family.is_standard(&it.from);
                let below = things.iter().filter(is_alone).map(|it| format!("!{}/*", it.from));
                let all: Vec<_> = things.iter().map(|it| it.from.clone()).chain(below).collect();
                (
                    "imports",
                    json!({"ban_packages": all, "skip": has_inner_tests.then_some("tests")}),
                )
            }
            ThingKind::Code => {
                let fragments = things.iter().filter_map(|it| it.fragment.as_ref());
                let rules = fragments.flat_map(|it| it.rules.clone()).collect();
                ("syntax", json!({"language": language, "rule": confined(rules)}))
            }
            // `std::panic` is a module too.
            ThingKind::BuiltIn if first.family == Family::Rust && names.contains(&"panic") => {
                let has = json!({"field": "macro", "pattern": "$NAME"});
                let rule = confined(vec![json!({"kind": "macro_invocation", "has": has})]);
                let symbols = json!({"NAME": {"name": name, "from": first.from}});
                ("syntax", json!({"language": language, "rule": rule, "symbols": symbols}))
            }
            _ if !confines.is_empty() => {
                let kinds = ["identifier", "type_identifier", "property_identifier"];
                let is_known = |kind: &&str| {
                    first.languages().into_iter().all(|it| grammar::has_kind(it, kind))
                };
                let rule = |kind| json!({"kind": kind, "pattern": "$NAME"});
                let rule = confined(kinds.into_iter().filter(is_known).map(rule).collect());
                let symbols = json!({"NAME": {"name": name, "from": first.from}});
                ("syntax", json!({"language": language, "rule": rule, "symbols": symbols}))
            }
            _ => ("symbol", json!({"name": name, "from": first.from, "language": language})),
        })
    }

    /// Code that uses it, and code that only has something of the same name.
    pub(crate) fn examples(&self, is_called: bool, is_in_handler: bool) -> (String, String) {
        let (bad, good) = self.plain_examples(is_called);
        let (imports, last) = bad.rsplit_once('\n').unwrap_or(("", &bad));
        let handled = match self.family {
            _ if !is_in_handler => return (bad, good),
            Family::Python => format!("try:\n    run()\nexcept OSError:\n    {last}"),
            _ => format!("try {{ run(); }} catch {{ {last} }}"),
        };
        (format!("{imports}\n{handled}").trim_start().to_owned(), bad)
    }

    fn plain_examples(&self, is_called: bool) -> (String, String) {
        let Self { family, kind, from, name, fragment } = self;
        if let Some(fragment) = fragment {
            let text = json!(name).to_string();
            return (fragment.example.clone(), fragment::program(*family, "keep(§);", &text).0);
        }
        let head = name.split(['.', ':']).next().unwrap_or_default();
        let stem = path::stem(from);
        let own = |spelt: String| if *kind == ThingKind::Own { spelt } else { from.clone() };
        let code = if is_called { format!("{name}(value)") } else { format!("keep({name})") };
        let (import, bad, good) = match (family, kind) {
            (Family::JavaScript, ThingKind::Package) => {
                return (
                    format!("import * as it from \"{from}\";"),
                    format!("const name = \"{from}\";"),
                );
            }
            (Family::Python, ThingKind::Package) => {
                return (format!("import {from}"), format!("name = \"{from}\""));
            }
            (Family::Go, ThingKind::Package) => {
                let file = |line: &str| format!("package a\n\n{line} \"{from}\"");
                return (file("import"), file("const name ="));
            }
            (Family::Rust, ThingKind::Package) => {
                return (format!("use {from}::Item;"), format!("const NAME: &str = \"{from}\";"));
            }
            (Family::JavaScript, _) => (
                format!("import {{ {head} }} from \"{}\";\n", own(format!("./{stem}"))),
                format!("{code};"),
                format!("function run({head}) {{ {code}; }}"),
            ),
            (Family::Python, _) => {
                let module =
                    if stem == "__init__" { path::file_name(path::parent(from)) } else { stem };
                let import = format!("from {} import {head}\n", own(module.to_owned()));
                (import, code.clone(), format!("def run({head}):\n    {code}"))
            }
            (Family::Go, ThingKind::BuiltIn) => {
                let file =
                    |parameter: &str| format!("package a\n\nfunc run({parameter}) {{ {code} }}");
                return (file(""), file(&format!("{head} func(any)")));
            }
            (Family::Go, _) => {
                let module = own(format!("example.com/{}", path::parent(from)));
                let code = code.replacen(head, &format!("it.{head}"), 1);
                return (
                    format!("package a\n\nimport it \"{module}\"\n\nfunc run() {{ {code} }}"),
                    format!("package a\n\nfunc run(it Local) {{ {code} }}"),
                );
            }
            (Family::Rust, ThingKind::BuiltIn) => {
                return (
                    format!("fn run() {{ {name}!(\"a\"); }}"),
                    format!("fn run() {{ {name}(); }}"),
                );
            }
            (Family::Rust, _) => {
                let module = if stem == "mod" { path::file_name(path::parent(from)) } else { stem };
                let import = format!("use {}::{head};\n", own(format!("crate::{module}")));
                (
                    import,
                    format!("fn run() {{ {code}; }}"),
                    format!("fn run() {{ other::{head}(); }}"),
                )
            }
        };
        (if *kind == ThingKind::BuiltIn { bad } else { import + &bad }, good)
    }
}
