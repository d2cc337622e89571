use std::time::{Duration, Instant};

use ast_grep_language::LanguageExt;
use tree_sitter::{Parser, Point, Tree};

use super::Language::{self, Go, JavaScript, Python, Rust, Tsx, TypeScript};
use super::parse_around;
use crate::parse::grammar;

/// The grammar's own tree, the mended one, and how many parses that took.
fn trees(language: Language, code: &str) -> (Tree, Tree, usize) {
    let mut parser = Parser::new();
    parser.set_language(&language.get_ts_language()).unwrap();
    let (plain, mut count) = (parser.parse(code, None).unwrap(), 0);
    let mended = parse_around(language, code, None, |text, old| {
        count += usize::from(count == 0 || old.is_some());
        parser.parse(text, old)
    });
    (plain, mended.unwrap(), count)
}

/// Code, and the kind and text of a node that it must have.
const GAPS: &[(Language, &str, &str, &str)] = &[
    (TypeScript, "a = db.raw<Row>`x`;", "call_expression", "db.raw<Row>`x`"),
    (TypeScript, "a = await q<Row[]>`${b}`;", "call_expression", "q<Row[]>`${b}`"),
    (Tsx, "a = styled(B)<{ c?: () => D }>`e`;", "call_expression", "styled(B)<{ c?: () => D }>`e`"),
    (TypeScript, "q<\n  { // it's > 1\n é: 'a>'; }[]\n>`x`", "template_string", "`x`"),
    (TypeScript, "q<A<B>, C | D> `x`; s = `a<b>`;", "string_fragment", "a<b>"),
    (TypeScript, "q<A>`${q<B[]>`x`}`", "call_expression", "q<B[]>`x`"),
    (TypeScript, "f<typeof import('é')>();", "type_arguments", "<typeof import('é')>"),
    (TypeScript, "a;\nf<typeof import('a')>('a');\nb;", "arguments", "('a')"),
    (TypeScript, "f<import('a').B>(c);", "call_expression", "import('a')"),
    (TypeScript, "let a: import('a').B<C>[], d: keyof import('a').E;", "type_identifier", "C"),
    (Tsx, "a = <b c='?d=1&e=2'>Q&A && &amp; {f & g}</b>;", "binary_expression", "f & g"),
    (JavaScript, "a = <b c='&d=&'>x & y{f && g}</b>;", "&&", "&&"),
    (TypeScript, "export type * from 'a'; export type * as b from 'c';", "string", "'c'"),
    (TypeScript, "export { a } from 'b' with { type: 'json' };", "string", "'b'"),
    (JavaScript, "import a from 'b' assert { type: 'json' };", "string", "'b'"),
    (JavaScript, "import defer * as a from 'b';", "namespace_import", "* as a"),
    (TypeScript, "export import a = require('b');", "string", "'b'"),
    (TypeScript, r"type A = `\`${B}\``; c = '\n';", "escape_sequence", r"\n"),
    (TypeScript, "declare module 'a' {\n  global { var b: C }\n}", "type_identifier", "C"),
    (TypeScript, "export default function<A>(b: A): C;", "formal_parameters", "(b: A)"),
    (TypeScript, "export default abstract class extends A {}", "extends_clause", "extends A"),
    (TypeScript, "interface A<in B, in out C, out D = E> {}", "type_parameter", "D = E"),
    (
        TypeScript,
        "type A = {\n  (): B\n  /** c */\n  <D>(): E\n  <F, G>(): H\n}",
        "call_signature",
        "<D>(): E",
    ),
    (
        TypeScript,
        "abstract class A { abstract override b: C; static accessor d }",
        "property_identifier",
        "d",
    ),
    (JavaScript, "class A { accessor b = 1 }", "property_identifier", "b"),
    (TypeScript, "for (await using a of b) {}", "identifier", "a"),
    (TypeScript, "interface A { abstract: B }\nif (i < unique.length) {}", "identifier", "unique"),
    (TypeScript, "using(a);", "call_expression", "using(a)"),
    (TypeScript, "type A = [symbol: symbol, any?: any];", "predefined_type", "any"),
    (TypeScript, "export { type };", "identifier", "type"),
    (TypeScript, "a = 1\nin_use = 2", "identifier", "in_use"),
    (JavaScript, "a = <b class='c' for={d} default />;", "jsx_attribute", "for={d}"),
    (JavaScript, "a = <this.B>{i<this.c}</this.B>;", "this", "this"),
    (JavaScript, "export { a as delete };", "export_specifier", "a as delete"),
    (JavaScript, "/* \0 */ f('\0');", "call_expression", "f('\0')"),
    (Python, "# a\rf(1)\n", "call", "f(1)"),
    (Python, "class A[B = int, C: D = E[F]]: pass\n", "identifier", "F"),
    (Go, "package a\nvar b = new(c + 1)\n", "binary_expression", "c + 1"),
    (Rust, "fn a(b: &str) { str![c]; try!(d); }", "macro_invocation", "try!(d)"),
    (Rust, "macro_rules! a { (~) => { b![$] }; }", "token_tree_pattern", "(~)"),
    (Rust, "unsafe extern \"C\" { pub safe fn a(); unsafe static B: u8; }", "identifier", "B"),
    (Rust, "fn a(b: impl async Fn()) {}", "function_type", "Fn()"),
    (Rust, "fn a() { let B { #[cfg(c)] d, #[cfg(c)] e } = f; }", "field_pattern", "e"),
    (Rust, "struct A<B> where B: C;", "where_predicate", "B: C"),
    (Rust, "fn a() where (): B {}", "where_predicate", "(): B"),
    (Rust, "type A = Box<dyn 'a + B>; type C = D<-1>;", "type_identifier", "B"),
    (Rust, "#!/bin/a\n---\n[b]\nc = '1'\n---\nfn d() {}", "function_item", "fn d() {}"),
];

