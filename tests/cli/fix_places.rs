//! A replacement means in its place what it says: as it is, in brackets, or it is refused.

use serde_json::Value;

use crate::project::Project;

/// What becomes of the code, or words of the reason why nothing does.
type Outcome<'a> = Result<&'a str, &'a str>;
/// A pattern or a regex, its replacement, the code, and the outcome.
type Case<'a> = (&'a str, &'a str, &'a str, Outcome<'a>);

const REGROUPED: &str = "would be read as part of the code around it";

/// Gives each case a rule and a file, in which `@` of `frame` stands for its code.
fn assert_outcomes(
    extension: &str,
    frame: &str,
    matcher: impl Fn(&str) -> String,
    cases: &[Case<'_>],
) {
    let project = Project::plain();
    let path = |number: usize| format!("case{number}.{extension}");
    for (number, (find, replace, code, _)) in cases.iter().enumerate() {
        let repair = format!("[repair]\nsafety = 'safe'\nreplace = {replace:?}");
        let rule =
            format!("message = 'm'\nfiles = ['{}']\n{}\n{repair}", path(number), matcher(find));
        project.rule(&format!("r{number}"), &rule).write(path(number), frame.replace('@', code));
    }
    let report = project.run(&["fix", "--format", "json"]).json();
    let mut wrong = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let findings = report["findings"].as_array().unwrap().iter();
        let left = findings.filter(|finding| finding["path"] == path(number));
        let reasons: String = left.map(|finding| finding["evidence"].to_string()).collect();
        let got = project.read(&path(number));
        // What is deleted takes its line along.
        let frame = if case.3 == Ok("") { &frame.replace("@\n", "") } else { frame };
        let is_right = got == frame.replace('@', case.3.unwrap_or(case.2))
            && case.3.err().is_none_or(|reason| reasons.contains(reason));
        wrong.extend((!is_right).then(|| format!("{case:?}\n  gave {got:?} {reasons}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn pattern(language: &str) -> impl Fn(&str) -> String {
    move |pattern| format!("[syntax]\nlanguage = '{language}'\nrule.pattern = {pattern:?}")
}

fn regex(regex: &str) -> String {
    format!("[text]\nregex = {regex:?}")
}

#[test]
fn python() {
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("len($A) == 0", "not $A", "x = len(a or b) == 0", Ok("x = not (a or b)")),
        ("f($A)", "$A + 1", "x = f(a) * f(b) + f(c * 2)", Ok("x = (a + 1) * (b + 1) + (c * 2 + 1)")),
        ("f($A)", "$A < 1", "x = f(a) == b", Ok("x = (a < 1) == b")),
        ("f($A)", "$A ^ 1", "x = a & f(b)", Ok("x = a & (b ^ 1)")),
        ("f($A)", "$A & 6", "x = f(a & b ^ c)", Ok("x = (a & b ^ c) & 6")),
        ("f($A)", "$A.real", "x = f(1)", Ok("x = (1).real")),
        ("f($A)", "$A, 1", "g(f(a))", Ok("g((a, 1))")),
        ("f($A)", "$A", "x = f(a +\n  b)", Ok("x = (a +\n  b)")),
        ("f($A)", "$A", "x = f(y := 1)", Ok("x = (y := 1)")),
        ("list($A)", "[*$A]", "x = list(a or b), list(g(a).b)", Ok("x = [*(a or b)], [*g(a).b]")),
        ("$A.get()", "take($A)", "x = [*a.get()]", Err(REGROUPED)),
        ("return $A", "g($A)", "def t(): return a, b", Ok("def t(): g((a, b))")),
        ("f($A)", "a if $A else b", "x = [y for y in f(c)]", Ok("x = [y for y in (a if c else b)]")),
        ("f($A)", "$A.b", "x = f(*a)", Err("")),
        ("f($A)", "x = $A", "g(f(a))", Err(REGROUPED)),
        ("f($A)", "", "x = [f(a)]", Err("nothing where a value is needed")),
        ("f[$A]", "g($A)", "del f[a]", Err("no variable")),
        // Arguments.
        ("clip($$$A)", "clamp($$$A, 100)", "clip(n)\nclip(*n)", Ok("clamp(n, 100)\nclamp(*n, 100)")),
        ("clip($$$A)", "clamp($$$A, 100)", "clip(n, low=0)", Err("would follow a keyword")),
        ("clip($$$A)", "clamp($$$A, *b)", "clip(**k)", Err("would follow a keyword")),
        ("clip($$$A)", "clamp($$$A, 100)", "clip(n,  # why\n)", Err("a captured comment")),
        ("pull($$$A)", "fetch($$$A, retries=2)", "pull(u, retries=9)", Err("repeat a keyword")),
        // F-strings.
        ("dict()", "{}", "x = f\"{dict()}\"", Ok("x = f\"{({})}\"")),
        ("f($A)", "g($A, \"utf8\")", "x = f\"{f(a)}\"", Err("its own quote")),
        ("f($A)", "g($A, \"utf8\")", "x = f'{f(a)}', f\"\"\"{f(a)}\"\"\"", Ok("x = f'{g(a, \"utf8\")}', f\"\"\"{g(a, \"utf8\")}\"\"\"")),
        ("f($A)", "g($A, '\\n')", "x = f\"{f(a)}\"", Err("a backslash")),
        ("f($A)", "g($A)", "x = f\"{f(a)=}\"", Err("prints the text")),
        ("f($A)", "f\"{$A}\"", "x = f({1})", Ok("x = f\"{({1})}\"")),
        ("f($A)", "lambda: $A", "x = f\"{f(a)}\"", Ok("x = f\"{(lambda: a)}\"")),
        // Statements.
        ("check($A)", "assert $A", "def t():\n    check(a)\n    b()", Ok("def t():\n    assert a\n    b()")),
        ("f($A)", "a($A)\nb($A)", "if x:\n    f(1)\nelse:\n    f(2)", Ok("if x:\n    a(1)\n    b(1)\nelse:\n    a(2)\n    b(2)")),
        ("f($A)", "a($A)\nb($A)", "if x: f(1)", Err("")),
        ("f($A)", "a($A)\nb($A)", "x = f(1)", Err("")),
        ("f($A)", "g($A)  # why", "f(1); h()", Err("")),
        ("f($A)", "g($A)  # why", "if x:\n    f(1)", Ok("if x:\n    g(1)  # why")),
        ("f($A)", "await g($A)", "async def t():\n    f(1).x", Ok("async def t():\n    (await g(1)).x")),
        ("f($A)", "await g($A)", "def t():\n    f(1)", Err("outside an async")),
        ("f($A)", "return $A", "f(1)", Err("outside the function")),
        ("Optional[$A]", "$A | None", "x = Optional[int]", Ok("x = int | None")),
    ];
    assert_outcomes("py", "@\n", pattern("python"), cases);
}

#[test]
fn javascript_and_typescript() {
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("double($A)", "$A * 2", "x = double(a + b) + double(c)", Ok("x = (a + b) * 2 + c * 2")),
        ("wrap($A)", "{a: $A}", "f = () => wrap(x)", Ok("f = () => ({a: x})")),
        ("wrap($A)", "{a: $A}", "wrap(x);", Ok("({a: x});")),
        ("id($A)", "$A", "id({a: 1}).a;", Ok("({a: 1}).a;")),
        ("run($A)", "$A()", "run(function () {});", Ok("(function () {})();")),
        ("run($A)", "$A()", "x = run(() => {});", Ok("x = (() => {})();")),
        ("dflt($A, $B)", "$A ?? $B", "y = dflt(a || b, c)", Ok("y = (a || b) ?? c")),
        ("dflt($A, $B)", "$A ?? $B", "y = dflt(a, b) && c", Ok("y = (a ?? b) && c")),
        ("Math.pow($A, $B)", "$A ** $B", "y = Math.pow(-2, 2) + -Math.pow(a, b)", Ok("y = (-2) ** 2 + -(a ** b)")),
        ("neg($A)", "-$A", "y = a-neg(b)", Ok("y = a-(-b)")),
        ("make($A)", "new $A()", "y = make(f())", Ok("y = new (f())()")),
        ("has($A)", "$A in b", "for (let i = has(a); ; ) {}", Ok("for (let i = (a in b); ; ) {}")),
        ("first($$$A)", "$$$A", "y = first(a, b)", Err("")),
        ("fail($A)", "throw $A", "y = fail(a + b)", Err("")),
        ("copy($A)", "[...$A]", "y = b\ncopy(a).sort()", Err("")),
        ("f($A)", "await g($A)", "async () => f(1).then(h)", Ok("async () => (await g(1)).then(h)")),
        ("f($A)", "await g($A)", "async () => [1].map(() => f(1))", Err("outside an async")),
        // Optional chains.
        ("$A.slice()", "Array.from($A)", "x = cart.items.slice()", Ok("x = Array.from(cart.items)")),
        ("$A.slice()", "Array.from($A)", "x = cart?.items.slice()", Err("cut an optional chain")),
        ("$A.slice()", "Array.from($A)", "x = (cart?.items).slice()", Ok("x = Array.from((cart?.items))")),
        ("$A.slice()", "$A.concat()", "x = cart?.items.slice().a", Ok("x = cart?.items.concat().a")),
        ("$A.any()", "$A.length !== 0", "x = cart?.items.any()", Err("cut an optional chain")),
        ("$A?.b", "get($A)", "x = a?.b.c", Err("cut an optional chain")),
        ("head($A)", "$A[0]", "x = head(a?.b)", Ok("x = (a?.b)[0]")),
        ("$A && $A.b", "$A?.b", "x = a && a.b", Ok("x = a?.b")),
        // Statements.
        ("fail($A)", "throw $A", "if (x) fail(a);", Ok("if (x) throw a;")),
        ("f($A)", "a($A); b($A)", "{ f(1); }", Ok("{ a(1); b(1); }")),
        ("f($A)", "a($A); b($A)", "if (x) f(1);", Err("")),
        ("f($A);", "if (y) a($A);", "if (x) f(1); else g();", Err("")),
        ("f($A);", "const y = $A;", "if (x) f(1);", Err("without braces")),
        ("f($A);", "", "function g() { f(1); h(); f(2); }", Ok("function g() {  h();  }")),
        ("const $A = require($B)", "import $A from $B", "function f() { const a = require('a') }", Err("top level")),
        ("var $A = $B", "let $A = $B", "function f(a) { var a = 1; }", Err("a name twice")),
    ];
    assert_outcomes("js", "@\n", pattern("javascript"), cases);
    assert_outcomes("ts", "@\n", pattern("typescript"), cases);
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("cast($A)", "$A as T", "x = cast(a).b", Ok("x = (a as T).b")),
        ("cast($A)", "$A as T", "x = cast(a + b) * 2", Ok("x = (a + b as T) * 2")),
        ("sure($A)", "$A!", "x = sure(a + b)", Ok("x = (a + b)!")),
        ("f($A)", "g<T>($A)", "async () => await f(a)", Ok("async () => await g<T>(a)")),
        ("f($A)", "await g<T>($A)", "async () => { x = f(a) }", Ok("async () => { x = await g<T>(a) }")),
        ("f($A)", "m.g($A)", "x = !f(a)! + f(b)!.c", Ok("x = !m.g(a)! + m.g(b)!.c")),
        ("<Old />", "<New a={1} />", "x = <p>a <Old /> b</p>", Ok("x = <p>a <New a={1} /> b</p>")),
        ("<Old />", "draw()", "x = <p><Old /></p>", Err("read as text")),
    ];
    assert_outcomes("tsx", "@\n", pattern("tsx"), cases);
}

#[test]
fn go() {
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("p.Twice($A)", "$A * 2", "x := p.Twice(a + b)", Ok("x := (a + b) * 2")),
        ("p.Neg($A)", "-$A", "x := p.Neg(-a)", Ok("x := -(-a)")),
        ("p.Ok($A)", "$A.ok", "if p.Ok(T{}) {\n}", Ok("if (T{}).ok {\n}")),
        ("p.Ok($A)", "$A.ok", "x := p.Ok(T{})", Ok("x := T{}.ok")),
        ("p.Id($A)", "$A", "defer p.Id(a)", Err("need a call")),
        ("p.Id($A)", "$A", "p.Id(a)", Err("not used")),
        ("p.Id($A)", "$A, nil", "return p.Id(a)", Ok("return a, nil")),
        ("p.F($$$A)", "p.G($$$A, 1)", "p.F(a...)", Err("the last argument")),
        ("p.F($A)", "p.G($A\n)", "p.F(a)", Err("a line would break")),
        ("p.F($A)", "a($A)\nb($A)", "p.F(1)", Ok("a(1)\nb(1)")),
        ("p.F($A)", "", "p.F(1)", Ok("")),
    ];
    assert_outcomes("go", "package p\n\nfunc f() {\n@\n}\n", pattern("go"), cases);
}

