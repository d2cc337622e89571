//! The programs of the differential test, as templates.
//!
//! `°` stands for an operand, and the others for a call that a rule repairs: `§` gives a value, `¶`
//! a condition, and `¤` is a statement. Each helper does what its rule's replacement says.

pub(super) struct Language {
    pub(super) name: &'static str,
    pub(super) extension: &'static str,
    /// With `…` for the cases, and again for their calls.
    pub(super) program: &'static str,
    /// With `№` for its number and `…` for one of `places`.
    pub(super) case: &'static str,
    /// Prints one line.
    pub(super) call: &'static str,
    pub(super) rules: &'static [Rule],
    pub(super) operands: &'static [&'static str],
    pub(super) places: &'static [&'static str],
    /// Whether a place may be filled in like this.
    pub(super) is_valid: fn(&str, &str) -> bool,
    pub(super) run_as: &'static str,
    /// All must succeed, and the last one runs the program.
    pub(super) commands: &'static [&'static str],
}

pub(super) struct Rule {
    pub(super) mark: char,
    pub(super) call: &'static str,
    /// A pattern, or else a whole matcher table.
    find: &'static str,
    pub(super) replace: &'static str,
}

impl Rule {
    pub(super) fn matcher(&self, language: &str) -> String {
        match self.find.starts_with('[') {
            true => self.find.to_owned(),
            false => format!("[syntax]\nlanguage = '{language}'\nrule.pattern = {:?}", self.find),
        }
    }
}

const fn rule(mark: char, call: &'static str, find: &'static str, replace: &'static str) -> Rule {
    Rule { mark, call, find, replace }
}

const SUM_BY_REGEX: Rule =
    rule('§', "plus(a, b)", "[text]\nregex = 'plus\\(([abc]), ([abc])\\)'", "$1 + $2");

