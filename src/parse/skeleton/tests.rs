use std::path::Path;
use std::time::{Duration, Instant};

use tree_sitter::Node;

use super::Skeleton;
use crate::parse::grammar::{self, Ast, Language};
use crate::source::{Span, holds};

/// Each has text that looks like a brace, a quote or a comment, and is none.
const TRICKY: &[(Language, &str)] = &[
    (
        Language::Go,
        "package p\n// }\nfunc a() { b('}', \"\\\"}\", `\\`) /* {\n */ }\nfunc c() { d() }\n",
    ),
    (
        Language::Rust,
        "/* /* } */ { */\nfn a<'a>(b: &'a u8) { c('}', '\\'', '\"', 'é', r#\"\"}\\\"#, \"\n}\"); } // {\n\
        /// `d`\nfn d() { 'e: loop { f!{ g } } }\n",
    ),
    (
        Language::TypeScript,
        "#!/bin/node it's\nfunction a() { if (b) /}'/.test(c); return /[/}]/; } // {\n\
        function d() { e(f.in / 2, (g) / 2, h++ / 2, !/`/.test(i), <J>k, 1 << l); }\n\
        const m = `}${{ n: `{` }.n}\\``, o = () => /{/;\n",
    ),
    (
        Language::Tsx,
        "function A() { return <b c='\\' /* } */ d={{ e }} {...f}>it's ` // {g && <H />}<></></b>; }\n\
        function I() { return j < k ? <l>\"</l> : m<N>(o); }\n",
    ),
    (
        Language::Python,
        "@a\n@b\ndef c(d=[\n1,  # )\n]):\n\t'''\nit's\n'''\n\tif e:\n\t\tf()\n\t\t# g\n\n# h\n\telse: i()\n\
        \tj = f'{k}#' + \\\n  r'\\''\n\ttry:\n\t\tl()\n\tfinally:\n\t\tm()\n\t# n\n\
        match o:\n  case 1:\n    p()\n  case _:\n    q()\nr()",
    ),
];

fn parse(language: Language, text: &str) -> Option<Ast> {
    let ast = grammar::parse(language, text, Instant::now() + Duration::from_secs(60));
    ast.filter(|ast| !grammar::root_node(ast).has_error())
}

fn nodes_around(ast: &Ast, offset: usize) -> Vec<(&str, Span)> {
    let mut nodes = Vec::new();
    grammar::visit_spanning(grammar::root_node(ast), &[offset], |node, depth| {
        nodes.extend((depth > 0).then(|| (node.kind(), node.byte_range())));
        Ok::<_, ()>(())
    })
    .unwrap();
    nodes
}

/// Whether a skeleton was made and parsed. If so, it must show `offset` as the whole file does.
fn is_judged(language: Language, name: &str, whole: &Ast, offset: usize) -> bool {
    let Some(skeleton) = Skeleton::of(language, whole.source(), &[offset]) else { return false };
    let Some(ast) = parse(language, &skeleton.text) else { return false };
    let (expected, found) =
        (nodes_around(whole, offset), nodes_around(&ast, skeleton.offset_of(offset)));
    for (kind, span) in &expected {
        let stands_for =
            |node: &(&str, Span)| node.0 == *kind && holds(&skeleton.span_in_file(&node.1), span);
        assert!(found.iter().any(stands_for), "{name} at {offset}: {kind} {span:?} in {found:?}");
    }
    true
}

fn assert_literals_hold_no_code(language: Language, name: &str, whole: &Ast) {
    for inside in super::literals(language, whole.source()).unwrap_or_default() {
        let end = inside.start + whole.source()[inside.clone()].trim_end().len();
        let node = grammar::root_node(whole).descendant_for_byte_range(inside.start, end).unwrap();
        let kinds = ["comment", "string", "char_literal", "rune", "escape_sequence", "template"];
        let is_literal = kinds.iter().any(|part| node.kind().contains(part));
        // What is masked, such as the manifest in a Cargo script, is in no token at all.
        let is_apart =
            |child: Node<'_>| child.end_byte() <= inside.start || child.start_byte() >= end;
        let is_masked = node.child_count() > 0 && node.children(&mut node.walk()).all(is_apart);
        assert!(is_literal || is_masked || end == inside.start, "{name} at {inside:?}: {node:?}");
    }
}

