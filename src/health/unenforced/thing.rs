//! Something that can be banned, as a matcher and as examples of code.

use serde_json::{Value, json};

use crate::repo::imports::Family;
use crate::source::path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Thing {
    pub(crate) family: Family,
    pub(crate) kind: ThingKind,
    /// The module; for [`ThingKind::Own`], the file.
    pub(crate) from: String,
    /// Its path in the module. Empty for a package.
    pub(crate) name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThingKind {
    Package,
    /// It needs no import.
    BuiltIn,
    Member,
    /// The repository defines it.
    Own,
}

impl Thing {
    pub(super) fn new(family: Family, kind: ThingKind, from: &str, name: &str) -> Self {
        Self { family, kind, from: from.to_owned(), name: name.to_owned() }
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
            (ThingKind::Own, _) | (_, Family::Go) => &self.from,
            (_, Family::JavaScript) => self.from.trim_start_matches("node:"),
            (_, family) => self.from.split(family.separator()).next().unwrap_or_default(),
        }
    }

    /// The table and its keys for `things`, which differ only in their names or are all packages.
    /// `None` if tests are to be spared, and that table cannot tell those inside a Rust file.
    pub(super) fn matcher(things: &[Self], spares_tests: bool) -> Option<(&'static str, Value)> {
        let first = things.first()?;
        let has_inner_tests = spares_tests && first.family == Family::Rust;
        let names: Vec<_> = things.iter().map(|thing| thing.name.as_str()).collect();
        let name = if let [only] = names[..] { json!(only) } else { json!(names) };
        let language = match first.family {
            Family::JavaScript => json!(["typescript", "javascript"]),
            Family::Python => json!("python"),
            Family::Go => json!("go"),
            Family::Rust => json!("rust"),
        };
        Some(match first.kind {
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
            ThingKind::BuiltIn if has_inner_tests => {
                let attribute = json!({
                    "kind": "attribute_item",
                    "regex": r"^#\[(cfg\((all\()?test\b|(\w+::)*test\b)",
                    "stopBy": {"not": {"kind": "attribute_item"}},
                });
                let rule = json!({
                    "kind": "macro_invocation",
                    "has": {"field": "macro", "pattern": "$NAME"},
                    "not": {"inside": {"stopBy": "end", "follows": attribute}},
                });
                let symbols = json!({"NAME": {"name": name, "from": first.from}});
                ("syntax", json!({"language": language, "rule": rule, "symbols": symbols}))
            }
            _ if has_inner_tests => return None,
            _ => ("symbol", json!({"name": name, "from": first.from, "language": language})),
        })
    }

    /// Code that uses it, and code that only has something of the same name.
    pub(crate) fn examples(&self, is_called: bool) -> (String, String) {
        let Self { family, kind, from, name } = self;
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