#[test]
fn rust() {
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("dbg!($$$A)", "$$$A", "let x = dbg!(a + b) * 2;", Ok("let x = (a + b) * 2;")),
        ("ok($A)", "$A.ok", "if ok(S { a }) {}", Ok("if (S { a }).ok {}")),
        ("zero($A)", "$A == 0", "let x = zero(a) == b;", Ok("let x = (a == 0) == b;")),
        ("wide($A)", "$A as u64", "let x = wide(a) < b;", Ok("let x = (a as u64) < b;")),
        ("less($A)", "$A - 1", "less(if a { b } else { c })", Ok("(if a { b } else { c }) - 1")),
        ("run($A)", "$A()", "run(a.b);", Ok("(a.b)();")),
        ("id($A)", "$A", "let Some(x) = id(if a { b } else { c }) else { return };", Ok("let Some(x) = (if a { b } else { c }) else { return };")),
        ("twice($A)", "$A * 2", "m!(\"{}\", k = !twice(a + b));", Ok("m!(\"{}\", k = !((a + b) * 2));")),
        ("f($A)", "m!(\"{}\", $A * 2)", "f(a + b);", Ok("m!(\"{}\", (a + b) * 2);")),
        ("a!($$$A)", "log::b!($$$A)", "a!(\"{}\", k = 1);", Ok("log::b!(\"{}\", k = 1);")),
        ("f($A)", "let _ = $A", "f(a); g();", Ok("let _ = a; g();")),
        ("f($A);", "", "#[cfg(test)] f(a); g();", Err("the attribute")),
        ("f($A)", "g($A).await", "f(a);", Err("outside an async")),
    ];
    assert_outcomes("rs", "fn t() {\n@\n}\n", pattern("rust"), cases);
}

