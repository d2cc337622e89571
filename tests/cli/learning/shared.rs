//! What a draft keeps of its edits: their values, their scope, their imports and their neighbours.

use serde_json::{Value, json};

use super::{corrected, lessons, only_lesson, places};
use crate::project::{NONE, Project};

const DRAFTS: &str = ".goldsweep/drafts";

/// Replaces each `old` with its `new` in the `edited` files, beside the `others`.
pub(super) fn learnt(
    message: &str,
    edited: &[(&str, &str)],
    swaps: &[(&str, &str)],
    others: &[(&str, &str)],
) -> Project {
    let project = Project::new();
    others.iter().for_each(|(path, text)| _ = project.write(path, text));
    let swap = |text: &str| swaps.iter().fold(text.to_owned(), |it, (a, b)| it.replace(a, b));
    let afters: Vec<_> = edited.iter().map(|(_, text)| swap(text)).collect();
    let files: Vec<_> = edited.iter().zip(&afters).map(|(it, new)| (it.0, it.1, &**new)).collect();
    corrected(&project, message, &files);
    project
}

/// The only draft, which passes its examples, and the places that `check` then finds with it.
#[track_caller]
pub(super) fn draft(project: &Project) -> (Value, Vec<String>) {
    let lesson = only_lesson(project, &[]);
    assert_eq!(lesson["files"][0]["kind"], "rule", "{lesson:#}");
    project.run(&["test", "--rules", DRAFTS]).exits(0).says("0 failed");
    let id = lesson["id"].as_str().unwrap();
    let found = project.check(&["--rules", DRAFTS, "--select", id]).findings();
    let found: Vec<_> = found.iter().map(|it| it.rsplit_once(':').unwrap().0.to_owned()).collect();
    assert_eq!(found, places(&lesson["siblings"]));
    let table: toml::Table = project.read(&format!("{DRAFTS}/{id}.toml")).parse().unwrap();
    (json!(table), found)
}

/// The text of a file that is written after the lesson, as the only draft repairs it.
#[track_caller]
pub(super) fn repaired(project: &Project, path: &str, text: &str) -> String {
    let (draft, _) = draft(project);
    let id = draft["id"].as_str().unwrap();
    project.write(path, text).run(&["fix", "--review", "--rules", DRAFTS, "--select", id]).exits(0);
    project.read(path)
}

#[test]
fn a_mode_stays_the_set_of_the_values_seen() {
    let other = "open(p, 'r')\nopen(p)\nopen(p, 'rb')\nopen(p, mode)\nopen(p, mode='wb')\n";
    let project = learnt(
        "Pass an encoding",
        &[("a.py", "open(a, 'r')\nopen(b, \"w\")\nopen(c)\n")],
        &[(")\n", ", encoding='utf-8')\n")],
        &[("b.py", other)],
    );
    assert_eq!(draft(&project).1, ["b.py:1", "b.py:2"]);
}

#[test]
fn a_shared_flag_stays_the_callee_is_followed_and_tests_that_follow_teach_nothing() {
    let project = learnt(
        "Pass encoding to subprocess.run",
        &[
            (
                "a.py",
                "import subprocess\nsubprocess.run(a, text=True)\nsubprocess.run(b, check=x, text=True)\n",
            ),
            (
                "tests/test_a.py",
                "spy.assert_called_with(a, text=True)\nspy.assert_called_with(b, text=True)\n",
            ),
        ],
        &[("True)", "True, encoding='utf-8')")],
        &[],
    );
    let other = "from subprocess import run as go\ndef run(c):\n    go(c, text=True)\n    go(c)\n";
    assert_eq!(repaired(&project, "b.py", other), other.replace("True", "True, encoding='utf-8'"));
}

