use std::time::{Duration, Instant};

use super::definition::{Definition, DefinitionKind};
use super::{enclosing, of_syntax, words};
use crate::parse::grammar::{self, Ast, Language};
use crate::repo::Repo;
use crate::store::Cache;
use crate::tree::{Entry, Kind, Tree};

fn parse(language: Language, text: &str) -> Ast {
    grammar::parse(language, text, Instant::now() + Duration::from_secs(60)).unwrap()
}

/// Each as `name:Kind`, then `.` for a member, `~` for a local, and `+` if it is exported.
fn summary(definitions: &[Definition]) -> String {
    let describe = |found: &Definition| {
        let scope = ["", ".", "~"][found.scope as usize];
        format!(
            "{}:{:?}{scope}{}",
            found.name,
            found.kind,
            if found.is_exported { "+" } else { "" }
        )
    };
    definitions.iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_defines(language: Language, cases: &[(&str, &str)]) {
    let read =
        |text| summary(&of_syntax(grammar::root_node(&parse(language, text)), language, text));
    let found: Vec<_> = cases.iter().map(|&(text, _)| (text, read(text))).collect();
    let wrong: Vec<_> = found.iter().zip(cases).filter(|(found, case)| found.1 != case.1).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn typescript_definitions() {
    assert_defines(
        Language::TypeScript,
        &[
            (
                "export function f(a: A, b = c) { let d; }",
                "f:Function+ a:Parameter~ b:Parameter~ d:Variable~",
            ),
            ("export const f = x => x, n = 1;", "f:Function+ x:Parameter~ n:Variable+"),
            ("const { a, b: c, d = e, ...f } = g;", "a:Variable c:Variable d:Variable f:Variable"),
            (
                "const a = 1, b = 2; export { a as c }; export { b } from 'x';",
                "a:Variable+ b:Variable",
            ),
            ("class A {}\nexport default A;", "A:Type+"),
            (
                "export class A { n = 1; f = () => 1; get g() {} }",
                "A:Type+ n:Field. f:Function. g:Function.",
            ),
            (
                "class A { constructor(private db: Db) {} }",
                "A:Type constructor:Function. db:Parameter~ db:Field.",
            ),
            ("interface A { n: number; f(): void }", "A:Type n:Field. f:Function."),
            ("type A = { n: 1 }; enum E { X, Y = 2 }", "A:Type n:Field. E:Type X:Field. Y:Field."),
            (
                "export namespace N { const a = 1; export const b = 2; }",
                "N:Module+ a:Variable b:Variable+",
            ),
            ("declare function f(): void; declare const a: 1;", "f:External a:External"),
            ("for (const a of b) {} if (c) { const d = 1; }", "a:Variable~ d:Variable~"),
            ("import { a } from 'x'; // function b() {}\nc('class D {}');", ""),
        ],
    );
}

#[test]
fn javascript_definitions() {
    assert_defines(
        Language::JavaScript,
        &[
            ("const { a } = require('x'), b = require('y').b;", "a:External b:External"),
            ("exports.f = function () {}; module.exports.n = 1;", "f:Function+ n:Variable+"),
            ("function f() {} function g() {} module.exports = { f };", "f:Function+ g:Function"),
            ("A.prototype.f = function () {}; a.b = 1;", "f:Function."),
            (
                "const api = { get() {}, put: () => {}, n: 1 };",
                "api:Variable get:Function. put:Function.",
            ),
            ("class A { #n = 1 } try {} catch (error) {}", "A:Type #n:Field. error:Parameter~"),
        ],
    );
}

#[test]
fn python_definitions() {
    assert_defines(
        Language::Python,
        &[
            (
                "def f(a, b: B = c, *d, **e):\n    g = 1\n",
                "f:Function+ a:Parameter~ b:Parameter~ d:Parameter~ e:Parameter~ g:Variable~",
            ),
            (
                "class _A:\n    n: int\n    @x\n    async def f(self): self.b = 1\n",
                "_A:Type n:Field.+ f:Function.+ self:Parameter~",
            ),
            ("if x:\n    a, (b, _c) = d\n", "a:Variable+ b:Variable+ _c:Variable"),
            ("for a in b: pass\nwith c as d: pass\n", "a:Variable~ d:Variable~"),
            ("type Pairs[T] = list[T]\n", "Pairs:Type+"),
            ("from a import b\nf(c=1)\n'''\ndef g(): pass\n'''\n", ""),
        ],
    );
}

#[test]
fn go_definitions() {
    assert_defines(
        Language::Go,
        &[
            (
                "func F(a, b int) { c, _ := d() }\n",
                "F:Function+ a:Parameter~ b:Parameter~ c:Variable~",
            ),
            ("func (s *S) close() {}\n", "s:Parameter~ close:Function."),
            ("type S struct { A, b int; Embedded }\n", "S:Type+ A:Field.+ b:Field."),
            ("type I interface { Read(int) }\n", "I:Type+ Read:Function.+"),
            (
                "const (\nA = iota\nb\n)\nvar C, d = 1, 2\n",
                "A:Variable+ b:Variable C:Variable+ d:Variable",
            ),
            ("func f() { for k := range m {}; for j = range m {} }\n", "f:Function k:Variable~"),
        ],
    );
}

#[test]
fn rust_definitions() {
    assert_defines(
        Language::Rust,
        &[
            (
                "pub fn f(a: A, (b, _): B) { let C { d, e: g } = h; }",
                "f:Function+ a:Parameter~ b:Parameter~ d:Variable~ g:Variable~",
            ),
            ("struct A { pub n: u8 } pub(crate) enum E { X }", "A:Type n:Field.+ E:Type+ X:Field."),
            ("impl A { const N: u8 = 1; pub fn f(&self) {} }", "N:Variable. f:Function.+"),
            (
                "mod m { static S: u8 = 1; trait T { fn f(); } }",
                "m:Module S:Variable T:Type f:Function.",
            ),
            ("fn f() { match a { Some(b) if c => 1, None => 2 } }", "f:Function b:Variable~"),
            ("macro_rules! m { () => {} } extern \"C\" { fn g(); }", "m:Function g:External"),
            ("lazy_static! {\n    pub static ref TABLE: u8 = 1;\n}", "TABLE:Variable+"),
            ("use a::b; // fn c() {}\n", ""),
        ],
    );
}

#[test]
fn other_languages_are_read_by_their_words() {
    let cases = [
        ("public final class Cart {", "Cart:Type"),
        ("  def total(items)\n  LIMIT = 3", "total:Function LIMIT:Field."),
        ("message Order {\n  rpc Place(A) returns (B);", "Order:Type Place:Function"),
        ("#define MAX_LEN 3", "MAX_LEN:Function"),
        ("export const rate = 1\nconst fs = require('fs')", "rate:Variable+ fs:External"),
        ("// class Gone\n# def gone\ncall(é, other)", ""),
    ];
    for (text, expected) in cases {
        assert_eq!(summary(&words::definitions(text)), expected, "{text}");
    }
}

#[test]
fn a_definition_spans_its_keywords_and_decorators() {
    let cases = [
        (
            Language::TypeScript,
            "a();\nexport const f = () => {};\nb();",
            "export const f = () => {};",
        ),
        (Language::Python, "a()\n@route\ndef f(): pass\n", "@route\ndef f(): pass"),
        (Language::Go, "package a\ntype f int\n", "type f int"),
    ];
    for (language, text, expected) in cases {
        let found = of_syntax(grammar::root_node(&parse(language, text)), language, text);
        assert_eq!(text[found[0].span.clone()].trim_end(), expected);
        assert_eq!(&text[found[0].name_span.clone()], "f");
    }
}

#[test]
fn enclosing_definitions_come_outermost_first() {
    use Language::*;
    let cases = [
        (TypeScript, "namespace N { export class A { f() { const x = here; } } }", "N/A/f"),
        (TypeScript, "export const f = async () => { g(() => here); };", "f"),
        (Tsx, "const Page = memo(() => <a>{here}</a>);", "Page"),
        (JavaScript, "const api = { get: () => here };", "api/get"),
        (JavaScript, "function f() {}\nconst x = here;\nfunction g() {}", ""),
        (Python, "class A:\n    @route(here)\n    def f(self): pass\n", "A/f"),
        (Python, "def f():\n    def g():\n        x = here\n", "f/g"),
        (Go, "package a\nfunc (s *Store[T]) Get() { here() }\n", "Store.Get"),
        (Rust, "mod m { impl<T> Show  for A<T> { fn f() { here } } }", "m/Show for A<T>/f"),
        (Bash, "f() { here; }", "f"),
        (C, "struct point *f(void) { return here; }", "f"),
        (Cpp, "namespace n { Big &A::f() { here(); } }", "n/A::f"),
        (CSharp, "namespace N { class A { void F() { here(); } } }", "N/A/F"),
        (Dart, "class A { void f() { here(); } }", "A/f"),
        (Elixir, "defmodule A.B do\n  def f(x) when x > 0 do\n    here()\n  end\nend\n", "A.B/f"),
        (Haskell, "f x = here\n", "f"),
        (Hcl, "resource \"a\" \"b\" {\n  x = here\n}\n", "resource \"a\" \"b\""),
        (Java, "class A { void f() { int x = here; } }", "A/f"),
        (Kotlin, "class A {\n  fun f() {\n    here()\n  }\n}\n", "A/f"),
        (Lua, "function m.f() here() end", "m.f"),
        (Nix, "{ f = x: here; }", "f"),
        (Php, "<?php class A { function f() { here(); } }", "A/f"),
        (Ruby, "module M\n  class A\n    def f\n      here\n    end\n  end\nend\n", "M/A/f"),
        (Scala, "object A { def f = here }", "A/f"),
        (Solidity, "contract A { function f() public { here(); } }", "A/f"),
        (Swift, "struct A { func f() { here() } }", "A/f"),
        (Zig, "fn f() void { here(); }", "f"),
        (Yaml, "a: here\n", ""),
    ];
    let mut wrong = Vec::new();
    for (language, text, expected) in cases {
        let (ast, start) = (parse(language, text), text.find("here").unwrap());
        let found = enclosing(grammar::root_node(&ast), language, text, &(start..start + 4));
        let names = found.iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join("/");
        if names != expected || !found.iter().all(|step| step.span.contains(&start)) {
            wrong.push((text, found));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let text = format!("function f() {{ {}x{} }}", "[".repeat(50_000), "]".repeat(50_000));
    let (language, start) = (Language::JavaScript, text.find('x').unwrap());
    let ast = parse(language, &text);
    assert_eq!(summary(&of_syntax(grammar::root_node(&ast), language, &text)), "f:Function");
    assert_eq!(enclosing(grammar::root_node(&ast), language, &text, &(start..start + 1)).len(), 1);
}

#[test]
fn a_file_that_cannot_be_read_leaves_only_absence_unknown() {
    let tree = Tree::default().overlay([
        Entry::new("a.py".into(), Kind::Sparse),
        Entry::in_memory("b.py", b"def load_user(): load_order()\n"),
    ]);
    let cache = Cache::off();
    let repo = Repo::new(&tree, &cache);
    let is_function = |found: &Definition| found.kind == DefinitionKind::Function;
    assert_eq!(repo.find_definition("load_user", |_| true, is_function), Ok(Some("b.py".into())));
    assert_eq!(repo.find_definition("load_order", |file| file == "b.py", is_function), Ok(None));
    assert!(repo.find_definition("load_order", |_| true, is_function).is_err());
    assert!(repo.census(&["load_order"].into()).is_ok());
    assert!(repo.census(&["load_order", "load_cart"].into()).is_err());
}