#[test]
fn a_regex_is_held_to_the_nodes_that_it_touches() {
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("== None", "is None", "x = a + b == None", Ok("x = a + b is None")),
        (r"\bold\(", "m.fresh(ctx, ", "old(a, old(b))", Ok("m.fresh(ctx, a, m.fresh(ctx, b))")),
        (r"\bold\b", "inner.fresh", "x = a.old.b + old", Ok("x = a.inner.fresh.b + inner.fresh")),
        (r"(\w+)\.has_key\((\w+)\)", "$2 in $1", "x = d.has_key(k) + 1", Ok("x = (k in d) + 1")),
        (r"(\w+)\.has_key\((\w+)\)", "$2 in $1", "x = self.d.has_key(k)", Err(REGROUPED)),
        (r"twice\((.*)\)", "$1 * 2", "x = twice(a + b)", Ok("x = (a + b) * 2")),
        (r"\bList\[", "typing.Seq[", "x: List[int] | None = 1", Ok("x: typing.Seq[int] | None = 1")),
        (r"Optional\[(\w+)\]", "$1 | None", "def f(a: Optional[int]): pass", Ok("def f(a: int | None): pass")),
        (r"(?m)^\t", "    ", "if a:\n\tb()\n\tc()", Ok("if a:\n    b()\n    c()")),
        (r"(?m)^@old\n", "", "@old\ndef f(): pass", Ok("def f(): pass")),
        (r"\Aimport a", "import b\nimport  a", "import a", Ok("import b\nimport  a")),
        (", True", "", "f(a, True)", Ok("f(a)")),
        ("http:", "https:", "x = 'http://a'  # http:", Ok("x = 'https://a'  # https:")),
        ("cannot", "can' 't", "x = 'a cannot b'", Err("end the string")),
        ("TODO", "later\nx", "# TODO", Err("end the comment")),
        (r"\bold\b", "await fresh", "async def f(): old(1)", Err(REGROUPED)),
    ];
    assert_outcomes("py", "@\n", regex, cases);
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        (r"\bvar\b", "let", "var a = 1; for (var b of c) {}", Ok("let a = 1; for (let b of c) {}")),
        (r"\bvar\b", "const", "var a;", Err("no value")),
        (r"new Buffer\(", "Buffer.from(", "x = new Buffer(a).b", Ok("x = Buffer.from(a).b")),
        (r"\|\|", "??", "x = a || b || c", Ok("x = a ?? b ?? c")),
        (r"\|\|", "??", "x = a && b || c", Err("")),
        (r" \* ", " - ", "x = a + b * c", Err("")),
        (r"\.only\(", "(", "it.only('a', () => {})", Ok("it('a', () => {})")),
        ("await ", "", "async () => { await f(); }", Ok("async () => { f(); }")),
        ("Old", "New", "x = <Old>Old</Old>", Ok("x = <New>New</New>")),
        ("<Old", "<New", "x = <Old></Old>", Err("tags would differ")),
    ];
    assert_outcomes("tsx", "@\n", regex, cases);
}