#[test]
fn a_draft_that_flags_what_the_fix_left_is_narrowed_or_dropped() {
    let text = "f('a' as Id);\nm['b' as Id];\nx = 'c' as Id;\ng(raw as Id);\nh(more as Id);\n";
    let swaps =
        [("'a' as Id", "toId('a')"), ("'b' as Id", "toId('b')"), ("'c' as Id", "toId('c')")];
    let other = [("b.ts", "k('d' as Id);\nk(d as Id);\n")];
    assert_eq!(draft(&learnt("Tidy", &[("a.ts", text)], &swaps, &other)).1, ["b.ts:1"]);

    let text = "old_name(a)\nold_name(b)\nold_name(c)\nold_name(d)\n";
    let swaps = [("old_name(a", "new_name(a"), ("old_name(b", "new_name(b")];
    let lesson = only_lesson(&learnt("Tidy", &[("a.py", text)], &swaps, &[]), &[]);
    assert_eq!(lesson["home"], "instructions");
}

#[test]
fn a_draft_has_the_scope_of_its_edits() {
    let (call, swap) = ("old_name(1)\n", [("old_name", "new_name")]);
    let many = call.repeat(9);
    for (edited, others, files, exclude) in [
        ("tests/test_a.py", [("tests/b.py", call), ("b.py", call)], json!(["tests/"]), json!(null)),
        ("a.py", [("b.py", call), ("test_b.py", call)], json!(null), json!(["test_*.py"])),
        ("cli/x/a.py", [("cli/b.py", call), ("web/b.py", &many)], json!(["cli/**"]), json!(null)),
    ] {
        let (draft, found) = draft(&learnt("Correct it", &[(edited, call)], &swap, &others));
        assert_eq!((&draft["files"], &draft["exclude"]), (&files, &exclude));
        assert_eq!(found, [format!("{}:1", others[0].0)]);
    }
}

#[test]
fn spellings_are_one_draft_whose_repair_imports_and_does_not_await() {
    let project = learnt(
        "Copy through copyText",
        &[
            (
                "src/a.ts",
                "// Copies.\nasync function f() {\n  window.navigator.clipboard.writeText(a);\n}\nnavigator.clipboard.writeText(b);\n",
            ),
            ("src/c.ts", "// Copies.\nnavigator.clipboard.writeText(c);\n"),
        ],
        &[
            ("// Copies.", "import { copyText } from './util/copy';"),
            ("window.navigator.clipboard.writeText", "await copyText"),
            ("navigator.clipboard.writeText", "copyText"),
        ],
        &[("src/util/copy.ts", "export function copyText(it) {}\n")],
    );
    let fixed = repaired(&project, "src/page/b.ts", "window.navigator.clipboard.writeText(c);\n");
    assert!(fixed.contains("../util/copy") && fixed.ends_with("\ncopyText(c);\n"), "{fixed}");
}

#[test]
fn type_arguments_are_kept() {
    let project = learnt(
        "Pass the storage",
        &[("a.ts", "storedAtom<A>(a, 1);\nstoredAtom(b, 1);\n")],
        &[(", 1)", ", 1, storage)")],
        &[],
    );
    let other = "storedAtom<B, C>(c, 2);\nstoredAtom(d, 3);\nstoredAtom(e, 4, own);\n";
    assert_eq!(
        repaired(&project, "b.ts", other),
        "storedAtom<B, C>(c, 2, storage);\nstoredAtom(d, 3, storage);\nstoredAtom(e, 4, own);\n"
    );
}

fn go(body: &str) -> String {
    format!("package p\n\nfunc f(b []byte) {{\n{body}}}\n")
}

#[test]
fn a_go_repair_swaps_the_import() {
    let text = "package p\n\nimport \"path\"\n\nfunc f() string {\n\treturn path.Join(a, b)\n}\n";
    let swaps = [("\"path\"", "\"path/filepath\""), ("path.Join", "filepath.Join")];
    let others = [("go.mod", "module m\n")];
    let project = learnt("Use filepath.Join", &[("a.go", text)], &swaps, &others);
    assert_eq!(repaired(&project, "q/b.go", text), project.read("a.go"));
}