#[rustfmt::skip]
pub(super) const PYTHON: Language = Language {
    name: "python",
    extension: "py",
    program: r#"import math
a, b, c = 2, 3, 7
log = []
def total(*xs, **ks): return sum(xs) + sum(ks.values())
twice = lambda x: x * 2
neg = lambda x: -x
same = lambda x: x
flip = lambda x: x ^ 5
mask = lambda x: x & 6
square = lambda x: x ** 2
real = lambda x: x.real
minus = lambda x, y: x - y
plus = lambda x, y: x + y
either = lambda x, y: x or y
choose = lambda x, y: 1 if x else y
less = lambda x, y: x < y
falsy = lambda x: not x
sized = lambda x: len("ab") * x
count = lambda x: {x: 1}.__len__()
later = lambda x: (lambda: x)()
clip = lambda *xs, **ks: total(*xs, 100, **ks)
pull = lambda *xs, **ks: total(*xs, **{"k": 2, **ks})
note = lambda x: log.append(x) or log.append(0)
maybe = lambda x: log.append(1) if x else None


…def show(case):
    log.clear()
    try:
        print(repr(case()), log)
    except Exception:
        print("error")
…"#,
    case: "def case№():\n    …\n\n\n",
    call: "show(case№)\n",
    rules: &[
        rule('§', "twice(°)", "twice($A)", "$A * 2"),
        rule('§', "neg(°)", "neg($A)", "-$A"),
        rule('§', "same(\n°,\n)", "same($A)", "$A"),
        rule('§', "flip(°)", "flip($A)", "$A ^ 5"),
        rule('§', "mask(°)", "mask($A)", "$A & 6"),
        rule('§', "square(°)", "square($A)", "$A ** 2"),
        rule('§', "real(°)", "real($A)", "$A.real"),
        rule('§', "minus(°, °)", "minus($A, $B)", "$A - $B"),
        rule('§', "either(°, °)", "either($A, $B)", "$A or $B"),
        rule('§', "choose(°, °)", "choose($A, $B)", "1 if $A else $B"),
        rule('§', "less(°, °)", "less($A, $B)", "$A < $B"),
        rule('§', "falsy(°)", "falsy($A)", "not $A"),
        rule('§', "sized(°)", "sized($A)", "len(\"ab\") * $A"),
        rule('§', "count(°)", "count($A)", "{$A: 1}.__len__()"),
        rule('§', "later(°)", "later($A)", "(lambda: $A)()"),
        rule('§', "clip(°)", "clip($$$A)", "total($$$A, 100)"),
        rule('§', "pull(°)", "pull($$$A)", "total($$$A, k=2)"),
        rule('§', "math.tau", "[symbol]\nname = 'tau'\nfrom = 'math'", "math.pi * 2"),
        SUM_BY_REGEX,
        rule('¤', "note(°)", "note($A)", "log.append($A)\nlog.append(0)"),
        rule('¤', "maybe(°)", "maybe($A)", "if $A: log.append(1)"),
    ],
    operands: &[
        "a", "0", "5", "-b", "a + b", "a - c", "a * b", "a | b", "b & c", "a ^ c", "a < b", "a == 2", "not a",
        "a or b", "a and 0", "a if b else c", "(a + b)", "n := 3", "a +\nb", "(a)\n.real", "a  # why\n+ b",
        "len('abc')", "[a, b][1]", "a << 1", "§", "§ + a", "a * §", "-§", "b & § ^ c", "§ if § else §",
        "clip()", "clip(a, k=1)", "clip(*[a], **{'k': 1})", "clip(a, b,)", "clip(a,  # why\n)", "pull(a, k=9)", "pull()",
    ],
    places: &[
        "return §", "return § * 3", "return 9 - §", "return 9-§", "return -§", "return § ** 2", "return (-1) ** §",
        "return ~§", "return §.real", "return § & 3", "return c & § ^ b", "return 3 ^ §", "return § | §",
        "return not §", "return § == 1", "return 1 < § < 9", "return § and §", "return 0 or §", "return § in (1, 2)",
        "return § if § else §", "return [§, §]", "return {§: §}", "return {§}", "return (§)", "return §, §",
        "return [*[§]]", "return [a, b, c][§:]", "return [a, b, c][§]", "return total(§, k=§)", "return (lambda: §)()",
        "return (lambda x=§: x)()", "return [§ for _ in [1] if §]", "return sum(§ for _ in [1])",
        "return f\"{§}\"", "return f'{§!r:>9}'", "return f\"\"\"{§} {a:>{§}}\"\"\"", "return f'{§=}'",
        "x = §\nreturn x", "x = 1\nx += §\nreturn x", "x: int = §\nreturn x", "x = y = §\nreturn x, y",
        "if §:\n    return 1", "while §: return 1", "assert §, §\nreturn 1", "§\nreturn 1", "for x in §, §:\n    log.append(x)",
        "return 1 + \\\n    §", "return (1 +\n    §)", "def g():\n    yield §\nreturn list(g())",
        "¤", "¤\n¤", "if a:\n    ¤\nelse:\n    ¤", "if not a: ¤", "¤; log.append(9)", "for _ in 1, 2:\n    ¤  # why\nreturn 1",
        "if not a:\n    ¤\nelif b: ¤\nelse: return 2", "try:\n    ¤\nfinally:\n    ¤", "a and ¤",
    ],
    is_valid: |place, body| {
        let count = |text: &str| text.matches(['\'', '"', '\n', '#']).count();
        let is_formatted = place.starts_with("return f");
        (!is_formatted || count(place) == count(body)) && !(place.contains(" for ") && body.contains(":="))
    },
    run_as: "main.py",
    commands: &["python3 -W ignore main.py"],
};

