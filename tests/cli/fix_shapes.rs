//! A repair keeps the layout, the comments and the grouping of the code that it rewrites, or is not made.

use crate::project::{Project, Run};

pub(crate) fn fix(extension: &str, [pattern, replace]: [&str; 2], code: &str) -> (String, Run) {
    let language = match extension {
        "py" => "python",
        "rs" => "rust",
        "ts" => "typescript",
        "js" => "javascript",
        other => other,
    };
    let (project, path) = (Project::plain(), format!("a.{extension}"));
    let matcher = format!("[syntax]\nlanguage = '{language}'\nrule.pattern = {pattern:?}");
    project.rule(
        "r",
        &format!("message = 'm'\n{matcher}\n[repair]\nsafety = 'safe'\nreplace = {replace:?}"),
    );
    let run = project.write(&path, code).run(&["fix"]);
    (project.read(&path), run)
}

#[test]
fn what_the_replacement_repeats_of_the_pattern_stays_as_it_was() {
    let call = ["old($$$A)", "fresh($$$A)"];
    for (extension, rule, code, from, to) in [
        ("ts", call, "old(\n  a, // why\n  b // how\n);\nold();\n", "old", "fresh"),
        ("py", call, "x = old(\n    a=1,\n    b=2,\n)\n", "old", "fresh"),
        (
            "go",
            ["pkg.Old($$$A)", "pkg.New($$$A)"],
            "package p\nfunc f() {\n\tpkg.Old(\n\t\ta,\n\t)\n}\n",
            "Old",
            "New",
        ),
        (
            "rs",
            ["$A.old()", "$A.fresh()"],
            "fn f() {\n    a.b()\n        // why\n        .old();\n}\n",
            "old",
            "fresh",
        ),
        (
            "ts",
            ["var $A = $B", "let $A = $B"],
            "var a = 1;\n[1].map(f);\nvar b = 1, c = 2;\n",
            "var",
            "let",
        ),
        (
            "ts",
            ["function old($$$P) { $$$B }", "function fresh($$$P) { $$$B }"],
            "async function old() {\n  await x;\n}\n",
            "old",
            "fresh",
        ),
        (
            "py",
            ["if $A == True:\n    $$$B", "if $A:\n    $$$B"],
            "if x == True:  # type: ignore\n  a()\n  b()\n",
            " == True",
            "",
        ),
        ("ts", ["$A && $A()", "$A?.()"], "done && done();\n", "done && done()", "done?.()"),
        ("py", ["old($$$A)", "fresh($$$A, 1)"], "old(a, b,)\n", "old(a, b,)", "fresh(a, b, 1)"),
    ] {
        let (fixed, run) = fix(extension, rule, code);
        assert_eq!(fixed, code.replace(from, to), "{run:?}");
    }
}

#[test]
fn commas_and_line_breaks_follow_the_list_that_they_belong_to() {
    let go = |call: &str| format!("package p\nfunc f() {{\n\t{call}\n}}\n");
    for (extension, rule, code, fixed) in [
        ("js", ["f($$$A)", "g($$$A, 1)"], "f()", "g(1)"),
        ("js", ["f($$$A)", "g(1, $$$A)"], "f()", "g(1)"),
        ("js", ["f($$$A)", "g(1, $$$A, 2)"], "f()", "g(1, 2)"),
        ("js", ["f($$$A)", "g([$$$A, 1], { a, $$$A })"], "f()", "g([1], { a })"),
        ("py", ["f($$$A)", "($$$A, 1)"], "x = f()", "x = (1,)"),
        ("py", ["f($$$A)", "(1, $$$A)"], "x = f()", "x = (1,)"),
        ("py", ["f($$$A)", "($$$A,)"], "x = f()", "x = ()"),
        ("py", ["f($$$A)", "$$$A"], "x = f(\n    a,\n)", "x = a"),
        ("py", ["f($A)", "($A + 1)"], "x = f(\n    a,\n)", "x = (a + 1)"),
        ("py", ["f($A)", "$A[0]"], "x = f(\n    a,\n)", "x = a[0]"),
        ("js", ["$A.f()", "g($A)"], "a\n  .f()", "g(a)"),
        (
            "go",
            ["p.F($$$A)", "p.G($$$A, 1)"],
            &go("p.F(\n\t\ta,\n\t)"),
            &go("p.G(\n\t\ta, 1,\n\t)"),
        ),
    ] {
        let (got, run) = fix(extension, rule, code);
        assert_eq!(got, fixed, "{run:?}");
    }
}

#[test]
fn captured_lines_follow_their_new_indentation_except_in_strings() {
    let code = "def g():\n    with old():\n        a()\n        b('''x\n        y''')\n    c()\n";
    let unwrapped = fix("py", ["with old():\n    $$$B", "$$$B"], code).0;
    assert_eq!(unwrapped, "def g():\n    a()\n    b('''x\n        y''')\n    c()\n");
    let wrapped =
        fix("py", ["with old():\n    $$$B", "if on:\n    with new():\n        $$$B"], code).0;
    assert_eq!(
        wrapped,
        "def g():\n    if on:\n        with new():\n            a()\n            b('''x\n        y''')\n    c()\n"
    );
}

#[test]
fn a_repair_that_would_lose_code_is_not_made() {
    for (extension, rule, code, reason) in [
        ("ts", ["var $A = $B", "declare($A, $B)"], "var b = 1, c = 2;\n", "would drop `c = 2`"),
        ("ts", ["first($A, $B)", "$A"], "first(a, /* why */ b);\n", "would drop `/* why */`"),
        ("ts", ["debugger;", ""], "if (x) debugger;\nlaunch();\n", "take its place"),
        ("py", ["old($A)", "a($A)\n    b($A)"], "old(1)\nc()\n", "syntax error"),
    ] {
        let (fixed, run) = fix(extension, rule, code);
        assert_eq!(fixed, code);
        run.exits(1).says(reason);
    }
}

#[test]
fn a_call_that_is_assigned_to_a_token_is_no_credential() {
    let (fixed, _) =
        fix("py", ["old($$$A)", "fresh($$$A)"], "old(page_token=base64.b64decode(x))\n");
    assert_eq!(fixed, "fresh(page_token=base64.b64decode(x))\n");
}