#[test]
fn two_statements_that_became_one_call_are_learnt() {
    let old = "\tc := make([]byte, len(b))\n\tcopy(c, b)\n";
    let other =
        go("\tx := make([]byte, len(b))\n\tcopy(x, b)\n\ty := make([]byte, len(b))\n\tfill(y)\n");
    let text = go(&format!("{old}\tkeep(c)\n"));
    let swap = [(old, "\tc := bytes.Clone(b)\n")];
    let project = learnt("Tidy", &[("a.go", &text), ("b.go", &text)], &swap, &[("c.go", &other)]);
    assert_eq!(draft(&project).1, ["c.go:4"]);
}

#[test]
fn a_statement_that_was_added_each_time_is_learnt() {
    let text = go("\tclock := time.NewTicker(1)\n\twait(clock)\n");
    let other = go("\tx := time.NewTicker(2)\n\ty := time.NewTicker(3)\n\twait(x)\n\ty.Stop()\n");
    let files = ["a.go", "b.go", "c.go"].map(|path| (path, text.as_str()));
    let swap = [("\twait(", "\tdefer clock.Stop()\n\twait(")];
    let (draft, found) = draft(&learnt("Mend a leak", &files, &swap, &[("d.go", &other)]));
    assert_eq!(found, ["d.go:4"]);
    assert_eq!(draft["message"], "Follow `a := time.NewTicker(…)` with `defer a.Stop()`.");
}

#[test]
fn a_literal_that_became_a_constant_or_a_predicate_is_learnt() {
    let text = "def f(job):\n    return job.state == 'done'\n";
    let other = "a = x.state == 'done'\nb = x.state == 'new'\nc = x.label == 'done'\n";
    for new in ["job.state == State.DONE", "is_done(job)"] {
        let swap = [("job.state == 'done'", new)];
        let project = learnt("Tidy", &[("a.py", text), ("b.py", text)], &swap, &[("c.py", other)]);
        assert_eq!(draft(&project).1, ["c.py:1"], "{new}");
    }
}

#[test]
fn an_import_under_its_old_name_is_learnt() {
    let text = "use once_cell::sync::Lazy;\n";
    let swap = [("once_cell::sync::Lazy", "std::sync::LazyLock as Lazy")];
    let other = [("b.rs", text), ("c.rs", "use once_cell::sync::OnceCell;\n")];
    let (draft, found) = draft(&learnt("Tidy", &[("a.rs", text)], &swap, &other));
    assert_eq!(found, ["b.rs:1"]);
    let message = "Import `LazyLock` from `std::sync` instead of `Lazy` from `once_cell::sync`.";
    assert_eq!(draft["message"], message);
}

#[test]
fn a_macro_is_learnt_inside_a_macro() {
    let text =
        "macro_rules! say {\n    ($a:expr) => {{\n        println!(\"{}\", $a);\n    }};\n}\n";
    let swap = [("println", "let _ = calm::outln")];
    let other = [("b.rs", "fn f(println: u8) {\n    println!(\"a\");\n}\n")];
    assert_eq!(draft(&learnt("Replace println", &[("a.rs", text)], &swap, &other)).1, ["b.rs:2"]);
}

#[test]
fn a_stated_convention_needs_no_second_place_and_a_repair_needs_the_whole_edit() {
    let swap = [("a, b = old_name", "a = new_name")];
    let project =
        learnt("Use new_name instead of old_name", &[("a.py", "a, b = old_name(1)\n")], &swap, &[]);
    let (draft, found) = draft(&project);
    assert_eq!(found, NONE);
    assert_eq!(draft["repair"]["replace"], json!(null));
}

#[test]
fn what_features_change_in_passing_is_not_mined() {
    let project = Project::new();
    let feature: String = (0..20).map(|n| format!("def step{n}():\n    return {n}\n")).collect();
    for file in ["a.py", "b.py", "c.py"] {
        corrected(
            &project,
            "Add steps",
            &[(file, "old_name(1)\n", &format!("new_name(1)\n{feature}"))],
        );
    }
    assert!(lessons(&project, &[]).is_empty());
    project.run(&["learn", "--mine"]).exits(0).says("0 recurring corrections");
}

