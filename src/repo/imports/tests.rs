use std::time::{Duration, Instant};

use super::binding::Reexport;
use super::{Binding, Family, bindings, read};
use crate::parse::grammar::{self, Language};
use crate::source::Source;

fn bindings_in(language: Language, source: &Source) -> Vec<Binding> {
    let ast =
        grammar::parse(language, source.text(), Instant::now() + Duration::from_secs(60)).unwrap();
    let bindings = bindings(language, &ast, source);
    for binding in &bindings {
        let imports = read(Family::of_language(language).unwrap(), &ast, source);
        assert_eq!(imports[binding.import].site.statement, binding.statement.start);
    }
    bindings
}

/// Each binding is expected as `Kind module imported>local`.
fn check(language: Language, cases: &[(&str, &[&str])]) {
    for &(code, expected) in cases {
        let describe = |binding: Binding| {
            let [imported, local] = [binding.imported, binding.local]
                .map(|name| name.map(|name| name.text).unwrap_or_default());
            let reexport = match binding.reexport {
                Reexport::No => "",
                Reexport::Also => " also",
                Reexport::Only => " only",
            };
            format!("{:?} {} {imported}>{local}{reexport}", binding.kind, binding.module)
        };
        let found = bindings_in(language, &Source::new(code)).into_iter().map(describe);
        assert_eq!(Vec::from_iter(found), expected, "{code}");
    }
}

#[test]
fn javascript_and_typescript() {
    let cases: &[(&str, &[&str])] = &[
        ("import a, { b, c as d, } from 'm'", &["Default m >a", "Named m b>b", "Named m c>d"]),
        ("import a, * as b from './m'", &["Default ./m >a", "Namespace ./m >b"]),
        ("import { default as a, 'b-c' as d } from 'm'", &["Default m >a", "Named m b-c>d"]),
        ("import 'm'; import {} from 'n'", &["SideEffect m >", "SideEffect n >"]),
        ("import type from 'm'; import from from 'n'", &["Default m >type", "Default n >from"]),
        (
            "import { type, type as a, /* b, */ as } from 'm'",
            &["Named m type>type", "Named m type>a", "Named m as>as"],
        ),
        ("export { a as b, default } from 'm'", &["Named m a>b only", "Default m >default only"]),
        ("export * from 'm'; export * as a from 'n'", &["Glob m > only", "Namespace n >a only"]),
        ("export { a }; export const b = 'm'", &[]),
        ("const a = require('m'), b = require('n').c", &["Namespace m >a", "Named n c>b"]),
        (
            "const { a, b: c, d = 1, e: f = 2 } = require('m')",
            &["Named m a>a", "Named m b>c", "Named m d>d", "Named m e>f"],
        ),
        ("const { a: { b }, [c]: d, ...e } = require('m')", &[]),
        (
            "const { a } = await import('m'), b = (await import('n')).default",
            &["Named m a>a", "Default n >b"],
        ),
        ("const a = import('m'), b = require('m')(), c = require(d), e = f(require('m'))", &[]),
        ("require('m')", &["SideEffect m >"]),
    ];
    for language in [Language::JavaScript, Language::TypeScript, Language::Tsx] {
        check(language, cases);
    }
    check(
        Language::TypeScript,
        &[
            (
                "import type A from 'm'; import type { B } from 'n'",
                &["Default m >A", "Named n B>B"],
            ),
            ("import { type A, type B as C } from 'm'", &["Named m A>A", "Named m B>C"]),
            ("export type * from 'm'", &["Glob m > only"]),
            ("import a = require('m')", &["Namespace m >a"]),
        ],
    );
}

