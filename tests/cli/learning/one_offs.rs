//! An ordinary bug fix is no rule, and a plain lesson is one.

use serde_json::{Value, json};

use super::{corrected, migrated, only_lesson, places};
use crate::project::Project;

const DRAFTS: &str = ".goldsweep/drafts";

/// Corrects `a.EXT` by replacing `old` with `new`. `b.EXT` keeps the text, and has `more`.
fn fixed(extension: &str, message: &str, text: &str, [old, new]: [&str; 2], more: &str) -> Project {
    let project = Project::new();
    project.write(format!("b.{extension}"), format!("{text}{more}"));
    corrected(&project, message, &[(&format!("a.{extension}"), text, &text.replace(old, new))]);
    project
}

/// The draft's lesson, after its examples have passed.
#[track_caller]
fn drafted(project: &Project) -> Value {
    let lesson = only_lesson(project, &[]);
    assert_eq!(lesson["files"][0]["kind"], "rule", "{lesson:#}");
    project.run(&["test", "--rules", DRAFTS]).exits(0).says("0 failed");
    lesson
}

#[test]
fn an_ordinary_bug_fix_is_a_one_off() {
    for (message, old, new) in [
        ("Closed shops are not open", "True", "False"),
        ("Return False when closed", "True", "False"),
        ("Fix the cart limit", "max(x.a, 3)", "min(x.a, 3)"),
        ("Use min for the cart limit", "max(x.a, 3)", "min(x.a, 3)"),
        ("Get the edge right", "x.get_first()", "x.get_last()"),
        ("Show the total", "x.price", "x.total"),
        ("Fix the total", "x.net_price", "x.gross_price"),
        ("Turn the test round", "x is None", "x is not None"),
        ("Turn the test round", "is_ready(x)", "not is_ready(x)"),
        ("Stay in bounds", "len(x)", "len(x) - 1"),
        ("Keep more digits", "round(x, 2)", "round(x, 3)"),
        ("Newest on top", "sorted(x, reverse=False)", "sorted(x, reverse=True)"),
    ] {
        let project =
            fixed("py", message, &format!("def f(x):\n    return {old}\n"), [old, new], "");
        let lesson = only_lesson(&project, &["--no-record"]);
        assert_eq!(
            (&lesson["one_off"], &lesson["files"], &lesson["siblings"]),
            (&json!(true), &json!([]), &json!([])),
            "{lesson:#}"
        );
    }
}

#[test]
fn another_name_or_value_is_a_lesson_if_the_message_names_it_or_it_comes_again() {
    drafted(&fixed("py", "Leave verify on", "get(a, verify=False)\n", ["False", "True"], ""));
    drafted(&fixed("py", "warn is deprecated", "log.warn(a)\n", ["warn", "warning"], ""));

    let project = fixed("py", "Tidy", "log.warn(a)\n", ["warn", "warning"], "");
    assert_eq!(only_lesson(&project, &[])["one_off"], true);
    corrected(&project, "Tidy more", &[("c.py", "log.warn(c)\n", "log.warning(c)\n")]);
    assert_eq!(places(&drafted(&project)["siblings"]), ["b.py:1"]);
}

#[test]
fn a_plain_lesson_finds_its_siblings_and_as_a_migration_repairs_only_their_like() {
    for (extension, message, text, edit, spared) in [
        (
            "go",
            "Use ReplaceAll",
            "package p\n\nfunc f(s string) string {\n\treturn strings.Replace(s, \"a\", \"b\", -1)\n}\n",
            ["Replace(s, \"a\", \"b\", -1)", "ReplaceAll(s, \"a\", \"b\")"],
            "\nvar once = strings.Replace(t, \"a\", \"b\", 1)\n",
        ),
        (
            "rs",
            "Use is_empty",
            "fn f(v: &S) -> bool { v.a.len() == 0 }\n",
            ["len() == 0", "is_empty()"],
            "fn g(v: &S) -> bool { v.len() == 1 }\n",
        ),
        (
            "ts",
            "Use includes",
            "function f(x) { return x.a.indexOf(\"a\") !== -1; }\n",
            ["indexOf(\"a\") !== -1", "includes(\"a\")"],
            "y.indexOf(b) !== 0;\n",
        ),
        ("py", "Simplify", "ok = len(v.a) == 0\n", ["len(v.a) == 0", "not v.a"], "len(w) == 2\n"),
        ("ts", "Always use === instead of ==", "f(x == y);\n", ["==", "==="], "f(x <= y);\n"),
        (
            "ts",
            "Throw Error objects",
            "throw \"bad\";\n",
            ["\"bad\"", "new Error(\"bad\")"],
            "throw error;\nthrow make(\"a\");\n",
        ),
    ] {
        let project = fixed(extension, message, text, edit, spared);
        assert_eq!(drafted(&project)["siblings"].as_array().unwrap().len(), 1);
        let project = migrated(message, extension, text, &text.replace(edit[0], edit[1]));
        let lesson = drafted(&project);
        project.write(format!("b.{extension}"), format!("{text}{spared}"));
        let id = lesson["id"].as_str().unwrap();
        project.run(&["fix", "--review", "--rules", DRAFTS, "--select", id]).exits(0);
        assert_eq!(
            project.read(&format!("b.{extension}")),
            text.replace(edit[0], edit[1]) + spared
        );
    }
}

#[test]
fn a_deleted_debugger_statement_is_learnt() {
    let text = "function f(x) {\n  debugger;\n  go(x);\n}\n";
    let lesson = drafted(&fixed("ts", "Tidy", text, ["  debugger;\n", ""], ""));
    assert_eq!(places(&lesson["siblings"]), ["b.ts:2"]);
}

#[test]
fn a_missing_cause_is_found_only_in_a_handler() {
    let text =
        "def f():\n    try:\n        go()\n    except KeyError as e:\n        raise Bad(1)\n";
    let spared = "    except OSError:\n        raise\n    except Other as it:\n        raise Bad(2) from it\n    raise Bad(3)\n";
    let lesson = drafted(&fixed("py", "Chain", text, ["Bad(1)", "Bad(1) from e"], spared));
    assert_eq!(places(&lesson["siblings"]), ["b.py:5"]);
}

#[test]
fn without_a_pattern_nothing_is_claimed_of_siblings_and_the_edit_is_not_set_aside() {
    let project = fixed("ts", "Include the edge", "f(x < y);\n", ["<", "<="], "");
    let study = project.run(&["learn", "HEAD~1", "HEAD", "--format", "json"]).exits(0).json();
    assert_eq!(study["other_edits"], 0);
    let why = study["lessons"][0]["why"].as_str().unwrap();
    assert!(why.contains("no other occurrences were looked for"), "{why}");
}

#[test]
fn what_no_pattern_can_catch_counts_when_it_comes_again() {
    let (project, after) = (Project::new(), "a = tidy(x)\nc = trim(z)\n");
    corrected(&project, "Replace trim", &[("a.py", "a = trim(x)\n", after)]);
    project.run(&["learn", "HEAD~1", "HEAD"]).says("corrected once");
    corrected(&project, "Replace trim here too", &[("b.py", "a = trim(x)\n", after)]);
    assert_eq!(only_lesson(&project, &[])["home"], "instructions");
}