#[rustfmt::skip]
pub(super) const JAVASCRIPT: Language = Language {
    name: "javascript",
    extension: "js",
    program: r#"let a = 2, b = 3, c = 7, n = 0, u, log = [];
const o = { xs: [4, 5] }, total = (...xs) => xs.join("+");
const twice = (x) => x * 2, neg = (x) => -x, same = (x) => x, minus = (x, y) => x - y;
const plus = (x, y) => x + y, pow = (x, y) => x ** y, dflt = (x, y) => x ?? y;
const either = (x, y) => x || y, choose = (x, y) => (x ? 1 : y), wrap = (x) => ({ k: x });
const text = (x) => x.toString(), has = (x) => x in o, list = (x) => [x], kind = (x) => typeof x;
const peek = (x) => x?.length, run = (f) => f(), clip = (...xs) => total(...xs, 100);
const quote = (x) => `<${x}>`, note = (x) => { log.push(x); log.push(0); };
const maybe = (x) => { if (x) log.push(1); };
Array.prototype.dup = function () { return Array.from(this); };
Array.prototype.any = function () { return this.length !== 0; };


…async function show(test) {
  log = [];
  n = 0;
  try {
    console.log(JSON.stringify([await test(), log], (_, x) => (typeof x == "object" ? x : typeof x + x)));
  } catch {
    console.log("error");
  }
}
(async () => {
…})();
"#,
    case: "async function case№() {\n    …\n}\n\n\n",
    call: "  await show(case№);\n",
    rules: &[
        rule('§', "twice(°)", "twice($A)", "$A * 2"),
        rule('§', "neg(°)", "neg($A)", "-$A"),
        rule('§', "same(\n°,\n)", "same($A)", "$A"),
        rule('§', "minus(°, °)", "minus($A, $B)", "$A - $B"),
        rule('§', "pow(°, °)", "pow($A, $B)", "$A ** $B"),
        rule('§', "dflt(°, °)", "dflt($A, $B)", "$A ?? $B"),
        rule('§', "either(°, °)", "either($A, $B)", "$A || $B"),
        rule('§', "choose(°, °)", "choose($A, $B)", "$A ? 1 : $B"),
        rule('§', "wrap(°)", "wrap($A)", "{k: $A}"),
        rule('§', "text(°)", "text($A)", "$A.toString()"),
        rule('§', "has(°)", "has($A)", "$A in o"),
        rule('§', "list(°)", "list($A)", "[$A]"),
        rule('§', "kind(°)", "kind($A)", "typeof $A"),
        rule('§', "peek(°)", "peek($A)", "$A?.length"),
        rule('§', "quote(°)", "quote($A)", "`<${$A}>`"),
        rule('§', "run(() => { return °; })", "run($F)", "$F()"),
        rule('§', "clip(°)", "clip($$$A)", "total($$$A, 100)"),
        rule('§', "o.xs.dup()", "$A.dup()", "Array.from($A)"),
        rule('§', "o.xs.any()", "$A.any()", "$A.length !== 0"),
        SUM_BY_REGEX,
        rule('¤', "note(°)", "note($A)", "log.push($A); log.push(0)"),
        rule('¤', "maybe(°)", "maybe($A)", "if ($A) log.push(1)"),
    ],
    operands: &[
        "a", "0", "5", "1.5", "null", "-b", "+b", "!a", "a + b", "a - c", "a * b", "a ** 2", "a | b", "a < b", "a === 2",
        "a || b", "a && 0", "u ?? b", "a ? b : c", "(a, b)", "n = 3", "a +\nb", "a // why\n+ b", "'s'", "`t`", "/r/.source",
        "{ k: 1 }", "[a]", "void 0", "typeof a", "'xs' in o", "new Number", "new Number(4)", "o?.xs", "u?.xs", "u?.xs.length",
        "function () { return 1; }()", "class {}.length", "§", "§ + a", "a * §", "-§", "§ ? § : §", "clip()", "clip(...o.xs,)", "clip(a // why\n)",
        "u?.xs.dup()", "u?.xs.any()", "u?.xs.dup().length", "run(function () { return 1; })", "run(() => a + b)",
    ],
    places: &[
        "return §;", "return § * 3;", "return 9 - §;", "return 9-§;", "return -§;", "return § ** 2;", "return 2 ** §;",
        "return !§;", "return typeof §;", "return §.length;", "return §?.length;", "return §['k'];", "return §.toString();",
        "return § === 1;", "return 1 < §;", "return § && §;", "return 0 || §;", "return u ?? §;", "return § ?? 1;",
        "return § ? § : §;", "return [§, §];", "return { [§]: § };", "return { ...§ };", "return total(§, §);",
        "return (() => §)();", "return (() => §.k)();", "return ((x = §) => x)();", "return `${§} ${§}`;", "return await §;",
        "return § in o;", "return § instanceof Object;", "return (§, §);", "return new Number(§) + 1;",
        "let x = §, y = §;\nreturn [x, y];", "let x = 1;\nx += §;\nreturn x;", "const { x = § } = {};\nreturn x;",
        "for (let x = §; ; ) return x;", "for (const x of [§]) log.push(x);", "if (§) return 1;", "switch (§) { case §: return 1; }",
        "§;\nreturn n;", "§.k;\nreturn 1;", "let x = c\n§\nreturn x", "try { throw §; } catch (x) { return String(x).length > 20 || x; }",
        "return [...(function* () { yield §; })()];", "return new (class { x = §; })().x;",
        "¤;", "¤\n¤", "if (a) { ¤; } else { ¤; }", "if (!a) ¤;", "if (a) ¤; else log.push(9);", "if (!a) log.push(9); else ¤;",
        "for (const x of o.xs) ¤;", "switch (a) { case 2: ¤; break; default: ¤; }", "[1].forEach(() => ¤);", "!a && ¤;",
    ],
    is_valid: |_, _| true,
    run_as: "main.cjs",
    commands: &["node main.cjs"],
};