#[test]
fn chains_that_start_alike_are_one_draft_which_keeps_their_program() {
    let text = "use std::process::Command;\nfn f() {\n    Command::new(\"git\").arg(a).output();\n    \
        Command::new(\"git\").args(b).env(c, d).output();\n    \
        std::process::Command::new(\"git\").output();\n}\n";
    let swaps = [
        ("std::process::Command::new", "Cmd::new"),
        ("Command::new", "Cmd::new"),
        ("output", "run"),
    ];
    let other = "fn g() {\n    std::process::Command::new(\"git\");\n    std::process::Command::new(\"ls\");\n}\n";
    let message = "Replace Command::new(\"git\") with Cmd::new";
    let (draft, found) = draft(&learnt(message, &[("a.rs", text)], &swaps, &[("b.rs", other)]));
    assert_eq!((&draft["repair"]["replace"], found), (&json!(null), vec!["b.rs:2".to_owned()]));
}

#[test]
fn a_banned_call_is_learnt_whatever_became_of_it_and_only_where_its_correction_can_stand() {
    let text = "fn f(a: A) -> Result<()> {\n    let b = a.b().expect(\"a has a b\");\n    \
        let c = a.c().expect(\"no c\");\n    Ok(())\n}\n";
    let swaps =
        [("expect(\"a has a b\")", "ok_or(Error::B)?"), ("expect(\"no c\")", "map_err(wrap)?")];
    let other = "fn g() -> io::Result<()> {\n    x.expect(\"a\");\n}\nfn h() {\n    x.expect(\"a\");\n}\n\
        mod tests {\n    fn t() -> Result<()> {\n        x.expect(\"a\");\n        y.expect(\"a\");\n    }\n}\n";
    let message = "Replace .expect() with error propagation";
    assert_eq!(
        draft(&learnt(message, &[("a.rs", text)], &swaps, &[("b.rs", other)])).1,
        ["b.rs:2"]
    );
}

#[test]
fn a_correction_that_awaits_is_for_async_functions() {
    let text = "async def f(a):\n    time.sleep(a)\n";
    let other = format!("def g():\n    time.sleep(1)\n{text}");
    let swap = [("time.sleep", "await asyncio.sleep")];
    let project = learnt("Do not block", &[("a.py", text)], &swap, &[("b.py", &other)]);
    assert_eq!(draft(&project).1, ["b.py:4"]);
}

#[test]
fn a_correction_in_a_module_of_tests_is_for_such_modules() {
    let text = "fn f() {\n    env::set_var(a, b);\n}\nmod tests {\n    fn t() {\n        env::set_var(c, d);\n    }\n}\n";
    let swap = [("env::set_var(c", "guard::set(c")];
    let project = learnt("Isolate the tests", &[("a.rs", text)], &swap, &[("b.rs", text)]);
    assert_eq!(draft(&project).1, ["b.rs:6"]);
}

#[test]
fn a_value_that_the_edits_share_stays_in_the_pattern() {
    let text = "fn f() {\n    wait(Duration::from_secs(5));\n}\n";
    let other =
        "fn g() {\n    let a = Duration::from_secs(5);\n    let b = Duration::from_secs(6);\n}\n";
    let swap = [("Duration::from_secs(5)", "TIMEOUT")];
    let project = learnt("Tidy", &[("a.rs", text), ("b.rs", text)], &swap, &[("c.rs", other)]);
    assert_eq!(draft(&project).1, ["c.rs:2"]);
}

#[test]
fn an_option_that_the_subject_asks_for_is_needed_in_every_folder() {
    let call = "execSync(a, { stdio: 'pipe' });\n";
    let others =
        ["cli", "web", "api", "db", "job"].map(|it| (format!("{it}/b.ts"), call.repeat(5)));
    let others: Vec<_> = others.iter().map(|(path, text)| (&**path, &**text)).collect();
    let swap = [("'pipe'", "'pipe', windowsHide: true")];
    let project = learnt("Add windowsHide to execSync", &[("util/a.ts", call)], &swap, &others);
    assert_eq!(draft(&project).1.len(), 25);
}

