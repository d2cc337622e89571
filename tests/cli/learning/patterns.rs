//! What is learnt from which edit, judged by what the draft then finds and repairs.

use super::{corrected, lessons, migrated, only_lesson, places};
use crate::project::{NONE, Project};

const DRAFTS: &str = ".goldsweep/drafts";

/// Learns from a migration, and gives `other`, which is written later, as the draft repairs it.
#[track_caller]
fn repaired(extension: &str, before: &str, after: &str, other: &str) -> String {
    let project = migrated("Correct it", extension, before, after);
    let (lesson, name) = (only_lesson(&project, &[]), format!("other.{extension}"));
    project.write(&name, other);
    assert_eq!(lesson["home"], "rule", "{lesson:#}");
    project.run(&["test", "--rules", DRAFTS]).exits(0).says("0 failed");
    project
        .run(&["fix", "--review", "--rules", DRAFTS, "--select", lesson["id"].as_str().unwrap()])
        .exits(0);
    assert_eq!(project.read(&format!("first.{extension}")), after);
    project.read(&name)
}

#[test]
fn a_draft_is_a_whole_trial_rule() {
    let project = Project::new();
    project.write("src/c.ts", "console.error(total);\n");
    let message = "fix(log): use logger.info (#12)\n\nThe console skips redaction.\n\nSigned-off-by: T <t@example.invalid>";
    corrected(&project, message, &[("src/a.ts", "console.log(user);\n", "logger.info(user);\n")]);
    let lesson =
        only_lesson(&project, &["--model", "m-1", "--prompt", "Log  the \"user\"\nfor $5"]);
    assert_eq!(places(&lesson["siblings"]), NONE);
    let draft: toml::Table =
        project.read(&format!("{DRAFTS}/no-console-log.toml")).parse().unwrap();
    let draft = serde_json::json!(draft);
    let [result, fix] = ["HEAD~1", "HEAD"].map(|revision| project.git(&["rev-parse", revision]));
    assert_eq!(
        draft,
        serde_json::json!({
            "id": "no-console-log",
            "message": "Use `logger.info(…)` instead of `console.log(…)`.",
            "rationale": "Use logger.info. The console skips redaction.",
            "status": "trial",
            "provenance": [result, fix, "model: m-1", "prompt: Log  the \"user\"\nfor $5"],
            "syntax": {"language": ["typescript", "javascript"], "rule": {"pattern": "console.log($$$ARGS)"}},
            "repair": {"replace": "logger.info($$$ARGS)"},
            "examples": {
                "bad": [{"code": "console.log(user);", "fixed": "logger.info(user);"}],
                "good": ["logger.info(user);"],
            },
        })
    );
}

#[test]
fn arguments_and_receivers_become_metavariables() {
    let python = |before, after, other| repaired("py", before, after, other);
    assert_eq!(
        python(
            "def f(row):\n    return row.has_key(1)\n",
            "def f(row):\n    return 1 in row\n",
            "x = load().has_key(name)\n"
        ),
        "x = name in load()\n"
    );
    assert_eq!(
        python("ok = a == None\n", "ok = a is None\n", "b.c == None\nb == 0\n"),
        "b.c is None\nb == 0\n"
    );
    assert_eq!(
        python(
            "json.loads(text)\n",
            "orjson.loads(text)\n",
            "json.loads(a)\nyaml.loads(a)\njson.dumps(a)\n"
        ),
        "orjson.loads(a)\nyaml.loads(a)\njson.dumps(a)\n"
    );
    assert_eq!(
        repaired(
            "java",
            "class A { void f() { Assert.check(a); } }",
            "class A { void f() { Assert.checkThat(a); } }",
            "class B { void g() { Assert.check(1); } }"
        ),
        "class B { void g() { Assert.checkThat(1); } }"
    );
}

#[test]
fn a_renamed_method_is_found_inside_a_macro() {
    let project = Project::new();
    project.write("b.rs", "fn old_len() {}\nfn g() { b.old_len(); }");
    corrected(
        &project,
        "Correct it",
        &[("a.rs", "fn f() { a.old_len(); }", "fn f() { a.new_len(); }")],
    );
    assert_eq!(places(&only_lesson(&project, &[])["siblings"]), ["b.rs:2"]);

    let other = "fn g() { assert!(b.old_len() > 0); }";
    assert_eq!(
        repaired("rs", "fn f() { a.old_len(); }", "fn f() { a.new_len(); }", other),
        other.replace("b.old", "b.new")
    );
}