#[test]
fn each_gap_parses_at_its_true_positions() {
    let mut failures = Vec::new();
    for &(language, code, kind, text) in GAPS {
        let (plain, mended, _) = trees(language, code);
        let (root, mut is_found) = (mended.root_node(), false);
        grammar::walk(root, |node, _| {
            is_found |= node.kind() == kind && &code[node.byte_range()] == text;
            let before = code[..node.start_byte()].replace('\r', "\n");
            let column = before.len() - before.rfind('\n').map_or(0, |end| end + 1);
            assert_eq!(node.start_position(), Point::new(before.matches('\n').count(), column));
            true
        });
        if root.has_error() || !is_found || root.to_sexp() == plain.root_node().to_sexp() {
            failures.push(format!("{code}\n{root}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn code_that_parses_is_parsed_once() {
    for (language, code) in [
        (TypeScript, "a = `<b>${c}</b>`; d = 'e<f>`'; // g<h>`i`"),
        (TypeScript, "a = b < c && d > `e`;"),
        (TypeScript, "type A = typeof import('a'); let b: import('a').B;"),
        (TypeScript, "a = b || import('c').then(d); const { e } = await import('f');"),
        (Tsx, "a = <b>x<code>`c`</code>&amp;{d & e}</b>;"),
        (Rust, "// a\rb();\nfn c() {}"),
    ] {
        let (plain, mended, count) = trees(language, code);
        assert_eq!(
            (mended.root_node().to_sexp(), count),
            (plain.root_node().to_sexp(), 1),
            "{code}"
        );
    }
}

#[test]
fn a_real_error_stays_and_changes_no_other_node() {
    for (language, code) in [
        (Tsx, "a = b & c && `d<e>`; f = g ? unique : h; let i: unknown, j = (;"),
        (TypeScript, "for (const a in b) c(a, !d); let = = 1;"),
        (Rust, "struct A { #[a] b: u8 } fn c() { d(1, -1, 2); let = ; }"),
    ] {
        let (plain, mended, _) = trees(language, code);
        assert!(mended.root_node().has_error(), "{code}");
        assert_eq!(mended.root_node().to_sexp(), plain.root_node().to_sexp(), "{code}");
    }
}

#[test]
fn mangled_gaps_give_nodes_within_the_text() {
    let mut rng = fastrand::Rng::with_seed(1);
    for &(language, code, ..) in GAPS.iter().cycle().take(GAPS.len() * 8) {
        let other = GAPS[rng.usize(..GAPS.len())].1;
        let mut cut = |text: &str| text.floor_char_boundary(rng.usize(..=text.len()));
        let code = format!("{}{}{code}", &code[..cut(code)], &other[cut(other)..]);
        let ast =
            grammar::parse(language, &code, Instant::now() + Duration::from_secs(60)).unwrap();
        grammar::walk(grammar::root_node(&ast), |node, _| {
            assert!(code.get(node.byte_range()).is_some(), "{code}");
            true
        });
    }
}
