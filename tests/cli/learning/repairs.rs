//! A draft has a repair only if its edits prove one. Otherwise the rule stands, with advice.

use serde_json::json;

use super::shared::{draft, learnt};
use super::{lessons, only_lesson};

#[test]
fn a_function_of_the_project_needs_several_files_and_a_subject_without_conditions() {
    let swaps =
        [("import subprocess", "from tools import run_tool"), ("subprocess.run", "run_tool")];
    let text = "import subprocess\ndef f(a):\n    subprocess.run(a)\n";
    let tools = [("tools.py", "def run_tool(command):\n    return command\n")];
    for (subject, files, doubt) in [
        ("Use run_tool", 2, ""),
        ("Use run_tool", 1, "other types"),
        ("Use run_tool where it fits", 2, "only in some places"),
    ] {
        let project = learnt(subject, &[("a.py", text), ("b.py", text)][..files], &swaps, &tools);
        let lesson = only_lesson(&project, &[]);
        assert!(lesson["why_no_repair"].as_str().unwrap_or_default().contains(doubt), "{lesson:#}");
        assert_eq!(draft(&project).0["repair"]["replace"].is_string(), doubt.is_empty());
    }
}

#[test]
fn a_migration_has_a_repair_if_it_left_only_a_few_places_of_the_same_use() {
    let (line, swap) = ("x = json.loads(a)\n", [("json.", "orjson.")]);
    for (edits, other, is_repaired) in [
        (1, "", true),
        (1, line, false),
        (5, line, true),
        (5, "y = json.loads(b)\n", true),
        (5, "x = json.loads(a, strict=False)\n", false),
    ] {
        let text = line.repeat(edits);
        let project = learnt(
            "Use orjson",
            &[("a.py", &text), ("b.py", &text), ("c.py", line)],
            &swap,
            &[("d.py", other)],
        );
        assert_eq!(draft(&project).0["repair"]["replace"].is_string(), is_repaired, "{other}");
    }
}

#[test]
fn one_files_way_out_of_a_ban_is_only_an_example() {
    let text = "f(deepCopy(a));\ng(deepCopy(b));\n";
    let swaps = [("deepCopy(a)", "a.slice()"), ("deepCopy(b)", "b.slice()")];
    let (draft, _) = draft(&learnt("Stop using deepCopy", &[("a.ts", text)], &swaps, &[]));
    assert_eq!(draft["message"], "Do not use `deepCopy(a)`.");
    assert_eq!(draft["repair"], json!({"guidance": "It was corrected to `a.slice()`."}));
}

#[test]
fn a_spot_fix_repairs_other_files_only_where_they_use_the_old_form_as_it_did() {
    for (other, is_repaired) in [
        ("json.loads(b)\n", true),
        ("json.loads(b, strict=False)\n", false),
        ("json.loads(b, c)\n", false),
        ("json.loads(b).keys()\n", false),
    ] {
        let (edited, swap) = ([("a.py", "json.loads(a)\n")], [("json.", "orjson.")]);
        let project = learnt("Load faster", &edited, &swap, &[("b.py", other)]);
        assert_eq!(draft(&project).0["repair"]["replace"].is_string(), is_repaired, "{other}");
    }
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