#[test]
fn two_edits_of_one_call_are_one_lesson() {
    let file = |body: &str| format!("package p\n\nfunc f(t T, err error) {{\n{body}}}\n");
    assert_eq!(
        repaired(
            "go",
            &file("\tmust.Hold(t, err.Error(), \"a\")\n"),
            &file("\tmust.ErrorHolds(t, err, \"a\")\n"),
            &file("\tmust.Hold(t, last().Error(), want)\n\tmust.Hold(t, list, want)\n"),
        ),
        file("\tmust.ErrorHolds(t, last(), want)\n\tmust.Hold(t, list, want)\n")
    );
}

#[test]
fn what_is_wrapped_is_not_found_again_inside_its_wrapper() {
    assert_eq!(
        repaired(
            "rs",
            "fn f(n: N) { g(n.owner); }",
            "fn f(n: N) { g(n.owner()); }",
            "fn h() { a.owner(); k(b.n.owner); }"
        ),
        "fn h() { a.owner(); k(b.n.owner()); }"
    );
    assert_eq!(
        repaired("ts", "save(a);\n", "await save(a);\n", "await save(1);\nsave(2, 3);\n"),
        "await save(1);\nawait save(2, 3);\n"
    );
}

#[test]
fn an_added_argument_is_added_only_where_it_is_missing() {
    let other = "requests.get(a, b,)\nrequests.get()\nrequests.get(a, timeout=1)\nrequests.get(**options)\ncache.get(a)\n";
    assert_eq!(
        repaired("py", "requests.get(url)\n", "requests.get(url, timeout=5)\n", other),
        other.replace("a, b,)", "a, b, timeout=5)").replace("get()", "get(timeout=5)")
    );
    assert_eq!(
        repaired("js", "parseInt(a);\n", "parseInt(a, 10);\n", "parseInt(b);\nparseInt(b, 2);\n"),
        "parseInt(b, 10);\nparseInt(b, 2);\n"
    );

    let project = Project::new();
    project.write("b.ts", "fetch(u, { method });\nfetch(u, { signal });\nfetch(u, { ...rest });\nfetch(u, options);\n");
    corrected(
        &project,
        "Abort",
        &[("a.ts", "fetch(u, { body: 1 });\n", "fetch(u, { body: 1, signal: abort() });\n")],
    );
    assert_eq!(places(&only_lesson(&project, &[])["siblings"]), ["b.ts:1"]);
}

#[test]
fn a_named_argument_is_changed_only_for_its_own_function() {
    assert_eq!(
        repaired(
            "py",
            "run(a, tries=3)\n",
            "run(a, attempts=3)\n",
            "run(tries=n + 1)\nother(tries=2)\n"
        ),
        "run(attempts=n + 1)\nother(tries=2)\n"
    );
    let project = Project::new();
    project.write("b.py", "get(a, verify=False)\nget(a, verify=True)\nput(a, verify=False)\n");
    corrected(&project, "Check", &[("a.py", "get(url, verify=False)\n", "get(url)\n")]);
    let lesson = only_lesson(&project, &[]);
    assert_eq!(
        (&lesson["form"], places(&lesson["siblings"])),
        (&"deleted-argument".into(), vec!["b.py:1".to_owned()])
    );
}

#[test]
fn a_deleted_call_is_learnt_and_a_moved_one_is_not() {
    let project = Project::new();
    project.write("b.rs", "fn g() {\n    dbg!(1, 2);\n    open();\n}\n");
    let before = "fn f(a: u8) {\n    open();\n    dbg!(a);\n    read();\n    close();\n}\n";
    corrected(
        &project,
        "Tidy",
        &[("a.rs", before, "fn f(a: u8) {\n    read();\n    close();\n    open();\n}\n")],
    );
    let lesson = only_lesson(&project, &[]);
    assert_eq!(
        (&lesson["id"], places(&lesson["siblings"])),
        (&"no-dbg".into(), vec!["b.rs:2".to_owned()])
    );
    project.run(&["test", "--rules", DRAFTS]).exits(0).says("2 passed");
}

#[test]
fn a_swapped_module_is_learnt() {
    let go = |module: &str| format!("package p\n\nimport (\n\t\"fmt\"\n\t\"{module}\"\n)\n");
    let [old, new] = ["example.com/old/yaml", "example.com/new/yaml"].map(go);
    assert_eq!(repaired("go", &old, &new, &old), new);
    assert_eq!(
        repaired(
            "ts",
            "import _, { map } from 'lodash';\n",
            "import _, { map } from 'lodash-es';\n",
            "import { map } from \"lodash\";\nf('lodash');\n"
        ),
        "import { map } from \"lodash-es\";\nf('lodash');\n"
    );
}

