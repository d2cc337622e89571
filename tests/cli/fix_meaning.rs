//! A repair is refused where captured code would run more often, or its names would mean others.

use crate::project::Project;

fn with_repair(file: &str, pattern: &str, replace: &str, code: &str) -> Project {
    let language = match file.rsplit('.').next() {
        Some("js") => "javascript",
        Some("py") => "python",
        Some("rs") => "rust",
        _ => "go",
    };
    let keys = format!(
        "language = '{language}'\nrule.pattern = '{pattern}'\n[repair]\nreplace = '{replace}'\nsafety = 'safe'"
    );
    let project = Project::with_matcher("m", "syntax", &keys);
    project.write(file, code);
    project
}

const SOME: &str = "$L.some(x => x === $A)";
const ANY: &str = "any(x == $A for x in $L)";

#[test]
fn what_would_change_its_meaning_is_refused() {
    let (twice, hidden) = ("evaluated more than once", "would hide the one");
    let cases = [
        ("a.js", "sq($A)", "$A * $A", "y = sq(next());", twice),
        ("a.js", "sq($A)", "$A * $A", "y = sq(i++);", twice),
        ("a.js", "has($L, $A)", SOME, "y = has(l, next());", twice),
        ("a.js", "has($L, $A)", SOME, "y = has(l, x);", hidden),
        ("a.js", "has($L, $A)", SOME, "y = has(l, { x });", hidden),
        ("a.js", "use($A);", "{ const t = open(); t.use($A); }", "use(t);", hidden),
        ("a.py", "has($L, $A)", ANY, "y = has(l, x.id)\n", hidden),
        ("a.py", "has($L, $A)", ANY, "y = has(l, read())\n", twice),
        ("a.rs", "has($L, $A)", "$L.any(|x| x == $A)", "fn f() { has(l, x); }", hidden),
        (
            "a.rs",
            "or($O, $A)",
            "match $O { Some(v) => v + $A, _ => 0 }",
            "fn f() { g(or(o, v)); }",
            hidden,
        ),
        ("a.go", "p.sq($A, 2)", "$A * $A", "package a\n\nvar y = p.sq(<-c, 2)\n", twice),
    ];
    for (file, pattern, replace, code, why) in cases {
        let project = with_repair(file, pattern, replace, code);
        project.check(&[]).exits(1).says(why);
        project.run(&["fix"]).exits(1);
        assert_eq!(project.read(file), code);
    }
}

#[test]
fn what_keeps_its_meaning_is_repaired() {
    let cases = [
        ("a.js", "sq($A)", "$A * $A", "y = sq(a.b);", "y = a.b * a.b;"),
        ("a.js", "has($L, $A)", SOME, "y = has(x(), a.x);", "y = x().some(x => x === a.x);"),
        (
            "a.js",
            "$A && old($A)",
            "$A && fresh($A)",
            "y = f() && old(f());",
            "y = f() && fresh(f());",
        ),
        (
            "a.js",
            "$L.filter(x => $B)[0]",
            "$L.find(x => $B)",
            "l.filter(x => f(x))[0];",
            "l.find(x => f(x));",
        ),
        (
            "a.js",
            "$L.filter($X => $B)[0]",
            "$L.find($X => $B)",
            "l.filter(x => f(x))[0];",
            "l.find(x => f(x));",
        ),
        ("a.py", "has($L, $A)", ANY, "y = has(x(), a.x)\n", "y = any(x == a.x for x in x())\n"),
        (
            "a.rs",
            "$O.unwrap_or($A)",
            "$O.unwrap_or_else(|| $A)",
            "fn f() { o.unwrap_or(g()); }",
            "fn f() { o.unwrap_or_else(|| g()); }",
        ),
    ];
    for (file, pattern, replace, code, fixed) in cases {
        let project = with_repair(file, pattern, replace, code);
        project.run(&["fix"]).exits(0);
        assert_eq!(project.read(file), fixed);
    }
}

#[test]
fn no_report_offers_await_at_the_top_of_a_file_but_an_example_may_have_it() {
    let replace = "await fetch($A)";
    let project = with_repair("a.py", "load($A)", replace, "x = load(u)\n");
    let run = project.check(&[]).exits(1).says("outside the function or loop");
    assert!(!run.stdout.contains("await fetch(u)"));
    project.write("a.py", "async def f():\n    x = load(u)\n").check(&[]).says("await fetch(u)");

    let examples =
        "\n[examples]\nbad = [{ code = 'load(u)', fixed = 'await fetch(u)' }]\ngood = ['f()']";
    project.rule("r", &(project.read(".goldsweep/rules/r.toml") + examples));
    project.run(&["test"]).exits(0);
}

#[test]
fn a_well_known_package_declares_its_module_of_another_name() {
    let project = with_repair("a.py", "load($A)", "Image.open($A)", "load(p)\n");
    let import = "\nimport = { name = 'Image', from = 'PIL' }";
    project.rule("r", &(project.read(".goldsweep/rules/r.toml") + import));
    project.write("pyproject.toml", "[project]\nname = 'a'\ndependencies = ['Pillow']\n");
    project.run(&["fix"]).exits(0);
    assert!(project.read("a.py").starts_with("from PIL import Image\n"));
}
