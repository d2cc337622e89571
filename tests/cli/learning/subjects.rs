//! What the subject names is one lesson, and what the fix left says how far it reaches.

use serde_json::json;

use super::lessons;
use super::shared::{draft, learnt, repaired};

#[test]
fn a_name_that_was_given_up_is_one_draft_whatever_its_arguments() {
    let file = |prefix: &str| {
        format!("package p\n\nfunc f(t T) {{\n\tuse(disk.MakeTemp(\"\", \"{prefix}\"))\n}}\n")
    };
    let [one, two] = ["one", "two"].map(file);
    let project = learnt(
        "Use t.TempDir",
        &[("a_test.go", &one), ("b_test.go", &one), ("c_test.go", &two), ("d_test.go", &two)],
        &[
            ("disk.MakeTemp(\"\", \"one\")", "t.TempDir()"),
            ("disk.MakeTemp(\"\", \"two\")", "t.TempDir()"),
        ],
        &[("e_test.go", &file("three")), ("main.go", &one)],
    );
    assert_eq!(draft(&project).1, ["e_test.go:4"]);
}

#[test]
fn a_member_that_got_the_ending_which_the_subject_gives_is_banned_whole() {
    let text = "def f(c):\n    return c.issued_at.replace(zone=UTC)\n";
    let swap = [("issued_at.replace(zone=UTC)", "issued_at_utc")];
    let project = learnt("Use the `_utc` members", &[("a.py", text)], &swap, &[]);
    assert_eq!(draft(&project).0["message"], "Use `a.issued_at_utc` instead of `a.issued_at`.");
}

#[test]
fn the_arguments_of_an_inner_call_may_be_any_number() {
    let file = |call: &str| format!("package p\n\nfunc f() {{\n\treturn {call}\n}}\n");
    let project = learnt(
        "Use errors.Fatalf",
        &[("a.go", &file("errors.Fatal(fmt.Sprintf(\"%d\", a))"))],
        &[("Fatal(fmt.Sprintf", "Fatalf"), ("a))", "a)")],
        &[],
    );
    assert_eq!(
        repaired(&project, "b.go", &file("errors.Fatal(fmt.Sprintf(\"%d%d\", a, b))")),
        file("errors.Fatalf(\"%d%d\", a, b)")
    );
}

#[test]
fn a_list_may_go_on_in_any_way() {
    let project = learnt(
        "Use sys.executable instead of python3",
        &[("a.py", "run([\"python3\", a])\n")],
        &[("\"python3\"", "sys.executable")],
        &[("b.py", "run([\"python3\", \"-m\", b])\nrun([\"ruby\", b])\n")],
    );
    assert_eq!(draft(&project).1, ["b.py:1"]);
}

#[test]
fn a_prefix_is_one_lesson_for_all_the_names_that_take_it() {
    let other = "require('node:zlib');\nrequire('zlib');\nrequire('pino');\nsay('os');\n";
    let project = learnt(
        "Use the `node:` prefix",
        &[("test/a.js", "const a = require('os');\nconst http = require('http');\n")],
        &[("('", "('node:")],
        &[("test/b.js", other)],
    );
    let (draft, found) = draft(&project);
    assert_eq!(found, ["test/b.js:2"]);
    assert_eq!(draft["message"], "Start this string with `node:`.");
    assert_eq!(draft["files"], json!(null));
}

#[test]
fn a_piece_of_a_string_that_the_subject_quotes_is_one_lesson() {
    let project = learnt(
        r"Replace `\d` with `[0-9]`",
        &[("a.py", "a = compile(r'^\\d+')\nb = match(r'v\\d')\n")],
        &[(r"\d", "[0-9]")],
        &[("b.py", "c = r'\\d{4}'\nd = r'C:\\data'\n")],
    );
    assert_eq!(draft(&project).1, ["b.py:1"]);
}

#[test]
fn an_option_that_the_subject_has_in_the_plural_is_its_point() {
    let feature: String = (0..30).map(|n| format!("a{n} = step{n}(old{n})\n")).collect();
    let text = format!("requests.get(a)\nrequests.get(b, c=1)\n{feature}");
    let swaps = [("get(a", "get(a, timeout=5"), ("c=1", "c=1, timeout=5"), ("(old", "(new")];
    let project = learnt("Give all calls timeouts", &[("a.py", &text)], &swaps, &[]);
    assert_eq!(lessons(&project, &[])[0]["id"], "requests-get-needs-timeout");
}