#[test]
fn python() {
    check(
        Language::Python,
        &[
            (
                "import a, b.c, d.e as f",
                &["Namespace a >a", "Namespace b.c >b", "Namespace d.e >f"],
            ),
            ("from a.b import (c, # d\n e as f)", &["Named a.b c>c", "Named a.b e>f"]),
            ("from .. import a\nfrom .b import *", &["Named .. a>a", "Glob .b >"]),
            ("def f():\n    import a", &["Namespace a >a"]),
            ("a = import_module('b')\n'import c'", &[]),
        ],
    );
}

#[test]
fn go() {
    check(
        Language::Go,
        &[
            ("import \"net/http\"", &["Namespace net/http >http"]),
            (
                "import (\na \"m\"\n. \"n\"\n_ `o`\n)",
                &["Namespace m >a", "Glob n >", "SideEffect o >"],
            ),
            ("import \"x.io/go-a/v2\"", &["Namespace x.io/go-a/v2 >a"]),
            ("import \"gopkg.in/yaml.v3\"", &["Namespace gopkg.in/yaml.v3 >yaml"]),
        ],
    );
}

#[test]
fn rust() {
    check(
        Language::Rust,
        &[
            ("use a::b::C; use d as e;", &["Named a::b C>C", "Namespace d >e"]),
            (
                "use a::{self, b::{c as d, *}, E as _};",
                &["Namespace a >a", "Named a::b c>d", "Glob a::b >", "Named a E>"],
            ),
            ("use ::a::r#type; use super::*;", &["Named ::a type>type", "Glob super >"]),
            (
                "pub use a::b; pub(crate) use c::*; use d;",
                &["Named a b>b also", "Glob c > also", "Namespace d >d"],
            ),
            ("pub(in crate::a) use self::b::c;", &["Named self::b c>c also"]),
            ("extern crate a as b;", &["Namespace a >b"]),
            ("m! { use a::b; } fn f() { c::d(); use e::f; }", &["Named a b>b", "Named e f>f"]),
            ("macro_rules! m { ($x:ident) => { use a::$x; } }", &[]),
        ],
    );
}

#[test]
fn spans_give_the_imported_name_the_local_one_and_the_statement() {
    let cases = [
        (
            Language::TypeScript,
            "f();\nimport { é as b } from 'm';",
            ["é", "b", "import { é as b } from 'm'"],
        ),
        (Language::JavaScript, "const { a: b } = require('m')", ["a", "b", "require('m')"]),
        (Language::Python, "f()\nfrom m import a as b # c", ["a", "b", "from m import a as b"]),
        (Language::Go, "package p\nimport (\n\"x/m\"\n)", ["", "\"x/m\"", "\"x/m\""]),
        (Language::Rust, "pub use m::{a as b, c};", ["a", "b", "use m::{a as b, c}"]),
    ];
    for (language, code, expected) in cases {
        let binding = bindings_in(language, &Source::new(code)).remove(0);
        let [imported, local] =
            [binding.imported, binding.local].map(|name| name.map_or(0..0, |name| name.span));
        assert_eq!([imported, local, binding.statement].map(|span| &code[span]), expected);
    }
}

#[test]
fn code_that_is_cut_short_gives_spans_within_it() {
    let cases = [
        (
            Language::TypeScript,
            "import type a, { b as c } from 'm'; export * as d from 'n'; let { e: f } = require('o')",
        ),
        (Language::Python, "import a.b as c\nfrom .d import (e as f, g)"),
        (Language::Go, "import (\na \"b\"\n)"),
        (Language::Rust, "pub(crate) use ::a::{self as b, c::*}; extern crate d as e;"),
    ];
    for (language, code) in cases {
        for part in (0..code.len()).flat_map(|at| [&code[..at], &code[at..]]) {
            for binding in bindings_in(language, &Source::new(part)) {
                let names = binding.imported.into_iter().chain(binding.local).map(|name| name.span);
                assert!(
                    names.chain([binding.statement]).all(|span| part.get(span).is_some()),
                    "{part}"
                );
            }
        }
    }
    assert_eq!(bindings_in(Language::Java, &Source::new("import a.B;")), []);
}