#[test]
fn a_literal_that_changes_its_role_stays_the_set_of_the_values_seen() {
    let text = "function f(a, b) {\n  g(a.startsWith('/'));\n  g(b.startsWith('-'));\n}\n";
    let other = "c.startsWith(\"/\");\nc.startsWith('core-js/');\nc.startsWith(d);\nh('/').startsWith('ab');\n";
    let project = learnt(
        "Replace startsWith with strict equality",
        &[("a.ts", text)],
        &[(".startsWith('/')", "[0] === '/'"), (".startsWith('-')", "[0] === '-'")],
        &[("b.ts", other)],
    );
    assert_eq!(draft(&project).1, ["b.ts:1"]);
}

#[test]
fn a_literal_stays_where_the_same_file_keeps_another() {
    let calls = "    a.find('x', 0)\n    b.find('y', 0)\n    c.find('z', 0)\n";
    let text = format!("def f(a, b, c):\n{calls}{calls}    a.find('long', 0 )\n");
    let project = learnt(
        "Tidy",
        &[("a.py", &text)],
        &[
            ("a.find('x', 0)", "find_char('x', a)"),
            ("b.find('y', 0)", "find_char('y', b)"),
            ("c.find('z', 0)", "find_char('z', c)"),
        ],
        &[("b.py", "d.find('x', 0)\nd.find('other', 0)\n")],
    );
    assert_eq!(draft(&project).1, ["b.py:1"]);
}

#[test]
fn a_member_that_gave_way_to_its_object_stays_in_the_pattern() {
    let project = learnt(
        "Replace urlparse with urlparse_cached where possible",
        &[("a.py", "def f(a, b):\n    g(urlparse(a.url))\n    h(urlparse(b.url))\n")],
        &[("urlparse", "urlparse_cached"), (".url)", ")")],
        &[("b.py", "urlparse(c.url)\nurlparse(text)\n")],
    );
    assert_eq!(draft(&project).1, ["b.py:1"]);
}

#[test]
fn a_test_that_went_with_each_edit_stays_in_the_rule() {
    let text = "package p\nimport \"strings\"\nfunc f(k string) {\n\tif strings.HasPrefix(k, p) {\n\t\tk = strings.TrimPrefix(k, p)\n\t\tg(k)\n\t}\n}\n";
    let other = format!("{text}func h(k string) {{\n\tk = strings.TrimPrefix(k, p)\n}}\n");
    let project = learnt(
        "Replace HasPrefix+TrimPrefix with CutPrefix",
        &[("a.go", text), ("b.go", text)],
        &[
            ("strings.HasPrefix(k, p)", "after, ok := strings.CutPrefix(k, p); ok"),
            ("strings.TrimPrefix(k, p)", "after"),
        ],
        &[("c.go", &other)],
    );
    let (draft, found) = draft(&project);
    assert_eq!(found, ["c.go:5"]);
    assert!(draft["message"].as_str().unwrap().ends_with("after a test with `HasPrefix`."));
}

#[test]
fn a_call_of_the_runtime_stays_in_async_functions() {
    let text = "import asyncio\nasync def f():\n    g(asyncio.get_event_loop())\n";
    let other = format!("{text}def h():\n    g(asyncio.get_event_loop())\n");
    let project = learnt(
        "Replace get_event_loop with get_running_loop",
        &[("a.py", text)],
        &[("get_event_loop", "get_running_loop")],
        &[("b.py", &other)],
    );
    assert_eq!(draft(&project).1, ["b.py:3"]);
}

#[test]
fn a_path_before_a_call_that_the_fix_also_writes_bare_is_no_lesson() {
    let project = learnt(
        "Replace `ready!` with `std::task::ready!`",
        &[
            ("a.rs", "fn f() {\n    let a = ready!(one());\n    let b = ready!(one());\n}\n"),
            ("b.rs", "fn g() {\n    futures::ready!(two())?;\n    futures::ready!(two())?;\n}\n"),
        ],
        &[("= ready!", "= std::task::ready!"), ("futures::", "")],
        &[],
    );
    assert_eq!(only_lesson(&project, &[])["before"], "futures::ready!($$$ARGS)");
}