#[test]
fn folders_that_the_fix_cleaned_are_the_scope_and_tooling_is_left_out() {
    let (call, swap) = ("old_name(1)\n", [("old_name", "new_name")]);
    let edited = [("src/ui/a.py", call), ("src/ui/b.py", call)];
    let project = learnt("Use new_name", &edited, &swap, &[("src/app/c.py", &call.repeat(4))]);
    let (rule, _) = draft(&project);
    assert_eq!((&rule["files"], &rule["repair"]["replace"]), (&json!(["src/ui/**"]), &json!(null)));

    let project = learnt("Use new_name", &edited, &swap, &[("scripts/c.py", call)]);
    assert_eq!(draft(&project).0["exclude"], json!(["/scripts/"]));
}

#[test]
fn an_argument_that_sets_apart_all_that_was_left_stays_in_the_rule() {
    let (text, left) =
        ("def f(a, end):\n    return a.rstrip(end)\n", "b.rstrip('/')\nb.rstrip()\n");
    let project = learnt(
        "Use removesuffix instead of rstrip",
        &[("a.py", text), ("b.py", text)],
        &[("rstrip", "removesuffix")],
        &[("c.py", left), ("d.py", left)],
    );
    let (draft, found) = draft(&project);
    assert!(found.is_empty() && draft["repair"]["replace"].is_null(), "{draft:#}");
    assert!(draft["message"].as_str().unwrap().ends_with("a variable as its argument."));
}

#[test]
fn what_stays_unfinished_beside_the_subjects_lesson_gets_no_draft() {
    let project = learnt(
        "Use Reflect instead of Object.hasOwn",
        &[("a.ts", "Object.hasOwn(a, b);\nObject.defineProperty(a, b, c);\n")],
        &[("Object.hasOwn", "!!Reflect.get"), ("Object.define", "Reflect.define")],
        &[("b.ts", "Object.defineProperty(a, b, c);\nObject.defineProperty(d, e, f);\n")],
    );
    let drafted = lessons(&project, &[]).into_iter().filter(|it| it["files"] != json!([]));
    assert_eq!(drafted.map(|it| it["id"].clone()).collect::<Vec<_>>(), ["no-object-has-own"]);
}

#[test]
fn sentences_are_not_kept_as_the_values_seen() {
    let calls: String = (0..6).map(|n| format!("say(Text(\"it is {n} now\"))\n")).collect();
    let project = learnt(
        "Tidy",
        &[("a.py", &format!("{calls}say(Text('it is left here'))\n"))],
        &[("Text(\"", "\""), ("now\")", "now\".title()")],
        &[("b.py", "say(Text('it is new here'))\n")],
    );
    assert_eq!(draft(&project).1, ["a.py:7", "b.py:1"]);
}

#[test]
fn a_loop_that_became_the_call_which_the_subject_names_is_learnt() {
    let file = |key: &str, body: &str| {
        format!(
            "package p\n\nfunc f(a, b M) {{\n\tfor {key}, v := range a {{\n\t\t{body}\n\t}}\n}}\n"
        )
    };
    let (text, other) =
        (file("k", "b[k] = v"), file("i", "b[i] = v") + &file("k", "b[v] = k")[10..]);
    let swap = [("for k, v := range a {\n\t\tb[k] = v\n\t}", "maps.Copy(b, a)")];
    let project =
        learnt("Use maps.Copy", &[("a.go", &text), ("b.go", &text)], &swap, &[("c.go", &other)]);
    assert_eq!(draft(&project).1, ["c.go:4"]);
}

#[test]
fn a_plain_method_is_known_by_the_name_that_its_receivers_share() {
    let text = "def f(self, session):\n    self.session.get(a)\n    session.get(b)\n    options.get(c, 1)\n";
    let swaps = [("(a)", "(a, timeout=5)"), ("(b)", "(b, timeout=5)")];
    let other = [("b.py", "http_session.get(a)\nheaders.get(a)\n")];
    assert_eq!(draft(&learnt("Pass timeouts", &[("a.py", text)], &swaps, &other)).1, ["b.py:1"]);
}