#[rustfmt::skip]
pub(super) const GO: Language = Language {
    name: "go",
    extension: "go",
    program: r#"package main

type T struct{ n int }

var a, b, c, log = 2, 3, 7, 0
var xs = []int{4, 5}

func total(xs ...int) int { n := 0; for _, x := range xs { n += x }; return n }
func toInt(x bool) int { if x { return 1 }; return 0 }
func push(x int) { log = log*3 + x }
func twice(x int) int { return x * 2 }
func neg(x int) int { return -x }
func same(x int) int { return x }
func flip(x int) int { return x ^ 5 }
func mask(x int) int { return x & 6 }
func minus(x, y int) int { return x - y }
func plus(x, y int) int { return x + y }
func boxed(x int) int { return x }
func field(x T) int { return x.n }
func deref(x *int) int { return *x }
func clip(xs ...int) int { return total(xs...) + 100 }
func less(x, y int) bool { return x < y }
func both(x, y int) bool { return x > 0 && y > 0 }
func differs(x int) bool { return T{x} != T{2} }
func note(x int) { push(x); push(0) }
func maybe(x int) { if x > 2 { push(1) } }


…func show(test func() int) {
    log = 0
    println(test(), log)
}

func main() {
…}
"#,
    case: "func case№() int {\n    …\n    return 0\n}\n\n\n",
    call: "    show(case№)\n",
    rules: &[
        rule('§', "twice(°)", "twice($A)", "$A * 2"),
        rule('§', "neg(°)", "neg($A)", "-$A"),
        rule('§', "same(\n°,\n)", "same($A)", "$A"),
        rule('§', "flip(°)", "flip($A)", "$A ^ 5"),
        rule('§', "mask(°)", "mask($A)", "$A & 6"),
        rule('§', "minus(°, °)", "minus($A, $B)", "$A - $B"),
        rule('§', "boxed(°)", "boxed($A)", "T{$A}.n"),
        rule('§', "field(T{°})", "field($A)", "$A.n"),
        rule('§', "deref(&a)", "deref($A)", "*$A"),
        rule('§', "clip(\n°,\n)", "clip($$$A)", "total($$$A, 100)"),
        SUM_BY_REGEX,
        rule('¶', "less(°, °)", "less($A, $B)", "$A < $B"),
        rule('¶', "both(°, °)", "both($A, $B)", "$A > 0 && $B > 0"),
        rule('¶', "differs(°)", "differs($A)", "T{$A} != T{2}"),
        rule('¤', "note(°)", "note($A)", "push($A)\npush(0)"),
        rule('¤', "maybe(°)", "maybe($A)", "if $A > 2 { push(1) }"),
    ],
    operands: &[
        "a", "5", "-b", "^b", "a + b", "a - c", "a * b", "a | b", "b & c", "b &^ a", "a << 1", "(a + b)", "a +\nb", "xs[1]",
        "T{4}.n", "*&c", "func() int { return a }()", "§", "§ + a", "a * §", "-§", "toInt(¶)", "clip()", "clip(xs...)", "clip(a, // why\n)", "clip(a, b)",
    ],
    places: &[
        "return §", "return § * 3", "return 9 - §", "return 9-§", "return -§", "return ^§", "return c &§", "return § << 1",
        "return c / (§*0 + 1)", "return § | §", "return total(§, §)", "return []int{§, §}[1]", "return T{n: §}.n",
        "return map[int]int{a: §}[2]", "return toInt(a<§)", "return toInt(!¶)", "return toInt(¶ == ¶)", "return toInt(¶ || ¶ && ¶)",
        "x, y := §, §\npush(x - y)", "x := 1\nx -= §\npush(x)", "var x = §\npush(x)", "_ = §", "if ¶ {\n    return 1\n}",
        "if x := §; x > 2 {\n    return x\n} else if ¶ {\n    return 1\n}", "for x := §; ¶; x++ {\n    return x\n}",
        "for range []int{§} {\n    push(1)\n}", "switch § {\ncase a + §:\n    return 1\n}", "switch {\ncase ¶:\n    ¤\n}",
        "ch := make(chan int, 1)\nch <- §\npush(<-ch)", "return total(\n    §,\n    §,\n)", "§", "defer §", "defer push(§)",
        "¤", "¤; ¤", "if a > 2 { ¤ } else { ¤ }", "defer ¤", "if ¤; a > 0 {\n    push(9)\n}", "func() { ¤ }()",
    ],
    is_valid: |_, _| true,
    run_as: "main.go",
    commands: &["gofmt -e main.go", "go build -o main main.go", "./main 2>&1"],
};