#[test]
fn a_symbol_is_replaced_as_one_expression() {
    let symbol = |name: &str| format!("[symbol]\nname = '{name}'\nfrom = 'm'\nlanguage = 'python'");
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("tau", "m.pi * 2", "x = 1 / m.tau + m.tau", Ok("x = 1 / (m.pi * 2) + m.pi * 2")),
        ("List", "list", "m.x\nx: m.List[int] = 1", Ok("m.x\nx: list[int] = 1")),
        ("RED", "RED", "match a:\n    case m.RED: pass", Err("matches any value")),
    ];
    assert_outcomes("py", "import m\n@\n", symbol, cases);
}

#[test]
fn embedded_code_gets_its_brackets() {
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("f($A)", "$A * 2", "<script>x = f(a + b)</script><template><p :a=\"!f(a)\">{{ f(a || b) }}</p></template>",
         Ok("<script>x = (a + b) * 2</script><template><p :a=\"!(a * 2)\">{{ (a || b) * 2 }}</p></template>")),
        ("f($A)", "$A, 2", "<template>{{ a }}{{ f(b) }}</template>", Ok("<template>{{ a }}{{ (b, 2) }}</template>")),
    ];
    assert_outcomes("vue", "@\n", pattern("javascript"), cases);
    #[rustfmt::skip]
    let cases: &[Case<'_>] = &[
        ("<br>", "<br />", "<p>a<br>b</p>", Ok("<p>a<br />b</p>")),
        (r"f\((.*)\)", "$1 * 2", "<script>x = f(a + b)</script>", Ok("<script>x = (a + b) * 2</script>")),
    ];
    assert_outcomes("html", "@\n", regex, cases);
}