#[test]
fn a_moved_name_does_not_ban_its_old_module() {
    for (extension, before, after, other) in [
        (
            "py",
            "from typing import Sequence\n",
            "from collections.abc import Sequence\n",
            "from typing import Any\nfrom typing import Any, Sequence\n",
        ),
        (
            "rs",
            "use std::sync::Mutex;\n",
            "use parking_lot::Mutex;\n",
            "use std::sync::Arc;\nuse std::sync::{Arc, Mutex};\n",
        ),
        (
            "ts",
            "import { Link } from 'router';\n",
            "import { Link } from 'ui';\n",
            "import { Route } from 'router';\nimport { A, Link } from 'router';\n",
        ),
    ] {
        let project = Project::new();
        project.write(format!("b.{extension}"), other);
        corrected(&project, "Import it right", &[(&format!("a.{extension}"), before, after)]);
        let lesson = only_lesson(&project, &[]);
        assert_eq!(
            (&lesson["home"], places(&lesson["siblings"])),
            (&"rule".into(), vec![format!("b.{extension}:2")])
        );
    }
}

#[test]
fn the_new_module_may_import_from_the_old() {
    let (project, old) = (Project::new(), "from clock import Time\n");
    project.write("b.py", old);
    corrected(
        &project,
        "Import it once",
        &[("a.py", old, "from app.types import Time\n"), ("app/types/__init__.py", "", old)],
    );
    let lesson = only_lesson(&project, &[]);
    let check = project.check(&["--rules", DRAFTS, "--select", lesson["id"].as_str().unwrap()]);
    assert_eq!(check.findings(), ["b.py:1:19 no-import-clock-time"]);
}

#[test]
fn an_operator_is_learnt_with_the_constant_that_it_compares() {
    let file = |test: &str| {
        format!("package p\n\nfunc f(err error, n int) bool {{\n\treturn {test} || n == 0\n}}\n")
    };
    let (old, new) = (file("err == io.EOF"), file("errors.Is(err, io.EOF)"));
    assert_eq!(repaired("go", &old, &new, &old), new);
}

#[test]
fn a_name_that_only_made_way_is_not_banned() {
    let project = Project::new();
    let files = [
        ("a.py", "Cost(1)\nx = Cost\ny = Cost\n", "Usage(1)\nx = Usage\ny = Usage\n"),
        ("b.py", "Usage(2)\nUsage(3)\n", "TheirUsage(2)\nTheirUsage(3)\n"),
    ];
    corrected(&project, "Rename Cost to Usage", &files);
    assert_eq!(only_lesson(&project, &[])["id"], "no-cost");
}

