//! A draft has a repair only if its edits prove one. Otherwise the rule stands, with advice.

use serde_json::json;

use super::shared::{draft, learnt};
use super::{lessons, only_lesson};

const PLAIN: &str = "def run_tool(command):\n    return command\n";

/// Why the draft for these swaps in `text` has no repair, or "" if it has one.
#[track_caller]
fn doubt(file: &str, text: &str, swaps: &[(&str, &str)], others: &[(&str, &str)]) -> String {
    let project = learnt("Replace loads, run and json", &[(file, text)], swaps, others);
    let lesson = lessons(&project, &[]).remove(0);
    let rule = project.read(lesson["files"][0]["path"].as_str().expect("a draft"));
    let why = lesson["why_no_repair"].as_str().unwrap_or_default();
    assert_eq!(rule.contains("\nreplace = "), why.is_empty(), "{rule}");
    why.to_owned()
}

#[test]
fn a_function_of_the_project_stands_in_only_if_it_is_plain() {
    let swaps =
        [("import subprocess", "from tools import run_tool"), ("subprocess.run", "run_tool")];
    let text = "import subprocess\ndef f(a):\n    subprocess.run(a)\n";
    for (definition, is_repaired) in [
        (PLAIN, true),
        ("def run_tool(command, check=True):\n    return command\n", false),
        ("def run_tool(command) -> Outcome:\n    return command\n", false),
        ("class run_tool:\n    pass\n", false),
    ] {
        let why = doubt("a.py", text, &swaps, &[("b.py", text), ("tools.py", definition)]);
        assert_eq!(why.is_empty(), is_repaired, "{definition}: {why}");
    }
}

#[test]
fn a_use_that_the_fix_does_not_show_gets_no_repair() {
    for (other, is_repaired) in [
        ("json.loads(b)\n", true),
        ("json.loads(b, strict=False)\n", false),
        ("json.loads(b, c)\n", false),
        ("json.loads(b).keys()\n", false),
    ] {
        let why = doubt("a.py", "json.loads(a)\n", &[("json.", "orjson.")], &[("b.py", other)]);
        assert_eq!(why.is_empty(), is_repaired, "{other}: {why}");
    }
    let text = "def f(user, admin):\n    user.json()\n    admin.json()\n";
    let other = [("b.py", "response.json()\n")];
    assert!(doubt("a.py", text, &[(".json", ".dump_json")], &other).contains("does not show"));
}

#[test]
fn an_edit_that_took_another_one_gets_no_repair() {
    let text = "def f(a: str):\n    b = a\n    c = old_name(b)\n    log(1)\n    return c\n";
    for (more, is_repaired) in [
        (("log(1)", "log(1)\n    log(2)"), true),
        (("a: str", "a: bytes"), false),
        (("return c", "return c.text"), false),
        (("b = a", "b = a.strip()"), false),
    ] {
        let project = learnt(
            "Use new_name instead of old_name",
            &[("a.py", text)],
            &[("old_name", "new_name"), more],
            &[],
        );
        assert_eq!(draft(&project).0["repair"]["replace"].is_string(), is_repaired, "{more:?}");
    }
}

#[test]
fn a_format_string_is_not_moved_out_of_its_macro() {
    let other = "fn g() {\n    Some(format!(\"b\"));\n    Some(format!(\"{b}\"));\n}\n";
    let project = learnt(
        "Tidy",
        &[("a.rs", "fn f() {\n    Some(format!(\"a\"));\n}\n")],
        &[("format!(\"a\")", "\"a\".to_owned()")],
        &[("b.rs", other)],
    );
    assert_eq!(draft(&project).1, ["b.rs:2"]);
}

#[test]
fn a_dropped_operand_is_neither_in_the_pattern_nor_repaired() {
    let text = "def f(a):\n    old_open(a, DB_PATH)\ndef g(b):\n    old_open(b, DB_PATH)\n";
    let swaps = [("old_open", "new_open"), ("DB_PATH", "config_folder()")];
    let other = [("b.py", "old_open(c, OTHER)\n")];
    let project = learnt("Replace old_open with new_open", &[("a.py", text)], &swaps, &other);
    assert_eq!(only_lesson(&project, &[])["before"], "old_open($$$ARGS)");
    let (draft, found) = draft(&project);
    assert_eq!((&draft["repair"]["replace"], found), (&json!(null), vec!["b.py:1".to_owned()]));
}

#[test]
fn a_swapped_import_is_repaired_only_if_its_uses_stayed() {
    let text = "package p\nimport weak \"math/rand\"\nfunc f() {\n\tg(weak.Intn(3))\n}\n";
    for (name, expected) in [
        ("Intn", &[""][..]),
        (
            "IntN",
            &[
                "the fix had to change the import too",
                "the fix had to change uses of the module too",
            ][..],
        ),
    ] {
        let project = learnt(
            "Use math/rand/v2 instead of math/rand",
            &[("a.go", text), ("b.go", text), ("c.go", text)],
            &[("math/rand", "math/rand/v2"), ("Intn", name)],
            &[],
        );
        let lessons = lessons(&project, &[]);
        let mut doubts: Vec<_> =
            lessons.iter().map(|it| it["why_no_repair"].as_str().unwrap_or_default()).collect();
        doubts.sort_unstable();
        assert_eq!(doubts, expected, "{lessons:#?}");
    }
}