#[test]
fn every_offset_lies_in_the_same_nodes() {
    for &(language, text) in TRICKY {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let whole = parse(language, &text).unwrap_or_else(|| panic!("{text}"));
            assert_literals_hold_no_code(language, &text, &whole);
            for offset in 0..text.len() {
                assert!(is_judged(language, &text, &whole, offset), "{text} at {offset}");
            }
        }
    }
}

#[test]
fn only_the_way_to_a_kept_offset_is_left() {
    for (language, text, expected) in [
        (
            Language::Go,
            "func a() { b() } // c\nfunc d() { KEPT({e}) }",
            "func a() {} \nfunc d() { KEPT({}) }",
        ),
        (Language::Rust, "/** a\n */ fn b() { c } // KEPT", "/*\n*/ fn b() {} // KEPT"),
        (Language::Tsx, "a(<b c={d}>{KEPT}{e}</b>)", "a(<b c={}>{KEPT}{}</b>)"),
        (
            Language::Python,
            "a\nb\nif c:\n  d\n  KEPT\n  e\n  f\nelse:\n  g\nh\n",
            "pass\nif c:\n  pass\n  KEPT\n  pass\nelse:\n  pass\npass\n",
        ),
    ] {
        let skeleton = Skeleton::of(language, text, &[text.find("KEPT").unwrap()]).unwrap();
        assert_eq!(skeleton.text, expected);
    }
}

#[test]
fn a_lexer_gives_up_in_doubt() {
    for (language, text) in [
        (Language::Go, "func a() { \"b }\n}"),
        (Language::Go, "func a() { // b\r}"),
        (Language::Rust, "fn a() { /* /* */ }"),
        (Language::Rust, "fn a() { } }"),
        (Language::JavaScript, "function a() {} /{/.test(b); }"),
        (Language::JavaScript, "let a\n/{/.test(b); }"),
        (Language::JavaScript, "{ // a\u{2028}b {\n}"),
        (Language::JavaScript, "{ <!-- }\n"),
        (Language::JavaScript, "`a${b}"),
        (Language::TypeScript, "a! / b / c"),
        (Language::Tsx, "let a: <T>(b: T) => T = <c></c>"),
        (Language::Python, "f\"{a[\"#\"]}\"\n"),
        (Language::Python, "if a:\n    b\n  c\n"),
        (Language::Python, "a(\n"),
        (Language::Java, "class A {}"),
    ] {
        assert!(Skeleton::of(language, text, &[]).is_none(), "{text}");
    }
}

/// `GOLDSWEEP_CORPUS=DIR` tries every file there, and not a few of this project.
#[test]
fn real_code_lies_in_the_same_nodes() {
    let own = ["src/parse", "benches", "packaging/npm"];
    let own = own.map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).to_vec();
    let folders = std::env::var_os("GOLDSWEEP_CORPUS").map_or(own, |folder| vec![folder.into()]);
    let (mut rng, mut tried, mut judged) = (fastrand::Rng::with_seed(1), 0, 0);
    for entry in folders.iter().flat_map(ignore::Walk::new).flatten() {
        let name = entry.path().to_string_lossy();
        let language = grammar::language_of(&name);
        let language = language.filter(|&language| Skeleton::of(language, "", &[]).is_some());
        let text = std::fs::read_to_string(entry.path()).ok().filter(|text| !text.is_empty());
        let Some((language, text)) = language.zip(text) else { continue };
        let Some(whole) = parse(language, &text) else { continue };
        assert_literals_hold_no_code(language, &name, &whole);
        for _ in 0..4 {
            tried += 1;
            judged += usize::from(is_judged(language, &name, &whole, rng.usize(..text.len())));
        }
    }
    assert!(judged * 10 > tried * 9, "{judged} of {tried}");
}
