use std::time::{Duration, Instant};

use super::{UNJUDGED, compare};

fn verdict(file: &str, own: &[u8], other: &[u8]) -> Result<(), String> {
    compare(file, [own, other], Instant::now() + Duration::from_secs(600))
}

/// The rows for which `is_right` refuses the verdict, in either direction.
fn wrong(rows: &[(&str, &str, &str)], is_right: fn(&Result<(), String>) -> bool) -> Vec<String> {
    let both = rows.iter().flat_map(|&(file, a, b)| [(file, a, b), (file, b, a)]);
    let judged = both.map(|row| (row, verdict(row.0, row.1.as_bytes(), row.2.as_bytes())));
    judged.filter(|(_, verdict)| !is_right(verdict)).map(|row| format!("{row:?}")).collect()
}

#[test]
fn what_formatters_change_is_layout() {
    let rows = [
        ("a.ts", "f( a,b )\r\n", "\u{feff}f(\n  a,\n  b,\n);\n"),
        ("a.js", r#"f('it\'s "so"', 0XAB)"#, r#"f("it's \"so\"", 0xab);"#),
        ("a.ts", "g(x => (a * b) + ({'k': 1}).k)", "g((x) => a * b + { k: 1 }.k);"),
        ("a.js", "g(x => `${ x } y`, new A)", "g((x) => `${x} y`, new A());"),
        ("a.js", "a()\n;[1].map(f)\n", "a();\n[1].map(f);\n"),
        ("a.ts", "type A = 'a' | {b: 1, c: 2}", "type A =\n  | \"a\"\n  | { b: 1; c: 2 };"),
        ("a.js", "function f() { return a && b }", "function f() {\n  return (\n a &&\n b\n);\n}"),
        (
            "a.ts",
            "import {b, a} from 'z'\nimport c from 'y'\n",
            "import c from \"y\";\nimport { a, b } from \"z\";\n",
        ),
        (
            "a.tsx",
            "x = <p a='1'>Hi <b>{f(1)}</b> you all</p>",
            "x = (\n<p a=\"1\">\n Hi{\" \"}\n <b>{f(1)}</b> you\n all\n</p>\n);",
        ),
        ("a.js", "f(a) // why\n/* a\n   b */", "f(\n  a,\n); // why\n  /* a\n b */\n"),
        (
            "a.vue",
            "<p>a</p>\n<script>\nf( 'a' )\n</script>\n",
            "<p>a</p>\n<script>\nf(\"a\");\n</script>\n",
        ),
        (
            "a.py",
            "x = f(a,'b', U'c')  #why\n",
            "x = (\n    f(\n        a,\n \"b\",\n \"c\",\n)\n)  # why\n",
        ),
        ("a.py", "x = F'{ a[\"k\"] !r:>3} y'\n", "x = f\"{a['k']!r:>3} y\"\n"),
        (
            "a.py",
            "def f():\n  ''' Doc.\n  More. '''\n  return a, b\n",
            "def f():\n    \"\"\"Doc.\n    More.\"\"\"\n    return (\n a,\n b,\n)\n",
        ),
        (
            "a.py",
            "from b import y, x\nimport a\nfrom b import z\n",
            "import a\nfrom b import (\n    x,\n    y,\n    z,\n)\n",
        ),
        (
            "a.py",
            "with a as b, \\\n  c as d: f(); g()\n",
            "with (\n    a as b,\n    c as d,\n):\n    f()\n    g()\n",
        ),
        (
            "a.go",
            "package a\nimport \"z\"\nimport \"b\"\nfunc f() { if (a+b > 1) { g(); h() } }",
            "package a\n\nimport (\n\t\"b\"\n\t\"z\"\n)\n\nfunc f() {\n\tif a+b > 1 {\n\t\tg()\n\t\th()\n\t}\n}\n",
        ),
        (
            "a.rs",
            "use z::{b};\n#[cfg(test)]\nuse a::{d, c};\n",
            "#[cfg(test)]\nuse a::{c, d};\nuse z::b;\n",
        ),
        (
            "a.rs",
            "fn f() { g(|x| h(x)); m!(a(b), c) }",
            "fn f() {\n g(|x| {\n h(x)\n });\n m!(\n a(\n b,\n ),\n c,\n )\n}\n",
        ),
        (
            "a.rs",
            "fn f() { match a { A => return g(), B => 1 } }",
            "fn f() { match a { A => { return g(); } B => 1, } }",
        ),
        (
            "A.java",
            "class A { int f(){return g( 1 );} }",
            "class A {\n  int f() {\n    return g(1);\n  }\n}\n",
        ),
        ("a.c", "int f(){return g( 1 );}", "int f() {\n  return g(1);\n}\n"),
        ("a.cpp", "int f(){return a::g( 1 );}", "int f() {\n  return a::g(1);\n}\n"),
        (
            "a.cs",
            "class A { int F(){return G( 1 );} }",
            "class A\n{\n  int F()\n  {\n    return G(1);\n  }\n}\n",
        ),
        ("a.kt", "fun f() = g( 1 )\n", "fun f() =\n  g(\n    1,\n  )\n"),
        ("a.dart", "int f() => g( 1 );", "int f() => g(\n  1,\n);\n"),
        ("a.json", "{\"a\":[1,2]}", "{\n  \"a\": [1, 2]\n}\n"),
        (
            "a.md",
            "* *a*\n  b\n\n|c|d|\n|-|-|\n|`e`|f|\n",
            "- _a_ b\n\n| c   | d |\n| --- | - |\n| `e` | f |\n",
        ),
    ];
    assert_eq!(wrong(&rows, Result::is_ok), [""; 0]);
}

#[test]
fn what_could_change_the_meaning_is_not() {
    let rows = [
        ("a.ts", "f(a)", "f(a); g()"),
        ("a.ts", "f(a)", "f(b)"),
        ("a.ts", "f('a b')", "f('a  b')"),
        ("a.ts", r"f('\\n')", r"f('\n')"),
        ("a.ts", "f(`a ${b} c`)", "f(`a ${b}  c`)"),
        ("a.ts", "f(/a b/)", "f(/a  b/)"),
        ("a.ts", "f('a')", "f(a)"),
        ("a.ts", "x = {'a': 1}", "x = {['a']: 1}"),
        ("a.ts", "(a + b) * c", "a + b * c"),
        ("a.ts", "(a?.b).c", "a?.b.c"),
        ("a.js", "(a?.()).c", "a?.().c"),
        ("a.js", "'use strict'", "('use strict')"),
        ("a.js", "x = [a,,]", "x = [a,]"),
        ("a.js", "x = [,]", "x = []"),
        ("a.js", "a;\n(b)()", "a\n(b)()"),
        ("a.js", "if (a); b()", "if (a) b()"),
        ("a.js", "for (;a;) f()", "for (a;;) f()"),
        ("a.js", "function f() { return (g()) }", "function f() { return\n(g()) }"),
        ("a.js", "// a\nf()", "// a f()"),
        ("a.ts", "f()\ng()", "f()\n// @ts-ignore\ng()"),
        ("a.ts", "// @ts-ignore\nf()\ng()", "f()\n// @ts-ignore\ng()"),
        ("a.js", "f(a)", "f(\u{200b}a)"),
        ("a.js", "import 'a'\nimport 'b'", "import 'b'\nimport 'a'"),
        ("a.js", "import a from 'a'", "import {a} from 'a'"),
        ("a.js", "import a from 'a'\nimport b from 'b'", "import a from 'b'\nimport b from 'a'"),
        ("a.js", "import a from 'a'", "import a from 'a'\nimport {} from 'b'"),
        ("a.tsx", "x = <p>a <b/></p>", "x = <p>a\n<b/></p>"),
        ("a.tsx", "x = <p><b/> <b/></p>", "x = <p><b/><b/></p>"),
        ("a.py", "x = (a,)\n", "x = (a)\n"),
        ("a.py", "x[a,]\n", "x[a]\n"),
        ("a.py", "(a,) = x\n", "(a) = x\n"),
        ("a.py", "assert a, b\n", "assert (a, b)\n"),
        ("a.py", "x = (a < b) < c\n", "x = a < b < c\n"),
        ("a.py", "if a:\n  f()\n  g()\n", "if a:\n  f()\ng()\n"),
        ("a.py", "x = '{a}'\n", "x = f'{a}'\n"),
        ("a.py", "x = f'{a = }'\n", "x = f'{a=}'\n"),
        ("a.py", "x = f'{a: }'\n", "x = f'{a:}'\n"),
        ("a.py", "x = r'\\\\'\n", "x = r''\n"),
        ("a.py", "x = 'a\\n b'\n", "x = 'a\\nb'\n"),
        ("a.py", "x = '''a\n b'''\n", "x = '''a\nb'''\n"),
        ("a.py", "from a import x\nfrom b import x\n", "from b import x\nfrom a import x\n"),
        ("a.py", "import a\nf()\nimport b\n", "import b\nf()\nimport a\n"),
        ("a.py", "#!/bin/python\nf()\n", "# !/bin/python\nf()\n"),
        ("a.go", "// go:build x\npackage a\n", "//go:build x\npackage a\n"),
        ("a.go", "package a\nvar x = `a b`\n", "package a\nvar x = `a  b`\n"),
        ("a.rs", "fn f() { (a.f)() }", "fn f() { a.f() }"),
        ("a.rs", "fn f() { g(|| { a(); }) }", "fn f() { g(|| a()) }"),
        ("a.rs", "fn f() { let (a,) = x; }", "fn f() { let (a) = x; }"),
        ("a.rs", "fn f() { m!(1, (a,)) }", "fn f() { m!(1, (a)) }"),
        ("a.rs", "fn f() { m!(\"a b\", ' ') }", "fn f() { m!(\"a  b\", ' ') }"),
        ("a.rs", "#[cfg(a)]\n// c\nuse a;\nuse b;\n", "#[cfg(a)]\n// c\nuse b;\nuse a;\n"),
        ("a.c", "#define F (x)\n", "#define F(x)\n"),
        ("a.json", "{\"a\": \"b c\"}", "{\"a\": \"b  c\"}"),
        ("a.md", "Run `a b`.\n", "Run `a  b`.\n"),
        ("a.md", "Text.\n", "Text.\n\n[hidden]: <words>\n"),
        ("a.md", "```\na\n b\n```\n", "```\na\nb\n```\n"),
        ("a.md", "---\na:\n b: 1\n---\n", "---\na:\nb: 1\n---\n"),
    ];
    assert_eq!(wrong(&rows, |verdict| verdict.as_ref().is_err_and(|why| why != UNJUDGED)), [""; 0]);
}

#[test]
fn what_cannot_be_read_in_full_is_refused() {
    let deep = format!("x = {}{}", "[".repeat(5000), "]".repeat(5000));
    let rows = [
        ("a.txt", "a b", "a  b"),
        ("a.sh", "a b", "a  b"),
        ("a.yml", "a: b", "a:  b"),
        ("a.ts", "f(a)", "f(a"),
        ("a.go", "package a\n// b\nvar c int\n", "package a\r// b\rvar c int\r"),
        ("a.vue", "<p>a</p><script>f()</script>", "<p>b</p><script>f()</script>"),
        ("a.js", &deep, &format!("{deep};")),
    ];
    assert_eq!(wrong(&rows, |verdict| *verdict == Err(UNJUDGED.to_owned())), [""; 0]);
}

#[test]
fn a_legacy_encoding_must_stay() {
    assert_eq!(verdict("a.js", b"f( 'caf\xe9' )\n", b"f('caf\xe9')\n"), Ok(()));
    assert!(verdict("a.js", b"f( 'caf\xe9' )\n", "f('café')\n".as_bytes()).is_err());
}