#[test]
fn a_swapped_dependency_is_banned() {
    let npm = |name: &str| format!(r#"{{"dependencies": {{"{name}": "1"}}}}"#);
    let cargo = |name: &str| format!("[dependencies]\n{name} = \"1\"\n");
    let go = |name: &str| format!("module m\nrequire example.com/{name} v1.0.0\n");
    let python = |name: &str| format!("[project]\ndependencies = [\"{name}\"]\n");
    let manifests = [
        ("package.json", npm as fn(&str) -> String),
        ("Cargo.toml", cargo),
        ("go.mod", go),
        ("pyproject.toml", python),
    ];
    for (file, text) in manifests {
        let project = Project::new();
        project.write(format!("b/{file}"), text("heavy"));
        corrected(&project, "Slim down", &[(&format!("a/{file}"), &text("heavy"), &text("light"))]);
        let lesson = only_lesson(&project, &[]);
        assert_eq!(
            (&lesson["form"], &lesson["home"]),
            (&"dependency".into(), &"rule".into()),
            "{lesson:#}"
        );
        assert_eq!(lesson["siblings"][0]["path"], format!("b/{file}"));
    }
}

#[test]
fn a_companion_that_history_vouches_for_is_learnt() {
    let project = Project::new();
    project.write("README.md", "").commit("Start");
    for (index, is_logged) in [true, false, true, true].into_iter().enumerate() {
        project.write(format!("api/v{index}.py"), "x = 1\n");
        if is_logged {
            project.write("CHANGELOG.md", format!("{index}\n"));
        }
        project.commit("Change the API");
    }
    project.write("api/new.py", "x = 1\n").commit("Build the feature");
    project.write("CHANGELOG.md", "new\n").commit("Log the change");
    let lesson = only_lesson(&project, &[]);
    assert_eq!(places(&lesson["siblings"]), ["api/v1.py:1"]);
    project.write("api/v0.py", "x = 2\n");
    let check = project.check(&[
        "--rules",
        DRAFTS,
        "--select",
        lesson["id"].as_str().unwrap(),
        "--since",
        "HEAD",
    ]);
    assert_eq!(check.messages(), ["A change to `api/**/*.py` needs one to `CHANGELOG.md`."]);
}

#[test]
fn a_companion_named_after_its_file_is_learnt() {
    let project = Project::new();
    project.write("src/a.ts", "").write("src/a.test.ts", "").write("src/b.ts", "").commit("Start");
    project.write("src/cart.ts", "").commit("Build the cart");
    project.write("src/cart.test.ts", "it();\n").commit("Test the cart");
    let lesson = only_lesson(&project, &[]);
    assert_eq!(
        (&lesson["home"], places(&lesson["siblings"])),
        (&"rule".into(), vec!["src/b.ts:1".to_owned()])
    );
}

#[test]
fn formatting_teaches_nothing() {
    let project = Project::new();
    corrected(
        &project,
        "Format",
        &[
            (
                "a.py",
                "from a import b, c\nx = f('a', b)\n",
                "from a import (\n    b,\n    c,\n)\n# Why.\nx = (\n    f(\n        \"a\",\n        b,\n    )\n)\n",
            ),
            ("a.ts", "const x = f('a', {b: 1})\n", "const x = f(\"a\", {\n  b: 1,\n});\n"),
            (
                "a.rs",
                "fn f() { match x { A => g(), } }",
                "fn f() {\n    match x {\n        A => { g() }\n    }\n}\n",
            ),
        ],
    );
    project.run(&["learn", "HEAD~1", "HEAD"]).exits(0).says("Nothing changed but formatting");
}

#[test]
fn a_rename_leaves_its_namesakes_alone() {
    let project = Project::new();
    project.write("missed.ts", "import { Note } from 'kit';\nlet n: Note;\n");
    project.write("card.ts", "export function Note() {}\nNote();\n");
    project.write("page.ts", "import { Note } from './card';\nNote();\n");
    project.write("music.ts", "import { Note } from 'scales';\nlet n: Note;\n");
    let before =
        "import { Note, open } from 'kit';\nlet a: Note[] = open(1);\nfunction f(b: Note) {}\n";
    let after = "import { open, UiNote } from 'kit';\nlet a: UiNote[] = open(1);\nfunction f(b: UiNote) {}\n";
    corrected(&project, "Rename", &[("a.ts", before, after)]);
    assert_eq!(places(&only_lesson(&project, &[])["siblings"]), ["missed.ts:1", "missed.ts:2"]);
}

#[test]
fn the_replacement_may_use_what_it_replaces() {
    let helper = "def safe_load(text):\n    return json.loads(text)\n";
    let user = "x = json.loads(a)\n";
    let project = Project::new();
    project.write("b.py", format!("{helper}{user}"));
    corrected(&project, "Correct it", &[("a.py", user, "x = safe_load(a)\n")]);
    assert_eq!(places(&only_lesson(&project, &[])["siblings"]), ["b.py:3"]);

    let (project, before) = (Project::new(), format!("import json\n{user}"));
    let after = format!("import json\n{helper}x = safe_load(a)\n");
    corrected(
        &project,
        "Use safe_load",
        &[
            ("a.py", &before, &after),
            ("c.py", &before, "from a import safe_load\nx = safe_load(a)\n"),
        ],
    );
    let lesson = only_lesson(&project, &[]);
    let select = ["--rules", DRAFTS, "--select", lesson["id"].as_str().unwrap()];
    project.write("b.py", before).run(&[&["fix", "--review"], &select[..]].concat()).exits(0);
    assert_eq!(project.read("a.py"), after);
    assert_eq!(
        project.read("b.py").split_whitespace().collect::<Vec<_>>().join(" "),
        "from a import safe_load x = safe_load(a)"
    );

    let project = Project::new();
    project.write("a.py", "print(1)\n").write("b.py", "print(2)\n").commit("Build");
    project
        .write("a.py", "log.info(1)\n")
        .write("log.py", "def _emit(it):\n    print(it)\n")
        .commit("Log");
    assert_eq!(places(&lessons(&project, &[])[0]["siblings"]), ["b.py:1"]);
    assert_eq!(
        project.check(&["--rules", DRAFTS, "--select", "no-print"]).findings(),
        ["b.py:1:1 no-print"]
    );
}

#[test]
fn a_pattern_is_narrowed_to_spare_accepted_code() {
    let lines = |form: &str| (1..=4).map(|n| form.replace('N', &n.to_string())).collect::<String>();
    let file =
        |body: String| format!("fn f() {{\n{body}{}}}\n", lines("    keep(format!(\"{x} N\"));\n"));
    assert_eq!(
        repaired(
            "rs",
            &file(lines("    sayN(format!(\"N\"));\n")),
            &file(lines("    sayN(\"N\".to_owned());\n")),
            "fn g() { (format!(\"a\"), format!(\"{a}\")) }"
        ),
        "fn g() { (\"a\".to_owned(), format!(\"{a}\")) }"
    );
}

#[test]
fn no_local_name_reaches_a_pattern_or_a_repair() {
    let project = Project::new();
    project.write("b.py", "def g(total):\n    return total\n");
    corrected(
        &project,
        "Rename",
        &[(
            "a.py",
            "def f(total):\n    return total + total\n",
            "def f(amount):\n    return amount + amount\n",
        )],
    );
    assert_eq!(only_lesson(&project, &[])["home"], "nowhere");

    let file = |call: &str| format!("package p\n\nfunc f(t T) {{\n\t{call}(\"a\", \"b\")\n}}\n");
    project.write("b.go", file("os.Setenv"));
    corrected(&project, "Restore it after", &[("a.go", &file("os.Setenv"), &file("t.Setenv"))]);
    assert_eq!(places(&only_lesson(&project, &[])["siblings"]), ["b.go:4"]);
    assert!(!project.read(&format!("{DRAFTS}/no-os-setenv.toml")).contains("replace ="));
}

#[test]
fn drafts_pass_gc_overfit_and_one_that_would_not_is_withheld() {
    let project = super::with_one_sibling(|_| {});
    assert_eq!(only_lesson(&project, &["--out", ".goldsweep/rules"])["home"], "rule");
    assert_eq!(project.check(&["--select", "gc/overfit"]).findings(), NONE);

    let project = Project::new();
    let [before, after] = ["INC-4821", "down"].map(|text| format!("report('{text}')\n"));
    project.write("b.py", format!("{before}report('no stock left')\n"));
    corrected(&project, "Reword the report", &[("a.py", &before, &after)]);
    let lesson = only_lesson(&project, &[]);
    assert_eq!(lesson["files"], serde_json::json!([]), "{lesson:#}");
    assert!(lesson["why"].as_str().unwrap().contains("overfitted"), "{lesson:#}");
}

#[test]
fn what_a_feature_happens_to_change_is_no_lesson() {
    let project = Project::new();
    project.write("b.py", "old_name(3)\n");
    let feature: String = (0..20).map(|n| format!("def step{n}():\n    return {n}\n")).collect();
    let files =
        [("a.py", "old_name(1)\nold_name(2)\n", &*format!("new_name(1)\nnew_name(2)\n{feature}"))];
    corrected(&project, "Add the steps", &files);
    assert_eq!(lessons(&project, &[]).iter().map(ToString::to_string).collect::<Vec<_>>(), NONE);
    project.git(&["commit", "--amend", "-qm", "Add the steps, and replace old_name"]);
    assert_eq!(only_lesson(&project, &[])["id"], "no-old-name");
}

#[test]
fn only_the_sum_of_the_named_fixes_counts() {
    let project = Project::new();
    project
        .write("a.py", "first_try(1)\n")
        .write("b.py", "first_try(2)\n")
        .write("c.py", "x.one()\nx.one()\n");
    let result = project.commit("Build");
    let early = project.write("a.py", "second_try(1)\n").commit("Try again");
    project.write("c.py", "x.two()\nx.two()\n").commit("Something else");
    let late = project.write("a.py", "third_try(1)\n").commit("And again");
    let afters = |args: &[&str]| {
        let study = project.run(&[&["learn", "--format", "json"], args].concat()).exits(0).json();
        study["lessons"]
            .as_array()
            .unwrap()
            .iter()
            .map(|lesson| lesson["after"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(afters(&[&result, &late, &early]), ["third_try($$$ARGS)"]);
    assert_eq!(afters(&[&format!("{result}..")]), ["x.two($$$ARGS)", "third_try($$$ARGS)"]);
}