#[test]
fn reports_offer_only_what_fits() {
    let project = Project::plain();
    let repair = "[repair]\nreplace = 'Array.from($A) ?? []'";
    project.rule("r", &format!("message = 'm'\n{}\n{repair}", pattern("javascript")("$A.slice()")));
    project.write("a.js", "x = a.slice().b;\ny = a?.b.slice();\n");
    let log = project.run(&["--format", "sarif"]).json();
    let results = &log["runs"][0]["results"];
    let replacement = &results[0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "(Array.from(a) ?? [])");
    assert_eq!(results[1]["fixes"], Value::Null);
}

#[test]
fn removing_an_allow_keeps_what_other_tools_read() {
    let project = Project::with_matcher("m", "text", "regex = 'banned'");
    let allow = "# goldsweep: allow r -- old";
    let line = |comment: &str| format!("import a  {comment}\n");
    let cases = [
        (line(&format!("{allow}  # noqa: F401")), line("# noqa: F401")),
        (format!("{allow} #type: ignore\nx = 1\n"), "#type: ignore\nx = 1\n".to_owned()),
        (line(&format!("{allow}, see #12")), "import a\n".to_owned()),
        (line(&format!("{allow} pylint: disable=x")), line(&format!("{allow} pylint: disable=x"))),
    ];
    let path = |number: usize| format!("a{number}.py");
    cases.iter().enumerate().for_each(|(number, case)| _ = project.write(path(number), &case.0));
    project.run(&["fix"]);
    cases
        .iter()
        .enumerate()
        .for_each(|(number, case)| assert_eq!(project.read(&path(number)), case.1));
}