#[rustfmt::skip]
pub(super) const RUST: Language = Language {
    name: "rust",
    extension: "rs",
    program: r#"#[derive(PartialEq, Clone, Copy)]
struct T { n: i64 }
struct F { f: fn() -> i64 }
const a: i64 = 2;
const b: i64 = 3;
const c: i64 = 7;
const O: F = F { f: || 4 };
fn total(xs: &[i64]) -> i64 { xs.iter().sum() }
fn twice(x: i64) -> i64 { x * 2 }
fn neg(x: i64) -> i64 { -x }
fn same(x: i64) -> i64 { x }
fn mask(x: i64) -> i64 { x & 6 }
fn minus(x: i64, y: i64) -> i64 { x - y }
fn plus(x: i64, y: i64) -> i64 { x + y }
fn size(x: i64) -> i64 { x.abs() }
fn narrow(x: i64) -> i64 { x as u8 as i64 }
fn choose(x: i64) -> i64 { if x > 2 { a } else { b } }
fn boxed(x: i64) -> i64 { x }
fn field(x: T) -> i64 { x.n }
fn run(f: impl Fn() -> i64) -> i64 { f() }
fn listed(x: i64) -> i64 { x * 2 }
fn less(x: i64, y: i64) -> bool { x < y }
fn both(x: i64, y: i64) -> bool { x > 0 && y > 0 }
fn note(log: &mut Vec<i64>, x: i64) { log.push(x); log.push(0); }
fn maybe(log: &mut Vec<i64>, x: i64) { if x > 2 { log.push(1); } }
macro_rules! clip { ($($x:expr),* $(,)?) => { total(&[$($x,)* 100]) } }


…fn show(test: fn(&mut Vec<i64>) -> i64) {
    let mut log = Vec::new();
    let value = test(&mut log);
    println!("{value} {log:?}");
}

fn main() {
…}
"#,
    case: "fn case№(log: &mut Vec<i64>) -> i64 {\n    …\n}\n\n\n",
    call: "    show(case№);\n",
    rules: &[
        rule('§', "twice(°)", "twice($A)", "$A * 2"),
        rule('§', "neg(°)", "neg($A)", "-$A"),
        rule('§', "same(\n°,\n)", "same($A)", "$A"),
        rule('§', "mask(°)", "mask($A)", "$A & 6"),
        rule('§', "minus(°, °)", "minus($A, $B)", "$A - $B"),
        rule('§', "size(°)", "size($A)", "$A.abs()"),
        rule('§', "narrow(°)", "narrow($A)", "$A as u8 as i64"),
        rule('§', "choose(°)", "choose($A)", "if $A > 2 { a } else { b }"),
        rule('§', "boxed(°)", "boxed($A)", "T { n: $A }.n"),
        rule('§', "field(T { n: ° })", "field($A)", "$A.n"),
        rule('§', "run(|| °)", "run($F)", "$F()"),
        rule('§', "listed(°)", "listed($A)", "vec![$A * 2][0]"),
        rule('§', "clip!(°)", "clip!($$$A)", "total(&[$$$A, 100])"),
        SUM_BY_REGEX,
        rule('¶', "less(°, °)", "less($A, $B)", "$A < $B"),
        rule('¶', "both(°, °)", "both($A, $B)", "$A > 0 && $B > 0"),
        rule('¤', "note(log, °)", "note($L, $A)", "$L.push($A); $L.push(0)"),
        rule('¤', "maybe(log, °)", "maybe($L, $A)", "if $A > 2 { $L.push(1); }"),
    ],
    operands: &[
        "a", "5i64", "-b", "!b", "a + b", "a - c", "a * b", "a | b", "a << 1", "(a + b)", "a +\nb", "*&c", "7u8 as i64",
        "T { n: 4 }.n", "{ a }", "unsafe { a }", "if a > b { a } else { c }", "match a { 2 => b, _ => c }", "[a, b][1]",
        "§", "§ + a", "a * §", "-§", "¶ as i64", "run(O.f)", "clip!()", "clip!(a, b,)", "clip!(a // why\n)",
    ],
    places: &[
        "§", "§ * 3", "§ - 1", "9 - §", "-§", "!§", "§ << 1", "c & §", "§.pow(2)", "§ as i32 as i64", "return §;", "*&§",
        "total(&[§, §])", "T { n: § }.n", "(§, §).1", "(§ < §) as i64", "(!¶) as i64", "(¶ == ¶) as i64", "(¶ || ¶ && ¶) as i64",
        "let x = §;\nx", "let mut x = a;\nx -= §;\nx", "§;\n0", "if ¶ { § } else { § }", "if § > 2 { 1 } else { 0 }",
        "while ¶ { return 1; }\n0", "match § { x if ¶ => x, _ => § }", "for x in §..§ { return x; }\n0",
        "if let 4 = § { 1 } else { 0 }", "if let true = ¶ { 1 } else { 0 }", "let 4 = § else { return 1 };\n0",
        "let true = ¶ else { return 1 };\n0", "(|| §)()", "loop { break §; }", "format!(\"{} {x}\", §, x = -§).len() as i64",
        "vec![§ * 3, 9 - §][1]", "vec![§; 2][0]", "assert!(!¶ || true, \"{}\", §);\n0", "matches!(§, 4 if ¶) as i64",
        "¤;\n0", "if a > 2 { ¤ } else { ¤; }\n0", "match a { 2 => ¤, _ => {} }\n0", "#[cfg(any())]\n¤;\n0", "(|| ¤)();\n0",
    ],
    is_valid: |_, _| true,
    run_as: "main.rs",
    commands: &["rustc --edition 2021 --cap-lints allow -C overflow-checks=off main.rs", "./main"],
};
